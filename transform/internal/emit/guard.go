// Package emit is the versioner: the only code that guards new code and copies a loop. It writes the
// tests that choose between a Version and the original, polynomials as instructions, and the ways back.
package emit

import (
	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
)

// An Emitter writes a second version of a scope. First come tests, each of which falls back on the
// original, then Open, then the new code. It asks nothing of the scope that is not known already.
type Emitter struct {
	*code.Writer
	// Fallback leads to the original code.
	Fallback *ssa.Block
	// Counters holds the current value of each counter that polynomials may mention.
	Counters map[*scev.Atom]ssa.Value

	// Exit is the edge by which the original of a Version is left.
	Exit loops.Edge

	// estimate is the work of a Version, or nil if that is to run whether or not it pays. perCycle is its unit.
	estimate ssa.Value
	perCycle int64
	choice   *choice                                  // nil unless the version has a site
	resumed  func(initial, final ssa.Value) ssa.Value // what Resume returned, if it was called
	// defined, if set, tells which parameters cannot be poison. Nothing is then tested for overflow.
	defined func(*scev.Atom) bool

	scope      *scev.Scope
	entry      *ssa.Instr // the branch into the original
	frame      *ssa.Block // where allocas go
	invariants map[*scev.Atom]ssa.Value
	computed   map[operation]ssa.Value
	hoisted    *ssa.Cloner
	scanned    map[*depend.Temporary]ssa.Value
	overflowed ssa.Value  // since the last test
	last       *ssa.Instr // once open, the test for overflow in what is computed only later
}

// Before starts a second version of the scope that the plain branch enters.
func Before(branch *ssa.Instr, s *scev.Scope, loc *ssa.Node) *Emitter {
	head := branch.Block()
	e := &Emitter{
		Writer: code.At(ssa.AtEnd(head)), Counters: map[*scev.Atom]ssa.Value{}, scope: s, entry: branch,
		frame:      task.Of(head.Func()).Innermost(head).Entry,
		invariants: map[*scev.Atom]ssa.Value{}, computed: map[operation]ssa.Value{}, hoisted: ssa.NewCloner(), overflowed: ssa.False,
		scanned: map[*depend.Temporary]ssa.Value{},
	}
	e.Loc, e.Fallback = loc, ssa.SplitBefore(branch)
	head.Terminator().Erase()
	return e
}

// Unguarded is Before for code that has no tests. The scope must presume nothing, and no polynomial may
// overflow. defined tells which parameters cannot be poison.
func Unguarded(branch *ssa.Instr, s *scev.Scope, loc *ssa.Node, defined func(*scev.Atom) bool) *Emitter {
	e := Before(branch, s, loc)
	e.defined = defined
	return e
}

// Initial returns the value with which the original starts a phi of its header.
func (e *Emitter) Initial(phi *ssa.Instr) ssa.Value { return phi.ValueFrom(e.entry.Block()) }

// Require falls back unless cond holds.
func (e *Emitter) Require(cond ssa.Value) { e.require(cond) }

func (e *Emitter) require(cond ssa.Value) *ssa.Instr {
	next := e.NewBlock("")
	branch := e.CondBr(and(e.Builder, cond, not(e.Builder, e.overflowed)), next, e.Fallback)
	e.MoveToEnd(next)
	e.overflowed = ssa.False
	return branch
}

// RequireAll falls back if any of the invariant polynomials is negative.
func (e *Emitter) RequireAll(conditions ...scev.Poly) {
	if cond := e.all(conditions); cond != ssa.Value(ssa.True) {
		e.Require(cond)
	}
}

func (e *Emitter) all(conditions []scev.Poly) ssa.Value {
	var all ssa.Value = ssa.True
	for _, c := range conditions {
		if !c.NonNegative() {
			holds := e.Compare(ssa.SGE, e.Exact(c), I64(0))
			all = and(e.Builder, all, holds)
		}
	}
	return all
}

// Work computes an estimate. It may wrap, as only speed depends on it.
func (e *Emitter) Work(w cost.Work, measure cost.Measure) ssa.Value {
	sum := I64(measure(w))
	for _, inner := range w.Inner {
		sum = e.Add(sum, e.Work(inner, measure))
	}
	return e.Mul(sum, e.Poly(w.Trips))
}

// RequireAtLeast falls back unless x >= least.
func (e *Emitter) RequireAtLeast(x, least ssa.Value) { e.Require(e.Compare(ssa.SGE, x, least)) }

// check writes the checks, but for those of a GPU's version that come after its gate.
func (e *Emitter) check(checks *depend.Checks, gpu bool) {
	if !e.scope.Sealed() {
		panic("the checks of a scope that is not sealed may be incomplete")
	}
	early := seq.Filter(ssa.InstrsOf(e.scope.Blocks), e.scope.IsEarly)
	if tests := len(seq.Keep(early, e.scope.Tested)); tests > 0 {
		e.Outweigh(I64(int64(tests) * cost.SystemCall))
	}
	e.staged(says("its pointers and bounds can be read before it starts"), func() {
		for _, in := range early {
			e.Invariant(in)
		}
	})
	var sizes, apart []depend.Clause
	for _, clause := range checks.Clauses {
		if checks.Apart(clause) == nil {
			sizes = append(sizes, clause)
		} else {
			apart = append(apart, clause)
		}
	}
	e.staged(says(checks.OtherClauses()), func() { e.requireClauses(sizes...) })
	for _, clause := range apart {
		e.staged(checks.Apart(clause), func() { e.requireClauses(clause) })
	}
	for _, check := range checks.Others {
		if !gpu || !walksLoop(check) {
			e.staged(check.Condition, func() { check.Require(e) })
		}
	}
}

