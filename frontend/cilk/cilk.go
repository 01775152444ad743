// Package cilk compiles the keywords of Cilk with a stock clang.
//
// The headers define the keywords. Package rewrite replaces them, in preprocessed source, with calls
// of marker functions that bracket each construct. clang compiles that to IR, and Raise turns the
// markers into detach, reattach and sync before anything is optimised.
package cilk

import (
	"embed"
	"fmt"

	"github.com/weft-compiler/weft/ssa"
)

// Headers holds two folders for clang's search path. IncludeDir has the real headers. ProbeDir has
// stand-ins that fail, which is how a compiler driver finds out that a file includes one.
//
//go:embed include probe
var Headers embed.FS

// The folders of Headers.
const (
	IncludeDir = "include"
	ProbeDir   = "probe"
)

// Keywords lists the words that cilk/cilk.h defines, and that -fopencilk reserves without it.
func Keywords() []string {
	return []string{"cilk_spawn", "cilk_sync", "cilk_scope", "cilk_for", "cilk_reducer"}
}

// Elision lists the macros, spelled as for -D, that make a Cilk program its serial elision.
func Elision() []string {
	return []string{
		"_Cilk_spawn=", "_Cilk_sync=((void)0)", "_Cilk_scope=", "_Cilk_for=for",
		// This counts as a use of both functions. Where no declaration takes the attribute, clang would warn.
		`_Hyperobject(...)=_Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wignored-attributes\"") ` +
			`__attribute__((__annotate__("",0&&__weft_callbacks(__VA_ARGS__)))) _Pragma("clang diagnostic pop")`,
		"__weft_workers()=1", "__weft_worker_number()=0",
	}
}

// A Misuse is an error in a Cilk program.
type Misuse struct {
	File         string
	Line, Column int
	Message      string
}

func (e *Misuse) Error() string {
	return fmt.Sprintf("%s:%d:%d: error: %s", e.File, e.Line, e.Column, e.Message)
}

// misuse blames the function for an instruction that has no line, such as one of its prologue.
func misuse(at *ssa.Instr, message string) error {
	file, line, column := ssa.Position(at.Loc)
	if subprogram := at.Block().Func().Subprogram(); line == 0 && subprogram != nil {
		file, line, column = subprogram.Node("file").Text("filename"), subprogram.Int("line"), 1
	}
	if file == "" {
		file = at.Block().Func().Module().SourceFile
	}
	return &Misuse{file, line, column, message}
}
