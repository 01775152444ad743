package scan

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/planner/internal/recur"
)

func (p *plan) require(e *emit.Emitter, lanes int64) {
	e.RequireAll(p.Scope.Count(p.Loop).Trips.Plus(-1 - lanes))
	for _, g := range p.gaps {
		either := g.clear(lanes)
		e.RequireAll(p.Scope.Max(either[0], either[1]))
	}
	p.RequireVectors(e)
}

// write runs whole vectors, and leaves the other iterations to the original.
func (p *plan) write(e *emit.Emitter) {
	first, state := emit.I64(0), seq.Map(p.Variables(p.Loop), e.Initial)
	phis := len(state)
	if len(p.variables) > phis { // the element before the first may not exist
		state, _ = p.Iterate(e, p.Loop, ssa.NewCloner(), first, state)
		first = emit.I64(1)
		e.Counters[p.Scope.Counter(p.Loop)] = first
		for _, v := range p.variables[phis:] {
			state = append(state, e.Emit(ssa.OpFreeze, v.old.Type, (&recur.Evaluator{E: e, Poly: e.Poly}).Value(v.old)))
		}
	}
	done := p.ForMachines(e, append([]ssa.Value{first}, state...), func(m machine.Machine) []ssa.Value {
		return (&widener{plan: p, e: e, lanes: p.lanesOf(m)}).loop(first, state)
	})
	for n, element := range p.kept {
		recur.StoreIfChanged(e, element.Access, done[1+phis+n], state[phis+n], e.Address(element.Access.Base, element.Access.Poly))
	}
	p.Resume(e, done[0], done[1:1+phis])
}

// A widener writes the loop for one width.
type widener struct {
	*plan
	e     *emit.Emitter
	lanes int64
	// inputs computes what does not depend on the variables.
	inputs *recur.Evaluator
}

// loop returns the first iteration that it has not run, and the variables there.
func (w *widener) loop(first ssa.Value, state []ssa.Value) []ssa.Value {
	e, out := w.e, w.e.NewBlock("")
	start := append([]ssa.Value{first}, seq.Map(state, func(v ssa.Value) ssa.Value { return e.Splat(v, w.lanes) })...)
	results := seq.Map(start, func(v ssa.Value) *ssa.Instr { return ssa.AtEnd(out).Phi(v.Type()) })
	leave := func(with []ssa.Value) {
		for n, phi := range results {
			phi.AddIncoming(with[n], e.Block())
		}
	}
	last := e.Poly(w.Scope.Count(w.Loop).Trips.Plus(-w.lanes))
	fits := func(j ssa.Value) ssa.Value { return e.Compare(ssa.SLE, j, last) }
	leave(e.While(first, emit.I64(w.lanes), fits, start, func(j ssa.Value, now []ssa.Value) []ssa.Value {
		e.Counters[w.Scope.Counter(w.Loop)] = j
		guesses, asWritten := w.guess(now[1:])
		if w.scans() {
			right, wrong := e.NewBlock(""), w.anyDiffers(w.variables, guesses, asWritten)
			leave(now)
			e.CondBr(wrong, out, right)
			e.MoveToEnd(right)
		}
		w.store(asWritten)
		return append([]ssa.Value{e.Add(j, emit.I64(w.lanes))}, guesses...)
	}, recur.NotUnrolled()))
	e.Br(out)
	e.MoveToEnd(out)
	final := []ssa.Value{results[0]}
	for _, vector := range results[1:] {
		final = append(final, e.Emit(ssa.OpExtractElement, vector.Type().Elem, vector, emit.I64(w.lanes-1)))
	}
	return final
}

