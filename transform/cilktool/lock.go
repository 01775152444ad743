package cilktool

import (
	"regexp"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// These match the functions of POSIX, C11, OpenMP and libc++. libstdc++ calls POSIX's in line.
var (
	// A result of 0 says that the lock is held.
	locksIfZero = lazy.Regexp(`^(pthread_(mutex|spin)_|pthread_rwlock_|mtx_)(try|timed|clock)?(rd|wr)?lock$`)
	// Any result but 0 says so.
	locksOtherwise = lazy.Regexp(`^(omp_(set|test)_(nest_)?lock|__kmpc_critical(_with_hint)?|_ZNSt3__1\w*mutex(_base)?\d+(try_)?lock(_shared)?Ev)$`)
	unlocksName    = lazy.Regexp(`^((pthread_(mutex|spin|rwlock)|mtx)_unlock|omp_unset_(nest_)?lock|__kmpc_end_critical|` +
		`_ZNSt3__1\w*mutex(_base)?\d+unlock(_shared)?Ev)$`)
	// These match what wraps them in C++.
	lockingName   = lazy.Regexp(`^_ZN\w*(\d(try_)?lock(_shared)?E|(lock_guard|unique_lock|scoped_lock|shared_lock)\w*C[12])`)
	unlockingName = lazy.Regexp(`^_ZN\w*(\dunlock(_shared)?E|(lock_guard|unique_lock|scoped_lock|shared_lock)\w*D[12])`)
)

func callsAny(in *ssa.Instr, names ...*regexp.Regexp) bool {
	f := in.CalledFunc()
	return f != nil && slices.ContainsFunc(names, func(name *regexp.Regexp) bool { return name.MatchString(f.Name) })
}

// spawnsBeforeUnlocks finds the detaches whose tasks may still run when their parents release a lock that they hold.
// Any other task is within its parent's critical sections.
func spawnsBeforeUnlocks(f *ssa.Func) map[*ssa.Instr]bool {
	found := map[*ssa.Instr]bool{}
	for t := range task.Of(f).All() {
		flood.From(func(b *ssa.Block) []*ssa.Block {
			for in := range b.Instrs() {
				switch {
				case callsAny(in, unlocksName(), unlockingName()):
					found[t.Detach] = true
					return nil
				case callsAny(in, locksIfZero(), locksOtherwise(), lockingName()), in.Op == ssa.OpReattach,
					in.Op == ssa.OpSync && in.Arg(0) == t.Region():
					return nil
				case in.Op == ssa.OpDetach:
					return in.Targets()[1:]
				}
			}
			return b.Succs()
		}, t.Detach.Targets()[1])
	}
	return found
}

func markLock(call *ssa.Instr) {
	name, lock := libraryName(call), 0
	if strings.HasPrefix(name, "__kmpc_") {
		lock = 2
	}
	if !strings.Contains(name, "lock") && lock == 0 || !isPointerArg(call, lock) {
		return
	}
	acquired := func(b *ssa.Builder) {
		shared := strings.HasSuffix(name, "rdlock") || strings.Contains(name, "lock_shared")
		code.CallRuntime(b, "weft_rt_race_acquired", ssa.Void, call.Arg(lock), flag(shared))
	}
	success := ssa.NE
	switch {
	case unlocksName().MatchString(name):
		code.CallRuntime(ssa.Before(call), "weft_rt_race_releasing", ssa.Void, call.Arg(lock))
		return
	case locksIfZero().MatchString(name):
		success = ssa.EQ
	case !locksOtherwise().MatchString(name):
		return
	}
	if next := after(call); call.Type().IsInt() {
		when(next, ssa.Before(next).Compare(success, call, ssa.Zero(call.Type())), acquired)
	} else {
		acquired(ssa.Before(next))
	}
}
