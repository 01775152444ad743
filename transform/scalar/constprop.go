package scalar

// Sparse conditional constant propagation, after Wegman and Zadeck. It starts from the hope that no
// block runs and no instruction has a value, and gives that up only where it must. So it finds the
// constants that go round a loop, and those that only a dead branch would change.

import (
	"cmp"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/flow"
)

func propagateConstants(c *transform.Context, f *ssa.Func) {
	fold := func(in *ssa.Instr) ssa.Value {
		if in.IsFoldable() {
			return nil
		}
		return cmp.Or(Fold(in), loadConstant(in, func(g *ssa.Global) bool {
			// LLVM may not see the value of a variable that calls are given, or of another source, and rounds by what it sees.
			facts, merged := c.Calls.Global(g), g.Attrs.Has(ssa.UnitAttr) || g.Attrs.Has(ssa.HiddenAttr)
			return facts.ReadOnly && !merged && (isConstant(g) || facts.Unpassed || !in.Type().IsFloat())
		}))
	}
	foldAll(flow.Prune(f), fold)
	s := solve(f)
	for in := range f.Instrs() {
		if n, ok := s.values[in.ID()].(ssa.Int); ok {
			in.ReplaceWith(n)
		}
	}
	foldBranches(shapeOf(f))
	foldAll(flow.Prune(f), fold)
}

type solver struct {
	values  []ssa.Value // by id: nil so far, then an integer, at last the instruction itself
	reached []bool      // by block id
	taken   map[loops.Edge]bool
	edges   []loops.Edge // newly taken
	changed []*ssa.Instr
}

func solve(f *ssa.Func) *solver {
	s := &solver{values: make([]ssa.Value, f.NumInstrIDs()), reached: make([]bool, f.NumBlockIDs()), taken: map[loops.Edge]bool{}}
	s.enter(loops.Edge{To: f.Entry()})
	for len(s.edges)+len(s.changed) > 0 {
		if len(s.changed) == 0 {
			s.enter(seq.Pop(&s.edges))
			continue
		}
		for _, u := range seq.Pop(&s.changed).Uses() {
			if user := u.User; user.Op != ssa.OpPhi && s.reached[user.Block().ID()] {
				s.visit(user)
			} else if user.Op == ssa.OpPhi && s.taken[loops.Edge{From: u.Block(), To: user.Block()}] {
				s.meet(user, s.valueOf(user.Arg(u.Index)))
			}
		}
	}
	return s
}

func (s *solver) valueOf(v ssa.Value) ssa.Value {
	if in, ok := v.(*ssa.Instr); ok {
		return s.values[in.ID()]
	}
	return v
}

// meet notes that in can be v.
func (s *solver) meet(in *ssa.Instr, v ssa.Value) {
	old := s.values[in.ID()]
	if v == nil || v == old || old == ssa.Value(in) {
		return
	}
	// A parallel loop keeps its index, and so its form, even if it runs just once.
	isIndex := in.Op == ssa.OpPhi && in.Block().Terminator().Op == ssa.OpDetach
	if _, constant := v.(ssa.Int); !constant || old != nil || isIndex {
		v = in
	}
	s.values[in.ID()], s.changed = v, append(s.changed, in)
}

func (s *solver) take(from, to *ssa.Block) {
	if e := (loops.Edge{From: from, To: to}); !s.taken[e] {
		s.taken[e], s.edges = true, append(s.edges, e)
	}
}

func (s *solver) enter(e loops.Edge) {
	for phi := range e.To.Phis() {
		s.meet(phi, s.valueOf(phi.ValueFrom(e.From)))
	}
	if s.reached[e.To.ID()] {
		return
	}
	s.reached[e.To.ID()] = true
	for in := range e.To.Instrs() {
		if in.Op != ssa.OpPhi {
			s.visit(in)
		}
	}
}

// visit takes an instruction of a reached block. Its operands dominate it, and so all have values.
func (s *solver) visit(in *ssa.Instr) {
	switch {
	case in.Op.IsTerminator():
		s.meet(in, in)
		if target := code.DecidedTarget(in, s.valueOf); target != nil {
			s.take(in.Block(), target)
			return
		}
		for _, target := range in.Targets() {
			s.take(in.Block(), target)
		}
	case in.Op == ssa.OpSelect:
		cond := s.valueOf(in.Arg(0))
		if cond != ssa.Value(ssa.False) {
			s.meet(in, s.valueOf(in.Arg(1)))
		}
		if cond != ssa.Value(ssa.True) {
			s.meet(in, s.valueOf(in.Arg(2)))
		}
	default:
		s.meet(in, cmp.Or(Evaluate(in, s.valueOf), ssa.Value(in)))
	}
}
