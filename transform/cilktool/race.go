package cilktool

// For the race detector, each access to memory that another task could reach is checked, and each variable in such memory
// is announced when it is born. A function learns its call stack as a number on entry, and leaves that for its callees.
// runtime/src/race/race_abi.h describes the calls.
//
//	void f(int *p) {          void f(int *p) {
//	  int x = *p;               context = enter();
//	  g(&x);             →      variable(&site1, &x, 4); read4(context, &site2, p); write4(context, &site3, &x);
//	}                           int x = *p; caller = {&site4, context}; g(&x);
//	                          }

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/inline"
	"github.com/weft-compiler/weft/transform/promote"
	"github.com/weft-compiler/weft/transform/scalar"
)

// The passes before the last make fewer checks necessary. None adds, moves or removes an access that could race.
var racePasses = []transform.Pass{
	modulePass("cilksan-library", prepareLibrary), keepTaskStores, promote.Pass, inline.Pass, keepTaskStores, promote.Pass, scalar.Loops,
	{Name: string(Race), Required: true, Module: checkModule},
}

// The kinds of access, as flags.
const (
	reads  = 0
	writes = 1
	atomic = 2
)

var (
	raceRegion       = ssa.StructType(false, ssa.I32, ssa.I32)
	callerType       = ssa.StructType(false, ssa.Ptr, ssa.I32)
	uncheckedContext = ssa.ConstInt(ssa.I32, 1)
)

// checkModule finds all that there is to do before it changes anything, as that outdates the call graph.
func checkModule(context *transform.Context, m *ssa.Module) {
	sites := newSites(m)
	checkers := seq.Map(definitions(m), func(f *ssa.Func) *checker { return newChecker(f, sites, context.Calls) })
	forgetEffects(m)
	globals := sites.describeGlobals()
	for _, c := range checkers {
		c.instrument()
	}
	if globals != nil {
		callAtStart(m, "weft_rt_race_register", globals)
	}
}

// A checker instruments one function.
type checker struct {
	f      *ssa.Func
	layout *ssa.Layout
	sites  *sites

	instrs    []*ssa.Instr // the program's own
	shared    []ssa.Value  // the variables to announce
	accesses  []*access
	batches   []*batch
	unlocking map[*ssa.Instr]bool // see spawnsBeforeUnlocks

	enter *ssa.Instr // gives the function's context
}

func newChecker(f *ssa.Func, sites *sites, calls *callgraph.Graph) *checker {
	private, shared := classifyVariables(f)
	c := &checker{f: f, layout: f.Module().Layout, sites: sites, instrs: slices.Collect(f.Instrs()), shared: shared}
	if !f.Attrs.Has("disable_sanitizer_instrumentation") {
		c.accesses = seq.Keep(seq.Flat(c.instrs, c.accessesOf), func(a *access) bool { return mayRace(a.address, private) })
	}
	c.batches, c.unlocking = batchesOf(f, c.accesses, calls), spawnsBeforeUnlocks(f)
	return c
}

func (c *checker) instrument() {
	c.enter = code.CallRuntime(ssa.Before(firstCode(c.f.Entry())), "weft_rt_race_enter", ssa.I32)
	for _, batch := range c.batches {
		c.checkBatch(batch)
	}
	for _, a := range c.accesses {
		c.check(a)
	}
	for _, v := range c.shared {
		c.announce(v)
	}
	c.markBorders()
	c.markCalls()
	if len(c.enter.Uses()) == 0 {
		c.enter.Erase()
	}
}

// tell calls the runtime about an instruction. by names the library function that acts for it, if one does.
func (c *checker) tell(b *ssa.Builder, hook string, about *ssa.Instr, by string, args ...ssa.Value) {
	b.CallNamed("weft_rt_race_"+hook, ssa.Void, code.OwnStateAttrs(), slices.Concat([]ssa.Value{c.enter, c.sites.at(about, by)}, args)...)
}

func (c *checker) markBorders() {
	records := regions(c.f, raceRegion)
	for _, in := range borders(c.f) {
		switch b, record := ssa.Before(in), records[in.Arg(0)]; in.Op {
		case ssa.OpDetach:
			code.CallRuntime(b, "weft_rt_race_spawn", ssa.Void, c.enter, c.sites.at(in, ""), record, flag(!c.unlocking[in]))
		case ssa.OpReattach:
			code.CallRuntime(b, "weft_rt_race_end", ssa.Void, record)
		default:
			code.CallRuntime(b, "weft_rt_race_sync", ssa.Void, record)
		}
	}
}

func flag(set bool) ssa.Value {
	if set {
		return code.I64(1)
	}
	return code.I64(0)
}

func (c *checker) markCalls() {
	calls := false
	for _, in := range c.instrs {
		switch {
		case in.Calls(ssa.ReducerView):
			in.ReplaceWith(code.CallRuntime(ssa.Before(in), "weft_rt_race_view", ssa.Ptr, in.CallArgs()...))
		case in.Calls(ssa.ReducerBegin):
			in.ReplaceWith(code.CallRuntime(ssa.Before(in), "weft_rt_reducer_begin", ssa.Void, in.Arg(0)))
		case in.Calls(ssa.ReducerEnd):
			in.ReplaceWith(code.CallRuntime(ssa.Before(in), "weft_rt_race_reducer_end", ssa.Void, in.Arg(0)))
		case callsOut(in):
			calls = true
			c.markLibraryCall(in)
			if isUnchecked(in.CalledFunc()) {
				setCaller(ssa.Before(in), null, uncheckedContext)
			} else {
				setCaller(ssa.Before(in), c.sites.at(in, ""), c.enter)
			}
		}
	}
	if !calls {
		return
	}
	for _, in := range c.instrs {
		if in.Op == ssa.OpRet && (in.Prev() == nil || !in.Prev().IsMustTail()) {
			setCaller(ssa.Before(in), null, c.enter)
		}
	}
}

// callsOut reports whether an instruction calls something that may run checked code, allocate or take a lock.
func callsOut(in *ssa.Instr) bool {
	if in.Call == nil || in.CallsAssembly() || in.Op == ssa.OpCallBr {
		return false
	}
	callee := in.CalledFunc()
	row := libc.Declared(callee)
	return callee == nil || !callee.IsIntrinsic() && (row.Accuracy == 0 || slices.Contains(row.Params, libc.Written))
}

// setCaller uses volatile stores, as LLVM believes that malloc reads no variable.
func setCaller(b *ssa.Builder, site, context ssa.Value) {
	caller := threadLocal(b, "weft_rt_race_caller", callerType)
	b.Store(site, caller).Flags |= ssa.Volatile
	b.Store(context, b.GEP(ssa.InBounds, ssa.Ptr, caller, code.I64(1))).Flags |= ssa.Volatile
}

// after returns the instruction before which code runs just when in has returned.
func after(in *ssa.Instr) *ssa.Instr {
	if in.Op == ssa.OpInvoke {
		return ssa.SplitEdge(in.Block(), 0).Terminator()
	}
	return in.Next()
}

// when adds code before an instruction that runs under a condition.
func when(at *ssa.Instr, condition ssa.Value, then func(*ssa.Builder)) {
	b, rest := code.CutBefore(at)
	b.Loc = at.Loc
	code.At(b).If(condition, func() { then(b) }, nil)
	b.Br(rest)
}
