// The journal file: creating it, appending blocks, and mapping slots.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bus_error.h"
#include "guard.h"
#include "journal_writer.h"
#include "message.h"
#include "settings.h"

#define EMPTY_COMMIT ((uint64_t)SUM_SEED << 32) // the commit word of a slot without records

// Guards the descriptor and the end of the file. A thread takes it once for each full slot.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char path[PATH_MAX];
static int descriptor = -1;
static struct stat identity;
static pid_t owner;
static uint64_t end; // where the next block goes
static uint64_t length_written;
static bool is_ring, truncated;
// The header is the file's own page, or plain memory where shared mappings are refused.
static struct file_header unmapped_header, *header = &unmapped_header;

static bool mapped(void) { return header != &unmapped_header; }

const char *file_path(void) { return path; }

// Moves a descriptor out of the way, so that the program's own get their usual numbers.
static int move_high(int fd) {
  struct rlimit limit;
  if (fd < 0 || getrlimit(RLIMIT_NOFILE, &limit)) return fd;
  int high = fcntl(fd, F_DUPFD_CLOEXEC, limit.rlim_cur > 1024 ? 1000 : (int)limit.rlim_cur * 7 / 8);
  if (high < 0) return fd;
  close(fd);
  return high;
}

// Also notices that the journal has been truncated.
static bool is_journal(int fd) {
  struct stat now;
  if (fd < 0 || fstat(fd, &now) || now.st_dev != identity.st_dev || now.st_ino != identity.st_ino) return false;
  truncated |= (uint64_t)now.st_size < length_written;
  return true;
}

// The program may have closed the descriptor and given its number to another file.
static bool check_descriptor(void) {
  if (is_journal(descriptor)) return true;
  descriptor = move_high(open(path, O_RDWR | O_CLOEXEC));
  if (is_journal(descriptor)) return true;
  if (descriptor >= 0) {
    close(descriptor);
    errno = ESTALE;
  }
  descriptor = -1;
  return false;
}

static bool write_at(const void *data, size_t size, uint64_t offset) {
  if (!check_descriptor()) return false;
  if (truncated) { // writing on would leave a hole that looks like a journal
    errno = ERROR_PAGE_GONE;
    return false;
  }
  for (const char *at = data; size;) {
    ssize_t written = pwrite(descriptor, at, size, (off_t)offset);
    if (written <= 0) return false;
    at += written;
    offset += (uint64_t)written;
    size -= (size_t)written;
    if (offset > length_written) length_written = offset;
  }
  return true;
}

bool file_was_truncated(void) {
  struct guard g;
  guard_enter(&g, &lock);
  bool answer = check_descriptor() && truncated;
  guard_leave(&g);
  return answer;
}

static size_t header_size(void) { return is_ring ? sizeof *header : offsetof(struct file_header, cells); }

// Where the header is plain memory, copies it to the file. The caller then holds the lock.
static void write_header(void) {
  if (mapped()) return;
  struct file_header copy;
  size_t after_counts = offsetof(struct file_header, flags);
  memcpy(&copy, header, offsetof(struct file_header, lost));
  memcpy((char *)&copy + after_counts, (char *)header + after_counts, sizeof copy - after_counts);
  // file_count_lost adds to these two without the lock, and a count that is half copied would read as damage.
  copy.lost = __atomic_load_n(&header->lost, __ATOMIC_RELAXED);
  copy.late = __atomic_load_n(&header->late, __ATOMIC_RELAXED);
  write_at(&copy, header_size(), 0);
}

// A ring keeps slots and the process's own chunks for good. Both have the thread 0.
static bool is_pinned(const struct block_header *block) { return block->thread == 0; }

// Writes at the end, unseen by readers until publish. ERANGE means that OMPTEL_MAX_SIZE is reached.
static bool write_block(const struct block_header *block, size_t size) {
  bool fits = is_ring ? !is_pinned(block) || ring_can_pin() : !settings.max_size || end + size <= settings.max_size;
  if (fits) return write_at(block, size, end);
  errno = ERANGE;
  return false;
}

static void publish(const struct block_header *block, size_t size) {
  uint64_t published = is_ring ? ring_advance(header, is_pinned(block)) : end + size;
  end = is_ring ? ring_next_offset() : published;
  // Pairs with the reader, which scans blocks only up to this word.
  __atomic_store_n(&header->end, published * WORD_UNIT, __ATOMIC_RELEASE);
  write_header();
}

