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

// openRegions maps each block of t to the sync regions that may have tasks there.
func openRegions(t *task.Task) map[*ssa.Block][]ssa.Value {
	open, tasks := map[*ssa.Block][]ssa.Value{}, task.Of(t.Entry.Func())
	for _, child := range t.Children {
		if child.Loop() != nil {
			continue
		}
		region := child.Detach.Arg(0)
		for _, b := range child.Shadow().Blocks {
			if tasks.Innermost(b) == t && !slices.Contains(open[b], region) {
				open[b] = append(open[b], region)
			}
		}
	}
	return open
}

// syncBefore makes t wait for its spawns at each of exits.
func syncBefore(exits []*ssa.Instr, t *task.Task) {
	open := openRegions(t)
	for _, exit := range exits {
		if call := exit.Prev(); call != nil && call.Call != nil && call.Call.Tail == "musttail" {
			exit = call
		}
		for _, region := range open[exit.Block()] {
			b, tail := cutBefore(exit)
			b.Sync(region, tail)
		}
	}
}

// cutBefore moves at and what follows it to a new block, and returns a builder for the terminator
// that the old block now lacks.
func cutBefore(at *ssa.Instr) (*ssa.Builder, *ssa.Block) {
	b := ssa.AtEnd(at.Block())
	b.Loc = at.Loc
	tail := ssa.SplitBefore(at)
	b.Block().Terminator().Erase()
	return b, tail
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
		case len(open[in.Block()]) == 0:
		case in.Op == ssa.OpLandingPad:
			addCleanup(in)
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

// addCleanup has a landing pad entered also by exceptions that none of its clauses names.
func addCleanup(pad *ssa.Instr) {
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
