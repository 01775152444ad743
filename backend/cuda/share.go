package cuda

// This file has what a session does otherwise when it is shared: see steps.go.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/footprint"
	"github.com/weft-compiler/weft/ssa"
)

func (s *session) shared() bool { return s.twin || len(s.lends) > 0 }

// lendArguments counts what the twins are given, and what they return, among the session's data, as it need not escape.
func (s *session) lendArguments() {
	for _, call := range s.lends {
		if call.Type() == ssa.Ptr {
			s.written = append(s.written, alias.Anywhere(call))
		}
		for i, arg := range call.CallArgs() {
			if _, copied := call.ArgAttr(i, "byval"); arg.Type() == ssa.Ptr && !copied && arg != ssa.Zero(ssa.Ptr) {
				s.written = append(s.written, alias.Anywhere(arg))
			}
		}
	}
}

// othersMayHold reports whether the kernels of another function may have a location on the device.
func (s *session) othersMayHold(loc alias.Location) bool {
	return s.shared() && slices.ContainsFunc(s.aliases().Objects(loc.Ptr), func(object ssa.Value) bool {
		if param, ok := object.(*ssa.Param); ok && !param.Attrs.Has("byval") {
			return true
		}
		if made, ok := object.(*ssa.Instr); ok && s.twin && s.Calls.Allocation(made) { // it may be returned, which is no escape
			return true
		}
		return s.aliases().Escapes(object) && !isStandardStream(object)
	})
}

func isStandardStream(object ssa.Value) bool {
	load := ssa.Match(object, ssa.OpLoad)
	if load == nil {
		return false
	}
	g, ok := load.Address().(*ssa.Global)
	return ok && g.Init == nil && (g.Name == "stdout" || g.Name == "stderr")
}

// extentAmongOthers says what a call needs of data of which this function knows nothing. It lists the globals that it can name.
func (s *session) extentAmongOthers(e callgraph.Effects) (most extent, named []callgraph.GlobalEffect) {
	unnamed := e.Other
	for _, g := range e.Globals {
		switch {
		case g.Global.Kind == ssa.Constant:
		case footprint.Extent(g.Global, s.f.Module().Layout) != nil && s.Calls.Global(g.Global).Owner == nil:
			named = append(named, g)
		default:
			unnamed |= g.Access
		}
	}
	switch {
	case unnamed&callgraph.Mod != 0:
		return wholeMemory, nil
	case unnamed != 0:
		return allResults, named
	}
	return nothing, named
}

// lifespan returns the blocks in which the session may hold anything. For a function with no kernels those are the loops that
// lend it, which end it as they are left.
func (s *session) lifespan() func(*ssa.Block) bool {
	if s.twin || len(s.kernels)+len(s.choices) > 0 {
		return s.task.Contains
	}
	var roots []*loops.Loop
	for _, call := range s.lends {
		l := loops.Of(s.f).Innermost(call.Block())
		for l.Parent != nil && seq.Count(l.Parent.Instrs()) <= maxTimeLoop {
			l = l.Parent
		}
		roots = seq.Add(roots, l)
	}
	inside := func(b *ssa.Block) bool {
		return slices.ContainsFunc(roots, func(l *loops.Loop) bool { return l.Contains(b) })
	}
	var after []*ssa.Block
	for _, exit := range seq.Flat(roots, (*loops.Loop).Exits) {
		if !inside(exit.To) {
			after = seq.Add(after, exit.To)
		}
	}
	for _, b := range after {
		s.notice(b.InsertionPoint(), need{extent: wholeMemory}, footprint.Before(b.First(), s.aliases()))
	}
	return inside
}

func isFixedVariable(in *ssa.Instr) bool {
	if in.Op != ssa.OpAlloca || in.Block() != in.Block().Func().Entry() {
		return false
	}
	_, fixed := stackvar.Size(in)
	return fixed
}

// discardFrame drops the device's copy of a twin's variables, as it starts or returns.
func (s *session) discardFrame(before *ssa.Instr) {
	for _, p := range s.f.Params {
		if copied, ok := p.Attrs.Get("byval"); ok && s.held(p) {
			s.notices = append(s.notices, notice{before, func(w *code.Writer) {
				callRuntime(w.Builder, "discard", ssa.Void, s.state, p, code.I64(s.f.Module().Layout.Size(copied.Type)))
			}})
		}
	}
	for _, variable := range seq.Filter(s.f.Instrs(), isFixedVariable) {
		s.discard(variable, before)
	}
	grows := func(in *ssa.Instr) bool { return in.Op == ssa.OpAlloca && !isFixedVariable(in) && s.owns(in.Block()) }
	if before.Op == ssa.OpRet && seq.Any(s.f.Instrs(), grows) {
		s.notices = append(s.notices, notice{before, func(w *code.Writer) {
			s.discardStack(w, ssa.Before(s.args).CallNamed("llvm.stacksave", ssa.Ptr, nil))
		}})
	}
}

