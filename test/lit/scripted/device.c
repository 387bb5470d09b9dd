// Device tracing, on a scripted device. None of this has run on a GPU.
// RUN: %scripted %inputs/gpu.c %s -o %t
// DEFINE: %{times} = omptel export -f otlp-json %t.trace | device-times %t.script
// RUN: for name in emi_records no_flush unloads exits slow flushes destructor rocm_destructor steady; do \
// RUN:   %trace %t $name > %t.script && %{times} || exit 1; done
// RUN: %dump -v 2>&1 | FileCheck %s --check-prefix=STEADY --implicit-check-not=warning --implicit-check-not=launch_only
// RUN: %report -f json | FileCheck %s --check-prefix=USAGE
// RUN: omptel export -f perfetto %t.trace | FileCheck %s --check-prefix=PERFETTO
// RUN: %report -f html | page-tracks | grep -c 'device 0 kernels'
// RUN: for name in only_translate no_clock; do \
// RUN:   %trace %t $name > %t.script && %{times} --durations && %dump | grep -c timing.estimated=true || exit 1; done
// RUN: %trace %t faulty && %dump 2>%t.err >%t.out && cat %t.err %t.out | FileCheck %s --check-prefix=FAULTY
// RUN: %trace %t idle > /dev/null && %report -f json | FileCheck %s --check-prefix=IDLE
// RUN: %trace %t host_plugin && %dump | not grep timing=device
// RUN: %trace %t no_tracing && %report | tr -s ' \n' ' ' | FileCheck %s --check-prefix=UPSTREAM
// RUN: %trace OMPTEL_FLUSH_TIMEOUT=300ms %t hangs 2>&1 | FileCheck %s --check-prefix=HANGS
// RUN: %report | FileCheck %s --check-prefix=LAUNCH --implicit-check-not=B/s --implicit-check-not=busy
// RUN: %trace OMPTEL_MODE=record %t hangs && %dump | FileCheck %s --check-prefix=UNTRACED
// RUN: %report | tr -s ' \n' ' ' | FileCheck %s --check-prefix=RECORD
// RUN: %trace OMPTEL_HASH=1 %t arrives && %report -f json | findings | FileCheck %s --check-prefix=ARRIVES --implicit-check-not=round_trip
// RUN: %dump --events | grep -c ' content ' | grep -x 4
#include <assert.h>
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
VARIANT(unloads, .frees_early = true)
VARIANT(only_translate, .no_clock = true)
VARIANT(no_clock, .no_clock = true, .no_translate = true)

// HANGS: omptel: device 0 did not finish flushing
// LAUNCH: kernels 25 {{.*}} (launch)
// LAUNCH: waiting
// LAUNCH: The device gave no times for 25 kernels and 25 copies
// UNTRACED: kernel {{.*}} timing=host launch_only=true
// RECORD: For true times, set OMPTEL_DEVICE_TRACING=1
VARIANT(hangs, .flush_hangs = true)

// UPSTREAM: the HSA runtime did not load omptel, {{.*}} build with ROCm's amdclang
VARIANT(no_tracing, .no_tracing = true)
VARIANT(host_plugin, .type = "generic-64bit")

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

// A region with a kernel that takes no time to speak of.
static void brief_region(struct ids *ids) {
  region(ids, BEGIN, ompt_target, 0);
  ompt_id_t id = launch(ids);
  long start = wall_now(), end = wall_now();
  gpu_record(id, 0, start, end);
  printf("%ld %ld\n", start, end);
  region(ids, END, ompt_target, 0);
}

// Records wait in a part-filled buffer for as long as the program takes, and nothing makes the helper thread spin.
static void slow(void) {
  start_gpu();
  struct ids ids = {0};
  long began = wall_now();
  for (int i = 0; i < 3; i++) {
    brief_region(&ids);
    wait_until(began + (i + 1) * 800L * MS);
  }
  assert(gpu_spins == 0);
  assert(gpu_clock_readings <= 5 * (1 + (wall_now() - began) / (1000 * MS))); // the best of five, once a second
  finalize_gpu();
}

// Two threads offload and end, so their buffers never fill. After each come more spans than omptel holds.
// IDLE: "unjoined_device_records": 0,
// IDLE: "kernels": 140002,
// IDLE: "kernels_launch_only": 0,
static void idle(void) {
  start_gpu();
  struct ids ids = {0};
  for (int thread = 0; thread < 2; thread++) {
    on_new_thread(brief_region, &ids);
    for (int i = 0; i < 70000; i++) brief_region(&ids);
  }
  assert(gpu_spins == 0);
  finalize_gpu();
}

// What the program flushes survives its death.
static void flushes(void) {
  start_gpu();
  brief_region(&(struct ids){0});
  CALL(control_tool, 3, 0, NULL, NULL); // omp_control_tool_flush
  fflush(stdout);
  _exit(0);
}

// A static destructor offloads, after the exit has flushed the device and before the runtime finalizes it.
static void offload_and_finalize(void) {
  brief_region(&(struct ids){0});
  finalize_gpu();
}

static void exit_with_destructor(struct gpu kind) {
  gpu = kind;
  start_gpu();
  atexit(offload_and_finalize);
  brief_region(&(struct ids){0});
  exit(0);
}

static void destructor(void) { exit_with_destructor((struct gpu){.type = "other"}); }
static void rocm_destructor(void) { exit_with_destructor((struct gpu){.frees_early = true}); }

// Data from a GPU is hashed only once the region has waited for it. Hashed at
// the copy's end, it would look unchanged. A nowait region's is never read.
// ARRIVES: end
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
    {"slow", slow}, {"idle", idle}, {"flushes", flushes}, {"destructor", destructor}, {"no_tracing", no_tracing},
    {"rocm_destructor", rocm_destructor}, {"unloads", unloads}, {"host_plugin", host_plugin}, {"arrives", arrives}, {NULL, NULL}};
