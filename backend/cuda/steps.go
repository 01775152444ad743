package cuda

// A time loop often calls a step function that is not inlined, is in another file, or is an OpenMP region. So that its data
// stays on the device, such a function gets a twin that works in its caller's session, and the loop calls that:
//
//	for (t...) step(u, v);   →   for (t...) if (step has a twin) step.twin(u, v, &session); else end(&session), step(u, v);
//	                             end(&session);
//
// The caller cannot know what the twin's kernels hold, nor the twin what the caller's do. So in a shared session both give
// notice of all accesses to memory that the other could reach.
//
// A twin in another file is found through a weak symbol. That also names the function itself, in case the linker has
// put another in its place.

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/footprint"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/rounding"
)

// The most instructions that are given notices, in code that may have nothing to do with kernels.
const (
	maxDispatcher = 150  // an exported function that calls those of other files
	maxTimeLoop   = 1000 // a loop that does, or an exported function that computes
)

// steps are the functions of a module that may share a session.
type steps struct {
	sharers map[*ssa.Func]bool // may lend theirs
	guests  map[*ssa.Func]bool // launch kernels, themselves or through others, and may have a twin
	twins   map[*ssa.Func]*ssa.Func
}

// StepsPass returns the pass that must end the pipeline, while it is still known on what LLVM's rounding depends.
func (t *Target) StepsPass() transform.Pass {
	p := t.Pass()
	p.Module = t.findSteps
	return p
}

func (t *Target) findSteps(c *transform.Context, m *ssa.Module) {
	t.steps = steps{map[*ssa.Func]bool{}, map[*ssa.Func]bool{}, map[*ssa.Func]*ssa.Func{}}
	marked := map[*ssa.Func]bool{}
	isMarked := func(f *ssa.Func) bool {
		return seq.Memo(marked, f, func() bool { return seq.Any(f.Instrs(), (*ssa.Instr).IsFoldable) })
	}
	candidates := seq.Keep(m.Funcs(), func(f *ssa.Func) bool {
		return c.Wants(f) && c.Calls.Live(f) && !c.Calls.Recursive(f) && !f.Attrs.Has(ssa.LentAttr) && transform.Untouchable(f) == "" &&
			m.Layout.IntPtr() == ssa.I64 && !slices.ContainsFunc(flood.From(pointer.Callees, f), isMarked)
	})
	t.sharers = seq.Set(candidates)
	t.findGuests(candidates)
	for _, f := range candidates {
		if t.sharers[f] = t.guests[f] || t.isCompanion(f) || len(t.lendingCalls(f, false)) > 0; t.sharers[f] {
			c.Improved(f)
		}
	}
}

func (s *steps) findGuests(funcs []*ssa.Func) {
	clear(s.guests)
	for before := -1; before != len(s.guests); {
		before = len(s.guests)
		for _, f := range funcs {
			if s.mayHaveTwin(f) && (len(kernelsOf(task.Of(f).Root)) > 0 || slices.ContainsFunc(ownCalls(f), s.callsGuest)) {
				s.guests[f] = true
			}
		}
	}
}

func (s *steps) mayHaveTwin(f *ssa.Func) bool {
	return s.sharers[f] && f.Name != "main" && !f.Sig.Variadic && !f.Module().Interposable(&f.Symbol) && !f.Attrs.Has("memory") &&
		!seq.Any(f.Instrs(), needsOwnFrame)
}

// needsOwnFrame reports whether an instruction would act otherwise in a copy of its function.
func needsOwnFrame(in *ssa.Instr) bool {
	return in.IsMustTail() || in.CallsAssembly() || in.Op == ssa.OpUnknown || in.Call != nil && in.HasCallAttr("noduplicate")
}

// isCompanion reports whether an exported function may well be called between kernels, though it has none. Without a twin it
// would end the session. Such are one that passes the step on to other files, a timer, and a loop of arithmetic.
func (s *steps) isCompanion(f *ssa.Func) bool {
	if f.Linkage != "" || !s.mayHaveTwin(f) {
		return false
	}
	size := seq.Count(f.Instrs())
	passesOn := func(call *ssa.Instr) bool { return callsOtherFile(call) || readsClock(calleeOf(call)) }
	computes := func(in *ssa.Instr) bool {
		return in.Type().IsFloat() && in.Op != ssa.OpLoad && loops.Of(f).Innermost(in.Block()) != nil
	}
	return size <= maxDispatcher && slices.ContainsFunc(ownCalls(f), passesOn) || size <= maxTimeLoop && seq.Any(f.Instrs(), computes)
}

// ownCalls lists the calls that a function makes outside its tasks, and that could be given one more argument.
func ownCalls(f *ssa.Func) []*ssa.Instr {
	return seq.Filter(f.Instrs(), func(in *ssa.Instr) bool {
		callee := calleeOf(in)
		return callee != nil && callee.Sig == in.Call.Sig && callee.Conv == in.Call.Conv && !in.IsMustTail() && len(in.Call.Bundles) == 0 &&
			task.Of(f).Innermost(in.Block()) == task.Of(f).Root
	})
}