// revealRestricted lets a twin's restrict parameters escape. LLVM would else move their loads above the call that brings their data back.
func (s *session) revealRestricted(b *ssa.Builder) {
	for _, p := range s.f.Params {
		if p.Attrs.Has("noalias") {
			b.Store(p, b.Alloca(p.Type())).Flags = ssa.Volatile
		}
	}
}

// withoutPromises returns the attributes of an argument, less those that a twin does not keep: the device holds on to its data.
func withoutPromises(attrs ssa.Attrs) ssa.Attrs {
	return attrs.Without("nocapture", "captures", "readonly", "readnone", "writeonly")
}

// needOfLending is that the arguments which a call copies are current.
func (s *session) needOfLending(call *ssa.Instr) (n need) {
	for i := range call.CallArgs() {
		if copied, ok := call.ArgAttr(i, "byval"); ok {
			a := footprint.Access{Instr: call, Operand: i, How: callgraph.Ref, Bytes: code.I64(s.f.Module().Layout.Size(copied.Type))}
			if s.conflicts(a) {
				n.accesses = append(n.accesses, a)
			}
		}
	}
	return n
}

// emitLending leads a call to the twin of its callee.
func (s *session) emitLending(call *ssa.Instr) {
	m, callee := s.f.Module(), calleeOf(call)
	w, original := openBefore(call)
	var join *ssa.Block
	if call.Op == ssa.OpInvoke {
		join = ssa.SplitEdge(original, 0)
	} else {
		join = ssa.SplitBefore(call.Next())
	}
	var twin *ssa.Instr
	if own := s.twins[callee]; own != nil {
		twin = w.Load(ssa.Ptr, footprint.Private(m, "weft.twin", ssa.Constant, own))
		twin.Flags = ssa.Volatile // LLVM must not learn its arguments, of which it would know less for the original
	} else {
		twin = s.findTwin(w, callee, original)
	}
	lent := s.f.NewInstr(call.Op, call.Type(), append(slices.Clone(call.CallArgs()), s.state, twin)...)
	lent.Loc, lent.Call = call.Loc, &ssa.CallSite{
		Sig:  ssa.FuncType(callee.Sig.Elem, false, append(slices.Clone(callee.Sig.Fields), ssa.Ptr)...),
		Conv: call.Call.Conv, RetAttrs: call.Call.RetAttrs.Without("noalias"), ArgAttrs: seq.Map(call.Call.ArgAttrs, withoutPromises),
	}
	if call.HasCallAttr("nounwind") {
		lent.Call.Attrs = ssa.NewAttrs("nounwind")
	}
	for _, to := range call.Targets() {
		lent.AddTarget(to)
	}
	if w.Insert(lent); call.Op == ssa.OpInvoke {
		pad := call.Targets()[1]
		for phi := range pad.Phis() {
			phi.AddIncoming(phi.ValueFrom(original), lent.Block())
		}
		s.declareArithmetic(ssa.Before(pad.InsertionPoint()))
	} else {
		w.Br(join)
	}
	s.declareArithmetic(ssa.Before(join.InsertionPoint()))
	if call.Type() != ssa.Void {
		result := ssa.Before(join.First()).Phi(call.Type())
		call.ReplaceUses(result)
		result.AddIncoming(call, original)
		result.AddIncoming(lent, lent.Block())
	}
}

// findTwin looks for that of another file's function. If there is none it ends the session, and goes to the original call.
func (s *session) findTwin(w *code.Writer, callee *ssa.Func, original *ssa.Block) *ssa.Instr {
	m, fields := s.f.Module(), ssa.StructType(false, ssa.Ptr, ssa.Ptr)
	entry, _ := m.Lookup(entryName(callee)).(*ssa.Global)
	if entry == nil {
		symbol := ssa.Symbol{Name: entryName(callee), Linkage: "extern_weak", Visibility: "hidden"}
		entry = &ssa.Global{Symbol: symbol, Kind: ssa.Constant, ValueType: fields}
		m.AddGlobal(entry)
	}
	linked, found, alone := w.NewBlock(""), w.NewBlock(""), w.NewBlock("")
	w.CondBr(w.Compare(ssa.NE, entry, ssa.Zero(ssa.Ptr)), linked, alone)
	w.MoveToEnd(linked)
	w.CondBr(w.Compare(ssa.EQ, w.Load(ssa.Ptr, entry), callee), found, alone)
	w.MoveToEnd(alone)
	w.If(s.busy(w.Builder), func() { callRuntime(w.Builder, runtimeCalls[wholeMemory], ssa.Void, s.state) }, nil)
	w.Br(original)
	w.MoveToEnd(found)
	twin := w.Load(ssa.Ptr, w.GEP(ssa.InBounds, ssa.Ptr, entry, code.I64(1)))
	twin.Flags = ssa.Volatile // as for a twin of this file, should the link optimise both
	return twin
}