// guess returns what each lane makes of each variable, given what the lanes before made of them. It also returns the evaluator of an
// iteration that starts from those guesses.
func (w *widener) guess(before []ssa.Value) ([]ssa.Value, *recur.Evaluator) {
	guesses, olds := make([]ssa.Value, len(before)), seq.Map(w.variables, func(v *variable) *recur.Node { return v.old })
	w.inputs = &recur.Evaluator{E: w.e, Lanes: w.lanes, Poly: w.e.Poly, Given: w.input}
	soFar := func() *recur.Evaluator {
		return &recur.Evaluator{E: w.e, Lanes: w.lanes, Given: func(n *recur.Node) ssa.Value {
			if at := slices.Index(olds, n); at >= 0 {
				return w.shifted(before[at], guesses[at], 1)
			}
			if !n.Uses(olds...) {
				return w.inputs.Value(n)
			}
			return nil
		}}
	}
	take := func(steps []step) {
		for _, s := range steps {
			if at := slices.Index(w.variables, s.variable); s.form == nil {
				guesses[at] = w.frozen(soFar().Vector(s.next))
			} else {
				guesses[at] = w.frozen(w.scan(s, soFar(), before[at]))
			}
		}
	}
	records := w.records()
	take(seq.Keep(w.steps, func(s step) bool { return !slices.Contains(records, s.variable) }))
	if len(records) == 0 {
		return guesses, soFar()
	}
	for _, v := range records {
		at := slices.Index(w.variables, v)
		guesses[at] = w.lastLane(before[at])
	}
	unchanged := slices.Clone(guesses)
	copy(guesses, w.e.Choose(w.anyDiffers(records, guesses, soFar()), func() []ssa.Value {
		w.inputs.Apart(func() { take(seq.Keep(w.steps, func(s step) bool { return slices.Contains(records, s.variable) })) })
		return slices.Clone(guesses)
	}, func() []ssa.Value { return unchanged }))
	return guesses, soFar()
}

// frozen keeps a lane that follows a wrong guess from being poison.
func (w *widener) frozen(v ssa.Value) ssa.Value { return w.e.Emit(ssa.OpFreeze, v.Type(), v) }

// scan composes the form of each lane with those of all lanes before it, in as many rounds as the width has bits, and applies the
// results to the last of some values.
func (w *widener) scan(s step, v *recur.Evaluator, before ssa.Value) ssa.Value {
	e, worst := w.e, w.e.Splat(s.worst(), w.lanes)
	add := func(x, y ssa.Value) ssa.Value {
		if s.in.IsFloat() {
			return e.Binary(ssa.OpFAdd, 0, x, y)
		}
		return e.Binary(ssa.OpAdd, 0, x, y)
	}
	vector := func(n *recur.Node) ssa.Value {
		if n == nil {
			return worst
		}
		return v.Vector(n)
	}
	cut, gain, other := v.Vector(s.cut), vector(s.gain), vector(s.other)
	apply := func(x ssa.Value) ssa.Value {
		moved := add(x, gain)
		return e.Select(cut, other, e.Select(e.Compare(s.order(), moved, other), moved, other))
	}
	for by := int64(1); by < w.lanes; by *= 2 {
		other = apply(w.shifted(worst, other, by))
		gain = add(gain, w.shifted(ssa.Zero(gain.Type()), gain, by))
		cut = e.Binary(ssa.OpOr, 0, cut, w.shifted(ssa.Zero(cut.Type()), cut, by))
	}
	return w.resized(apply(w.resized(w.lastLane(before), s.in, s.signed)), s.old.Type, s.signed)
}

func (w *widener) lastLane(v ssa.Value) ssa.Value {
	return w.shuffled(v, v, func(int64) int64 { return w.lanes - 1 })
}

func (w *widener) resized(v ssa.Value, t *ssa.Type, signed bool) ssa.Value {
	op := ssa.OpZExt
	switch from := v.Type().Elem; {
	case from == t:
		return v
	case from.Bits > t.Bits:
		op = ssa.OpTrunc
	case signed:
		op = ssa.OpSExt
	}
	return w.e.Emit(op, v.Type().WithScalar(t), v)
}

// anyDiffers reports whether an iteration as written gives any of some variables other bits than its guess.
func (w *widener) anyDiffers(some []*variable, guesses []ssa.Value, asWritten *recur.Evaluator) ssa.Value {
	e := w.e
	differs := ssa.Zero(ssa.VectorType(w.lanes, ssa.I1, false))
	for _, v := range some {
		n := slices.Index(w.variables, v)
		plain := func(x ssa.Value) ssa.Value {
			return e.Emit(ssa.OpBitCast, x.Type().WithScalar(ssa.IntType(v.old.Type.Bits)), x)
		}
		differs = e.Binary(ssa.OpOr, 0, differs, e.Compare(ssa.NE, plain(guesses[n]), plain(asWritten.Vector(v.next))))
	}
	return recur.Any(e, differs)
}

