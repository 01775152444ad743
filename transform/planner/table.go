// Package planner decides how each loop nest runs:
//
//	facts → normal forms → candidates → cost model → versioner
//
// A candidate proposes a plan, or gives its reasons against one. The planner weighs the plan against the
// nest as it stands, and against what the candidates that are still to run propose for it and the loops
// inside. The versioner, package emit, writes those that win.
//
// Each row of the table is a pass, so that it can be left out, watched and bisected by its name.
package planner

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/planner/internal/elision"
	"github.com/weft-compiler/weft/transform/planner/internal/interval"
	"github.com/weft-compiler/weft/transform/planner/internal/offload"
	"github.com/weft-compiler/weft/transform/planner/internal/parallelize"
	"github.com/weft-compiler/weft/transform/planner/internal/partition"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
	"github.com/weft-compiler/weft/transform/planner/internal/polyhedral"
	"github.com/weft-compiler/weft/transform/planner/internal/rotate"
	"github.com/weft-compiler/weft/transform/planner/internal/scan"
	"github.com/weft-compiler/weft/transform/planner/internal/speculate"
	"github.com/weft-compiler/weft/transform/planner/internal/split"
	"github.com/weft-compiler/weft/transform/planner/internal/triangular"
	"github.com/weft-compiler/weft/transform/planner/internal/vectorize"
)

// A row runs its candidate, and then its form. Either may be nil.
type row struct {
	name, summary string
	candidate     *planning.Candidate
	form          *planning.Form
	// drafts, if set, must take what the form makes of a nest, which is of no use by itself.
	drafts *planning.Candidate
}

// Versions for a GPU come first, and leave the originals as they were. A recurrence gains more from vectors than from a
// wavefront of tiles, but gives way to the threads of a loop around it. A time loop that swaps its buffers
// is taken whole, before its steps are one by one. A nest gets its new order before it is split, as its
// parts would be harder to schedule. Any other loop may then run in parallel, and each task's share in vectors.
var table = []row{
	{"gpu-polyhedral", "give affine loop nests a version for the GPU, where that needs a new order",
		polyhedral.ForGPU, elision.ForGPU, polyhedral.ForGPU},
	{"gpu-parallelize", "give loops with independent iterations a version for the GPU", parallelize.ForGPU, nil, nil},
	{"gpu-offload", "give the programmer's parallel loops a version for the GPU", offload.ForGPU, nil, nil},
	{"recurrences", "run dynamic programming in vectors, and the sums of a triangular solve together", recurrences, nil, nil},
	{"rotate-buffers", "unroll a time loop that swaps its buffers, so that it can be tiled", nil, rotate.Form, polyhedral.ForCPU},
	{"polyhedral", "reschedule, fuse, tile and parallelise affine loop nests, behind run-time checks",
		polyhedral.ForCPU, elision.ForCPU, polyhedral.ForCPU},
	{"split-loops", "split loops at their borders and pivots", nil, split.Form, nil},
	{"vectorize-heads", "run the dense start of each iteration of a dependent loop in vectors, and the rest in order", vectorize.ForHeads, nil, nil},
	{"parallelize", "run loops in parallel, behind run-time checks", threads, nil, nil},
	{"inner-recurrences", "do the same in the tasks of parallel loops", innerRecurrences, nil, nil},
	{"vectorize-outer", "run several iterations of an outer loop in the lanes of vectors", vectorize.ForCPU, nil, nil},
	{"vectorize-sums", "add long floating-point sums in the lanes of vectors, to the bits of their order", parallelize.ForSums, nil, nil},
	{"vectorize-inner", "run an innermost loop in the lanes of vectors, and what it carries in order", vectorize.ForInner, nil, nil},
}

var threads = planning.FirstOf(parallelize.ForCPU, partition.ForCPU, speculate.ForCPU)

var (
	recurrences      = planning.OneOf(interval.ForCPU, triangular.ForCPU, scan.ForCPU)
	innerRecurrences = planning.Refining(planning.OneOf(interval.Anywhere, scan.Anywhere))
)

// Obstacles returns what the pass parallelize would hold against a loop as it stands, or nil.
func Obstacles(c *transform.Context, l *loops.Loop) error {
	f := l.Header.Func()
	_, err := threads.Propose(&planning.Facts{Context: c, Func: f, Machine: machine.Of(f)}, l)
	return err
}

// Passes lists the loop optimisers in their order.
var Passes = passesOf(table)

// Pass returns one of Passes by its name.
func Pass(name string) transform.Pass {
	return Passes[slices.IndexFunc(Passes, func(p transform.Pass) bool { return p.Name == name })]
}

func passesOf(table []row) []transform.Pass {
	const needs = transform.Values | transform.RoundingMarks | transform.LoopForm | transform.Hoisted | transform.ParallelLoops
	passes := []transform.Pass{{
		Name: "budget", Summary: "share out the file's budget for new code among its loop nests", Needs: needs,
		Module: func(c *transform.Context, m *ssa.Module) { shareBudget(c, m, table) },
	}}
	for _, r := range table {
		passes = append(passes, transform.Pass{
			Name: r.name, Summary: r.summary, Needs: needs, Func: func(c *transform.Context, f *ssa.Func) { run(c, f, r, table) },
		})
	}
	return passes
}
