package heapsra

import (
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// A builder adds arithmetic on 64-bit offsets, less what is plainly needless.
type builder struct {
	*ssa.Builder
	flags ssa.Flags // of sums and products
}

func before(in *ssa.Instr) builder { return builder{Builder: ssa.Before(in)} }

// makeRoomAfter gives an invoke a block of its own to return to. No phi may be half made.
func makeRoomAfter(call *ssa.Instr) {
	if call.Op == ssa.OpInvoke {
		ssa.SplitEdge(call.Block(), 0)
	}
}

// after builds where the result of a call is first known, once there is room.
func after(call *ssa.Instr) builder {
	next := call.Next()
	if call.Op == ssa.OpInvoke {
		next = call.Targets()[0].InsertionPoint()
	}
	b := before(next)
	b.Loc = call.Loc
	return b
}

var i64 = code.I64

func (b builder) index(v ssa.Value) ssa.Value { return b.Resize(v, ssa.I64, true) }

func (b builder) add(x, y ssa.Value) ssa.Value {
	cx, knownX := constant(x)
	cy, knownY := constant(y)
	switch {
	case knownX && knownY:
		return i64(cx + cy)
	case x == i64(0):
		return y
	case y == i64(0):
		return x
	}
	return b.Binary(ssa.OpAdd, b.flags, x, y)
}

func (b builder) sub(x, y ssa.Value) ssa.Value {
	if c, ok := constant(y); ok {
		return b.add(x, i64(-c))
	}
	return b.Binary(ssa.OpSub, b.flags, x, y)
}

func (b builder) times(x ssa.Value, factor int64) ssa.Value {
	if c, ok := constant(x); ok || factor == 0 {
		return i64(c * factor)
	}
	if factor == 1 {
		return x
	}
	return b.Binary(ssa.OpMul, b.flags, x, i64(factor))
}

func (b builder) offset(flags ssa.Flags, p, bytes ssa.Value) ssa.Value {
	if bytes == i64(0) {
		return p
	}
	return b.GEP(flags, ssa.I8, p, bytes)
}

// distance returns p - q in bytes.
func (b builder) distance(p, q ssa.Value) ssa.Value {
	return b.Binary(ssa.OpSub, 0, b.Emit(ssa.OpPtrToInt, ssa.I64, p), b.Emit(ssa.OpPtrToInt, ssa.I64, q))
}

func (b builder) and(x, y ssa.Value) ssa.Value { return b.Binary(ssa.OpAnd, 0, x, y) }

// transfer adds a memcpy, a memmove or a memset.
func (b builder) transfer(intrinsic string, to, from, length ssa.Value) {
	if length == i64(0) {
		return
	}
	if intrinsic += ".p0"; from.Type().IsPtr() {
		intrinsic += ".p0"
	}
	b.CallNamed(intrinsic+".i64", ssa.Void, transferAttrs(), to, from, length, ssa.False)
}

func transferAttrs() ssa.Attrs {
	return append(ssa.NewAttrs("nofree", "nounwind", "willreturn"), ssa.Attr{Name: "memory", Arg: "(argmem: readwrite)"})
}
