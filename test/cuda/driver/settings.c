// Reads the settings that mock.h lists.
#include "mock.h"

#include <limits.h>

struct cuda_settings cuda_settings;

__attribute__((constructor)) static void read_cuda_settings(void) {
  cuda_settings = (struct cuda_settings){
      .version = setting("MOCK_DRIVER_VERSION", CUDA_VERSION, 1, INT_MAX),
      .all_pinned = setting("MOCK_PINNED", 0, 0, 1),
      .blocking = setting("CUDA_LAUNCH_BLOCKING", 0, 0, 1),
  };
}
