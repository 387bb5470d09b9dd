// A stand-in for libroctx64.so, which neither Debian 12 nor conda-forge has. It prints each call.
#include <stdint.h>
#include <stdio.h>

static int depth = 10; // so that its answers differ from omptel's own
static uint64_t next_id;

int roctxRangePushA(const char *name) { return printf("push %s\n", name), depth++; }
int roctxRangePop(void) { return puts("pop"), --depth; }
uint64_t roctxRangeStartA(const char *name) { return printf("start %s\n", name), next_id++; }
void roctxRangeStop(uint64_t id) { printf("stop %d\n", (int)id); }
