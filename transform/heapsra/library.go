package heapsra

// This file recognises the calls of the C library that heap SRA can follow.

import "github.com/weft-compiler/weft/ssa"

// A heapCall is one of the C library's functions for the heap, or empty.
type heapCall string

const (
	malloc  heapCall = "malloc"
	calloc  heapCall = "calloc"
	realloc heapCall = "realloc"
	free    heapCall = "free"
)

var heapSignatures = map[heapCall]*ssa.Type{
	malloc:  ssa.FuncType(ssa.Ptr, false, ssa.I64),
	calloc:  ssa.FuncType(ssa.Ptr, false, ssa.I64, ssa.I64),
	realloc: ssa.FuncType(ssa.Ptr, false, ssa.Ptr, ssa.I64),
	free:    ssa.FuncType(ssa.Void, false, ssa.Ptr),
}

func heapCallOf(in *ssa.Instr) heapCall {
	f := in.CalledFunc()
	if f == nil || in.Op != ssa.OpCall || !f.IsDeclaration() || heapSignatures[heapCall(f.Name)] != f.Sig ||
		in.HasCallAttr("nobuiltin") || in.Call.Tail == "musttail" || len(in.Call.Bundles) > 0 {
		return ""
	}
	return heapCall(f.Name)
}

func (h heapCall) allocates() bool { return h != "" && h != free }

// sizeFactors returns the arguments of an allocation whose product is its size.
func sizeFactors(site *ssa.Instr) []ssa.Value {
	if heapCallOf(site) == realloc {
		return site.CallArgs()[1:]
	}
	return site.CallArgs()
}

func isCopy(in *ssa.Instr) bool {
	return in.Calls("llvm.memcpy.p0.p0") || in.Calls("llvm.memmove.p0.p0")
}

func isFill(in *ssa.Instr) bool { return in.Calls("llvm.memset.p0") }
