// Package emit builds what the loop optimisers put beside the code that they analysed: the tests
// that choose between the two, polynomials as instructions, and the ways back into the original.
package emit

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/analysis/task"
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

	scope      *scev.Scope
	entry      *ssa.Instr // the branch into the original
	frame      *ssa.Block // where allocas go
	invariants map[*scev.Atom]ssa.Value
	hoisted    *ssa.Cloner
	overflowed ssa.Value  // since the last test
	last       *ssa.Instr // once open, the test for overflow in what is computed only later
}

// Before starts a second version of the scope that the plain branch enters.
func Before(branch *ssa.Instr, s *scev.Scope, loc *ssa.Node) *Emitter {
	head := branch.Block()
	e := &Emitter{
		Writer: code.At(ssa.AtEnd(head)), Counters: map[*scev.Atom]ssa.Value{}, scope: s, entry: branch,
		frame:      task.Of(head.Func()).Innermost(head).Entry,
		invariants: map[*scev.Atom]ssa.Value{}, hoisted: ssa.NewCloner(), overflowed: ssa.False,
	}
	e.Loc, e.Fallback = loc, ssa.SplitBefore(branch)
	head.Terminator().Erase()
	return e
}

// Require falls back unless cond holds.
func (e *Emitter) Require(cond ssa.Value) { e.require(cond) }

func (e *Emitter) require(cond ssa.Value) *ssa.Instr {
	next := e.NewBlock("")
	branch := e.CondBr(and(e.Builder, cond, not(e.Builder, e.overflowed)), next, e.Fallback)
	e.MoveToEnd(next)
	e.overflowed = ssa.False
	return branch
}

// Fork starts the new code. A target moves it to a function of its own, but for what leads up to RequireSize.
func (e *Emitter) Fork() {
	e.require(ssa.True).Meta = ssa.Attachments{{Kind: code.Fork, Node: ssa.Tuple()}}
}

// RequireSize is Require for the first test, which is all that a small nest pays for.
func (e *Emitter) RequireSize(large ssa.Value) {
	e.require(large).Meta = ssa.Attachments{{Kind: code.SizeTest, Node: ssa.Tuple()}}
}

// RequireWork is RequireSize for work >= least.
func (e *Emitter) RequireWork(work, least ssa.Value) { e.RequireSize(e.Compare(ssa.SGE, work, least)) }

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
func (e *Emitter) Work(w cost.Work) ssa.Value {
	sum := I64(w.Own)
	for _, inner := range w.Inner {
		sum = e.Add(sum, e.Work(inner))
	}
	return e.Mul(sum, e.Poly(w.Trips))
}

// RequireAtLeast falls back unless x >= least.
func (e *Emitter) RequireAtLeast(x, least ssa.Value) { e.Require(e.Compare(ssa.SGE, x, least)) }

// Check falls back unless the checks pass. If work is given, it must also outweigh them.
func (e *Emitter) Check(checks depend.Checks, work ssa.Value) {
	if !e.scope.Sealed() {
		panic("the checks of a scope that is not sealed may be incomplete")
	}
	for _, b := range e.scope.Blocks {
		for in := range b.Instrs() {
			if e.scope.IsEarly(in) {
				e.Invariant(in)
			}
		}
	}
	var all ssa.Value = ssa.True
	for _, clause := range checks.Clauses {
		var some ssa.Value = ssa.False
		for _, alternative := range clause {
			some = or(e.Builder, some, e.all(alternative))
		}
		all = and(e.Builder, all, some)
	}
	e.Require(all)
	if checks.LibraryHeap {
		e.Require(e.Compare(ssa.NE, e.CallNamed("weft_rt_library_heap", ssa.I64, RuntimeAttrs), I64(0)))
	}
	if len(checks.Spans) > 0 {
		e.checkSpans(checks.Spans, work)
	}
}

// checkSpans fills in an array of the runtime's struct weft_span.
func (e *Emitter) checkSpans(spans []depend.Span, work ssa.Value) {
	var words []ssa.Value
	rows := I64(0)
	for _, s := range spans {
		start, count, written := e.Address(s.Base, s.Table.Lo), I64(1), I64(0)
		if s.Stride != 0 {
			count = e.FloorDiv(e.Exact(s.Table.Hi.Sub(s.Table.Lo).Plus(s.Stride-1)), I64(s.Stride))
		}
		if s.Written {
			written = I64(1)
		}
		rows = e.Add(rows, count)
		words = append(words, start, I64(s.Stride), count, e.Exact(s.Lo), e.Exact(s.Hi), written)
	}
	var affordable ssa.Value = ssa.True
	if work != nil {
		affordable = e.Compare(ssa.SGE, work, e.Mul(rows, I64(cost.RowCheck)))
	}
	e.Require(affordable)
	array := e.Local(ssa.ArrayType(int64(len(words)), ssa.I64))
	for i, word := range words {
		e.Store(word, e.GEP(ssa.InBounds, ssa.I64, array, I64(int64(i))))
	}
	apart := e.CallNamed("weft_rt_apart", ssa.I64, RuntimeAttrs, array, I64(int64(len(spans))))
	apart.Call.ArgAttrs = []ssa.Attrs{ssa.NewAttrs("nocapture"), nil} // so no row can point to the array
	e.Require(e.Compare(ssa.NE, apart, I64(0)))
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
	copied := e.setup().Insert(e.hoisted.CloneInstr(in, e.Func()))
	copied.Meta = copied.Meta.Only("tbaa")
	return copied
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

// Resume ends the new code by entering the original, a loop, with the values that final gives for the
// phis of its header.
func (e *Emitter) Resume(header *ssa.Block, final func(phi *ssa.Instr, initial ssa.Value) ssa.Value) {
	resume := ssa.SplitBefore(e.entry)
	for phi := range header.Phis() {
		initial, start := phi.ValueFrom(resume), ssa.Before(e.entry).Phi(phi.Type())
		start.AddIncoming(initial, e.Fallback)
		start.AddIncoming(final(phi, initial), e.Block())
		phi.SetArg(slices.Index(phi.Incoming(), resume), start)
	}
	e.Br(resume)
}
