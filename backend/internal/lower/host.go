package lower

// This file tells the runtime what it cannot see for itself: whether a loop allocates, and whether the
// program handles signals or sets limits. runtime/src/abi.h describes both.

import (
	"math"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/backend/internal/outline"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// The runtime's WEFT_LOOP_ALLOCATES and WEFT_LOOP_OF_SPAWNS.
const loopAllocates, loopOfSpawns = math.MinInt64, 1 << 62

// quietCalls start the names of the runtime's functions that call no allocator.
var quietCalls = []string{
	"weft_rt_scratch", "weft_rt_release", "weft_rt_apart", "weft_rt_hulls_apart", "weft_rt_among", "weft_rt_readable", "weft_rt_next_slice",
	"weft_rt_choose", "weft_rt_chosen",
	"weft_rt_ahead_", code.Checkpoint,
}

func (l *lowering) loopOptions(loop *outline.Loop) ssa.Value {
	options := loop.Grain
	if seq.Any(loop.Code.Instrs(), l.mayAllocate) {
		options |= loopAllocates
	}
	if loop.Spawned {
		options |= loopOfSpawns
	}
	return code.I64(options)
}

// mayAllocate counts output too, which has buffers, and thread-local data, which may be made on first use.
func (l *lowering) mayAllocate(call *ssa.Instr) bool {
	f := call.CalledFunc()
	starts := func(prefix string) bool { return strings.HasPrefix(f.Name, prefix) }
	if call.Call == nil || f != nil && (f.IsIntrinsic() || slices.ContainsFunc(quietCalls, starts)) {
		return false
	}
	effects := l.calls.Of(call)
	return effects.Allocates || effects.Opaque || effects.Ordered || effects.ThreadLocal
}

// A marker is a weak symbol that a module defines if it uses one of the functions.
type marker struct {
	name  string
	funcs []string
	// subjects are the resources or signals for which a call counts; nil stands for all.
	subjects []int64
}

// The numbers that Linux gives these resources and signals.
const (
	rlimitData, rlimitStack, rlimitAS = 2, 3, 9
	sigBus, sigFPE, sigSegv           = 7, 8, 11
)

var (
	limitSetters = strings.Fields("setrlimit setrlimit64 prlimit prlimit64")
	installers   = strings.Fields("signal __sysv_signal sysv_signal bsd_signal sigset sigaction")
	markers      = []marker{
		{name: "weft_rt_uses_signals", funcs: slices.Concat(installers, strings.Fields("raise pthread_kill pthread_sigqueue pthread_setcanceltype"))},
		{"weft_rt_handles_faults", installers, []int64{sigBus, sigFPE, sigSegv}},
		{name: "weft_rt_awaits_signals", funcs: strings.Fields("sigwait sigwaitinfo sigtimedwait sigpending sigsuspend signalfd")},
		{name: "weft_rt_forks", funcs: strings.Fields("fork _Fork daemon forkpty")},
		{"weft_rt_sets_memory_limit", limitSetters, []int64{rlimitData, rlimitAS}},
		{"weft_rt_sets_stack_limit", limitSetters, []int64{rlimitStack}},
	}
)

func defineMarkers(m *ssa.Module) {
	symbols := pointer.SymbolsOf(m)
	for _, marker := range markers {
		if slices.ContainsFunc(m.Funcs(), func(f *ssa.Func) bool { return marker.follows(f, symbols) }) {
			defineMarker(m, marker.name)
		}
	}
	if libc.Mentioned(m, libc.SeesFlags) != "" {
		defineMarker(m, "weft_rt_reads_flags")
	}
	if handlerCallsOut(m, symbols) {
		defineMarker(m, "weft_rt_handler_calls_out")
	}
}

func defineMarker(m *ssa.Module, name string) {
	if m.Lookup(name) == nil {
		m.AddGlobal(&ssa.Global{
			Symbol: ssa.Symbol{Name: name, Linkage: "weak"},
			Kind:   ssa.Variable, ValueType: ssa.I8, Init: ssa.Zero(ssa.I8),
		})
	}
}

// follows reports whether the module's use of a function calls for the marker.
func (k marker) follows(f *ssa.Func, symbols *pointer.Symbols) bool {
	counts := func(call *ssa.Instr) bool { return !k.hasOtherSubject(call) }
	return f.IsDeclaration() && slices.Contains(k.funcs, f.Name) &&
		(k.subjects == nil || symbols.Taken(f) || slices.ContainsFunc(symbols.Calls[f], counts))
}

func (k marker) hasOtherSubject(call *ssa.Instr) bool {
	position := 0
	if strings.HasPrefix(call.CalledFunc().Name, "prlimit") {
		position = 1
	}
	if position >= len(call.CallArgs()) {
		return false
	}
	subject, constant := call.CallArgs()[position].(ssa.Int)
	return constant && !slices.Contains(k.subjects, subject.Int64())
}

var (
	handlerTypes = []*ssa.Type{ssa.FuncType(ssa.Void, false, ssa.I32), ssa.FuncType(ssa.Void, false, ssa.I32, ssa.Ptr, ssa.Ptr)}
	// harmless holds what handlers commonly call that internal/ir/libc has no row for.
	harmless = []string{"write", "signal", "sigaction", "raise", "kill", "alarm", "wait", "waitpid", "sem_post"}
)

// handlerCallsOut reports whether a possible handler may reach fork or unknown code. Any function with a
// handler's type whose address is taken may be one, whichever module installs it.
func handlerCallsOut(m *ssa.Module, symbols *pointer.Symbols) bool {
	mayHandle := func(f *ssa.Func) bool { return slices.Contains(handlerTypes, f.Sig) && symbols.Taken(f) }
	indirect := func(in *ssa.Instr) bool { return in.Call != nil && in.CalledFunc() == nil }
	return slices.ContainsFunc(flood.From(pointer.Callees, seq.Keep(m.Funcs(), mayHandle)...), func(f *ssa.Func) bool {
		return f.IsDeclaration() && mayFork(f) || seq.Any(f.Instrs(), indirect)
	})
}

func mayFork(declared *ssa.Func) bool {
	if row := libc.Declared(declared); row.Name != "" {
		return row.Has(libc.Forks)
	}
	return !declared.IsIntrinsic() && !declared.Attrs.Has("noreturn") && !slices.Contains(harmless, declared.Name)
}
