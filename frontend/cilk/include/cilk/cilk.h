/* The keywords of Cilk. weft rewrites them after preprocessing; see docs/cilk.md. */
#ifndef __WEFT_CILK_H
#define __WEFT_CILK_H

#include <cilk/weft_markers.h>

#define cilk_spawn _Cilk_spawn
#define cilk_sync _Cilk_sync
#define cilk_scope _Cilk_scope
#define cilk_for _Cilk_for
#define cilk_reducer _Hyperobject

#endif
