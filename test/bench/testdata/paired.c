// Compares OMPT tools on a workload, inside one process. It switches between them every
// 30 regions, in shuffled order, so a change in the machine's speed hits all alike.
//
//   paired [-w loop|global|heap|nowait] [-t THREADS] [-n BLOCKS] [NAME=VALUE | TOOL.so]...
//
// Build it with -rdynamic. A NAME=VALUE is in the environment of the tools after it. The tools after
// SHIM=LIBRARY get their regions through that library, as if it were preloaded. It prints a line
// for each tool: its time against that of empty callbacks, the quartiles of that ratio over the blocks,
// the nanoseconds of a region with empty callbacks, and the percentage of batches that were interrupted.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <omp-tools.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "workloads.h"

enum { WARM_UP = 5, BATCH = 25, ROUNDS = 400, MAX_BLOCKS = 200, MAX_TOOLS = 32, EVENTS = 40 };
// A batch that takes this many times as long as the fastest of its round was interrupted.
enum { INTERRUPTED = 3 };

static struct tool {
  const char *name;
  ompt_start_tool_result_t *start;
  ompt_callback_t callback[EVENTS];
  void *launch; // the shim's __tgt_target_kernel, if it has one
  // For each block, the time of the batches that count, and that of the empty callbacks in the same rounds.
  double time[MAX_BLOCKS], empty_time[MAX_BLOCKS];
  int batches;
} tools[MAX_TOOLS] = {{"(empty callbacks)"}}, *registering;
static int tool_count = 1, threads = 1, blocks = 20;
static workload *run = loop;
static ompt_function_lookup_t runtime_lookup;

static void fail(const char *what, const char *why) {
  fprintf(stderr, "paired: %s: %s\n", what, why);
  exit(2);
}

// Only the selected tool hears of these. libomptarget copies its callbacks once, so it gets jumps through pointers.
#define SWITCHED(each) \
  each(target_emi) each(target_data_op_emi) each(target_submit_emi) each(task_create) each(dependences) each(task_schedule)
static void nothing(void) {}
#define JUMP(event)                                                                   \
  __attribute__((used)) static ompt_callback_t volatile selected_##event = nothing; \
  __attribute__((naked)) static void to_##event(void) { __asm__("jmp *selected_" #event "(%rip)"); }
SWITCHED(JUMP)

// Only a tool with a shim pays for that.
static void *runtime_launch, *shim_launch;
__attribute__((used)) static void *volatile selected_launch;
__asm__(".text\n.globl __tgt_target_kernel\n.hidden __tgt_target_kernel\n__tgt_target_kernel: jmp *selected_launch(%rip)");

static void select_tool(const struct tool *t) {
  selected_launch = t->launch ?: runtime_launch;
#define SELECT(event) selected_##event = t->callback[ompt_callback_##event] ?: nothing;
  SWITCHED(SELECT)
}

