// What the mock CUDA driver and the mock HSA runtime share.
#pragma once
#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

// settings.c. Each comes from the variable that is named beside it, with its default.

enum { MAX_DEVICES = 16 };

extern struct settings {
  long devices;   // MOCK_DEVICES=2: the number of GPUs
  long kernel_us; // MOCK_KERNEL_US=1000: a kernel's time
  long mb_per_s;  // MOCK_MB_PER_S=1000: the speed of copies, which also take 10 us each
  bool touch;     // MOCK_TOUCH=0: a kernel adds 1 to the first double of each allocation in its arguments
  int log;        // MOCK_LOG=FILE: each call, and each piece of work ("gpu"), is appended there. Else -1
} settings;

// Reads a variable. A value outside the range ends the program.
long setting(const char *name, long otherwise, long least, long most);

// work.c: the time that work takes, and the log. Times are CLOCK_MONOTONIC's nanoseconds.

uint64_t now_ns(void);
void sleep_until(uint64_t ns);
uint64_t copy_duration_ns(size_t bytes);
__attribute__((format(printf, 2, 3))) void log_line(const char *what, const char *format, ...);
#define LOG_CALL(...) log_line(__func__, " " __VA_ARGS__)
// name is kernel, h2d, d2h, d2d, peer or memset. test/lit/Inputs/mock-times reads these lines.
void log_work(const char *name, int device, int stream, size_t bytes, uint64_t start, uint64_t end);

// allocations.c: device memory and pinned host memory, which both come from the heap.

enum { PINNED = -1 };

struct allocation {
  char *start;
  size_t bytes;
  int device; // or PINNED
};

void *allocation_make(size_t bytes, int device); // NULL without memory
bool allocation_free(void *start);               // false if there is none
// The allocation that holds an address, or one of 0 bytes.
struct allocation allocation_at(const void *address);

// What MOCK_TOUCH has a kernel change. The list ends at its first NULL.
struct touched {
  double *first_of[16];
};
struct touched touched_by(void *const *arguments, size_t bytes);
void touch(const struct touched *touched);

// image.c: a device's image, which is an ELF file.

const void *image_at(const Elf64_Ehdr *image, size_t offset);
const Elf64_Shdr *image_section(const Elf64_Ehdr *image, size_t index);
const Elf64_Sym *image_symbol(const Elf64_Ehdr *image, const char *name); // or NULL

#pragma GCC visibility pop
