// Streaming graphs. Unfinished frames are in a ring, and each stage counts those that it has done: the
// queue on an edge is the frames between the counts of its two ends. A stage is ready if it is idle and
// all that feed it are ahead of it. No thread belongs to a stage, and none waits inside one, so any number
// of threads makes progress. With none, a push runs its frame through all stages.
//
// Finished frames leave the ring for a list without a bound, so a host may push all before it pops any.

#include "../system/fpenv.h"
#include "hpvm_abi.h"
#include "../scheduler/thread.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// With this many frames for each stage, a short stall in one does not starve the others.
enum { FRAMES_PER_STAGE = 4 };

// It follows the data in one allocation, so that the host can free a result.
struct frame {
  char *data;
  struct frame *next;
  weft_arena arena;
  struct weft_fpenv fpenv; // at the push
};

struct stage {
  weft_stage *run;
  uint64_t done;
  bool busy;
};

struct weft_stream {
  uint64_t inputs, inputs_end, frame_size, stages, capacity;
  char *launched;
  bool *feeds; // [to * stages + from]

  pthread_mutex_t lock; // for all that follows
  pthread_cond_t work, progress;
  struct stage *stage;
  struct frame **ring, *results, **results_end;
  uint64_t pushed, finished;
  unsigned unstarted, threads, poppers;
  uint32_t raised;
  bool ending, ended;
};

static void *zeroed(uint64_t count, size_t size) {
  void *memory = calloc(count, size);
  if (memory == NULL) weft_rt_graph_fail("a stream is out of memory");
  return memory;
}

struct weft_stream *weft_rt_stream_open(const void *launched, uint64_t inputs, uint64_t inputs_end, uint64_t frame_size,
                                        uint64_t stages, uint64_t workers) {
  struct weft_stream *s = zeroed(1, sizeof *s);
  *s = (struct weft_stream){
      .inputs = inputs,
      .inputs_end = inputs_end,
      .frame_size = (frame_size / _Alignof(struct frame) + 1) * _Alignof(struct frame),
      .stages = stages,
      .capacity = FRAMES_PER_STAGE * stages,
      .launched = zeroed(inputs_end - inputs + 1, 1),
      .feeds = zeroed(stages * stages, sizeof *s->feeds),
      .stage = zeroed(stages, sizeof *s->stage),
      .ring = zeroed(FRAMES_PER_STAGE * stages, sizeof *s->ring),
      .results_end = &s->results,
      .unstarted = workers == 1 ? 0 : (unsigned)(workers < stages ? workers : stages),
  };
  if (launched != NULL) memcpy(s->launched, launched, inputs_end - inputs);
  pthread_mutex_init(&s->lock, NULL);
  pthread_cond_init(&s->work, NULL);
  pthread_cond_init(&s->progress, NULL);
  return s;
}

void weft_rt_stream_stage(struct weft_stream *s, uint64_t number, weft_stage *run) { s->stage[number].run = run; }

void weft_rt_stream_edge(struct weft_stream *s, uint64_t from, uint64_t to) { s->feeds[to * s->stages + from] = true; }

static bool is_ready(const struct weft_stream *s, uint64_t number) {
  const struct stage *stage = &s->stage[number];
  for (uint64_t from = 0; from < number; from++)
    if (s->feeds[number * s->stages + from] && s->stage[from].done <= stage->done) return false;
  return !stage->busy && stage->done < s->pushed;
}

// Returns the ready stage with the oldest frame, or null.
static struct stage *next_stage(struct weft_stream *s) {
  struct stage *best = NULL;
  for (uint64_t i = 0; i < s->stages; i++)
    if (is_ready(s, i) && (best == NULL || s->stage[i].done < best->done)) best = &s->stage[i];
  return best;
}

// Moves the oldest frame to the results if every stage has done it.
static void retire(struct weft_stream *s) {
  for (uint64_t i = 0; i < s->stages; i++)
    if (s->stage[i].done == s->finished) return;
  struct frame *frame = s->ring[s->finished++ % s->capacity];
  weft_rt_arena_release(&frame->arena);
  *s->results_end = frame;
  s->results_end = &frame->next;
  pthread_cond_broadcast(&s->progress);
}