// Every tool hears of devices. These callbacks have at most 8 arguments, all integers or pointers.
typedef void device_callback(long, long, long, long, long, long, long, long);
#define TO_ALL(event)                                                                      \
  static void to_##event(long a, long b, long c, long d, long e, long f, long g, long h) { \
    for (struct tool *t = tools; t < tools + tool_count; t++)                              \
      if (t->callback[ompt_callback_##event])                                              \
        ((device_callback *)t->callback[ompt_callback_##event])(a, b, c, d, e, f, g, h);   \
  }
TO_ALL(device_initialize)
TO_ALL(device_load)
TO_ALL(device_finalize)

static ompt_set_result_t remember(ompt_callbacks_t event, ompt_callback_t callback) {
  if ((int)event >= EVENTS) return ompt_set_never;
  registering->callback[event] = callback;
  return ompt_set_always;
}

static ompt_interface_fn_t lookup(const char *name) {
  return strcmp(name, "ompt_set_callback") ? runtime_lookup(name) : (ompt_interface_fn_t)remember;
}

static int initialize(ompt_function_lookup_t real, int host, ompt_data_t *data) {
  runtime_lookup = real;
  for (registering = tools + 1; registering < tools + tool_count; registering++) {
    if (!registering->start->initialize(lookup, host, &registering->start->tool_data))
      fail(registering->name, "it did not initialize");
    if (!registering->callback[ompt_callback_target_emi] &&
        !registering->callback[ompt_callback_target_data_op_emi])
      fail(registering->name, "it has no EMI callbacks");
  }
  ompt_set_callback_t set = (ompt_set_callback_t)real("ompt_set_callback");
#define SET(event) set(ompt_callback_##event, (ompt_callback_t)to_##event);
  SWITCHED(SET) SET(device_initialize) SET(device_load) SET(device_finalize)
  return 1;
}

static void finalize(ompt_data_t *data) {
  for (struct tool *t = tools + 1; t < tools + tool_count; t++) t->start->finalize(&t->start->tool_data);
}

// The runtime calls this before main, so main passes its arguments on by starting again.
ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
  static ompt_start_tool_result_t result = {initialize, finalize};
  if (!getenv("PAIRED_WORDS")) return NULL;
  char *words = strdup(getenv("PAIRED_WORDS"));
  for (char *word; (word = strsep(&words, "\n")) && *word;) {
    if (!strncmp(word, "SHIM=", 5)) {
      void *shim = dlopen(word + 5, RTLD_NOW | RTLD_GLOBAL);
      if (!shim || !(shim_launch = dlvsym(shim, "__tgt_target_kernel", "VERS1.0"))) fail(word, dlerror());
      continue;
    }
    if (strchr(word, '=')) {
      putenv(word);
      continue;
    }
    if (tool_count == MAX_TOOLS) fail(word, "too many tools");
    if (dlopen(word, RTLD_NOW | RTLD_NOLOAD)) fail(word, "already loaded; give a copy of the file");
    void *library = dlopen(word, RTLD_NOW | RTLD_LOCAL);
    if (!library) fail(word, dlerror());
    ompt_start_tool_result_t *(*start)(unsigned, const char *) = dlsym(library, "ompt_start_tool");
    struct tool *t = &tools[tool_count++];
    t->name = word;
    t->launch = shim_launch;
    if (!start || !(t->start = start(version, runtime))) fail(word, "it did not start");
  }
  return &result;
}

static double now(clockid_t clock) {
  struct timespec t;
  clock_gettime(clock, &t);
  return t.tv_sec * 1e9 + t.tv_nsec;
}

static double time_batch(clockid_t clock) {
  run(WARM_UP);
  double start = now(clock);
  run(BATCH);
  return now(clock) - start;
}

// There may be more threads than cores, so several are timed by the CPU time that they use.
static double time_threads(void) {
  if (threads == 1) return time_batch(CLOCK_MONOTONIC);
  double sum = 0;
#pragma omp parallel num_threads(threads) reduction(+: sum)
  sum += time_batch(CLOCK_THREAD_CPUTIME_ID);
  return sum / threads;
}

// Times one batch of each tool.
static void run_round(int block) {
  int order[MAX_TOOLS] = {0};
  for (int i = 1; i < tool_count; i++) {
    int j = rand() % (i + 1);
    order[i] = order[j];
    order[j] = i;
  }
  double times[MAX_TOOLS], least = 0;
  for (int i = 0; i < tool_count; i++) {
    select_tool(&tools[order[i]]);
    double time = times[order[i]] = time_threads();
    if (!i || time < least) least = time;
  }
  for (int i = 1; i < tool_count; i++) {
    if (times[i] > INTERRUPTED * least || times[0] > INTERRUPTED * least) continue;
    tools[i].time[block] += times[i];
    tools[i].empty_time[block] += times[0];
    tools[i].batches++;
  }
}

static int ascending(const void *a, const void *b) { return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b); }

// The ratio is of sums. A median of batches would hide what a tool does now and then, such as writing a full buffer.
static void print_result(const struct tool *t) {
  double ratios[MAX_BLOCKS], time = 0, empty_time = 0;
  for (int block = 0; block < blocks; block++) {
    if (!t->time[block]) fail(t->name, "it is too slow for this method");
    ratios[block] = t->time[block] / t->empty_time[block];
    time += t->time[block];
    empty_time += t->empty_time[block];
  }
  qsort(ratios, blocks, sizeof *ratios, ascending);
  printf("%.4f  %.4f %.4f  %5.0f  %4.1f  %s\n", time / empty_time, ratios[blocks / 4], ratios[blocks - 1 - blocks / 4],
         empty_time / t->batches / BATCH, 100 - 100.0 * t->batches / blocks / ROUNDS, t->name);
}

int main(int argc, char **argv) {
  for (int option; (option = getopt(argc, argv, "w:t:n:")) != -1;) {
    if (option == '?') return 2;
    if (option == 'w' && !(run = workload_named(optarg))) fail(optarg, "there is no such workload");
    if (option == 't' && ((threads = atoi(optarg)) < 1 || threads > MOST_THREADS)) fail(optarg, "too few or too many threads");
    if (option == 'n' && ((blocks = atoi(optarg)) < 1 || blocks > MAX_BLOCKS)) fail(optarg, "too few or too many blocks");
  }
  if (!getenv("PAIRED_WORDS")) {
    char *words = "";
    for (int i = optind; i < argc; i++)
      if (asprintf(&words, "%s%s\n", words, argv[i]) < 0) fail("arguments", "out of memory");
    setenv("PAIRED_WORDS", words, 1);
    execv("/proc/self/exe", argv);
    fail(argv[0], "cannot start again");
  }
  selected_launch = runtime_launch = dlsym(RTLD_NEXT, "__tgt_target_kernel");
  run(1); // loads the image
  if (!runtime_lookup) fail("OMPT", "the runtime did not start the tool");
  for (int block = 0; block < blocks; block++)
    for (int round = 0; round < ROUNDS; round++) run_round(block);
  for (int i = 1; i < tool_count; i++) print_result(&tools[i]);
}
