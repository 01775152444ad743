// Calls and returns. A frame has its slots, its .param variables and its .local variables.
#include "machine.h"

static void lay_out(struct frame *frame, uint32_t depth) {
  static const char *const names[] = {"a frame's parameters", "a frame's local memory"};
  const struct function *f = frame->function;
  size_t slot_bytes = f->slots.count * sizeof *frame->slots;
  size_t size = slot_bytes + 2 * (f->object_size[PARAM_OBJECT] + f->object_size[LOCAL_OBJECT]);
  if (size > frame->capacity) frame->slots = resize(frame->slots, frame->capacity = size);
  memcpy(frame->slots, f->slots.at, slot_bytes);
  uint64_t shift = (uint64_t)depth * FRAME_OBJECTS << OBJECT_BITS;
  for (uint32_t i = 0; depth && i < f->frame_addresses.count; i++) frame->slots[f->frame_addresses.at[i]].bits += shift;
  uint8_t *data = (uint8_t *)frame->slots + slot_bytes;
  for (unsigned i = 0; i < FRAME_OBJECTS; data += 2 * f->object_size[i++]) {
    frame->objects[i] = (struct region){.base = shift + ((i + 1) << OBJECT_BITS),
                                        .size = f->object_size[i],
                                        .data = data,
                                        .undefined = data + f->object_size[i],
                                        .name = names[i],
                                        .space = LOCAL};
    poison(&frame->objects[i]);
  }
}

static struct frame *push_frame(struct thread *t, struct function *f) {
  if (t->depth == t->frames.count) APPEND(t->frames, (struct frame){.function = NULL});
  struct frame *frame = &t->frames.at[t->depth];
  frame->function = f;
  frame->call = t->now;
  lay_out(frame, t->depth++);
  t->slots = frame->slots;
  t->next = f->code.at;
  return frame;
}

void start_thread(struct thread *t) {
  struct function *kernel = t->launch->kernel;
  t->depth = t->undefined_line = 0;
  struct region *parameters = &push_frame(t, kernel)->objects[PARAM_OBJECT];
  for (uint32_t i = 0; i < kernel->signature.parameters.count; i++) {
    struct span span = kernel->signature.parameters.at[i];
    memcpy(parameters->data + span.offset, t->launch->arguments[i], span.size);
    define(parameters, parameters->base + span.offset, span.size);
  }
  t->state = READY;
}

static void pass(struct frame *to, struct span target, const struct frame *from, struct span source) {
  const struct region *a = &to->objects[PARAM_OBJECT], *b = &from->objects[PARAM_OBJECT];
  memcpy(a->data + target.offset, b->data + source.offset, target.size);
  memcpy(a->undefined + target.offset, b->undefined + source.offset, target.size);
}

static bool agree(const struct signature *a, const struct signature *b) {
  if (a->result.size != b->result.size || a->parameters.count != b->parameters.count) return false;
  for (uint32_t i = 0; i < a->parameters.count; i++)
    if (a->parameters.at[i].size != b->parameters.at[i].size) return false;
  return true;
}

void enter_function(struct thread *t) {
  const struct module *module = t->launch->kernel->module;
  const struct signature *call = t->now->call;
  uint64_t index = defined(t, t->now->address, "the target of a call") - function_address(0);
  if (index >= module->functions.count || module->functions.at[index]->is_kernel)
    fault(t, CUDA_ERROR_INVALID_PC, "call through a pointer to no device function");
  struct function *callee = module->functions.at[index];
  if (!agree(call, &callee->signature))
    fault(t, CUDA_ERROR_LAUNCH_FAILED, "the call does not match the parameters and result of %s", callee->name);
  if (t->depth == MAX_CALL_DEPTH) fault(t, CUDA_ERROR_HARDWARE_STACK_ERROR, "calls nest over %d deep", MAX_CALL_DEPTH);
  struct frame *frame = push_frame(t, callee);
  for (uint32_t i = 0; i < call->parameters.count; i++)
    pass(frame, callee->signature.parameters.at[i], frame - 1, call->parameters.at[i]);
}

void leave_function(struct thread *t) {
  struct frame *frame = &t->frames.at[--t->depth], *caller = frame - 1;
  pass(caller, frame->call->call->result, frame, frame->function->signature.result);
  t->slots = caller->slots;
  t->next = frame->call + 1;
}
