package scev

import (
	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/internal/base/arith"
	"github.com/weft-compiler/weft/ssa"
)

// tableInterval returns the range of an integer that is loaded from a small table which never
// changes, such as the offsets of a cell's neighbours.
func (s *Scope) tableInterval(v ssa.Value) (Interval, bool) {
	const maxBytes = 1024
	load, ok := v.(*ssa.Instr)
	if !ok || load.Op != ssa.OpLoad || !load.IsPlainAccess() || !load.Type().IsInt() || load.Type().Bits > 64 {
		return Interval{}, false
	}
	base, size := load.Address(), s.layout.Size(load.Type())
	for address, ok := s.layout.AddressOf(base); ok; address, ok = s.layout.AddressOf(base) {
		steps := address.Offset
		for _, term := range address.Terms {
			steps = arith.GCD(steps, term.Scale)
		}
		if base = address.Base; steps%size != 0 {
			return Interval{}, false
		}
	}
	table, ok := base.(*ssa.Global)
	if !ok || table.Init == nil || table.ExternallyInitialized || s.Blocks[0].Func().Module().Interposable(&table.Symbol) ||
		s.Alias == nil || !s.Alias.ReadOnly(alias.LocationOf(load)) || s.layout.Size(table.Init.Type()) > maxBytes {
		return Interval{}, false
	}
	return elementInterval(table.Init, load.Type())
}

// elementInterval returns the range of the elements of an array, if all have type t.
func elementInterval(c ssa.Value, t *ssa.Type) (Interval, bool) {
	if c.Type() == t {
		return intervalOf(c, 0), true
	}
	array, ok := c.(*ssa.Aggregate)
	if !ok || c.Type().Kind != ssa.ArrayKind {
		return Interval{}, c == ssa.Zero(c.Type())
	}
	var hull Interval
	for _, element := range array.Elems {
		i, ok := elementInterval(element, t)
		if !ok {
			return Interval{}, false
		}
		hull = Interval{min(hull.Lo, i.Lo), max(hull.Hi, i.Hi)}
	}
	return hull, true
}
