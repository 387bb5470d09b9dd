// Fills shadows, and compares them with the host's memory and with the host plugin's.
#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "ompt_quirks.h"
#include "ompt_shadow.h"

enum { CHUNK = 1 << 16 };
static uint8_t host_now[CHUNK], device_now[CHUNK];

// Returns an errno. The thread's own id is used because the main thread may have ended.
static int read_memory(void *into, uintptr_t address, size_t size) {
  struct iovec local = {into, size}, remote = {(void *)address, size};
  ssize_t got = process_vm_readv((pid_t)syscall(SYS_gettid), &local, 1, &remote, 1, 0);
  return got == (ssize_t)size ? 0 : got < 0 ? errno : EFAULT;
}

static size_t chunk_at(uintptr_t address, memory part) {
  size_t rest = part.start + part.size - address;
  return rest < CHUNK ? rest : CHUNK;
}

void shadow_mark(struct shadow *s, memory part, int state) {
  uint8_t *states = s->states + (part.start - s->host.start);
  for (size_t i = 0; i < part.size; i++) states[i] |= (uint8_t)state;
}

uint64_t shadow_count(const struct shadow *s, memory part, int without_states) {
  const uint8_t *states = s->states + (part.start - s->host.start);
  uint64_t count = 0;
  for (size_t i = 0; i < part.size; i++) count += !(states[i] & without_states);
  return count;
}

// Looks in the bytes that were read from the host's address.
static void mark_descriptors(struct shadow *s, const uint8_t *bytes, uintptr_t address, size_t size) {
  for (size_t i = -address % sizeof(void *); i + DESCRIPTOR_HEAD <= size; i += sizeof(void *)) {
    size_t length = fortran_descriptor_size(bytes + i);
    size_t room = s->host.start + s->host.size - (address + i);
    if (length && length <= room) shadow_mark(s, (memory){address + i, length}, BYTE_RUNTIMES);
  }
}

int shadow_take(struct shadow *s, memory part, int kept, int added) {
  int error = 0;
  for (uintptr_t at = part.start; at - part.start < part.size; at += CHUNK) {
    size_t size = chunk_at(at, part), offset = at - s->host.start;
    int failed = read_memory(s->bytes + offset, at, size);
    // What could not be read is not compared until it has been.
    uint8_t *states = s->states + offset;
    uint8_t more = failed ? BYTE_ARRIVING : (uint8_t)added;
    for (size_t i = 0; i < size; i++) states[i] = (states[i] & (kept | BYTE_RUNTIMES)) | more;
    if (failed)
      error = failed;
    else
      mark_descriptors(s, s->bytes + offset, at, size);
  }
  return error;
}

static void add_byte(struct difference *d, uintptr_t address) {
  if (!d->count++) d->first = address;
  d->last = address;
}

static bool read_device(const struct shadow *s, size_t offset, size_t size) {
  return s->readable && s->on_device && !read_memory(device_now, s->on_device + offset, size);
}

struct difference shadow_host_changes(struct shadow *s, memory part, int with, int without, int added) {
  struct difference d = {0};
  for (uintptr_t at = part.start; at - part.start < part.size; at += CHUNK) {
    size_t size = chunk_at(at, part), offset = at - s->host.start;
    int error = read_memory(host_now, at, size);
    if (error) return (struct difference){.error = error};
    const uint8_t *then = s->bytes + offset;
    if (!memcmp(host_now, then, size)) continue;
    mark_descriptors(s, host_now, at, size);
    // A change is none if the device has made it too. That is no test of a copy that has arrived.
    const uint8_t *device = !(with & BYTE_WRITTEN) && read_device(s, offset, size) ? device_now : then;
    uint8_t *states = s->states + offset;
    for (size_t i = 0; i < size; i++) {
      if (host_now[i] == then[i] || host_now[i] == device[i]) continue;
      if ((states[i] & (with | without | BYTE_RUNTIMES)) != with) continue;
      states[i] |= (uint8_t)added;
      add_byte(&d, at + i);
    }
  }
  return d;
}

struct difference shadow_device_changes(struct shadow *s, memory part) {
  struct difference d = {0};
  for (uintptr_t at = part.start; at - part.start < part.size; at += CHUNK) {
    size_t size = chunk_at(at, part), offset = at - s->host.start;
    const uint8_t *then = s->bytes + offset, *states = s->states + offset;
    if (!read_device(s, offset, size)) return (struct difference){.error = EFAULT};
    if (!memcmp(device_now, then, size)) continue;
    const uint8_t *host = read_memory(host_now, at, size) ? then : host_now;
    for (size_t i = 0; i < size; i++) {
      bool changed = device_now[i] != then[i] && device_now[i] != host[i];
      if (changed && (states[i] & ~BYTE_FOREIGN) == BYTE_COPIED) add_byte(&d, at + i);
    }
  }
  return d;
}
