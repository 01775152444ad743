package vectorize

// The blocks of a loop's body are written one after another, in reverse postorder, each for the lanes
// that get there, and a phi becomes a choice by the lanes of its edges. A block is skipped if no lane
// runs it, unless it is short and harmless. So a uniform load, division or call always has a lane that
// asked for it. An inner loop stays a loop, and goes round until its last lane has left.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// A level is what a loop has while it is being written.
type level struct {
	*loops.Loop
	entering ssa.Value  // the mask on entry
	done     *ssa.Block // where it ends; nil for the root
	// results holds each value that is used after the loop, as each lane last computed it.
	results map[*ssa.Instr]*variable
	// left holds who took each exit: a mask if the loop is divergent, and else an i1.
	left map[loops.Edge]*variable
	// kept holds the value of each load that is kept, and loaded the lanes that have those of a block.
	kept   map[*ssa.Instr]*variable
	loaded map[*ssa.Block]*variable
}

// body writes one iteration of the current loop, whose header's phis have their values.
func (w *widener) body(mask ssa.Value) {
	l := w.level
	for _, b := range l.Blocks {
		switch inner := w.loopOf(b); {
		case !w.headHas(b):
		case b == l.Header:
			w.block(b, running(mask))
		case inner == l.Loop:
			w.block(b, w.arriving(b))
		case inner.Header == b && inner.Parent == l.Loop:
			w.innerLoop(inner)
		}
	}
}

func (w *widener) incoming(b *ssa.Block, preds []*ssa.Block) []lanes {
	return seq.Map(preds, func(pred *ssa.Block) lanes { return w.edges[loops.Edge{From: pred, To: b}] })
}

// sources lists the predecessors of a block that is no header, each once.
func (w *widener) sources(b *ssa.Block) []*ssa.Block {
	return slices.DeleteFunc(slices.Clone(w.Blocks), func(pred *ssa.Block) bool { return !slices.Contains(b.Preds(), pred) })
}

func (w *widener) arriving(b *ssa.Block) lanes {
	at := w.blocks[w.twin[b]]
	if w.twin[b] == nil {
		at = w.union(w.incoming(b, w.sources(b)))
	}
	if w.onSpine(b) {
		return w.remaining(at)
	}
	return at
}

// remaining is given all the lanes that are still in the loop, and ends it if there are none.
func (w *widener) remaining(at lanes) lanes {
	l := w.level
	if l.done != nil && at != running(at.mask) {
		next := w.e.NewBlock("")
		w.e.CondBr(w.occupied(at), next, l.done)
		w.e.MoveToEnd(next)
	}
	if w.divergent[l.Loop] {
		return running(at.mask)
	}
	return running(l.entering)
}

func (w *widener) block(b *ssa.Block, at lanes) {
	write := func() {
		w.loadKept(b)
		for in := range b.Instrs() {
			if w.needed[in] && !in.Op.IsTerminator() {
				w.instruction(in)
			}
		}
	}
	if at.on == ssa.Value(ssa.True) && w.harmless(b) {
		w.mask = at.mask
		write()
	} else {
		at = w.unlessEmpty(at, write)
	}
	w.blocks[b] = at
	if w.tail == nil || b != w.tail.start {
		w.branch(b, at)
	}
}

// harmless reports whether it is as well to run b for no lanes as to test for that.
func (p *plan) harmless(b *ssa.Block) bool {
	const short = 8
	size := 0
	for in := range b.Instrs() {
		switch {
		case !p.needed[in], in.Op == ssa.OpPhi, in.Op.IsTerminator():
		case in.Op.IsPure() && !in.Op.MayTrap() && in.Op != ssa.OpFDiv && in.Op != ssa.OpFRem && p.varying[in],
			code.Elementwise(in) != "" && p.varying[in]:
			size++
		case in.Type().IsFloat() || !in.Op.IsPure() || in.Op.MayTrap():
			return false
		}
	}
	return size <= short
}

