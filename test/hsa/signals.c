// Signals, by which all work is ordered and awaited, and the times that profiling leaves in them.
#include "mock.h"

#include <pthread.h>
#include <stdlib.h>

// Never freed, so that a use after hsa_signal_destroy is noticed.
struct signal {
  hsa_signal_value_t value;
  pthread_cond_t changed;
  uint64_t start, end; // by now_ns
  bool of_copy, destroyed;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // over all signals

static struct signal *acquire(hsa_signal_t handle) {
  pthread_mutex_lock(&lock);
  struct signal *signal = (struct signal *)handle.handle;
  require(signal && !signal->destroyed, "an invalid signal");
  return signal;
}

static void release(void) { pthread_mutex_unlock(&lock); }

hsa_status_t hsa_signal_create(hsa_signal_value_t value, uint32_t count, const hsa_agent_t *consumers,
                               hsa_signal_t *created) {
  struct signal *signal = malloc(sizeof *signal);
  *signal = (struct signal){.value = value, .changed = PTHREAD_COND_INITIALIZER};
  created->handle = (uint64_t)signal;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t value, uint32_t count, const hsa_agent_t *consumers,
                                   uint64_t attributes, hsa_signal_t *created) {
  return hsa_signal_create(value, count, consumers, created);
}

hsa_status_t signal_destroy(hsa_signal_t handle) {
  acquire(handle)->destroyed = true;
  release();
  return HSA_STATUS_SUCCESS;
}

static struct signal copy_of(hsa_signal_t handle) {
  require_running();
  struct signal copy = *acquire(handle);
  release();
  return copy;
}

hsa_signal_value_t hsa_signal_load_scacquire(hsa_signal_t handle) { return copy_of(handle).value; }

void signal_store(hsa_signal_t handle, hsa_signal_value_t value) {
  struct signal *signal = acquire(handle);
  signal->value = value;
  pthread_cond_broadcast(&signal->changed);
  release();
}

void hsa_signal_subtract_screlease(hsa_signal_t handle, hsa_signal_value_t value) {
  struct signal *signal = acquire(handle);
  signal->value -= value;
  pthread_cond_broadcast(&signal->changed);
  release();
}

static bool satisfies(hsa_signal_value_t value, hsa_signal_condition_t condition, hsa_signal_value_t other) {
  switch (condition) {
  case HSA_SIGNAL_CONDITION_EQ: return value == other;
  case HSA_SIGNAL_CONDITION_NE: return value != other;
  case HSA_SIGNAL_CONDITION_LT: return value < other;
  default: return value >= other;
  }
}

// HSA lets a wait outlast its timeout, which is only a hint.
hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t handle, hsa_signal_condition_t condition,
                                             hsa_signal_value_t other, uint64_t timeout, hsa_wait_state_t state) {
  struct signal *signal = acquire(handle);
  while (!satisfies(signal->value, condition, other)) pthread_cond_wait(&signal->changed, &lock);
  hsa_signal_value_t value = signal->value;
  release();
  return value;
}

void signal_await(hsa_signal_t handle, hsa_signal_condition_t condition, hsa_signal_value_t value) {
  hsa_signal_wait_scacquire(handle, condition, value, UINT64_MAX, HSA_WAIT_STATE_BLOCKED);
}

void start_thread(void *(*function)(void *), void *argument) {
  pthread_t thread;
  require(!pthread_create(&thread, NULL, function, argument), "no thread could be started");
  pthread_detach(thread);
}

struct handler {
  hsa_signal_t signal;
  hsa_signal_condition_t condition;
  hsa_signal_value_t value;
  hsa_amd_signal_handler function;
  void *argument;
};

static void *handle(void *argument) {
  struct handler *h = argument;
  do signal_await(h->signal, h->condition, h->value);
  while (h->function(h->value, h->argument));
  free(h);
  return NULL;
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t signal, hsa_signal_condition_t condition,
                                          hsa_signal_value_t value, hsa_amd_signal_handler function, void *argument) {
  struct handler *h = malloc(sizeof *h);
  *h = (struct handler){signal, condition, value, function, argument};
  start_thread(handle, h);
  return HSA_STATUS_SUCCESS;
}

void signal_stamp(hsa_signal_t handle, uint64_t start, uint64_t end) {
  struct signal *signal = acquire(handle);
  signal->start = start;
  signal->end = end;
  release();
}

void signal_mark_copy(hsa_signal_t handle) {
  acquire(handle)->of_copy = true;
  release();
}

// Like the real one, this does not ask whether the work was profiled, or has ended.
hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t agent, hsa_signal_t handle,
                                                 hsa_amd_profiling_dispatch_time_t *time) {
  if (device_of(agent) == PINNED) return HSA_STATUS_ERROR_INVALID_AGENT;
  struct signal signal = copy_of(handle);
  *time = (hsa_amd_profiling_dispatch_time_t){system_time(signal.start), system_time(signal.end)};
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t handle, hsa_amd_profiling_async_copy_time_t *time) {
  struct signal signal = copy_of(handle);
  if (!signal.of_copy) return HSA_STATUS_ERROR;
  *time = (hsa_amd_profiling_async_copy_time_t){system_time(signal.start), system_time(signal.end)};
  return HSA_STATUS_SUCCESS;
}
