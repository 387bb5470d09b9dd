// RUN: %clang -g -I%inputs %s -o %t
// RUN: unharmed %t %t FORK | FileCheck %s --check-prefix=FORK
// RUN: omptel report --format json %t.full | FileCheck %s --check-prefix=FAMILY
// RUN: ls %t.full/*.omptel | wc -l | grep -qx 2
// RUN: unharmed %t %t MAIN_ENDS | FileCheck %s --check-prefix=MAIN_ENDS
// RUN: unharmed %t %t EXIT | FileCheck %s --check-prefix=EXIT
// RUN: omptel report --format json %t.full | FileCheck %s --check-prefix=UNCLEAN
// RUN: unharmed %t %t PAUSE && omptel dump %t.full 2>&1 | grep -c 'as a hard pause does'
//
// The program's Go variables are not the tool's.
// RUN: unharmed %t env GOMEMLIMIT=nonsense GOGC=1 GODEBUG=gctrace=1 GOMAXPROCS=128 %t ONCE
// RUN: omptel dump --events %t.full | grep -c by=go
//
// Record mode adds no thread, and only the handler of SIGBUS.
// RUN: %t STATE | sed '/SigCgt/s/00$/40/' > %t.state && %trace OMPTEL_MODE=record %t STATE | diff %t.state -
// RUN: %trace %t STATE | not diff %t.state -
//
// RUN: %trace %t MANY | FileCheck %s --check-prefix=MANY
// RUN: %report --format json | FileCheck %s --check-prefix=ALL
#include "cases.h"

#include <omp.h>
#include <pthread.h>
#include <sys/wait.h>

static void *late(void *unused) {
  usleep(100000);
  puts("last thread");
  return unused;
}

static void *once(void *unused) {
  offload(1);
  return unused;
}

static long measure(const char *format) {
  char command[128];
  long value = 0;
  snprintf(command, sizeof command, format, getpid());
  FILE *out = popen(command, "r");
  if (fscanf(out, "%ld", &value) != 1) exit(1);
  pclose(out);
  return value;
}

static void many_threads(void) {
  const char *commands[] = {"wc -l < /proc/%d/maps", "ls /proc/%d/fd | wc -l",
                            "awk '/RssAnon/ {print $2 / 1024}' /proc/%d/status"};
  long before[3];
  for (int i = 0; i < 10000; i++) {
    pthread_t thread;
    pthread_create(&thread, NULL, once, NULL);
    pthread_join(thread, NULL);
    for (int k = 0; i == 100 && k < 3; k++) before[k] = measure(commands[k]);
  }
  // MANY-COUNT-3: bounded
  // ALL: "regions": 10000
  for (int k = 0; k < 3; k++) puts(measure(commands[k]) - before[k] < 30 ? "bounded" : "grew");
}

int main(int argc, char **argv) {
  CASE("ONCE") offload(1);
  CASE("MANY") many_threads();
  // One child offloads and the other does not. Both leave by exit.
  // FORK: children 7 0
  // FAMILY-COUNT-2: "lost_events": 0
  // FAMILY: "regions": 20007
  CASE("FORK") {
    int status[2];
    offload(10000);
    for (int child = 0; child < 2; child++) {
      if (!fork()) exit(child ? 0 : offload(7));
      wait(&status[child]);
    }
    offload(10000);
    printf("children %d %d\n", WEXITSTATUS(status[0]), WEXITSTATUS(status[1]));
  }
  // MAIN_ENDS: last thread
  // MAIN_ENDS: status 0
  CASE("MAIN_ENDS") {
    pthread_t thread;
    offload(1);
    pthread_create(&thread, NULL, late, NULL);
    pthread_exit(NULL);
  }
  // EXIT: status 3
  // UNCLEAN: "complete": false
  // UNCLEAN: "lost_events": 0
  // UNCLEAN: "regions": 3
  CASE("EXIT") {
#pragma omp parallel num_threads(2)
#pragma omp masked
    exit(offload(3));
  }
  CASE("PAUSE") {
    offload(1);
    omp_get_max_threads();
    printf("%d\n", omp_pause_resource(omp_pause_hard, omp_get_initial_device()));
  }
  CASE("STATE") {
    char command[128];
    offload(1);
    snprintf(command, sizeof command, "grep -E 'Threads|SigCgt' /proc/%d/status", getpid());
    return system(command);
  }
}
