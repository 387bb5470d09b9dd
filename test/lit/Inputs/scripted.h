// A stand-in for OpenMP runtimes that cannot be installed. It loads the real
// library, and a test plays callbacks to it.
#include <omp-tools.h>
#include <stdbool.h>
#include <string.h>

#define BEGIN ompt_scope_begin
#define END ompt_scope_end
#define HOST_ADDRESS ((void *)0x1000)
#define DEVICE_ADDRESS ((void *)0x9000)

// Set these before start_tool.
extern bool refuse_emi;
extern const char *device_type;
extern ompt_frame_t task_frame;

void start_tool(const char *runtime);
void finalize_tool(void);
bool registered(ompt_callbacks_t event);
ompt_callback_t callback_for(ompt_callbacks_t event);
#define CALL(event, ...) ((ompt_callback_##event##_t)callback_for(ompt_callback_##event))(__VA_ARGS__)

// What the EMI helpers pass on, and the tool stamps.
struct ids {
  ompt_data_t *task, *target_task;
  ompt_data_t target;
  ompt_id_t operation;
  const void *code;
};

void init_device(int device, ompt_function_lookup_t lookup);
void region(struct ids *ids, int endpoint, int kind, int device);
// These send a begin and an end.
void data_op(struct ids *ids, int optype, void *src, int src_device, void *dest, int dest_device, size_t bytes);
void kernel(struct ids *ids);
// The operations of a region that maps 64 bytes tofrom, with this number for the host.
void usual_operations(struct ids *ids, int device, int host);
void on_new_thread(void (*function)(struct ids *), struct ids *ids);

// A test defines its cases, and the first argument chooses one.
struct scenario {
  const char *name;
  void (*play)(void);
};
extern const struct scenario scenarios[];
