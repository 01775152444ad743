// Package recur is what the candidates for recurrences share: a nest of counted loops with its accesses, the body of an
// innermost loop as formulas without branches, and the code that computes those in scalars or in vectors.
package recur

import (
	"errors"
	"maps"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
)

// A Nest has only counted loops that test at their tops, and does nothing but load, compute and store.
type Nest struct {
	*depend.Prover
	Loop   *loops.Loop
	Arrays []*depend.Array

	facts      *planning.Facts
	accesses   map[*ssa.Instr]*depend.Access
	inductions map[*ssa.Instr]scev.Expr
}

// mostInstrs bounds a nest, of which the candidates make many copies.
const mostInstrs = 400

var (
	errShape   = errors.New("it has a loop that is not counted at its top, or does more than load, compute and store")
	errThreads = errors.New("a loop around it may run in parallel")
)

// Open analyses a loop in canonical form.
func Open(f *planning.Facts, l *loops.Loop) (*Nest, error) {
	if f.GPU || seq.Count(l.Instrs()) > mostInstrs {
		return nil, errShape
	}
	if err := finding.All(depend.Shape(l), planning.Directed(l)); err != nil {
		return nil, err
	}
	for in := range l.Instrs() {
		if depend.Reorderable(in, f.Alias()) != nil || in.Call != nil && !f.Alias().OnlyComputes(in) {
			return nil, errShape
		}
	}
	n := &Nest{
		Prover: depend.NewProver(scev.New(l.Blocks, f.Alias()).PastBorders()), Loop: l,
		facts: f, accesses: map[*ssa.Instr]*depend.Access{}, inductions: map[*ssa.Instr]scev.Expr{},
	}
	n.TestsTables = len(l.Children) > 0
	for inner := range l.Nest() {
		if count := n.Scope.Count(inner); count == nil || count.Exit.From != inner.Header || seq.Any(inner.Header.Instrs(), IsStore) ||
			inner.Latch() == inner.Header || emit.Settled.On(inner) && !emit.Scalar.On(inner) {
			return nil, errShape
		}
		for phi := range inner.Header.Phis() {
			if !scev.Analyzable(phi.Type()) {
				continue
			}
			if value := n.Scope.Wrapped(phi, inner.Header); value.Number().Known() && n.Assume(value.Needs...) {
				n.inductions[phi] = value
			}
		}
	}
	var all []*depend.Access
	for _, in := range seq.Filter(l.Instrs(), (*ssa.Instr).IsPlainAccess) {
		n.accesses[in] = depend.AccessesOf(n.Scope, in)[0]
		all = append(all, n.accesses[in])
	}
	n.Arrays = depend.Group(all)
	return n, nil
}

// IsStore reports whether in is a store.
func IsStore(in *ssa.Instr) bool { return in.Op == ssa.OpStore }

// ArrayOf returns the array that an access belongs to.
func (n *Nest) ArrayOf(a *depend.Access) *depend.Array {
	return seq.Find(slices.Values(n.Arrays), func(array *depend.Array) bool { return slices.Contains(array.Accesses, a) })
}

// Placed makes sure that the polynomials of an access give its address, and reports whether they can.
func (n *Nest) Placed(a *depend.Access) bool {
	return !a.Anywhere && a.Poly.Known() && (a.Base.Invariant() || a.Row != nil && n.Assume(a.Row.Needs...)) && n.Assume(a.Needs...)
}

// Variables lists the phis of a loop's header that are no inductions.
func (n *Nest) Variables(l *loops.Loop) []*ssa.Instr {
	return seq.Filter(l.Header.Phis(), func(phi *ssa.Instr) bool {
		_, induction := n.inductions[phi]
		return !induction
	})
}

// Body describes one of the loops for copying.
func (n *Nest) Body(l *loops.Loop) *emit.Body {
	count := *n.Scope.Count(l) // the versioner may have split its exit since
	count.Exit.To = seq.Find(slices.Values(l.Header.Succs()), func(b *ssa.Block) bool { return b != count.Stay })
	return emit.BodyOf(l, &count)
}

// State returns what the phis of a loop are in some iteration, given its Variables. It sets the loop's counter.
func (n *Nest) State(e *emit.Emitter, l *loops.Loop, iteration ssa.Value, variables []ssa.Value) (state []ssa.Value) {
	e.Counters[n.Scope.Counter(l)] = iteration
	for phi := range l.Header.Phis() {
		if value, ok := n.inductions[phi]; ok {
			state = append(state, e.Expr(value, phi.Type()))
		} else {
			state, variables = append(state, variables[0]), variables[1:]
		}
	}
	return state
}

