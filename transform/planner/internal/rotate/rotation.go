package rotate

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// maxPeriod allows for the three time levels of a wave equation.
const maxPeriod = 3

// A slot holds a value from one step to the next: a phi, or a cell of memory such as a global.
type slot struct {
	phi   *ssa.Instr
	store *ssa.Instr // the last one to the cell
	// holders are the instructions that give what the slot held when the step began.
	holders []*ssa.Instr
	next    ssa.Value // what it holds when the step ends
	source  *slot     // the slot that held that when the step began, or nil
}

// A rotation is slots whose values each step permutes.
type rotation struct {
	slots  []*slot
	stores []*ssa.Instr // to those that are cells
	period int
	// distinct lists the pairs of addresses that must differ, as those of two vectors that are passed by reference.
	distinct [][2]ssa.Value
}

// mayRotate is a quick test for a pointer that one step hands on to the next.
func mayRotate(l *loops.Loop) bool {
	pointerPhi := func(phi *ssa.Instr) bool { return phi.Type() == ssa.Ptr }
	return seq.Any(l.Header.Phis(), pointerPhi) || seq.Any(l.Instrs(), func(in *ssa.Instr) bool { return isCellStore(l, in) })
}

func isCellStore(l *loops.Loop, in *ssa.Instr) bool {
	return in.Op == ssa.OpStore && in.AccessType() == ssa.Ptr && !l.Defines(in.Address())
}

// findRotation keeps the slots that lie on a cycle, and reports whether they have a short period.
func (t *timeLoop) findRotation() bool {
	var all []*slot
	for i, phi := range t.Phis {
		all = append(all, &slot{phi: phi, holders: []*ssa.Instr{phi}, next: t.Next[i]})
	}
	all = t.followCells(all)
	for _, s := range all {
		s.source = holding(all, s.next)
	}
	t.period = 1
	for _, s := range all {
		length := s.cycle()
		if length == 0 && s.store != nil || length > 1 && t.period > 1 && length != t.period {
			return false
		}
		if length > 0 {
			t.slots, t.period = append(t.slots, s), max(t.period, length)
		}
	}
	return t.period > 1 || len(t.stores) == 0
}

func holding(slots []*slot, v ssa.Value) *slot {
	in, _ := v.(*ssa.Instr)
	return seq.Find(slices.Values(slots), func(s *slot) bool { return slices.Contains(s.holders, in) })
}

// cycle returns after how many steps the slot has its own value again, or 0.
func (s *slot) cycle() int {
	for length, from := 1, s.source; length <= maxPeriod && from != nil; length, from = length+1, from.source {
		if from == s {
			return length
		}
	}
	return 0
}

// followCells adds the cells to slots. Their stores run once in every step, so the order of the blocks
// tells which one a load sees.
func (t *timeLoop) followCells(slots []*slot) []*slot {
	quiet, cells := t.quiet(), map[ssa.Value]*slot{}
	for _, in := range quiet {
		if isCellStore(t.Loop, in) && cells[in.Address()] == nil && t.isCell(in, quiet) {
			cells[in.Address()] = &slot{}
			slots = append(slots, cells[in.Address()])
		}
	}
	for _, in := range quiet {
		switch cell := cells[in.Address()]; {
		case cell == nil:
		case in.Op == ssa.OpStore:
			cell.store, cell.next, t.stores = in, in.Arg(0), append(t.stores, in)
		case cell.store == nil:
			cell.holders = append(cell.holders, in)
		default:
			origin := holding(slots, cell.next)
			if origin == nil {
				return nil
			}
			origin.holders = append(origin.holders, in)
		}
	}
	return slots
}

// isCell reports whether nothing but plain loads and stores of a pointer touch what store writes. Those of another
// fixed address do not if that differs, as both are aligned.
func (t *timeLoop) isCell(store *ssa.Instr, quiet []*ssa.Instr) bool {
	const word = 8
	for _, in := range quiet {
		pointer := in.Address() != nil && in.IsPlainAccess() && in.AccessType() == ssa.Ptr
		switch {
		case in.Address() == store.Address():
			if !pointer || in.Op == ssa.OpStore && !t.onceEachStep(in.Block()) {
				return false
			}
		case t.scope.Alias.ModRef(in, alias.LocationOf(store)) == 0:
		case !pointer || t.Defines(in.Address()) || min(in.Align, store.Align) < word:
			return false
		case !slices.Contains(t.distinct, [2]ssa.Value{in.Address(), store.Address()}):
			t.distinct = seq.Add(t.distinct, [2]ssa.Value{store.Address(), in.Address()})
		}
	}
	return true
}

func (t *timeLoop) onceEachStep(b *ssa.Block) bool {
	return len(t.scope.LoopsAround(b)) == 1 && t.scope.Dominates(b, t.Latch())
}
