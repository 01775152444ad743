package emit

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
)

// offered is the property of a loop that has a version for the GPU beside it.
const offered = "weft.loop.offered"

// Settle marks a loop and those inside it as not to be optimised again.
func Settle(l *loops.Loop) { l.Latch().Terminator().AddLoopProperties(ssa.NewProperty(code.Settled)) }

// Settled reports whether a loop is not to be optimised again.
func Settled(l *loops.Loop) bool { return l.Property(code.Settled) != nil }

// Offer marks a loop as one that has a version for the GPU. It may still be optimised for the CPU.
func Offer(l *loops.Loop) { l.Latch().Terminator().AddLoopProperties(ssa.NewProperty(offered)) }

// Offered reports whether a loop has a version for the GPU.
func Offered(l *loops.Loop) bool { return l.Property(offered) != nil }

// RequireWorthAsking falls back, at the price of two comparisons, if so little work could not pay for
// a launch. Even that may, though, when its data is on the device.
func (e *Emitter) RequireWorthAsking(work ssa.Value) {
	large := e.Compare(ssa.SGE, work, I64(cost.Parallel))
	e.RequireSize(or(e.Builder, large, e.CallNamed(ssa.GPUBusy, ssa.I1, askingAttrs)))
}

// RequireGPU falls back unless the runtime wants the kernels that follow.
func (e *Emitter) RequireGPU() {
	e.Require(ssa.True)
	next := e.NewBlock("")
	e.CondBr(e.CallNamed(ssa.GPUWanted, ssa.I1, askingAttrs), next, e.Fallback)
	e.MoveToEnd(next)
}

var askingAttrs = append(ssa.NewAttrs("nounwind", "willreturn"), ssa.Attr{Name: "memory", Arg: "(inaccessiblemem: readwrite)"})

// Copy goes on with a settled copy of the original, a loop that leaves by exit, and ends after it.
func (e *Emitter) Copy(l *loops.Loop, exit loops.Edge) *ssa.Cloner {
	c := ssa.NewCloner()
	c.Blocks[e.Fallback], c.Blocks[exit.To] = e.Block(), e.NewBlock("")
	e.Br(c.CloneBlocks(l.Blocks, e.Func(), e.Block())[0])
	c.Block(l.Latch()).Terminator().AddLoopProperties(ssa.NewProperty(code.Settled))
	e.MoveToEnd(c.Block(exit.To))
	return c
}

// ForkFromCopy is Fork for a loop that the new code goes on to use, or that a later pass may change. A
// copy takes its place as the original, for when the tests in require fail. It returns the loop's new exit.
func (e *Emitter) ForkFromCopy(l *loops.Loop, exit loops.Edge, require func()) loops.Edge {
	results, usual, original := depend.Results(l), e.Fallback, e.NewBlock("")
	e.Fallback = original
	e.Fork()
	require()
	e.Fallback = usual
	next := e.Block()
	e.MoveToEnd(original)
	c := e.Copy(l, exit)
	exit.To = e.Join(exit, results, c.Value)
	e.MoveToEnd(next)
	return exit
}

// Join ends the new code where the original leaves by exit. From there on, each of the original's
// results is either itself or what the new code has in its place. It returns the block where they meet.
func (e *Emitter) Join(exit loops.Edge, results []*ssa.Instr, replacement func(ssa.Value) ssa.Value) *ssa.Block {
	join := ssa.SplitEdge(exit.From, slices.Index(exit.From.Succs(), exit.To))
	e.Br(join)
	for _, in := range results {
		uses := slices.Clone(in.Uses())
		merged := ssa.Before(join.Terminator()).Phi(in.Type())
		merged.AddIncoming(in, exit.From)
		merged.AddIncoming(replacement(in), e.Block())
		for _, use := range uses {
			if !e.scope.Defines(use.User) {
				use.User.SetArg(use.Index, merged)
			}
		}
	}
	return join
}
