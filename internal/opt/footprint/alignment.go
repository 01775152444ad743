package footprint

// This file finds data that is less aligned than its type says, such as floats behind a file's header.
// C does not allow that, but a CPU copes where a kernel would fault.

import (
	"math/bits"

	"github.com/weft-compiler/weft/internal/ir/ranges"
	"github.com/weft-compiler/weft/ssa"
)

// widestAccess is the most alignment that an instruction of the device needs.
const widestAccess = 16

// Misaligned returns a range that is empty unless an access starts from a pointer, or steps by a
// stride, that lacks its alignment. A table of pointers is judged by its least.
func (r *Region) Misaligned(access *ssa.Instr) Range {
	if access.Address() == nil {
		return 0
	}
	a := alignment{Region: r, at: access.Block(), seen: map[multiple]bool{}}
	a.demand(access.Address(), min(access.Align, widestAccess))
	return a.remainders
}

// An alignment gathers the tests for one access.
type alignment struct {
	*Region
	at         *ssa.Block
	seen       map[multiple]bool
	remainders Range
}

// A multiple is the demand that a power of two divide a value.
type multiple struct {
	value ssa.Value
	of    int64
}

func (a *alignment) test(single Range, align int64) {
	a.remainders = a.Hull(a.remainders, a.Meet(a.Apply(ranges.And, single, a.Const(align-1), 0), a.AtLeast(a.Const(1))))
}

// demand follows v back to the values from before the region, and tests those.
func (a *alignment) demand(v ssa.Value, align int64) {
	if align <= 1 || a.seen[multiple{v, align}] {
		return
	}
	a.seen[multiple{v, align}] = true
	switch v := v.(type) {
	case ssa.Int:
		if v.Int64()%align != 0 {
			a.test(a.Arg(v), align)
		}
	case *ssa.Param, *ssa.Global, *ssa.ConstExpr:
		a.test(a.Arg(v), align)
	case *ssa.Instr:
		if a.Defines(v) {
			a.demandOfOperands(v, align)
		} else {
			a.test(a.Arg(v), align)
		}
	}
}

func (a *alignment) demandOfOperands(in *ssa.Instr, align int64) {
	switch in.Op {
	case ssa.OpGEP:
		if address, ok := a.layout.AddressOf(in); ok {
			a.demand(address.Base, align)
			a.demand(ssa.ConstInt(ssa.I64, address.Offset), align)
			for _, term := range address.Terms {
				a.demand(term.Index, alignBeforeScaling(align, term.Scale))
			}
		}
	case ssa.OpPhi, ssa.OpAdd, ssa.OpSub, ssa.OpSExt, ssa.OpZExt:
		for _, arg := range in.Args() {
			a.demand(arg, align)
		}
	case ssa.OpSelect:
		a.demand(in.Arg(1), align)
		a.demand(in.Arg(2), align)
	case ssa.OpMul:
		index, stride := in.Arg(0), in.Arg(1)
		if a.Defines(stride) {
			index, stride = stride, index
		}
		if n, constant := stride.(ssa.Int); constant {
			a.demand(index, alignBeforeScaling(align, n.Int64()))
		} else if a.isCounter(index) {
			a.demand(stride, align)
		}
	case ssa.OpLoad:
		if in.Type().IsPtr() {
			if rows := a.At(in, a.at); a.Bounded(rows) {
				a.test(a.least(rows), align)
			}
		}
	}
}

// isCounter reports whether v is the index of a parallel loop, which takes odd values too.
func (a *alignment) isCounter(v ssa.Value) bool {
	in, ok := v.(*ssa.Instr)
	if !ok || !a.Defines(in) {
		return false
	}
	if in.Op == ssa.OpSExt || in.Op == ssa.OpZExt || in.Op == ssa.OpTrunc {
		return a.isCounter(in.Arg(0))
	}
	return in.Op == ssa.OpPhi && in.Block().Terminator().Op == ssa.OpDetach
}

// alignBeforeScaling returns what must divide a number for align to divide it times scale.
func alignBeforeScaling(align, scale int64) int64 {
	return align >> bits.TrailingZeros64(uint64(scale))
}