// Runs a stage that is ready, without the lock, and reports whether there was one.
static bool step(struct weft_stream *s) {
  struct stage *stage = next_stage(s);
  if (stage == NULL) return false;
  struct frame *frame = s->ring[stage->done % s->capacity];
  stage->busy = true;
  if (next_stage(s) != NULL) pthread_cond_signal(&s->work);
  pthread_mutex_unlock(&s->lock);

  struct weft_fpenv own = weft_fpenv_get();
  weft_fpenv_switch(&own, &frame->fpenv);
  stage->run(frame->data, s->launched, &frame->arena);
  struct weft_fpenv after = weft_fpenv_get();
  weft_fpenv_switch(&after, &own);

  pthread_mutex_lock(&s->lock);
  s->raised |= after.flags & ~frame->fpenv.flags;
  stage->busy = false;
  stage->done++;
  retire(s);
  return true;
}

static void *serve(void *stream) {
  struct weft_stream *s = stream;
  pthread_mutex_lock(&s->lock);
  while (!s->ending)
    if (!step(s)) pthread_cond_wait(&s->work, &s->lock);
  s->threads--;
  pthread_cond_broadcast(&s->progress);
  pthread_mutex_unlock(&s->lock);
  return NULL;
}

static void enter(struct weft_stream *s) {
  if (s == WEFT_GRAPH_FINISHED || s == NULL) weft_rt_graph_fail("only a streaming graph has frames to push and pop");
  pthread_mutex_lock(&s->lock);
}

// Gives the host the exception flags of the stages, and frees a stream of which nothing more can be asked.
static void leave(struct weft_stream *s) {
  struct weft_fpenv now = weft_fpenv_get(), next = now;
  next.flags |= s->raised;
  s->raised = 0;
  weft_fpenv_switch(&now, &next);
  bool spent = s->ended && s->results == NULL && s->poppers == 0;
  pthread_mutex_unlock(&s->lock);
  if (!spent) return;
  pthread_mutex_destroy(&s->lock);
  pthread_cond_destroy(&s->work);
  pthread_cond_destroy(&s->progress);
  free(s->launched);
  free(s->feeds);
  free(s->stage);
  free(s->ring);
  free(s);
}

static struct frame *new_frame(const struct weft_stream *s, const void *inputs) {
  char *data = zeroed(1, s->frame_size + sizeof(struct frame));
  if (s->inputs < s->inputs_end) memcpy(data + s->inputs, inputs, s->inputs_end - s->inputs);
  struct frame *frame = (struct frame *)(data + s->frame_size);
  frame->data = data;
  frame->fpenv = weft_fpenv_get();
  return frame;
}

void weft_rt_stream_push(struct weft_stream *s, const void *inputs) {
  enter(s);
  if (s->ending) weft_rt_graph_fail("a frame is pushed to a stream after the wait that ended it");
  for (; s->unstarted > 0; s->unstarted--) s->threads += weft_rt_thread_start(serve, s);
  while (s->pushed - s->finished == s->capacity) pthread_cond_wait(&s->progress, &s->lock);
  s->ring[s->pushed++ % s->capacity] = new_frame(s, inputs);
  pthread_cond_signal(&s->work);
  while (s->threads == 0 && step(s)) continue;
  leave(s);
}

void *weft_rt_stream_pop(struct weft_stream *s) {
  enter(s);
  s->poppers++;
  while (s->results == NULL && !s->ended) pthread_cond_wait(&s->progress, &s->lock);
  s->poppers--;
  struct frame *frame = s->results;
  if (frame != NULL && (s->results = frame->next) == NULL) s->results_end = &s->results;
  leave(s);
  return frame == NULL ? NULL : frame->data;
}

void weft_rt_stream_wait(struct weft_stream *s) {
  if (s == WEFT_GRAPH_FINISHED) return;
  enter(s);
  while (s->finished < s->pushed) pthread_cond_wait(&s->progress, &s->lock);
  s->ending = true;
  pthread_cond_broadcast(&s->work);
  while (s->threads > 0) pthread_cond_wait(&s->progress, &s->lock);
  s->ended = true;
  pthread_cond_broadcast(&s->progress);
  leave(s);
}
