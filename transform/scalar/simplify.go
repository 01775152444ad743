package scalar

import (
	"slices"

	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/flow"
)

// simplify folds and rewrites instructions until none changes. Whatever changes puts its users and
// its operands back on the list, so that what falls out of use is erased on the way.
func simplify(f *ssa.Func) {
	blocks := flow.Prune(f)
	for again := true; again; again = flow.RemoveRedundantPhis(f) {
		s := simplifier{work: make([]*ssa.Instr, 0, f.NumInstrIDs())}
		for in := range ssa.InstrsOf(blocks) {
			s.push(in)
		}
		for i := 0; i < len(s.work); i++ {
			if in := s.work[i]; in.Block() != nil {
				s.queued[in.ID()] = false
				s.visit(in)
			}
		}
	}
}

type simplifier struct {
	work   []*ssa.Instr
	queued []bool // by id
}

func (s *simplifier) push(v ssa.Value) {
	in, ok := v.(*ssa.Instr)
	if !ok {
		return
	}
	for len(s.queued) <= in.ID() {
		s.queued = append(s.queued, false)
	}
	if !s.queued[in.ID()] {
		s.work, s.queued[in.ID()] = append(s.work, in), true
	}
}

func (s *simplifier) visit(in *ssa.Instr) {
	var few [4]ssa.Value
	operands := append(few[:0], in.Args()...)
	if len(in.Uses()) == 0 && (isPure(in) || in.Op == ssa.OpPhi) {
		in.Erase()
		s.release(operands)
		return
	}
	result := Fold(in)
	if result == nil {
		result = rewrite(in)
	}
	if result == nil {
		return
	}
	s.push(result)
	for _, u := range in.Uses() {
		if s.push(u.User); u.User.Op == ssa.OpPtrToInt { // a distance may have come to light
			for _, user := range u.User.Users() {
				s.push(user)
			}
		}
	}
	if result != ssa.Value(in) {
		in.ReplaceWith(result)
	}
	s.release(operands)
}

// release takes values that have lost a use: they may be dead, or free for their last user to change.
func (s *simplifier) release(values []ssa.Value) {
	for _, v := range values {
		if uses := ssa.UsesOf(v); len(uses) == 0 {
			s.push(v)
		} else if len(uses) == 1 {
			s.push(uses[0].User)
		}
	}
}

// rewrite returns a simpler instruction: a new one, or in itself after a change. Else it gives nil.
func rewrite(in *ssa.Instr) ssa.Value {
	switch {
	case (in.Op.Commutes() || in.Op == ssa.OpICmp) && !in.Type().Scalar().IsFloat() && ssa.IsConst(in.Arg(0)) && !ssa.IsConst(in.Arg(1)):
		swapArgs(in, 0, 1)
		in.Pred = in.Pred.Swapped()
		return in
	case (in.Op == ssa.OpCondBr || in.Op == ssa.OpSelect) && negated(in.Arg(0)) != nil:
		return invert(in)
	case in.Op == ssa.OpSelect && in.Arg(1) == ssa.Value(ssa.False) && in.Arg(2) == ssa.Value(ssa.True):
		return not(ssa.Before(in), in.Arg(0))
	case in.Op == ssa.OpSelect:
		return asExtreme(in)
	case in.Op == ssa.OpICmp:
		if cond, _, _ := asChoice(in); cond != nil { // Fold takes the other three outcomes
			return not(ssa.Before(in), cond)
		}
	case in.Op == ssa.OpPhi:
		return joinEnds(in)
	case in.Op == ssa.OpSub:
		return distance(in)
	case in.Op == ssa.OpXor:
		if compare := ssa.Match(negated(in), ssa.OpICmp); compare != nil && len(compare.Uses()) == 1 {
			opposite := ssa.Before(in).Compare(compare.Pred.Negated(), compare.Arg(0), compare.Arg(1))
			opposite.Flags = compare.Flags
			return opposite
		}
	case in.Op == ssa.OpTrunc, in.Op == ssa.OpZExt, in.Op == ssa.OpSExt:
		return joinCasts(in)
	case in.Op == ssa.OpCall && in.Calls("llvm.expect") && len(in.CallArgs()) == 2:
		weighBranches(in)
		return in.Arg(0)
	}
	return nil
}

