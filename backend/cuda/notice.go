package cuda

// Before the host touches memory that the device may hold, it gives the runtime notice. Alias analysis
// spares most code that. A loop with no kernel in it gives one notice, before it starts, of all that it
// may touch; so does whatever has no bounds, of everything.

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/footprint"
	"github.com/weft-compiler/weft/ssa"
)

// A notice is a call of the runtime, to be made if the session has anything on the device.
type notice struct {
	before *ssa.Instr
	emit   func(*code.Writer)
}

// An extent is how much of the device's data some code needs, beyond its accesses.
type extent uint8

const (
	nothing     extent = iota
	idleDevice         // only that the kernels have ended
	allResults         // it may read anything
	wholeMemory        // it may write anything
)

var runtimeCalls = map[extent]string{idleDevice: "wait", allResults: "flush", wholeMemory: "end"}

// A need is what some code asks of the runtime.
type need struct {
	extent
	accesses []footprint.Access
	globals  []callgraph.GlobalEffect // that it touches anywhere
}

func addPreheaders(f *ssa.Func) {
	for _, l := range slices.Collect(loops.Of(f).All()) {
		if l.Preheader() == nil && !l.Header.IsPad() {
			l.Header.SplitPreds(slices.DeleteFunc(slices.Clone(l.Header.Preds()), l.Contains))
		}
	}
}

func (s *session) planNotices() {
	forest := loops.Of(s.f)
	active := seq.Map(s.choices, (*choice).Block)
	for _, k := range s.kernels {
		active = append(active, k.loop.Header)
	}
	for _, v := range s.verdicts {
		active = append(active, v.remember.Block())
	}
	active = append(active, seq.Map(s.lends, (*ssa.Instr).Block)...)
	after, alive := map[*ssa.Block]bool{}, s.lifespan() // the blocks that may run while the session has something on the device
	starts := active
	if s.twin {
		after[s.task.Entry], starts = true, []*ssa.Block{s.task.Entry}
		s.discardFrame(code.PastFrame(s.f))
	}
	flood.From(func(b *ssa.Block) []*ssa.Block {
		next := seq.Keep(b.Succs(), alive)
		for _, succ := range next {
			after[succ] = true
		}
		return next
	}, starts...)
	for _, b := range s.task.Blocks {
		if !after[b] || !s.owns(b) || slices.ContainsFunc(s.kernels, func(k *plan) bool {
			return b == k.loop.Header || b == k.loop.Latch || b == k.loop.Exit
		}) {
			continue
		}
		var quiet *loops.Loop
		for l := forest.Innermost(b); l != nil && s.owns(l.Header) && l.Preheader() != nil && !slices.ContainsFunc(active, l.Contains); l = l.Parent {
			quiet = l
		}
		switch {
		case quiet == nil:
			for in := range b.Instrs() {
				s.noticeInstr(in)
			}
		case quiet.Header == b:
			s.noticeLoop(quiet)
		}
	}
}

func (s *session) noticeLoop(l *loops.Loop) {
	var all need
	for in := range l.Instrs() {
		if in.Op != ssa.OpReattach {
			n := s.needOf(in)
			all = need{max(all.extent, n.extent), append(all.accesses, n.accesses...), append(all.globals, n.globals...)}
		}
	}
	r := footprint.NewRegion(l.Blocks, s.aliases())
	all.accesses = slices.DeleteFunc(all.accesses, func(a footprint.Access) bool { return r.Private(a.Ptr()) })
	s.notice(l.Preheader().Terminator(), all, r)
}

func (s *session) noticeInstr(in *ssa.Instr) {
	switch {
	case in.Prev() != nil && in.Prev().IsMustTail(), s.twin && isFixedVariable(in):
	case s.twin && in.Op == ssa.OpRet:
		s.discardFrame(in)
	case in.Calls(rowCheck):
		s.notices = append(s.notices, notice{in, func(w *code.Writer) { callRuntime(w.Builder, "tables", ssa.Void, s.state, in.Arg(0), in.Arg(1)) }})
	case in.Calls("llvm.stackrestore") && savedBy(in) != nil:
		s.notices = append(s.notices, notice{in, func(w *code.Writer) { s.discardStack(w, savedBy(in)) }})
	case !s.discard(ended(in), in) && !s.discard(begun(in), following(in)):
		s.notice(in, s.needOf(in), footprint.Before(in, s.aliases()))
	}
}

