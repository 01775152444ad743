package scalar

// Branches around a few harmless instructions give way to selects. The instructions keep their
// flags: a select does not pass on the poison of the arm that it does not pick.

import (
	"cmp"
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// Limits on the work that is done whether or not it is needed.
const (
	maxSpeculated = 4 // instructions of one arm
	maxSelects    = 4
)

func flattenBranches(s *shape) bool {
	return s.each(func(b *ssa.Block) (changed bool) {
		for b.Terminator().Op == ssa.OpCondBr && (joinConditions(b, 0) || joinConditions(b, 1) || s.selectArms(b) || selectBound(b)) {
			changed = true
		}
		return changed
	})
}

// isCheapArm reports whether b has one way in, and a body that may as well run before that.
func isCheapArm(b *ssa.Block) bool {
	size := 0
	for in := b.First(); in != b.Terminator(); in = in.Next() {
		if size++; size > maxSpeculated || !canSpeculate(in) {
			return false
		}
	}
	return len(b.Preds()) == 1
}

// canSpeculate reports whether in can neither trap nor raise a floating-point flag.
func canSpeculate(in *ssa.Instr) bool {
	switch {
	case !isPure(in):
		return false
	case in.Op.MayTrap():
		_, constant := in.Arg(1).(ssa.Int)
		return constant && !is(in.Arg(1), 0) && !is(in.Arg(1), -1)
	case in.Call != nil: // noundef would make poison undefined behaviour
		return len(in.Call.RetAttrs) == 0 && !slices.ContainsFunc(in.Call.ArgAttrs, func(a ssa.Attrs) bool { return len(a) > 0 })
	case in.Op == ssa.OpBitCast, in.Op.Form() == ssa.FormOperands: // these only move bits
		return true
	}
	return !in.Type().Scalar().IsFloat() && !in.Arg(0).Type().Scalar().IsFloat()
}

func hoist(arm *ssa.Block, before *ssa.Instr) {
	for arm.First() != arm.Terminator() {
		arm.First().MoveBefore(before)
	}
}

// selectArms flattens the diamond or triangle that starts at head.
func (s *shape) selectArms(head *ssa.Block) bool {
	br := head.Terminator()
	var from, to [2]*ssa.Block // the last edge of each side
	for i, succ := range head.Succs() {
		from[i], to[i] = head, succ
		if succ.Terminator().Op == ssa.OpBr && isCheapArm(succ) {
			from[i], to[i] = succ, succ.Succs()[0]
		}
	}
	join := to[0]
	if to[1] != join || from[0] == from[1] || s.headers[join] {
		return false
	}
	phis := slices.Collect(join.Phis())
	differing := slices.DeleteFunc(slices.Clone(phis), func(phi *ssa.Instr) bool { return phi.ValueFrom(from[0]) == phi.ValueFrom(from[1]) })
	if len(differing) > maxSelects {
		return false
	}
	arms := slices.DeleteFunc(slices.Clone(from[:]), func(b *ssa.Block) bool { return b == head })
	for _, arm := range arms {
		hoist(arm, br)
	}
	values := make([]ssa.Value, len(phis))
	for i, phi := range phis {
		if values[i] = phi.ValueFrom(from[0]); slices.Contains(differing, phi) {
			sel := ssa.Before(br).Select(br.Arg(0), values[i], phi.ValueFrom(from[1]))
			sel.Name, sel.Flags, sel.Meta = phi.Name, phi.Flags, br.Meta.Only("prof", "unpredictable")
			values[i] = sel
		}
	}
	s.jump(head, head.Succs()[0])
	join.DropIncoming(head)
	head.Terminator().SetTarget(0, join)
	s.fn.EraseBlocks(arms...)
	for i, phi := range phis {
		phi.AddIncoming(values[i], head)
	}
	return true
}

// selectBound makes one load of the two in i < (c ? s->m : s->n), so that the bound can leave its loop.
func selectBound(head *ssa.Block) bool {
	var loads [2]*ssa.Instr
	for i, arm := range head.Succs() {
		load := arm.First()
		if load.Op == ssa.OpGEP {
			load = load.Next()
		}
		if len(arm.Preds()) > 1 || load.Op != ssa.OpLoad || !load.IsPlainAccess() || !load.Type().IsInt() || load.IsFoldable() ||
			load.Next().Op != ssa.OpBr || len(load.Uses()) != 1 || load.Address().Type() != ssa.Ptr {
			return false
		}
		loads[i] = load
	}
	phi, br := loads[0].Uses()[0].User, head.Terminator()
	if phi.Op != ssa.OpPhi || phi != loads[1].Uses()[0].User || len(phi.Args()) != 2 || !feedsLoopTest(phi) ||
		loads[0].Block().Succs()[0] != phi.Block() || loads[1].Block().Succs()[0] != phi.Block() {
		return false
	}
	for _, load := range loads {
		if address := load.Block().First(); address != load {
			address.MoveBefore(br)
		}
	}
	b := ssa.Before(br)
	chosen := b.Load(phi.Type(), b.Select(br.Arg(0), loads[0].Address(), loads[1].Address()))
	chosen.Align = min(loads[0].Align, loads[1].Align)
	chosen.Meta = chosen.Meta.With("tbaa", code.CommonTag(loads[0].Meta.Get("tbaa"), loads[1].Meta.Get("tbaa")))
	for _, load := range loads {
		load.ReplaceWith(chosen)
	}
	return true
}

// feedsLoopTest reports whether a value, or what one operation makes of it, is compared with a phi.
func feedsLoopTest(v *ssa.Instr) bool {
	isPhi := func(other ssa.Value) bool { return other != ssa.Value(v) && ssa.Match(other, ssa.OpPhi) != nil }
	compares := func(in *ssa.Instr) bool { return in.Op == ssa.OpICmp && slices.ContainsFunc(in.Args(), isPhi) }
	return slices.ContainsFunc(slices.Concat(v.Users(), seq.Flat(v.Users(), (*ssa.Instr).Users)), compares)
}

// joinConditions makes one branch out of that of head and that of its successor on one side, if
// they share their other target: a && b on side 0, a || b on side 1.
func joinConditions(head *ssa.Block, side int) bool {
	inner, shared := head.Succs()[side], head.Succs()[1-side]
	first, second := head.Terminator(), inner.Terminator()
	if second.Op != ssa.OpCondBr || !isCheapArm(inner) {
		return false
	}
	at := slices.Index(inner.Succs(), shared)
	if at < 0 || inner.Succs()[1-at] == shared || !phisAgree(shared, inner, head) || !metadataAgrees(first, second) {
		return false
	}
	hoist(inner, first)
	b, cond := ssa.Before(first), second.Arg(0)
	if at == side {
		cond = not(b, cond)
	}
	if side == 0 {
		first.SetArg(0, b.Select(first.Arg(0), cond, ssa.False))
	} else {
		first.SetArg(0, b.Select(first.Arg(0), ssa.True, cond))
	}
	first.Meta = first.Meta.With(loopID, cmp.Or(first.Meta.Get(loopID), second.Meta.Get(loopID)))
	bypass(head, side, inner.Succs()[1-at])
	head.Func().EraseBlocks(inner)
	return true
}

// metadataAgrees reports whether one branch can say all that two do.
func metadataAgrees(x, y *ssa.Instr) bool {
	a, b := x.Meta.Get(loopID), y.Meta.Get(loopID)
	return (a == nil || b == nil || a == b) && x.Meta.Get("prof") == nil && y.Meta.Get("prof") == nil
}
