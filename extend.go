package weft

import (
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/backend"
	"github.com/weft-compiler/weft/transform"
)

var (
	addedPasses  []string
	addedTargets []backend.Target
)

// AddPass puts a pass into the standard pipeline, just before the first run of the pass named next.
// From then on, options and commands know it by its name. Call it before any compilation, as from
// init or the top of main. It panics if the pass has no place or no name of its own.
func AddPass(pass transform.Pass, next string) {
	at := slices.IndexFunc(pipeline, func(p transform.Pass) bool { return p.Name == next })
	_, unknown := passNamed(pass.Name)
	switch {
	case at < 0:
		panic(fmt.Sprintf("weft.AddPass: the pipeline has no pass %q", next))
	case pass.Name == "" || pass.Name == everyPass || unknown == nil:
		panic(fmt.Sprintf("weft.AddPass: the name %q is not free", pass.Name))
	case (pass.Func == nil) == (pass.Module == nil):
		panic(fmt.Sprintf("weft.AddPass: pass %q must have either Func or Module", pass.Name))
	}
	pipeline, addedPasses = slices.Insert(pipeline, at, pass), append(addedPasses, pass.Name)
}

// AddTarget makes a target known by its name. Call it before any compilation. It panics if the name
// is taken.
func AddTarget(target backend.Target) {
	if name := target.Name(); name == "" || slices.Contains(Targets(), name) {
		panic(fmt.Sprintf("weft.AddTarget: the name %q is not free", name))
	}
	addedTargets = append(addedTargets, target)
}

// keepsOnlyGains reports whether functions that weft's loop and task passes cannot improve are left to
// LLVM. A pass that was asked for, or added, sees them all, and its changes stay.
func (o Options) keepsOnlyGains() bool {
	runs := func(name string) bool { return !slices.Contains(o.Disable, name) }
	return len(o.Passes) == 0 && !slices.ContainsFunc(addedPasses, runs)
}
