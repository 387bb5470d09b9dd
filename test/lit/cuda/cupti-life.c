// CUPTI through a process's life: a pause, the program's own CUDA work, a fork, destructors, and dlclose.
// REQUIRES: cuda
// DEFINE: %{run} = rm -f %t.log && %trace LD_LIBRARY_PATH=%mock:%mock/cupti MOCK_LOG=%t.log MOCK_KERNEL_US=50
// DEFINE: %{gives} = mock-times %t.trace %t.log 2>&1 | FileCheck %s --implicit-check-not=host --implicit-check-not=warning --check-prefix
// RUN: %gpucc -g %s %mock/libcuda.so -o %t
// RUN: for emi in 1 0; do %{run} OMPTEL_EMI=$emi %t && %{gives}=LIFE || exit 1; done
// RUN: %{run} %t killed && %{gives}=KILLED
// RUN: %{run} %t forks && %report -f json | FileCheck %s --check-prefix=FORKS
// RUN: %gpucc -g -shared -fPIC -DNAME=bump %inputs/plugin.c -o %t.so && clang-22 -DLOADER %s -o %t.loader
// RUN: %{run} %t.loader %t.so && %{gives}=LOADER
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef LOADER
// Each dlclose finalizes the devices, and each dlopen initializes them again.
// LOADER: 3 kernel by device.
int main(int argc, char **argv) {
  for (int i = 0; i < 3; i++) {
    void *library = dlopen(argv[1], RTLD_NOW);
    ((int (*)(int))dlsym(library, "bump"))(1);
    dlclose(library);
  }
}
#else
#include <omp.h>

int cuStreamCreate(void **stream, unsigned flags), cuStreamSynchronize(void *stream);
int cuMemsetD8Async(void *to, unsigned char value, size_t bytes, void *stream);

static void offload(void) {
  int x = 0;
#pragma omp target map(tofrom: x)
  x++;
}

static void use_cuda_directly(void) {
  static char memory[64];
  void *stream;
  cuStreamCreate(&stream, 0);
  cuMemsetD8Async(memory, 0, sizeof memory, stream);
  cuStreamSynchronize(stream);
}

// The mock aborts a child that calls CUPTI.
// FORKS-DAG: "used": true
// FORKS-DAG: "problem": "CUPTI cannot be used in a process that was forked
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
    // KILLED: 1 kernel by device.
    omp_control_tool(omp_control_tool_flush, 0, NULL);
    _exit(0);
  }
  use_cuda_directly();
  omp_control_tool(omp_control_tool_pause, 0, NULL);
  offload();
  omp_control_tool(omp_control_tool_start, 0, NULL);

  // One before the pause, one after it, and one in the exit.
  // LIFE: copy by device, 3 kernel by device.
  offload();
}
#endif