// unlessEmpty writes code that is skipped if there is none of the lanes.
func (w *widener) unlessEmpty(at lanes, write func()) lanes {
	e, occupied := w.e, w.occupied(at)
	w.mask = at.mask
	if occupied == ssa.Value(ssa.True) {
		write()
		return at
	}
	before, mark := e.Block(), len(w.defined)
	join, then := e.NewBlock(""), e.NewBlock("")
	e.CondBr(occupied, then, join)
	e.MoveToEnd(then)
	write()
	end := e.Block()
	e.Br(join)
	e.MoveToEnd(join)
	for _, in := range w.defined[mark:] {
		phi := e.Phi(w.values[in].Type())
		skipped := ssa.Poison(phi.Type())
		if in.Type().IsFloat() { // any bits may be a NaN that signals
			skipped = ssa.Zero(phi.Type())
		}
		phi.AddIncoming(skipped, before)
		phi.AddIncoming(w.values[in], end)
		w.values[in] = phi
	}
	return lanes{on: occupied, mask: at.mask, some: true}
}

// branch finds the lanes of each edge out of b.
func (w *widener) branch(b *ssa.Block, at lanes) {
	w.e.Loc = b.Terminator().Loc
	succs := w.succs(b)
	for i, succ := range succs {
		if slices.Index(succs, succ) < i {
			continue
		}
		edge, taking := loops.Edge{From: b, To: succ}, at
		if w.branches(b) {
			taking = w.narrow(at, w.leadsTo(b.Terminator(), succ))
		}
		switch left := w.level.left[edge]; {
		case left == nil:
			w.edges[edge] = taking
		case w.divergent[w.level.Loop]:
			left.or(w.flatten(taking))
		default:
			left.set(taking.on)
		}
	}
}

// leadsTo returns the condition under which a branch or a switch goes to one of its targets.
func (w *widener) leadsTo(branch *ssa.Instr, to *ssa.Block) ssa.Value {
	if count := w.evenExit(branch.Block()); count != nil {
		stays := w.e.Compare(ssa.SLT, w.e.Counters[w.Scope.Counter(w.level.Loop)], w.poly(count.Trips))
		if to == count.Stay {
			return stays
		}
		return w.not(stays)
	}
	x, targets := w.value(branch.Arg(0)), branch.Targets()
	if branch.Op == ssa.OpCondBr {
		if to == targets[0] {
			return x
		}
		return w.not(x)
	}
	// The default is taken unless a case leads elsewhere.
	byDefault := to == targets[0]
	matches := ssa.Zero(x.Type().WithScalar(ssa.I1))
	for i := 1; i < len(targets); i++ {
		if label := branch.Arg(i); (targets[i] == to) != byDefault {
			if isVector(x) {
				label = w.splat(label)
			}
			matches = w.e.Binary(ssa.OpOr, 0, matches, w.e.Compare(ssa.EQ, x, label))
		}
	}
	if byDefault {
		return w.not(matches)
	}
	return matches
}

// blend gives each lane the operand of a phi for the edge that it took.
func (w *widener) blend(phi *ssa.Instr) ssa.Value {
	preds := w.sources(phi.Block())
	edges := w.incoming(phi.Block(), preds)
	result := w.operand(phi, phi.ValueFrom(preds[0]))
	for i := 1; i < len(preds); i++ {
		taken := edges[i].on
		switch {
		case oneMask(edges):
		case w.varying[phi]:
			taken = w.flatten(edges[i])
		default:
			taken = w.occupied(edges[i])
		}
		result = w.e.Select(taken, w.operand(phi, phi.ValueFrom(preds[i])), result)
	}
	return result
}

// operand returns v as a vector if its user is one.
func (w *widener) operand(user *ssa.Instr, v ssa.Value) ssa.Value {
	if w.varying[user] {
		return w.vector(v)
	}
	return w.value(v)
}

