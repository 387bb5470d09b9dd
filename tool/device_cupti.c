// The device source for NVIDIA GPUs: CUPTI's activity records.
//
// CUPTI knows nothing of OpenMP. It gives each call of the driver a correlation id,
// which the record of that call's work carries too. The runtime calls the driver on the
// thread of an operation's callback, so a DRIVER_CALL record can tie the id to the
// operation, and correlate/ joins the three. CUDA's device numbers are never needed.
//
// There is one CUPTI in a process, with one clock for all devices. Once started it stays
// on: cuptiFinalize crashes in several versions, and a device may be initialized again.
#include "device_cupti.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "device.h"
#include "guard.h"
#include "journal_writer.h"
#include "message.h"
#include "rank.h"
#include "settings.h"

enum { ALL_DEVICES = -DRIVER_CUPTI, SMALLEST_BUFFER = 16 << 10, LARGEST_BUFFER = 1 << 20 };

static pthread_mutex_t start_lock = PTHREAD_MUTEX_INITIALIZER;
static struct cupti cupti; // written under start_lock, by the first device's initialize
// The atomics of this file are sequentially consistent. A thread that sees active also sees cupti filled in.
static _Atomic bool active;
static _Atomic uint32_t newest_call; // the highest correlation id of an operation's call
static _Atomic int buffers_out;
static _Atomic bool ever_dropped;

// Whether a correlation id is the later one. They wrap around.
static bool is_after(uint32_t a, uint32_t b) { return (int32_t)(a - b) > 0; }

#define CASE(name, id) case id:
#define ELEMENT(name, id) id,

static bool is_kernel_call(uint32_t id) {
  switch (id) {
    NV_KERNEL_CALLS(CASE) return true;
  }
  return false;
}

static void on_driver_call(void *unused UNUSED, uint32_t domain, uint32_t id, const nv_call *call) {
  if (!active || domain != NV_DRIVER_DOMAIN || call->site != NV_API_ENTER) return;
  struct thread *t = device_launching_thread(is_kernel_call(id));
  if (!t) return;
  device_record_call(t, call->correlation);
  for (uint32_t newest = newest_call; is_after(call->correlation, newest) || !newest;)
    if (atomic_compare_exchange_weak(&newest_call, &newest, call->correlation)) break;
}

static uint64_t read_clock(void *unused UNUSED) {
  uint64_t now = 0;
  cupti.call.GetTimestamp(&now);
  return now;
}

static void record_clock(void *unused UNUSED) { device_clock_record(ALL_DEVICES, read_clock, NULL); }

// A buffer is kept back while any of its work still runs, so on a busy device it comes
// only when it is full. A slow program therefore gets small ones, and a fast one large ones.
static void on_buffer_request(uint8_t **buffer, size_t *bytes, size_t *most_records) {
  static _Atomic uint64_t last_request, last_size = SMALLEST_BUFFER;
  int saved_errno = errno;
  uint64_t now = journal_now();
  uint64_t lasted = now - atomic_exchange(&last_request, now);
  uint64_t size = last_size;
  if (lasted < 100 * MILLISECOND && size < LARGEST_BUFFER) size *= 2;
  if (lasted > SECOND && size > SMALLEST_BUFFER) size /= 2;
  last_size = size;
  *buffer = malloc(size);
  *bytes = *buffer ? size : 0;
  *most_records = 0;
  buffers_out += *buffer != NULL;
  errno = saved_errno;
}

static uint64_t volume(const uint32_t sides[3]) {
  uint64_t area = (uint64_t)sides[0] * sides[1];
  return area > UINT32_MAX || area * sides[2] > UINT32_MAX ? UINT32_MAX : area * sides[2];
}

