package transform

import (
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// A Manager runs passes over one module. Its results do not depend on GOMAXPROCS.
type Manager struct {
	NoCostModel   bool
	Reassociate   bool
	GPU           bool
	LinkTime      bool
	AllReasons    bool
	VectorLibrary bool
	Only          string
	Tile          []int64
	Unit          Unit
	VerifyEach    bool
	// PrintBefore and PrintAfter name the passes, or "all", around which the IR goes to Dump.
	PrintBefore, PrintAfter []string
	Dump                    io.Writer
	// KeepOnlyGains limits the passes to the functions that have loops or are called from them, and
	// in the end restores each that no pass has called Improved. Clean-up alone is LLVM's job, so
	// code with nothing to gain comes out exactly as clang would build it. With NoCostModel the
	// passes see every function, and only one whose rounding is left to LLVM is restored.
	KeepOnlyGains bool
	// Admits, if set, says which sites may be changed. It is called from several goroutines at once.
	// It is asked about each pass, then about each function for that pass, and then about whatever the
	// pass itself asks. So it is for optional passes only.
	Admits func(Site) bool

	// What the passes reported, in the order of the passes and then of the functions.
	Remarks  []Remark
	Warnings []string
	Timings  []Timing
	HeldBack []*ssa.Node
	Versions []finding.Finding

	module   *ssa.Module
	scope    *scope
	step     Site   // that of the running pass as a whole
	later    []Pass // those after it
	calls    *callgraph.Graph
	callsAge uint64 // that of the module when calls was built
	// callsUntrue says that a pass has since done more than clean up.
	callsUntrue bool
	loose       bool
}

// Timing is the wall-clock time of one step.
type Timing struct {
	Step    string
	Elapsed time.Duration
}

// A Crash is a bug in a pass: it panicked, or left invalid IR.
type Crash struct {
	Pass, Func string // Func is empty for a module pass
	Cause      string
	Stack      []byte // of a panic
}

func (c *Crash) Error() string {
	if c.Func == "" {
		return fmt.Sprintf("pass %s failed: %s", c.Pass, c.Cause)
	}
	return fmt.Sprintf("pass %s failed on function %s: %s", c.Pass, c.Func, c.Cause)
}

// Run applies the passes in order. An error is a *Crash, after which the module is unusable.
func (m *Manager) Run(module *ssa.Module, passes ...Pass) error {
	m.module, m.calls, m.scope = module, nil, newScope(module, m.KeepOnlyGains, m.NoCostModel)
	m.loose = slices.ContainsFunc(module.Funcs(), func(f *ssa.Func) bool { return seq.Any(f.Instrs(), (*ssa.Instr).IsLoose) })
	for i, pass := range passes {
		m.step, m.later = stepOf(passes, i), passes[i+1:]
		if !pass.Required && !m.admit(nil) {
			continue
		}
		m.dump(m.PrintBefore, "before", pass)
		start := time.Now()
		err := m.run(pass)
		m.Timings = append(m.Timings, Timing{pass.Name, time.Since(start)})
		if err != nil {
			return err
		}
		m.dump(m.PrintAfter, "after", pass)
		if m.VerifyEach {
			if err := module.Verify(); err != nil {
				return &Crash{Pass: pass.Name, Cause: "it left invalid IR: " + err.Error()}
			}
		}
	}
	m.step = Site{Pass: Restore, Step: len(passes)}
	m.restore()
	return nil
}

func (m *Manager) run(pass Pass) error {
	before := m.age()
	switch {
	case pass.Calls == NoCalls:
	case m.calls == nil:
		m.calls, m.callsAge, m.callsUntrue = callgraph.Build(m.module), before, false
	case m.callsUntrue || pass.Calls == CurrentCalls && m.callsAge != before:
		m.calls, m.callsAge, m.callsUntrue = m.calls.Update(), before, false
	}
	defer func() {
		if pass.Calls == CurrentCalls && m.age() != before {
			if m.callsUntrue = true; pass.Module != nil { // it may have changed more than bodies
				m.calls = nil
			}
		}
	}()
	if pass.Module != nil {
		c := m.newContext(pass)
		defer m.collect(c)
		return guard(pass.Name, "", func() { pass.Module(c, m.module) })
	}
	funcs := slices.DeleteFunc(m.module.Funcs(), func(f *ssa.Func) bool { return !m.scope.wants(f) || m.notWorthCleaning(pass, f) })
	contexts, errs := make([]*Context, len(funcs)), make([]error, len(funcs))
	inParallel(len(funcs), func(i int) {
		f := funcs[i]
		if contexts[i] = m.newContext(pass); pass.Required || m.admit(f) {
			errs[i] = guard(pass.Name, f.Name, func() { pass.Func(contexts[i], f) })
		}
	})
	for i, c := range contexts {
		if errs[i] != nil { // the first in module order
			return errs[i]
		}
		m.collect(c)
	}
	return nil
}

// notWorthCleaning reports whether a pass is clean-up, and f never runs and will be restored, as after
// inlining. A survey of all reasons needs its loops all the same.
func (m *Manager) notWorthCleaning(pass Pass, f *ssa.Func) bool {
	dead := m.calls != nil && !m.callsUntrue && !m.calls.Live(f)
	return pass.Calls != CurrentCalls && dead && m.scope.saved[f] != nil && !m.AllReasons && !m.NoCostModel
}

// inParallel calls do for each number below n. Most passes end before other threads would have woken up, so
// it starts alone.
func inParallel(n int, do func(int)) {
	var taken atomic.Int64
	step := func() bool {
		i := int(taken.Add(1)) - 1
		if i < n {
			do(i)
		}
		return i+1 < n
	}
	for start := time.Now(); time.Since(start) < 2*time.Millisecond; {
		if !step() {
			return
		}
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), n) {
		workers.Go(func() {
			for more := true; more; {
				more = step()
			}
		})
	}
	workers.Wait()
}

