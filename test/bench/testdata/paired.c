// Compares OMPT tools on a loop of tiny regions, inside one process. It switches between
// them every 30 regions, in shuffled order, so a change in the machine's speed hits all alike.
//
//   paired [NAME=VALUE | TOOL.so]...
//
// A NAME=VALUE is in the environment of the tools after it. For each block of
// rounds it prints a line with each tool's time, against that of empty callbacks.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <omp-tools.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { WARM_UP = 5, BATCH = 25, ROUNDS = 400, BLOCKS = 20, MAX_TOOLS = 32, EVENTS = 40 };
// A batch that takes this much longer than the fastest of its round was interrupted.
enum { INTERRUPTED_NS = 200000 };

static struct tool {
  const char *name;
  ompt_start_tool_result_t *start;
  ompt_callback_t callback[EVENTS];
} tools[MAX_TOOLS] = {{"(empty callbacks)"}}, *registering;
static int tool_count = 1;
static ompt_function_lookup_t runtime_lookup;

static void fail(const char *what, const char *why) {
  fprintf(stderr, "paired: %s: %s\n", what, why);
  exit(2);
}

// libomptarget copies its callbacks once, so it gets jumps through these pointers.
static void nothing(void) {}
__attribute__((used)) static ompt_callback_t volatile target = nothing, data_op = nothing, submit = nothing;
__attribute__((naked)) static void to_target(void) { __asm__("jmp *target(%rip)"); }
__attribute__((naked)) static void to_data_op(void) { __asm__("jmp *data_op(%rip)"); }
__attribute__((naked)) static void to_submit(void) { __asm__("jmp *submit(%rip)"); }

static void select_tool(const struct tool *t) {
  target = t->callback[ompt_callback_target_emi] ?: nothing;
  data_op = t->callback[ompt_callback_target_data_op_emi] ?: nothing;
  submit = t->callback[ompt_callback_target_submit_emi] ?: nothing;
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
  set(ompt_callback_target_emi, to_target);
  set(ompt_callback_target_data_op_emi, to_data_op);
  set(ompt_callback_target_submit_emi, to_submit);
  set(ompt_callback_device_initialize, (ompt_callback_t)to_device_initialize);
  set(ompt_callback_device_load, (ompt_callback_t)to_device_load);
  set(ompt_callback_device_finalize, (ompt_callback_t)to_device_finalize);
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
    if (!start || !(t->start = start(version, runtime))) fail(word, "it did not start");
  }
  return &result;
}

// Not inlined, so that the warm-up and the batch have the same site and addresses.
__attribute__((noinline)) static void regions(int n) {
  double a[16] = {0};
  for (int i = 0; i < n; i++) {
#pragma omp target map(tofrom : a)
    a[0]++;
  }
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1e9 + t.tv_nsec;
}

// Times one batch of each tool, and adds the times to the sums unless one was interrupted.
static void run_round(double sums[MAX_TOOLS]) {
  int order[MAX_TOOLS] = {0};
  for (int i = 1; i < tool_count; i++) {
    int j = rand() % (i + 1);
    order[i] = order[j];
    order[j] = i;
  }
  double times[MAX_TOOLS], least = 0, most = 0;
  for (int i = 0; i < tool_count; i++) {
    select_tool(&tools[order[i]]);
    regions(WARM_UP);
    double start = now();
    regions(BATCH);
    double time = times[order[i]] = now() - start;
    if (!i || time < least) least = time;
    if (time > most) most = time;
  }
  for (int i = 0; i < tool_count && most <= least + INTERRUPTED_NS; i++) sums[i] += times[i];
}

int main(int argc, char **argv) {
  if (!getenv("PAIRED_WORDS")) {
    char *words = "";
    for (int i = 1; i < argc; i++)
      if (asprintf(&words, "%s%s\n", words, argv[i]) < 0) fail("arguments", "out of memory");
    setenv("PAIRED_WORDS", words, 1);
    execv("/proc/self/exe", argv);
    fail(argv[0], "cannot start again");
  }
  regions(1);
  if (!runtime_lookup) fail("OMPT", "the runtime did not start the tool");
  for (int block = 0; block < BLOCKS; block++) {
    double sums[MAX_TOOLS] = {0};
    for (int round = 0; round < ROUNDS; round++) run_round(sums);
    if (!sums[0]) fail("a tool", "it is too slow for this method");
    for (int i = 1; i < tool_count; i++) printf("%f%c", sums[i] / sums[0], i + 1 < tool_count ? ' ' : '\n');
  }
}
