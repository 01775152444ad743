package dataflow

// This file prepares a copy of a leaf for being cut at its barriers. Afterwards no value is computed on
// one side of a barrier and used on the other: it is computed again, or goes through a variable.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dataflow"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/hpvmir"
	"github.com/weft-compiler/weft/ssa"
)

// maxRecomputed is the depth of an expression that is computed again sooner than kept.
const maxRecomputed = 6

func hasBarriers(n *dataflow.Node) bool {
	return n.Replicated() && n.IsLeaf() && len(hpvmir.Calls(n.Func, hpvmir.Barrier)) > 0
}

// A splitLeaf is a leaf in which each barrier is the edge from a block to one of stops.
type splitLeaf struct {
	*ssa.Func // in no module
	*uniformity
	stops   []*ssa.Block // each has that edge alone
	private []*ssa.Instr // the leaf's own variables that are in memory
	carried []carried
	// lockstep says that uniform branches alone lead to the barriers.
	lockstep bool
}

// A carried is the variable for a value that lives across a barrier.
type carried struct {
	variable *ssa.Instr
	defined  *ssa.Block
	liveAt   []*ssa.Block // among the stops
}

func split(n *dataflow.Node) *splitLeaf {
	s, c := &splitLeaf{Func: n.Module().NewFunc(n.Name, n.Sig)}, ssa.NewCloner()
	s.Attrs, s.Personality = n.Attrs, n.Personality
	for i, p := range n.Params {
		c.Values[p] = s.Params[i]
	}
	c.CloneBlocks(n.ReversePostorder(), s.Func, nil)
	s.isolate()
	s.uniformity = findUniformity(s.Func, n.Inputs)
	s.lockstep = !slices.ContainsFunc(s.stops, func(b *ssa.Block) bool { return s.parted[b] })
	instrs := slices.Collect(s.Instrs())
	for _, in := range instrs { // first, while the expressions are whole
		if len(s.stopsWithin(in)) > 0 && s.recomputable(in, maxRecomputed) {
			s.recomputeAtUses(in)
		}
	}
	for _, in := range instrs {
		if stops := s.stopsWithin(in); len(stops) > 0 {
			s.carry(in, stops)
		}
	}
	return s
}

// isolate finds the stops and the private variables, and gives the result of each invoke a block to start in.
func (s *splitLeaf) isolate() {
	for _, in := range slices.Collect(s.Instrs()) {
		switch {
		case hpvmir.Intrinsic(in) == hpvmir.Barrier:
			s.stops = append(s.stops, ssa.SplitBefore(in))
			in.Erase()
		case in.Op == ssa.OpAlloca:
			s.private = append(s.private, in)
		case in.LifetimeObject() != nil:
			in.Erase()
		case in.Op == ssa.OpInvoke:
			ssa.SplitEdge(in.Block(), 0)
		}
	}
}

// stopsWithin lists the stops at which a value is live.
func (s *splitLeaf) stopsWithin(def *ssa.Instr) []*ssa.Block {
	if def.Op == ssa.OpAlloca {
		return nil
	}
	live := flood.Until((*ssa.Block).Preds, func(b *ssa.Block) bool { return b == def.Block() }, seq.Map(def.Uses(), ssa.Use.Block)...)
	return slices.DeleteFunc(slices.Clone(s.stops), func(b *ssa.Block) bool { return b == def.Block() || !slices.Contains(live, b) })
}

func (s *splitLeaf) recomputable(v ssa.Value, depth int) bool {
	in, ok := v.(*ssa.Instr)
	if !ok || in.Op == ssa.OpAlloca || hpvmir.IsQuery(in) {
		return true
	}
	return depth > 0 && hpvmir.Arithmetic(in) && in.Op != ssa.OpFreeze && !in.Op.MayTrap() && !in.Type().Scalar().IsFloat() &&
		!slices.ContainsFunc(in.Args(), func(arg ssa.Value) bool { return !s.recomputable(arg, depth-1) })
}

func (s *splitLeaf) recomputeAtUses(def *ssa.Instr) {
	for _, use := range slices.Clone(def.Uses()) {
		use.User.SetArg(use.Index, s.recompute(def, ssa.NewCloner(), use.Point()))
	}
}

func (s *splitLeaf) recompute(v ssa.Value, c *ssa.Cloner, at *ssa.Instr) ssa.Value {
	if in, ok := v.(*ssa.Instr); ok && in.Op != ssa.OpAlloca && c.Values[v] == nil {
		for _, arg := range in.Args() {
			s.recompute(arg, c, at)
		}
		again := c.CloneInstr(in, s.Func)
		again.MoveBefore(at)
		s.varying[again] = s.varying[in]
	}
	return c.Value(v)
}

// carry stores a value where it is defined, and loads it in each other block that uses it.
func (s *splitLeaf) carry(def *ssa.Instr, stops []*ssa.Block) {
	variable, varies := atStart(s.Entry()).Alloca(def.Type()), s.varying[def] || !s.lockstep
	loads := map[*ssa.Block]*ssa.Instr{}
	after := def.Next()
	switch def.Op {
	case ssa.OpPhi:
		after = def.Block().InsertionPoint()
	case ssa.OpInvoke:
		after = def.Targets()[0].InsertionPoint()
	}
	for _, use := range slices.Clone(def.Uses()) {
		if b := use.Block(); b != def.Block() && b != after.Block() {
			if loads[b] == nil {
				loads[b] = ssa.Before(b.InsertionPoint()).Load(def.Type(), variable)
				s.varying[loads[b]] = varies
			}
			use.User.SetArg(use.Index, loads[b])
		}
	}
	s.varying[variable], s.varying[ssa.Before(after).Store(def, variable)] = varies, varies
	s.carried = append(s.carried, carried{variable, after.Block(), stops})
}

// phase lists the blocks that run from one of starts up to the next barrier.
func (s *splitLeaf) phase(starts ...*ssa.Block) []*ssa.Block {
	return flood.Until((*ssa.Block).Succs, func(b *ssa.Block) bool { return s.stopAfter(b) != nil }, starts...)
}

// stopAfter returns the stop that a block leads to, or nil if it does not end in a barrier.
func (s *splitLeaf) stopAfter(b *ssa.Block) *ssa.Block {
	if succs := b.Succs(); len(succs) == 1 && slices.Contains(s.stops, succs[0]) {
		return succs[0]
	}
	return nil
}
