// What code in the traced process can tell the observer, which runs beneath it; see observer/observer.h.
// libomptel.so reaches it through the observer's preloaded library, and so needs none of Valgrind's headers.
#ifndef OMPTEL_OBSERVER_REQUESTS_H
#define OMPTEL_OBSERVER_REQUESTS_H

#include <stdint.h>

// Each is followed by its arguments, and by what it returns. A task is named by the address of its OMPT data.
enum request {
  // From the preloaded library.
  OBSERVE_ALLOCATING,        // bytes, alignment: how many more bytes to allocate
  OBSERVE_ALLOCATED,         // address or 0, whether it is zeroed, the caller's address: the address for the program
  OBSERVE_FREEING,           // the program's address or 0: an address to free or 0, with FREE_MORE to ask again
  OBSERVE_MMAPPED,           // address, bytes
  OBSERVE_READ,              // address, bytes: the caller reads them
  OBSERVE_WRITE,             // address, bytes
  OBSERVE_RECEIVED,          // address, bytes: a receive that was shown as a write when it began is complete
  OBSERVE_BLIND,             // 1 or 0: the thread's reads begin or cease to be overlooked
  OBSERVE_PROGRESS,          // nothing: a count of work if its newest task is an unfinished nowait region, or 0

  // The journal.
  OBSERVE_LEND_SLOT,         // slot or 0, its thread's number, its chunk's number, the journal's time 0
  OBSERVE_TAKE_SLOT,         // whether all must go out: whether the slot is taken, and must be sealed and lent again
  OBSERVE_IS_NEW_CODE,       // address: whether that code needs site numbers
  OBSERVE_CODE,              // address, bytes, the site number of its first byte, whether it is a device's image
  OBSERVE_MODULE,            // address, bytes: all that the program or a library of its own takes

  // The runtime's work.
  OBSERVE_CONSTRUCT,         // a construct or a memory routine begins
  OBSERVE_KERNEL,            // a kernel begins
  OBSERVE_GPU,               // a device that is no host plugin's has work
  OBSERVE_SHARED_MEMORY,     // the program requires unified shared memory
  OBSERVE_DEVICE_ALLOCATING, // the host's address or 0, bytes
  OBSERVE_DEVICE_ALLOCATED,  // address, bytes
  OBSERVE_DEVICE_FREEING,    // address
  OBSERVE_MAP,               // device, the host's address, the device's, bytes
  OBSERVE_UNMAP,             // device, the host's address
  OBSERVE_DECLARE,           // the host's address, bytes: a declare target variable
  OBSERVE_MAP_DECLARED,      // as for OBSERVE_MAP, and then whether each side may compute its first value
  OBSERVE_COPY,              // from, to, bytes, whether it is a construct's
  OBSERVE_HOST_COPY,         // from, to, bytes
  OBSERVE_SECTION,           // address, bytes: a clause names them
  OBSERVE_FIRSTPRIVATE,      // address, bytes: the runtime reads them for a kernel

  // Tasks.
  OBSERVE_TASK_CREATE,       // task, OMPT's flags
  OBSERVE_DEPEND,            // task, address, OMPT's type
  OBSERVE_SWITCH,            // the prior task, OMPT's status, the next task
  OBSERVE_TEAM,              // OMPT's endpoint, the task that begins the team
  OBSERVE_IMPLICIT,          // OMPT's endpoint, the task that began the team, or 0 if that is this thread's
  OBSERVE_SYNC,              // OMPT's endpoint and kind
};

enum { FREE_MORE = 1 };

// The tool's number among Valgrind's client requests. The request lies in the low bits.
#define OBSERVER_REQUESTS ((uintptr_t)'O' << 24 | 'T' << 16)

#pragma GCC visibility push(default)
// These exist only in a process that runs under the observer.
uintptr_t omptel_request(enum request request, const uintptr_t arguments[5]) __attribute__((weak));
// Returns the program's call that made a task, given the return address that the runtime saw.
const void *omptel_task_maker(const void *code) __attribute__((weak));
#pragma GCC visibility pop

#define OBSERVE(name, ...) omptel_request(OBSERVE_##name, (const uintptr_t[5]){__VA_ARGS__})

#endif
