package rounding

// A test can make a constant of any value: LLVM puts 2 for e in all that the first arm of if (e == 2)
// dominates. It does so too for the cases of a switch, and after an assumption.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/internal/ir/logic"
	"github.com/weft-compiler/weft/ssa"
)

// An equality is a link in the list of those that hold in a block, latest first.
type equality struct {
	frame   *frame
	subject ssa.Value
	places  []place // that the subject was loaded from, if any
	to      value
	limit   *limit // if set, the subject is only known to be on one side of it
	next    *equality
}

// A limit is the least or the greatest value of an integer.
type limit struct {
	value int64
	lower bool
}

// maxEqualities is how many of the latest are consulted.
const maxEqualities = 32

// assumeIn makes the equalities of a block the current ones. Its dominator has been run.
func (r *runner) assumeIn(f *frame, b *ssa.Block) {
	if r.equal = f.equalAtEntry; b != f.fn.Entry() {
		r.equal = f.equal[dom.Of(f.fn).Idom(b)]
	}
	if len(b.Preds()) != 1 {
		return
	}
	switch branch := b.Preds()[0].Terminator(); branch.Op {
	case ssa.OpCondBr:
		r.assume(f, branch.Arg(0), branch.Targets()[0] == b)
	case ssa.OpSwitch:
		if i := slices.Index(branch.Targets(), b); i > 0 {
			r.equate(f, branch.Arg(0), branch.Arg(i))
		}
	}
}

// assume adds the equalities that follow from the outcome of a condition.
func (r *runner) assume(f *frame, cond ssa.Value, holds bool) {
	logic.Implied(cond, holds, func(in *ssa.Instr, holds bool) {
		if holds && (in.Pred == ssa.EQ || in.Pred == "oeq") || !holds && (in.Pred == ssa.NE || in.Pred == "une") {
			r.equate(f, in.Arg(0), in.Arg(1))
			r.equate(f, in.Arg(1), in.Arg(0))
		}
		r.confine(f, in, holds)
	})
}

// confine notes the limit that a comparison sets, and an equality if that meets the opposite limit.
func (r *runner) confine(f *frame, test *ssa.Instr, holds bool) {
	bound, ok := test.Arg(1).(ssa.Int)
	pred := test.Pred
	if !holds {
		pred = pred.Negated()
	}
	if !ok || !isNumber(bound) || !pred.Signed() && !pred.Unsigned() {
		return
	}
	l := limit{bound.Int64(), pred[1] == 'g'}
	switch strict := pred[2] == 't'; {
	case strict && l.lower:
		l.value++
	case strict:
		l.value--
	}
	for e, n := r.equal, 0; e != nil && n < maxEqualities; e, n = e.next, n+1 {
		if e.limit != nil && e.frame == f && e.subject == test.Arg(0) && *e.limit == (limit{l.value, !l.lower}) {
			r.equate(f, test.Arg(0), ssa.ConstInt(bound.Type(), l.value))
			return
		}
	}
	r.equal = &equality{frame: f, subject: test.Arg(0), limit: &l, next: r.equal}
}

func (r *runner) equate(f *frame, subject, other ssa.Value) {
	to := r.valueOf(f, other)
	// Zeros of both signs compare equal, so such a test tells LLVM nothing.
	if ssa.IsConst(subject) || !to.constant() || other.Type().IsFloat() && !to.any(isNonZero) {
		return
	}
	e := &equality{frame: f, subject: subject, to: to, next: r.equal}
	if in, ok := subject.(*ssa.Instr); ok && in.Op.Form() == ssa.FormCast && widens(in) {
		r.equate(f, in.Arg(0), other)
		e.next = r.equal
	} else if ok && in.Op == ssa.OpLoad {
		e.places = r.valueOf(f, in.Address()).places
	}
	e.to = converted(to, subject.Type())
	r.equal = e
}

func widens(cast *ssa.Instr) bool {
	return cast.Op == ssa.OpSExt || cast.Op == ssa.OpZExt || cast.Op == ssa.OpFPExt || cast.Op == ssa.OpSIToFP || cast.Op == ssa.OpUIToFP
}

// converted returns the same numbers in another type.
func converted(v value, t *ssa.Type) value {
	result := value{many: v.many, origin: v.origin}
	for _, n := range v.numbers {
		switch {
		case n.Type() == t:
			result.add(n)
		case isReal(t):
			result.add(ssa.ConstFloat(t, round(t, number(n))))
		case t.IsInt() && t.Bits <= 64:
			result.add(ssa.ConstInt(t, int64(number(n))))
		default:
			result.add(nil)
		}
	}
	return result
}

// operand is valueOf with the equalities that hold. LLVM may move a conversion down past a test.
func (r *runner) operand(f *frame, v ssa.Value) value {
	result := r.valueOf(f, v)
	if r.equal == nil {
		return result
	}
	source := v
	if in, ok := v.(*ssa.Instr); ok && widens(in) {
		source = in.Arg(0)
	}
	r.addEqual(f, &result, v.Type(), func(e *equality) bool { return e.frame == f && (e.subject == v || e.subject == source) })
	return result
}

// addEqual adds to a value the constants of the equalities that concern it.
func (r *runner) addEqual(f *frame, v *value, t *ssa.Type, concerns func(*equality) bool) {
	for e, n := r.equal, 0; e != nil && n < maxEqualities; e, n = e.next, n+1 {
		if e.limit == nil && concerns(e) {
			v.include(converted(e.to, t))
			v.origin = f.step(nil, originsOf(*v, e.to))
		}
	}
}