// define gives an instruction its value in the lanes that are running.
func (w *widener) define(in *ssa.Instr, v ssa.Value) {
	w.values[in], w.defined = v, append(w.defined, in)
	switch result := w.level.results[in]; {
	case result == nil:
	case w.divergent[w.level.Loop]:
		result.set(w.e.Select(w.mask, w.splat(v), result.get()))
	default:
		result.set(v)
	}
}

func (w *widener) innerLoop(loop *loops.Loop) {
	at := w.edges[loops.Edge{From: loop.Preheader(), To: loop.Header}]
	l := w.newLevel(loop, at.mask)
	w.unlessEmpty(at, func() {
		outer, mark := w.level, len(w.defined)
		w.level = l
		w.preparePanels(loop)
		w.goRound()
		w.level, w.defined, w.mask = outer, w.defined[:mark], at.mask
		for in := range loop.Instrs() {
			if result := l.results[in]; result != nil {
				w.define(in, result.get())
			}
		}
	})
	for _, exit := range loop.Exits() {
		if left := l.left[exit].get(); w.divergent[loop] {
			w.edges[exit] = lanes{on: ssa.True, mask: left}
		} else {
			w.edges[exit] = lanes{on: left, mask: at.mask, some: true}
		}
	}
}

func (w *widener) newLevel(loop *loops.Loop, mask ssa.Value) *level {
	l := &level{
		Loop: loop, entering: mask, results: map[*ssa.Instr]*variable{}, left: map[loops.Edge]*variable{},
		kept: map[*ssa.Instr]*variable{}, loaded: map[*ssa.Block]*variable{},
	}
	nobody := ssa.Zero(w.vectorOf(ssa.I1))
	for _, exit := range loop.Exits() {
		if w.divergent[loop] {
			l.left[exit] = w.newVariable(nobody)
		} else {
			l.left[exit] = w.newVariable(ssa.False)
		}
	}
	for _, in := range depend.Results(loop) {
		t := in.Type()
		if !w.uniformAt(in, loop.Preheader()) {
			t = w.vectorOf(t)
		}
		if w.needed[in] {
			l.results[in] = w.newVariable(ssa.Zero(t))
		}
	}
	for in := range loop.Instrs() {
		if b := in.Block(); w.needed[in] && w.accesses[in] != nil && w.accesses[in].kept && w.loopOf(b) == loop {
			l.kept[in] = w.newVariable(ssa.Zero(w.vectorOf(in.Type())))
			if l.loaded[b] == nil {
				l.loaded[b] = w.newVariable(nobody)
			}
		}
	}
	return l
}

// goRound writes the current loop, for at least one lane.
func (w *widener) goRound() {
	e, l := w.e, w.level
	phis := slices.DeleteFunc(slices.Collect(l.Header.Phis()), func(phi *ssa.Instr) bool { return !w.needed[phi] })
	carried := func(from *ssa.Block, counter ssa.Value, at lanes) []ssa.Value {
		values := []ssa.Value{counter, w.flatten(at)}
		for _, phi := range phis {
			values = append(values, w.operand(phi, phi.ValueFrom(from)))
		}
		return values
	}
	initial := carried(l.Preheader(), emit.I64(0), running(l.entering))
	before := e.Block()
	l.done = e.NewBlock("")
	header := e.NewBlock("")
	e.Br(header)
	e.MoveToEnd(header)
	var now []*ssa.Instr
	for i, v := range initial {
		now = append(now, e.Phi(v.Type()))
		now[i].AddIncoming(v, before)
	}
	for i, phi := range phis {
		w.values[phi] = now[2+i]
	}
	e.Counters[w.Scope.Counter(l.Loop)] = now[0]
	if w.divergent[l.Loop] {
		w.body(now[1])
	} else {
		w.body(l.entering)
	}
	again := w.remaining(w.edges[loops.Edge{From: l.Latch(), To: l.Header}])
	for i, v := range carried(l.Latch(), e.Add(now[0], emit.I64(1)), again) {
		now[i].AddIncoming(v, e.Block())
	}
	e.Br(header).AddLoopProperties(emit.Settled.Property(), unrolled())
	e.MoveToEnd(l.done)
}
