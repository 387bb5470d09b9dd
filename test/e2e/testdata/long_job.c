// long_job STEPS [kill|pause]: a job that outlasts a small journal. Step i copies i bytes to the
// device, so the bytes of any last k steps are known. A second thread offloads seldom.
#include <omp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { BEGIN_RANGE = 64, END_RANGE = 65, SELDOM = 100, MOST_STEPS = 1 << 20 };

static char field[MOST_STEPS];
static long total, rare;

__attribute__((noinline)) static void step(long i) {
  omp_control_tool(BEGIN_RANGE, 0, "step");
#pragma omp target update to(field[0 : i])
#pragma omp target map(tofrom : total)
  total++;
  omp_control_tool(END_RANGE, 0, NULL);
}

__attribute__((noinline)) static void check(void) {
#pragma omp target map(tofrom : rare) nowait depend(inout : rare)
  rare++;
#pragma omp taskwait
}

int main(int argc, char **argv) {
  long steps = atol(argv[1]);
  int pauses = argc > 2 && !strcmp(argv[2], "pause") ? 4 * SELDOM : 0;
  omp_get_max_threads(); // until such a call, libomp answers that there is no tool
#pragma omp target enter data map(alloc : field)
  omp_control_tool(BEGIN_RANGE, 0, "solve");
#pragma omp parallel num_threads(2)
  for (long done = 0; done < steps; done += SELDOM) {
    if (omp_get_thread_num() == 0)
      for (long i = done + 1; i <= done + SELDOM; i++) step(i);
#pragma omp barrier
    if (omp_get_thread_num() == 1) check();
    for (int i = 0; i < pauses && omp_get_thread_num() == 1; i++) {
      omp_control_tool(omp_control_tool_pause, 0, NULL);
      omp_control_tool(omp_control_tool_start, 0, NULL);
    }
#pragma omp barrier
  }
  if (argc > 2 && !pauses) raise(SIGKILL);
  omp_control_tool(END_RANGE, 0, NULL);
#pragma omp target exit data map(delete : field)
}
