package ssa

import "fmt"

// DetachedRethrow, void (token region, exception), is invoked to let an exception out of a task in
// Tapir's IR. The pad that it unwinds to belongs to the parent.
const DetachedRethrow = "llvm.detached.rethrow"

// tasks follows the edges from the entry and notes which detach spawned each block. If no two edges
// disagree, the tasks nest and each is entered only by its detach. Dominance then confines a task's
// values to it, but for the phis on the edges that leave it.
func (v *verifier) tasks() {
	spawner := make([]*Instr, v.f.numBlocks) // nil outside any task
	seen := make([]bool, v.f.numBlocks)
	for work := []*Block{v.f.first}; len(work) > 0; {
		b := work[len(work)-1]
		work, v.at = work[:len(work)-1], b.last
		v.forkJoin(b.last, spawner)
		for i, succ := range b.last.blocks {
			task := v.taskAfter(b.last, i, spawner)
			if !seen[succ.id] {
				seen[succ.id], spawner[succ.id], work = true, task, append(work, succ)
			} else if spawner[succ.id] != task {
				fault := funcError(v.f, v.at, fmt.Sprint(succ, " ", ErrSharedBlock))
				fault.cause = ErrSharedBlock
				panic(fault)
			}
		}
	}
}

func (v *verifier) forkJoin(term *Instr, spawner []*Instr) {
	detach := spawner[term.block.id]
	switch term.Op {
	case OpRet, OpResume:
		v.require(detach == nil, "a task cannot leave the function; it must end in a reattach")
	case OpReattach:
		v.require(detach != nil, "a reattach must be in a task")
		v.require(term.args[0] == detach.args[0], "a reattach must name the sync region of its detach")
		v.require(term.blocks[0] == detach.blocks[1], "a reattach must lead to the continuation of its detach")
	case OpInvoke:
		if term.Calls(DetachedRethrow) {
			v.require(detach != nil && term.args[0] == detach.args[0], DetachedRethrow+" must be in a task, and name the sync region of its detach")
		}
	case OpDetach, OpSync:
		region, ok := term.args[0].(*Instr)
		v.require(ok && region.Calls(SyncRegionStart), "a sync region must be the result of "+SyncRegionStart)
		v.require(spawner[region.block.id] == detach, "a sync region must be started in the task that uses it")
		v.require(term.Op == OpSync || len(term.blocks[0].Preds()) == 1, "a task must be entered by its detach alone")
	}
}

// taskAfter returns the detach whose task runs target i of term.
func (v *verifier) taskAfter(term *Instr, i int, spawner []*Instr) *Instr {
	detach, target := spawner[term.block.id], term.blocks[i]
	switch {
	case term.Op == OpDetach && i == 0:
		return term
	case term.Calls(DetachedRethrow) && i == 1: // LLVM may have split its pad from that of the detach
		return spawner[detach.block.id]
	case term.Op != OpReattach && (detach == nil || len(detach.blocks) < 3 || detach.blocks[2] != target):
		return detach
	}
	for v.at = target.first; v.at.Op == OpPhi; v.at = v.at.next {
		value := v.at.ValueFrom(term.block)
		def, ok := value.(*Instr)
		v.require(!ok || spawner[def.block.id] != detach, "a value of a task is used after it")
		v.require(value == v.at.ValueFrom(detach.block), "a phi after a task must have the same value from the task as from its detach")
	}
	v.at = term
	return spawner[detach.block.id]
}
