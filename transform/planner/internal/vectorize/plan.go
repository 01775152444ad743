package vectorize

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
)

// A plan is all that the rewrite needs, found before anything changes.
type plan struct {
	*depend.Loop
	*divergence
	parallel *task.Loop // nil for a serial loop
	declared bool       // its iterations are independent with no test
	model    cost.Model

	accesses map[*ssa.Instr]*access
	needed   map[ssa.Value]bool // what the vector loop computes
	locals   map[*ssa.Instr]*local
	sums     []depend.Accumulator // that are added in order
	tail     *tail                // nil if the iterations are independent
	limits   []limit
	panels   []*panel
	// opensScopes says that the body declares scopes of aliasing, which the vector loop drops.
	opensScopes bool
	work        cost.Work
	trips       map[*loops.Loop]scev.Poly // the most, where that is known
	shape                                 // that is being priced or written
	// shapes are the vector loops that it gets, narrowest first, both in their registers and in their lanes.
	shapes []shape
}

// A shape is a vector loop for one size of registers.
type shape struct {
	variant *machine.Level // nil for the build's own target
	width   int64          // iterations at a time
	gain    float64        // the estimated speed-up
	guess   float64        // at the length of an innermost loop, if not the usual one
	rest    bool           // it only takes what a wider loop for the same registers leaves over
}

// in returns the plan for one of its vector loops.
func (p plan) in(s shape) *plan {
	if p.shape = s; s.variant != nil {
		p.model.Machine = p.model.With(*s.variant)
	}
	return &p
}

func (p *plan) widest() shape { return p.shapes[len(p.shapes)-1] }

func (p *plan) narrowest() shape { return p.shapes[0] }

func analyse(f *planning.Facts, l *loops.Loop, shapes []shape) (*plan, error) {
	p := &plan{parallel: task.LoopOf(l), shapes: shapes}
	p.declared = p.parallel != nil || emit.Independent.On(l)
	p.opensScopes = seq.Any(l.Instrs(), func(in *ssa.Instr) bool { return in.Calls("llvm.experimental.noalias.scope.decl") })
	unfit := finding.All(p.checkShape(l), planning.Directed(l), planning.Regrouped(l), cmp.Or(p.findLocals(l), p.checkInstructions(l, f.Alias())))
	if unfit != nil && (!f.AllReasons || p.declared) {
		return nil, unfit
	}
	withTail := *p
	dependent := p.findIndependent(f, l)
	switch {
	case unfit != nil:
		return nil, finding.All(unfit, dependent)
	case dependent == nil:
		return p, p.complete(f)
	case !p.declared && withTail.findHead(f, l) && withTail.complete(f) == nil:
		return &withTail, nil
	}
	return nil, dependent
}

func (p *plan) findIndependent(f *planning.Facts, l *loops.Loop) (err error) {
	test := depend.Independent
	if p.declared {
		test = depend.Declared
	}
	// Sums that are added in order are no obstacle, just as those that may be regrouped.
	if p.Loop, err = test(l, f.Alias(), f.Reassociate || l.Latch() != nil && onlySumsRound(l)); err != nil {
		return err
	}
	p.sums = seq.Keep(p.Accumulators, func(acc depend.Accumulator) bool { return isSum(l, &acc) })
	return cmp.Or(p.checkVariables(), p.checkInductions())
}

// findHead is for a loop that is not independent. The tail takes the variables that the analysis objects to.
func (p *plan) findHead(f *planning.Facts, l *loops.Loop) bool {
	p.Loop, _ = depend.Declared(l, f.Alias(), false)
	return p.Loop != nil && p.checkInductions() == nil && p.findTail() == nil
}

// complete finds what the lanes compute, and the shapes unless it has them.
func (p *plan) complete(f *planning.Facts) error {
	p.model = cost.For(p.Scope, f.Calls)
	p.model.Library = f.VectorLibrary
	p.divergence = newDivergence(p.Loop, func(in *ssa.Instr) bool { return p.locals[in] != nil && in.Op != ssa.OpAlloca })
	p.findAccesses()
	p.findNeeded()
	if p.tail == nil { // the estimate would presume more of what a tail overwrites
		p.findWork()
	} else if !p.computes() {
		return errNoHead
	}
	if err := cmp.Or(p.seal(), p.checkLocals()); err != nil {
		return err
	}
	if p.tail != nil {
		p.findWork()
	}
	p.askAboutExp()
	if p.shapes == nil {
		var levels []machine.Level
		if !f.GPU {
			levels = machine.Wider(f.Func, p.Instrs())
		}
		if err := p.chooseShapes(levels, f.NoCostModel); err != nil {
			return err
		}
	}
	p.findLimits()
	return nil
}

