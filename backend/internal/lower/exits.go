package lower

// Tasks use their parent's frame, so it must wait for them on every way out: at a return, at the end
// of a task, and when an exception passes. This file adds the syncs that the IR leaves implicit.

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/backend/internal/outline"
	"github.com/weft-compiler/weft/ssa"
)

// An open region is a sync region with the blocks in which it may have tasks.
type openRegion struct {
	region ssa.Value
	blocks map[*ssa.Block]bool
}

// openRegions follows each spawn of t through t's own blocks, as far as its syncs.
func openRegions(t *task.Task) []openRegion {
	var open []openRegion
	for _, child := range t.Children {
		if child.Loop() != nil {
			continue
		}
		region := child.Detach.Arg(0)
		i := slices.IndexFunc(open, func(r openRegion) bool { return r.region == region })
		if i < 0 {
			i, open = len(open), append(open, openRegion{region, map[*ssa.Block]bool{}})
		}
		open[i].spread(child.Detach.Targets()[1])
	}
	return open
}

func (r openRegion) spread(start *ssa.Block) {
	for work := []*ssa.Block{start}; len(work) > 0; work = work[1:] {
		if r.blocks[work[0]] {
			continue
		}
		r.blocks[work[0]] = true
		switch term := work[0].Terminator(); {
		case term.Op == ssa.OpDetach:
			work = append(work, term.Targets()[1:]...)
		case term.Op != ssa.OpReattach && (term.Op != ssa.OpSync || term.Arg(0) != r.region):
			work = append(work, term.Targets()...)
		}
	}
}

// syncBefore makes t wait for its spawns at each of exits.
func syncBefore(exits []*ssa.Instr, t *task.Task) {
	open := openRegions(t)
	for _, exit := range exits {
		block := exit.Block()
		if call := exit.Prev(); call != nil && call.Call != nil && call.Call.Tail == "musttail" {
			exit = call
		}
		for _, r := range open {
			if r.blocks[block] {
				head := exit.Block()
				tail := ssa.SplitBefore(exit)
				b := ssa.Before(head.Terminator())
				head.Terminator().Erase()
				b.MoveToEnd(head)
				b.Sync(r.region, tail)
			}
		}
	}
}

func syncAtExits(f *ssa.Func) {
	if !f.Attrs.Has("nounwind") {
		interceptExceptions(f)
	}
	var exits []*ssa.Instr
	for b := range f.Blocks() {
		if term := b.Terminator(); term.Op == ssa.OpRet || term.Op == ssa.OpResume {
			exits = append(exits, term)
		}
	}
	syncBefore(exits, task.Of(f).Root)
}

// interceptExceptions leads to a resume each exception that could leave f while it has tasks.
func interceptExceptions(f *ssa.Func) {
	open := openRegions(task.Of(f).Root)
	var calls []*ssa.Instr
	for in := range f.Instrs() {
		switch {
		case !slices.ContainsFunc(open, func(r openRegion) bool { return r.blocks[in.Block()] }):
		case in.Op == ssa.OpLandingPad:
			catchAll(in)
		case outline.MayUnwind(in) && in.Call.Tail != "musttail":
			calls = append(calls, in)
		}
	}
	if len(calls) == 0 {
		return
	}
	pad := newCleanup(f, calls[0].Loc)
	for _, call := range calls {
		makeInvoke(call, pad)
	}
}

const exceptionSpelling = "{ ptr, i32 }"

// catchAll has a landing pad entered also by exceptions that none of its clauses names.
func catchAll(pad *ssa.Instr) {
	text := string(pad.Template)
	if !strings.Contains(text, "cleanup") {
		pad.Template = ssa.Template(strings.Replace(text, exceptionSpelling, exceptionSpelling+" cleanup", 1))
	}
}

func newCleanup(f *ssa.Func, loc *ssa.Node) *ssa.Block {
	if f.Personality == nil { // that of C, which only runs clean-ups
		f.Personality = f.Module().Declare("__gcc_personality_v0", ssa.FuncType(ssa.I32, true), nil)
	}
	b := ssa.AtEnd(f.NewBlock("unwinding"))
	b.Loc = loc
	pad := b.Emit(ssa.OpLandingPad, ssa.StructType(false, ssa.Ptr, ssa.I32))
	pad.Template = "landingpad " + exceptionSpelling + " cleanup"
	b.Emit(ssa.OpResume, ssa.Void, pad)
	return b.Block()
}

func makeInvoke(call *ssa.Instr, pad *ssa.Block) {
	block := call.Block()
	next := ssa.SplitBefore(call.Next())
	invoke := block.Func().NewInstr(ssa.OpInvoke, call.Type(), call.Args()...)
	site := *call.Call
	site.Tail = ""
	invoke.Name, invoke.Call, invoke.Loc, invoke.Meta = call.Name, &site, call.Loc, call.Meta.Without("prof")
	invoke.AddTarget(next)
	invoke.AddTarget(pad)
	call.ReplaceWith(invoke)
	block.SetTerminator(invoke)
}
