// Each agent has one pool of memory, with the agent's own handle. Every agent can reach all memory.
#include "mock.h"

static int owner_of(hsa_amd_memory_pool_t pool) { return device_of((hsa_agent_t){pool.handle}); }

hsa_status_t hsa_amd_agent_iterate_memory_pools(hsa_agent_t agent, hsa_status_t (*visit)(hsa_amd_memory_pool_t, void *),
                                                void *data) {
  return visit((hsa_amd_memory_pool_t){agent.handle}, data);
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t pool, hsa_amd_memory_pool_info_t attribute,
                                          void *value) {
  enum {
    OF_HOST = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED | HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT,
    OF_GPU = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED,
  };
  switch (attribute) {
  case HSA_AMD_MEMORY_POOL_INFO_SEGMENT: *(uint32_t *)value = HSA_AMD_SEGMENT_GLOBAL; break;
  case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS: *(uint32_t *)value = owner_of(pool) == PINNED ? OF_HOST : OF_GPU; break;
  case HSA_AMD_MEMORY_POOL_INFO_SIZE: *(size_t *)value = 64ul << 30; break;
  case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED: *(bool *)value = true; break;
  case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE:
  case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT: *(size_t *)value = 256; break;
  default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent, hsa_amd_memory_pool_t pool,
                                                hsa_amd_agent_memory_pool_info_t attribute, void *value) {
  if (attribute != HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  *(uint32_t *)value = HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_agents_allow_access(uint32_t count, const hsa_agent_t *agents, const uint32_t *flags,
                                         const void *memory) {
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t bytes, uint32_t flags, void **memory) {
  LOG_CALL("device=%d bytes=%zu", owner_of(pool), bytes);
  *memory = allocation_make(bytes, owner_of(pool));
  return *memory ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

// Unlike CUDA's, this does not wait for the device.
hsa_status_t hsa_amd_memory_pool_free(void *memory) {
  LOG_CALL();
  return !memory || allocation_free(memory) ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_ALLOCATION;
}

hsa_status_t hsa_amd_memory_lock(void *host, size_t bytes, hsa_agent_t *agents, int count, void **locked) {
  LOG_CALL("bytes=%zu", bytes);
  *locked = host;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_unlock(void *host) {
  LOG_CALL();
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_pointer_info(const void *address, hsa_amd_pointer_info_t *info, void *(*allocate)(size_t),
                                  uint32_t *count, hsa_agent_t **agents) {
  struct allocation allocation = allocation_at(address);
  info->type = allocation.bytes ? HSA_EXT_POINTER_TYPE_HSA : HSA_EXT_POINTER_TYPE_UNKNOWN;
  info->agentBaseAddress = info->hostBaseAddress = allocation.start;
  info->sizeInBytes = allocation.bytes;
  return HSA_STATUS_SUCCESS;
}

// This returns when it is done, and has no signal that could be asked for its times.
hsa_status_t hsa_amd_memory_fill(void *memory, uint32_t value, size_t count) {
  LOG_CALL("bytes=%zu", count * sizeof value);
  uint64_t end = now_ns() + copy_duration_ns(count * sizeof value);
  for (size_t i = 0; i < count; i++) ((uint32_t *)memory)[i] = value;
  sleep_until(end);
  return HSA_STATUS_SUCCESS;
}
