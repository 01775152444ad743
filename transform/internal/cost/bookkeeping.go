package cost

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/internal/opt/work"
	"github.com/weft-compiler/weft/ssa"
)

const (
	lightWork  = 24       // in an iteration
	largeArray = 64 << 10 // bytes
	wordBits   = 32
)

// Bookkeeping reports whether a loop is like those that fill, shift and tally a program's own tables:
// a few steps on integers and pointers, with no sign of a large array. Such loops are many, hot and
// nearly always short, so a test of their length costs more than threads would ever give back.
func Bookkeeping(l *loops.Loop, aa *alias.Analysis, calls *callgraph.Graph) bool {
	if len(l.Children) > 0 {
		return false
	}
	var steps int64
	for in := range l.Instrs() {
		if in.Type().Scalar().IsFloat() || in.Op == ssa.OpStore && in.AccessType().Scalar().IsFloat() {
			return false
		}
		if movesRecord(in) {
			steps++
		} else {
			steps += work.Of(in, calls)
		}
	}
	if steps > lightWork {
		return false
	}
	computes, layout := !onlyMoves(l), l.Header.Func().Module().Layout
	for in := range l.Instrs() {
		if in.Op != ssa.OpLoad && in.Op != ssa.OpStore || !l.Defines(in.Address()) {
			continue
		}
		// Arithmetic on a caller's array of whole words is what a numerical kernel looks like.
		kernel := computes && in.AccessType().Scalar().Bits >= wordBits
		if slices.ContainsFunc(aa.Objects(in.Address()), func(object ssa.Value) bool { return mayBeBulk(object, kernel, layout, calls) }) {
			return false
		}
	}
	return true
}

func movesRecord(in *ssa.Instr) bool {
	return (in.Calls("llvm.memcpy") || in.Calls("llvm.memmove") || in.Calls("llvm.memset")) && ssa.IsConst(in.Arg(2))
}

// onlyMoves reports whether a loop stores, and only what it has loaded or was given.
func onlyMoves(l *loops.Loop) bool {
	stores := false
	for in := range l.Instrs() {
		if in.Op == ssa.OpStore && l.Defines(in.Arg(0)) && in.Arg(0).(*ssa.Instr).Op != ssa.OpLoad {
			return false
		}
		stores = stores || in.Op == ssa.OpStore || movesRecord(in)
	}
	return stores
}

// mayBeBulk reports whether an object is had in one of the ways in which programs keep their data.
func mayBeBulk(object ssa.Value, kernel bool, layout *ssa.Layout, calls *callgraph.Graph) bool {
	switch v := object.(type) {
	case *ssa.Param:
		return kernel || v.Attrs.Has("noalias")
	case *ssa.Global:
		return !layout.Sized(v.ValueType) || layout.Size(v.ValueType) == 0 || layout.Size(v.ValueType) >= largeArray
	case *ssa.Instr:
		if v.Op == ssa.OpAlloca {
			bytes, known := stackvar.Size(v)
			return !known || bytes >= largeArray
		}
		if v.Op == ssa.OpLoad {
			_, global := v.Address().(*ssa.Global)
			return global || kernel && isIndexed(v.Address())
		}
		return calls.Fresh(v)
	}
	return false
}

// isIndexed tells a row in a table of pointers from a field of a struct.
func isIndexed(address ssa.Value) bool {
	gep, ok := address.(*ssa.Instr)
	return ok && gep.Op == ssa.OpGEP && !ssa.IsConst(gep.Arg(len(gep.Args())-1))
}
