// Package elision is the normal form of a nest that the programmer has made parallel. Such a nest means
// what its serial elision does, and that can be given a new order.
//
//	cilk_for (i...)                for (i...)
//	  for (j...)               →     for (j...)
//	    x[i] += a[j][i];               x[i] += a[j][i];
package elision

import (
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/opt/elide"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/internal/flow"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
)

// ForCPU takes a parallel loop that has loops inside, and no tasks but parallel loops whose grain is left open.
var ForCPU = &planning.Form{Outer: func(_ *planning.Facts, l *loops.Loop) *planning.Rewrite {
	written := task.LoopOf(l)
	if written == nil || !plain(written.Task) || len(l.Children) == 0 || l.Preheader() == nil {
		return nil
	}
	return &planning.Rewrite{
		Parallel: true, Declined: planning.Because("loop nest not rescheduled"), Draft: func() *planning.Draft { return draft(written) },
	}
}}

// ForGPU is ForCPU, but leaves a nest that the programmer has laid out for a GPU.
var ForGPU = &planning.Form{Outer: func(f *planning.Facts, l *loops.Loop) *planning.Rewrite {
	written := task.LoopOf(l)
	if ForCPU.Outer(f, l) == nil || len(written.Task.Children) > 0 || written.Has(ssa.GPUHint) || written.Has(ssa.CPUHint) {
		return nil
	}
	return &planning.Rewrite{Parallel: true, Draft: func() *planning.Draft {
		d := draft(written)
		keep := d.Keep
		d.Keep = func() {
			keep()
			emit.Offered.Put(f.LoopAt(written.Header))
		}
		return d
	}}
}}

func plain(t *task.Task) bool {
	for _, child := range t.Children {
		if !plain(child) {
			return false
		}
	}
	return t.Loop() != nil && t.Loop().Grain == 0 && t.Entry.First().Op != ssa.OpAlloca
}

func draft(written *task.Loop) *planning.Draft {
	fork := written.Preheader
	e := emit.Before(fork.Terminator(), nil, nil)
	e.Require(ssa.True)
	start := e.Block()
	entry := elide.CopyLoop(written, e.Builder)
	elide.Nest(entry)
	return &planning.Draft{
		Headers: []*ssa.Block{loops.Of(e.Func()).Innermost(entry).Header}, Fallback: e.Fallback, Sync: written.Exit,
		Keep: func() { fork.FoldTerminator(start) },
		Discard: func() {
			fork.FoldTerminator(e.Fallback)
			flow.Prune(fork.Func())
		},
	}
}