// regionBegin returns its first argument, which is an OpenMP region, or null.
const regionBegin, regionEnd = "weft_rt_region_begin", "weft_rt_region_end"

func calleeOf(in *ssa.Instr) *ssa.Func {
	if in.Op != ssa.OpCall && in.Op != ssa.OpInvoke {
		return nil
	}
	if chosen := ssa.Match(in.Callee(), ssa.OpCall); chosen != nil && chosen.Calls(regionBegin) {
		region, _ := chosen.Arg(0).(*ssa.Func)
		return region
	}
	return in.CalledFunc()
}

func (s *steps) callsGuest(call *ssa.Instr) bool {
	return s.guests[calleeOf(call)] && (call.CalledFunc() == nil || !rounding.BorderOf(call.CalledFunc()).Matters(call))
}

func callsOtherFile(call *ssa.Instr) bool {
	f := calleeOf(call)
	return (f.IsDeclaration() && f.Linkage == "" || f.Attrs.Has(ssa.LentAttr)) && !f.Sig.Variadic && libc.Declared(f).Name == "" &&
		!libc.Reserved(f.Name) && !strings.HasPrefix(f.Name, "weft_rt_") && !notInPTX.MatchString(f.Name) &&
		!call.HasCallAttr("memory") && !call.HasCallAttr("noreturn") && !f.RetAttrs.Has("noalias")
}

// lendingCalls lists the calls that get the session of a function: in a twin all that could use it, and else those in loops.
func (s *steps) lendingCalls(f *ssa.Func, twin bool) []*ssa.Instr {
	return seq.Keep(ownCalls(f), func(call *ssa.Instr) bool {
		l := loops.Of(f).Innermost(call.Block())
		switch {
		case twin:
			return s.callsGuest(call) || callsOtherFile(call)
		case l == nil:
			return false
		}
		return s.callsGuest(call) || callsOtherFile(call) && (len(kernelsOf(task.Of(f).Root)) > 0 || seq.Count(l.Instrs()) <= maxTimeLoop)
	})
}

// addTwins copies the functions that another may lend its session to. It returns a host for each twin.
func (t *Target) addTwins(c *transform.Context, m *ssa.Module) (hosts []*host) {
	sharers := seq.Keep(m.Funcs(), func(f *ssa.Func) bool { return t.sharers[f] })
	t.findGuests(sharers) // some have lost their kernels
	called := func(f *ssa.Func, twin bool) []*ssa.Func {
		return seq.Map(seq.Keep(t.lendingCalls(f, twin), t.callsGuest), calleeOf)
	}
	exported := seq.Keep(sharers, func(f *ssa.Func) bool { return t.guests[f] && f.Linkage == "" || t.isCompanion(f) })
	wanted := slices.Concat(exported, seq.Flat(sharers, func(f *ssa.Func) []*ssa.Func { return called(f, false) }))
	for _, f := range flood.From(func(f *ssa.Func) []*ssa.Func { return called(f, true) }, wanted...) {
		t.twins[f] = twinOf(f)
		hosts = append(hosts, &host{Target: t, Context: c, f: t.twins[f], twin: true})
	}
	for _, f := range exported {
		entry := footprint.Struct(f, t.twins[f])
		symbol := ssa.Symbol{Name: entryName(f), Visibility: "hidden"}
		m.AddGlobal(&ssa.Global{Symbol: symbol, Kind: ssa.Constant, ValueType: entry.Type(), Init: entry})
	}
	return hosts
}

func twinOf(original *ssa.Func) *ssa.Func {
	m := original.Module()
	f := m.NewFunc(original.Name+".twin", original.Sig)
	f.Linkage, f.Conv, f.RetAttrs, f.Personality = "internal", original.Conv, original.RetAttrs, original.Personality
	f.Attrs = original.Attrs.Without("alwaysinline", "inlinehint", "nosync", "nofree")
	m.AddFunc(f)
	code.CopyBody(original, f)
	for _, p := range f.Params { // LLVM takes what is restrict and read-only for constant, but a notice may bring it back
		p.Attrs = withoutPromises(p.Attrs)
	}
	f.AddParam(ssa.Ptr)
	// Notices will cut the first block.
	for _, in := range seq.Filter(f.Entry().Instrs(), isFixedVariable) {
		if in != f.Entry().First() {
			in.MoveBefore(f.Entry().First())
		}
	}
	return f
}

// entryName names the symbol that has an exported function and its twin. Files that disagree on its type will not find it.
func entryName(f *ssa.Func) string {
	hash := fnv.New32a()
	fmt.Fprint(hash, sessionType, f.Sig, f.Conv)
	return fmt.Sprintf("weft.twin.%x.%s", hash.Sum32(), f.Name)
}
