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
	modulePass(string(Race), checkModule),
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

func checkModule(m *ssa.Module) {
	forgetEffects(m)
	sites := newSites(m)
	globals := sites.describeGlobals()
	for _, f := range definitions(m) {
		(&checker{f: f, layout: m.Layout, sites: sites}).run()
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
	enter  *ssa.Instr // gives the function's context
}

// run finds all that there is to do before it changes anything.
func (c *checker) run() {
	private, shared := classifyVariables(c.f)
	instrs, unlocking := slices.Collect(c.f.Instrs()), spawnsBeforeUnlocks(c.f)
	var accesses []*access
	if !c.f.Attrs.Has("disable_sanitizer_instrumentation") {
		accesses = seq.Keep(seq.Flat(instrs, c.accessesOf), func(a *access) bool { return mayRace(a.address, private) })
	}
	batches := batchesOf(c.f, accesses)

	c.enter = code.CallRuntime(ssa.Before(firstCode(c.f.Entry())), "weft_rt_race_enter", ssa.I32)
	for _, batch := range batches {
		c.checkBatch(batch)
	}
	for _, a := range accesses {
		c.check(a)
	}
	for _, v := range shared {
		c.announce(v)
	}
	c.markBorders(unlocking)
	c.markCalls(instrs)
	if len(c.enter.Uses()) == 0 {
		c.enter.Erase()
	}
}

// onlyRuntime describes a call that touches none of the program's memory, so that LLVM can optimise around it.
var onlyRuntime = append(ssa.NewAttrs("nounwind", "willreturn"), ssa.Attr{Name: "memory", Arg: "(inaccessiblemem: readwrite)"})

// tell calls the runtime about an instruction. by names the library function that acts for it, if one does.
func (c *checker) tell(b *ssa.Builder, hook string, about *ssa.Instr, by string, args ...ssa.Value) {
	b.CallNamed("weft_rt_race_"+hook, ssa.Void, onlyRuntime, slices.Concat([]ssa.Value{c.enter, c.sites.at(about, by)}, args)...)
}

func (c *checker) markBorders(unlocking map[*ssa.Instr]bool) {
	records := regions(c.f, raceRegion)
	for _, in := range borders(c.f) {
		switch b, record := ssa.Before(in), records[in.Arg(0)]; in.Op {
		case ssa.OpDetach:
			code.CallRuntime(b, "weft_rt_race_spawn", ssa.Void, c.enter, c.sites.at(in, ""), record, flag(!unlocking[in]))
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

func (c *checker) markCalls(instrs []*ssa.Instr) {
	calls := false
	for _, in := range instrs {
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
	for _, in := range instrs {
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
