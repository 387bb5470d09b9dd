// Copies. Each device has one engine, a thread that makes them in order.
#include "mock.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct copy {
  struct copy *next;
  void *to;
  const void *from;
  size_t bytes;
  const char *name;
  hsa_signal_t awaited, done; // the plugin awaits at most one
  bool profiled;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // over all engines
static struct engine {
  struct copy *first, *last;
  bool has_thread;
  pthread_cond_t has_work;
} engines[MAX_DEVICES];

static _Atomic bool profiled;

// A copy takes exactly its time, however busy the machine is.
static void run(int device, const struct copy *copy) {
  if (copy->awaited.handle) signal_await(copy->awaited, HSA_SIGNAL_CONDITION_EQ, 0);
  uint64_t start = now_ns(), end = start + copy_duration_ns(copy->bytes);
  memcpy(copy->to, copy->from, copy->bytes);
  sleep_until(end);
  if (copy->profiled) signal_stamp(copy->done, start, end);
  log_work(copy->name, device, 0, copy->bytes, start, end);
  hsa_signal_subtract_screlease(copy->done, 1);
}

static void *serve(void *argument) {
  for (struct engine *engine = argument;;) {
    pthread_mutex_lock(&lock);
    while (!engine->first) pthread_cond_wait(&engine->has_work, &lock);
    struct copy *copy = engine->first;
    engine->first = copy->next;
    pthread_mutex_unlock(&lock);
    run((int)(engine - engines), copy);
    free(copy);
  }
  return NULL;
}

static void enqueue(struct engine *engine, struct copy *copy) {
  pthread_mutex_lock(&lock);
  if (engine->first) engine->last->next = copy;
  else engine->first = copy;
  engine->last = copy;
  if (!engine->has_thread) start_thread(serve, engine);
  engine->has_thread = true;
  pthread_cond_signal(&engine->has_work);
  pthread_mutex_unlock(&lock);
}

static bool is_on_device(const void *address) {
  struct allocation allocation = allocation_at(address);
  return allocation.bytes && allocation.device != PINNED;
}

// The plugin names a GPU as the agent of host memory too, so only the addresses give the direction.
hsa_status_t memory_async_copy(void *to, hsa_agent_t to_agent, const void *from, hsa_agent_t from_agent, size_t bytes,
                               uint32_t count, const hsa_signal_t *awaited, hsa_signal_t done) {
  LOG_CALL("bytes=%zu", bytes);
  require(count <= 1 && device_of(from_agent) != PINNED, "a copy that the plugin does not make");
  if (!bytes) return HSA_STATUS_SUCCESS; // the real runtime does not touch the signal either
  struct copy *copy = malloc(sizeof *copy);
  *copy = (struct copy){.to = to, .from = from, .bytes = bytes, .done = done, .profiled = profiled};
  copy->name = !is_on_device(from) ? "h2d" : is_on_device(to) ? "d2d" : "d2h";
  if (count) copy->awaited = *awaited;
  if (copy->profiled) signal_mark_copy(done);
  enqueue(&engines[device_of(from_agent)], copy);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_profiling_async_copy_enable(bool enable) {
  LOG_CALL("%d", enable);
  require_running();
  if (has_fault("no_profiling")) return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  profiled = enable;
  return HSA_STATUS_SUCCESS;
}
