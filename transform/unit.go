package transform

import (
	"hash/crc32"
	"math"
	"path"

	"github.com/weft-compiler/weft/ssa"
)

// A Unit is how a profile knows a source file, so that one from another build is not taken for this one's.
type Unit struct {
	// Name is a hash of the file's name, without its folder.
	Name uint32
	// Code is a hash of its arithmetic and its numbers. Neither -g nor the level of optimisation changes it.
	Code uint64
	// Lines is a hash of where its loops are, if it has debug information.
	Lines uint64
}

// UnitOf describes a module that no pass has changed yet.
func UnitOf(m *ssa.Module) Unit {
	const prime = 0x100000001b3
	u := Unit{Name: crc32.ChecksumIEEE([]byte(path.Base(m.SourceFile)))}
	for _, f := range m.Funcs() {
		var code, lines uint64 // functions come in another order with -g
		for in := range f.Instrs() {
			if start, ok := in.LoopID().At(1).(*ssa.Node); ok && in.Op.IsTerminator() {
				lines = (lines ^ uint64(start.Int("line"))<<16 ^ uint64(start.Int("column"))) * prime
			}
			if in.Op.Form() != ssa.FormBinary && in.Call == nil && in.Op != ssa.OpStore {
				continue
			}
			if in.Op.Form() == ssa.FormBinary {
				code = (code ^ uint64(in.Op)) * prime
			}
			for _, arg := range in.Args() {
				switch number := arg.(type) {
				case ssa.Int:
					code = (code + 1 + uint64(number.Int64())) * prime
				case ssa.Float:
					code = (code + 1 + math.Float64bits(number.Float64())>>11) * prime
				}
			}
		}
		u.Code, u.Lines = u.Code+code, u.Lines+lines
	}
	return u
}
