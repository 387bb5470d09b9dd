// QEMU lacks this system call, by which --check reads memory that may be gone. A write to a file fails alike.
#define _GNU_SOURCE
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#define UNUSED __attribute__((unused))

ssize_t process_vm_readv(pid_t process UNUSED, const struct iovec *to, unsigned long to_count UNUSED,
                         const struct iovec *from, unsigned long from_count UNUSED, unsigned long flags UNUSED) {
  int file = memfd_create("copy", MFD_CLOEXEC);
  ssize_t size = write(file, from->iov_base, from->iov_len);
  if (size > 0) size = pread(file, to->iov_base, (size_t)size, 0);
  close(file);
  return size;
}
