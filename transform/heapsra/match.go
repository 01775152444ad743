package heapsra

// This file recognises the operations, and the calls of the libraries, that heap SRA can follow.

import (
	"slices"
	"strings"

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

// factorOf returns the constant that the size of an allocation is a product with, or 1. It looks past the test for
// overflow that new[] makes, which asks for -1 bytes.
func factorOf(size ssa.Value) int64 {
	if choice := ssa.Match(size, ssa.OpSelect); choice != nil && choice.Arg(1) == i64(-1) {
		size = choice.Arg(2)
	}
	if result := ssa.Match(size, ssa.OpExtractValue); result != nil && result.Indices[0] == 0 {
		if product := ssa.Match(result.Arg(0), ssa.OpCall); product != nil && product.Calls("llvm.umul.with.overflow") {
			if c, ok := constant(product.Arg(1)); ok && c > 0 && c <= maxOffset {
				return c
			}
		}
	}
	_, factor := scaled(size)
	return factor
}

// A heapCall is one of the functions of C and C++ for the heap, or empty.
type heapCall string

const (
	malloc       heapCall = "malloc"
	calloc       heapCall = "calloc"
	realloc      heapCall = "realloc"
	alignedAlloc heapCall = "aligned_alloc"
	free         heapCall = "free"

	// These stand for all the forms of each operator.
	operatorNew    heapCall = "new"
	operatorDelete heapCall = "delete"
)

func heapCallOf(in *ssa.Instr) heapCall {
	row := libc.Called(in)
	if row.Heap == 0 || in.IsMustTail() || len(in.Call.Bundles) > 0 ||
		slices.ContainsFunc(sizeFactors(in), func(factor ssa.Value) bool { return factor.Type() != ssa.I64 }) {
		return ""
	}
	switch name := heapCall(row.Name); {
	case row.Has(libc.Replaceable) && row.Does(libc.Allocates):
		return operatorNew
	case row.Has(libc.Replaceable):
		return operatorDelete
	case in.Op == ssa.OpCall && slices.Contains([]heapCall{malloc, calloc, realloc, alignedAlloc, free}, name):
		return name
	}
	return ""
}

func (h heapCall) allocates() bool { return h != "" && h != free && h != operatorDelete }

// Allocates reports whether a call returns memory of a kind that the pass can split.
func Allocates(call *ssa.Instr) bool { return heapCallOf(call).allocates() }

// isSizedDelete reports whether the second argument of a call is the size that operator new was given.
func isSizedDelete(in *ssa.Instr) bool {
	return heapCallOf(in) == operatorDelete && strings.Contains(in.CalledFunc().Name, "Pvm")
}

// sizeFactors returns the arguments of an allocation whose product is its size.
func sizeFactors(site *ssa.Instr) []ssa.Value { return libc.Declared(site.CalledFunc()).Sizes(site) }

func isCopy(in *ssa.Instr) bool {
	return in.Calls("llvm.memcpy.p0.p0") || in.Calls("llvm.memmove.p0.p0")
}

func isFill(in *ssa.Instr) bool { return in.Calls("llvm.memset.p0") }