func (e *Emitter) requireClauses(clauses ...depend.Clause) {
	var all ssa.Value = ssa.True
	for _, clause := range clauses {
		var some ssa.Value = ssa.False
		for _, alternative := range clause {
			some = or(e.Builder, some, e.all(alternative))
		}
		all = and(e.Builder, all, some)
	}
	e.Require(all)
}

// Afford implements depend.Guard.
func (e *Emitter) Afford(steps ssa.Value) { e.Outweigh(e.Mul(steps, I64(cost.CheckStep))) }

// Outweigh falls back unless the original would take at least so many cycles.
func (e *Emitter) Outweigh(cycles ssa.Value) {
	if e.estimate != nil {
		e.forSpeed(func() { e.RequireAtLeast(e.estimate, e.Mul(cycles, I64(e.perCycle))) })
	}
}

// Ask implements depend.Guard.
func (e *Emitter) Ask(name string, words []ssa.Value, args ...ssa.Value) {
	if e.overflowed != ssa.Value(ssa.False) {
		e.Require(ssa.True)
	}
	if len(words) > 0 {
		args = append([]ssa.Value{e.Local(ssa.ArrayType(int64(len(words)), ssa.I64))}, args...)
	}
	for i, word := range words {
		e.Store(word, e.GEP(ssa.InBounds, ssa.I64, args[0], I64(int64(i))))
	}
	answer := e.CallNamed(name, ssa.I64, RuntimeAttrs, args...)
	if len(words) > 0 {
		answer.Call.ArgAttrs = make([]ssa.Attrs, len(args))
		answer.Call.ArgAttrs[0] = ssa.NewAttrs("nocapture") // so nothing that the scope accesses can be the array
	}
	e.Require(e.Compare(ssa.NE, answer, I64(0)))
}

// Open ends the tests.
func (e *Emitter) Open() {
	next := e.NewBlock("")
	e.last = e.CondBr(e.overflowed, e.Fallback, next)
	e.MoveToEnd(next)
}

// RuntimeAttrs are those of a function of the runtime.
var RuntimeAttrs = ssa.NewAttrs("nounwind", "willreturn")

// Invariant returns a value that the scope found invariant, computed before the scope.
func (e *Emitter) Invariant(v ssa.Value) ssa.Value {
	if copied, ok := e.hoisted.Values[v]; ok {
		return copied
	}
	if !e.scope.Defines(v) {
		return v
	}
	in := v.(*ssa.Instr)
	for _, arg := range in.Args() {
		e.Invariant(arg)
	}
	if e.last == nil {
		e.RequireAll(e.scope.Precondition(in)...)
	}
	b, copied := e.setup(), e.hoisted.CloneInstr(in, e.Func())
	if copied.Meta = copied.Meta.Only("tbaa"); !e.scope.Tested(in) {
		return b.Insert(copied)
	}
	address, size := b.Emit(ssa.OpFreeze, ssa.Ptr, copied.Arg(0)), I64(e.Func().Module().Layout.StoreSize(in.Type()))
	copied.SetArg(0, b.CallNamed("weft_rt_readable", ssa.Ptr, RuntimeAttrs, address, size))
	e.Require(e.Compare(ssa.NE, copied.Arg(0), ssa.Zero(ssa.Ptr)))
	copied.Align = 1
	e.hoisted.Values[in] = b.Emit(ssa.OpFreeze, in.Type(), b.Insert(copied))
	return e.hoisted.Values[in]
}

// UseEarly makes a copy of the scope use what has been computed before it, in place of its loads.
func (e *Emitter) UseEarly(c *ssa.Cloner) {
	for _, in := range seq.Filter(ssa.InstrsOf(e.scope.Blocks), e.scope.IsEarly) {
		c.Values[in] = e.Invariant(in)
	}
}

// setup returns a builder for invariant values, whose place dominates all the new code.
func (e *Emitter) setup() *ssa.Builder {
	if e.last != nil {
		return ssa.Before(e.last)
	}
	return e.Builder
}

func and(b *ssa.Builder, x, y ssa.Value) ssa.Value { return logical(b, ssa.OpAnd, ssa.True, x, y) }
func or(b *ssa.Builder, x, y ssa.Value) ssa.Value  { return logical(b, ssa.OpOr, ssa.False, x, y) }

func not(b *ssa.Builder, x ssa.Value) ssa.Value {
	return logical(b, ssa.OpXor, ssa.False, x, ssa.True)
}

func logical(b *ssa.Builder, op ssa.Op, identity, x, y ssa.Value) ssa.Value {
	switch identity {
	case x:
		return y
	case y:
		return x
	}
	return b.Binary(op, 0, x, y)
}
