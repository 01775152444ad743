// This compiles only if the runtime's declarations agree with NVIDIA's.
#include <cuda.h>

#include "../src/gpu/cuda.h"

#define SAME(a, b) __builtin_types_compatible_p(a, b)
#define QUOTED(name) #name

#define CHECK_TYPE(name, type) _Static_assert(SAME(name, type), #name);
#define CHECK_CONSTANT(name, value) _Static_assert(name == value, #name);
// cuda.h defines a name as a macro for its symbol, if that is another.
#define CHECK_FUNCTION(name, suffix, parameters) \
  _Static_assert(SAME(__typeof__(name), CUresult parameters), "the type of " #name); \
  _Static_assert(__builtin_strcmp(QUOTED(name), #name suffix) == 0, "the symbol of " #name);

WEFT_CUDA_TYPES(CHECK_TYPE)
WEFT_CUDA_CONSTANTS(CHECK_CONSTANT)
#ifdef __CUDA_API_VERSION_INTERNAL // with which cuda.h also declares the first versions
WEFT_CUDA_SUPERSEDED_FUNCTIONS(CHECK_FUNCTION)
#else
WEFT_CUDA_CURRENT_FUNCTIONS(CHECK_FUNCTION)
#endif
