// 60 steps in one long range. Each has 20 regions of 6 spans, one of them deferred, and 200 ranges without offloading.
#include <omp.h>

static void begin(const char *name) { omp_control_tool(64, 0, (void *)name); }
static void end(void) { omp_control_tool(65, 0, 0); }

int main(void) {
  double u[16] = {0};
  omp_get_max_threads();
  begin("solve");
  for (int step = 0; step < 60; step++) {
    begin("timestep");
    begin("dynamics");
    for (int i = 0; i < 19; i++) {
#pragma omp target map(tofrom : u)
      u[0]++;
    }
    end();
    begin("halo");
#pragma omp target nowait map(tofrom : u)
    u[1]++;
    end();
#pragma omp taskwait
    begin("physics");
    for (int i = 0; i < 199; i++) begin("column"), end();
    end();
    end();
  }
  end();
}
