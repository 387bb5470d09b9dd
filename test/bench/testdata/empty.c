// The reference: a tool with omptel's default callbacks, all of them empty. With -DREAD_COUNTER
// each reads the cycle counter, which is the least that a tool can do to time every event.
#include <omp-tools.h>

static void callback(void) {
#ifdef READ_COUNTER
  static _Thread_local volatile unsigned long long time __attribute__((tls_model("initial-exec")));
  time = __builtin_readcyclecounter();
#endif
}

static int initialize(ompt_function_lookup_t lookup, int device, ompt_data_t *data) {
  static const ompt_callbacks_t events[] = {
      ompt_callback_target_emi,        ompt_callback_target_data_op_emi, ompt_callback_target_submit_emi,
      ompt_callback_device_initialize, ompt_callback_device_load,        ompt_callback_device_finalize,
      ompt_callback_task_create,       ompt_callback_dependences,        ompt_callback_implicit_task,
      ompt_callback_sync_region,       ompt_callback_task_schedule};
  for (unsigned i = 0; i < sizeof events / sizeof *events; i++)
    ((ompt_set_callback_t)lookup("ompt_set_callback"))(events[i], callback);
  return 1;
}

static void finalize(ompt_data_t *data) {}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
  static ompt_start_tool_result_t result = {initialize, finalize, {0}};
  return &result;
}
