// Package gvn replaces an instruction by an earlier one that computes the same value.
//
// It walks the dominator tree with a table of the expressions that are available. A load is the
// expression "what is at this address", which a store provides too. For such expressions, whose
// value depends on the state of the machine, it then searches the paths between the two places for
// anything that changes that state. It adds no instruction and no phi.
//
//	a[i] = x;                      a[i] = x;
//	y = a[i] * a[i];           →   y = x * x;
package gvn

import (
	"encoding/binary"
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// Pass is global value numbering.
var Pass = transform.Pass{
	Name:    "gvn",
	Needs:   transform.Values | transform.RoundingMarks,
	Calls:   transform.TrueCalls,
	Summary: "remove repeated computations and loads",
	Func: func(c *transform.Context, f *ssa.Func) {
		aliases := alias.Of(f, c.Calls)
		n := &numbering{
			calls: c.Calls, aliases: aliases, paths: newPaths(f, aliases), tree: dom.Of(f),
			numbers: map[ssa.Value]int64{}, table: map[expression]leader{},
			tasks: task.Of(f), reused: map[*task.Task]bool{},
		}
		n.block(f.Entry())
		for t := range n.tasks.All() {
			if n.reused[t] {
				c.Applied(f, t.Detach.Loc, "the task reuses values from before it")
			}
		}
	},
}

type numbering struct {
	calls   *callgraph.Graph
	aliases *alias.Analysis
	paths   *paths
	tree    *dom.Tree
	numbers map[ssa.Value]int64
	table   map[expression]leader
	undo    []hidden
	tasks   *task.Tree
	reused  map[*task.Task]bool
}

// An expression is all that decides the value of an instruction, the state of the machine aside.
type expression struct {
	op        ssa.Op
	pred      ssa.Predicate
	relaxed   ssa.Flags // they change how LLVM rounds, so they must agree
	typ, elem *ssa.Type
	operands  string
}

// A leader is the value that an expression was last known to have, and where.
type leader struct {
	value  ssa.Value
	stored bool
	at     point
}

// A hidden is an entry of the table that a block has replaced, for itself and those that it dominates.
type hidden struct {
	expression
	leader
}

func (n *numbering) block(b *ssa.Block) {
	outer := len(n.undo)
	for in := range b.Instrs() {
		if e, ok := n.expression(in); ok {
			earlier := n.table[e]
			n.undo = append(n.undo, hidden{e, earlier})
			n.table[e] = n.lead(in, earlier)
		}
	}
	for child := range n.tree.Children(b) {
		n.block(child)
	}
	for len(n.undo) > outer {
		if h := seq.Pop(&n.undo); h.value == nil {
			delete(n.table, h.expression)
		} else {
			n.table[h.expression] = h.leader
		}
	}
}

// lead removes the instruction if it can, and returns the leader of its expression from here on.
func (n *numbering) lead(in *ssa.Instr, earlier leader) leader {
	here := n.paths.pointOf(in)
	if in.Op == ssa.OpStore {
		return leader{in.Arg(0), true, here}
	}
	if initial := n.initialValue(in); initial != nil {
		earlier = leader{initial, true, here}
	} else if !n.stillHolds(earlier, in) {
		return leader{in, false, here}
	}
	if !earlier.stored {
		weaken(earlier.value.(*ssa.Instr), in)
	}
	if t := n.tasks.Innermost(here.block); t != n.tasks.Innermost(earlier.at.block) {
		n.reused[t] = true
	}
	in.ReplaceWith(earlier.value)
	earlier.at = here // so that the next search is short
	return earlier
}

func (n *numbering) stillHolds(earlier leader, in *ssa.Instr) bool {
	if earlier.value == nil || in.Call != nil && !sameSite(earlier.value.(*ssa.Instr).Call, in.Call) {
		return false
	}
	return !n.aliases.Sensitive(in) || n.paths.undisturbed(earlier.at, in)
}

// initialValue returns the number that the instruction loads from a global that is never written.
func (n *numbering) initialValue(in *ssa.Instr) ssa.Value {
	g, ok := in.Address().(*ssa.Global)
	if !ok || !n.calls.Global(g).ReadOnly || !g.IsLocal() || g.ExternallyInitialized || g.ValueType != in.Type() {
		return nil
	}
	switch g.Init.(type) {
	case ssa.Int, ssa.Float:
		return g.Init
	}
	return nil
}

func sameSite(x, y *ssa.CallSite) bool {
	return x.Conv == y.Conv && slices.Equal(x.Attrs, y.Attrs) && slices.Equal(x.RetAttrs, y.RetAttrs) &&
		slices.EqualFunc(x.ArgAttrs, y.ArgAttrs, slices.Equal)
}

// weaken leaves kept only the promises that gone made too.
func weaken(kept, gone *ssa.Instr) {
	kept.Flags &= gone.Flags
	if !slices.Equal(kept.Meta, gone.Meta) {
		tag := code.CommonTag(kept.Meta.Get("tbaa"), gone.Meta.Get("tbaa"))
		kept.Meta = slices.DeleteFunc(slices.Clone(kept.Meta), func(a ssa.Attachment) bool { return !slices.Contains(gone.Meta, a) })
		kept.Meta = kept.Meta.With("tbaa", tag)
	}
}

func (n *numbering) expression(in *ssa.Instr) (expression, bool) {
	if in.IsFoldable() {
		return expression{}, false
	}
	if in.IsPlainAccess() {
		base, offset := n.aliases.Split(in.Address())
		return expression{op: ssa.OpLoad, typ: in.AccessType(), operands: pack(n.number(base), offset)}, true
	}
	if !n.aliases.OnlyComputes(in) {
		return expression{}, false
	}
	e := expression{op: in.Op, pred: in.Pred, relaxed: in.Flags & ssa.FastMath, typ: in.Type(), elem: in.ElemType}
	operands := seq.Map(in.Args(), n.number)
	if (in.Op.Commutes() || in.Pred != "") && operands[0] > operands[1] {
		slices.Reverse(operands)
		e.pred = e.pred.Swapped()
	}
	e.operands = pack(append(operands, in.Indices...)...)
	return e, true
}

func (n *numbering) number(v ssa.Value) int64 {
	return seq.Memo(n.numbers, v, func() int64 { return int64(len(n.numbers)) })
}

func pack(numbers ...int64) string {
	packed := make([]byte, 0, 32)
	for _, n := range numbers {
		packed = binary.AppendVarint(packed, n)
	}
	return string(packed)
}
