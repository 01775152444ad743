package tasks

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/opt/elide"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

const (
	accessGroup   = "llvm.access.group"
	grainProperty = "tapir.loop.grainsize"
)

// addSerialCopy puts a serial copy beside the loop, and the test that picks it.
func (p *spawning) addSerialCopy() {
	e := emit.Before(p.Preheader.Terminator(), p.scope, p.natural.Loc())
	e.Require(p.staysSerial(e))

	serializeNest(elide.CopyLoop(p.Loop, e.Builder))
}

func (p *spawning) staysSerial(e *emit.Emitter) ssa.Value {
	var reasons []ssa.Value
	if p.mayBeSmall() {
		each := e.Work(*p.iteration)
		// With both factors small, their product cannot wrap.
		few := e.Compare(ssa.ULE, e.Math("llvm.umax", p.Count, each), emit.I64(chunkWork))
		reasons = append(reasons, e.Select(few, e.Compare(ssa.ULE, e.Mul(p.Count, each), emit.I64(chunkWork)), ssa.False))
	}
	for _, outer := range p.around {
		b := ssa.Before(outer.Preheader.Terminator())
		plenty := b.Binary(ssa.OpMul, 0, b.Workers(), emit.I64(tasksPerWorker*max(outer.Grain, 1)))
		reasons = append(reasons, b.Compare(ssa.UGE, outer.Count, plenty))
	}
	some := reasons[0]
	for _, reason := range reasons[1:] {
		some = e.Binary(ssa.OpOr, 0, some, reason)
	}
	return some
}

// serializeNest makes plain loops of a parallel one and of those inside it that have no grain.
func serializeNest(entry *ssa.Block) {
	top := taskAt(entry)
	nest := slices.DeleteFunc(entries(entry.Func()), func(b *ssa.Block) bool { return !top.Contains(b) })
	for _, b := range slices.Backward(nest) {
		if l := taskAt(b).Loop(); l != nil && l.Grain == 0 && serialObstacle(l.Task) == "" {
			elide.Loop(l)
		}
	}
}

// markIndependent tells LLVM that the iterations of a loop share no memory that they write, so that it
// vectorises the loop, or its chunks, with no checks. That follows from there being no race, unless
// they synchronise, or come to share what was their own: a view, or a place in the frame.
func markIndependent(l *task.Loop, calls *callgraph.Graph) {
	var accesses []*ssa.Instr
	for in := range l.Task.Instrs() {
		switch {
		case in.IsPlainAccess() && in.Meta.Get(accessGroup) == nil:
			accesses = append(accesses, in)
		case in.Op == ssa.OpCall && calls.Of(in).Pure():
		case in.Op == ssa.OpAlloca, in.Op.MayRead(), in.Op.MayWrite():
			return
		}
	}
	if len(accesses) == 0 {
		return
	}
	group := &ssa.Node{Distinct: true}
	for _, in := range accesses {
		in.Meta = in.Meta.With(accessGroup, group)
	}
	addProperty(l.Latch, ssa.Tuple(ssa.MDString("llvm.loop.parallel_accesses"), group))
}

func addProperty(latch *ssa.Block, property *ssa.Node) {
	latch.Terminator().AddLoopProperties(property)
	latch.Func().Changed()
}
