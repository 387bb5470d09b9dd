// Debian's LLVM 22 has no device runtime for a GPU. No kernel runs on a mock driver, so this
// stand-in need only link, and have the global that the plugin writes when it loads an image.
__attribute__((used, retain, visibility("protected"))) char __omp_rtl_device_environment[48];

#define STUB(name) \
  int name(void) { return -1; }
// A loop's functions come for signed and unsigned counters of 4 and 8 bytes.
#define LOOP_STUBS(name) STUB(name##_4) STUB(name##_4u) STUB(name##_8) STUB(name##_8u)

// Kernels, teams and threads
STUB(__kmpc_target_init) STUB(__kmpc_target_deinit) STUB(__kmpc_is_spmd_exec_mode) STUB(__kmpc_global_thread_num)
STUB(__kmpc_parallel_60) STUB(__kmpc_parallel_level) STUB(__kmpc_kernel_parallel) STUB(__kmpc_kernel_end_parallel)
STUB(__kmpc_push_num_teams) STUB(__kmpc_push_proc_bind) STUB(__kmpc_get_warp_size)
STUB(__kmpc_get_hardware_num_threads_in_block) STUB(__kmpc_get_hardware_thread_id_in_block)
STUB(__llvm_omp_indirect_call_lookup)

// Memory
STUB(__kmpc_alloc_shared) STUB(__kmpc_free_shared) STUB(__kmpc_get_shared_variables)
STUB(__kmpc_begin_sharing_variables) STUB(__kmpc_end_sharing_variables)

// Loops
LOOP_STUBS(__kmpc_distribute_static_init) STUB(__kmpc_distribute_static_fini)
LOOP_STUBS(__kmpc_for_static_init) STUB(__kmpc_for_static_fini)
LOOP_STUBS(__kmpc_dispatch_init) LOOP_STUBS(__kmpc_dispatch_next) LOOP_STUBS(__kmpc_dispatch_fini) STUB(__kmpc_dispatch_deinit)

// Reductions
STUB(__kmpc_nvptx_parallel_reduce_nowait_v2) STUB(__kmpc_nvptx_teams_reduce_nowait_v2)
STUB(__kmpc_reduction_get_fixed_buffer) STUB(__kmpc_shuffle_int32) STUB(__kmpc_shuffle_int64)

// Synchronization
STUB(__kmpc_barrier) STUB(__kmpc_barrier_simple_spmd) STUB(__kmpc_barrier_simple_generic) STUB(__kmpc_flush)
STUB(__kmpc_critical) STUB(__kmpc_end_critical) STUB(__kmpc_single) STUB(__kmpc_end_single)
STUB(__kmpc_master) STUB(__kmpc_end_master) STUB(__kmpc_masked) STUB(__kmpc_end_masked)
STUB(__kmpc_ordered) STUB(__kmpc_end_ordered) STUB(__kmpc_syncwarp) STUB(__kmpc_warp_active_thread_mask)

// Tasks
STUB(__kmpc_omp_task_alloc) STUB(__kmpc_omp_task) STUB(__kmpc_omp_task_with_deps) STUB(__kmpc_taskloop)
STUB(__kmpc_omp_task_begin_if0) STUB(__kmpc_omp_task_complete_if0) STUB(__kmpc_omp_taskwait) STUB(__kmpc_omp_taskyield)
STUB(__kmpc_taskgroup) STUB(__kmpc_end_taskgroup)

// OpenMP's routines
STUB(omp_get_thread_num) STUB(omp_get_num_threads) STUB(omp_get_max_threads) STUB(omp_set_num_threads)
STUB(omp_get_thread_limit) STUB(omp_get_team_num) STUB(omp_get_num_teams) STUB(omp_get_level) STUB(omp_in_parallel)
STUB(omp_is_initial_device) STUB(omp_get_initial_device) STUB(omp_get_device_num) STUB(omp_get_num_devices)
STUB(omp_get_default_device) STUB(omp_get_num_procs) STUB(omp_get_wtime) STUB(omp_get_wtick)
STUB(omp_init_lock) STUB(omp_destroy_lock) STUB(omp_set_lock) STUB(omp_unset_lock) STUB(omp_test_lock)