static void record_work(const nv_record *r) {
  bool kernel = r->kind == NV_CONCURRENT_KERNEL, peer = r->kind == NV_PEER_MEMCPY;
  if (!kernel && !peer && r->kind != NV_MEMCPY && r->kind != NV_MEMSET) return;
  uint32_t call = kernel ? r->kernel.correlation : peer ? r->peer.correlation : r->data.correlation;
  uint32_t newest = newest_call;
  // Work that is newer than every operation is none's. This keeps a pause out of the journal.
  struct thread *t = !newest || is_after(call, newest) ? NULL : thread_for(false);
  if (t)
    record(t, INSTANT,
           DEVICE_OP_RECORD(.id = call, .start = r->start, .end = r->end, .device = ALL_DEVICES,
                            .optype = kernel ? 0 : OMPT_OP_TRANSFER,
                            .teams = kernel ? volume(r->kernel.grid) : 0,
                            .threads = kernel ? volume(r->kernel.block) : 0,
                            .stream = kernel ? r->kernel.stream : r->data.stream));
}

static void record_delivery(uint64_t until) {
  size_t dropped = 0;
  if (cupti.call.ActivityGetNumDroppedRecords) cupti.call.ActivityGetNumDroppedRecords(NULL, 0, &dropped);
  if (dropped) ever_dropped = true;
  struct thread *t = dropped || until ? thread_for(false) : NULL;
  if (t) record(t, INSTANT, DELIVERED_RECORD(.device = ALL_DEVICES, .until = until, .dropped = dropped));
}

static void on_buffer_complete(void *context UNUSED, uint32_t stream UNUSED, uint8_t *buffer,
                               size_t bytes UNUSED, size_t valid) {
  int saved_errno = errno;
  if (active && valid) {
    record_clock(NULL); // so that every record lies before the newest reading
    int result;
    const nv_record *r = NULL;
    while ((result = cupti.call.ActivityGetNextRecord(buffer, valid, &r)) == NV_SUCCESS) record_work(r);
    // An incomplete record cannot be stepped over. It counts as one dropped, whatever lay behind it.
    struct thread *t = result == NV_MAX_LIMIT_REACHED ? NULL : thread_for(false);
    if (t) record(t, INSTANT, DELIVERED_RECORD(.device = ALL_DEVICES, .dropped = 1));
  }
  buffers_out -= buffer != NULL;
  free(buffer);
  errno = saved_errno;
}

// Once records have been dropped, readers must be told which ones not to wait for.
static void poll(void *unused UNUSED) {
  static _Atomic uint64_t last_report;
  uint64_t now = journal_now(), margin = 2 * SECOND;
  bool all_delivered = cupti.call.ActivityFlushAll(0) == NV_SUCCESS && !buffers_out;
  bool report = now - last_report >= SECOND;
  record_delivery(report && ever_dropped && all_delivered && now > margin ? now - margin : 0);
  if (!report) return;
  last_report = now;
  record_clock(NULL);
}

// Late in the exit CUPTI's own objects may be gone, so it is not called without need.
// A forced flush also gives up the records of work that is still running.
static void flush(void *unused UNUSED, bool final) {
  static _Atomic uint32_t forced_up_to;
  uint32_t newest = newest_call;
  if (newest == forced_up_to) return;
  cupti.call.ActivityFlushAll(0);
  if (final) {
    cupti.call.ActivityFlushAll(NV_FLUSH_FORCED);
    forced_up_to = newest;
  }
  record_delivery(0);
}

static const struct device_source cupti_source = {
    .driver = DRIVER_CUPTI, .poll_interval = 200 * MILLISECOND, .first_reading = record_clock, .poll = poll,
    .flush = flush};

static int failed(const char *function, int result) {
  const char *text = NULL;
  if (cupti.call.GetResultString) cupti.call.GetResultString(result, &text);
  snprintf(cupti.error, sizeof cupti.error, "%s returned %d%s%s", function, result, text ? ", " : "", text ? text : "");
  return result == NV_NOT_INITIALIZED && cupti.version > cupti.driver ? CUPTI_TOO_NEW : CUPTI_FAILED;
}

