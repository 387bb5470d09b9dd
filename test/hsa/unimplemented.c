// The plugin looks these up, and silently finds no device if one is missing. No test reaches them.
#include <stdio.h>

enum { HSA_STATUS_ERROR = 0x1000 }; // hsa.h would ask for each function's own parameters

#define UNIMPLEMENTED(name)                                      \
  int name(void) {                                               \
    fprintf(stderr, "mock HSA: %s is not implemented\n", #name); \
    return HSA_STATUS_ERROR;                                     \
  }

UNIMPLEMENTED(hsa_executable_create)
UNIMPLEMENTED(hsa_executable_iterate_symbols)
UNIMPLEMENTED(hsa_memory_copy)
