package footprint

// This file bounds what is loaded, by having the runtime look through the memory that it comes from.

import (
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
	s := step{op: ranges.Load, bytes: uint8(bytes), k: r.granule(load.Address(), load.Align)}
	s.a = r.alignedUp(starts, load, s.k)
	if load.Type().IsPtr() {
		s.flags |= flagPointers
	}
	if steady {
		s.flags |= flagSteady
	}
	r.scans = append(r.scans, scan{load, addresses})
	return r.add(s, traits{loaded: r.Defines(load.Address())})
}

// granule returns a stride at which all the addresses of a load lie from each other.
func (r *Region) granule(p ssa.Value, align int64) int64 {
	var stride int64
	for r.Defines(p) {
		address, ok := r.layout.AddressOf(p)
		if !ok {
			return max(align, 1)
		}
		for _, t := range address.Terms {
			stride = arith.GCD(stride, t.Scale*Factor(t.Index))
		}
		p = address.Base
	}
	return max(stride, align, 1)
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

// alignedUp raises the least of a load's addresses to one that it could really have.
func (r *Region) alignedUp(starts Range, load *ssa.Instr, stride int64) Range {
	origin := r.Const(0)
	if stride > max(load.Align, 1) {
		p := load.Address()
		for r.Defines(p) {
			address, _ := r.layout.AddressOf(p)
			origin, p = r.Plus(origin, address.Offset), address.Base
		}
		origin = r.Add(origin, r.Arg(p))
	}
	least, k := r.least(starts), r.Const(stride)
	return r.Between(r.Add(least, r.Rem(r.Add(r.Rem(r.Sub(origin, least), k), k), k)), starts)
}
