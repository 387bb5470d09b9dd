// A tool of the HSA runtime that counts the copies.
#define AMD_INTERNAL_BUILD
#include <hsa/hsa_api_trace.h>
#include <stdio.h>

static decltype(hsa_amd_memory_async_copy) *original;
static int copies;

template <typename... Arguments> static hsa_status_t count(Arguments... arguments) {
  copies++;
  return original(arguments...);
}

extern "C" {
uint32_t HSA_AMD_TOOL_PRIORITY = 50;

bool OnLoad(HsaApiTable *table) {
  original = table->amd_ext_->hsa_amd_memory_async_copy_fn;
  table->amd_ext_->hsa_amd_memory_async_copy_fn = count;
  return true;
}

void OnUnload() { fprintf(stderr, "the other tool saw %d copies\n", copies); }
}
