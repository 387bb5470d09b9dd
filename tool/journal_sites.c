// Gives each code address a small number, and records once which module and
// offset it stands for, while that module is certain to be loaded.
#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "guard.h"
#include "journal_writer.h"
#include "ompt_quirks.h"

enum { BUILD_ID_MAX = 64 };

// Written under process_lock. The release of the count pairs with piece_of,
// which loads it and then reads the entries.
READ_MOSTLY struct extent extents[MAX_EXTENTS];
READ_MOSTLY size_t extent_count;

// Its release in sites_check_modules pairs with the load in stack_number, which empties its thread's cache when
// this changes.
READ_MOSTLY uint32_t site_epoch;

static struct entry no_entry;
static struct table empty = {.entries = &no_entry}, *modules = &empty;
READ_MOSTLY struct table *known_sites = &empty;
static uint64_t last_site; // sites_last reads it without the lock; it orders no other memory
static uint64_t last_module;
static uint64_t next_code_site = 1 << 28; // far above those of single addresses
static unsigned long long unloads_seen;

// A table is at most a quarter full, so that most keys are in the first entry that is tried.
static bool make_room(struct table **table) {
  const struct table *old = *table;
  if (old->used < old->mask / 4) return true;
  size_t size = 64, kept = 0; // the addresses of unloaded libraries are dropped
  for (size_t i = 0; i <= old->mask; i++) kept += old->entries[i].number != 0;
  while (size < 8 * kept) size *= 2;
  struct table *larger = calloc(1, sizeof *larger + size * sizeof *larger->entries);
  if (!larger) return false;
  *larger = (struct table){size - 1, kept, (struct entry *)(larger + 1), old};
  bool found;
  for (const struct entry *e = old->entries; e <= old->entries + old->mask; e++)
    if (e->number) *table_probe(larger, e->key, &found) = *e;
  __atomic_store_n(table, larger, __ATOMIC_RELEASE); // pairs with the load of known_sites in site_of
  return true;
}

// The entry of a nonzero key, whose number is 0 if it is new; NULL without memory.
static struct entry *table_entry(struct table **table, uint64_t key) {
  if (!make_room(table)) return NULL;
  bool found;
  struct entry *e = table_probe(*table, key, &found);
  (*table)->used += !found;
  __atomic_store_n(&e->key, key, __ATOMIC_RELAXED); // a reader that finds the key still goes by the number
  return e;
}

static void forget_numbers(struct table *table) {
  for (size_t i = 0; i <= table->mask; i++) __atomic_store_n(&table->entries[i].number, 0, __ATOMIC_RELAXED);
}

struct module {
  uintptr_t wanted; // the address to look for
  uintptr_t bias, start, end;
  uintptr_t first_end; // of the part of the file that is mapped at start
  const char *name;
  char build_id[2 * BUILD_ID_MAX + 1];
};

static void read_build_id(const char *note, size_t size, size_t align, char *hex) {
  for (const char *end = note + size; note + sizeof(Elf64_Nhdr) <= end;) {
    const Elf64_Nhdr *head = (const Elf64_Nhdr *)note;
    const char *body = note + ((sizeof *head + head->n_namesz + align - 1) & -align);
    note = body + ((head->n_descsz + align - 1) & -align);
    if (note > end || head->n_type != NT_GNU_BUILD_ID || head->n_namesz != 4 ||
        memcmp(head + 1, "GNU", 4) || head->n_descsz > BUILD_ID_MAX)
      continue;
    for (size_t i = 0; i < head->n_descsz; i++) sprintf(hex + 2 * i, "%02x", (unsigned char)body[i]);
  }
}

static int match_module(struct dl_phdr_info *info, size_t size UNUSED, void *data) {
  struct module *m = data;
  const Elf64_Phdr *p, *end = info->dlpi_phdr + info->dlpi_phnum;
  // A piece of data may start between two segments, and the loader keeps that room for the module.
  bool starts_before = false, ends_after = false;
  for (p = info->dlpi_phdr; p < end; p++) {
    if (p->p_type != PT_LOAD) continue;
    starts_before |= info->dlpi_addr + p->p_vaddr <= m->wanted;
    ends_after |= m->wanted < info->dlpi_addr + p->p_vaddr + p->p_memsz;
  }
  if (!starts_before || !ends_after) return 0;
  m->bias = info->dlpi_addr;
  m->name = info->dlpi_name;
  for (p = info->dlpi_phdr; p < end; p++) {
    if (p->p_type == PT_LOAD && !m->start) {
      m->start = m->bias + p->p_vaddr;
      m->first_end = m->start + p->p_filesz;
    }
    if (p->p_type == PT_LOAD) m->end = m->bias + p->p_vaddr + p->p_memsz;
    if (p->p_type == PT_NOTE)
      read_build_id((const char *)(m->bias + p->p_vaddr), p->p_memsz, p->p_align == 8 ? 8 : 4,
                    m->build_id);
  }
  return 1;
}

