// Like devicertl.c, for clang 17. That links only objects which were compiled for OpenMP into a device's image,
// and needs the true prototypes. So this has only what a kernel without teams or threads calls.
#pragma omp begin declare target device_type(nohost)
int __kmpc_target_init(void *place, char mode, _Bool has_state_machine) { return -1; }
void __kmpc_target_deinit(void *place, char mode) {}
int __kmpc_get_hardware_thread_id_in_block(void) { return 0; }
#pragma omp end declare target
