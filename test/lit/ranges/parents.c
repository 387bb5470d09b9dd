// A region lies in the range in which its task or its parallel region was made, wherever and whenever it runs.
// RUN: %cc -g %s -o %t && %trace %t && %dump | FileCheck %s
// RUN: %trace OMPTEL_EMI=0 OMPTEL_MODE=record %t && %dump | FileCheck %s
// RUN: %trace OMPTEL_HOST=1 %t && %dump | FileCheck %s --check-prefix=HOST
#include <omp.h>
#include <sched.h>

static void begin(const char *name) { omp_control_tool(64, 0, (void *)name); }
static void end(void) { omp_control_tool(65, 0, 0); }

static void offload(void) {
#pragma omp target
  ;
}

int main(void) {
  int gate = 0;
  omp_get_max_threads(); // until such a call, libomp 19 answers that there is no tool
  // CHECK:      {{^}}  solve [range=solve thread=0]
  // CHECK-NEXT: {{^}}    step [range=solve/step thread=0]
  // CHECK-NEXT: {{^}}      target offload {{.*}} range=solve/step thread=0]
  // CHECK:      {{^}}    alloc main {{.*}} range=solve {{.*}}thread=0]
  begin("solve");
  begin("step");
  offload();
  end();
  void *memory = omp_target_alloc(sizeof gate, 0);
  // CHECK:      {{^}}    upload [
  // CHECK-NEXT: {{^}}      copy to device {{.*}} range=solve/upload
  begin("upload");
  omp_target_memcpy_async(memory, &gate, sizeof gate, 0, 0, 0, omp_get_initial_device(), 0, 0);
  end();
#pragma omp taskwait

  // CHECK:         {{^}}    team [range=solve/team
  // CHECK-COUNT-2: {{^}}      target offload {{.*}} range=solve/team thread=
  // CHECK-COUNT-2: {{^}}        target offload {{.*}} range=solve/team/member thread=
  // HOST:          {{^}}    team [
  // HOST-NEXT:     {{^}}      parallel main {{.*}}range=solve/team
  // HOST-COUNT-2:  {{^}}        target offload {{.*}} range=solve/team thread=
  // HOST-COUNT-2:  {{^}}          target offload {{.*}} range=solve/team/member thread=
  begin("team");
#pragma omp parallel num_threads(2)
  {
    offload();
#pragma omp barrier
    begin("member");
    offload();
    end();
  }
  end();
  end();

  // These tasks run only when their ranges have ended, and while their thread has another one open.
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
    // CHECK:      {{^}}  tasks [
    // CHECK-NEXT: {{^}}    target offload {{.*}} range=tasks thread=0]
    // HOST:       {{^}}    tasks [
    // HOST-NEXT:  {{^}}      task main {{.*}}range=tasks
    // HOST:       {{^}}        task main {{.*}}range=tasks
    // HOST-NEXT:  {{^}}          target offload {{.*}} range=tasks
    begin("tasks");
#pragma omp task
    {
#pragma omp task
      offload();
#pragma omp taskwait
    }
    end();
    // CHECK:     {{^}}  deferred [
    // CHECK-DAG: {{^}}    target offload {{.*}} range=deferred thread=0]
    // CHECK-DAG: {{^}}    target main {{.*}} range=deferred nowait=true
    // HOST:      {{^}}    deferred [
    // HOST:      {{^}}      target main {{.*}} range=deferred nowait=true
    begin("deferred");
#pragma omp task depend(out : gate)
    {
#pragma omp task if (0)
      offload();
    }
#pragma omp target nowait depend(in : gate)
    ;
    end();
    // CHECK:      {{^}}  waiting [
    // CHECK-NEXT: {{^}}  target offload {{.*}} [device=0 thread=0]
#pragma omp task
    offload();
    begin("waiting");
#pragma omp taskwait
    end();
    __atomic_store_n(&gate, 1, __ATOMIC_RELEASE);
  } else {
    while (!__atomic_load_n(&gate, __ATOMIC_ACQUIRE)) sched_yield();
  }
}