// Asks the kernel about the module's first mapping. That needs Linux 4.3, or privileges.
static bool path_of_mapping(const struct module *m, char path[PATH_MAX]) {
  uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
  char link[64];
  snprintf(link, sizeof link, "/proc/self/map_files/%" PRIxPTR "-%" PRIxPTR, m->start & -page,
           (m->first_end + page - 1) & -page);
  ssize_t length = readlink(link, path, PATH_MAX - 1);
  if (length > 0) path[length] = 0;
  return length > 0;
}

// This takes as long as the list of mappings is, and LLVM adds to that with each dlopen.
static void search_mappings(const struct module *m, char path[PATH_MAX]) {
  FILE *maps = fopen("/proc/self/maps", "re");
  if (!maps) return;
  char *line = NULL;
  size_t size = 0;
  uintptr_t from, to = 0;
  while (to <= m->start && getline(&line, &size, maps) > 0) {
    if (sscanf(line, "%" SCNxPTR "-%" SCNxPTR, &from, &to) != 2) continue;
    const char *name = strchr(line, '/');
    if (name && from <= m->start && m->start < to) snprintf(path, PATH_MAX, "%.*s", (int)strcspn(name, "\n"), name);
  }
  free(line);
  fclose(maps);
}

// The loader's name for a module may be empty, or relative to a folder that
// the program has left. The kernel's is absolute.
static void find_path(const struct module *m, char path[PATH_MAX]) {
  snprintf(path, PATH_MAX, "%s", m->name);
  if (m->name[0] != '/' && !path_of_mapping(m, path)) search_mappings(m, path);
}

// image is where a device's image lies in the module, if the record is to stand for that.
static uint64_t record_module(const struct module *m, uint64_t image) {
  static char text[sizeof m->build_id + PATH_MAX];
  char *path = stpcpy(text, m->build_id) + 1;
  find_path(m, path);
  struct stat file = {0};
  stat(path, &file);
  uint64_t number = ++last_module;
  uint64_t modified = (uint64_t)file.st_mtim.tv_sec * SECOND + (uint64_t)file.st_mtim.tv_nsec;
  process_record_locked(INSTANT,
                        MODULE_RECORD(.number = number, .size = file.st_size, .modified = modified, .image = image),
                        text, (size_t)(path - text) + strlen(path));
  return number;
}

static uint64_t module_number(const struct module *m) {
  struct entry *e = table_entry(&modules, m->start);
  if (!e || e->number) return e ? e->number : 0;
  e->number = record_module(m, 0);
  if (extent_count < MAX_EXTENTS && !is_runtime_library(m->name)) {
    extents[extent_count] = (struct extent){m->start, m->end - m->start};
    __atomic_store_n(&extent_count, extent_count + 1, __ATOMIC_RELEASE);
  }
  return e->number;
}

// LLVM's host plugin writes each image to a temporary file, and opens that as a library.
// An entry never changes. The release of the list pairs with the load in sites_keep_images.
static const struct image {
  const struct image *next;
  const void *origin;
  char path[];
} *images;

static const struct image *image_at(const char *path) {
  const struct image *image = images;
  while (image && strcmp(image->path, path)) image = image->next;
  return image;
}

// The loader lists the newest module last.
struct image_search {
  const char *bytes, *path;
  size_t size;
};

static int match_image(struct dl_phdr_info *info, size_t size UNUSED, void *data) {
  struct image_search *s = data;
  const Elf64_Ehdr *head = (const Elf64_Ehdr *)s->bytes;
  size_t table = info->dlpi_phnum * sizeof *info->dlpi_phdr;
  if (head->e_phnum == info->dlpi_phnum && head->e_phoff <= s->size && table <= s->size - head->e_phoff &&
      !memcmp(s->bytes + head->e_phoff, info->dlpi_phdr, table))
    s->path = info->dlpi_name;
  return 0;
}

