// Preloaded, this fills the disk after DISK_SIZE bytes, or with NO_SHARED_MAPPINGS refuses those.
#define _GNU_SOURCE
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t pwrite(int fd, const void *data, size_t size, off_t offset) {
  const char *limit = getenv("DISK_SIZE");
  if (limit && offset >= atol(limit)) {
    errno = ENOSPC;
    return -1;
  }
  if (limit && offset + (off_t)size > atol(limit)) size = atol(limit) - offset;
  return syscall(SYS_pwrite64, fd, data, size, offset);
}

// libomp must keep its own shared mapping: without it, it leaves a file behind
// that aborts the next process with the same pid.
static int is_journal(int fd) {
  char magic[7];
  return pread(fd, magic, sizeof magic, 0) == sizeof magic && !memcmp(magic + 1, "OMPTEL", 6);
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset) {
  if (flags & MAP_SHARED && getenv("NO_SHARED_MAPPINGS") && is_journal(fd)) {
    errno = ENODEV;
    return MAP_FAILED;
  }
  return (void *)syscall(SYS_mmap, address, size, protection, flags, fd, offset);
}
