// The table of callbacks. Go registers from it (register.go); C does where Go
// is not running. What the runtime supports is taken from its answers to registration,
// because LLVM reports an OpenMP version that is older than its callbacks.
#include "message.h"
#include "names_shim.h"
#include "ompt_callbacks.h"
#include "settings.h"

#define CALLBACK(event, function) {event, 0, (entry_point)function, true, 0}
#define FALLBACK(event, function, preferred) {event, preferred, (entry_point)function, true, 0}

struct callback callbacks[] = {
    CALLBACK(OMPT_TARGET_EMI, on_target_emi),
    CALLBACK(OMPT_DATA_OP_EMI, on_data_op_emi),
    CALLBACK(OMPT_SUBMIT_EMI, on_submit_emi),
    FALLBACK(OMPT_TARGET, on_target, OMPT_TARGET_EMI),
    FALLBACK(OMPT_DATA_OP, on_data_op, OMPT_DATA_OP_EMI),
    FALLBACK(OMPT_SUBMIT, on_submit, OMPT_SUBMIT_EMI),
    CALLBACK(OMPT_DEVICE_INITIALIZE, on_device_initialize),
    CALLBACK(OMPT_DEVICE_LOAD, on_device_load),
    CALLBACK(OMPT_DEVICE_FINALIZE, on_device_finalize),
    CALLBACK(OMPT_CONTROL_TOOL, on_control),
    CALLBACK(OMPT_TASK_CREATE, on_task_create),
    CALLBACK(OMPT_DEPENDENCES, on_dependences),
    CALLBACK(OMPT_IMPLICIT_TASK, on_implicit_task),
    CALLBACK(OMPT_SYNC_REGION, on_sync_region),
    CALLBACK(OMPT_TASK_SCHEDULE, on_task_schedule),
    CALLBACK(OMPT_PARALLEL_BEGIN, on_parallel_begin),
    CALLBACK(OMPT_PARALLEL_END, on_parallel_end),
    CALLBACK(OMPT_SYNC_REGION_WAIT, on_sync_region_wait),
};
const int callback_count = COUNT(callbacks);

void callbacks_choose(const char *runtime) {
  plain_settings = !settings.hash && !settings.check;
  for (struct callback *c = callbacks; c < callbacks + callback_count; c++) {
    switch (c->event) {
    case OMPT_TARGET_EMI:
    case OMPT_DATA_OP_EMI:
    case OMPT_SUBMIT_EMI:
      c->wanted = settings.emi;
      break;
    case OMPT_DATA_OP:
      c->wanted = !non_emi_data_op_is_broken(runtime);
      break;
    case OMPT_PARALLEL_END:
      c->wanted = settings.host || settings.stacks;
      break;
    case OMPT_SYNC_REGION_WAIT:
      c->wanted = settings.host;
      break;
    }
    entry_point observing = settings.observed ? accesses_callback(c->event) : NULL;
    if (observing) *c = (struct callback){c->event, 0, observing, true, 0};
  }
}

static bool accepted(int event) {
  for (const struct callback *c = callbacks; c < callbacks + callback_count; c++)
    if (c->event == event) return c->answer >= OMPT_SET_SOMETIMES;
  return false;
}

void callbacks_register(lookup_fn lookup) {
  set_callback_fn set = (set_callback_fn)lookup("ompt_set_callback");
  for (struct callback *c = callbacks; set && c < callbacks + callback_count; c++)
    if (c->wanted && !accepted(c->instead_of)) c->answer = set(c->event, c->function);
}

void callbacks_record_answers(int registrar) {
  for (const struct callback *c = callbacks; c < callbacks + callback_count; c++)
    if (c->answer)
      process_record(INSTANT, REGISTER_RECORD(.event = c->event, .answer = c->answer, .by = registrar));
  if (!accepted(OMPT_TARGET_EMI) && !accepted(OMPT_TARGET))
    message(LOG_WARN, "this OpenMP runtime does not report target regions, so the trace will have none");
}
