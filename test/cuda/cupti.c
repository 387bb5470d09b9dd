// The mock CUPTI's subscriber, callbacks and clock.
#include "cupti_mock.h"
#include "hooks.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static CUpti_CallbackFunc callback;
static void *callback_data;
static bool enabled[CUPTI_DRIVER_TRACE_CBID_SIZE];
static pid_t subscriber_pid;

bool has_fault(const char *name) {
  const char *fault = getenv("MOCK_CUPTI_FAULT");
  return fault && !strcmp(fault, name);
}

void require_subscriber(void) { assert(subscriber_pid == getpid()); }

// Neither the system's monotonic clock nor its wall clock, so that a tool has to ask.
uint64_t timestamp_at(uint64_t monotonic_ns) { return monotonic_ns + 1234567890123456789; }

CUptiResult cuptiGetTimestamp(uint64_t *timestamp) {
  assert(subscriber_pid);
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  *timestamp = timestamp_at(now.tv_sec * 1000000000ull + now.tv_nsec);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetVersion(uint32_t *version) {
  const char *given = getenv("MOCK_CUPTI_VERSION");
  *version = given ? atoi(given) : CUPTI_API_VERSION;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **text) {
  *text = result == CUPTI_ERROR_MIG_DEVICE_NOT_SUPPORTED ? "CUPTI_ERROR_MIG_DEVICE_NOT_SUPPORTED" : "another error";
  return CUPTI_SUCCESS;
}

static void on_call(int id, int leaving, uint32_t correlation) {
  if (!leaving) activity_called(id, correlation);
  CUpti_CallbackData data = {.callbackSite = leaving ? CUPTI_API_EXIT : CUPTI_API_ENTER, .correlationId = correlation};
  if (enabled[id]) callback(callback_data, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc function, void *data) {
  if (subscriber_pid || has_fault("taken")) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  if (has_fault("refuses")) return CUPTI_ERROR_NOT_INITIALIZED;
  subscriber_pid = getpid();
  callback = function;
  callback_data = data;
  mock_on_call = on_call;
  mock_on_work = activity_ended;
  *subscriber = (CUpti_SubscriberHandle)&callback;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle subscriber) {
  require_subscriber();
  memset(enabled, 0, sizeof enabled);
  subscriber_pid = 0;
  return CUPTI_SUCCESS;
}

// Like an older CUPTI, it does not know the newest of the driver's functions.
CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  require_subscriber();
  assert(subscriber == (CUpti_SubscriberHandle)&callback && domain == CUPTI_CB_DOMAIN_DRIVER_API);
  if (id >= CUPTI_DRIVER_TRACE_CBID_cuMemcpyBatchAsync) return CUPTI_ERROR_INVALID_PARAMETER;
  enabled[id] = enable;
  return CUPTI_SUCCESS;
}
