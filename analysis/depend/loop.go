package depend

import (
	"cmp"
	"errors"
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// A Loop is a loop whose iterations may run in any order, and at once, if its Checks pass and each
// task has its own Locals, Accumulators and Copies.
type Loop struct {
	*loops.Loop
	*Prover
	Count        *scev.Count
	Inductions   []Induction
	Accumulators []Accumulator
	Copies       []*Copy
	Deferred     Deferred
	// Only Deferring finds these.
	Generators []Generator
	Sums       []Sum
	Inspection *Inspection
	// Only Hoping finds these.
	Scan        *Scan
	Temporaries []*Temporary
	Deletes     []*ssa.Instr
	// Locals are the allocas of variables that the body declares, each followed by the addresses in
	// it that are computed before the loop.
	Locals []*ssa.Instr
	// Arrays are those that outlive an iteration. None overlaps what is written to another, unless an
	// Inspection of each iteration is all that tells them apart.
	Arrays []*Array

	accounted   []*ssa.Instr // the calls that the caller sees to
	reassociate bool
	mayDefer    bool
	hopeful     bool   // early exits and indirect calls are left to checks
	bold        bool   // so are loads that the original may never come to
	mayCoincide bool   // two arrays may also be one, as in scale(v, v, n)
	onDevice    bool   // they are the threads of a kernel
	trusted     *doubt // that the analysis goes past, or nil
	inTasks     bool   // the caller gives each task its own Locals, also those that have no markers of their lifetime
}

// maxAccesses bounds the quadratic number of pairs.
const maxAccesses = 400

// maxDepth bounds the loops around any instruction. The work grows with the cube of their number, for each of them,
// and a version takes the counters of all that are around it.
const maxDepth = 20

var (
	errTooMany = finding.New("it has too many memory accesses to compare").Advise("divide it into smaller loops")
	errTooDeep = finding.New("it is part of a nest that is too deep")
)

// Independent analyses a loop in canonical form. With reassociate, any floating-point sum or product
// may be regrouped, and not only those whose instructions say so.
func Independent(loop *loops.Loop, aa *alias.Analysis, reassociate bool) (*Loop, error) {
	return analyse(&Loop{Loop: loop, reassociate: reassociate}, aa)
}

// begin rules out the loops that no checks could help, and counts the others. reorderable judges each instruction.
func (l *Loop) begin(aa *alias.Analysis, reorderable func(*ssa.Instr, *alias.Analysis) error) error {
	loop := l.Loop
	if hasTasks(loop) {
		return errHasTasks // and not whatever was put before them
	}
	if seq.Any(loop.Instrs(), callsRuntime) {
		return errHasVersion
	}
	if err := shape(loop, aa, l.hopeful); err != nil {
		return err
	}
	if seq.Any(loop.Nest(), func(inner *loops.Loop) bool { return inner.Depth > maxDepth }) {
		return errTooDeep
	}
	for in := range loop.Instrs() {
		if managesScope(in, loop) || l.isLeftOut(in) || l.trusted.coversCall(in) {
			continue
		}
		if err := reorderable(in, aa); err != nil {
			return err
		}
	}
	scope := scev.UntilLeft(loop, aa)
	if l.bold && !Sanitised(loop.Header.Func()) {
		scope = scope.Bold()
	}
	if l.Prover = NewProver(scope); l.onDevice {
		l.moreTerms = 2 * maxCheckTerms // the loops inside would each be a launch
	}
	if l.Count = l.Scope.Count(loop); l.Count == nil {
		return uncounted(loop)
	}
	if l.hopeful && !l.guardCalls() {
		return errNoHope
	}
	return nil
}

func analyse(l *Loop, aa *alias.Analysis) (*Loop, error) {
	if err := l.begin(aa, Reorderable); err != nil {
		return nil, err
	}
	unsure, ok := l.avoidExits()
	if !ok {
		return nil, errNoHope
	}
	l.boundTemporaries()
	if l.excused = l.trusted; l.mayDefer {
		l.inspection = &Inspection{Cut: Cut{Loop: l}}
	}
	if err := cmp.Or(l.classifyScalars()...); err != nil {
		return nil, err
	}
	shared, err := l.sharedAccesses()
	if err != nil {
		return nil, err
	}
	l.Arrays = Group(shared)
	for _, array := range l.Arrays {
		if err := l.share(array); err != nil {
			return nil, err
		}
	}
	if err := l.Separate(l.Arrays); err != nil {
		return nil, err
	}
	if !l.scan(unsure) {
		return nil, errNoHope
	}
	if l.inspection != nil {
		return l, l.inspection.finish()
	}
	return l, nil
}

func hasTasks(l *loops.Loop) bool {
	return slices.ContainsFunc(l.Blocks, func(b *ssa.Block) bool { return b.Terminator().Op == ssa.OpDetach })
}

// Shape reports why a loop is not one that is entered at one place and left at one place, or that LLVM
// rounds in a way that no other loop could follow.
func Shape(l *loops.Loop) error { return shape(l, nil, false) }

func shape(l *loops.Loop, aa *alias.Analysis, mayLeave bool) error {
	switch exits := l.Exits(); {
	case l.Header.Func().Module().Layout.IntPtr() != ssa.I64:
		return errors.New("loops are only transformed for 64-bit targets")
	case len(exits) == 0:
		return errors.New("it has no exit, and so no count of iterations")
	case len(exits) > 1 && !mayLeave:
		return leftEarly(exits[1], aa)
	case l.Preheader() == nil || l.Latch() == nil || l.Irreducible:
		return errors.New("a goto or a case label leads into it, or into a loop inside it")
	}
	return splitSums(l)
}

// sharedAccesses lists the accesses to memory that outlives an iteration.
func (l *Loop) sharedAccesses() ([]*Access, error) {
	aa := l.Scope.Alias
	if l.inTasks {
		l.Locals = l.temporaries()
	}
	var shared []*Access
	var blind *ssa.Instr
	setsErrno := false
	for in := range l.Instrs() {
		if managesScope(in, l.Loop) || l.isLeftOut(in) || l.trusted.coversCall(in) {
			continue
		}
		if in.Calls("llvm.lifetime.start") && !slices.ContainsFunc(l.Locals, func(v *ssa.Instr) bool { return v == in.LifetimeObject() }) {
			l.Locals = append(l.Locals, l.declaredInside(in)...)
		}
		if in.Call != nil {
			effects := aa.Effects(in)
			setsErrno = setsErrno || effects.Errno
			if effects.Allocates {
				if err := l.overcome(allocation{in}); err != nil {
					return nil, err
				}
			}
			if effects.Other != 0 {
				blind = in
			}
			if effects.Allocates && in.Type().IsPtr() && aa.Escapes(in) {
				return nil, finding.New("it allocates memory", finding.Line(in, "allocated here"), " that outlives the iteration").
					Advise("allocate one block before the loop")
			}
		}
		if in.Call != nil || in.Address() != nil {
			shared = append(shared, accessesOf(l.Scope, in, true)...)
		}
	}
	if shared = slices.DeleteFunc(shared, l.private); len(shared) > maxAccesses {
		return nil, errTooMany
	}
	for _, a := range shared {
		if a.Row != nil && l.private(a.Row) {
			a.Row = nil // the table does not exist yet when the checks run
		}
		if frees(a.Instr, aa) {
			return nil, finding.New("it frees memory", finding.Line(a.Instr, "freed here"), " that the same iteration did not allocate")
		}
		if blind != nil && a.Write && slices.ContainsFunc(aa.Objects(a.Location.Ptr), aa.Escapes) {
			return nil, theCall(blind, "follows pointers, so it may read ", a.mention(), ", which the loop writes", a.line())
		}
	}
	if setsErrno {
		return shared, TouchesErrno(shared, aa)
	}
	return shared, nil
}

func frees(in *ssa.Instr, aa *alias.Analysis) bool {
	callee := in.CalledFunc()
	return callee != nil && callee.IsDeclaration() && in.Type() == ssa.Void && aa.Effects(in).Allocates
}

func (l *Loop) private(a *Access) bool {
	aa := l.Scope.Alias
	objects := aa.Objects(a.Location.Ptr)
	return len(objects) > 0 && !slices.ContainsFunc(objects, func(object ssa.Value) bool {
		in, ok := object.(*ssa.Instr)
		allocated := ok && l.Defines(in) && (in.Op == ssa.OpAlloca || in.Call != nil && aa.Identified(in) && !aa.Escapes(in))
		return !allocated && (!ok || !slices.Contains(l.Locals, in))
	})
}

// share makes sure that the iterations can use an array at once, if need be by copies of it.
func (l *Loop) share(array *Array) error {
	before := l.mark()
	write, other := l.conflicting(array)
	if write == nil {
		return nil
	}
	if l.exhausted() {
		return errTooMany
	}
	l.rewind(before)
	if l.copyable(array) {
		c, err := l.histogram(array)
		if err != nil {
			return err
		}
		if c == nil {
			c = l.scratch(array)
		}
		if c != nil {
			l.Copies = append(l.Copies, c)
			return nil
		}
	}
	return l.overcome(carried{l, array, write, other})
}

// conflicting returns two accesses to an array that different iterations may make to the same bytes.
func (l *Loop) conflicting(array *Array) (write, other *Access) {
	counter := l.Scope.Counter(l.Loop)
	for _, reads := range []bool{true, false} { // a value that flows makes the better reason
		for i, w := range array.Accesses {
			for j, a := range array.Accesses {
				if w.Write && a.Write != reads && (reads || i <= j) && l.mayConflict(w, a) && !l.neverMeet(w, a, counter) {
					return w, a
				}
			}
		}
	}
	return nil, nil
}
