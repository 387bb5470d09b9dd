// A stack that is recognized is the right one. The program prints the stack of each region, from its own list of calls.
// RUN: for name in first other; do echo "void $name(void (*f)(void)) { f(); }" | %hostcc -g -shared -fPIC -xc - -o %t.$name.so; done
// RUN: %cc -g %s -o %t -ldl && %trace OMPTEL_STACKS=1 %t %t.first.so %t.other.so > %t.expected
// RUN: %dump | sed -nE 's/ [^ ]+:[0-9]+//g; s/.*stacktrace="(.*)".*/\1/p' | diff - %t.expected
//
// A steady loop records its stack once.
// RUN: %cc -g %if arm64 %{-mbranch-protection=standard%} -fomit-frame-pointer %s -o %t -ldl
// RUN: %trace OMPTEL_STACKS=1 %t %t.first.so %t.other.so > %t.expected
// RUN: %dump | sed -nE 's/ [^ ]+:[0-9]+//g; s/.*stacktrace="(.*)".*/\1/p' | diff - %t.expected
// RUN: %trace OMPTEL_STACKS=1 %t > /dev/null && omptel dump --events %t.trace | grep -c ' stack number' | grep -x 1
#include <dlfcn.h>
#include <stdio.h>

#define FUNCTION __attribute__((noinline, disable_tail_calls)) static void
#define CALL(statement) (calls[depth++] = __func__, statement, depth--)
static const char *calls[64];
static int depth, x;

FUNCTION leaf(void) {
#pragma omp target update to(x)
  printf("leaf");
  for (int i = depth; i--;) printf(" < %s", calls[i]);
  puts("");
}

// Each of the 2^levels paths reaches the leaf at one depth, and more are taken than the cache first holds.
FUNCTION tree(int path, int levels);
FUNCTION left(int path, int levels) { CALL(tree(path, levels)); }
FUNCTION right(int path, int levels) { CALL(tree(path, levels)); }
FUNCTION tree(int path, int levels) { CALL(!levels ? leaf() : (path & 1 ? left : right)(path / 2, levels - 1)); }

// However the frames above differ, this reaches the leaf at one depth. The memory
// that it skips still has the return addresses of earlier calls.
static char *lowest;
FUNCTION fill_to_lowest(int levels) {
  char *volatile room = __builtin_alloca((char *)__builtin_frame_address(0) - lowest);
  CALL(leaf());
  (void)room, (void)levels;
}

// With one call for both callees and a large frame, a shallow stack leaves every return address of a deep one in place.
FUNCTION descend(int levels) {
  volatile char room[256];
  void (*volatile next)(int) = levels ? descend : fill_to_lowest;
  room[255] = 0;
  CALL(next(levels - 1));
  (void)room[255];
}

// The library's frame is at the same address each time.
FUNCTION through_library(const char *path, const char *name) {
  void *library = dlopen(path, RTLD_NOW);
  calls[depth++] = __func__;
  calls[depth++] = name;
  ((void (*)(void (*)(void)))dlsym(library, name))(leaf);
  depth -= 2;
  dlclose(library);
}

int main(int argc, char **argv) {
#pragma clang loop unroll(disable)
  for (int i = 0; i < 100; i++) CALL(leaf());
  if (argc < 3) return 0;
  for (int i = 0; i < 600; i++) CALL(tree(i * 37, 8));
  lowest = (char *)__builtin_frame_address(0) - 32768;
#pragma clang loop unroll(disable)
  for (int i = 0; i < 40; i++) CALL(descend(4 + (i & 1 ? i % 7 : 8)));
#pragma clang loop unroll(disable)
  for (int i = 0; i < 6; i++) CALL(through_library(argv[1 + i % 2], i % 2 ? "other" : "first"));
}
