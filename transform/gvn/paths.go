package gvn

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// The blocks and instructions that the searches may look at: each one, and all together for each
// instruction of the function.
const (
	searchBudget   = 2000
	budgetPerInstr = 200
)

// paths searches the control-flow graph for what may change the value of an expression.
type paths struct {
	aliases    *alias.Analysis
	ranks      []int          // by instruction: ascending within a block
	disturbers [][]*ssa.Instr // by block, in order
	visited    []int          // by block: the last search that came there
	search     int
	budget     int
}

// A point is the place of an instruction, which outlives it.
type point struct {
	block *ssa.Block
	rank  int
}

func newPaths(f *ssa.Func, aliases *alias.Analysis) *paths {
	p := &paths{
		aliases: aliases, ranks: make([]int, f.NumInstrIDs()),
		disturbers: make([][]*ssa.Instr, f.NumBlockIDs()), visited: make([]int, f.NumBlockIDs()),
	}
	rank := 0
	for in := range f.Instrs() {
		p.ranks[in.ID()] = rank
		rank++
		if id := in.Block().ID(); aliases.Disturbs(in) {
			p.disturbers[id] = append(p.disturbers[id], in)
		}
	}
	p.budget = rank * budgetPerInstr
	return p
}

func (p *paths) pointOf(in *ssa.Instr) point { return point{in.Block(), p.ranks[in.ID()]} }

// cut returns the disturbers of a block before a point, and those after it.
func (p *paths) cut(at point) (before, after []*ssa.Instr) {
	all := p.disturbers[at.block.ID()]
	i, found := slices.BinarySearchFunc(all, at.rank, func(in *ssa.Instr, rank int) int { return p.ranks[in.ID()] - rank })
	if found {
		return all[:i], all[i+1:]
	}
	return all[:i], all[i:]
}

// undisturbed reports whether nothing clobbers the reader on any path to it from the last visit of
// a point that dominates it. Its operands dominate that point, so no such path computes them anew:
// this is the one moment that alias analysis asks for.
func (p *paths) undisturbed(from point, reader *ssa.Instr) bool {
	stop := max(p.budget-searchBudget, 0)
	harmless := func(instrs []*ssa.Instr) bool {
		p.budget--
		return p.budget > stop && !slices.ContainsFunc(instrs, func(in *ssa.Instr) bool {
			p.budget--
			return p.budget <= stop || in.Block() != nil && p.aliases.Clobbers(in, reader)
		})
	}
	before, _ := p.cut(p.pointOf(reader))
	_, after := p.cut(from)
	if from.block == reader.Block() {
		return harmless(before[len(p.disturbers[from.block.ID()])-len(after):])
	}
	if !harmless(before) || !harmless(after) {
		return false
	}
	p.search++
	p.visited[from.block.ID()] = p.search
	for work := slices.Clone(reader.Block().Preds()); len(work) > 0; {
		b := seq.Pop(&work)
		if p.visited[b.ID()] == p.search {
			continue
		}
		p.visited[b.ID()] = p.search
		if !harmless(p.disturbers[b.ID()]) {
			return false
		}
		work = append(work, b.Preds()...)
	}
	return true
}
