package rounding

// A counter becomes a constant in the iterations that LLVM gives code of their own: all of them if it
// unrolls the loop, the first few and the last if it peels it, and those that vectors leave over. The
// limits here are above LLVM's at -O3, and the sizes below its own.

import (
	"maps"
	"math"
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

const (
	unrollLimit = 300 // instructions
	// An innermost loop of few iterations may be larger, for what would fold in it.
	boostedTrips, boost = 10, 4
	peelLimit           = 7
	interleave          = 4
)

// A loopRun is a loop of a frame.
type loopRun struct {
	*loops.Loop
	frame      *frame
	overwrites map[place]bool
	uses       map[*object]bool

	outer          *loopRun
	start          int  // the time at which it was entered
	separatesFirst bool // its first iteration may have code of its own
	hasLoop        bool // one that stays a loop
	hasCall        bool // one that stays a call
	size           float64
	// inlined lists the loops of callees that may be unrolled with it, which a new version there would prevent.
	inlined []*loopRun
}

func (r *runner) noteCall() {
	for l := r.loop; l != nil; l = l.outer {
		l.hasCall = true
	}
}

func (r *runner) runLoop(f *frame, loop *loops.Loop) {
	if f.loops[loop] == nil {
		f.loops[loop] = &loopRun{Loop: loop, frame: f, overwrites: map[place]bool{}, uses: map[*object]bool{}, size: sizeOf(loop)}
	}
	l := f.loops[loop]
	l.outer, l.start, l.separatesFirst, l.inlined = r.loop, r.time+1, false, nil
	r.loop, r.loops = l, append(r.loops, l)
	entered := len(r.loops)
	for phi := range l.Header.Phis() {
		var v value
		if phi.Type().IsPtr() {
			v.addPlace(f.own(phi))
		}
		f.values[phi] = v
	}
	r.blocks(f, l.Blocks, loop)

	s := r.separate(l, r.loops[entered:])
	if (s.any || len(s.iterations) > 0) && r.steps > 0 {
		r.runSeparate(l, s)
	}
	r.leave(l, s)
	if r.loop = l.outer; l.outer != nil && !s.unrolled {
		l.outer.hasLoop = true
	}
}

// A separation is the iterations that may get code of their own.
type separation struct {
	iterations []int64
	any        bool // they are too many to list, or not known
	unrolled   bool
	early      bool // some are separated before LLVM last forwards stores to loads
	trips      []int64
	origins    []*origin
}

func (s *separation) add(first, end int64) {
	s.any = s.any || end-first > maxNumbers
	for n := max(first, 0); n < end && !s.any; n++ {
		s.iterations = seq.Add(s.iterations, n)
	}
}

// runSeparate runs the body again for those iterations. What one of them passes to the next, in a phi
// or in memory, may be anything.
func (r *runner) runSeparate(l *loopRun, s separation) {
	f, at := l.frame, &origin{frame: l.frame, loops: []*loopRun{l}, from: s.origins}
	l.separatesFirst = s.early && (s.any || slices.Contains(s.iterations, 0))
	var others []*ssa.Instr
	for phi := range l.Header.Phis() {
		start, step := r.induction(l, phi)
		v := f.values[phi]
		switch {
		case step.constant():
			if !s.early {
				start.places = slices.DeleteFunc(slices.Clone(start.places), func(p place) bool { return !r.isReadLate(p.object) })
			}
			advanced := advance(start, step, s)
			v.include(advanced)
			if s.early && len(advanced.sums) > 0 {
				v.sums = withPlace(advanced.sums, f.own(phi))
			}
			v.late = !s.early
		case l.separatesFirst:
			v.include(start)
			others = append(others, phi)
		}
		v.origin = f.step(nil, append(originsOf(start, step), at))
		f.values[phi] = v
	}
	before := r.time
	r.blocks(f, l.Blocks, l.Loop)
	if !l.separatesFirst || !s.any && len(s.iterations) == 1 {
		return
	}
	again := r.widenWrites(l, before)
	for _, phi := range others {
		v := f.either(append(r.valuesOf(f, phi.Args()), f.values[phi])...)
		if v.constant() && len(v.numbers) != len(f.values[phi].numbers) {
			v.add(nil)
			f.values[phi], again = v, true
		}
	}
	if again {
		r.blocks(f, l.Blocks, l.Loop)
	}
}

// leave gives the phis of the header the values that the code after the loop may find in them.
func (r *runner) leave(l *loopRun, s separation) {
	f, final := l.frame, map[ssa.Value]value{}
	for phi := range l.Header.Phis() {
		start, step := r.induction(l, phi)
		var v value
		switch {
		case step.constant():
			v = advance(start, step, separation{iterations: s.trips, any: slices.Contains(s.trips, unknownTrips)})
		case s.unrolled && l.Latch() != nil:
			v.include(r.valueOf(f, phi.ValueFrom(l.Latch())))
		}
		if slices.Contains(s.trips, 0) || s.unrolled && len(l.Exits()) > 1 {
			v.include(f.either(start, f.values[phi]))
		}
		origins := append(originsOf(r.valuesOf(f, phi.Args())...), s.origins...)
		// LLVM may give the loop around a copy in which this one never runs. A zero rounds nothing.
		if l.outer != nil && len(s.trips) == 0 && phi.Type().IsFloat() {
			for _, n := range seq.Keep(start.numbers, func(n ssa.Value) bool { return number(n) != 0 }) {
				v.add(n)
				origins = append(origins, &origin{frame: f, loops: []*loopRun{l}})
			}
		}
		if phi.Type().IsPtr() {
			v.addPlace(f.own(phi))
		}
		v.origin = f.step(nil, origins)
		final[phi] = v
	}
	maps.Copy(f.values, final)
}

// widenWrites makes anything of the constants that a loop has stored since some time in a place that
// had another, and reports whether there were some.
func (r *runner) widenWrites(l *loopRun, since int) (found bool) {
	for p := range l.overwrites {
		writes := r.writes[p.object]
		for _, w := range writes {
			if w.time > since && w.offset == p.offset && w.constant() && r.readsItself(w, writes) {
				w.add(nil)
				found = true
			}
		}
	}
	return found
}

// readsItself reports whether the value of a write may come from one to the same place. It takes a long way for a yes.
func (r *runner) readsItself(w *write, all []*write) bool {
	const longest = 1000
	way, edges := map[*origin]bool{}, 0
	flood.From(func(o *origin) []*origin {
		if way[o], edges = true, edges+len(o.from); edges > longest {
			return nil
		}
		return o.from
	}, w.origin)
	r.steps -= len(way) + len(all)
	return edges > longest || slices.ContainsFunc(all, func(other *write) bool {
		return other.offset == w.offset && other.origin != w.origin && way[other.origin]
	})
}

// induction returns the first value of a phi of the header, and what each iteration adds to it, if any.
func (r *runner) induction(l *loopRun, phi *ssa.Instr) (start, step value) {
	for i, pred := range phi.Incoming() {
		if !l.Contains(pred) {
			first := r.valueOf(l.frame, phi.Arg(i))
			start = l.frame.either(start, first)
			start.sums = first.sums
		} else if base, by := r.offsetOf(l.frame, phi.Arg(i)); base == ssa.Value(phi) {
			step = l.frame.either(step, by)
		}
	}
	return start, step
}

// offsetOf takes a sum apart, and gives a step of 0 for anything else.
func (r *runner) offsetOf(f *frame, v ssa.Value) (base ssa.Value, step value) {
	v = withoutCasts(v)
	in, _ := v.(*ssa.Instr)
	if address, ok := r.layout.AddressOf(v); ok && len(address.Terms) == 0 {
		return address.Base, r.valueOf(f, ssa.ConstInt(ssa.I64, address.Offset))
	}
	switch {
	case in == nil:
	case in.Op == ssa.OpAdd, in.Op == ssa.OpFAdd:
		return withoutCasts(in.Arg(0)), r.valueOf(f, in.Arg(1))
	case in.Op == ssa.OpSub:
		by := r.valueOf(f, in.Arg(1))
		step = value{many: by.many, origin: by.origin}
		for _, n := range by.numbers {
			step.add(ssa.ConstInt(n.Type(), -int64(number(n))))
		}
		return withoutCasts(in.Arg(0)), step
	}
	return v, r.valueOf(f, ssa.ConstInt(ssa.I64, 0))
}

// advance returns the values of an induction in some iterations.
func advance(start, step value, s separation) (v value) {
	unknown := s.any || step.many
	moved := func(from []place) (to []place) {
		for _, p := range from {
			if unknown {
				to = withPlace(to, place{p.object, anyOffset})
			}
			for _, by := range step.numbers {
				for _, n := range s.iterations {
					to = withPlace(to, p.plus(n*int64(number(by))))
				}
			}
		}
		return to
	}
	v.places, v.sums = moved(start.places), moved(start.sums)
	if start.constant() && (unknown || !combinations([]value{start, step}, func(x []ssa.Value) {
		for _, n := range s.iterations {
			v.add(after(x[0], x[1], n))
		}
	})) {
		v.add(nil)
	}
	return v
}

func after(start, step ssa.Value, iterations int64) ssa.Value {
	t, x := start.Type(), number(start)
	if first, ok := start.(ssa.Int); ok {
		return ssa.ConstInt(t, first.Int64()+iterations*int64(number(step)))
	}
	if iterations > maxNumbers {
		return nil
	}
	for range iterations {
		x = round(t, x+number(step))
	}
	return ssa.ConstFloat(t, x)
}

// separate is given the loops that ran inside l.
func (r *runner) separate(l *loopRun, inside []*loopRun) (s separation) {
	peelsLast := false
	for in := range l.Instrs() {
		if loops.Of(l.frame.fn).Innermost(in.Block()) != l.Loop {
			continue
		}
		if l.Latch() != in.Block() && in.Op == ssa.OpFCmp && l.leavesBy(in, 0) {
			s.add(0, 1) // the test is copied before the loop
		}
		crossings, origins := r.crossings(l, in)
		s.origins = append(s.origins, origins...)
		for _, n := range crossings {
			switch {
			case l.leavesBy(in, 0):
				s.trips = append(s.trips, n)
			case l.hasLoop:
			case n <= peelLimit+1:
				s.add(0, max(n, 1))
			default:
				peelsLast = true
			}
		}
	}
	for phi := range l.Header.Phis() {
		if start, _ := r.induction(l, phi); start.constant() && l.settles(phi) {
			s.add(0, 1)
		}
	}
	s.early = len(s.iterations) > 0 || peelsLast
	for _, n := range s.trips {
		if l.mayUnroll(max(n, 1), l.size) {
			s.unrolled, s.early, s.any = true, true, s.any || n == unknownTrips
			s.add(0, n)
			l.findInlined(max(n, 1), inside)
		}
		if lanes := l.lanes(); lanes > 1 && l.mayUnroll(max(n/lanes, 1), l.size) {
			s.any = s.any || n == unknownTrips
			s.add(0, n)
		} else if lanes > 1 {
			s.add(n-n%l.vectorStep(), n)
		}
		if peelsLast {
			s.add(n-1, n)
		}
	}
	return s
}

// settles reports whether a phi is invariant from the second iteration on, for which LLVM peels the first.
func (l *loopRun) settles(phi *ssa.Instr) bool {
	return !l.hasLoop && l.Latch() != nil && !l.Moves(phi.ValueFrom(l.Latch()))
}

// leavesBy reports whether a condition decides an exit.
func (l *loopRun) leavesBy(cond *ssa.Instr, depth int) bool {
	const maxDepth = 4
	return depth <= maxDepth && slices.ContainsFunc(cond.Uses(), func(u ssa.Use) bool {
		if u.User.Op == ssa.OpCondBr {
			return !l.Contains(u.User.Targets()[0]) || !l.Contains(u.User.Targets()[1])
		}
		return u.User.Type() == ssa.I1 && l.leavesBy(u.User, depth+1)
	})
}

const unknownTrips = -1

// crossings lists the numbers of iterations after which a comparison of a counter with a constant may
// change its result.
func (r *runner) crossings(l *loopRun, test *ssa.Instr) (counts []int64, origins []*origin) {
	extreme := slices.ContainsFunc([]string{"llvm.smin", "llvm.smax", "llvm.umin", "llvm.umax"}, test.Calls)
	if test.Op != ssa.OpICmp && test.Op != ssa.OpFCmp && !extreme {
		return nil, nil
	}
	for side := range 2 {
		base, offset := r.offsetOf(l.frame, test.Arg(side))
		phi, _ := base.(*ssa.Instr)
		if phi == nil || phi.Op != ssa.OpPhi || phi.Block() != l.Header {
			continue
		}
		start, step := r.induction(l, phi)
		bound := r.valueOf(l.frame, test.Arg(1-side))
		if phi.Type().IsPtr() || phi.Type().IsInt() && !allConstant([]value{start, bound}) {
			start, bound = r.valueOf(nil, ssa.ConstInt(ssa.I64, 0)), l.frame.distance(ssa.I64, start, bound)
		}
		parts := []value{start, offset, bound, step}
		if !allConstant(parts[:3]) || !step.constant() && !scales(l, phi) {
			continue
		}
		origins = append(origins, originsOf(parts...)...)
		if !step.constant() || !combinations(parts, func(x []ssa.Value) {
			if n, ok := l.count(test, (number(x[2])-number(x[0])-number(x[1]))/number(x[3])); ok {
				counts = append(counts, n)
			}
		}) {
			counts = append(counts, unknownTrips)
		}
	}
	return counts, origins
}

// scales reports whether each iteration multiplies or divides a phi by a literal, as in a tree's levels.
func scales(l *loopRun, phi *ssa.Instr) bool {
	return slices.ContainsFunc(phi.Args(), func(v ssa.Value) bool {
		in, _ := v.(*ssa.Instr)
		return l.Defines(v) && in.Op.Form() == ssa.FormBinary && in.Arg(0) == ssa.Value(phi) && ssa.IsConst(in.Arg(1))
	})
}

// count turns the steps from a counter's start to its bound into iterations.
func (l *loopRun) count(test *ssa.Instr, steps float64) (n int64, ok bool) {
	if !(steps >= 0 && steps < 1<<62) {
		return 0, false
	}
	n = int64(math.Ceil(steps))
	if p := test.Pred; len(p) == 3 && p[2] == 'e' && float64(n) == steps { // the bound itself is included
		n++
	}
	if test.Block() == l.Latch() && l.leavesBy(test, 0) {
		n++
	}
	return n, true
}

func (l *loopRun) mayUnroll(trips int64, size float64) bool {
	limit := float64(unrollLimit)
	if !l.hasLoop && trips <= boostedTrips {
		limit *= boost
	}
	asked := l.Property("llvm.loop.unroll.full") != nil || l.Property("llvm.loop.unroll.enable") != nil || l.Property("llvm.loop.unroll.count") != nil
	return l.Property("llvm.loop.unroll.disable") == nil && (asked || float64(trips)*size <= limit)
}

func (l *loopRun) findInlined(trips int64, inside []*loopRun) {
	for _, inner := range inside {
		if inner.frame != l.frame && inner.frame.inlined && l.mayUnroll(trips, l.size+inner.size) {
			l.inlined = append(l.inlined, inner)
		}
	}
}

// lanes returns the most iterations that LLVM might put in one vector.
func (l *loopRun) lanes() int64 {
	if l.hasLoop || l.hasCall || len(l.Exits()) != 1 {
		return 1
	}
	for phi := range l.Header.Phis() {
		if phi.Type().IsFloat() {
			return 1
		}
	}
	widest := int64(4)
	for in := range l.Instrs() {
		if in.Address() != nil && l.Defines(in.Address()) && in.AccessType() == ssa.F64 {
			widest = 8
		}
	}
	return l.frame.machine.VectorBytes / widest
}

// vectorStep is a multiple of the iterations that LLVM's vector loop takes at once.
func (l *loopRun) vectorStep() int64 { return l.lanes() * interleave }

// sizeOf returns fewer instructions than LLVM is likely to count in an iteration.
func sizeOf(l *loops.Loop) float64 {
	const kept, perLoop = 0.75, 3
	varies, count := map[ssa.Value]bool{}, 0
	for in := range l.Instrs() {
		varies[in] = in.Op == ssa.OpPhi || slices.ContainsFunc(in.Args(), func(v ssa.Value) bool { return varies[v] })
		if varies[in] && (in.Address() != nil || alias.Rounds(in)) {
			count++
		}
	}
	return max(kept*float64(count+perLoop*(len(slices.Collect(l.Nest()))-1)), 1)
}