// store writes the elements, after all loads.
func (w *widener) store(asWritten *recur.Evaluator) {
	for _, root := range seq.Flat(w.stores, recur.Update.Roots) {
		asWritten.Value(root)
	}
	for _, u := range w.stores {
		value, address := w.inMemoryOrder(u.Old, asWritten.Vector(u.New)), w.lowest(u.Old)
		if u.When == w.True {
			recur.Like(u.Old.Access, w.e.Store(value, address))
		} else {
			w.e.MaskedAccess("store", u.Old.Access.Instr, w.inMemoryOrder(u.Old, asWritten.Vector(u.When)), value, address)
		}
	}
}

// input computes a load or an index for all lanes. A lane loads only what its iteration would.
func (w *widener) input(n *recur.Node) ssa.Value {
	e := w.e
	if n.Kind == recur.Index {
		return w.progression(n.Poly, n.Type)
	}
	if !n.IsLoad() {
		return nil
	}
	always, t := w.Loaded(n) == w.True, ssa.VectorType(w.lanes, n.Type, false)
	mask := w.inputs.Vector(w.Loaded(n))
	var address ssa.Value
	switch {
	case n.Kind == recur.Lookup:
		address = w.inputs.Vector(n.Args[0])
	case always && n.Access.Poly.Invariant():
		return nil
	case always && w.direction(n) != 0:
		return w.inMemoryOrder(n, recur.Like(n.Access, e.Load(t, w.lowest(n))))
	case w.direction(n) != 0:
		return w.inMemoryOrder(n, e.MaskedAccess("load", n.Access.Instr, w.inMemoryOrder(n, mask), w.lowest(n)))
	case n.Access.Poly.Invariant():
		return w.inputs.LoadIfAny(n, w.Loaded(n))
	default:
		address = e.GEP(0, ssa.I8, e.Invariant(n.Access.Base.Value), w.progression(n.Access.Poly, ssa.I64))
	}
	return e.MaskedAccess("gather", n.Access.Instr, mask, address)
}

// progression computes a polynomial for each lane.
func (w *widener) progression(x scev.Poly, t *ssa.Type) ssa.Value {
	e := w.e
	slope, _ := w.slope(x)
	splat := func(x scev.Poly) ssa.Value { return e.Splat(e.Resize(e.Poly(x), t, true), w.lanes) }
	return e.Binary(ssa.OpAdd, 0, splat(x), e.Binary(ssa.OpMul, 0, splat(slope), w.constants(t, func(lane int64) int64 { return lane })))
}

// lowest returns the address of the lanes of an element.
func (w *widener) lowest(element *recur.Node) ssa.Value {
	return w.e.Address(element.Access.Base, element.Access.Poly.Plus(min(w.direction(element), 0)*(w.lanes-1)*w.sizeOf(element.Type)))
}

// inMemoryOrder reverses the lanes for an element that moves down.
func (w *widener) inMemoryOrder(element *recur.Node, v ssa.Value) ssa.Value {
	if w.direction(element) > 0 {
		return v
	}
	return w.shuffled(v, v, func(lane int64) int64 { return w.lanes - 1 - lane })
}

// shifted moves the lanes of a vector up, and fills the first with the last of another.
func (w *widener) shifted(before, v ssa.Value, by int64) ssa.Value {
	return w.shuffled(before, v, func(lane int64) int64 { return w.lanes + lane - by })
}

func (w *widener) shuffled(x, y ssa.Value, from func(lane int64) int64) ssa.Value {
	return w.e.Emit(ssa.OpShuffleVector, x.Type(), x, y, w.constants(ssa.I32, from))
}

func (w *widener) constants(t *ssa.Type, of func(lane int64) int64) ssa.Value {
	all := &ssa.Aggregate{Typ: ssa.VectorType(w.lanes, t, false)}
	for lane := range w.lanes {
		all.Elems = append(all.Elems, ssa.ConstInt(t, of(lane)))
	}
	return all
}
