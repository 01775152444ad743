// One spelling of fork-join for each system. A spawned call gets copies of the variables that it names.
#if defined(WEFT)
#include <cilk/cilk.h>
#define GROUP
#define SPAWN(call) cilk_spawn call
#define SYNC cilk_sync
#define FOR cilk_for
#define START(call) call

#elif defined(_OPENMP)
#define GROUP
#define SPAWN(call) _Pragma("omp task") call
#define SYNC _Pragma("omp taskwait")
#define FOR _Pragma("omp parallel for") for
#define START(call) _Pragma("omp parallel") _Pragma("omp single") call

#elif defined(TBB)
#include <cstdlib>
#include <tbb/global_control.h>
#include <tbb/task_group.h>
#define GROUP tbb::task_group group
#define SPAWN(call) group.run([=] { call; })
#define SYNC group.wait()
#define START(call) \
  tbb::global_control limit(tbb::global_control::max_allowed_parallelism, atoi(getenv("OMP_NUM_THREADS"))); \
  call

#else
#define GROUP
#define SPAWN(call) call
#define SYNC
#define FOR for
#define START(call) call
#endif
