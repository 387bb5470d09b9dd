// The callbacks for devices and their images.
#include <stdio.h>

#include "device.h"
#include "guard.h"
#include "observer_requests.h"
#include "ompt_callbacks.h"
#include "settings.h"

bool device_seen;
void (*on_device_teardown)(int device);
void (*on_image_loaded)(int device, const char *path, const void *origin);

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
  return is_device(number) && is_host_plugin_type(devices[number].type);
}

static void record_initialize(int device, const char *type) {
  process_record_locked(OMPT_BEGIN, DEVICE_RECORD(.device = device), type, strnlen(type, TEXT_MAX));
}

// Tells a forked child's journal of the devices, which the runtime reports only once.
void devices_record_locked(void) {
  for (int device = 0; device < MAX_DEVICES; device++)
    if (devices[device].initialized) record_initialize(device, devices[device].type);
  device_cupti_record_locked();
}

// ROCm offers tracing for the host plugin's devices too, and would treat one as a GPU.
static void start_tracing(int device, const char *type, void *handle, lookup_fn lookup) {
  if (is_host_plugin_type(type)) return;
  if (lookup && settings.device_tracing && device_ompt_start(device, type, handle, lookup)) return;
  if (is_nvidia_type(type)) device_cupti_start(device);
}

// This must not call omp_get_num_devices: in LLVM that hangs here.
void on_device_initialize(int device, const char *type, void *handle, lookup_fn lookup,
                          const char *documentation UNUSED) {
  if (!type || !*type) type = "unknown";
  if (!__atomic_exchange_n(&device_seen, true, __ATOMIC_RELAXED)) plugins_keep_loaded();
  sites_check_modules();
  struct guard g;
  guard_enter(&g, &process_lock);
  struct device *d = device_entry(device);
  if (d) {
    d->initialized = true;
    snprintf(d->type, sizeof d->type, "%s", type);
  }
  record_initialize(device, type);
  guard_leave(&g);
  if (d) start_tracing(device, type, handle, lookup);
}

void on_device_finalize(int device) {
  on_device_teardown(device);
  if (device_entry(device)) device_tracing_stop(device);
  struct guard g;
  guard_enter(&g, &process_lock);
  struct device *d = device_entry(device);
  if (d) d->initialized = false;
  process_record_locked(OMPT_END, DEVICE_RECORD(.device = device), NULL, 0);
  guard_leave(&g);
}

// A module's image is loaded before its first region, so this is where a
// module that has taken the place of another is noticed.
void on_device_load(int device, const char *file UNUSED, int64_t offset UNUSED, void *vma UNUSED,
                    size_t bytes, void *host_address, void *device_address UNUSED,
                    uint64_t module UNUSED) {
  sites_check_modules();
  const void *origin = omptel_request && omptel_image_origin ? omptel_image_origin(host_address, bytes) : NULL;
  const char *image = is_host_plugin(device) ? sites_note_image(host_address, bytes, origin) : NULL;
  struct thread *t = thread_for(true);
  if (!t) return;
  if (on_image_loaded) on_image_loaded(device, image, origin);
  site_of(host_address, ROLE_GLOBAL); // notes the module, which may have globals and no region
  record(t, INSTANT, LOAD_RECORD(.device = device, .bytes = bytes));
}
