// The HSA runtime's times through a process's life: a pause, the program's own HSA work, a fork, destructors, and dlclose.
// DEFINE: %{run} = rm -f %t.log && %trace LD_LIBRARY_PATH=%hsa MOCK_LOG=%t.log MOCK_KERNEL_US=50
// DEFINE: %{gives} = mock-times %t.trace %t.log 2>&1 | FileCheck %s --implicit-check-not=host --implicit-check-not=warning --check-prefix
// RUN: %amdcc -g -isystem %hsa_debian %s %hsa/libhsa-runtime64.so -o %t
// RUN: for emi in 1 0; do %{run} OMPTEL_EMI=$emi %t && %{gives}=LIFE || exit 1; done
// Only the plugin's queues are profiled: one on each device that it initializes.
// RUN: test $(grep -c set_profiler_enabled %t.log) = $(($(grep -c queue_create %t.log) - 1))
// RUN: %{run} %t flushes && %{gives}=KILLED
// RUN: %{run} %t sleeps && %{gives}=KILLED
// RUN: %{run} %t forks && %report -f json | FileCheck %s --check-prefix=FORKS
// RUN: %amdcc -g -shared -fPIC -DNAME=bump %inputs/plugin.c -o %t.so && clang-22 -DLOADER %s -o %t.loader
// RUN: %{run} %t.loader %t.so && %{gives}=LOADER
// RUN: test $(grep -c hsa_shut_down %t.log) = 3
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef LOADER
// Each dlclose shuts HSA down, and each dlopen starts it again.
// LOADER: 3 kernel by device.
int main(int argc, char **argv) {
  for (int i = 0; i < 3; i++) {
    void *library = dlopen(argv[1], RTLD_NOW);
    ((int (*)(int))dlsym(library, "bump"))(1);
    dlclose(library);
  }
}
#else
#include <hsa/hsa_ext_amd.h>
#include <omp.h>

static void offload(void) {
  int x = 0;
#pragma omp target map(tofrom: x)
  x++;
}

static hsa_status_t take_last(hsa_agent_t agent, void *last) { return *(hsa_agent_t *)last = agent, HSA_STATUS_SUCCESS; }

static void on_error(hsa_status_t status, hsa_queue_t *queue, void *data) { (void)status, (void)queue, (void)data; }

static void use_hsa_directly(void) {
  static char from[64], to[64];
  hsa_agent_t gpu;
  hsa_queue_t *queue;
  hsa_signal_t done;
  hsa_iterate_agents(take_last, &gpu);
  hsa_queue_create(gpu, 64, HSA_QUEUE_TYPE_MULTI, on_error, NULL, 0, 0, &queue);
  hsa_signal_create(1, 0, NULL, &done);
  hsa_amd_memory_async_copy(to, gpu, from, gpu, sizeof to, 0, NULL, done);
  hsa_signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX, HSA_WAIT_STATE_BLOCKED);
  hsa_signal_destroy(done);
  hsa_queue_destroy(queue);
}

// FORKS-DAG: "used": true
// FORKS-DAG: "problem": "the HSA runtime cannot be used in a process that was forked
static int fork_and_allocate(void) {
  if (!fork()) {
    omp_target_alloc(8, 0);
    omp_get_max_threads();
    _exit(omp_control_tool(omp_control_tool_flush, 0, NULL));
  }
  int status;
  return wait(&status) < 0 || status;
}

int main(int argc, char **argv) {
  atexit(offload); // like a static destructor, this runs after omptel has flushed for the exit
  omp_get_max_threads(); // until such a call, libomp 19 answers that there is no tool
  offload();
  if (argc > 1 && !strcmp(argv[1], "forks")) return fork_and_allocate();
  if (argc > 1) {
    // No signal is used again, so only a flush or a poll can have fetched these.
    // KILLED: copy by device, 1 kernel by device.
    if (!strcmp(argv[1], "flushes")) omp_control_tool(omp_control_tool_flush, 0, NULL);
    else sleep(3);
    _exit(0);
  }
  use_hsa_directly();
  omp_control_tool(omp_control_tool_pause, 0, NULL);
  offload();
  omp_control_tool(omp_control_tool_start, 0, NULL);

  // One before the pause, one after it, and one in the exit, each with two copies. LLVM 22 adds one at the load.
  // LIFE: {{^[67]}} copy by device, 3 kernel by device.
  offload();
}
#endif
