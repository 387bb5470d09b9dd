// NVTX's ranges. Each module that uses NVTX opens the library that NVTX_INJECTION64_PATH
// names, and lets it fill in a table of functions. That may be long before OpenMP
// starts the tool, or in a process that never does. test/lit/ranges/nvtx.c calls each
// function through NVIDIA's headers.
#include <errno.h>
#include <stdlib.h>
#include <wchar.h>

#include "range.h"

enum { TABLE_CALLBACKS = 1 };
enum { MODULE_CORE = 1, MODULE_DOMAINS = 5 };
enum { MESSAGE_ASCII = 1, MESSAGE_WIDE, MESSAGE_REGISTERED };

struct nvtx_callbacks {
  size_t size;
  int (*get_module)(int module, entry_point ***slots, unsigned *count);
};

struct nvtx_event {
  uint16_t version, size;
  uint32_t unused[7]; // category, colour and payload
  int32_t message_type;
  const void *message;
};

// Room for the longest name that is kept, and for the character that crosses its end.
struct utf8 {
  char text[RANGE_NAME_MAX + 4];
};

// The C library's conversions depend on the program's locale.
static const char *to_utf8(const wchar_t *wide, struct utf8 *out) {
  char *at = out->text;
  for (; wide && *wide && at < out->text + RANGE_NAME_MAX; wide++) {
    uint32_t c = (uint32_t)*wide > 0x10ffff ? 0xfffd : (uint32_t)*wide;
    int more = (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);
    *at++ = (char)("\0\xc0\xe0\xf0"[more] | c >> 6 * more);
    while (more--) *at++ = (char)(0x80 | (c >> 6 * more & 0x3f));
  }
  *at = 0;
  return out->text;
}

// A registered string's handle is the one copy that is kept of it.
// The table has no lock, which a fork could leave held.
static const char *register_string(const void *domain UNUSED, const char *text) {
  enum { PLACES = 1 << 16, ATTEMPTS = 32 };
  static char *strings[PLACES];
  if (!text) return "";
  size_t length = strnlen(text, RANGE_NAME_MAX);
  int saved_errno = errno;
  char *found = NULL, *copy = NULL;
  for (uint32_t i = 0, hash = checksum(text, length); i < ATTEMPTS && !found; i++) {
    char **place = &strings[(hash + i * i) % PLACES];
    // The load and the exchange pair with those of other threads, and publish the copy.
    found = __atomic_load_n(place, __ATOMIC_ACQUIRE);
    if (!found) {
      if (!copy) copy = strndup(text, length);
      if (!copy) break;
      if (__atomic_compare_exchange_n(place, &found, copy, false, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE)) found = copy;
    }
    if (strncmp(found, text, RANGE_NAME_MAX)) found = NULL;
  }
  if (copy != found) free(copy);
  errno = saved_errno;
  if (!found) range_count(STEP_UNNAMED);
  return found ? found : "";
}

static const char *register_wide_string(const void *domain, const wchar_t *text) {
  return register_string(domain, to_utf8(text, &(struct utf8){0}));
}

// A domain's handle points to its name here, and NULL is the default domain. The
// last has no name, and serves all for which there is no room.
typedef const char *const *domain_handle;
static const char *domains[RANGE_DOMAINS];

static domain_handle create_domain(const char *text) {
  const char *name = register_string(NULL, text);
  const char **place = domains + DOMAIN_FIRST_NAMED;
  for (; place < domains + RANGE_DOMAINS - 1; place++) {
    const char *found = NULL;
    // Pairs with the same exchange on other threads, and publishes the name.
    if (__atomic_compare_exchange_n(place, &found, name, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE) || found == name)
      return place;
  }
  range_count(STEP_UNNAMED);
  return place;
}

static domain_handle create_wide_domain(const wchar_t *text) { return create_domain(to_utf8(text, &(struct utf8){0})); }

static unsigned number_of(domain_handle domain) {
  size_t number = (ADDRESS(domain) - ADDRESS(domains)) / sizeof *domains;
  return number < RANGE_DOMAINS ? (unsigned)number : DOMAIN_NVTX;
}

static struct range_label label_of(domain_handle domain, const struct nvtx_event *event, struct utf8 *room) {
  struct range_label label = {.domain = number_of(domain), .domain_name = domains[number_of(domain)]};
  int type = event ? event->message_type : 0;
  if (type == MESSAGE_ASCII || type == MESSAGE_REGISTERED) label.name = event->message;
  if (type == MESSAGE_WIDE) label.name = to_utf8(event->message, room);
  return label;
}

static int push_in(domain_handle domain, const struct nvtx_event *event) {
  struct utf8 room;
  return range_push(label_of(domain, event, &room));
}

static uint64_t start_in(domain_handle domain, const struct nvtx_event *event) {
  struct utf8 room;
  return range_start(label_of(domain, event, &room));
}

static int pop_in(domain_handle domain) { return range_pop(number_of(domain)); }
static void end_in(domain_handle domain UNUSED, uint64_t id) { range_end(id); }

#define EVENT(type, text) (&(struct nvtx_event){.message_type = type, .message = text})
static int push_event(const struct nvtx_event *event) { return push_in(NULL, event); }
static int push_ascii(const char *text) { return push_in(NULL, EVENT(MESSAGE_ASCII, text)); }
static int push_wide(const wchar_t *text) { return push_in(NULL, EVENT(MESSAGE_WIDE, text)); }
static int pop(void) { return pop_in(NULL); }
static uint64_t start_event(const struct nvtx_event *event) { return start_in(NULL, event); }
static uint64_t start_ascii(const char *text) { return start_in(NULL, EVENT(MESSAGE_ASCII, text)); }
static uint64_t start_wide(const wchar_t *text) { return start_in(NULL, EVENT(MESSAGE_WIDE, text)); }

#define CORE(slot, function) {MODULE_CORE, slot, (entry_point)function}
#define DOMAINS(slot, function) {MODULE_DOMAINS, slot, (entry_point)function}

// NVTX makes the slots that are not filled, such as those of marks, do nothing.
static const struct function {
  int module;
  unsigned slot;
  entry_point address;
} functions[] = {
    CORE(4, start_event),
    CORE(5, start_ascii),
    CORE(6, start_wide),
    CORE(7, range_end),
    CORE(8, push_event),
    CORE(9, push_ascii),
    CORE(10, push_wide),
    CORE(11, pop),
    DOMAINS(2, start_in),
    DOMAINS(3, end_in),
    DOMAINS(4, push_in),
    DOMAINS(5, pop_in),
    DOMAINS(10, register_string),
    DOMAINS(11, register_wide_string),
    DOMAINS(12, create_domain),
    DOMAINS(13, create_wide_domain),
};

__attribute__((visibility("default"))) int InitializeInjectionNvtx2(const void *(*get_table)(uint32_t)) {
  const struct nvtx_callbacks *callbacks = get_table(TABLE_CALLBACKS);
  if (!callbacks || callbacks->size < sizeof *callbacks) return 0;
  for (const struct function *f = functions; f < functions + COUNT(functions); f++) {
    entry_point **slots = NULL;
    unsigned count = 0;
    if (callbacks->get_module(f->module, &slots, &count) && f->slot < count && slots[f->slot])
      *slots[f->slot] = f->address;
  }
  return 1;
}
