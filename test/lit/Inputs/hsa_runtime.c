// A scripted runtime that makes a queue of its own on an AMD device.
#include <hsa/hsa.h>

#include "scripted.h"

static hsa_status_t take_last(hsa_agent_t agent, void *last) { return *(hsa_agent_t *)last = agent, HSA_STATUS_SUCCESS; }

static void on_error(hsa_status_t status, hsa_queue_t *queue, void *data) { (void)status, (void)queue, (void)data; }

static void play(void) {
  hsa_agent_t gpu;
  hsa_queue_t *queue;
  device_type = "gfx90a";
  start_tool("Another");
  hsa_init();
  hsa_iterate_agents(take_last, &gpu);
  hsa_queue_create(gpu, 64, HSA_QUEUE_TYPE_MULTI, on_error, NULL, 0, 0, &queue);
  init_device(0, 0);
}

const struct scenario scenarios[] = {{"play", play}, {0, 0}};