var errTangled = errors.New("its control flow is not that of a plain nest")

func (p *plan) checkShape(root *loops.Loop) error {
	if err := depend.Shape(root); err != nil {
		return err
	}
	if p.parallel != nil && p.parallel.Task.Entry.First().Op == ssa.OpPhi {
		return errTangled
	}
	forest := loops.Of(root.Header.Func())
	for l := range root.Nest() {
		if l.Preheader() == nil || l.Latch() == nil || forest.Innermost(l.Latch()) != l || len(l.Exits()) == 0 {
			return errTangled
		}
		for _, exit := range l.Exits() {
			if l != root && forest.Innermost(exit.To) != l.Parent {
				return fmt.Errorf("the jump%s leaves two loops at once", srcname.OnLine(exit.From.Terminator()))
			}
		}
	}
	return nil
}

func (p *plan) checkInstructions(l *loops.Loop, aa *alias.Analysis) error {
	const maxSize = 1000
	var errs []string
	size := 0
	for in := range l.Instrs() {
		if size++; size > maxSize {
			return fmt.Errorf("it has more than %d instructions", maxSize)
		}
		if p.parallel != nil && in.Op.Form() == ssa.FormForkJoin && in.Arg(0) == p.parallel.Task.Region() && in.Op != ssa.OpSync {
			continue
		}
		if p.locals[in] != nil {
			continue
		}
		if err := depend.Reorderable(in, aa); err != nil {
			return err
		}
		if err := widenable(in, aa); err != nil {
			return err
		}
		if in.Call != nil && aa.Effects(in).Errno {
			if errs = append(errs, depend.ErrorOf(in)); errs[0] == "" || errs[0] != depend.ErrorOf(in) {
				return fmt.Errorf("the call of %s%s may set errno out of turn; -fno-math-errno allows it", srcname.Callee(in), srcname.OnLine(in))
			}
		}
	}
	return nil
}

func widenable(in *ssa.Instr, aa *alias.Analysis) error {
	line, operands := srcname.OnLine(in), in.Args()
	if in.Call != nil {
		switch effects := aa.Effects(in); {
		case effects.Hint && in.Type() == ssa.Void:
			return nil
		case effects.Access()&callgraph.Mod != 0, effects.Allocates, in.Type() == ssa.Void, len(in.Call.Bundles) > 0:
			return fmt.Errorf("the call of %s%s does more than compute a value", srcname.Callee(in), line)
		}
	}
	odd := func(v ssa.Value) bool { return !fitsLane(v.Type()) }
	if in.Type() != ssa.Void && odd(in) || slices.ContainsFunc(operands, odd) || in.Address() != nil && in.AccessType() == ssa.I1 {
		return fmt.Errorf("the operation%s is on a type that does not fit a lane", line)
	}
	return nil
}

func fitsLane(t *ssa.Type) bool {
	return slices.Contains([]*ssa.Type{ssa.I1, ssa.I8, ssa.I16, ssa.I32, ssa.I64, ssa.F32, ssa.F64, ssa.Ptr}, t)
}

func (p *plan) checkVariables() error {
	if len(p.Copies) > 0 {
		return fmt.Errorf("each lane would need a copy of %s", p.Copies[0].Name())
	}
	for _, acc := range p.Accumulators {
		if t := acc.Phi.Type(); !p.inOrder(acc) && !isSearch(acc) && (!t.IsInt() || acc.Operator == nil || acc.Operator.Identity(t) == nil) {
			return fmt.Errorf("it carries %s, which lanes cannot share", srcname.Of(acc.Phi, "a variable"))
		}
	}
	return nil
}

func (p *plan) checkInductions() error {
	for _, induction := range p.Inductions {
		if step, _ := induction.Value.Poly.Split(p.counter()); !step.Invariant() {
			return fmt.Errorf("%s has no fixed step", srcname.Of(induction.Phi, "a variable"))
		}
	}
	return nil
}

func (p *plan) counter() *scev.Atom { return p.Scope.Counter(p.Loop.Loop) }

