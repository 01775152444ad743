package weft

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/backend/cuda"
	"github.com/weft-compiler/weft/backend/serial"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/crossfile"
	"github.com/weft-compiler/weft/transform/gvn"
	"github.com/weft-compiler/weft/transform/heapsra"
	"github.com/weft-compiler/weft/transform/inline"
	"github.com/weft-compiler/weft/transform/licm"
	"github.com/weft-compiler/weft/transform/managed"
	"github.com/weft-compiler/weft/transform/openmp"
	"github.com/weft-compiler/weft/transform/planner"
	"github.com/weft-compiler/weft/transform/promote"
	"github.com/weft-compiler/weft/transform/rounding"
	"github.com/weft-compiler/weft/transform/scalar"
	"github.com/weft-compiler/weft/transform/tapir"
	"github.com/weft-compiler/weft/transform/tasks"
	"github.com/weft-compiler/weft/transform/unroll"
)

// pipeline is the one table of passes, in the order in which they run.
var pipeline = slices.Concat([]transform.Pass{
	// OpenMP's loops are known by the shape that clang gives them.
	openmp.Copy,
	// clang keeps every variable in memory, and wraps scopes in branches. Both must go before the
	// inliner can judge the size of a function and see what its arguments point to.
	promote.Pass, scalar.Constants, scalar.Simplify, scalar.CFG, scalar.DeadCode,
	// This sees the constants where clang has put them, before any pass moves one.
	rounding.Mark,
	scalar.Handlers, inline.Pass,

	// Inlining brings constants, and frees the variables whose addresses were passed.
	promote.Pass, scalar.Constants, scalar.Handlers, scalar.Simplify, scalar.CFG,
	// What a function chose among references, or from a short list, is a variable like any other once each is loaded by itself.
	unroll.Lists, scalar.Choices, promote.Pass,
	// Without their repeated loads, the arms of a condition are small enough to become a select.
	gvn.Pass, scalar.Constants, scalar.Simplify, scalar.CFG, scalar.Simplify, rounding.Literals, scalar.DeadCode,
	// What a thread keeps from one iteration to the next is a phi by now.
	openmp.Finish,
	// Pointers are values by now. The loops over the new arrays are yet to be optimised.
	heapsra.Pass,

	// A task is judged by what is left of it. It moves first, as that may give it something to run
	// beside. Serialising leaves syncs with nothing to wait for, and makes a call of the last spawn;
	// only then can that call be seen to have just one sync after it.
	tasks.Motion, tasks.Serialize, tasks.Syncs, tasks.TailRecursion,
	// A variable that only a serialised task wrote is an ordinary one now.
	promote.Pass, scalar.Simplify, scalar.CFG,

	// From here on the loops keep their canonical form, which cfg would undo.
	scalar.Loops, licm.Pass, gvn.Pass, scalar.DeadCode,
	// A loop of detaches can be counted once its variables are values and its bounds are outside.
	tapir.Loops,
}, planner.Passes, []transform.Pass{
	// Last, so that the loop optimisers see each parallel loop once, and none of its serial copies.
	tasks.LoopSpawning,
})

// gpuPasses returns those that follow the pipeline on the cuda target.
func (o Options) gpuPasses(target *cuda.Target) []transform.Pass {
	passes := []transform.Pass{target.Pass()}
	if o.ManagedMemory { // it must know the kernels, and would only hide things from the loop optimisers
		passes = slices.Insert(passes, 0, managed.Pass)
	}
	return o.enabled(passes)
}

func allPasses() []transform.Pass {
	return slices.Concat(graphPasses, Options{Summarize: true}.acrossFiles(slices.Clone(pipeline), nil, &crossfile.Summary{}),
		Options{ManagedMemory: true}.gpuPasses(&cuda.Target{}))
}

// PassInfo describes a pass to users.
type PassInfo struct {
	Name, Summary string
}

// Passes lists every pass, in the order in which each first runs.
func Passes() []PassInfo {
	var list []PassInfo
	for _, p := range allPasses() {
		list = seq.Add(list, PassInfo{p.Name, p.Summary})
	}
	return list
}

func passNamed(name string) (transform.Pass, error) {
	all := allPasses()
	if i := slices.IndexFunc(all, func(p transform.Pass) bool { return p.Name == name }); i >= 0 {
		return all[i], nil
	}
	names := seq.Map(Passes(), func(p PassInfo) string { return p.Name })
	return transform.Pass{}, fmt.Errorf("unknown pass %q; the passes are %s", name, strings.Join(names, ", "))
}

// passes returns what checked options ask to run.
func (o Options) passes() []transform.Pass {
	var list []transform.Pass
	for _, name := range o.Passes {
		p, _ := passNamed(name)
		list = append(list, p)
	}
	if len(list) == 0 && o.Optimize {
		list = slices.Clone(pipeline)
		if o.Survey {
			list = surveyed()
		}
	}
	if o.Target == serial.Target.Name() { // it has no threads to give in place of libomp's
		list = slices.DeleteFunc(list, func(p transform.Pass) bool { return p.Name == openmp.Copy.Name })
	}
	return o.enabled(list)
}

func (o Options) enabled(list []transform.Pass) []transform.Pass {
	return slices.DeleteFunc(list, func(p transform.Pass) bool { return !p.Required && slices.Contains(o.Disable, p.Name) })
}
