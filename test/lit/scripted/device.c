// Device tracing, on a scripted device. None of this has run on a GPU.
// RUN: %scripted %inputs/gpu.c %s -o %t
// DEFINE: %{times} = omptel export -f otlp-json %t.trace | device-times %t.script
// RUN: for name in emi_records no_flush exits steady; do %trace %t $name > %t.script && %{times} || exit 1; done
// RUN: %dump -v 2>&1 | FileCheck %s --check-prefix=STEADY --implicit-check-not=warning --implicit-check-not=launch_only
// RUN: %report -f json | FileCheck %s --check-prefix=USAGE
// RUN: omptel export -f perfetto %t.trace | FileCheck %s --check-prefix=PERFETTO
// RUN: %report -f html | grep -c 'device 0 kernels'
// RUN: for name in only_translate no_clock; do \
// RUN:   %trace %t $name > %t.script && %{times} --durations && %dump | grep -c timing.estimated=true || exit 1; done
// RUN: %trace %t faulty && %dump 2>%t.err >%t.out && cat %t.err %t.out | FileCheck %s --check-prefix=FAULTY
// RUN: %trace %t slow && %dump 2>%t.err >%t.out && cat %t.err %t.out | FileCheck %s --check-prefix=SLOW
// RUN: %trace OMPTEL_FLUSH_TIMEOUT=300ms %t hangs 2>&1 | FileCheck %s --check-prefix=HANGS
// RUN: %report | FileCheck %s --check-prefix=LAUNCH --implicit-check-not=B/s --implicit-check-not=busy
// RUN: %trace OMPTEL_MODE=record %t hangs && %dump | FileCheck %s --check-prefix=UNTRACED
// RUN: %trace OMPTEL_HASH=1 %t arrives && %report -f json | findings | FileCheck %s --check-prefix=ARRIVES --implicit-check-not=round_trip
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "gpu.h"

enum { MS = 1000000, TO = ompt_target_data_transfer_to_device, FROM = ompt_target_data_transfer_from_device };

static void wait_until(long wall) {
  while (wall_now() < wall) usleep(200);
}

static ompt_id_t copy_in(struct ids *ids) {
  data_op(ids, TO, HOST_ADDRESS, 1, DEVICE_ADDRESS, 0, 3000000);
  return ids->operation;
}

static ompt_id_t launch(struct ids *ids) {
  kernel(ids);
  return ids->operation;
}

// In each of 25 regions a copy takes 3 ms, and a kernel of 8 ms begins 1 ms before its end.
// STEADY: target {{.*}} wait_ns={{[1-9][0-9]{6,} }}
// STEADY-NEXT: copy to device {{.*}} timing=device enqueue_ns={{[0-9]+}} queue_delay_ns={{[1-9][0-9]{5,} }}
// STEADY-NEXT: kernel {{.*}} timing=device {{.*}} teams.granted=110
// USAGE: "kernels": 25,
// USAGE: "bytes_per_second": {{(999[0-9]{6}|1000[0-9]{6})$}}
// USAGE: "busy_ns": {{(2499|2500)[0-9]{5},}}
// USAGE: "gaps": 24,
// USAGE: "overlap_ns": {{(249|250)[0-9]{5}$}}
// PERFETTO: "name":"device 0 copies"
// PERFETTO: "name":"launch of copy to device"
static void play_regions(void) {
  start_gpu();
  for (int i = 0; i < 25; i++) {
    struct ids ids = {0};
    region(&ids, BEGIN, ompt_target, 0);
    ompt_id_t copy = copy_in(&ids), compute = launch(&ids);
    long start = wall_now() + MS;
    wait_until(start + 10 * MS);
    gpu_record(copy, TO, start, start + 3 * MS);
    gpu_record(compute, 0, start + 2 * MS, start + 10 * MS);
    printf("%ld %ld\n%ld %ld\n", start, start + 3 * MS, start + 2 * MS, start + 10 * MS);
    region(&ids, END, ompt_target, 0);
  }
}

static void steady(void) {
  play_regions();
  finalize_gpu();
}

static void exits(void) {
  play_regions();
  fflush(stdout);
  exit(0);
}

