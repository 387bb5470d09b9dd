// Correct programs that look like mistakes get nothing.
// RUN: %cc --driver-mode=g++ -g -Wno-openmp-mapping %s -o %t && rm -rf %t.trace && omptel run -q --check -o %t.trace %t
// RUN: mistakes %t.trace | diff - <(echo end)
#include <assert.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 64 };

#pragma omp begin declare target
int table[N];
int first_value() { return getpid() > 0; }
int computed = first_value();
#pragma omp end declare target

static int last(int *p, int device = 0) {
  int seen;
#pragma omp target map(from : seen) device(device)
  seen = p[N - 1];
  return seen;
}

static void globals() {
#pragma omp target enter data map(to : table, computed)
  table[1] = 2;
#pragma omp target enter data map(to : table)
#pragma omp target update to(table)
#pragma omp target
  computed += table[1];
#pragma omp target update from(computed)
  assert(computed == 3);
}

static void updated() {
  int a[N] = {0};
#pragma omp target data map(tofrom : a)
  {
    a[N - 1] = 1;
    a[N - 1] = 0;
    assert(last(a) == 0);
    a[N - 1] = 2;
#pragma omp target update to(a[N - 1])
    assert(last(a) == 2);
    a[0] = 3;
#pragma omp target map(always, to : a)
    a[1] = a[0];
    a[2] = 4; // the kernel is given only the rest
#pragma omp target map(to : a[3:N - 3])
    a[3] = 1;
#pragma omp target firstprivate(a)
    a[0] = a[2];
#pragma omp target update to(a[2])
    a[5] = 6; // both sides make this change
#pragma omp target map(from : a[5:1])
    a[5] = 6;
  }
  assert(a[1] == 3 && a[2] == 4);
}

static void held_and_fetched() {
  int in[N] = {1}, out[N] = {0};
#pragma omp target data map(to : in) map(tofrom : out)
#pragma omp target data map(tofrom : in, out)
#pragma omp target
  out[0] = in[0];
  assert(out[0] == 1);
}

static void scratch() {
  int a[N];
#pragma omp target enter data map(alloc : a)
  memset(a, 1, sizeof a);
#pragma omp target
  for (int i = 0; i < N; i++) a[i] = i;
#pragma omp target data map(to : a)
  assert(last(a) == N - 1);
#pragma omp target exit data map(from : a)
}

struct vector {
  char tag;
  int size;
  double *data;
};
struct mapped {
  int size;
  double *data;
};
#pragma omp declare mapper(mapped v) map(v, v.data[0:v.size])

static void pointers() {
  vector v = {};
#pragma omp target enter data map(to : v)
  v.data = (double *)calloc(N, sizeof(double));
#pragma omp target enter data map(to : v.data[0:N])
  for (int i = 0; i < 2; i++) {
#pragma omp target
    v.size = ++v.data[0];
#pragma omp target update from(v)
  }
#pragma omp target exit data map(from : v.data[0:N])
#pragma omp target exit data map(delete : v)
  mapped m = {N, v.data};
  double *data = v.data;
#pragma omp target data map(tofrom : m)
#pragma omp target
  data[1] = data[0];
  assert(v.data[1] == 2);
  for (int i = 0; i < 2; i++) { // the allocation is padded
    v.size = i;
#pragma omp target map(tofrom : v.size, v.data)
    v.size++;
  }
}

static void lambda() {
  int a[N] = {0}, *p = a;
#pragma omp target data map(tofrom : a)
  for (int i = 0; i < 3; i++) {
    auto add = [=] { p[0] += i; };
#pragma omp target
    add();
  }
  assert(a[0] == 3);
}

static void routines() {
  int a[N] = {0}, b[N] = {0}, host = omp_get_initial_device();
#pragma omp target data map(to : a)
  {
    void *on_device = omp_get_mapped_ptr(a, 0);
    a[N - 1] = 1;
    omp_target_memcpy(on_device, a, sizeof a, 0, 0, 0, host);
    assert(last(a) == 1);
    a[N - 1] = 2, b[N - 1] = 3;
    omp_target_memcpy(on_device, b, sizeof b, 0, 0, 0, host);
    assert(last(a) == 3);
  }
}

static void devices() {
  int a[N] = {0};
  for (int d = 0; d < 2; d++) {
#pragma omp target enter data map(to : a) device(d)
#pragma omp target device(d)
    a[0] = d + 1;
  }
  for (int d = 0; d < 2; d++) {
#pragma omp target exit data map(from : a) device(d)
    assert(a[0] == d + 1);
  }
}

// Each thread's kernel is given the whole array, while the other's part is not yet updated.
static void threads() {
  int a[N] = {0};
#pragma omp target data map(tofrom : a)
#pragma omp parallel num_threads(2)
  {
    int own = omp_get_thread_num();
    a[own] = 1;
#pragma omp barrier
    for (int turn = 0; turn < 2; turn++) {
      if (turn == own) {
#pragma omp target update to(a[own])
#pragma omp target
        a[own]++;
      }
#pragma omp barrier
    }
  }
  assert(a[0] == 2 && a[1] == 2);
}

static void gone() {
  size_t size = 64 << 20;
  char *big = (char *)mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  int a[N] = {0};
#pragma omp target enter data map(to : big[0:1 << 20])
  munmap(big, size);
#pragma omp target data map(to : a)
  last(a);
#pragma omp target exit data map(delete : big[0:1 << 20])
}

static void paused_and_forked() {
  int a[N] = {0};
#pragma omp target data map(tofrom : a)
  {
    a[N - 1] = 1;
#pragma omp target enter data map(to : a)
    omp_control_tool(omp_control_tool_pause, 0, nullptr);
#pragma omp target update to(a)
    omp_control_tool(omp_control_tool_start, 0, nullptr);
    assert(last(a) == 1);
#pragma omp target exit data map(release : a)
    if (!fork()) _exit(last(a) != 1);
    wait(nullptr);
  }
}

int main() {
  globals(), updated(), held_and_fetched(), scratch(), pointers(), lambda(), routines(), devices(), threads(), gone();
  paused_and_forked();
}
