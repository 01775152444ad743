package depend

// A cilk_for runs with no checks, no reductions and no private copies. So it is advised only where the
// analysis, told to trust the user on one doubt, goes on to the end and needs none of those.

import (
	"errors"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

// A doubt is a reason that the user may know to be groundless. It concerns two accesses, or one call.
type doubt struct {
	*finding.Finding
	premise      string // what the user would have to know
	write, other *Access
	call         *ssa.Instr
}

func (d *doubt) Unwrap() error { return d.Finding }

// mayMeet makes a doubt of a reason about a write and another access.
func mayMeet(reason *finding.Finding, write, other *Access) error {
	return &doubt{Finding: reason, premise: "no two iterations ever meet there", write: write, other: other}
}

// coversPair reports whether the doubt is about these two accesses. d may be nil.
func (d *doubt) coversPair(a, b *Access) bool {
	return d != nil && d.write != nil && (sameAddress(a, d.write) && sameAddress(b, d.other) || sameAddress(b, d.write) && sameAddress(a, d.other))
}

// coversCall reports whether the doubt is about all that a call does. d may be nil.
func (d *doubt) coversCall(in *ssa.Instr) bool { return d != nil && d.call == in }

func sameAddress(a, b *Access) bool {
	return a.Location.Ptr == b.Location.Ptr && (a.Instr == b.Instr || a.Instr.Call == nil && b.Instr.Call == nil)
}

// plausible reports whether the iterations could well be independent. They hardly are if they write
// to one address, update elements as a histogram does, or hand memory to code that nobody has seen.
func (d *doubt) plausible(loop *loops.Loop) bool {
	if d.call != nil {
		return !slices.ContainsFunc(d.call.CallArgs(), func(arg ssa.Value) bool { return arg.Type().IsPtr() })
	}
	for _, a := range []*Access{d.write, d.other} {
		if a.Write && (a.Anywhere || !loop.Moves(a.Location.Ptr) || !a.affine() && isUpdate(a.Instr, loop)) {
			return false
		}
	}
	return true
}

func (a *Access) affine() bool { return a.Base.Invariant() && a.Poly.Known() }

// isUpdate reports whether a store's value is computed from what was at its address.
func isUpdate(store *ssa.Instr, loop *loops.Loop) bool {
	return store.Op == ssa.OpStore && slices.ContainsFunc(loop.Sources(store.Arg(0)), func(in *ssa.Instr) bool {
		return in.Address() == store.Address()
	})
}

// adviseOnDoubt adds the advice to write a cilk_for to a reason that is the loop's only obstacle.
func adviseOnDoubt(reason error, loop *loops.Loop, aa *alias.Analysis) error {
	d, ok := errors.AsType[*doubt](reason)
	if !ok || !d.plausible(loop) {
		return reason
	}
	return finding.New(reason).OrAdvise(adviseCilkFor(&Loop{Loop: loop, trusted: d}, aa, d.premise))
}

// AdviseCilkFor returns the advice to write a loop as a cilk_for if the premise holds, or "" if that
// could change what the loop computes.
func AdviseCilkFor(loop *loops.Loop, aa *alias.Analysis, premise string) string {
	return adviseCilkFor(&Loop{Loop: loop}, aa, premise)
}

func adviseCilkFor(l *Loop, aa *alias.Analysis, premise string) string {
	if !hasCilkForm(l.Loop) {
		return ""
	}
	if _, err := analyse(l, aa); err != nil || len(l.Accumulators)+len(l.Copies) > 0 || !l.stepsEvenly() {
		return ""
	}
	// What weft would have tested at run time is now for the user to know.
	return "if " + strings.Join(append([]string{premise}, l.Conditions()...), ", and ") + ", write the loop as a cilk_for"
}

func (l *Loop) stepsEvenly() bool {
	if len(l.Inductions) != 1 {
		return false
	}
	stride, _ := l.Inductions[0].Value.Poly.Split(l.Scope.Counter(l.Loop))
	return stride.Invariant()
}

// hasCilkForm reports whether the source has a for statement that declares and tests one control
// variable, and whose body assigns only to variables of its own. A variable that is declared outside
// would be shared by a cilk_for, although in SSA form nothing shows that. So this needs debug records.
func hasCilkForm(loop *loops.Loop) bool {
	statement, phis, test := srcname.ForStatement(loop.Loc()), slices.Collect(loop.Header.Phis()), loop.Header.Terminator()
	if statement == nil || len(phis) != 1 || test.Op != ssa.OpCondBr || srcname.ForStatement(test.Loc) != statement ||
		!compares(test.Arg(0), phis[0]) {
		return false
	}
	control, steps := phis[0], 0
	for in := range loop.Instrs() {
		for _, record := range in.Debug() {
			switch {
			case !srcname.Within(record.Loc, loop.Loc()):
				return false
			case record.Variable.Node("scope") == statement && !slices.Contains(record.Values(), ssa.Value(control)):
				steps++
			}
		}
	}
	return steps == 1
}

// compares reports whether a condition compares the variable itself, widened or not.
func compares(condition ssa.Value, variable *ssa.Instr) bool {
	test, ok := condition.(*ssa.Instr)
	return ok && test.Op == ssa.OpICmp && slices.ContainsFunc(test.Args(), func(v ssa.Value) bool {
		in, ok := v.(*ssa.Instr)
		return ok && (in == variable || in.Op.Form() == ssa.FormCast && in.Arg(0) == ssa.Value(variable))
	})
}
