// Package work says what instructions cost, for all cost models. Its unit is one simple instruction.
package work

import (
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/ssa"
)

const (
	// UnknownTrips is the guess for a loop whose length is not known.
	UnknownTrips = 16
	// CacheLine is the bytes that a cache loads at once.
	CacheLine = 64

	division    = 8
	libraryCall = 50
	appending   = 8 // a container seldom grows
)

// Of estimates one execution of an instruction.
func Of(in *ssa.Instr, calls *callgraph.Graph) int64 {
	switch callee := in.CalledFunc(); {
	case in.Op == ssa.OpPhi, in.Op == ssa.OpGEP, in.Op == ssa.OpSExt, in.Op == ssa.OpZExt,
		in.Op.IsTerminator() && in.Call == nil, in.LifetimeObject() != nil:
		return 0
	case in.Op.MayTrap(), in.Op == ssa.OpFDiv:
		return division
	case in.Call == nil:
		return 1
	case callee == nil, callee.IsIntrinsic() && !in.Calls("llvm.fmuladd") && in.Type() == ssa.Void:
		return libraryCall
	case callee.IsIntrinsic():
		return 2
	case calls.Appends(in) != nil:
		return appending
	case calls.HasLoop(callee):
		return int64(calls.Size(callee)) * UnknownTrips
	default:
		return max(int64(calls.Size(callee)), libraryCall)
	}
}
