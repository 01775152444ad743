package vectorize

// A loop whose iterations depend on each other may still start each with work that no other affects. That head runs in
// lanes. Then the lanes that come to the tail, which has all stores and carried variables, run it one by one:
//
//	for (j...)                                for (j...; j += 4) {
//	  if (distance(i, j) < r)            →      near[0:4] = distance(i, j:4) < r;
//	    list[count++] = j;                      for (k in the lanes with near[k]) list[count++] = j + k;
//	                                          }
//
// No check is made, so it must be known that the head reads nothing that the tail writes.

import (
	"errors"
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

type tail struct {
	// start is the block that the head and the tail share. It dominates all that must keep its order.
	start  *ssa.Block
	blocks []*ssa.Block        // from there to the latch
	head   map[*ssa.Block]bool // those that lead there, itself too
	has    map[*ssa.Instr]bool
	// inputs are the head's values that it takes from the lanes.
	inputs []ssa.Value
}

var errNoHead = errors.New("it has no part that is free of the other iterations")

// inHead reports whether the lanes may run an instruction together.
func (p *plan) inHead(in *ssa.Instr) bool {
	return p.tail == nil || p.tail.head[in.Block()] && !p.tail.has[in]
}

func (p *plan) headHas(b *ssa.Block) bool { return p.tail == nil || p.tail.head[b] }

// findTail takes every variable but the inductions for one that the tail carries.
func (p *plan) findTail() error {
	l, tree, forest := p.Loop.Loop, dom.Of(p.Header.Func()), loops.Of(p.Header.Func())
	p.Accumulators = nil
	for phi := range l.Header.Phis() {
		if !slices.ContainsFunc(p.Inductions, func(i depend.Induction) bool { return i.Phi == phi }) {
			p.Accumulators = append(p.Accumulators, depend.Accumulator{Phi: phi})
		}
	}
	ordered := p.mustKeepOrder()
	start := l.Latch()
	if i := slices.IndexFunc(ordered, func(in *ssa.Instr) bool { return in.Op != ssa.OpPhi }); i >= 0 {
		start = ordered[i].Block()
	}
	escapes := func(in *ssa.Instr) bool { return in.Op != ssa.OpPhi && !tree.Dominates(start, in.Block()) }
	for forest.Innermost(start) != l || slices.ContainsFunc(ordered, escapes) {
		start = tree.Idom(start)
	}
	after := seq.Set(flood.Until((*ssa.Block).Succs, func(b *ssa.Block) bool { return b == l.Latch() || !l.Contains(b) }, start))
	t := &tail{
		start: start, blocks: seq.Keep(l.Blocks, func(b *ssa.Block) bool { return after[b] }), has: map[*ssa.Instr]bool{},
		head: seq.Set(flood.Until((*ssa.Block).Preds, func(b *ssa.Block) bool { return b == l.Header }, start)),
	}
	p.tail = t
	for in := range ssa.InstrsOf(t.blocks) {
		waits := slices.Contains(ordered, in) || p.locals[in] != nil && len(t.has) > 0 ||
			slices.ContainsFunc(in.Args(), func(v ssa.Value) bool { return p.Defines(v) && t.has[v.(*ssa.Instr)] })
		if in.Block() != start || in.Op.IsTerminator() || in.Op != ssa.OpPhi && waits {
			t.has[in] = true
		}
	}
	if slices.ContainsFunc(ordered, func(in *ssa.Instr) bool { return p.inHead(in) && (in.Op != ssa.OpPhi || in.Block() != l.Header) }) ||
		slices.ContainsFunc(p.Accumulators, func(acc depend.Accumulator) bool { return !t.passesBy(acc.Phi, l.Latch(), acc.Phi, tree) }) ||
		seq.Any(ssa.InstrsOf(t.blocks), func(in *ssa.Instr) bool { return t.has[in] && p.locals[in] != nil && in.Calls("llvm.memset") }) {
		return errNoHead
	}
	// The lanes that skip the tail run nothing after the head, so no call may be there that sets errno.
	skipped := func(in *ssa.Instr) bool {
		return p.setsErrno(in) && !p.inHead(in) && !tree.Dominates(start, in.Block())
	}
	if p.touchesErrno() || seq.Any(p.Instrs(), skipped) {
		return errNoHead
	}
	p.findInputs(forest)
	return nil
}

// mustKeepOrder lists the stores, what may read them, and all that is computed from a carried variable.
func (p *plan) mustKeepOrder() []*ssa.Instr {
	carried := seq.Map(p.Accumulators, func(acc depend.Accumulator) *ssa.Instr { return acc.Phi })
	computed := seq.Set(flood.Until((*ssa.Instr).Users, func(in *ssa.Instr) bool { return !p.Defines(in) }, carried...))
	stores := seq.Any(p.Instrs(), func(in *ssa.Instr) bool { return in.Op == ssa.OpStore && p.locals[in] == nil })
	return seq.Filter(p.Instrs(), func(in *ssa.Instr) bool {
		return computed[in] || p.locals[in] == nil && (in.Op == ssa.OpStore || in.Op == ssa.OpLoad && p.overwritten(in, p.Loop.Loop) ||
			in.Call != nil && stores && p.Scope.Alias.Effects(in).Access() != 0)
	})
}

// touchesErrno reports whether a call sets errno, which the lanes do out of turn, while an access that stays in place may be to that.
func (p *plan) touchesErrno() bool {
	return seq.Any(p.Instrs(), p.setsErrno) && seq.Any(p.Instrs(), func(in *ssa.Instr) bool {
		return in.Address() != nil && !p.Moves(in.Address()) && p.Scope.Alias.MayBeErrno(alias.LocationOf(in))
	})
}

func (p *plan) setsErrno(in *ssa.Instr) bool {
	return in.Call != nil && p.Scope.Alias.Effects(in).Errno
}

// computes reports whether the head has work of the kind that lanes are for: a loop, or floating-point arithmetic.
func (p *plan) computes() bool {
	return seq.Any(p.Instrs(), func(in *ssa.Instr) bool {
		return p.needed[in] && p.varying[in] && (p.loopOf(in.Block()) != p.Loop.Loop || alias.Rounds(in) && in.Op.Form() != ssa.FormCast)
	})
}

// passesBy reports whether what a phi takes from a block is still a carried variable, for the lanes that skip the tail.
func (t *tail) passesBy(phi *ssa.Instr, from *ssa.Block, carried *ssa.Instr, tree *dom.Tree) bool {
	v := phi.ValueFrom(from)
	if tree.Dominates(t.start, from) || v == ssa.Value(carried) {
		return true
	}
	join := ssa.Match(v, ssa.OpPhi)
	return join != nil && t.has[join] && loops.Of(from.Func()).Innermost(join.Block()).Header == carried.Block() &&
		!slices.ContainsFunc(join.Incoming(), func(pred *ssa.Block) bool { return !t.passesBy(join, pred, carried, tree) })
}

// isRepeated reports whether the tail computes a value of the head's again, which for an address is cheaper than to pass it.
func (p *plan) isRepeated(in *ssa.Instr, forest *loops.Forest) bool {
	return forest.Innermost(in.Block()) == p.Loop.Loop && ssa.Match(in, ssa.OpGEP, ssa.OpSExt, ssa.OpZExt, ssa.OpAdd, ssa.OpMul) != nil
}

func (p *plan) findInputs(forest *loops.Forest) {
	t := p.tail
	var used []ssa.Value
	for in := range ssa.InstrsOf(t.blocks) {
		for i, v := range in.Args() {
			if t.has[in] && (in.Op != ssa.OpPhi || slices.Contains(t.blocks, in.Incoming()[i])) {
				used = append(used, v)
			}
		}
	}
	for _, acc := range p.Accumulators {
		used = append(used, acc.Phi.ValueFrom(p.Latch()))
	}
	flood.From(func(v ssa.Value) []ssa.Value {
		switch in, _ := v.(*ssa.Instr); {
		case !p.Defines(v), t.has[in], in.Op == ssa.OpPhi && in.Block() == p.Header:
		case p.isRepeated(in, forest):
			return in.Args()
		default:
			t.inputs = seq.Add(t.inputs, v)
		}
		return nil
	}, used...)
}

// tailCycles estimates one run of the tail's part of a loop.
func (p *plan) tailCycles(l *loops.Loop) (cycles float64) {
	for in := range l.Instrs() {
		if issue, _ := p.model.Scalar(in); p.tail.has[in] && p.loopOf(in.Block()) == l {
			cycles += issue
		}
	}
	for _, child := range l.Children {
		cycles += p.tripsOf(child) * p.tailCycles(child)
	}
	return cycles
}

// runTail takes the carried variables through the lanes that have come to it.
func (w *widener) runTail(totals map[*ssa.Instr]*variable) {
	e, t, first := w.e, w.tail, w.e.Counters[w.counter()]
	reached := w.flatten(w.blocks[t.start])
	e.If(w.anyOf(reached), func() {
		rows := map[ssa.Value]row{}
		for _, v := range t.inputs {
			switch x := w.value(v); {
			case isVector(x) && v.Type() == ssa.I1:
				rows[v] = w.spill(e.Emit(ssa.OpZExt, w.vectorOf(ssa.I8), x))
			case isVector(x):
				rows[v] = w.spill(x)
			}
		}
		w.eachOf(w.bits(reached), func(k ssa.Value) {
			c := ssa.NewCloner()
			e.Counters[w.counter()] = e.Add(first, k)
			for _, induction := range w.Inductions {
				c.Values[induction.Phi] = e.Expr(induction.Value, induction.Phi.Type())
			}
			for _, acc := range w.Accumulators {
				c.Values[acc.Phi] = totals[acc.Phi].get()
			}
			for _, v := range t.inputs {
				c.Values[v] = w.value(v)
				if spilt, varies := rows[v]; varies && v.Type() == ssa.I1 {
					c.Values[v] = e.Emit(ssa.OpTrunc, ssa.I1, spilt.lane(k))
				} else if varies {
					c.Values[v] = spilt.lane(k)
				}
			}
			w.copyTail(c, k)
			for _, acc := range w.Accumulators {
				totals[acc.Phi].set(c.Value(acc.Phi.ValueFrom(w.Latch())))
			}
		})
	}, nil)
	e.Counters[w.counter()] = first
}

// copyTail writes it for lane k, given a cloner that has its inputs and the phis of the header.
func (w *widener) copyTail(c *ssa.Cloner, k ssa.Value) {
	e, t := w.e, w.tail
	missing := func(v ssa.Value) bool { return w.Defines(v) && c.Values[v] == nil }
	for in := range w.Instrs() { // what is left unused goes with the dead code
		if w.inHead(in) && c.Values[in] == nil && w.isRepeated(in, w.forest) && !slices.ContainsFunc(in.Args(), missing) {
			e.Insert(c.CloneInstr(in, e.Func()))
		}
	}
	for in := range ssa.InstrsOf(t.blocks) {
		if c.Values[in] == nil && (!t.has[in] || in.LifetimeObject() != nil) {
			c.Values[in] = ssa.True // any value leaves it out
		}
	}
	end := e.NewBlock("")
	copies := c.CloneBlocks(t.blocks, e.Func(), e.Block())
	e.Br(copies[0])
	if test := w.Count.Exit.From; test != w.Latch() && slices.Contains(t.blocks, test) {
		code.BranchTo(c.Block(test), c.Block(w.Count.Stay))
	}
	c.Block(w.Latch()).Terminator().Erase()
	ssa.AtEnd(c.Block(w.Latch())).Br(end)
	for in := range ssa.InstrsOf(t.blocks) {
		switch copied, _ := c.Value(in).(*ssa.Instr); {
		case !t.has[in]:
		case in.Op == ssa.OpPhi:
			for i, from := range slices.Backward(in.Incoming()) {
				if !slices.Contains(t.blocks, from) {
					copied.RemoveIncoming(i)
				}
			}
		case w.locals[in] != nil && in.Address() != nil:
			copied.SetArg(len(in.Args())-1, w.placeInLane(w.locals[in], copied, k))
		}
	}
	for _, inner := range w.Children {
		if !t.head[inner.Header] && slices.Contains(t.blocks, inner.Header) {
			c.Block(inner.Latch()).Terminator().AddLoopProperties(emit.Settled.Property())
		}
	}
	e.MoveToEnd(end)
}
