package heapsra

// This file recognises the operations, and the calls of the C library, that heap SRA can follow.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/ssa"
)

var null = ssa.Zero(ssa.Ptr)

func constant(v ssa.Value) (int64, bool) {
	c, ok := v.(ssa.Int)
	return c.Int64(), ok
}

// scaled takes a product with a constant apart. The factor of any other value is 1.
func scaled(v ssa.Value) (x ssa.Value, factor int64) {
	if in := ssa.Match(v, ssa.OpMul); in != nil {
		for i, arg := range in.Args() {
			if c, ok := constant(arg); ok && c > 0 && c <= maxOffset {
				return in.Arg(1 - i), c
			}
		}
	}
	if in := ssa.Match(v, ssa.OpShl); in != nil {
		if c, ok := constant(in.Arg(1)); ok && c >= 0 && c < 31 {
			return in.Arg(0), 1 << c
		}
	}
	return v, 1
}

// A heapCall is one of the C library's functions for the heap, or empty.
type heapCall string

const (
	malloc  heapCall = "malloc"
	calloc  heapCall = "calloc"
	realloc heapCall = "realloc"
	free    heapCall = "free"
)

func heapCallOf(in *ssa.Instr) heapCall {
	name := heapCall(libc.Called(in).Name)
	if !slices.Contains([]heapCall{malloc, calloc, realloc, free}, name) || in.Op != ssa.OpCall || in.IsMustTail() ||
		len(in.Call.Bundles) > 0 {
		return ""
	}
	if slices.ContainsFunc(sizeFactors(in), func(factor ssa.Value) bool { return factor.Type() != ssa.I64 }) {
		return ""
	}
	return name
}

func (h heapCall) allocates() bool { return h != "" && h != free }

// sizeFactors returns the arguments of an allocation whose product is its size.
func sizeFactors(site *ssa.Instr) []ssa.Value { return libc.Declared(site.CalledFunc()).Sizes(site) }

func isCopy(in *ssa.Instr) bool {
	return in.Calls("llvm.memcpy.p0.p0") || in.Calls("llvm.memmove.p0.p0")
}

func isFill(in *ssa.Instr) bool { return in.Calls("llvm.memset.p0") }
