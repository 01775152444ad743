package emit

// Some iterations of a counted loop can run elsewhere: on a detour from an edge into its header, after
// which the loop goes on from where they left off. The loop itself stays as it is, so a detour that turns
// out not to pay can be closed again.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/flow"
	"github.com/weft-compiler/weft/transform/scalar"
)

// A Body is a loop as it was before any detour.
type Body struct {
	*loops.Loop
	Count *scev.Count
	Phis  []*ssa.Instr
	Next  []ssa.Value // what comes round to each phi
	// Leave is where the copy of an early exit leads. If it is nil, none is ever taken.
	Leave *ssa.Block

	latch    *ssa.Block
	backEdge int
	meta     ssa.Attachments
}

// BodyOf describes a loop in canonical form.
func BodyOf(l *loops.Loop, count *scev.Count) *Body {
	b := &Body{Loop: l, Count: count, Phis: slices.Collect(l.Header.Phis()), latch: l.Latch()}
	b.Next, b.backEdge = b.From(b.latch), slices.Index(b.latch.Succs(), l.Header)
	b.meta = b.latch.Terminator().Meta.Only("llvm.loop")
	return b
}

// From lists what the phis take from a predecessor of the header.
func (b *Body) From(pred *ssa.Block) []ssa.Value {
	values := make([]ssa.Value, len(b.Phis))
	for i, phi := range b.Phis {
		values[i] = phi.ValueFrom(pred)
	}
	return values
}

// Repeat emits a loop like this one, whose index goes from first up to end. It returns the values
// that are carried out, and the back edge.
func (b *Body) Repeat(w *code.Writer, first, end ssa.Value, carried []ssa.Value, body func([]ssa.Value) []ssa.Value) ([]ssa.Value, *ssa.Instr) {
	var latch *ssa.Block
	carried = w.Count(first, end, carried, func(_ ssa.Value, carried []ssa.Value) []ssa.Value {
		next := body(carried)
		latch = w.Block()
		return next
	})
	latch.Terminator().Meta = b.meta
	latch.Terminator().AddLoopProperties()
	return carried, latch.Terminator()
}

// Copy emits an iteration that is known to pass the exit test, and returns the next state.
func (b *Body) Copy(w *code.Writer, c *ssa.Cloner, state []ssa.Value) []ssa.Value {
	for i, phi := range b.Phis {
		c.Values[phi] = state[i]
	}
	w.MoveToEnd(b.Iteration(w, c, b.Blocks))
	next := make([]ssa.Value, len(b.Next))
	for i, v := range b.Next {
		next[i] = c.Value(v)
	}
	return next
}

// Iteration is Copy for a cloner that has the values of the phis. It copies only some of the loop's blocks, and
// returns the empty block that the iteration ends in.
func (b *Body) Iteration(w *code.Writer, c *ssa.Cloner, blocks []*ssa.Block) *ssa.Block {
	end := w.NewBlock("")
	w.Br(c.CloneBlocks(blocks, w.Func(), w.Block())[0])
	backEdge := c.Block(b.latch).Terminator()
	backEdge.SetTarget(b.backEdge, end)
	backEdge.Meta = nil

	for _, exit := range b.Count.Early {
		if !slices.Contains(blocks, exit.From) {
			continue
		}
		from := c.Block(exit.From)
		way := slices.IndexFunc(exit.From.Succs(), func(succ *ssa.Block) bool {
			// The chooser may have put its report on the edge since.
			return succ == exit.To || !slices.Contains(exit.From.Succs(), exit.To) && !slices.Contains(b.Blocks, succ)
		})
		if last := exit.From.Terminator(); last.Op == ssa.OpInvoke {
			c.Values[last] = code.DropUnwinding(from.Terminator())
		} else if b.Leave != nil {
			from.Terminator().SetTarget(way, b.Leave)
		} else {
			code.BranchTo(from, from.Succs()[1-way])
		}
	}
	test := c.Block(b.Count.Exit.From)
	code.BranchTo(test, test.Succs()[1-slices.Index(b.Count.Exit.From.Succs(), b.Count.Exit.To)])
	return end
}

// A Detour is code on an edge into the header.
type Detour struct {
	// Branch goes on to the header. What is put before it is part of the detour.
	Branch *ssa.Instr
	// State is what the phis would have taken.
	State []ssa.Value

	body *Body
	from *ssa.Block
}

// Detour starts one at the end of a block that has a plain branch to the header.
func (b *Body) Detour(from *ssa.Block) *Detour {
	d := &Detour{Branch: from.Terminator(), State: b.From(from), body: b, from: from}
	ssa.SplitBefore(d.Branch)
	return d
}

// Resume makes the loop go on from a state.
func (d *Detour) Resume(state []ssa.Value) {
	for i, phi := range d.body.Phis {
		phi.SetArg(slices.Index(phi.Incoming(), d.Branch.Block()), state[i])
	}
}

// Close takes the detour away.
func (d *Detour) Close() {
	d.Resume(d.State)
	last := ssa.SplitBefore(d.Branch)
	d.from.Terminator().SetTarget(0, last)
	flow.Prune(last.Func())
	last.MergeIntoPred()
}

// Tidy folds what has become constant in the blocks that were made since there were so many ids, and
// merges those that then follow each other.
func Tidy(f *ssa.Func, ids int) {
	for again := true; again; {
		again = false
		for _, b := range flow.Prune(f) {
			if b.ID() >= ids && fold(b) {
				again = true
				break
			}
		}
	}
	for _, b := range f.ReversePostorder() {
		if preds := b.Preds(); len(preds) == 1 && min(b.ID(), preds[0].ID()) >= ids && preds[0].Terminator().Op == ssa.OpBr {
			b.MergeIntoPred()
		}
	}
}

// fold reports whether the block has lost an edge.
func fold(b *ssa.Block) bool {
	for _, in := range slices.Collect(b.Instrs()) {
		if v := scalar.Fold(in); v != nil {
			in.ReplaceWith(v)
		}
	}
	branch := b.Terminator()
	if branch.Op != ssa.OpCondBr {
		return false
	}
	taken := slices.Index([]ssa.Value{ssa.True, ssa.False}, branch.Arg(0))
	if taken >= 0 {
		b.FoldTerminator(b.Succs()[taken])
	}
	return taken >= 0
}