// Maps a part of the file that has been written. A hole would have no room on a full disk.
static void *map_written(uint64_t offset, size_t size) {
  uint64_t skip = offset % (uint64_t)sysconf(_SC_PAGESIZE);
  char *start = mmap(NULL, skip + size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor,
                     (off_t)(offset - skip));
  if (start == MAP_FAILED) return NULL;
  madvise(start, skip + size, MADV_DONTFORK);
  if (bus_errors_watch(start, skip + size)) return start + skip;
  munmap(start, skip + size);
  return NULL;
}

// The slot is emptied under the lock, so that its owner cannot fill it again while file_write_back is copying it.
int file_take_chunk(struct block_header *chunk, size_t size) {
  struct guard g;
  guard_enter(&g, &lock);
  int error = write_block(chunk, size) ? 0 : errno;
  if (!error) {
    publish(chunk, size);
    // Pairs with the live reader's load of commit: when it sees an empty slot, the chunk is in the file.
    __atomic_store_n(&chunk->commit, EMPTY_COMMIT, __ATOMIC_RELEASE);
  }
  bus_errors_arm();
  guard_leave(&g);
  return error;
}

struct slot *file_new_slot(uint64_t *offset, int *error) {
  static struct {
    struct block_header block;
    struct slot slot;
  } empty;
  struct guard g;
  guard_enter(&g, &lock);
  empty.block = (struct block_header){.magic = SLOT_MAGIC, .commit = sizeof empty.slot};
  empty.block.header_sum = checksum(&empty.block, offsetof(struct block_header, header_sum));
  empty.slot.chunk = (struct block_header){.magic = CHUNK_MAGIC, .commit = EMPTY_COMMIT};
  struct slot *slot = NULL;
  *offset = end + sizeof empty.block;
  if (write_block(&empty.block, sizeof empty))
    slot = mapped() ? map_written(*offset, sizeof *slot) : malloc(sizeof *slot);
  *error = errno;
  if (slot && !mapped()) *slot = empty.slot;
  if (slot) publish(&empty.block, sizeof empty);
  guard_leave(&g);
  return slot;
}

// Where slots are plain memory, copies one to its place in the file.
void file_write_back(const struct slot *slot, uint64_t offset) {
  if (mapped()) return;
  struct guard g;
  guard_enter(&g, &lock);
  // Pairs with the store in commit(). The owner may be appending, but only past that length.
  struct block_header chunk = {.magic = CHUNK_MAGIC, .commit = __atomic_load_n(&slot->chunk.commit, __ATOMIC_ACQUIRE)};
  uint32_t length = (uint32_t)chunk.commit;
  // In an empty slot, the owner may be writing these fields for its next chunk.
  if (length) memcpy(&chunk, &slot->chunk, offsetof(struct block_header, commit));
  if (write_at(slot->payload, length, offset + offsetof(struct slot, payload)) &&
      write_at(&chunk, sizeof chunk, offset + offsetof(struct slot, chunk)))
    write_header();
  guard_leave(&g);
}

// The header's counts and flags order no other memory.
void file_count_lost(bool late) {
  __atomic_fetch_add(late ? &header->late : &header->lost, WORD_UNIT, __ATOMIC_RELAXED);
}

uint64_t file_late_events(void) {
  struct guard g;
  guard_enter(&g, NULL);
  uint64_t late = __atomic_load_n(&header->late, __ATOMIC_RELAXED) / WORD_UNIT;
  guard_leave(&g);
  return late;
}

