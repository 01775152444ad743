package llvm

// Tapir lets tasks share blocks with each other and with their parent: a common "unreachable", or
// the path of an exception. In weft each block has one task, so a task gets its own copy of those.
// All that a shared block leads to is shared too, up to the task's exits, and so the copies can be
// made together and need no new phis.

import (
	"errors"
	"slices"

	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

func (p *parser) unshare() {
	for _, f := range p.module.Funcs() {
		if !errors.Is(f.Verify(), ssa.ErrSharedBlock) {
			continue
		}
		for _, b := range f.ReversePostorder() { // a task comes before its subtasks
			if detach := b.Terminator(); detach.Op == ssa.OpDetach {
				if own, shared := splitTask(detach); len(shared) > 0 && !slices.ContainsFunc(shared, cannotBeCopied) {
					code.Unshare(own, shared)
				}
			}
		}
	}
}

// cannotBeCopied picks the blocks that no task may share, which are left for the verifier to refuse.
func cannotBeCopied(b *ssa.Block) bool {
	op := b.Terminator().Op
	return b.Pinned || op == ssa.OpRet || op == ssa.OpResume || op == ssa.OpDetach
}

// splitTask lists the blocks that a task runs: those that it alone reaches, and the others.
func splitTask(detach *ssa.Instr) (own, shared []*ssa.Block) {
	f, entry, exits := detach.Block().Func(), detach.Targets()[0], detach.Targets()[1:]
	inside := reach(entry, func(term *ssa.Instr, to *ssa.Block) bool {
		return slices.Contains(exits, to) || term.Calls(ssa.DetachedRethrow) && term.Arg(0) == detach.Arg(0) && to.IsPad()
	})
	outside := reach(f.Entry(), func(_ *ssa.Instr, to *ssa.Block) bool { return to == entry })
	for b := range f.Blocks() {
		switch {
		case inside[b] && outside[b]:
			shared = append(shared, b)
		case inside[b]:
			own = append(own, b)
		}
	}
	return own, shared
}

func reach(start *ssa.Block, barred func(term *ssa.Instr, to *ssa.Block) bool) map[*ssa.Block]bool {
	seen := map[*ssa.Block]bool{start: true}
	for work := []*ssa.Block{start}; len(work) > 0; work = work[1:] {
		for _, succ := range work[0].Succs() {
			if !seen[succ] && !barred(work[0].Terminator(), succ) {
				seen[succ], work = true, append(work, succ)
			}
		}
	}
	return seen
}