// Gained reports whether the last Run may have left any change. See KeepOnlyGains.
func (m *Manager) Gained() bool { return m.scope == nil || m.scope.gained }

// age grows whenever a function changes.
func (m *Manager) age() (age uint64) {
	for _, f := range m.module.Funcs() {
		age += f.Version() + 1
	}
	return age
}

func (m *Manager) newContext(pass Pass) *Context {
	return &Context{
		NoCostModel: m.NoCostModel, Reassociate: m.Reassociate, GPU: m.GPU, LinkTime: m.LinkTime, Tile: m.Tile, Calls: m.calls,
		LooseFloats: m.loose, VectorLibrary: m.VectorLibrary, AllReasons: m.AllReasons, Only: m.Only, Unit: m.Unit,
		coverage: m.module.HasCoverage(), pass: pass.Name, later: m.later, wanted: m.scope.wants, admits: m.siteFilter(),
	}
}

func (m *Manager) collect(c *Context) {
	m.Remarks, m.HeldBack = append(m.Remarks, c.remarks...), append(m.HeldBack, c.heldBack...)
	m.Versions = append(m.Versions, c.versions...)
	for _, w := range c.warnings {
		m.Warnings = seq.Add(m.Warnings, w)
	}
	for _, g := range c.globals {
		m.module.AddGlobal(g)
	}
	for _, f := range c.improved {
		m.scope.keep(f)
	}
	for _, symbol := range c.redefined {
		m.scope.keepUsers(symbol)
	}
}

func guard(pass, fn string, run func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &Crash{Pass: pass, Func: fn, Cause: fmt.Sprint(cause), Stack: debug.Stack()}
		}
	}()
	run()
	return nil
}

func (m *Manager) dump(names []string, when string, pass Pass) {
	if m.Dump != nil && (slices.Contains(names, pass.Name) || slices.Contains(names, "all")) {
		_, _ = fmt.Fprintf(m.Dump, "; *** IR %s %s ***\n%s\n", when, pass.Name, m.module.Print())
	}
}
