package kernel

import (
	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/ssa"
)

// slopes tells how values change with an index.
type slopes struct {
	index     *ssa.Instr
	dependent map[ssa.Value]bool
}

func newSlopes(index *ssa.Instr) *slopes {
	s := &slopes{index, map[ssa.Value]bool{index: true}}
	for work := []*ssa.Instr{index}; len(work) > 0; work = work[1:] {
		for _, use := range work[0].Uses() {
			if !s.dependent[use.User] {
				s.dependent[use.User], work = true, append(work, use.User)
			}
		}
	}
	return s
}

// of guesses by how much v usually grows with each step of the index, if by a constant.
func (s *slopes) of(v ssa.Value) (slope int64, known bool) { return s.within(v, 16) }

func (s *slopes) within(v ssa.Value, depth int) (int64, bool) {
	if !s.dependent[v] {
		return 0, true
	}
	in := v.(*ssa.Instr)
	if in == s.index || depth == 0 {
		return 1, in == s.index
	}
	arg := func(i int) (int64, bool) { return s.within(in.Arg(i), depth-1) }
	switch in.Op {
	case ssa.OpAdd, ssa.OpSub, ssa.OpOr:
		x, xKnown := arg(0)
		y, yKnown := arg(1)
		if in.Op == ssa.OpSub {
			y = -y
		}
		return x + y, xKnown && yKnown
	case ssa.OpMul, ssa.OpShl:
		return s.scaled(in, depth)
	case ssa.OpGEP:
		address, known := in.Block().Func().Module().Layout.AddressOf(in)
		sum, baseKnown := arg(0)
		for _, t := range address.Terms {
			slope, termKnown := s.within(t.Index, depth-1)
			sum, known = sum+slope*t.Scale, known && termKnown
		}
		return sum, known && baseKnown
	case ssa.OpLoad:
		return 0, false
	}
	// A cast, a clamp, a remainder or the start of an inner loop mostly moves as its operand does.
	for i, operand := range in.Args() {
		if s.dependent[operand] && operand.Type() != ssa.I1 &&
			(in.Op != ssa.OpPhi || !dom.Of(in.Block().Func()).Dominates(in.Block(), in.Incoming()[i])) {
			return arg(i)
		}
	}
	return 0, false
}

func (s *slopes) scaled(in *ssa.Instr, depth int) (int64, bool) {
	for i := range 2 {
		factor, constant := in.Arg(1 - i).(ssa.Int)
		if constant && (i == 0 || in.Op == ssa.OpMul) {
			slope, known := s.within(in.Arg(i), depth-1)
			if in.Op == ssa.OpShl {
				return slope << factor.Uint64(), known
			}
			return slope * factor.Int64(), known
		}
	}
	return 0, false
}

func available(v ssa.Value, at *ssa.Instr) bool { return dom.Of(at.Block().Func()).Available(v, at) }
