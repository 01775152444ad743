// Package backend defines what a target is. The targets themselves are in the packages below it.
package backend

import "github.com/weft-compiler/weft/ssa"

// A Target decides where and how the tasks of a program run.
type Target interface {
	// Name is what users call the target, as in -fweft-target.
	Name() string
	// Lower turns a verified module into plain LLVM IR: no detach, reattach or sync is left, and
	// no intrinsic that stock LLVM lacks. It leaves alone a function that has none of these,
	// except for attributes that its callees no longer justify.
	Lower(m *ssa.Module) error
}
