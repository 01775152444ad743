package graft

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/unwind"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// A Handler is where the exceptions of an invoke went.
type Handler struct {
	pad    *ssa.Instr
	phis   []*ssa.Instr
	values []ssa.Value // of the phis, on the edge from the invoke
}

// HandlerOf must be called while the invoke still has its edge to the landing pad.
func HandlerOf(invoke *ssa.Instr) *Handler {
	block := invoke.Targets()[1]
	phis := slices.Collect(block.Phis())
	return &Handler{block.InsertionPoint().Prev(), phis, seq.Map(phis, func(phi *ssa.Instr) ssa.Value { return phi.ValueFrom(invoke.Block()) })}
}

// Catch sends to the handler each exception that leaves a copy of the callee. It returns the invoke that it
// has made of each call that may throw.
func (h *Handler) Catch(blocks []*ssa.Block, mayThrow func(*ssa.Instr) bool) map[*ssa.Instr]*ssa.Instr {
	var resumes []*ssa.Instr
	invokes := map[*ssa.Instr]*ssa.Instr{}
	for _, in := range slices.Collect(ssa.InstrsOf(blocks)) {
		switch {
		case in.Op == ssa.OpResume:
			resumes = append(resumes, in)
		case in.Op == ssa.OpLandingPad:
			h.lendClauses(in)
		case unwind.MayThrow(in) && mayThrow(in):
			invokes[in] = h.invoke(in)
		}
	}
	if len(resumes) > 0 {
		h.enterPastPad(resumes)
	}
	return invokes
}

func (h *Handler) invoke(call *ssa.Instr) *ssa.Instr {
	block := call.Block()
	unwind.Invoke(call, h.pad.Block())
	for i, phi := range h.phis {
		phi.AddIncoming(h.values[i], block)
	}
	return block.Terminator()
}

// lendClauses makes a pad of the callee catch what the handler does, since the unwinder sees only one.
func (h *Handler) lendClauses(inner *ssa.Instr) {
	inner.Flags |= ssa.Cleanup
	for _, clause := range h.pad.Args() {
		inner.AddClause(clause)
	}
}

// enterPastPad turns resumes into branches to the code after the landing pad.
func (h *Handler) enterPastPad(resumes []*ssa.Instr) {
	block, rest := h.pad.Block(), ssa.SplitBefore(h.pad.Next())
	for i, v := range append(slices.Clone(h.phis), h.pad) {
		merged := ssa.Before(rest.First()).Phi(v.Type())
		v.ReplaceUses(merged)
		merged.AddIncoming(v, block)
		for _, resume := range resumes {
			if v == h.pad {
				merged.AddIncoming(resume.Arg(0), resume.Block())
			} else {
				merged.AddIncoming(h.values[i], resume.Block())
			}
		}
	}
	for _, resume := range resumes {
		code.BranchTo(resume.Block(), rest)
	}
}
