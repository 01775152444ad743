/* Turns the keywords of Cilk into their serial elision, from here to the end of the file. */
#undef _Cilk_spawn
#undef _Cilk_sync
#undef _Cilk_scope
#undef _Cilk_for
#undef _Hyperobject

#define _Cilk_spawn
#define _Cilk_sync ((void)0)
#define _Cilk_scope
#define _Cilk_for for
#define _Hyperobject(...)

#include <cilk/cilk.h>
