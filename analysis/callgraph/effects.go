package callgraph

import "github.com/weft-compiler/weft/ssa"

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

	Errno bool // sets errno, and never reads it
	// Ordered effects must keep their place among each other: input and output, volatile and
	// atomic accesses, assembly, the floating-point environment, the hidden state of a library.
	Ordered     bool
	Allocates   bool // takes memory from the heap or gives it back
	ThreadLocal bool // depends on which thread runs it
	MayExit     bool // may not come back: exits, traps, throws or jumps away
	MayLoop     bool // may never end
}

// A GlobalEffect is an access to one global.
type GlobalEffect struct {
	Global *ssa.Global
	Access ModRef
}
