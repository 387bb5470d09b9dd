// The agents: one CPU, and GPUs of the type gfx90a.
#include "mock.h"

#include <stdio.h>
#include <string.h>

// An agent's handle is never 0.
enum { FIRST_GPU = 2 };

int device_of(hsa_agent_t agent) {
  require(agent.handle && agent.handle < (uint64_t)(FIRST_GPU + settings.devices), "an invalid agent");
  return agent.handle < FIRST_GPU ? PINNED : (int)agent.handle - FIRST_GPU;
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*visit)(hsa_agent_t, void *), void *data) {
  hsa_status_t status = HSA_STATUS_SUCCESS;
  for (long handle = 1; handle < FIRST_GPU + settings.devices && !status; handle++)
    status = visit((hsa_agent_t){handle}, data);
  return status;
}

// The plugin does without what this refuses, such as the attributes that are newer than the headers.
hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void *value) {
  enum { MEMORY_PROPERTIES = 0xA114 }; // from ROCm 6.1; LLVM 22 asks it whether the device is an APU
  bool is_gpu = device_of(agent) != PINNED;
  switch ((int)attribute) {
  case HSA_AGENT_INFO_NAME: strcpy(value, is_gpu ? "gfx90a" : "CPU"); break;
  case HSA_AMD_AGENT_INFO_UUID: sprintf(value, "GPU-%016lx", agent.handle); break;
  case HSA_AGENT_INFO_DEVICE: *(uint32_t *)value = is_gpu ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU; break;
  case HSA_AGENT_INFO_FEATURE: *(uint32_t *)value = is_gpu ? HSA_AGENT_FEATURE_KERNEL_DISPATCH : 0; break;
  case HSA_AGENT_INFO_WAVEFRONT_SIZE: *(uint32_t *)value = 64; break;
  case HSA_AGENT_INFO_WORKGROUP_MAX_DIM: memcpy(value, (uint16_t[]){1024, 1024, 1024}, sizeof(uint16_t[3])); break;
  case HSA_AGENT_INFO_GRID_MAX_DIM: *(hsa_dim3_t *)value = (hsa_dim3_t){UINT32_MAX, UINT32_MAX, UINT32_MAX}; break;
  case HSA_AGENT_INFO_QUEUE_MAX_SIZE: *(uint32_t *)value = 4096; break;
  case HSA_AGENT_INFO_QUEUES_MAX: *(uint32_t *)value = 16; break;
  case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT: *(uint32_t *)value = 4; break;
  case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU: *(uint32_t *)value = 32; break;
  case MEMORY_PROPERTIES: memset(value, 0, 8); break;
  default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent, hsa_status_t (*visit)(hsa_isa_t, void *), void *data) {
  return visit((hsa_isa_t){1}, data);
}

// As in the real runtime, HSA_XNACK=1 lets a GPU fault host memory in, which zero-copy mappings need.
hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void *value) {
  char name[] = "amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-";
  if (setting("HSA_XNACK", 0, 0, 1)) name[strlen(name) - 1] = '+';
  if (attribute == HSA_ISA_INFO_NAME_LENGTH) *(uint32_t *)value = sizeof name;
  else if (attribute == HSA_ISA_INFO_NAME) strcpy(value, name);
  else return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  return HSA_STATUS_SUCCESS;
}