func swapArgs(in *ssa.Instr, i, j int) {
	x, y := in.Arg(i), in.Arg(j)
	in.SetArg(i, y)
	in.SetArg(j, x)
}

// invert makes a branch or select on ~c one on c.
func invert(in *ssa.Instr) ssa.Value {
	in.SetArg(0, negated(in.Arg(0)))
	if in.Op == ssa.OpSelect {
		swapArgs(in, 1, 2)
	} else {
		then, otherwise := in.Targets()[0], in.Targets()[1]
		in.SetTarget(0, otherwise)
		in.SetTarget(1, then)
	}
	if weights := in.Meta.Get("prof"); weights != nil && len(weights.Fields) > 2 {
		fields := slices.Clone(weights.Fields)
		slices.Reverse(fields[len(fields)-2:])
		in.Meta = in.Meta.With("prof", &ssa.Node{Fields: fields})
	}
	return in
}

// joinCasts makes one change of width out of two.
func joinCasts(outer *ssa.Instr) ssa.Value {
	inner := extension(outer.Arg(0))
	if outer.Op == ssa.OpTrunc && inner == nil {
		inner = ssa.Match(outer.Arg(0), ssa.OpTrunc)
	}
	if inner == nil || outer.Op == ssa.OpZExt && inner.Op == ssa.OpSExt {
		return nil
	}
	switch x := inner.Arg(0); {
	case inner.Op == ssa.OpTrunc:
		outer.Flags &= inner.Flags
	case x.Type().Scalar().Bits > outer.Type().Scalar().Bits:
		outer.Flags = 0
	default:
		outer.Op, outer.Flags = inner.Op, inner.Flags
	}
	outer.SetArg(0, inner.Arg(0))
	return outer
}

// asExtreme turns a < b ? a : b and its kin into a minimum or maximum.
func asExtreme(sel *ssa.Instr) ssa.Value {
	compare, x, y := ssa.Match(sel.Arg(0), ssa.OpICmp), sel.Arg(1), sel.Arg(2)
	if compare == nil || !x.Type().IsInt() || x.Type() == ssa.I1 || compare.Pred == ssa.EQ || compare.Pred == ssa.NE {
		return nil
	}
	a, b, p := compare.Arg(0), compare.Arg(1), compare.Pred
	signed := p.Signed()
	// C compares narrow values as int.
	if l, r := extension(a), extension(b); a.Type() != x.Type() && l != nil && r != nil && l.Op == r.Op {
		a, b, signed = l.Arg(0), r.Arg(0), signed && l.Op == ssa.OpSExt
	}
	if a == y && b == x {
		p = p.Swapped()
	} else if a != x || b != y {
		return nil
	}
	sign, kind := "u", "max"
	if signed {
		sign = "s"
	}
	if holds(p, ssa.Zero(ssa.I8).(ssa.Int), ssa.ConstInt(ssa.I8, 1)) {
		kind = "min"
	}
	extreme := ssa.Before(sel).Math("llvm."+sign+kind, x, y)
	extreme.Name = sel.Name
	return extreme
}

// weighBranches moves the hint of an llvm.expect to the branches that test its result.
func weighBranches(expect *ssa.Instr) {
	weigh := func(cond *ssa.Instr, expected ssa.Value) {
		side := slices.Index([]ssa.Value{ssa.True, ssa.False}, expected)
		for _, u := range cond.Uses() {
			if br := u.User; side >= 0 && br.Op == ssa.OpCondBr && br.Meta.Get("prof") == nil {
				code.Expect(br, side)
			}
		}
	}
	weigh(expect, expect.Arg(1))
	for _, u := range expect.Uses() {
		weigh(u.User, evaluateWith(u.User, expect, expect.Arg(1)))
	}
}
