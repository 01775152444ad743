// Package weft compiles LLVM IR to LLVM IR that runs in parallel and computes the same bits.
package weft

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/backend"
	"github.com/weft-compiler/weft/backend/cilk"
	"github.com/weft-compiler/weft/backend/cuda"
	writer "github.com/weft-compiler/weft/backend/llvm"
	"github.com/weft-compiler/weft/backend/openmp"
	"github.com/weft-compiler/weft/backend/serial"
	keywords "github.com/weft-compiler/weft/frontend/cilk"
	reader "github.com/weft-compiler/weft/frontend/llvm"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/crossfile"
	"github.com/weft-compiler/weft/transform/rounding"
	"github.com/weft-compiler/weft/transform/tapir"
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
	// ManagedMemory puts what kernels reach in managed memory. Only the cuda target has kernels.
	ManagedMemory bool
	// WholeProgram says that nothing outside the module names what it defines, but for main.
	WholeProgram bool
	// LinkTime says that LLVM will optimise the output again, together with other modules, as under -flto.
	LinkTime bool
	// VectorLibrary says that LLVM may call a vector library, as under -fveclib, whose bits are not libm's.
	VectorLibrary bool
	// Clang is the program that turns kernels into PTX. When it is empty, one is looked for.
	Clang string
	// Optimizer, if set, is a command that does to the IR on its input what the build's own run of LLVM will, and prints
	// the result. Loops whose bits depend on that can then be transformed too.
	Optimizer []string
	// NoCostModel applies, and runs in parallel, whatever is legal, however small.
	NoCostModel bool
	// Reassociate lets floating-point sums and products be regrouped, whatever their own flags say.
	Reassociate bool
	// Tile overrides the sizes of tiles, from the outside in; the last stands for all that follow.
	Tile []int64
	// StripDebug drops debug information from the output, once remarks have used it.
	StripDebug bool
	// StripReassoc drops the flag reassoc from the output, once the passes have used it.
	StripReassoc bool
	// OmitUnchanged lets Result.IR be nil if the standard pipeline and a CPU target have changed nothing.
	OmitUnchanged bool
	// Survey adds a remark on every loop to those of the standard pipeline, for weft explain.
	Survey bool
	// Sample has the program that the output becomes part of take samples for a profile.
	Sample bool
	// Tool, if set, is one of Tools, which instruments the module. All but cilkscale-benchmark do so in place of any
	// passes, and for the serial target. A program for cilksan links with runtime.RaceArchive too.
	Tool string
	// Summarize has the standard pipeline fill in Result.Summary.
	Summarize bool
	// Imports are files whose functions the standard pipeline may see, for a CPU target. Result.IR is nil if the
	// result would need a static variable of theirs.
	Imports []Import

	// Admits, if set, says which sites the optional passes may change. See transform.Manager.
	Admits func(transform.Site) bool

	// VerifyEach verifies the module after every pass. The output is always verified.
	VerifyEach bool
	// PrintBefore and PrintAfter name the passes, or "all", around which the IR goes to Dump.
	PrintBefore, PrintAfter []string
	Dump                    io.Writer
}

// Result is what Compile made.
type Result struct {
	IR       []byte
	PTX      []byte // of the kernels that IR embeds, if it has any
	Remarks  []transform.Remark
	Warnings []string
	Timings  []transform.Timing
	Summary  crossfile.Summary
	// Unit and Versions are what a profile may speak of.
	Unit     transform.Unit
	Versions []finding.Finding
}

// StampSection holds, for each unit of a program that is built to be sampled, its name and its stamp, in 8 bytes each.
const StampSection = ".weft.units"

// sampling returns the assembly that stamps the output, and brings the sampler into its link.
func (r *Result) sampling() []byte {
	return fmt.Appendf(nil, `module asm ".pushsection %s,\22\22,%%progbits; .quad %d, %d; .popsection; .globl weft_rt_sampler"`+"\n",
		StampSection, r.Unit.Name, int64(r.Unit.Stamp(r.Versions)))
}

// targetsFor returns new targets, as cuda's serves one module. The first is the default of the commands.
func targetsFor(opts Options) []backend.Target {
	own := []backend.Target{cilk.Target, openmp.Target, serial.Target, &cuda.Target{Clang: opts.Clang, Read: reader.Read}}
	return append(own, addedTargets...)
}

// target returns a new one of the options' kind, or nil.
func (o Options) target() backend.Target {
	if o.Target == "" {
		return nil
	}
	return targetsFor(o)[slices.Index(Targets(), o.Target)]
}

// Targets lists the targets; the first is the default of the commands.
func Targets() (names []string) {
	return seq.Map(targetsFor(Options{}), func(t backend.Target) string { return t.Name() })
}

const everyPass = "all"

// Check reports the first unknown pass or target that the options name.
func (o Options) Check() error {
	if o.Target != "" && !slices.Contains(Targets(), o.Target) {
		return fmt.Errorf("unknown target %q; the targets are %s", o.Target, strings.Join(Targets(), ", "))
	}
	const largestTile = 1 << 16
	if slices.ContainsFunc(o.Tile, func(size int64) bool { return size < 1 || size > largestTile }) {
		return fmt.Errorf("the size of a tile must be from 1 to %d", largestTile)
	}
	printed := slices.DeleteFunc(slices.Concat(o.PrintBefore, o.PrintAfter), func(name string) bool { return name == everyPass })
	for _, name := range slices.Concat(o.Passes, o.Disable, printed) {
		if _, err := passNamed(name); err != nil {
			return err
		}
	}
	return o.checkTool()
}

