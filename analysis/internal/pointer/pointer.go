// Package pointer traces pointers within a function: back to where they come from, and forward to
// where they are used.
//
// Both directions pass through the same things: address arithmetic, casts, phis, selects, and slots,
// which are stack variables that are only loaded and stored. So if Follow finds no use that lets an
// object escape, every pointer into it has that object among its Origins, or is Untraced.
package pointer

import (
	"slices"

	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/ssa"
)

// The number of values that one walk may visit.
const (
	originBudget = 64
	followBudget = 20000
)

// A Tracer traces the pointers of one function. Its zero value is ready for use.
type Tracer struct {
	slots map[*ssa.Instr]*slot
}

// A slot is the accesses of a pointer variable. Its writers are stores and calls of posix_memalign.
type slot struct{ readers, writers []*ssa.Instr }

// Untraced stands among the Origins for a walk that gave up: the pointer may be anything at all.
var Untraced ssa.Value = ssa.Literal{Typ: ssa.Ptr, Text: "untraced"}

// Origins lists the values that p is computed from, less null and undef. What posix_memalign puts
// in a slot has that call as its origin.
func (t *Tracer) Origins(p ssa.Value) []ssa.Value {
	var origins []ssa.Value
	seen := append(make([]ssa.Value, 0, 8), p)
	for i := 0; i < len(seen); i++ {
		sources, derived := t.sources(seen[i])
		if !derived && !IsNothing(seen[i]) {
			origins = append(origins, seen[i])
		}
		for _, v := range sources {
			if !slices.Contains(seen, v) {
				seen = append(seen, v)
			}
			if len(seen) > originBudget {
				return []ssa.Value{Untraced}
			}
		}
	}
	return origins
}

// IsNothing reports whether v is null or undefined.
func IsNothing(v ssa.Value) bool { return ssa.IsUndef(v) || v == ssa.Zero(ssa.Ptr) }

// sources returns the pointers that v merely passes on, if it does.
func (t *Tracer) sources(v ssa.Value) ([]ssa.Value, bool) {
	if c, ok := v.(*ssa.ConstExpr); ok {
		return base(c.Op, c.Typ, c.Args)
	}
	in, ok := v.(*ssa.Instr)
	switch {
	case !ok || !in.Type().IsPtr():
		return nil, false
	case in.Op == ssa.OpPhi:
		return in.Args(), true
	case in.Op == ssa.OpSelect:
		return in.Args()[1:], true
	case in.Op == ssa.OpLoad:
		return t.slot(in.Address()).contents()
	case in.Op == ssa.OpCall && in.Calls("llvm.threadlocal.address"):
		return in.Args()[:1], true
	}
	return base(in.Op, in.Type(), in.Args())
}

// base handles arithmetic and casts. An offset from null is a disguised integer, and so an origin.
func base(op ssa.Op, typ *ssa.Type, args []ssa.Value) ([]ssa.Value, bool) {
	keepsObject := op == ssa.OpGEP || op == ssa.OpBitCast || op == ssa.OpAddrSpaceCast
	if keepsObject && typ.IsPtr() && args[0].Type().IsPtr() && !IsNothing(args[0]) {
		return args[:1], true
	}
	return nil, false
}

// Root returns the global that a constant points into, or nil.
func Root(v ssa.Value) *ssa.Global {
	if c, ok := v.(*ssa.ConstExpr); ok {
		if args, ok := base(c.Op, c.Typ, c.Args); ok {
			return Root(args[0])
		}
	}
	g, _ := v.(*ssa.Global)
	return g
}

// UsesOf lists the uses of an origin that belongs to the function.
func (t *Tracer) UsesOf(origin ssa.Value) []ssa.Use {
	call, ok := origin.(*ssa.Instr)
	if !ok || !IsMemalign(call) {
		return ssa.UsesOf(origin)
	}
	return []ssa.Use{{User: call, Index: allocation}}
}

// allocation is the Index of the use with which posix_memalign stores what it has allocated.
const allocation = -1

// Follow calls visit for those of uses that consume the pointer, and follows the others. It reports
// whether it came to an end within its budget.
func (t *Tracer) Follow(uses []ssa.Use, visit func(ssa.Use)) bool {
	seen := map[*ssa.Instr]bool{}
	work := slices.Clone(uses)
	for steps := -len(work); len(work) > 0; steps++ {
		if steps > followBudget {
			return false
		}
		u := work[len(work)-1]
		work = work[:len(work)-1]
		heirs, passed := t.heirs(u)
		if !passed {
			visit(u)
		}
		for _, in := range heirs {
			if !seen[in] {
				seen[in], work = true, append(work, in.Uses()...)
			}
		}
	}
	return true
}

// heirs returns the instructions to which a use passes its pointer on, if it does.
func (t *Tracer) heirs(u ssa.Use) ([]*ssa.Instr, bool) {
	var into *slot
	switch in := u.User; {
	case u.Index == allocation:
		into = t.slot(in.Arg(0))
	case in.Op == ssa.OpStore && u.Index == 0:
		into = t.slot(in.Address())
	case in.Op != ssa.OpLoad:
		if _, derived := t.sources(in); derived {
			return []*ssa.Instr{in}, true
		}
	}
	if into == nil {
		return nil, false
	}
	return into.readers, true
}

func (t *Tracer) slot(address ssa.Value) *slot {
	alloca, ok := address.(*ssa.Instr)
	if !ok || alloca.Op != ssa.OpAlloca {
		return nil
	}
	s, known := t.slots[alloca]
	if !known {
		if t.slots == nil {
			t.slots = map[*ssa.Instr]*slot{}
		}
		s = newSlot(alloca)
		t.slots[alloca] = s
	}
	return s
}

func newSlot(alloca *ssa.Instr) *slot {
	s := &slot{}
	for _, u := range alloca.Uses() {
		switch in := u.User; {
		case in.LifetimeObject() != nil:
		case !IsVariableAccess(u):
			return nil
		case in.Op == ssa.OpLoad:
			s.readers = append(s.readers, in)
		default:
			s.writers = append(s.writers, in)
		}
	}
	return s
}

func (s *slot) contents() ([]ssa.Value, bool) {
	if s == nil {
		return nil, false
	}
	values := make([]ssa.Value, len(s.writers))
	for i, in := range s.writers {
		values[i] = Written(in)
	}
	return values, true
}

// IsVariableAccess reports whether a use only reads or writes one pointer at its address.
func IsVariableAccess(u ssa.Use) bool {
	if in := u.User; in.IsPlainAccess() {
		return u.Index == len(in.Args())-1 && in.AccessType() == ssa.Ptr
	}
	return u.Index == 0 && IsMemalign(u.User)
}

// Written returns what the writer of a pointer variable puts there.
func Written(writer *ssa.Instr) ssa.Value {
	if writer.Op == ssa.OpStore {
		return writer.Arg(0)
	}
	return writer
}

// IsMemalign reports whether the instruction calls the C library's posix_memalign.
func IsMemalign(in *ssa.Instr) bool {
	return libc.Called(in).Param(libc.Block) == 0
}