#define VARIANT(name, ...)           \
  static void name(void) {           \
    gpu = (struct gpu){__VA_ARGS__}; \
    steady();                        \
  }
VARIANT(emi_records, .emi_records = true)
VARIANT(no_flush, .no_flush = true)
VARIANT(only_translate, .no_clock = true)
VARIANT(no_clock, .no_clock = true, .no_translate = true)

// HANGS: omptel: device 0 did not finish flushing
// LAUNCH: kernels 25 {{.*}} (launch)
// LAUNCH: waiting
// LAUNCH: The device gave no times for 25 kernels and 25 copies
// UNTRACED: kernel {{.*}} timing=host launch_only=true
VARIANT(hangs, .flush_hangs = true)

// FAULTY: 2 device records were too late, doubled or of no known operation
// FAULTY: 2 device records were clamped
// FAULTY: kernel {{.*}} timing=device teams.granted=110 teams.requested
// FAULTY-NEXT: kernel {{.*}} timing=device teams.granted=110 timing.clamped=true
// FAULTY-NEXT: kernel {{.*}} timing=device teams.granted=110 timing.clamped=true
// FAULTY-NEXT: kernel {{.*}} timing=host launch_only=true
// FAULTY-NEXT: copy to device {{.*}} timing=host launch_only=true
static void faulty(void) {
  start_gpu();
  struct ids ids = {0};
  long earlier = wall_now();
  wait_until(earlier + 2 * MS);
  region(&ids, BEGIN, ompt_target, 0);
  ompt_id_t doubled = launch(&ids), backwards = launch(&ids), stale = launch(&ids), confused = launch(&ids);
  copy_in(&ids);
  long now = wall_now();
  wait_until(now + 3 * MS);
  gpu_record(doubled, 0, now, now + MS);
  gpu_record(doubled, 0, now, now + MS);
  gpu_record(backwards, 0, now + 2 * MS, now + MS);
  gpu_record(stale, 0, earlier, earlier + MS);
  gpu_record(confused, TO, now, now + MS); // the copy's record, with the submit's id
  region(&ids, END, ompt_target, 0);
  finalize_gpu();
}

// A record is awaited for as long as its region lasts, and for two seconds more.
// SLOW: 1 device record was too late
// SLOW: kernel {{.*}} timing=host launch_only=true
// SLOW: kernel {{.*}} timing=device
static void slow(void) {
  start_gpu();
  gpu_delivers(false);
  struct ids ids = {0};
  for (long duration = MS; duration < 3000L * MS; duration *= 2500) {
    region(&ids, BEGIN, ompt_target, 0);
    ompt_id_t id = launch(&ids);
    long start = wall_now();
    wait_until(start + duration);
    gpu_record(id, 0, start, start + duration);
    region(&ids, END, ompt_target, 0);
  }
  gpu_delivers(true);
  finalize_gpu();
}

// Data from a GPU is hashed only once the region has waited for it. Hashed at
// the copy's end, it would look unchanged. A nowait region's is never read.
// ARRIVES: duplicate_transfer line=0 count=1 bytes=4096
static void arrives(void) {
  start_gpu();
  char *data = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  struct ids ids = {0};
  for (int i = 0; i < 2; i++) {
    region(&ids, BEGIN, ompt_target, 0);
    data[0] = (char)i;
    data_op(&ids, TO, data, 1, DEVICE_ADDRESS, 0, 4096);
    kernel(&ids);
    data_op(&ids, FROM, DEVICE_ADDRESS, 0, data, 1, 4096);
    data[0] = 7;
    region(&ids, END, ompt_target, 0);
  }
  region(&ids, BEGIN, ompt_target_update_nowait, 0);
  munmap(data, 4096);
  data_op(&ids, FROM, DEVICE_ADDRESS, 0, data, 1, 4096);
  region(&ids, END, ompt_target_update_nowait, 0);
  finalize_gpu();
}

const struct scenario scenarios[] = {
    {"steady", steady}, {"exits", exits}, {"emi_records", emi_records}, {"no_flush", no_flush},
    {"only_translate", only_translate}, {"no_clock", no_clock}, {"hangs", hangs}, {"faulty", faulty},
    {"slow", slow}, {"arrives", arrives}, {NULL, NULL}};