// Iterate copies one iteration of a loop, and returns the next values of its Variables, and the copy. The values from
// before the loop are those of around.
func (n *Nest) Iterate(e *emit.Emitter, l *loops.Loop, around *ssa.Cloner, iteration ssa.Value, variables []ssa.Value) ([]ssa.Value, *ssa.Cloner) {
	c := ssa.NewCloner()
	maps.Copy(c.Values, around.Values)
	maps.DeleteFunc(c.Values, func(v, _ ssa.Value) bool { return l.Defines(v) })
	e.UseEarly(c)
	n.Body(l).Copy(e.Writer, c, n.State(e, l, iteration, variables))
	return seq.Map(n.Variables(l), func(phi *ssa.Instr) ssa.Value { return c.Value(phi.ValueFrom(l.Latch())) }), c
}

// Resume ends the new code, and has the original go on from an iteration.
func (n *Nest) Resume(e *emit.Emitter, iteration ssa.Value, variables []ssa.Value) {
	final, phis := map[*ssa.Instr]ssa.Value{}, slices.Collect(n.Loop.Header.Phis())
	for i, v := range n.State(e, n.Loop, iteration, variables) {
		final[phis[i]] = v
	}
	e.ResumeWith(n.Loop.Header, final)
}

// Version returns one for the nest that is yet to get its code. It pays from so many cycles on.
func (n *Nest) Version(least int64) emit.Version {
	v := emit.Version{
		Nests: []*loops.Loop{n.Loop}, Scope: n.Scope, Work: []cost.Work{cost.OfLoop(n.Scope, n.Loop, n.facts.Calls)}, Checks: &n.Checks,
		Least: emit.AtLeast(least), Marks: []emit.Mark{emit.Settled, emit.Spare},
	}
	// LLVM makes worse code of a loop that may be resumed, so a small nest of the user's runs a copy.
	if task.At(n.Loop.Header).Parent == nil && !code.InVersion(n.Loop.Header) {
		v.Original = emit.Used
	}
	return v
}

// TooShort reports whether the cost model is sure that a version's nest takes fewer cycles than some.
func (n *Nest) TooShort(v emit.Version, least int64) bool {
	return !n.facts.NoCostModel && v.Work[0].MostCycles() < float64(least)
}

// Always reports whether each iteration of l runs one of some blocks, if it takes only the edges that are open.
func Always(l *loops.Loop, blocks []*ssa.Block, open func(loops.Edge) bool) bool {
	seen := seq.Set(blocks)
	var avoids func(b *ssa.Block) bool
	avoids = func(b *ssa.Block) bool {
		if seen[b] || !l.Contains(b) {
			return false
		}
		seen[b] = true
		return b == l.Latch() || slices.ContainsFunc(b.Succs(), func(succ *ssa.Block) bool {
			return open(loops.Edge{From: b, To: succ}) && avoids(succ)
		})
	}
	return !avoids(l.Header)
}

// Yielding returns a candidate that leaves a nest alone if a loop around it is independent and passes a test. A version
// would keep that loop from its threads.
func Yielding(c *planning.Candidate, to func(*planning.Facts, *loops.Loop) bool) *planning.Candidate {
	yielding := *c
	yielding.Propose = func(f *planning.Facts, l *loops.Loop) (*planning.Plan, error) {
		plan, err := c.Propose(f, l)
		for around := l.Parent; around != nil && err == nil; around = around.Parent {
			if _, serial := f.Dependences(around, depend.Hoping); serial == nil && (to == nil || to(f, around)) {
				return nil, errThreads
			}
		}
		return plan, err
	}
	return &yielding
}

// Machines lists the processors that the nest gets code for, narrowest first.
func (n *Nest) Machines() []machine.Machine {
	if levels := n.levels(); len(levels) > 0 {
		return seq.Map(levels, n.facts.Machine.With)
	}
	return []machine.Machine{n.facts.Machine}
}

func (n *Nest) levels() []machine.Level { return machine.Wider(n.facts.Func, n.Loop.Instrs()) }

// RequireVectors falls back on a processor that is none of the Machines.
func (n *Nest) RequireVectors(e *emit.Emitter) {
	if levels := n.levels(); len(levels) > 0 {
		e.Require(e.Supports(levels[0]))
	}
}

// ForMachines writes some code for each of the Machines, and runs that for the widest which the processor has. It returns
// what that code does, which must be like unchanged.
func (n *Nest) ForMachines(e *emit.Emitter, unchanged []ssa.Value, write func(machine.Machine) []ssa.Value) []ssa.Value {
	levels := n.levels()
	if len(levels) == 0 {
		return write(n.facts.Machine)
	}
	var from func(i int) []ssa.Value
	from = func(i int) []ssa.Value {
		if i < 0 {
			return unchanged
		}
		return e.ChooseVariant(levels[i], ssa.True,
			func() []ssa.Value { return write(n.facts.Machine.With(levels[i])) }, func() []ssa.Value { return from(i - 1) })
	}
	return from(len(levels) - 1)
}

// NotUnrolled is the property of a new loop that is short, or has work enough in an iteration.
func NotUnrolled() ssa.Metadata { return ssa.NewProperty("llvm.loop.unroll.disable") }
