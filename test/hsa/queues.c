// A queue is a ring of packets that the plugin writes, and a thread that stands for the GPU's packet processor.
#include "mock.h"

#include <stdatomic.h>
#include <stdlib.h>

// Never freed, since its thread may be late in noticing that it has been destroyed.
struct queue {
  hsa_queue_t public; // first, because the plugin has its address
  int device;
  _Atomic uint64_t written, read;
  _Atomic bool profiled, destroyed;
};

static hsa_kernel_dispatch_packet_t *packet_at(struct queue *q, uint64_t index) {
  return (hsa_kernel_dispatch_packet_t *)q->public.base_address + index % q->public.size;
}

// A kernel takes exactly its time, however busy the machine is.
static void run_kernel(struct queue *q, const hsa_kernel_dispatch_packet_t *packet) {
  uint64_t start = now_ns(), end = start + settings.kernel_us * 1000;
  struct touched touched = touched_by(packet->kernarg_address, kernel_argument_bytes(packet->kernel_object));
  touch(&touched);
  sleep_until(end);
  if (q->profiled && packet->completion_signal.handle) signal_stamp(packet->completion_signal, start, end);
  log_work("kernel", q->device, (int)q->public.id, 0, start, end);
}

static void pass_barrier(const hsa_barrier_and_packet_t *packet) {
  for (size_t i = 0; i < sizeof packet->dep_signal / sizeof *packet->dep_signal; i++)
    if (packet->dep_signal[i].handle) signal_await(packet->dep_signal[i], HSA_SIGNAL_CONDITION_EQ, 0);
}

// The doorbell's value is the index of the last packet. As on a GPU, one that has been taken loses only its type.
static void *process(void *argument) {
  for (struct queue *q = argument;; q->read++) {
    signal_await(q->public.doorbell_signal, HSA_SIGNAL_CONDITION_GTE, (hsa_signal_value_t)q->read);
    if (q->destroyed) return NULL;
    hsa_kernel_dispatch_packet_t *packet = packet_at(q, q->read);
    uint8_t type = __atomic_exchange_n(&packet->header, HSA_PACKET_TYPE_INVALID, __ATOMIC_ACQUIRE);
    require(type == HSA_PACKET_TYPE_KERNEL_DISPATCH || type == HSA_PACKET_TYPE_BARRIER_AND, "an invalid packet");
    if (type == HSA_PACKET_TYPE_KERNEL_DISPATCH) run_kernel(q, packet);
    else pass_barrier((hsa_barrier_and_packet_t *)packet);
    if (packet->completion_signal.handle) hsa_signal_subtract_screlease(packet->completion_signal, 1);
  }
}

hsa_status_t queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                          void (*on_error)(hsa_status_t, hsa_queue_t *, void *), void *data, uint32_t private_bytes,
                          uint32_t group_bytes, hsa_queue_t **created) {
  static _Atomic uint64_t last_id;
  LOG_CALL("device=%d size=%u", device_of(agent), size);
  struct queue *q = calloc(1, sizeof *q);
  q->public = (hsa_queue_t){.type = type, .base_address = calloc(size, sizeof *packet_at(q, 0)), .size = size};
  q->public.id = ++last_id;
  q->device = device_of(agent);
  hsa_signal_create(-1, 0, NULL, &q->public.doorbell_signal);
  start_thread(process, q);
  *created = &q->public;
  return HSA_STATUS_SUCCESS;
}

static struct queue *queue_of(const hsa_queue_t *queue) {
  struct queue *q = (struct queue *)queue;
  require(!q->destroyed, "an invalid queue");
  return q;
}

hsa_status_t queue_destroy(hsa_queue_t *queue) {
  LOG_CALL();
  queue_of(queue)->destroyed = true;
  signal_store(queue->doorbell_signal, INT64_MAX);
  return HSA_STATUS_SUCCESS;
}

uint64_t hsa_queue_add_write_index_relaxed(const hsa_queue_t *queue, uint64_t count) {
  return atomic_fetch_add(&queue_of(queue)->written, count);
}

uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t *queue) { return queue_of(queue)->read; }

// A GPU may not notice this once a queue is in use, so the mock does not either.
hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t *queue, int enable) {
  LOG_CALL("%d", enable);
  struct queue *q = queue_of(queue);
  if (!q->written) q->profiled = enable && !has_fault("no_stamps");
  return HSA_STATUS_SUCCESS;
}
