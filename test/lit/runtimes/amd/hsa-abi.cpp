// omptel's own HSA declarations agree with AMD's headers: Debian's, of ROCm 5.2, and conda-forge's, of 6.3.
// RUN: for headers in %hsa_debian %hsa_conda; do \
// RUN:   clang-22 -fsyntax-only -Wall -Wextra -Werror -isystem $headers -iquote %root/tool %s || exit 1; done
#define AMD_INTERNAL_BUILD
#include <hsa/hsa_api_trace.h>

#include <type_traits>

#include "hsa_spec.h"

#define SAME(ours, theirs) static_assert((long)(ours) == (long)(theirs), #ours);
#define SAME_FIELD(ours, field, theirs, other)         \
  SAME(offsetof(ours, field), offsetof(theirs, other)) \
  SAME(sizeof(ours::field[0]), sizeof(theirs::other))
#define SAME_MEMBER(ours, field, theirs, other)        \
  SAME(offsetof(ours, field), offsetof(theirs, other)) \
  SAME(sizeof(ours::field), sizeof(theirs::other))

SAME(ROCR_SUCCESS, HSA_STATUS_SUCCESS)
SAME(ROCR_TIMESTAMP, HSA_SYSTEM_INFO_TIMESTAMP)
SAME(ROCR_TIMESTAMP_FREQUENCY, HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY)
#if HSA_API_TABLE_MAJOR_VERSION > 1
SAME(ROCR_NEWEST_ROOT, HSA_API_TABLE_MAJOR_VERSION)
SAME(ROCR_NEWEST_CORE, HSA_CORE_API_TABLE_MAJOR_VERSION)
SAME(ROCR_NEWEST_AMD, HSA_AMD_EXT_API_TABLE_MAJOR_VERSION)
#endif

SAME_MEMBER(rocr_queue, packets, hsa_queue_t, base_address)
SAME_MEMBER(rocr_queue, doorbell, hsa_queue_t, doorbell_signal)
SAME_MEMBER(rocr_queue, size, hsa_queue_t, size)

SAME(sizeof(rocr_packet), sizeof(hsa_kernel_dispatch_packet_t))
SAME_FIELD(rocr_packet, workgroup, hsa_kernel_dispatch_packet_t, workgroup_size_x)
SAME(offsetof(rocr_packet, workgroup[2]), offsetof(hsa_kernel_dispatch_packet_t, workgroup_size_z))
SAME_FIELD(rocr_packet, grid, hsa_kernel_dispatch_packet_t, grid_size_x)
SAME(offsetof(rocr_packet, grid[2]), offsetof(hsa_kernel_dispatch_packet_t, grid_size_z))
SAME_MEMBER(rocr_packet, done, hsa_kernel_dispatch_packet_t, completion_signal)
SAME(offsetof(rocr_packet, workgroup), offsetof(hsa_barrier_and_packet_t, reserved1)) // which must be 0

#define TIMES(theirs)                           \
  SAME(sizeof(rocr_times), sizeof(theirs))      \
  SAME_MEMBER(rocr_times, start, theirs, start) \
  SAME_MEMBER(rocr_times, end, theirs, end)
TIMES(hsa_amd_profiling_dispatch_time_t)
TIMES(hsa_amd_profiling_async_copy_time_t)

SAME_MEMBER(rocr_version, major, ApiTableVersion, major_id)
SAME_MEMBER(rocr_version, size, ApiTableVersion, minor_id)
SAME_MEMBER(rocr_root_table, core, HsaApiTable, core_)
SAME_MEMBER(rocr_root_table, amd, HsaApiTable, amd_ext_)

// Two types are passed alike if both are pointers, or neither is and they have one size. A handle is a struct of one word.
template <typename A, typename B> constexpr bool alike() {
  if constexpr (std::is_void_v<A> || std::is_void_v<B>) return std::is_same_v<A, B>;
  else return sizeof(A) == sizeof(B) && std::is_pointer_v<A> == std::is_pointer_v<B>;
}

template <typename R, typename... Ours, typename S, typename... Theirs>
constexpr bool called_alike(R (*)(Ours...), S (*)(Theirs...)) {
  return alike<R, S>() && (alike<Ours, Theirs>() && ...);
}

#define SAME_CALL(ours, name, theirs, other) \
  SAME_MEMBER(ours, name, theirs, other)     \
  static_assert(called_alike(decltype(ours::name){}, decltype(theirs::other){}), #name);
#define CORE_CALL(name) SAME_CALL(rocr_core_table, name, CoreApiTable, hsa_##name##_fn)
#define AMD_CALL(name) SAME_CALL(rocr_amd_table, name, AmdExtTable, hsa_amd_##name##_fn)
ROCR_CORE_CALLS(CORE_CALL)
ROCR_AMD_CALLS(AMD_CALL)
