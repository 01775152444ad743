package cilktool

import (
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// An access is one range of memory that an instruction touches.
type access struct {
	instr         *ssa.Instr
	address, size ssa.Value
	kind          int64
	by            string // the library function that the instruction stands for, if any

	// covered is true where a check before the loop has dealt with it. It is nil if there is no such check.
	covered ssa.Value
}

func (c *checker) accessesOf(in *ssa.Instr) (list []*access) {
	add := func(address ssa.Value, t *ssa.Type, kind int64) {
		if in.Atomic != nil {
			kind |= atomic
		}
		if c.layout.Sized(t) {
			list = append(list, &access{instr: in, address: address, size: code.I64(c.layout.StoreSize(t)), kind: kind})
		}
	}
	switch {
	case in.Meta.Get("nosanitize") != nil:
	case in.Op == ssa.OpLoad:
		add(in.Address(), in.AccessType(), reads)
	case in.Op == ssa.OpStore:
		add(in.Address(), in.AccessType(), writes)
	case in.Op == ssa.OpAtomicRMW, in.Op == ssa.OpCmpXchg:
		add(in.Arg(0), in.Arg(1).Type(), writes)
	case in.Calls("llvm.memcpy"), in.Calls("llvm.memmove"):
		return []*access{
			{instr: in, address: in.Arg(1), size: in.Arg(2), by: "a copy"},
			{instr: in, address: in.Arg(0), size: in.Arg(2), by: "a copy", kind: writes},
		}
	case in.Calls("llvm.memset"):
		return []*access{{instr: in, address: in.Arg(0), size: in.Arg(2), by: "memset", kind: writes}}
	case in.Call != nil:
		for i, arg := range in.CallArgs() {
			if byval, ok := in.ArgAttr(i, "byval"); ok {
				add(arg, byval.Type, reads)
			}
		}
	}
	return list
}

// mayRace reports whether two tasks could reach an address, and one of them write there.
func mayRace(address ssa.Value, private map[ssa.Value]bool) bool {
	if private[address] || address.Type() != ssa.Ptr {
		return false
	}
	switch base := baseOf(address).(type) {
	case *ssa.Global:
		return base.Kind != ssa.Constant && base.ThreadLocal == ""
	case *ssa.Instr:
		return base.CalledFunc() == nil || base.CalledFunc().Name != "__errno_location"
	}
	return true
}

// baseOf follows address arithmetic back as far as there is one way.
func baseOf(address ssa.Value) ssa.Value {
	const maxSteps = 32 // in unreachable code it may go round
	for range maxSteps {
		bases := pointer.Bases(address)
		if len(bases) != 1 {
			break
		}
		address = bases[0]
	}
	return address
}

func (c *checker) check(a *access) {
	switch a.covered {
	case ssa.True:
	case nil:
		c.checkRange(ssa.Before(a.instr), a)
		c.markClaim(a.instr)
	default:
		b := ssa.Before(a.instr)
		when(a.instr, b.Binary(ssa.OpXor, 0, a.covered, ssa.True), func(b *ssa.Builder) { c.checkRange(b, a) })
	}
}

func (c *checker) checkRange(b *ssa.Builder, a *access) {
	size, _ := a.size.(ssa.Int)
	if bytes := size.Int64(); a.kind&atomic == 0 && a.by == "" && (bytes == 4 || bytes == 8) {
		c.tell(b, fmt.Sprint([]string{"read", "write"}[a.kind], bytes), a.instr, a.by, a.address)
		return
	}
	c.tell(b, "access", a.instr, a.by, a.address, b.Resize(a.size, ssa.I64, false), code.I64(a.kind))
}

// markClaim tells the runtime when an instruction does what takes a spin lock.
func (c *checker) markClaim(in *ssa.Instr) {
	exchanges := in.Op == ssa.OpCmpXchg || in.Op == ssa.OpAtomicRMW && in.Atomic.Update == ssa.AtomicXchg
	if !exchanges || !in.Arg(1).Type().IsInt() || !slices.Contains([]ssa.Ordering{ssa.Acquire, ssa.AcqRel, ssa.SeqCst}, in.Atomic.Ordering) {
		return
	}
	next, stored := in.Next(), in.Arg(len(in.Args())-1)
	b, zero := ssa.Before(next), ssa.Zero(stored.Type())
	var wasFree ssa.Value
	if in.Op == ssa.OpCmpXchg {
		wasFree = b.Binary(ssa.OpAnd, 0, b.ExtractValue(in, 1), b.Compare(ssa.EQ, in.Arg(1), zero))
	} else {
		wasFree = b.Compare(ssa.EQ, in, zero)
	}
	when(next, b.Binary(ssa.OpAnd, 0, wasFree, b.Compare(ssa.NE, stored, zero)), func(b *ssa.Builder) { c.tell(b, "claimed", in, "", in.Arg(0)) })
}
