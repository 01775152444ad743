/* The keywords of Cilk as programs spell them. This file declares nothing. */
#define cilk_spawn _Cilk_spawn
#define cilk_sync _Cilk_sync
#define cilk_scope _Cilk_scope
#define cilk_for _Cilk_for
#define cilk_reducer _Hyperobject