// seal makes sure of the loads that the scope presumes invariant, if no test of dependences has. What
// each iteration reads, none can write if they are declared to be independent.
func (p *plan) seal() error {
	if p.Scope.Sealed() {
		return nil
	}
	return p.Scope.Seal(func(load *ssa.Instr) error {
		if p.overwritten(load, p.Loop.Loop) && (p.tail != nil || !p.alwaysRuns(load)) {
			return fmt.Errorf("it may change %s, on which its addresses depend", srcname.At(load.Address(), load, "a variable"))
		}
		return nil
	})
}

func (p *plan) alwaysRuns(in *ssa.Instr) bool {
	conditions, ok := p.Scope.Unavoidable(in.Block())
	return ok && !slices.ContainsFunc(conditions, func(c scev.Poly) bool { return !p.Assume(scev.Need{Poly: c, At: p.Header}) })
}

func (p *plan) overwritten(load *ssa.Instr, l *loops.Loop) bool {
	return seq.Any(l.Instrs(), func(in *ssa.Instr) bool {
		if v := p.locals[load]; v != nil || p.locals[in] != nil {
			return p.locals[in] == v && in.Op != ssa.OpLoad
		}
		return in.Op == ssa.OpStore && !p.Scope.Alias.NeverSees(alias.LocationOf(in), alias.LocationOf(load)) && !p.toldApart(in, load)
	})
}

// toldApart reports whether the checks of a version around the loop have shown that a load never reads what a store writes.
func (p *plan) toldApart(store, load *ssa.Instr) bool {
	own, others := load.Meta.Get("alias.scope"), store.Meta.Get("noalias")
	if p.opensScopes || own.At(0) == nil || own.At(1) != nil {
		return false
	}
	for i := 0; others.At(i) != nil; i++ {
		if others.At(i) == own.At(0) {
			return true
		}
	}
	return false
}

// findNeeded leaves out the arithmetic of addresses that are computed from their polynomials.
func (p *plan) findNeeded() {
	var roots []ssa.Value
	for in := range p.Instrs() {
		if !p.inHead(in) {
			continue
		}
		if in.Op == ssa.OpStore || in.Call != nil && (in.Type() != ssa.Void || p.locals[in] != nil && in.LifetimeObject() == nil) && !p.adds(in) ||
			in.Op.IsTerminator() && in.Block() != p.Count.Exit.From {
			roots = append(roots, in)
		}
	}
	for _, acc := range p.Accumulators {
		if p.adds(acc.Phi) {
			roots = append(roots, inputs(acc)...)
		} else if p.tail == nil {
			roots = append(roots, acc.Phi, acc.Phi.ValueFrom(p.Latch()))
		}
	}
	if p.tail != nil {
		roots = append(roots, p.tail.inputs...)
	}
	p.needed = seq.Set(flood.From(func(v ssa.Value) []ssa.Value {
		in, _ := v.(*ssa.Instr)
		switch a := p.accesses[in]; {
		case !p.Defines(v), in.Op == ssa.OpPhi && in.Block() == p.Header, in.Op.IsTerminator() && p.evenExit(in.Block()) != nil:
			return nil
		case a != nil && (a.affine || a.indexed):
			return slices.Concat(in.Args()[:len(in.Args())-1], a.operands())
		}
		return in.Args()
	}, roots...))
}

func (p *plan) findWork() {
	p.work, p.trips = cost.OfLoop(p.Scope, p.Loop.Loop, p.model.Calls), map[*loops.Loop]scev.Poly{}
	for l := range p.Nest() {
		if most, ok := p.Scope.MostTrips(l); ok {
			p.trips[l] = most
		}
	}
}

func (p *plan) describe() string {
	var parts []string
	if slices.ContainsFunc(p.Blocks, p.masked) {
		parts = append(parts, "masks")
	}
	if p.tail != nil {
		parts = append(parts, "its updates in order")
	} else {
		parts = append(parts, seq.Map(p.Accumulators, func(acc depend.Accumulator) string {
			return "a reduction of " + srcname.Of(acc.Phi, "a variable")
		})...)
	}
	if len(p.panels) > 0 {
		parts = append(parts, "packed rows")
	}
	first := p.shapes[slices.IndexFunc(p.shapes, func(s shape) bool { return !s.rest })]
	text := fmt.Sprintf("%d iterations at a time", first.width)
	if len(parts) > 0 {
		text += ", with " + finding.List(parts)
	}
	if widest := p.widest(); widest.width > first.width {
		text += fmt.Sprintf(" (%d with %s)", widest.width, widest.variant.Title)
	}
	return text
}
