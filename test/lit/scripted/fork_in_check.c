// A child that is forked while another thread compares memory for --check neither waits for that thread, nor uses
// the shadows that it was changing. Its own mapping is checked.
// RUN: %scripted -Wl,--export-dynamic-symbol=process_vm_readv %s -o %t
// RUN: %trace LD_PRELOAD=%root/dist/lib/libomptel-names.so OMPTEL_CHECK=1 OMPTEL_MODE=record %t fork
// RUN: %dump --events | grep ' content ' > %t.checks
// Both processes have mapped, and only the parent has a mapping to unmap.
// RUN: grep -c ' check=mapped ' %t.checks | grep -x 2 && grep -c ' check=unmapped ' %t.checks | grep -x 1
#define _GNU_SOURCE
#include "scripted.h"

#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HOST = -1 };
static char parents[64], childs[64];
static sem_t reading, forked;

// The tool reads memory by this call, with its lock held.
ssize_t process_vm_readv(pid_t pid, const struct iovec *local, unsigned long locals, const struct iovec *remote,
                         unsigned long remotes, unsigned long flags) {
  if (remote->iov_base == parents) {
    sem_post(&reading);
    sem_wait(&forked);
  }
  return syscall(SYS_process_vm_readv, pid, local, locals, remote, remotes, flags);
}

static void change_mapping(int optype, char *array) {
  data_op(&(struct ids){0}, optype, array, HOST, DEVICE_ADDRESS, 0, sizeof parents);
}

static void *map_in_parent(void *unused) {
  change_mapping(ompt_target_data_associate, parents);
  return unused;
}

static void play(void) {
  start_tool("LLVM");
  init_device(0, NULL);
  sem_init(&reading, 0, 0);
  sem_init(&forked, 0, 0);
  pthread_t thread;
  pthread_create(&thread, NULL, map_in_parent, NULL);
  sem_wait(&reading);
  if (!fork()) {
    alarm(60);
    change_mapping(ompt_target_data_disassociate, parents);
    change_mapping(ompt_target_data_associate, childs);
    return;
  }
  sem_post(&forked);
  pthread_join(thread, NULL);
  change_mapping(ompt_target_data_disassociate, parents);
  int status;
  wait(&status);
  assert(status == 0);
}

const struct scenario scenarios[] = {{"fork", play}, {NULL, NULL}};
