// The plugin looks these up, and silently finds no device if one is missing. No test reaches them.
#include <stdio.h>

enum { CUDA_ERROR_NOT_SUPPORTED = 801 }; // cuda.h would ask for each function's own parameters

#define UNIMPLEMENTED(name)                                         \
  int name(void) {                                                  \
    fprintf(stderr, "mock driver: %s is not implemented\n", #name); \
    return CUDA_ERROR_NOT_SUPPORTED;                                \
  }

UNIMPLEMENTED(cuDeviceTotalMem_v2)
UNIMPLEMENTED(cuFuncSetAttribute)
UNIMPLEMENTED(cuOccupancyMaxPotentialBlockSize)
UNIMPLEMENTED(cuStreamAddCallback)
UNIMPLEMENTED(cuMemAllocAsync)
UNIMPLEMENTED(cuMemFreeAsync)
UNIMPLEMENTED(cuMemcpyDtoH_v2)
UNIMPLEMENTED(cuMemcpyHtoD_v2)
UNIMPLEMENTED(cuMemsetD16Async)
UNIMPLEMENTED(cuMemsetD32Async)
UNIMPLEMENTED(cuMemsetD2D8Async)
UNIMPLEMENTED(cuMemsetD2D16Async)
UNIMPLEMENTED(cuMemsetD2D32Async)
