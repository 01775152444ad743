// What the programs here share. Each checks itself, and prints "ok" at its end.
#include <hpvm.h>
#include <stdio.h>
#include <stdlib.h>

#define PACKED struct __attribute__((packed))
#define RUN(root, args) __hpvm__wait(__hpvm__launch(0, root, &(args)))
#define CHECK(fact) ((fact) ? (void)0 : (printf("line %d: not %s\n", __LINE__, #fact), exit(1)))
#define ID(d) __hpvm__getNodeInstanceID_##d(__hpvm__getNode())
#define COUNT(d) __hpvm__getNumNodeInstances_##d(__hpvm__getNode())

static inline void *parent(void) { return __hpvm__getParentNode(__hpvm__getNode()); }

// Binds the parent's inputs from `from` on to the child's from `to` on.
static inline void bind_two(void *child, unsigned from, unsigned to) {
  __hpvm__bindIn(child, from, to, 0);
  __hpvm__bindIn(child, from + 1, to + 1, 0);
}