// Compile transforms the module in ir, whose file is called name in errors. An error in the input
// reads "name:line:col: error: ...".
func Compile(name string, ir []byte, opts Options) (*Result, error) {
	if err := opts.Check(); err != nil {
		return nil, err
	}
	opts = opts.forTool()
	result, start := &Result{}, time.Now()
	m, err := reader.Read(name, ir)
	if err != nil {
		return nil, err
	}
	funcs, globals := m.Funcs(), len(m.Globals())
	result.Unit = transform.UnitOf(m)
	result.Unit.Linked = len(opts.Imports) > 0
	if opts.Target != "" || len(opts.passes()) > 0 {
		tapir.Normalize(m)
	}
	if err := keywords.Raise(m); err != nil {
		return nil, err
	}
	result.Timings = []transform.Timing{{Step: "read", Elapsed: time.Since(start)}}
	if opts.WholeProgram {
		internalize(m)
	}
	if err := lowerGraphs(m, opts, result); err != nil {
		return nil, err
	}

	if err := instrument(m, opts, result); err != nil {
		return nil, err
	}

	target := opts.target()
	gpu, hasGPU := target.(*cuda.Target)
	manager := opts.manager()
	manager.KeepOnlyGains, manager.Admits = opts.keepsOnlyGains(), opts.Admits
	imports, err := importInto(m, opts.Imports, "weft")
	if err != nil {
		return nil, err
	}
	passes := opts.acrossFiles(opts.passes(), imports, &result.Summary)
	if hasGPU && opts.Optimize && len(opts.Passes) == 0 {
		passes = append(passes, opts.enabled([]transform.Pass{gpu.StepsPass()})...)
	}
	if err := result.run(manager, m, passes); err != nil {
		return nil, err
	}
	if imports != nil && !imports.Remove() {
		return result, nil
	}
	rounding.ForgetUnits(m)
	if hasGPU { // these must reach every function, and none may be restored afterwards
		if err := result.run(opts.manager(), m, opts.gpuPasses(gpu)); err != nil {
			return nil, err
		}
	}

	start = time.Now()
	// Where no pass has gained, a front end or a target still shows its work by the symbols that come or go.
	unchanged := func() bool {
		return opts.mayOmit() && !manager.Gained() && slices.Equal(m.Funcs(), funcs) && len(m.Globals()) == globals
	}
	if opts.markHeldBack(m, manager.HeldBack) {
		result.IR, err = result.writeTwice(name, m, opts, unchanged)
	} else {
		result.IR, err = write(m, target, opts, unchanged)
	}
	if err != nil {
		return nil, fmt.Errorf("the transformed module is not valid: %w", err)
	}
	if opts.Sample {
		result.IR = append(result.IR, result.sampling()...)
	}
	if hasGPU {
		result.PTX = gpu.PTX()
	}
	result.Timings = append(result.Timings, transform.Timing{Step: "write", Elapsed: time.Since(start)})
	return result, nil
}

// mayOmit reports whether OmitUnchanged is set, and no other option changes a module that gains nothing.
func (o Options) mayOmit() bool {
	return o.OmitUnchanged && !o.Sample && !o.StripDebug && !o.StripReassoc && !o.WholeProgram &&
		slices.Contains([]string{cilk.Target.Name(), openmp.Target.Name(), serial.Target.Name()}, o.Target)
}

func (o Options) manager() *transform.Manager {
	return &transform.Manager{
		NoCostModel: o.NoCostModel, Reassociate: o.Reassociate, Tile: o.Tile, GPU: o.Target == cuda.Name, LinkTime: o.LinkTime,
		VectorLibrary: o.VectorLibrary, AllReasons: o.Survey, VerifyEach: o.VerifyEach,
		PrintBefore: o.PrintBefore, PrintAfter: o.PrintAfter, Dump: o.Dump,
	}
}

// run applies passes, and keeps what they report.
func (r *Result) run(manager *transform.Manager, m *ssa.Module, passes []transform.Pass) error {
	if len(passes) == 0 {
		return nil
	}
	manager.Unit = r.Unit
	err := manager.Run(m, passes...)
	r.Versions = append(r.Versions, manager.Versions...)
	r.Remarks, r.Warnings = append(r.Remarks, manager.Remarks...), append(r.Warnings, manager.Warnings...)
	r.Timings = append(r.Timings, manager.Timings...)
	return err
}

func write(m *ssa.Module, target backend.Target, opts Options, unchanged func() bool) ([]byte, error) {
	if opts.StripDebug {
		writer.StripDebug(m)
	}
	if opts.StripReassoc {
		writer.StripReassoc(m)
	}
	if target != nil {
		if err := target.Lower(m); err != nil {
			return nil, err
		}
	}
	switch {
	case unchanged():
		return nil, nil
	case target != nil:
		return writer.Write(m)
	}
	if err := m.Verify(); err != nil {
		return nil, err
	}
	return m.Print(), nil
}
