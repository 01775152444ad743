package weft

// Some loops are held back since their bits depend on what LLVM will see: see package rounding. For those LLVM
// optimises the output, and weft goes over what comes back a second time.

import (
	"bytes"
	"os/exec"
	"slices"
	"time"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/backend/cuda"
	writer "github.com/weft-compiler/weft/backend/llvm"
	reader "github.com/weft-compiler/weft/frontend/llvm"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/rounding"
)

// heldBack is the property by which such a loop is found again.
const heldBack = "weft.rounding.held"

// firstRoundOnly are the passes that want loops as the source has them.
var firstRoundOnly = []string{"openmp", "heap-sra", "rotate-buffers", "polyhedral", "split-loops"}

// markHeldBack reports whether the module is to get a second round.
func (o Options) markHeldBack(m *ssa.Module, ids []*ssa.Node) (marked bool) {
	if len(o.Optimizer) == 0 || len(ids) == 0 || o.Target == "" || o.Target == cuda.Name || !o.Optimize || len(o.Passes) > 0 {
		return false
	}
	for in := range m.Instrs() {
		if in.Op.IsTerminator() && in.LoopID() != nil && slices.Contains(ids, in.LoopID()) {
			in.AddLoopProperties(ssa.NewProperty(heldBack))
			marked = true
		}
	}
	return marked
}

// writeTwice is write for a module that gets a second round, whose remarks still need the debug information.
func (r *Result) writeTwice(name string, m *ssa.Module, opts Options, unchanged func() bool) ([]byte, error) {
	located := opts
	located.StripDebug = false
	first, err := write(m, opts.target(), located, func() bool { return false })
	if err != nil {
		return nil, err
	}
	if second, err := r.again(name, first, opts); second != nil || err != nil {
		return second, err
	}
	switch {
	case unchanged():
		return nil, nil
	case opts.StripDebug:
		writer.StripDebug(m)
		return writer.Write(m)
	}
	return first, nil
}

// again returns the output of the second round, or nil if that gains nothing. It adds its remarks to r.
func (r *Result) again(name string, ir []byte, opts Options) ([]byte, error) {
	start := time.Now()
	optimizer := exec.Command(opts.Optimizer[0], opts.Optimizer[1:]...)
	optimizer.Stdin = bytes.NewReader(ir)
	optimised, err := optimizer.Output()
	if err != nil {
		return nil, nil //nolint:nilerr // whatever clang objects to, the build itself will say
	}
	r.Timings = append(r.Timings, transform.Timing{Step: "llvm", Elapsed: time.Since(start)})
	m, err := reader.Read(name, optimised)
	if err != nil || !rounding.Pin(m) {
		return nil, err
	}
	manager, second := opts.manager(), &Result{Unit: r.Unit}
	opts.Survey, opts.Summarize, opts.Disable = false, false, slices.Concat(opts.Disable, firstRoundOnly)
	manager.KeepOnlyGains, manager.Admits, manager.Only = opts.keepsOnlyGains(), opts.Admits, heldBack
	// No body may be inlined now, as none is pinned.
	imports, err := importInto(m, seq.Map(opts.Imports, func(file Import) Import {
		file.Alike = false
		return file
	}), "weftagain")
	if err != nil {
		return nil, err
	}
	if err := second.run(manager, m, opts.acrossFiles(opts.passes(), imports, nil)); err != nil || imports != nil && !imports.Remove() {
		return nil, err
	}
	rounding.ForgetUnits(m)
	r.Timings = append(r.Timings, second.Timings...)
	if !r.revise(second.Remarks) {
		return nil, nil
	}
	r.Versions = append(r.Versions, second.Versions...)
	return write(m, opts.target(), opts, func() bool { return false })
}

// revise puts what the second round has done to a loop in place of why the first did not, and reports whether
// there is any such.
func (r *Result) revise(second []transform.Remark) (gained bool) {
	for _, done := range second {
		if done.Missed || done.Finding.Subject != finding.Loop {
			continue
		}
		r.Remarks = append(slices.DeleteFunc(r.Remarks, func(old transform.Remark) bool {
			return old.Missed && old.Pass == done.Pass && old.File == done.File && old.Line == done.Line && old.Col == done.Col &&
				(old.Line > 0 || old.Func == done.Func)
		}), done)
		gained = true
	}
	return gained
}
