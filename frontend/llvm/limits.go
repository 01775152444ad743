package llvm

// This file refuses a module that is past one of the limits in package limit.

import (
	"maps"
	"slices"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/internal/base/limit"
	"github.com/weft-compiler/weft/ssa"
)

// exceed fails because what is at pos is past a limit. format says how, and advice what to do.
func exceed(pos int, advice, format string, args ...any) {
	panic(&fault{pos, limit.Exceeded(format+", which is weft's limit; "+advice, args...)})
}

func (p *parser) descend() {
	if p.depth++; p.depth > limit.Nesting {
		exceed(p.pos(), "flatten it", "the nesting of a type, a constant or metadata is deeper than %d levels", limit.Nesting)
	}
}

func (p *parser) ascend() { p.depth-- }

// An extent is how far a recursive walk of a type goes. Names let a short text have a huge one.
type extent struct{ height, parts int }

// A typeGauge remembers the extents of the types that have passed.
type typeGauge map[*ssa.Type]extent

// measure checks a type that is depth levels inside the one defined at pos.
func (g typeGauge) measure(t *ssa.Type, depth, pos int) extent {
	e, known := g[t]
	if depth+e.height > limit.Nesting {
		exceed(pos, "flatten it", "a type contains itself, or is nested deeper than %d levels", limit.Nesting)
	}
	if known {
		return e
	}
	e = extent{1, 1}
	add := func(member *ssa.Type) {
		inner := g.measure(member, depth+1, pos)
		if e = (extent{max(e.height, inner.height+1), e.parts + inner.parts}); e.parts > limit.TypeParts {
			exceed(pos, "use arrays", "a type has more than %d members in all", limit.TypeParts)
		}
	}
	if t.Elem != nil {
		add(t.Elem)
	}
	for _, field := range t.Fields {
		add(field)
	}
	g[t] = e
	return e
}

// limitStructs checks the named structs, which are defined at starts.
func (p *parser) limitStructs(starts []int) {
	gauge := typeGauge{}
	for i, t := range p.module.Types {
		gauge.measure(t, 0, starts[i])
	}
}

// limitBody checks the function being read, which has just gained what is at pos.
func (p *parser) limitBody(pos int) {
	const advice = "split it"
	switch f := p.body.fn; {
	case f.NumBlockIDs() > limit.Blocks:
		exceed(pos, advice, "function '%s' has more than %d blocks", f.Name, limit.Blocks)
	case f.NumInstrIDs() > limit.Instructions:
		exceed(pos, advice, "function '%s' has more than %d instructions", f.Name, limit.Instructions)
	}
}

// limitChains checks the chains of debug scopes and of inlined locations. Cycles are the verifier's.
func (p *parser) limitChains() {
	if len(p.nodes)*nodesPerPage <= limit.DebugChain {
		return
	}
	pages := slices.Sorted(maps.Keys(p.nodes))
	for _, link := range []string{"scope", "inlinedAt"} {
		lengths := map[*ssa.Node]int{}
		for _, page := range pages {
			for i := range nodesPerPage {
				if n := &p.nodes[page][i]; chainLength(&n.Node, link, lengths) > limit.DebugChain {
					exceed(n.mention, "compile without -g", "debug scopes or inlined calls are nested deeper than %d levels", limit.DebugChain)
				}
			}
		}
	}
}

// chainLength counts the links from n. It keeps the lengths of the nodes on the way, but not n's own:
// most nodes are locations, to which nothing leads.
func chainLength(n *ssa.Node, link string, lengths map[*ssa.Node]int) int {
	var path []*ssa.Node
	for n = n.Node(link); n != nil && lengths[n] == 0; n = n.Node(link) {
		lengths[n], path = 1, append(path, n)
	}
	length := lengths[n]
	for _, step := range slices.Backward(path) {
		length++
		lengths[step] = length
	}
	return length
}

// limitNests checks the depth of loops and of tasks. It cannot ask their analyses, which take time and
// memory in proportion to that depth for each block.
func (p *parser) limitNests() {
	for _, f := range p.module.Funcs() {
		if f.NumBlockIDs() <= min(limit.LoopNesting, limit.TaskNesting) {
			continue
		}
		const advice = "move the inner ones to a function of their own"
		if b := tooDeepLoop(f); b != nil {
			exceed(p.position(f, b.Terminator()), advice, "the loops of function '%s' are nested deeper than %d levels", f.Name, limit.LoopNesting)
		}
		if b := tooDeepTask(f); b != nil {
			exceed(p.position(f, b.Terminator()), advice, "the tasks of function '%s' are nested deeper than %d levels", f.Name, limit.TaskNesting)
		}
	}
}

// tooDeepLoop returns the header of a loop that has too many levels inside it, or nil. It takes inner
// loops first, and walks back from the latches of each, over a finished loop in one step.
func tooDeepLoop(f *ssa.Func) *ssa.Block {
	tree := dom.Of(f)
	owner, levels := make([]*ssa.Block, f.NumBlockIDs()), make([]int, f.NumBlockIDs())
	for _, header := range slices.Backward(f.ReversePostorder()) {
		work := slices.DeleteFunc(slices.Clone(header.Preds()), func(b *ssa.Block) bool { return !tree.Dominates(header, b) })
		for len(work) > 0 {
			b := work[len(work)-1]
			for work = work[:len(work)-1]; owner[b.ID()] != nil; {
				b = owner[b.ID()]
			}
			switch {
			case b == header:
				levels[header.ID()] = max(levels[header.ID()], 1)
			case tree.Reachable(b):
				owner[b.ID()], work = header, append(work, b.Preds()...)
				levels[header.ID()] = max(levels[header.ID()], levels[b.ID()]+1)
			}
		}
		if levels[header.ID()] > limit.LoopNesting {
			return header
		}
	}
	return nil
}

// tooDeepTask returns the block that spawns a task too many levels down, or nil.
func tooDeepTask(f *ssa.Func) *ssa.Block {
	tree, depth := dom.Of(f), make([]int, f.NumBlockIDs())
	for _, b := range f.ReversePostorder()[1:] {
		above := tree.Idom(b)
		depth[b.ID()] = depth[above.ID()]
		if term := above.Terminator(); term.Op == ssa.OpDetach && term.Targets()[0] == b {
			if depth[b.ID()]++; depth[b.ID()] > limit.TaskNesting {
				return above
			}
		}
	}
	return nil
}
