package transform

import (
	"hash/crc32"
	"math"
	"path"

	"github.com/weft-compiler/weft/analysis/finding"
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
	// Linked says that a link is compiling it again. What it imports then may differ from link to link.
	Linked bool
}

// A key of a version has the unit's Code in its upper half, and in the next bit whether that was Linked.
const codeMask, linkedBit = 0xffffffff << 32, 1 << 31

// Key names a version of the unit, given a hash of the nest.
func (u Unit) Key(nest uint32) uint64 {
	key := u.Code&codeMask | uint64(nest)&^linkedBit
	if u.Linked {
		key |= linkedBit
	}
	return key
}

// Owns reports whether a key is from the same code, whatever the flags were.
func (u Unit) Owns(key uint64) bool { return key&codeMask == u.Code&codeMask }

// IsLinked reports whether a key is from a link, or may not be found again for a like reason.
func IsLinked(key uint64) bool { return key&linkedBit != 0 }

// Stamp is a hash of the unit's code and lines, and unless it is Linked, of the keys of its versions.
func (u Unit) Stamp(versions []finding.Finding) uint64 {
	stamp := u.Code + u.Lines
	if u.Linked {
		return ^stamp
	}
	for _, v := range versions {
		if !IsLinked(v.Key) {
			stamp += v.Key
		}
	}
	return stamp
}

// UnitOf describes a module that no pass has changed yet.
func UnitOf(m *ssa.Module) Unit {
	const prime, spread = 0x100000001b3, 0x9e3779b97f4a7c15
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
		u.Code, u.Lines = u.Code+(code^code>>29)*spread, u.Lines+lines
	}
	return u
}
