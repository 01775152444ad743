package openmp

// OpenMP lets a reduction be regrouped, among vector lanes as among threads. This file writes the floating-point ones in
// the forms that LLVM's vectoriser takes.

import (
	"math"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// freeReductions takes those of the chunks.
func (p *plan) freeReductions() {
	forest := loops.Of(p.f)
	for l := range forest.All() {
		if !isChunk(l) || isChunk(l.Parent) {
			continue
		}
		for _, phi := range seq.Filter(l.Header.Phis(), isFloat) {
			forgetZeros(l, phi)
			switch acc := depend.Folds(l, phi); {
			case acc == nil:
			case acc.Operator.Rounds():
				regroup(forest, acc)
			default:
				skipNaNs(acc, phi.ValueFrom(l.Preheader()))
			}
		}
	}
}

func isFloat(in *ssa.Instr) bool { return in.Type().IsFloat() }

// freeSimdLoops drops the pragma of a simd loop that has no floating-point reduction. It allows nothing that LLVM
// does not know from the loop's independent accesses, and would keep the planner from the nest.
func (p *plan) freeSimdLoops() {
	for l := range loops.Of(p.f).All() {
		if l.Directed() && l.Property(parallelAccesses) != nil && p.loopAt(l.Header) != nil &&
			l.Latch() != nil && !seq.Any(l.Header.Phis(), isFloat) {
			back := l.Latch().Terminator()
			back.Meta = back.Meta.With("llvm.loop", code.KeepProperties(l.ID(), func(name string) bool {
				return !strings.HasPrefix(name, "llvm.loop.vectorize.")
			}))
		}
	}
}

// forgetZeros lets the fmin and fmax of a reduction return either of two zeros, as its threads would.
func forgetZeros(l *loops.Loop, phi *ssa.Instr) {
	passesOn := func(in *ssa.Instr) bool {
		return l.Defines(in) && (in.Op == ssa.OpPhi || in.Calls("llvm.minnum") || in.Calls("llvm.maxnum"))
	}
	for _, in := range flood.From(func(in *ssa.Instr) []*ssa.Instr { return seq.Keep(in.Users(), passesOn) }, phi) {
		if in.Call != nil {
			in.Flags |= ssa.NoSignedZeros
		}
	}
}

func regroup(forest *loops.Forest, acc *depend.Accumulator) {
	chain := append([]*ssa.Instr{acc.Phi}, acc.Chain...)
	for _, phi := range chain {
		if l := forest.Innermost(phi.Block()); phi.Op == ssa.OpPhi && phi.Block() == l.Header && len(l.Children) == 0 {
			addOnce(l, phi, chain, *acc.Operator)
		}
	}
	for _, step := range acc.Chain {
		switch {
		case step.Calls("llvm.fmuladd"):
			// Later passes pin a contraction as an fma, which LLVM takes for no reduction.
			b := ssa.Before(step)
			product := b.Binary(ssa.OpFMul, step.Flags|ssa.Contract, step.Arg(0), step.Arg(1))
			step.ReplaceWith(b.Binary(ssa.OpFAdd, step.Flags|ssa.Contract|ssa.Reassoc, step.Arg(2), product))
		case step.Op.Form() == ssa.FormBinary:
			step.Flags |= ssa.Reassoc
		}
	}
}

// addOnce has an innermost loop with conditional steps compute each iteration's term by itself, and then fold that in.
//
//	if (c) s += x;   →   s += c ? x : -0.0;
func addOnce(l *loops.Loop, phi *ssa.Instr, chain []*ssa.Instr, op depend.Operator) {
	next, _ := phi.ValueFrom(l.Latch()).(*ssa.Instr)
	inside := seq.Keep(chain, func(in *ssa.Instr) bool { return l.Defines(in) && in != phi })
	chooses := func(in *ssa.Instr) bool { return in.Op == ssa.OpPhi || in.Op == ssa.OpSelect }
	leaves := func(use ssa.Use) bool { return !l.Defines(use.User) }
	if !slices.Contains(inside, next) || !slices.ContainsFunc(inside, chooses) ||
		slices.ContainsFunc(inside, func(in *ssa.Instr) bool { return in != next && slices.ContainsFunc(in.Uses(), leaves) }) {
		return
	}
	for _, use := range slices.Clone(phi.Uses()) {
		if !leaves(use) {
			use.User.SetArg(use.Index, op.Identity(phi.Type()))
		}
	}
	uses := seq.Keep(next.Uses(), func(use ssa.Use) bool { return leaves(use) || use.User == phi })
	sum := ssa.Before(next.Block().Terminator()).Binary(op.Op, ssa.Reassoc, phi, next)
	for _, use := range uses {
		use.User.SetArg(use.Index, sum)
	}
}

// skipNaNs puts, in place of a NaN that a minimum or a maximum would pass over, its initial value. LLVM must know that it meets none.
func skipNaNs(acc *depend.Accumulator, initial ssa.Value) {
	if first, known := initial.(ssa.Float); !known || math.IsNaN(first.Float64()) {
		return
	}
	bound := "llvm.minnum"
	if acc.Operator.Pred == "ogt" || acc.Operator.Intrinsic == "llvm.maxnum" {
		bound = "llvm.maxnum"
	}
	own := seq.Set(append([]*ssa.Instr{acc.Phi}, acc.Chain...))
	inChain := func(v ssa.Value) bool {
		in, _ := v.(*ssa.Instr)
		return own[in]
	}
	for _, step := range acc.Chain {
		if step.Op != ssa.OpFCmp && step.Call == nil {
			continue
		}
		x, b := step.Arg(slices.IndexFunc(step.Operands(), func(v ssa.Value) bool { return !inChain(v) })), ssa.Before(step)
		number := b.Math(bound, x, initial)
		number.Flags |= ssa.NoSignedZeros
		parts := []*ssa.Instr{step}
		if step.Op == ssa.OpFCmp {
			parts = append(parts, step.Users()...)
		}
		for _, in := range parts {
			in.Flags |= ssa.NoNaNs | ssa.NoSignedZeros
			in.SetArg(slices.Index(in.Args(), x), number)
		}
	}
}