// The module is known by its program headers, which are the image's.
const char *sites_note_image(const void *bytes, size_t size, const void *origin) {
  if (!bytes || size < sizeof(Elf64_Ehdr) || memcmp(bytes, ELFMAG, SELFMAG)) return NULL;
  struct guard g;
  guard_enter(&g, &process_lock);
  struct image_search search = {.bytes = bytes, .size = size};
  dl_iterate_phdr(match_image, &search);
  struct image *image = search.path ? malloc(sizeof *image + strlen(search.path) + 1) : NULL;
  if (image) {
    image->next = images;
    image->origin = origin;
    strcpy(image->path, search.path);
    __atomic_store_n(&images, image, __ATOMIC_RELEASE);
  }
  guard_leave(&g);
  return image ? image->path : NULL;
}

void sites_keep_images(void) {
  int saved_errno = errno;
  for (const struct image *image = __atomic_load_n(&images, __ATOMIC_ACQUIRE); image; image = image->next)
    dlopen(image->path, RTLD_LAZY | RTLD_NOLOAD);
  errno = saved_errno;
}

static uint64_t record_site(const void *address, int role) {
  struct module m = {.wanted = (uintptr_t)address, .name = ""};
  uint64_t module = dl_iterate_phdr(match_module, &m) ? module_number(&m) : 0;
  bool in_runtime = is_runtime_library(m.name) || image_at(m.name);
  uint64_t number = __atomic_add_fetch(&last_site, 1, __ATOMIC_RELAXED) << 1 | in_runtime;
  const char *name = role == ROLE_NAME ? address : NULL;
  bool is_data = role == ROLE_DATA;
  process_record_locked(INSTANT,
                        SITE_RECORD(.number = number, .module = module, .offset = m.wanted - m.bias, .role = role,
                                    .address = is_data ? m.wanted : 0, .bytes = is_data ? PIECE_BYTES : 0),
                        name, name ? strnlen(name, TEXT_MAX) : 0);
  return number;
}

uint64_t site_add(const void *address, int role) {
  if (!address) return 0;
  struct guard g;
  guard_enter(&g, &process_lock);
  struct entry *e = table_entry(&known_sites, site_key(address, role));
  // Pairs with the load of the number in site_of.
  if (e && !e->number) __atomic_store_n(&e->number, record_site(address, role), __ATOMIC_RELEASE);
  uint64_t number = e ? e->number : 0;
  guard_leave(&g);
  return number;
}

// An image's file is gone after the run, so its module's record leads to the copy that the program holds.
uint64_t sites_number_code(const void *code, size_t bytes, bool *is_image) {
  struct guard g;
  guard_enter(&g, &process_lock);
  struct module m = {.wanted = (uintptr_t)code, .name = ""};
  uint64_t first = next_code_site;
  bool fits = dl_iterate_phdr(match_module, &m) && first + 2 * (bytes + 1) <= UINT32_MAX;
  const struct image *image = image_at(m.name);
  struct module holder = {.wanted = image ? (uintptr_t)image->origin : 0, .name = ""};
  if (fits) {
    bool is_held = holder.wanted && dl_iterate_phdr(match_module, &holder);
    uint64_t module = is_held ? record_module(&holder, holder.wanted - holder.bias) : record_module(&m, 0);
    process_record_locked(INSTANT,
                          SITE_RECORD(.number = first, .module = module, .offset = m.wanted - m.bias,
                                      .role = ROLE_CODE, .bytes = bytes + 1),
                          NULL, 0);
    next_code_site += 2 * (bytes + 1);
  }
  guard_leave(&g);
  *is_image = image;
  return fits ? first : 0;
}

uint64_t sites_last(void) { return __atomic_load_n(&last_site, __ATOMIC_RELAXED); }

static int count_unloads(struct dl_phdr_info *info, size_t size UNUSED, void *unloads) {
  *(unsigned long long *)unloads = info->dlpi_subs;
  return 1;
}

// After a dlclose, an address may belong to another module.
void sites_check_modules(void) {
  unsigned long long unloads = 0;
  dl_iterate_phdr(count_unloads, &unloads);
  // Pairs with the store below: a thread that sees the count sees the new epoch.
  if (unloads == __atomic_load_n(&unloads_seen, __ATOMIC_ACQUIRE)) return;
  struct guard g;
  guard_enter(&g, &process_lock);
  dl_iterate_phdr(count_unloads, &unloads);
  if (unloads != unloads_seen) {
    forget_numbers(known_sites);
    forget_numbers(modules);
    __atomic_store_n(&extent_count, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&site_epoch, site_epoch + 1, __ATOMIC_RELEASE);
    __atomic_store_n(&unloads_seen, unloads, __ATOMIC_RELEASE);
  }
  guard_leave(&g);
}

void sites_after_fork(void) {
  known_sites = modules = &empty;
  last_site = last_module = extent_count = 0;
}
