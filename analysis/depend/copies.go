package depend

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/ssa"
)

// A Copy is an array that all iterations write, yet each task can have its own of.
//
// With an Operator it is a histogram: iterations only fold values into its elements, and the copies
// are folded into it in the end. Without, it is scratch space: each iteration writes all of Range
// before it reads any, so the last iteration alone decides what stays.
type Copy struct {
	*Array
	Range
	Operator *Operator
	Elem     *ssa.Type // of a histogram
}

func (l *Loop) copyable(array *Array) bool {
	return !array.Rows && array.Base.Invariant() && !slices.ContainsFunc(array.Accesses, func(a *Access) bool {
		return a.Anywhere || a.Instr.Call != nil && !a.Instr.Calls("llvm.memset") || l.Scope.IsEarly(a.Instr)
	})
}

// histogram recognises an array that is accessed only by load, operator, store. The error is for one
// that would be a histogram but for rounding.
func (l *Loop) histogram(array *Array) (*Copy, error) {
	c := &Copy{Array: array, Elem: array.Accesses[0].Instr.Type()}
	var steps []*ssa.Instr
	for i := 0; i < len(array.Accesses); i += 2 {
		load := array.Accesses[i]
		if load.Instr.Op != ssa.OpLoad || i+1 == len(array.Accesses) || load.Instr.Type() != c.Elem {
			return nil, nil
		}
		store := array.Accesses[i+1]
		op, update, ok := updateBetween(load.Instr, store.Instr)
		size, _ := load.Size.Const()
		if !ok || c.Operator != nil && *c.Operator != op || op.Identity(c.Elem) == nil || load.Poly.Content()%size != 0 ||
			int64(c.Elem.Bits) != 8*size {
			return nil, nil
		}
		c.Operator, steps = &op, append(steps, update...)
	}
	if err := l.mayRegroup(c.Operator, steps, array.Accesses[1].mention()); err != nil {
		return nil, err
	}
	var ok bool
	if c.Range, ok = l.extent(array.Accesses); !ok {
		return nil, nil
	}
	return c, nil
}

// updateBetween returns the operator by which a store follows from the load just before it.
func updateBetween(load, store *ssa.Instr) (op Operator, steps []*ssa.Instr, ok bool) {
	if store.Op != ssa.OpStore || store.Address() != load.Address() || store.Block() != load.Block() || store.AccessType() != load.Type() {
		return op, nil, false
	}
	for value := load; len(value.Uses()) == 1; value = value.Uses()[0].User {
		switch use := value.Uses()[0]; {
		case use.User == store:
			return op, steps, len(steps) > 0
		case keepsBits(use.User, load.Type()):
		default:
			next, ok := operatorOf(use.User, use.Index)
			if !ok || len(steps) > 0 && next != op || next.Op == ssa.OpCall && use.User.Type() != load.Type() {
				return op, nil, false
			}
			op, steps = next, append(steps, use.User)
		}
	}
	return op, nil, false
}

// scratch recognises an array that each iteration first fills and then uses.
func (l *Loop) scratch(array *Array) *Copy {
	whole, ok := l.extent(array.Accesses)
	if !ok {
		return nil
	}
	var fills []fill
	for _, a := range array.Accesses {
		if f, ok := l.fillOf(a); ok {
			fills = append(fills, f)
		}
	}
	for _, a := range array.Accesses {
		if !a.Write && l.followsWrite(a, array) {
			continue
		}
		r, _ := l.extentOf(a)
		var ways Clause
		for _, f := range fills {
			if a.Write || f.completeBefore(a, l.Scope) {
				ways = append(ways, append(slices.Clone(f.given), r.Lo.Sub(f.Lo), f.Hi.Sub(r.Hi)))
			}
		}
		if !l.choose(ways) {
			return nil
		}
	}
	return &Copy{Array: array, Range: whole}
}

// followsWrite reports whether a load reads what a store has written in the same iteration of all
// the loops around that store.
func (l *Loop) followsWrite(load *Access, array *Array) bool {
	return load.Poly.Known() && l.Assume(load.Needs...) && slices.ContainsFunc(array.Accesses, func(w *Access) bool {
		return w.Write && w.Poly.Equal(load.Poly) && w.Size.Equal(load.Size) && runsBefore(w.Instr, load.Instr) && l.Assume(w.Needs...)
	})
}

// A fill is a store that, with the inner loops around it, writes every byte of the same range in
// every iteration, given that nothing in given is negative.
type fill struct {
	Range
	store *ssa.Instr
	nest  *loops.Loop // the outermost of those inner loops, or nil
	given []scev.Poly
}

func (l *Loop) fillOf(a *Access) (fill, bool) {
	if !a.Write || !a.Size.Invariant() {
		return fill{}, false
	}
	given, ok := l.Scope.Unavoidable(a.Instr.Block())
	f := fill{store: a.Instr, given: given}
	at, offset, width := a.Instr.Block(), a.Poly, a.Size
	for _, inner := range slices.Backward(l.Scope.LoopsAround(a.Instr.Block())[1:]) {
		count := l.Scope.Count(inner)
		stride, rest := offset.Split(l.Scope.Counter(inner))
		if count == nil || !count.Trips.Invariant() || !stride.Invariant() {
			return f, false
		}
		f.given = append(f.given, stride, width.Sub(stride)) // no gaps
		steps := count.Trips.Plus(-1)
		if !l.Scope.AfterTest(count, at) {
			steps = l.Scope.Max(count.Trips, scev.Poly{})
		}
		f.nest, at, offset, width = inner, inner.Header, rest, width.Add(stride.Mul(steps))
	}
	f.Range = Range{offset, offset.Add(width)}
	return f, ok && offset.Invariant() && l.Assume(a.Needs...)
}

func (f fill) completeBefore(a *Access, s *scev.Scope) bool {
	if f.nest == nil {
		return runsBefore(f.store, a.Instr)
	}
	return !f.nest.Contains(a.Instr.Block()) && s.Dominates(f.nest.Header, a.Instr.Block())
}

// declaredInside returns an alloca and the addresses in it that are computed before the loop, if the
// variable's lifetime starts anew in each iteration, before any use.
func (l *Loop) declaredInside(start *ssa.Instr) []*ssa.Instr {
	alloca, ok := start.LifetimeObject().(*ssa.Instr)
	if !ok || alloca.Op != ssa.OpAlloca || len(alloca.Args()) > 0 {
		return nil
	}
	addresses := []*ssa.Instr{alloca}
	for i := 0; i < len(addresses); i++ {
		for _, use := range addresses[i].Uses() {
			switch user := use.User; {
			case !l.Defines(user) && user.Op == ssa.OpGEP:
				addresses = append(addresses, user)
			case user.Calls("llvm.lifetime.end"):
			case !l.Defines(user):
				return nil
			case user.LifetimeObject() == nil && !runsBefore(start, user):
				return nil
			}
		}
	}
	return addresses
}

func runsBefore(a, b *ssa.Instr) bool { return dom.Of(a.Block().Func()).Available(a, b) }
