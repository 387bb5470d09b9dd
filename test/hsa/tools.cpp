// The table of functions, and the loading of the tools that may change it. AMD declares the table only for C++.
#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <string>
#include <vector>

#define AMD_INTERNAL_BUILD // else this header looks for its neighbours in a folder that is not installed
#include <hsa/hsa_api_trace.h>

extern "C" {
#include "mock.h"
}

namespace {

HsaApiTable root;
CoreApiTable core;
AmdExtTable amd;

struct Tool {
  void *library;
  uint32_t priority;
};
// Never destroyed, since the plugin may shut the runtime down late in the exit.
std::vector<Tool> &tools = *new std::vector<Tool>;

// A table's minor version is its size.
void reset_table() {
  uint32_t major = has_fault("new_table") ? 9 : HSA_CORE_API_TABLE_MAJOR_VERSION;
  root = {{HSA_API_TABLE_MAJOR_VERSION, sizeof root, 0, 0}, &core, &amd, nullptr, nullptr};
  core.version = {major, sizeof core, 0, 0};
  core.hsa_system_get_info_fn = hsa_system_get_info;
  core.hsa_queue_create_fn = queue_create;
  core.hsa_queue_destroy_fn = queue_destroy;
  core.hsa_signal_destroy_fn = signal_destroy;
  core.hsa_signal_load_scacquire_fn = hsa_signal_load_scacquire;
  core.hsa_signal_store_relaxed_fn = signal_store;
  core.hsa_signal_store_screlease_fn = signal_store;
  amd.version = {HSA_AMD_EXT_API_TABLE_MAJOR_VERSION, sizeof amd, 0, 0};
  amd.hsa_amd_profiling_set_profiler_enabled_fn = hsa_amd_profiling_set_profiler_enabled;
  amd.hsa_amd_profiling_async_copy_enable_fn = hsa_amd_profiling_async_copy_enable;
  amd.hsa_amd_profiling_get_dispatch_time_fn = hsa_amd_profiling_get_dispatch_time;
  amd.hsa_amd_profiling_get_async_copy_time_fn = hsa_amd_profiling_get_async_copy_time;
  amd.hsa_amd_memory_async_copy_fn = memory_async_copy;
}

// A symbol counts only in the library itself, and not in one that this needs.
void *own_symbol(void *library, const char *name) {
  void *symbol = dlsym(library, name);
  link_map *module;
  Dl_info holder;
  if (!symbol || dlinfo(library, RTLD_DI_LINKMAP, &module) || !dladdr(symbol, &holder)) return nullptr;
  return strcmp(holder.dli_fname, module->l_name) ? nullptr : symbol;
}

int note_library(dl_phdr_info *module, size_t, void *paths) {
  if (*module->dlpi_name) static_cast<std::vector<std::string> *>(paths)->push_back(module->dlpi_name);
  return 0;
}

// From ROCm 5.3, a tool is any loaded library that has this variable. The lowest value is loaded first.
std::vector<Tool> find_tools() {
  std::vector<std::string> paths;
  dl_iterate_phdr(note_library, &paths);
  std::vector<Tool> found;
  for (const std::string &path : paths) {
    void *library = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (!library) continue;
    void *priority = own_symbol(library, "HSA_AMD_TOOL_PRIORITY");
    if (priority) found.push_back({library, *static_cast<uint32_t *>(priority)});
    else dlclose(library);
  }
  std::sort(found.begin(), found.end(), [](Tool a, Tool b) { return a.priority < b.priority; });
  return found;
}

} // namespace

void tools_load() {
  using OnLoad = bool(HsaApiTable *, uint64_t version, uint64_t failures, const char *const *failed);
  reset_table();
  if (has_fault("no_tools")) return;
  for (Tool tool : find_tools()) {
    auto *on_load = reinterpret_cast<OnLoad *>(own_symbol(tool.library, "OnLoad"));
    bool accepted = on_load && on_load(&root, root.version.major_id, 0, nullptr);
    LOG_CALL("%s", accepted ? "accepted" : "declined");
    if (accepted) tools.push_back(tool);
    else dlclose(tool.library);
  }
}

void tools_unload() {
  for (; !tools.empty(); tools.pop_back()) {
    auto *on_unload = reinterpret_cast<void (*)()>(own_symbol(tools.back().library, "OnUnload"));
    if (on_unload) on_unload();
    dlclose(tools.back().library);
  }
  reset_table();
}

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              void (*on_error)(hsa_status_t, hsa_queue_t *, void *), void *data,
                              uint32_t private_bytes, uint32_t group_bytes, hsa_queue_t **queue) {
  return core.hsa_queue_create_fn(agent, size, type, on_error, data, private_bytes, group_bytes, queue);
}

hsa_status_t hsa_queue_destroy(hsa_queue_t *queue) { return core.hsa_queue_destroy_fn(queue); }

hsa_status_t hsa_signal_destroy(hsa_signal_t signal) { return core.hsa_signal_destroy_fn(signal); }

void hsa_signal_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
  core.hsa_signal_store_relaxed_fn(signal, value);
}

void hsa_signal_store_screlease(hsa_signal_t signal, hsa_signal_value_t value) {
  core.hsa_signal_store_screlease_fn(signal, value);
}

hsa_status_t hsa_amd_memory_async_copy(void *to, hsa_agent_t to_agent, const void *from, hsa_agent_t from_agent,
                                       size_t bytes, uint32_t count, const hsa_signal_t *awaited, hsa_signal_t done) {
  return amd.hsa_amd_memory_async_copy_fn(to, to_agent, from, from_agent, bytes, count, awaited, done);
}
