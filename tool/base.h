// Macros that every C file of the library may use.
//
// The files form layers. Each calls only those above it, and no files call
// each other in a circle; test/e2e/c_layers_test.go checks both.
//
//   plain names  utilities: guard, message, settings, rank, own_thread, bus_error
//   journal_*    writing the journal
//   device_*     the devices' own times
//   range_*      the ranges that the program names
//   ompt_*       the callbacks
//   go_*         the Go runtime, and requests to it
//   exit.c, start.c  the tool's end and its entry point, which connect the layers
//
// ompt_quirks.h and the *_spec.h files only describe others' software,
// so any layer may include them.
#ifndef OMPTEL_BASE_H
#define OMPTEL_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ADDRESS(pointer) ((uint64_t)(uintptr_t)(pointer))
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define INLINE static inline __attribute__((always_inline))
#define COLD __attribute__((cold, noinline))
#define NOINLINE __attribute__((noinline))
#define UNLIKELY(x) __builtin_expect(!!(x), 0)
#define UNUSED __attribute__((unused))
// For what each event reads and nothing often writes. Together, these take one page and few cache lines.
#define READ_MOSTLY __attribute__((section(".data.read_mostly")))
// The initial-exec model keeps the loader, and its allocations, off the event path.
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

// Times are in nanoseconds.
#define MILLISECOND UINT64_C(1000000)
#define SECOND (1000 * MILLISECOND)

#endif
