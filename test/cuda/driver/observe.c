// Shows a mock libcupti what the driver does.
#include "../hooks.h"
#include "mock.h"

#include <stdatomic.h>

typeof(mock_on_call) mock_on_call;
typeof(mock_on_work) mock_on_work;

struct call call_enter(CUpti_driver_api_trace_cbid id) {
  static _Atomic uint32_t last_correlation;
  struct call call = {id, ++last_correlation};
  if (mock_on_call) mock_on_call(call.id, 0, call.correlation);
  return call;
}

void call_leave(struct call call) {
  if (mock_on_call) mock_on_call(call.id, 1, call.correlation);
}
