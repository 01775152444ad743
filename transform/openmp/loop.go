package openmp

// This file makes a parallel loop of a worksharing one.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/internal/flow"
)

// A loop is a worksharing loop, as clean-up has left it.
type loop struct {
	*loops.Loop
	index     *ssa.Instr
	back      *ssa.Instr
	own       map[*ssa.Block]bool // its blocks, and those in which an iteration fails
	unset     []*ssa.Instr        // the phis of variables that each iteration sets before it reads them
	variables []*ssa.Instr        // the allocas that become each iteration's own
}

// worksharingHeaders lists each before those inside its loop.
func worksharingHeaders(f *ssa.Func) (headers []*ssa.Block) {
	for l := range loops.Of(f).All() {
		if l.Property(worksharing) != nil {
			headers = append(headers, l.Header)
		}
	}
	return headers
}

// failuresOf lists the blocks that a loop's other exits lead to. OpenMP allows no such exit that returns.
func failuresOf(l *loops.Loop) []*ssa.Block {
	exits := seq.Keep(l.Exits(), func(exit loops.Edge) bool { return exit.From != l.Latch() })
	return flood.From((*ssa.Block).Succs, seq.Map(exits, func(exit loops.Edge) *ssa.Block { return exit.To })...)
}

// ownFailures gives a loop its own copy of those, as a task shares no block with its parent.
func ownFailures(header *ssa.Block) {
	l := loops.Of(header.Func()).Innermost(header)
	if l.Latch() != nil && len(failuresOf(l)) > 0 && countedLoop(l) != nil {
		code.Unshare(l.Blocks, failuresOf(l))
		flow.Prune(header.Func())
	}
}

// countedLoop returns nil if the loop no longer has the shape that repeat gave it.
func countedLoop(natural *loops.Loop) *loop {
	if natural.Latch() == nil || natural.Preheader() == nil {
		return nil
	}
	back := natural.Latch().Terminator()
	if back.Op != ssa.OpCondBr || back.Targets()[0] != natural.Header {
		return nil
	}
	test := ssa.Match(back.Arg(0), ssa.OpICmp)
	if test == nil || test.Pred != ssa.ULT || natural.Defines(test.Arg(1)) {
		return nil
	}
	next := ssa.Match(test.Arg(0), ssa.OpAdd)
	if next == nil || next.Arg(1) != code.I64(1) {
		return nil
	}
	index, failures := ssa.Match(next.Arg(0), ssa.OpPhi), failuresOf(natural)
	if index == nil || index.Block() != natural.Header || index.ValueFrom(natural.Preheader()) != code.I64(0) ||
		index.ValueFrom(natural.Latch()) != ssa.Value(next) || slices.Contains(failures, back.Targets()[1]) ||
		slices.ContainsFunc(failures, func(b *ssa.Block) bool { return ssa.Match(b.Terminator(), ssa.OpRet, ssa.OpResume) != nil }) {
		return nil
	}
	return &loop{Loop: natural, index: index, back: back, own: seq.Set(slices.Concat(natural.Blocks, failures))}
}

func (p *plan) rewrite() {
	if !p.serial {
		p.freeReductions()
		p.freeSimdLoops()
	}
	widenCounters(p.f)
	for _, l := range p.loops {
		l.markChunks()
	}
	for _, l := range p.loops {
		l.spawn()
	}
	for _, guard := range p.guards {
		guard.ReplaceWith(ssa.True)
	}
	marked := func(in *ssa.Instr) bool { return in.Op == ssa.OpAlloca || in.Op.IsTerminator() && in.LoopID() != nil }
	for _, in := range seq.Filter(p.f.Instrs(), marked) {
		if in.Meta = in.Meta.Without(partials); in.Op != ssa.OpAlloca {
			in.Meta = in.Meta.With("llvm.loop", code.KeepProperties(in.LoopID(), func(name string) bool {
				return name != worksharing && name != chunked && name != chunk
			}))
		}
	}
}

// markChunks says that the iterations of a reduction's chunks are independent, unless they share a variable in memory.
func (l *loop) markChunks() {
	for inner := range l.Nest() {
		if isChunk(inner) && len(l.variables) == 0 {
			emit.Independent.Put(inner)
		}
	}
}

func (l *loop) spawn() {
	f := l.Header.Func()
	for _, phi := range l.unset {
		phi.ReplaceWith(ssa.Undef(phi.Type()))
	}
	latch, exit, count := l.back.Block(), l.back.Targets()[1], l.back.Arg(0).(*ssa.Instr).Arg(1)
	preheader := l.Header.Preds()[1-slices.Index(l.Header.Preds(), latch)]
	frame, results := task.FrameOf(preheader), l.results()
	id := l.back.LoopID()
	w := code.At(ssa.AtEnd(preheader))
	w.Loc = loops.Of(f).Innermost(l.Header).Loc()
	preheader.Terminator().Erase()
	l.back.Erase()
	var slots []*ssa.Instr
	w.Parallel(count, func(index ssa.Value) {
		entry := w.Br(l.Header)
		for _, v := range l.variables {
			l.adopt(v, entry)
		}
		w.MoveToEnd(latch)
		if len(results) > 0 {
			w.If(w.Compare(ssa.EQ, index, w.Sub(count, code.I64(1))), func() {
				for _, result := range results {
					slots = append(slots, newVariable(frame, result.Type(), "last"))
					w.Store(result.Instr, slots[len(slots)-1])
				}
			}, nil)
		}
		l.index.ReplaceWith(index)
	})
	// Unlike the planner's own loops, this one is open to it.
	back := w.Block().Preds()[0].Preds()[0].Terminator()
	back.Meta = back.Meta.With("llvm.loop", id)
	exit.RenameIncoming(latch, w.Block())
	for i, result := range results {
		last := w.Load(result.Type(), slots[i])
		for _, use := range result.uses {
			use.User.SetArg(use.Index, last)
		}
	}
	w.Br(exit)
	l.forgetAfter(w.Block())
}

// A result is a value of the last iteration that is used after the loop.
type result struct {
	*ssa.Instr
	uses []ssa.Use
}

func (l *loop) results() (results []result) {
	for in := range l.Instrs() {
		if uses := seq.Keep(in.Uses(), func(use ssa.Use) bool { return !l.own[use.User.Block()] }); len(uses) > 0 {
			results = append(results, result{in, uses})
		}
	}
	return results
}

// adopt moves a variable to the start of the task.
func (l *loop) adopt(v, before *ssa.Instr) {
	for _, marker := range v.Users() {
		if !l.own[marker.Block()] {
			marker.Erase()
		}
	}
	v.MoveBefore(before)
}

// forgetAfter tells the debugger that the values of an iteration are gone after the loop.
func (l *loop) forgetAfter(after *ssa.Block) {
	for _, t := range task.At(after).Children {
		for in := range t.Instrs() {
			for _, r := range in.Records() {
				if !t.Contains(r.Owner().Block()) {
					r.Forget(func(v ssa.Value) bool { return v == ssa.Value(in) })
				}
			}
		}
	}
}
