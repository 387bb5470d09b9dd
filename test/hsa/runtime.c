// The runtime's start and end, its clock, and its faults.
#include "mock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Atomic int users;

bool has_fault(const char *name) {
  const char *fault = getenv("MOCK_HSA_FAULT");
  return fault && !strcmp(fault, name);
}

void require(bool condition, const char *what) {
  if (condition) return;
  fprintf(stderr, "mock HSA: %s\n", what);
  abort();
}

void require_running(void) { require(users > 0, "a call after hsa_shut_down"); }

hsa_status_t hsa_init(void) {
  LOG_CALL();
  if (!settings.devices) return HSA_STATUS_ERROR_OUT_OF_RESOURCES; // as without /dev/kfd
  if (users++ == 0) tools_load();
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_shut_down(void) {
  LOG_CALL();
  require_running();
  if (users == 1) tools_unload();
  users--;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_status_string(hsa_status_t status, const char **text) {
  *text = "an error of the mock HSA runtime";
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t handler, void *data) {
  return HSA_STATUS_SUCCESS;
}

static uint64_t tick_ns(void) { return has_fault("slow_clock") ? 10 : 1; }

// The real one is CLOCK_BOOTTIME, so this is a machine that has been suspended for a day.
uint64_t system_time(uint64_t ns) { return (ns + 86400 * 1000000000ull) / tick_ns(); }

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void *value) {
  require_running();
  switch (attribute) {
  case HSA_SYSTEM_INFO_VERSION_MAJOR:
  case HSA_SYSTEM_INFO_VERSION_MINOR:
    *(uint16_t *)value = 1;
    return HSA_STATUS_SUCCESS;
  case HSA_SYSTEM_INFO_TIMESTAMP:
    *(uint64_t *)value = system_time(now_ns());
    return HSA_STATUS_SUCCESS;
  case HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY:
    *(uint64_t *)value = 1000000000 / tick_ns();
    return HSA_STATUS_SUCCESS;
  default:
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}
