// How the files' names begin whose code is not the user's: the runtimes of LLVM, AMD and Intel, omptel's
// libraries that can be on a stack, and libffi, through which LLVM's host plugin calls a kernel.
#ifndef OMPTEL_RUNTIME_LIBRARIES_H
#define OMPTEL_RUNTIME_LIBRARIES_H

#define RUNTIME_LIBRARIES \
  "libomp.", "libomp-", "libomptarget", "libiomp5", "libomptel.", "libomptel-free.", "libomptel-mpi.", \
      "vgpreload_", "libffi."

#endif
