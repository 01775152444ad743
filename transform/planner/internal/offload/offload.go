// Package offload gives the parallel loops that the programmer wrote a version for the GPU. It is a
// plain copy, which the passes for the CPU then leave alone.
package offload

import (
	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/elide"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// Pass is the transform.
var Pass = transform.Pass{
	Name:    "gpu-offload",
	Summary: "give the programmer's parallel loops a version for the GPU",
	Func:    run,
}

func run(c *transform.Context, f *ssa.Func) {
	if !c.GPU || !task.Spawns(f) || !c.Calls.Live(f) {
		return
	}
	for _, entry := range candidates(c, task.Of(f).Root) {
		offer(c, task.Of(f).Innermost(entry).Loop())
	}
}

// candidates lists the outermost parallel loops in t, by the entries of their tasks.
func candidates(c *transform.Context, t *task.Task) (entries []*ssa.Block) {
	f := t.Entry.Func()
	for _, child := range t.Children {
		l := child.Loop()
		if l == nil {
			c.Missed(f, child.Detach.Loc, "%v", staysOnCPU(finding.Task, "only loops become kernels"))
			entries = append(entries, candidates(c, child)...)
			continue
		}
		switch natural := loops.Of(f).Innermost(l.Header); {
		case emit.Settled(natural), emit.Offered(natural), natural.Preheader() == nil:
		case l.Has(ssa.CPUHint):
			c.Missed(f, natural.Loc(), "%v", staysOnCPU(finding.Loop, "its hint says so"))
		case c.Calls.Recursive(f):
			c.Missed(f, natural.Loc(), "%v", staysOnCPU(finding.Loop, "its function is recursive, and spawns"))
		default:
			entries = append(entries, child.Entry)
		}
	}
	return entries
}

func staysOnCPU(subject finding.Subject, reason string) *finding.Finding {
	return finding.Of(subject, finding.Serial, subject, " stays on the CPU: ", reason).ForGPU()
}

func offer(c *transform.Context, l *task.Loop) {
	f := l.Header.Func()
	natural := loops.Of(f).Innermost(l.Header)
	aa := alias.Of(f, c.Calls)
	scope := scev.New(natural.Blocks, aa)
	work := cost.OfLoop(scope, natural, c.Calls)
	lookups := lookupsIn(l, natural)
	reducers := distinct(lookups, func(a, b ssa.Value) bool {
		return aa.Disjoint(alias.Location{Ptr: a, Size: 1}, alias.Location{Ptr: b, Size: 1})
	})

	emit.PinContractions(l.Task.Blocks) // so that the two versions round alike
	e := emit.Before(l.Preheader.Terminator(), scope, natural.Loc())
	e.Fork()
	if !c.NoCostModel && !l.Has(ssa.GPUHint) {
		e.RequireWorthAsking(e.Work(work))
	}
	e.RequireGPU()
	if reducers != nil {
		inChunks(e, l, lookups, reducers)
	} else {
		entry := elide.CopyLoop(l, e.Builder)
		mark(task.Of(f).Innermost(entry))
	}
}

func mark(t *task.Task) {
	if l := t.Loop(); l != nil {
		l.Latch.Terminator().AddLoopProperties(ssa.NewProperty(code.Settled), ssa.NewProperty(ssa.GPUKernel))
	}
	for _, child := range t.Children {
		mark(child)
	}
}
