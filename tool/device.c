// The callbacks for devices and their images.
#include <stdio.h>

#include "callbacks.h"

bool device_seen;

// The devices in use, kept for the journal of a forked child. Under process_lock.
static struct device {
  bool initialized;
  char type[96];
} devices[MAX_DEVICES];

static struct device *device_entry(int device) {
  return device >= 0 && device < MAX_DEVICES ? &devices[device] : NULL;
}

// A device is initialized before any operation names it, so these need no lock.
bool is_device(int number) { return device_entry(number) && devices[number].type[0]; }

bool is_host_plugin(int number) {
  return is_device(number) && !strcmp(devices[number].type, "generic-64bit");
}

static void announce(int device, const char *type) {
  process_record_locked(RECORD_DEVICE, OMPT_BEGIN, FIELDS(number(device)), type,
                        strnlen(type, TEXT_MAX));
}

// Tells a new journal what the runtime has said only once.
void devices_announce(void) {
  for (int device = 0; device < MAX_DEVICES; device++)
    if (devices[device].initialized) announce(device, devices[device].type);
  if (is_paused()) process_record_locked(RECORD_CONTROL, 0, FIELDS(OMPT_CONTROL_PAUSE), NULL, 0);
}

// This must not call omp_get_num_devices: in LLVM that hangs here.
void on_device_initialize(int device, const char *type, void *handle, lookup_fn lookup,
                          const char *documentation UNUSED) {
  if (!type || !*type) type = "unknown";
  __atomic_store_n(&device_seen, true, __ATOMIC_RELAXED);
  sites_check_modules();
  struct guard g;
  guard_enter(&g, &process_lock);
  struct device *d = device_entry(device);
  if (d) {
    d->initialized = true;
    snprintf(d->type, sizeof d->type, "%s", type);
  }
  announce(device, type);
  guard_leave(&g);
  if (d && lookup && settings.device_tracing) tracing_start(device, handle, lookup);
}

void on_device_finalize(int device) {
  if (device_entry(device)) tracing_stop(device);
  struct guard g;
  guard_enter(&g, &process_lock);
  struct device *d = device_entry(device);
  if (d) d->initialized = false;
  process_record_locked(RECORD_DEVICE, OMPT_END, FIELDS(number(device)), NULL, 0);
  guard_leave(&g);
}

// A module's image is loaded before its first region, so this is where a
// module that has taken the place of another is noticed.
void on_device_load(int device, const char *file UNUSED, int64_t offset UNUSED, void *vma UNUSED,
                    size_t bytes, void *host_address, void *device_address UNUSED,
                    uint64_t module UNUSED) {
  sites_check_modules();
  struct thread *t = thread_for(true);
  if (!t) return;
  site_of(t, host_address, SITE_GLOBAL); // notes the module, which may have globals and no region
  record(t, RECORD_LOAD, 0, FIELDS(number(device), bytes));
}