// A signal handler may get here by _exit, even one for a SIGBUS that came while the lock was held.
static void change_flags(uint64_t cleared, uint64_t set) {
  struct guard g;
  bus_errors_arm();
  guard_enter(&g, mapped() ? NULL : &lock);
  uint64_t word = __atomic_load_n(&header->flags, __ATOMIC_RELAXED), changed;
  do {
    changed = ((word / WORD_UNIT & ~cleared) | set) * WORD_UNIT;
  } while (!__atomic_compare_exchange_n(&header->flags, &word, changed, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  write_header();
  guard_leave(&g);
}

void file_set_flag(uint64_t flag) { change_flags(0, flag); }

void file_note_ending(uint64_t flags) {
  // A child has no journal until it offloads, and after vfork it even has its parent's memory.
  if (owner == getpid()) change_flags(FLAG_EXITED | FLAG_REPLACED | 0xff << STATUS_SHIFT, flags);
}

static void make_folders(void) {
  snprintf(path, sizeof path, "%s/", settings.output);
  for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
    *slash = 0;
    mkdir(path, 0777);
    *slash = '/';
  }
}

static int create_exclusively(void) {
  char host[HOST_NAME_MAX + 1] = "", suffix[16] = "";
  gethostname(host, sizeof host - 1);
  host[strcspn(host, "./")] = 0;
  for (int attempt = 2;; attempt++) {
    if (snprintf(path, sizeof path, "%s/%.100s.%s.%ld%s.omptel", settings.output, program_name(),
                 host, (long)getpid(), suffix) >= (int)sizeof path) {
      errno = ENAMETOOLONG;
      return -1;
    }
    int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd >= 0 || errno != EEXIST) return fd;
    snprintf(suffix, sizeof suffix, "-%d", attempt);
  }
}

static bool write_head(void) {
  size_t length = 0;
  char *facts = facts_render(path, &length);
  size_t padded = (length + 7) & ~(size_t)7;
  uint64_t cells = ring_create(sizeof *header + padded);
  is_ring = cells;
  end = header_size() + padded;
  char *head = facts ? calloc(1, end) : NULL;
  *header = (struct file_header){.version = is_ring ? RING_VERSION : JOURNAL_VERSION,
                                 .facts_length = (uint32_t)length,
                                 .facts_sum = checksum(facts, length),
                                 .end = is_ring ? 0 : end * WORD_UNIT,
                                 .cells = cells * WORD_UNIT};
  memcpy(header->magic, JOURNAL_MAGIC, sizeof header->magic);
  if (head) memcpy(mempcpy(head, header, header_size()), facts, length);
  bool written = head && write_at(head, end, 0);
  free(head);
  free(facts);
  return written;
}

// The empty file that is left tells readers that a process is missing from the run.
void file_abandon(void) {
  if (truncate(path, 0)) unlink(path);
}

// Locks tell the commands that a process lives. They lie past all data, since SMB enforces them. A lock
// belongs to the open file, so a mapping keeps it if the program closes the descriptor.
static void take_lock(int fd, short type, off_t byte) {
  enum { SET_OPEN_FILE_LOCK = 37 }; // F_OFD_SETLK, which glibc 2.17 does not name
  fcntl(fd, SET_OPEN_FILE_LOCK, &(struct flock){.l_type = type, .l_start = byte, .l_len = 1});
}

// Forked children inherit this mapping, so its lock lasts as long as one of them may add a journal to the run.
static void take_family_lock(void) {
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return;
  take_lock(fd, F_RDLCK, FAMILY_LOCK_BYTE);
  mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, fd, 0);
  close(fd);
}

bool file_create(void) {
  struct guard g;
  guard_enter(&g, &lock);
  make_folders();
  descriptor = move_high(create_exclusively());
  if (descriptor >= 0) take_lock(descriptor, F_WRLCK, PROCESS_LOCK_BYTE);
  bool created = descriptor >= 0 && !fstat(descriptor, &identity) && write_head();
  int error = errno;
  if (created) {
    struct file_header *shared = map_written(0, sizeof *header);
    if (shared) header = shared;
    owner = getpid();
    take_family_lock();
  } else if (descriptor >= 0) {
    close(descriptor);
    file_abandon();
  }
  guard_leave(&g);
  if (!created)
    message(LOG_ERROR, "not tracing: cannot write a journal in %s: %s; set OMPTEL_OUTPUT to another folder",
            settings.output, strerror(error));
  else if (!mapped())
    file_set_flag(FLAG_UNMAPPED);
  return created;
}

// For a forked child, which has the parent's descriptor but none of its mappings.
void file_after_fork(void) {
  lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  if (is_journal(descriptor)) close(descriptor);
  descriptor = -1;
  header = &unmapped_header;
  length_written = 0;
  truncated = false;
  bus_errors_after_fork();
}
