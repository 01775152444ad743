package footprint

// This file bounds what is loaded, by having the runtime look through the memory that it comes from.

import (
	"strings"

	"github.com/weft-compiler/weft/internal/base/arith"
	"github.com/weft-compiler/weft/internal/ir/ranges"
	"github.com/weft-compiler/weft/ssa"
)

// load bounds a loaded value by what the memory holds. Areas sees to it that the region leaves that alone.
func (r *Region) load(load *ssa.Instr) Range {
	bits, bytes := ranges.Bits(load), r.layout.StoreSize(load.Type())
	if bits <= 8 || int64(bits) != 8*bytes || bytes&(bytes-1) != 0 || !load.IsPlainAccess() || !r.onHost(load.Address()) {
		return r.OfType(bits)
	}
	steady := r.Steady != nil && r.Steady(load)
	if r.OnlySteady && !steady && r.Defines(load.Address()) {
		return r.OfType(bits)
	}
	addresses := r.reach(load.Address(), load.Block(), r.Const(bytes))
	starts := r.Between(addresses, r.Plus(addresses, 1-bytes))
	if !r.Bounded(addresses) {
		return r.OfType(bits)
	}
	// The scan must start at an address that the load could really have.
	origin, stride := r.lattice(load)
	least, k := r.least(starts), r.Const(stride)
	first := r.Add(least, r.Rem(r.Add(r.Rem(r.Sub(origin, least), k), k), k))
	s := step{op: ranges.Load, bytes: uint8(bytes), a: r.Between(first, starts), k: stride}
	if indirect, ok := r.through(load); ok {
		s = indirect
	}
	if load.Type().IsPtr() {
		s.flags |= flagPointers
	}
	if IsTypedIndex(load) {
		s.flags |= flagTyped
	}
	if steady {
		s.flags |= flagSteady
	}
	r.scans = append(r.scans, scan{load, addresses})
	return r.add(s, traits{loaded: r.Defines(load.Address())})
}

// typeName returns the type that the source gives an access, or "" if that may be any.
func typeName(access *ssa.Instr) string {
	const accessType = 1
	tag := access.Meta.Get("tbaa")
	if tag == nil || !access.IsPlainAccess() {
		return ""
	}
	t, _ := tag.At(accessType).(*ssa.Node)
	if t == nil {
		return ""
	}
	name, _ := t.At(0).(ssa.MDString)
	return strings.TrimPrefix(string(name), "omnipotent char")
}

// IsTypedFloat reports whether an access is of a float or a double, and may be of nothing else.
func IsTypedFloat(access *ssa.Instr) bool {
	return typeName(access) == "float" || typeName(access) == "double"
}

// IsTypedIndex reports whether an access is of an integer or a pointer, and so never sees what such a store has left.
func IsTypedIndex(access *ssa.Instr) bool {
	return typeName(access) != "" && !IsTypedFloat(access) && countable(access)
}

// maxLevels is the runtime's WEFT_MAX_LEVELS.
const maxLevels = 4

// through returns a scan that follows each of the pointers that a load goes through, as in rows[i][j]. One from the lowest
// row to the highest would take what lies between them for elements.
func (r *Region) through(load *ssa.Instr) (s step, ok bool) {
	root := r.Root(load.Address())
	if !r.Defines(root) || root.(*ssa.Instr).Op != ssa.OpLoad {
		return s, false
	}
	s = step{op: ranges.Load, bytes: uint8(r.layout.StoreSize(load.Type())), flags: flagThrough, a: r.Const(0), b: r.At(root, load.Block())}
	for p := load.Address(); p != root; {
		address, known := r.layout.AddressOf(p)
		if !known {
			return s, false
		}
		for _, t := range address.Terms {
			s.k = arith.GCD(s.k, t.Scale)
		}
		offset, _, _ := r.offset(p.(*ssa.Instr), r.knownAt(load.Block()))
		s.a, p = r.Add(s.a, offset), address.Base
	}
	levels := 1
	for table := r.steps[s.b]; table.op == ranges.Load; table = r.steps[table.b] {
		levels++
	}
	return s, levels > 1 && levels <= maxLevels && r.traits[s.b].loaded && r.Bounded(s.a) && s.k%int64(s.bytes) == 0
}

// lattice returns an address from which all those of a load lie at multiples of a stride.
func (r *Region) lattice(load *ssa.Instr) (origin Range, stride int64) {
	origin, p, align := r.Const(0), load.Address(), max(load.Align, 1)
	for r.Defines(p) {
		address, ok := r.layout.AddressOf(p)
		if !ok {
			return r.Const(0), align
		}
		for _, t := range address.Terms {
			stride = arith.GCD(stride, t.Scale*Factor(t.Index))
		}
		origin, p = r.Plus(origin, address.Offset), address.Base
	}
	if stride <= align {
		return r.Const(0), align
	}
	return r.Add(origin, r.Arg(p)), stride
}

// Factor returns a small number that divides an integer.
func Factor(v ssa.Value) int64 { return factorOf(v, 0) }

func factorOf(v ssa.Value, depth int) int64 {
	const maxDepth, maxFactor = 4, 1 << 12
	small := func(n int64) int64 {
		if n > maxFactor || n < -maxFactor {
			return arith.GCD(n, maxFactor)
		}
		return n
	}
	if n, ok := v.(ssa.Int); ok {
		return small(n.Int64())
	}
	in, ok := v.(*ssa.Instr)
	if !ok || depth == maxDepth || in.Op != ssa.OpSExt && ranges.Bits(in) < 64 && !in.Flags.Has(ssa.NSW) {
		return 1
	}
	switch in.Op {
	case ssa.OpSExt:
		return factorOf(in.Arg(0), depth+1)
	case ssa.OpAdd, ssa.OpSub:
		return arith.GCD(factorOf(in.Arg(0), depth+1), factorOf(in.Arg(1), depth+1))
	case ssa.OpMul:
		return small(factorOf(in.Arg(0), depth+1) * factorOf(in.Arg(1), depth+1))
	case ssa.OpShl:
		if n, ok := in.Arg(1).(ssa.Int); ok {
			return small(1 << min(n.Uint64(), 32))
		}
	}
	return 1
}
