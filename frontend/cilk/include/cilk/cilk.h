/* The keywords of Cilk. weft rewrites them after preprocessing; see docs/cilk.md. */
#ifndef __WEFT_CILK_H
#define __WEFT_CILK_H

#include <cilk/weft_keywords.h>
#include <cilk/weft_markers.h>

#endif