// The first kind of record and the first call are needed. An older CUPTI may refuse others.
// It is the concurrent kind of kernel record, because the other makes kernels run one by one.
static int enable(void *subscriber) {
  static const uint32_t kinds[] = {NV_CONCURRENT_KERNEL, NV_MEMCPY, NV_MEMSET, NV_PEER_MEMCPY};
  static const uint32_t calls[] = {NV_KERNEL_CALLS(ELEMENT) NV_DATA_CALLS(ELEMENT)};
  int result = cupti.call.ActivityRegisterCallbacks(on_buffer_request, on_buffer_complete);
  if (result) return failed("cuptiActivityRegisterCallbacks", result);
  for (size_t i = 0; i < COUNT(calls); i++) {
    result = cupti.call.EnableCallback(1, subscriber, NV_DRIVER_DOMAIN, calls[i]);
    if (result && i == 0) return failed("cuptiEnableCallback", result);
  }
  for (size_t i = 0; i < COUNT(kinds); i++) {
    result = cupti.call.ActivityEnable(kinds[i]);
    if (result && i == 0) return failed("cuptiActivityEnable", result);
  }
  return CUPTI_USED;
}

// Subscribing comes first, because any other call would disturb a profiler that has CUPTI already.
static int attempt(void) {
  const char *off_by = settings.device_tracing_off_by;
  if (!off_by && !settings.cupti) off_by = "OMPTEL_CUPTI=0";
  if (off_by) {
    snprintf(cupti.error, sizeof cupti.error, "%s", off_by);
    return CUPTI_OFF;
  }
  int outcome = cupti_load(&cupti);
  if (outcome != CUPTI_USED) return outcome;
  void *subscriber;
  int result = cupti.call.Subscribe(&subscriber, on_driver_call, NULL);
  if (result) return result == NV_MULTIPLE_SUBSCRIBERS ? CUPTI_TAKEN : failed("cuptiSubscribe", result);
  outcome = enable(subscriber);
  if (outcome != CUPTI_USED && cupti.call.Unsubscribe) cupti.call.Unsubscribe(subscriber);
  return outcome;
}

// That there is no CUPTI is common, and left to the report.
static void warn(void) {
  const char *so = "kernels and copies get only launch times";
  uint64_t level = speaks_for_run() ? LOG_WARN : LOG_DEBUG;
  if (cupti.outcome == CUPTI_UNLOADABLE)
    message(level, "cannot load CUPTI, so %s: %s; check OMPTEL_CUPTI", so, cupti.error);
  else if (cupti.outcome == CUPTI_TOO_NEW)
    message(level, "%s is too new for the driver, so %s; set OMPTEL_CUPTI to the libcupti of CUDA %d.%d or older",
            cupti.path, so, cupti.driver / 1000, cupti.driver % 1000 / 10);
  else if (cupti.outcome == CUPTI_TAKEN)
    message(level, "another profiler or debugger, such as Nsight, is using CUPTI, so %s", so);
  else if (cupti.outcome == CUPTI_FAILED)
    message(level, "%s did not start, so %s: %s", cupti.path, so, cupti.error);
}

void device_cupti_record_locked(void) {
  if (!cupti.outcome) return;
  char text[sizeof cupti.path + sizeof cupti.error];
  size_t length = (size_t)snprintf(text, sizeof text, "%s%c%s", cupti.path, 0, cupti.error);
  struct record r = CUPTI_ATTEMPT_RECORD(.outcome = cupti.outcome, .version = cupti.version, .driver = cupti.driver);
  process_record_locked(INSTANT, r, text, length);
}

void device_cupti_start(int device) {
  struct guard g;
  guard_enter(&g, &start_lock); // the threads that CUPTI starts inherit a full signal mask
  if (!cupti.outcome) {
    int outcome = attempt();
    pthread_mutex_lock(&process_lock);
    cupti.outcome = outcome;
    device_cupti_record_locked();
    pthread_mutex_unlock(&process_lock);
    active = outcome == CUPTI_USED;
    warn();
  }
  if (active) device_tracing_start(device, &cupti_source, &cupti);
  guard_leave(&g);
}

// CUPTI's threads stayed in the parent, and its locks may be held.
void device_cupti_after_fork(void) {
  start_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  active = false;
  if (cupti.outcome == CUPTI_USED) cupti.outcome = CUPTI_FORKED;
}
