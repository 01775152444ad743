// Tells whether the program's expf is one that errs by at most 0.502 units in the last place.
#include "exp.h"

#include "sum.h"

// At these arguments, the expf of glibc 2.28 and of musl 1.2 rounds the wrong way. Each is next to a tie, so a function
// that is less exact gives a mix of the two results.
static const struct {
  float x, usual, nearest;
} hard[] = {
    {-0x1.3e70f6p+6f, 0x1.1b615cp-115f, 0x1.1b615ap-115f},
    {-0x1.22d638p+6f, 0x1.12e83cp-105f, 0x1.12e83ap-105f},
    {-0x1.0742ccp+6f, 0x1.08c9a6p-95f, 0x1.08c9a4p-95f},
    {-0x1.d74282p+5f, 0x1.029504p-85f, 0x1.029506p-85f},
    {-0x1.a02d84p+5f, 0x1.edcdd6p-76f, 0x1.edcdd4p-76f},
    {-0x1.69028cp+5f, 0x1.dc95f8p-66f, 0x1.dc95f6p-66f},
    {-0x1.31ccecp+5f, 0x1.ce5e16p-56f, 0x1.ce5e14p-56f},
    {-0x1.f54692p+4f, 0x1.bdf48ep-46f, 0x1.bdf48cp-46f},
    {-0x1.86d6fp+4f, 0x1.b11d3p-36f, 0x1.b11d2ep-36f},
    {-0x1.187876p+4f, 0x1.a2e262p-26f, 0x1.a2e26p-26f},
    {-0x1.5421eap+3f, 0x1.960416p-16f, 0x1.960414p-16f},
    {-0x1.dd6ad4p+1f, 0x1.892b1ap-6f, 0x1.892b18p-6f},
    {0x1.95c37ap+1f, 0x1.7cee3p+4f, 0x1.7cee2ep+4f},
    {0x1.42664ep+3f, 0x1.72f6dp+14f, 0x1.72f6cep+14f},
    {0x1.0f9262p+4f, 0x1.66d7a4p+24f, 0x1.66d7a2p+24f},
    {0x1.7e0004p+4f, 0x1.5c56ep+34f, 0x1.5c56dep+34f},
    {0x1.ec52p+4f, 0x1.4fde72p+44f, 0x1.4fde74p+44f},
    {0x1.2d648p+5f, 0x1.46c8ecp+54f, 0x1.46c8eap+54f},
    {0x1.64abfp+5f, 0x1.3fce1cp+64f, 0x1.3fce1ap+64f},
    {0x1.9bc8c4p+5f, 0x1.3287bap+74f, 0x1.3287b8p+74f},
    {0x1.d2f93ap+5f, 0x1.28a2e8p+84f, 0x1.28a2e6p+84f},
    {0x1.053304p+6f, 0x1.27a55ap+94f, 0x1.27a558p+94f},
    {0x1.20c1eep+6f, 0x1.1b832p+104f, 0x1.1b831ep+104f},
    {0x1.3c48a2p+6f, 0x1.0db486p+114f, 0x1.0db484p+114f},
};

static bool is_exact_enough(float (*function)(float)) {
  bool usual = true, nearest = true;
  for (unsigned i = 0; i < sizeof hard / sizeof *hard; i++) {
    float y = function(hard[i].x);
    usual = usual && y == hard[i].usual;
    nearest = nearest && y == hard[i].nearest;
  }
  return usual || nearest;
}

int64_t weft_rt_may_exp(float (*function)(float)) {
  static float (*_Atomic passed)(float), (*_Atomic failed)(float);
  if (!weft_rt_may_sum() || function == atomic_load_explicit(&failed, memory_order_relaxed)) return false;
  if (function == atomic_load_explicit(&passed, memory_order_relaxed)) return true;
  bool exact = is_exact_enough(function);
  atomic_store_explicit(exact ? &passed : &failed, function, memory_order_relaxed);
  return exact;
}
