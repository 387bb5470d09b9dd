// The table of shadows: two search trees, by the address on the host and on the device.
#include "ompt_shadow.h"

#include <search.h>
#include <stdlib.h>
#include <unistd.h>

static void *by_host, *by_device;
static uint64_t bytes_in_use;
int shadow_devices;

// Ranges that overlap are equal. Those in a tree never do.
static int order(const struct shadow *a, uintptr_t a_start, const struct shadow *b, uintptr_t b_start) {
  if (a->device != b->device) return a->device - b->device;
  return a_start < b_start ? -(b_start - a_start >= a->host.size) : a_start - b_start >= b->host.size;
}

static int host_order(const void *x, const void *y) {
  const struct shadow *a = x, *b = y;
  return order(a, a->host.start, b, b->host.start);
}

static int device_order(const void *x, const void *y) {
  const struct shadow *a = x, *b = y;
  return order(a, a->on_device, b, b->on_device);
}

struct shadow *shadow_by_host(int device, memory host) {
  struct shadow **found = tfind(&(struct shadow){.device = device, .host = host}, &by_host, host_order);
  return found ? *found : NULL;
}

struct shadow *shadow_by_device(int device, memory on_device) {
  struct shadow wanted = {.device = device, .host.size = on_device.size, .on_device = on_device.start};
  struct shadow **found = tfind(&wanted, &by_device, device_order);
  return found ? *found : NULL;
}

void shadow_release(struct shadow *s) {
  if (--s->users) return;
  bytes_in_use -= 2 * s->host.size;
  free(s);
}

void shadow_remove(struct shadow *s) {
  tdelete(s, &by_host, host_order);
  if (s->on_device) tdelete(s, &by_device, device_order);
  shadow_release(s);
}

// malloc may promise more than there is, and the program would then be killed.
static bool fits(uintptr_t size) {
  uint64_t half_of_memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / 2;
  return size < half_of_memory && bytes_in_use + 2 * size < half_of_memory;
}

struct shadow *shadow_add(int device, memory host) {
  struct shadow *s;
  while ((s = shadow_by_host(device, host))) shadow_remove(s);
  s = fits(host.size) ? calloc(1, sizeof *s + 2 * host.size) : NULL;
  if (!s) return NULL;
  uint8_t *bytes = (uint8_t *)(s + 1);
  *s = (struct shadow){.device = device, .host = host, .users = 1, .bytes = bytes, .states = bytes + host.size};
  bytes_in_use += 2 * host.size;
  if (device >= shadow_devices) shadow_devices = device + 1;
  if (tsearch(s, &by_host, host_order)) return s;
  shadow_release(s);
  return NULL;
}

void shadow_place(struct shadow *s, uintptr_t on_device) {
  for (struct shadow *old; (old = shadow_by_device(s->device, (memory){on_device, s->host.size}));) shadow_remove(old);
  s->on_device = on_device;
  if (!tsearch(s, &by_device, device_order)) s->on_device = 0;
}

void shadows_forget(void) { by_host = by_device = NULL; }
