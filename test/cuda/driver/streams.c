// A stream is a queue of work, and a thread that does it in order.
#include "../hooks.h"
#include "mock.h"

#include <pthread.h>
#include <stdlib.h>

// Streams are never freed, since a mark may name one.
struct CUstream_st {
  CUstream older;
  int id, device;
  bool has_thread;
  struct work *first, *last;
  uint64_t queued, done;
  pthread_cond_t has_work;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // over all streams
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
static CUstream newest;

static void run(CUstream stream, struct work *work) {
  uint64_t start = now_ns(), end = start + work->duration_ns;
  if (work->perform) work->perform(work);
  if (!work->name) return;
  sleep_until(end);
  if (mock_on_work)
    mock_on_work(work->name, work->correlation, stream->device, stream->id, work->bytes, start, end, work->grid, work->block);
  log_work(work->name, stream->device, stream->id, work->bytes, start, end);
}

static void *serve(void *argument) {
  CUstream stream = argument;
  pthread_mutex_lock(&lock);
  for (;;) {
    while (!stream->first) pthread_cond_wait(&stream->has_work, &lock);
    struct work *work = stream->first;
    stream->first = work->next;
    pthread_mutex_unlock(&lock);
    run(stream, work);
    free(work);
    pthread_mutex_lock(&lock);
    stream->done++;
    pthread_cond_broadcast(&progress);
  }
  return NULL;
}

struct mark stream_enqueue(CUstream stream, struct work work) {
  struct work *entry = malloc(sizeof *entry);
  *entry = work;
  pthread_mutex_lock(&lock);
  if (stream->first) stream->last->next = entry;
  else stream->first = entry;
  stream->last = entry;
  struct mark after = {stream, ++stream->queued};
  if (!stream->has_thread) { // the plugin makes many streams, and uses few
    pthread_t thread;
    if (pthread_create(&thread, NULL, serve, stream)) abort();
    pthread_detach(thread);
    stream->has_thread = true;
  }
  pthread_cond_signal(&stream->has_work);
  pthread_mutex_unlock(&lock);
  return after;
}

struct mark stream_end(CUstream stream) {
  pthread_mutex_lock(&lock);
  struct mark end = {stream, stream->queued};
  pthread_mutex_unlock(&lock);
  return end;
}

bool mark_reached(struct mark mark) {
  pthread_mutex_lock(&lock);
  bool reached = !mark.count || mark.stream->done >= mark.count;
  pthread_mutex_unlock(&lock);
  return reached;
}

void mark_await(struct mark mark) {
  pthread_mutex_lock(&lock);
  while (mark.count && mark.stream->done < mark.count) pthread_cond_wait(&progress, &lock);
  pthread_mutex_unlock(&lock);
}

void await_device(int device) {
  pthread_mutex_lock(&lock);
  CUstream stream = newest;
  pthread_mutex_unlock(&lock);
  for (; stream; stream = stream->older)
    if (stream->device == device) mark_await(stream_end(stream));
}

int stream_id(CUstream stream) { return stream->id; }

CUresult cuStreamCreate(CUstream *created, unsigned flags) {
  LOG_CALL("flags=%u", flags);
  CUstream stream = calloc(1, sizeof *stream);
  pthread_cond_init(&stream->has_work, NULL);
  stream->device = current_device();
  pthread_mutex_lock(&lock);
  stream->id = newest ? newest->id + 1 : 1;
  stream->older = newest;
  *created = newest = stream;
  pthread_mutex_unlock(&lock);
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream) {
  LOG_CALL("stream=%d", stream->id);
  mark_await(stream_end(stream));
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
  LOG_CALL("stream=%d", stream->id);
  mark_await(stream_end(stream));
  return CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream stream) {
  bool done = mark_reached(stream_end(stream));
  LOG_CALL("stream=%d %s", stream->id, done ? "done" : "not-ready");
  return done ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

static void call_host(struct work *work) { work->host.function(work->host.data); }

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *data) {
  LOG_CALL("stream=%d", stream->id);
  stream_enqueue(stream, (struct work){.perform = call_host, .host = {function, data}});
  return CUDA_SUCCESS;
}
