package cilktool

// Libraries are not instrumented, so the detector is told at each call what they do: which bytes they touch, which
// locks they take, and which blocks they hand out.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// libraryName returns the symbol that an instruction calls, unless the module has a definition of its own for it.
func libraryName(in *ssa.Instr) string {
	if f := in.CalledFunc(); f != nil && (f.IsDeclaration() || f.Linkage == "available_externally") {
		return f.Name
	}
	return ""
}

// uncheckedName matches the functions that order what they run by other means than fork-join: those that initialise
// once, those that destroy what the last of several owners has let go, and the one that keeps a task's exception.
var uncheckedName = lazy.Regexp(`^(pthread_once|call_once|_ZNSt\w+__call_onceE.*|_ZN6__weft6thrown6__keep.*|` +
	`_ZNSt\w*(_Sp_counted_base|__shared_(weak_)?count)\w*(_M_(weak_)?release|__release_(shared|weak))\w*)$`)

func isUnchecked(f *ssa.Func) bool { return f != nil && uncheckedName().MatchString(f.Name) }

// prepareLibrary keeps the calls of unchecked functions and of those that stand for an access to a stream or a string from
// being inlined away. It also has libstdc++ count references atomically,
// which that does only in a program with threads.
func prepareLibrary(m *ssa.Module) {
	for _, f := range definitions(m) {
		if isUnchecked(f) || isStreamFunction(f) || changesString(f) {
			f.Attrs = f.Attrs.Without("alwaysinline").With(ssa.Attr{Name: "noinline"})
		}
	}
	if single := m.Lookup("__libc_single_threaded"); single != nil {
		for in := range m.Instrs() {
			if in.Op == ssa.OpLoad && in.Address() == single {
				in.ReplaceWith(ssa.Zero(in.Type()))
			}
		}
	}
}

func (c *checker) markLibraryCall(call *ssa.Instr) {
	if call.IsMustTail() || call.CalledFunc() == nil {
		return
	}
	c.markHeap(call)
	c.markTouches(call)
	markLock(call)
	switch name := libraryName(call); {
	case name == "__cxa_guard_acquire": // a static variable is initialised by whichever task comes first
		b := ssa.Before(after(call))
		suspend(b, b.Resize(b.Compare(ssa.NE, call, ssa.Zero(call.Type())), ssa.I64, false))
	case name == "__cxa_guard_release", name == "__cxa_guard_abort":
		suspend(ssa.Before(call), code.I64(-1))
	case slices.Contains([]string{"_exit", "_Exit", "quick_exit"}, name) && len(call.CallArgs()) == 1 && call.Arg(0).Type() == ssa.I32:
		call.SetArg(0, code.CallRuntime(ssa.Before(call), "weft_rt_race_exiting", ssa.I32, call.Arg(0)))
	}
}

func suspend(b *ssa.Builder, change ssa.Value) {
	code.CallRuntime(b, "weft_rt_race_suspend", ssa.I64, change)
}

// markHeap also knows a malloc or an operator new that the program defines itself.
func (c *checker) markHeap(call *ssa.Instr) {
	name := nothrowSuffix().ReplaceAllString(call.CalledFunc().Name, "")
	row := libc.Named(name)
	switch {
	case call.CalledFunc().IsLocal():
		return
	case name == "mmap" || name == "mmap64":
		row = libc.Func{Params: []libc.Param{libc.Number, libc.Size}, Result: libc.Fresh}
	case name == "__cxa_allocate_exception":
		row = libc.Named("malloc")
	}
	if row.Does(libc.Frees) && isPointerArg(call, 0) {
		by := row.Name
		if row.Has(libc.Replaceable) {
			by = "delete"
		}
		c.tell(ssa.Before(call), "freeing", call, by, call.Arg(0))
	}
	size, place := row.Param(libc.Size), row.Param(libc.Block)
	if !isIntegerArg(call, size) || len(call.CallArgs()) < len(row.Params) {
		return
	}
	switch next := after(call); {
	case row.Result == libc.Fresh && call.Type() == ssa.Ptr:
		w, bytes := code.At(ssa.Before(next)), code.I64(1)
		for _, factor := range row.Sizes(call) {
			bytes = w.Mul(bytes, w.Resize(factor, ssa.I64, false))
		}
		c.tell(w.Builder, "allocated", call, "", call, bytes)
	case isPointerArg(call, place) && call.Type().IsInt():
		when(next, ssa.Before(next).Compare(ssa.EQ, call, ssa.Zero(call.Type())), func(b *ssa.Builder) {
			c.tell(b, "allocated", call, "", b.Load(ssa.Ptr, call.Arg(place)), b.Resize(call.Arg(size), ssa.I64, false))
		})
	}
}

var nothrowSuffix = lazy.Regexp(`RKSt9nothrow_t$`)

func isPointerArg(call *ssa.Instr, i int) bool {
	return 0 <= i && i < len(call.CallArgs()) && call.Arg(i).Type() == ssa.Ptr
}

func isIntegerArg(call *ssa.Instr, i int) bool {
	return 0 <= i && i < len(call.CallArgs()) && call.Arg(i).Type().IsInt()
}
