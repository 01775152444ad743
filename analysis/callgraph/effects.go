package callgraph

import (
	"slices"

	"github.com/weft-compiler/weft/ssa"
)

// ModRef says how memory may be accessed.
type ModRef uint8

// The kinds of access, which combine with |.
const (
	Ref ModRef = 1 << iota // read
	Mod                    // written
)

// Effects is all that a call may do besides computing its result. The callee's own stack is not
// part of it.
type Effects struct {
	Args    []ModRef       // by argument: the memory of pointers that are based on it
	Globals []GlobalEffect // globals that it names
	Other   ModRef         // any other memory that the program can reach
	// Opaque says that Globals is not complete, so that Other covers even private globals.
	Opaque bool

	Errno bool // sets errno, and never reads it
	// Ordered effects must keep their place among each other: input and output, volatile and
	// atomic accesses, assembly, the floating-point environment, the hidden state of a library.
	Ordered     bool
	FloatEnv    bool // may change or test the rounding mode or the exception flags; Ordered too
	Allocates   bool // takes memory from the heap or gives it back
	ThreadLocal bool // depends on which thread runs it
	MayExit     bool // may not come back: exits, traps, throws or jumps away
	MayThrow    bool // an exception may leave it, or the cancellation of its thread
	MayLoop     bool // may never end
	MaySpin     bool // MayLoop, and not by recursion alone, which the stack limits
	Views       bool // may look up the view of a reducer; ThreadLocal too
	Forks       bool // may spawn, sync, or begin or end a reducer, all of which outdate a view
	Hint        bool // does nothing, but tells the optimiser something about its place in the code
}

// A GlobalEffect is an access to one global.
type GlobalEffect struct {
	Global *ssa.Global
	Access ModRef
}

const readWrite = Ref | Mod

// worst is what code that nobody has seen may do, its arguments aside.
var worst = Effects{
	Other: readWrite, Opaque: true, Errno: true, Ordered: true, FloatEnv: true,
	Allocates: true, ThreadLocal: true, MayExit: true, MayThrow: true, MayLoop: true, MaySpin: true, Views: true, Forks: true,
}

// reducing is what the runtime may do when it calls the functions of a reducer.
var reducing = Effects{Other: readWrite, Opaque: true, Ordered: true, ThreadLocal: true, Views: true, Forks: true}

// Access sums up Args, Globals and Other.
func (e Effects) Access() ModRef {
	all := e.Other
	for _, access := range e.Args {
		all |= access
	}
	for _, g := range e.Globals {
		all |= g.Access
	}
	return all
}

// Reads reports whether the call may read the program's memory.
func (e Effects) Reads() bool { return e.Access()&Ref != 0 }

// Writes reports whether the call may write the program's memory, errno aside.
func (e Effects) Writes() bool { return e.Access()&Mod != 0 }

// Repeatable reports whether a second call, in the same state, would change nothing.
func (e Effects) Repeatable() bool { return !e.Writes() && !e.Errno && !e.Ordered && !e.Allocates }

// Removable reports whether the call may go if its result is not used.
func (e Effects) Removable() bool { return e.Repeatable() && !e.MayExit && !e.MayLoop && !e.Hint }

// Pure reports whether the call has no effect at all. It may still be undefined for some
// arguments, and it rounds as floating-point instructions do.
func (e Effects) Pure() bool {
	return e.Repeatable() && !e.Reads() && !e.ThreadLocal && !e.MayExit && !e.MayLoop
}

// include adds all of other but its Args, Globals and Hint.
func (e *Effects) include(other Effects) {
	e.Other |= other.Other
	e.Opaque = e.Opaque || other.Opaque
	e.Errno = e.Errno || other.Errno
	e.Ordered = e.Ordered || other.Ordered
	e.FloatEnv = e.FloatEnv || other.FloatEnv
	e.Allocates = e.Allocates || other.Allocates
	e.ThreadLocal = e.ThreadLocal || other.ThreadLocal
	e.MayExit = e.MayExit || other.MayExit
	e.MayThrow = e.MayThrow || other.MayThrow
	e.MayLoop = e.MayLoop || other.MayLoop
	e.MaySpin = e.MaySpin || other.MaySpin
	e.Views = e.Views || other.Views
	e.Forks = e.Forks || other.Forks
}

// maxGlobals bounds Globals, so that a call costs constant time.
const maxGlobals = 64

func (e *Effects) addGlobal(g *ssa.Global, access ModRef) {
	switch i := slices.IndexFunc(e.Globals, func(known GlobalEffect) bool { return known.Global == g }); {
	case i >= 0:
		e.Globals[i].Access |= access
	case len(e.Globals) < maxGlobals:
		e.Globals = append(e.Globals, GlobalEffect{g, access})
	default:
		e.include(Effects{Other: access, Opaque: true})
	}
}

// Synchronises reports whether the instruction is a fence, or an atomic access that is not relaxed,
// so that it may publish or reveal writes to any shared memory.
func Synchronises(in *ssa.Instr) bool {
	return in.Atomic != nil && (in.Address() == nil || in.Atomic.Orders())
}

// Accessed returns the address that an instruction other than a call accesses, and how, or nil.
func Accessed(in *ssa.Instr) (ssa.Value, ModRef) {
	switch in.Op {
	case ssa.OpLoad:
		return in.Address(), Ref
	case ssa.OpStore:
		return in.Address(), Mod
	case ssa.OpCmpXchg, ssa.OpAtomicRMW, ssa.OpVAArg:
		return in.Arg(0), readWrite
	}
	return nil, 0
}