// rowCheck reads tables of rows.
const rowCheck = "weft_rt_apart"

// dataless are the runtime's functions that read none of the program's data.
var dataless = []string{
	"weft_rt_hulls_apart", "weft_rt_among", "weft_rt_readable", "weft_rt_library_heap", "weft_rt_library_new", regionBegin, regionEnd,
}

func (s *session) notice(before *ssa.Instr, n need, r *footprint.Region) {
	r.Steady = s.steady
	areas, unbounded := r.Areas(n.accesses)
	if unbounded != nil {
		n.extent = max(n.extent, allResults)
		if slices.ContainsFunc(n.accesses, footprint.Access.Writes) {
			n.extent = wholeMemory
		}
	}
	for _, g := range n.globals {
		areas = append(areas, r.Whole(g.Global, g.Access))
	}
	if n.extent == nothing && len(areas) == 0 {
		return
	}
	table := r.Table(areas)
	s.notices = append(s.notices, notice{before, func(w *code.Writer) {
		if n.extent != nothing {
			callRuntime(w.Builder, runtimeCalls[n.extent], ssa.Void, s.state)
		}
		if n.extent != wholeMemory && len(areas) > 0 {
			described := footprint.Private(s.f.Module(), "weft.touch", ssa.Constant, table.Footprint(s.f.Module()))
			callRuntime(w.Builder, "touch", ssa.Void, s.state, described, s.pass(w.Builder, table))
		}
	}})
}

// held reports whether the device may have a copy of a location, of whatever type: a store may give
// allocated memory a new one.
func (s *session) held(p ssa.Value) bool { return s.mayBeCopied(alias.Anywhere(p)) }

func (s *session) conflicts(a footprint.Access) bool {
	if !a.Writes() {
		return !s.aliases().ReadOnly(a.Location()) && s.mayBeDirty(a.Location())
	}
	untyped := a.Location()
	untyped.Tag = nil
	return s.mayBeCopied(untyped)
}

func (s *session) needOf(in *ssa.Instr) need {
	switch {
	case in.Op == ssa.OpDetach, in.Op == ssa.OpSync:
		if !s.ofParallelLoop(in) { // other tasks give no notice
			return need{extent: wholeMemory}
		}
		return need{}
	case in.Op == ssa.OpRet, in.Op == ssa.OpResume, in.Op == ssa.OpReattach, in.Op == ssa.OpUnknown, in.Op == ssa.OpVAArg, callgraph.Synchronises(in):
		return need{extent: wholeMemory}
	case slices.Contains(s.lends, in):
		return s.needOfLending(in)
	case begun(in) != nil && s.held(begun(in)):
		return need{extent: wholeMemory}
	case in.Call != nil:
		if n, known := s.needOfKnownCall(in); known {
			return n
		}
	}
	n := need{accesses: seq.Keep(footprint.AccessesOf(in, s.aliases()), s.conflicts)}
	if in.Call != nil {
		if s.shared() {
			n.extent, n.globals = s.extentAmongOthers(s.aliases().Effects(in))
		}
		n.extent = max(n.extent, s.extentOfCall(in))
	}
	return n
}

func (s *session) ofParallelLoop(in *ssa.Instr) bool {
	return !slices.ContainsFunc(ssa.UsesOf(in.Arg(0)), func(u ssa.Use) bool {
		if u.User.Op != ssa.OpDetach {
			return false
		}
		t := task.Of(s.f).Innermost(u.User.Targets()[0])
		return t == nil || t.Loop() == nil
	})
}

// readsClock reports whether a function would fail to count a kernel that is still running.
func readsClock(f *ssa.Func) bool {
	return libc.Named(f.Name).Has(libc.Clock) || f.Name == "llvm.readcyclecounter"
}

