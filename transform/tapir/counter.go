package tapir

// A loop of spawns may count in a variable that is in memory, as C++ numbers its tasks to order their
// exceptions. That becomes a phi, and is stored once, before the tasks start. Only the last of them
// can have read it without a race, and sees the same.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/ssa"
)

// A counter is `*p = *p + constant`, once in each iteration.
type counter struct{ load, add, store *ssa.Instr }

func (c counter) has(in *ssa.Instr) bool { return in == c.load || in == c.add || in == c.store }

func (s *spawner) isCounting(in *ssa.Instr) bool {
	return slices.ContainsFunc(s.counters, func(c counter) bool { return c.has(in) })
}

// addCounter reports whether a store updates a counter that nothing else in the loop's own blocks accesses.
func (s *spawner) addCounter(store *ssa.Instr) bool {
	add := ssa.Match(store.Arg(0), ssa.OpAdd)
	if add == nil || !ssa.IsConst(add.Arg(1)) || !add.Type().IsInt() {
		return false
	}
	c, b, place := counter{ssa.Match(add.Arg(0), ssa.OpLoad), add, store}, store.Block(), alias.LocationOf(store)
	base, _ := s.aliases.Split(place.Ptr)
	if c.load == nil || c.load.Block() != b || c.load.Address() != place.Ptr || !c.load.IsPlainAccess() || !store.IsPlainAccess() ||
		s.Defines(place.Ptr) || ssa.Match(base, ssa.OpAlloca) == nil || !s.aliases.Dereferenceable(place.Ptr, place.Size, store.Align) {
		return false
	}
	once := b != s.exit.From && b != s.Latch() && loops.Of(b.Func()).Innermost(b) == s.Loop && dom.Of(b.Func()).Dominates(b, s.Latch())
	for in := range ssa.InstrsOf(s.own) {
		if in.Address() != nil && !c.has(in) && s.aliases.Alias(alias.LocationOf(in), place) != alias.No {
			return false
		}
	}
	s.counters = append(s.counters, c)
	return once
}

// promote makes a phi of a counter, and returns the store of its last value, which it puts after the loop.
func (s *spawner) promote(c counter, start *ssa.Instr) *ssa.Instr {
	phi := ssa.Before(s.Header.First()).Phi(c.load.Type())
	c.load.ReplaceUses(phi)
	c.load.MoveBefore(start)
	c.load.Meta = c.load.Meta.Only("tbaa") // an empty loop did not read it
	phi.AddIncoming(c.load, start.Block())
	phi.AddIncoming(c.add, s.Latch())
	s.steps = append(s.steps, c.add)
	if s.exit.From == s.Header {
		c.store.SetArg(0, phi)
	}
	s.exit.To = ssa.SplitEdge(s.exit.From, slices.Index(s.exit.From.Succs(), s.exit.To))
	c.store.MoveBefore(s.exit.To.Terminator())
	return c.store
}
