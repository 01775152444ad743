package depend

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/ssa"
)

// A Copy is an array that all iterations write, yet each task can have its own of.
//
// With an Operator it is a histogram: iterations only fold values into its elements, and the copies
// are folded into it in the end. Without, it is scratch space: each iteration reads only what it has
// written itself, and the last one alone decides what stays.
type Copy struct {
	*Array
	Range
	Operator *Operator
	Elem     *ssa.Type // of a histogram
	Dead     bool      // scratch space that nothing reads afterwards
	// Unbounded says that a histogram has no Range, and so must be updated in place. Only HopingOnDevice finds those.
	Unbounded bool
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
	if c.Range, ok = l.extent(array.Accesses); !ok && !l.onDevice {
		return nil, nil
	}
	c.Unbounded = !ok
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
