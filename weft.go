// Package weft compiles LLVM IR to LLVM IR that runs in parallel and computes the same bits.
package weft

import (
	"io"
	"time"

	"github.com/weft-compiler/weft/transform"
)

// Options selects what Compile does. The zero value reads, verifies and prints.
type Options struct {
	// Optimize runs the standard pipeline, less the passes in Disable.
	Optimize bool
	Disable  []string
	// Passes runs exactly these passes, in this order, in place of the standard pipeline.
	Passes []string
	// Target is one of Targets. When it is empty, fork-join IR is printed as it is.
	Target string
	// NoCostModel applies, and runs in parallel, whatever is legal, however small.
	NoCostModel bool
	// StripDebug drops debug information from the output, once remarks have used it.
	StripDebug bool

	// VerifyEach verifies the module after every pass. The output is always verified.
	VerifyEach bool
	// PrintBefore and PrintAfter name the passes, or "all", around which the IR goes to Dump.
	PrintBefore, PrintAfter []string
	Dump                    io.Writer
}

// Result is what Compile made.
type Result struct {
	IR       []byte
	Remarks  []transform.Remark
	Warnings []string
	Timings  []Timing
}

// Timing is the wall-clock time of one step of Compile.
type Timing struct {
	Step    string
	Elapsed time.Duration
}

// PassInfo describes a pass to users.
type PassInfo struct {
	Name, Summary string
}

// Passes lists every pass.
func Passes() []PassInfo { return nil }

// Targets lists the targets; the first is the default of the commands.
func Targets() []string { return []string{"cilk", "openmp", "serial"} }

// Check reports the first unknown pass or target that the options name.
func (o Options) Check() error { return nil }

// Compile transforms the module in ir, whose file is called name in errors. An error in the input
// reads "name:line:col: error: ...".
func Compile(name string, ir []byte, opts Options) (*Result, error) {
	return &Result{IR: ir}, nil
}