func (s *session) needOfKnownCall(call *ssa.Instr) (n need, known bool) {
	callee := call.CalledFunc()
	switch {
	case call.IsMustTail():
		return need{extent: wholeMemory}, true
	case callee == nil || !callee.IsDeclaration():
		return n, false
	case ended(call) != nil:
		if s.held(ended(call)) {
			n.extent = wholeMemory
		}
	case call.Calls("llvm.stackrestore"):
		if s.shared() || slices.ContainsFunc(slices.Concat(s.read, s.written), s.mayBeOnStack) {
			n.extent = wholeMemory
		}
	case callee.Name == rowCheck:
		if s.shared() || slices.ContainsFunc(s.written, s.mayHoldRows) {
			n.extent = allResults
		}
	case begun(call) != nil, strings.HasPrefix(callee.Name, "weft.gpu."), call.Calls(ssa.Workers), call.Calls("llvm.stacksave"),
		slices.Contains(dataless, callee.Name):
	default:
		return n, false
	}
	return n, true
}

// mayBeOnStack reports whether a location may be in one of the function's variable-length arrays.
func (s *session) mayBeOnStack(loc alias.Location) bool {
	return seq.Any(s.task.Instrs(), func(in *ssa.Instr) bool {
		return in.Op == ssa.OpAlloca && (in.Block() != s.task.Entry || len(in.Args()) > 0) && !s.aliases().Disjoint(alias.Anywhere(in), loc)
	})
}

// mayHoldRows reports whether the function may load a pointer from a location.
func (s *session) mayHoldRows(loc alias.Location) bool {
	return seq.Any(s.task.Instrs(), func(in *ssa.Instr) bool {
		return in.Op == ssa.OpLoad && in.Type().IsPtr() && !s.aliases().NeverSees(alias.LocationOf(in), loc)
	})
}

// extentOfCall says what a call needs besides the memory of its arguments.
func (s *session) extentOfCall(call *ssa.Instr) extent {
	e, most := s.aliases().Effects(call), nothing
	if callee := call.CalledFunc(); callee != nil && (readsClock(callee) || e.Ordered && !callee.IsDeclaration()) {
		most = idleDevice
	}
	if e.Allocates && (s.Calls.Fresh(call) && s.held(call) || !s.Calls.Fresh(call) && e.Writes()) {
		return wholeMemory // what it fills may lie where the device has a copy of something that is gone
	}
	if e.Views && s.reducersReachOut() {
		return wholeMemory
	}
	if e.Other == 0 && len(e.Globals) == 0 {
		return most
	}
	for i, loc := range slices.Concat(s.written, s.read) {
		switch how := s.aliases().ModRef(call, alias.Anywhere(loc.Ptr)); {
		case how&callgraph.Mod != 0:
			return wholeMemory
		case how != 0 && i < len(s.written):
			most = allResults
		}
	}
	if e.Other != 0 {
		return max(most, idleDevice)
	}
	return most
}

// reducersReachOut reports whether a function of some reducer may touch more than its views. The runtime
// calls those unseen, from when a view is looked up until the loop around that ends.
func (s *session) reducersReachOut() bool {
	suspect := func(in *ssa.Instr) bool {
		return in.Calls(ssa.ReducerView) && slices.ContainsFunc(in.CallArgs()[2:], s.reachesOut)
	}
	return slices.ContainsFunc(s.f.Module().Funcs(), func(f *ssa.Func) bool { return seq.Any(f.Instrs(), suspect) })
}

// reachesOut reports whether a function may touch more than its arguments, its stack and constants.
func (s *session) reachesOut(function ssa.Value) bool {
	f, ok := function.(*ssa.Func)
	if !ok || f.IsDeclaration() || f.Module().Interposable(&f.Symbol) {
		return true
	}
	aa := alias.Of(f, s.Calls)
	foreign := func(object ssa.Value) bool {
		_, given := object.(*ssa.Param)
		in, computed := object.(*ssa.Instr)
		return !given && (!computed || in.Op != ssa.OpAlloca) && !aa.ReadOnly(alias.Anywhere(object))
	}
	for in := range f.Instrs() {
		if in.Call != nil && (aa.Effects(in).Other != 0 || len(aa.Effects(in).Globals) > 0) {
			return true
		}
		for _, a := range footprint.AccessesOf(in, aa) {
			if slices.ContainsFunc(aa.Objects(a.Ptr()), foreign) {
				return true
			}
		}
	}
	return false
}
