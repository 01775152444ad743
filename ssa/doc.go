// Package ssa is weft's intermediate representation: LLVM's instruction set in SSA form, with
// Tapir's fork-join terminators (detach, reattach, sync) as its only form of parallelism.
//
// It is lossless. What no pass needs, such as attributes, linkage details and rare instructions, is
// carried as text, and Print writes it back in the dialect in which it came.
//
// Instructions and parameters have use lists, which the mutators keep right. Constants and globals
// have none, and types, attributes and metadata nodes are never changed once shared, so different
// functions of a module may be transformed concurrently. Cached analyses (see Analysis) are dropped
// by the mutators that outdate them.
package ssa
