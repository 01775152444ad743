// Package offload gives the parallel loops that the programmer wrote a version for the GPU. It is a
// plain copy, which the passes for the CPU then leave alone.
package offload

import (
	"errors"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/opt/elide"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
)

// ForGPU is the candidate.
var ForGPU = &planning.Candidate{
	GPU: true, Refines: true, Propose: propose,
	Takes: func(_ *planning.Facts, l *loops.Loop) bool {
		return task.LoopOf(l) != nil && l.Preheader() != nil
	},
	Declined: func(reason error) error { return staysOnCPU(finding.Loop, reason) },
	Remarks:  report,
}

// report has the remarks on what no candidate for a GPU takes.
func report(f *planning.Facts) {
	reportTasks(f, task.Of(f.Func).Root)
	for _, l := range loops.Of(f.Func).Roots {
		if f.Calls.Recursive(f.Func) && task.LoopOf(l) == nil && f.Independent(l) {
			f.Missed(f.Func, l.Loc(), "%v", staysOnCPU(finding.Loop, planning.ErrRecursive))
		}
	}
}

func reportTasks(f *planning.Facts, t *task.Task) {
	for _, child := range t.Children {
		if child.Loop() == nil {
			f.Missed(f.Func, child.Detach.Loc, "%v", staysOnCPU(finding.Task, errors.New("only loops become kernels")))
			reportTasks(f, child)
		}
	}
}

func staysOnCPU(subject finding.Subject, reason error) *finding.Finding {
	return finding.Of(subject, finding.Serial, subject, " stays on the CPU: ", reason).ForGPU()
}

func propose(f *planning.Facts, natural *loops.Loop) (*planning.Plan, error) {
	l, aa := task.LoopOf(natural), f.Alias()
	var reasons []error
	if l.Has(ssa.CPUHint) {
		reasons = append(reasons, errors.New("its hint says so"))
	}
	if f.Calls.Recursive(f.Func) {
		reasons = append(reasons, errors.New("its function is recursive, and spawns"))
	}
	if len(reasons) > 0 {
		return nil, planning.Final{Reason: finding.All(reasons...)}
	}
	lookups := lookupsIn(l, natural)
	reducers := distinct(lookups, func(a, b ssa.Value) bool {
		return aa.Disjoint(alias.Location{Ptr: a, Size: 1}, alias.Location{Ptr: b, Size: 1})
	})
	scope := scev.New(natural.Blocks, aa)
	v := emit.Version{Nests: []*loops.Loop{natural}, Scope: scope, Work: []cost.Work{cost.OfLoop(scope, natural, f.Calls)}, GPU: true}
	if !l.Has(ssa.GPUHint) {
		v.Least = emit.AtLeast(cost.Parallel)
	}
	v.Code = func(e *emit.Emitter) {
		emit.PinContractions(l.Task.Blocks) // so that the two versions round alike
		if reducers != nil {
			inChunks(e, l, lookups, reducers)
		} else {
			entry := elide.CopyLoop(l, e.Builder)
			mark(task.Of(f.Func).Innermost(entry))
		}
	}
	return &planning.Plan{Version: v}, nil
}

func mark(t *task.Task) {
	if l := t.Loop(); l != nil {
		l.Latch.Terminator().AddLoopProperties(emit.Settled.Property(), ssa.NewProperty(ssa.GPUKernel))
	}
	for _, child := range t.Children {
		mark(child)
	}
}
