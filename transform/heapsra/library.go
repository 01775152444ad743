package heapsra

// This file recognises the calls of the C library that heap SRA can follow.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/ssa"
)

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
