// An event holds the place in a stream at which it was last recorded. The plugin never times one.
#include "mock.h"

#include <pthread.h>
#include <stdlib.h>

struct CUevent_st {
  struct mark recorded;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // over all events

static struct mark mark_of(CUevent event) {
  pthread_mutex_lock(&lock);
  struct mark mark = event->recorded;
  pthread_mutex_unlock(&lock);
  return mark;
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
  LOG_CALL("flags=%u", flags);
  *event = calloc(1, sizeof **event);
  return CUDA_SUCCESS;
}

#undef cuEventDestroy // the plugin asks for this one without the _v2 that cuda.h adds
CUresult cuEventDestroy(CUevent event) {
  LOG_CALL();
  free(event);
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  LOG_CALL("stream=%d", stream_id(stream));
  pthread_mutex_lock(&lock);
  event->recorded = stream_end(stream);
  pthread_mutex_unlock(&lock);
  return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent event) {
  LOG_CALL();
  return mark_reached(mark_of(event)) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuEventSynchronize(CUevent event) {
  LOG_CALL();
  mark_await(mark_of(event));
  return CUDA_SUCCESS;
}

static void await_event(struct work *work) { mark_await(work->awaited); }

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  LOG_CALL("stream=%d", stream_id(stream));
  stream_enqueue(stream, (struct work){.perform = await_event, .awaited = mark_of(event)});
  return CUDA_SUCCESS;
}
