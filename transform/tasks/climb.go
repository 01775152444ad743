package tasks

// A task climbs up from its detach through the code that always runs just before it, once. What it
// needs of that code, by value or through memory, it carries along, if that is cheap. The rest it
// passes, if the alias-set tracker finds no conflict. A branch or a loop is passed whole or not at
// all. Nothing that others can observe, or that depends on its thread, ever changes sides.

import (
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
)

// maxClimb bounds the instructions that one task looks at.
const maxClimb = 1000

// A spot is a place where a task could be spawned.
type spot struct {
	before          *ssa.Instr
	carried, passed []*ssa.Instr // latest first
}

type climber struct {
	task    *task.Task
	calls   *callgraph.Graph
	aliases *alias.Analysis

	// Of the task and what it carries:
	accesses *alias.Sets
	needs    map[ssa.Value]bool
	tied     bool

	here     spot
	best     *spot  // the earliest that has just passed something lengthy
	obstacle string // why it could not pass something lengthy
	atTop    bool   // it has reached the entry of its parent
}

func climb(t *task.Task, calls *callgraph.Graph) *climber {
	aliases := alias.Of(t.Entry.Func(), calls)
	c := &climber{task: t, calls: calls, aliases: aliases, accesses: alias.NewSets(aliases), needs: map[ssa.Value]bool{t.Region(): true}}
	for in := range t.Instrs() {
		c.take(in)
	}
	for b := t.Detach.Block(); c.climbBlock(b); {
		if c.atTop = b == t.Parent.Entry; c.atTop {
			break
		}
		above, between := stretchAbove(b)
		if above == nil || !c.pass(above.Terminator(), between) {
			break
		}
		b = above
	}
	return c
}

func (c *climber) take(in *ssa.Instr) {
	for _, v := range in.Args() {
		c.needs[v] = true
	}
	if !isForkJoin(in) {
		c.accesses.Add(in)
		c.tied = c.tied || c.isTied(in)
	}
}

// isTied reports whether an instruction must keep its turn or its thread, whatever it accesses.
func (c *climber) isTied(in *ssa.Instr) bool {
	if in.Call == nil {
		return (in.Op.MayRead() || in.Op.MayWrite()) && !in.IsPlainAccess() || in.Op.IsPad()
	}
	e := c.aliases.Effects(in)
	return in.Op != ssa.OpCall || e.Ordered || e.Opaque || e.MayExit || e.MaySpin || e.ThreadLocal
}

// climbBlock reports whether the task gets to the top of b.
func (c *climber) climbBlock(b *ssa.Block) bool {
	for in := b.Terminator().Prev(); in != nil; in = in.Prev() {
		switch {
		case in.Op == ssa.OpAlloca && (c.needs[in] || c.task.Parent.Parent == nil || !isFixedAlloca(in, c.task.Parent)):
			return false
		case in.Op == ssa.OpAlloca: // it stays in the frame that the task may be about to leave
		case c.canCarry(in) && c.hindrance(in) != "":
			c.take(in)
			c.here.carried = append(c.here.carried, in)
		case !c.pass(in, []*ssa.Instr{in}):
			return false
		}
	}
	return true
}

func (c *climber) canCarry(in *ssa.Instr) bool {
	return in.Op != ssa.OpPhi && !c.isTied(in) && !cost.Lengthy(in, c.calls)
}

// pass takes the task over code, if it can, to just before an instruction.
func (c *climber) pass(before *ssa.Instr, code []*ssa.Instr) bool {
	lengthy := slices.ContainsFunc(code, func(in *ssa.Instr) bool { return cost.Lengthy(in, c.calls) || closesLoop(in) })
	for _, in := range code {
		if why := c.hindrance(in); why != "" {
			if lengthy {
				c.obstacle = fmt.Sprintf("the code%s %s", srcname.OnLine(in), why)
			}
			return false
		}
	}
	c.here.before, c.here.passed = before, append(c.here.passed, code...)
	if lengthy && !precedesAlloca(before) {
		best := c.here
		c.best = &best
	}
	return len(c.here.passed)+len(c.here.carried) < maxClimb
}

// hindrance says why the task must come after an instruction, or "".
func (c *climber) hindrance(in *ssa.Instr) string {
	acts := in.Call != nil || in.Op.MayRead() || in.Op.MayWrite() || closesLoop(in)
	switch {
	case c.needs[in]:
		return "computes one of its inputs"
	case in.Op == ssa.OpAlloca, c.isTied(in), closesLoop(in) && callgraph.MayRepeatForever(in):
		return "has effects that must keep their order"
	case c.tied && acts:
		return "cannot trade places with a task that has volatile or atomic accesses or unknown calls"
	case c.accesses.Conflicts(in):
		return "may share memory with it"
	}
	return ""
}

func precedesAlloca(in *ssa.Instr) bool {
	for ; in != nil; in = in.Next() {
		if in.Op == ssa.OpAlloca {
			return true
		}
	}
	return false
}

func closesLoop(in *ssa.Instr) bool {
	return in.Op.IsTerminator() &&
		slices.ContainsFunc(in.Targets(), func(to *ssa.Block) bool { return dom.Of(to.Func()).Dominates(to, in.Block()) })
}

// stretchAbove returns the nearest block that runs exactly when b does, and the code between the two,
// which neither spawns nor syncs. It gives nil if there is no such block.
func stretchAbove(b *ssa.Block) (above *ssa.Block, between []*ssa.Instr) {
	tree, forest := dom.Of(b.Func()), loops.Of(b.Func())
	for above = tree.Idom(b); above != nil && forest.Innermost(above) != forest.Innermost(b); {
		above = tree.Idom(above)
	}
	if above == nil {
		return nil, nil
	}
	blocks := []*ssa.Block{b}
	for i := 0; i < len(blocks) && len(between) < maxClimb; i++ {
		for _, pred := range blocks[i].Preds() {
			if pred == b {
				return nil, nil
			}
			if pred != above && !slices.Contains(blocks, pred) {
				blocks, between = append(blocks, pred), slices.AppendSeq(between, pred.Instrs())
			}
		}
	}
	between = append(between, above.Terminator())
	if len(between) >= maxClimb || !isClosed(above, blocks) || slices.ContainsFunc(between, isForkJoin) {
		return nil, nil
	}
	return above, between
}

// isClosed reports whether all paths from above stay in blocks until they reach the first of them,
// and have no cycles but natural loops.
func isClosed(above *ssa.Block, blocks []*ssa.Block) bool {
	seen := map[*ssa.Block]bool{}
	for _, b := range above.Func().ReversePostorder() {
		seen[b] = true
		if (b == above || slices.Contains(blocks[1:], b)) && slices.ContainsFunc(b.Succs(), func(to *ssa.Block) bool {
			return !slices.Contains(blocks, to) || seen[to] && !dom.Of(b.Func()).Dominates(to, b)
		}) {
			return false
		}
	}
	return true
}
