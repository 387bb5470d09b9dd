// A site that any thread has seen costs no lock, and no guard, without which the recorder makes no system call.
// RUN: %scripted -rdynamic %s -o %t && %trace %t known_sites | FileCheck %s
//
// Each slice of a large array has its name, also when the program is gone.
// RUN: %trace %t slices && rm %t && %dump | grep -o 'variable=[^] ]*' > %t.names
// RUN: (echo variable=table; seq -f variable=table+%%.0f 1000 1000 9999000; echo variable=small; echo variable=small+63) | diff - %t.names
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>

#include "scripted.h"

enum { SITES = 2000, SLICES = 10000, SLICE = 1000 };
char table[SLICES][SLICE], small[64];
static _Thread_local int locks, guards;

int pthread_mutex_lock(pthread_mutex_t *mutex) {
  locks++;
  return ((__typeof__(&pthread_mutex_lock))dlsym(RTLD_NEXT, "pthread_mutex_lock"))(mutex);
}

int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
  guards++;
  return ((__typeof__(&pthread_sigmask))dlsym(RTLD_NEXT, "pthread_sigmask"))(how, set, old);
}

static void copy(struct ids *ids, char *host) { data_op(ids, ompt_target_data_transfer_to_device, host, 1, DEVICE_ADDRESS, 0, 1); }

// Any address will do for a pragma.
static void visit(struct ids *ids, int site, int offset) {
  ids->code = &table[0][site];
  region(ids, BEGIN, ompt_target, 0);
  copy(ids, &table[site * 5][offset]);
  region(ids, END, ompt_target, 0);
}

// Too few events to fill a slot, which is written under a lock.
static void revisit(struct ids *ids) {
  visit(ids, 0, 0);
  locks = guards = 0;
  for (int site = 0; site < SITES; site += 11) visit(ids, site, 1 + site % 999);
  printf("known: %d locks, %d guards\n", locks, guards);
  visit(ids, SITES - 1, 0);
  ids->code = small;
  region(ids, BEGIN, ompt_target, 0);
  printf("new: %d locks\n", locks);
  region(ids, END, ompt_target, 0);
}

// CHECK: known: 0 locks, 0 guards
// CHECK: new: {{[1-9]}} locks
static void known_sites(void) {
  start_tool("LLVM OMP");
  init_device(0, NULL);
  struct ids ids = {0};
  for (int site = 0; site < SITES; site++) visit(&ids, site, 0);
  on_new_thread(revisit, &ids);
}

static void slices(void) {
  start_tool("LLVM OMP");
  init_device(0, NULL);
  struct ids ids = {.code = slices};
  region(&ids, BEGIN, ompt_target, 0);
  for (int i = 0; i < SLICES; i++) copy(&ids, table[i]);
  copy(&ids, small);
  copy(&ids, &small[63]);
  region(&ids, END, ompt_target, 0);
}

const struct scenario scenarios[] = {{"known_sites", known_sites}, {"slices", slices}, {0}};
