// Package stackvar is about the variables that allocas make.
package stackvar

import "github.com/weft-compiler/weft/ssa"

// IsFixed reports whether in is an alloca whose size is a constant.
func IsFixed(in *ssa.Instr) bool {
	return in.Op == ssa.OpAlloca && (len(in.Args()) == 0 || ssa.IsConst(in.Arg(0)))
}

// Count returns how many elements an alloca makes room for, if that is a plain number.
func Count(alloca *ssa.Instr) (n int64, known bool) {
	if len(alloca.Args()) == 0 {
		return 1, true
	}
	if count, ok := alloca.Arg(0).(ssa.Int); ok {
		return int64(count.Uint64()), true
	}
	return 0, false
}

// Size returns the bytes of an alloca, if its Count is known.
func Size(alloca *ssa.Instr) (bytes int64, known bool) {
	n, known := Count(alloca)
	return n * alloca.Block().Func().Module().Layout.Size(alloca.ElemType), known
}

// DropLifetime erases the markers of an alloca, as before other memory takes its place.
func DropLifetime(alloca *ssa.Instr) {
	for _, in := range alloca.Users() {
		if in.LifetimeObject() != nil {
			in.Erase()
		}
	}
}
