package openmp

// This file finds code that can tell which thread runs it, or how many there are.

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

// team remembers what has been found of the module's own functions.
type team struct {
	hasTasks map[*ssa.Func]bool
	surveys  map[*ssa.Func]survey
}

func newTeam() *team { return &team{map[*ssa.Func]bool{}, map[*ssa.Func]survey{}} }

// A survey is what one body does by itself.
type survey struct {
	sees  error
	lock  *ssa.Instr // a critical section
	waits *ssa.Instr // one that mayWait
	// leads are the functions that it may run, and passing those that it may run without failing.
	leads, passing []*ssa.Func
}

// blind returns the reason why a function, or one under it, may see its team.
func (t *team) blind(f *ssa.Func, mayLock bool) error {
	for _, s := range t.under(func(s survey) []*ssa.Func { return s.leads }, f) {
		switch {
		case s.sees != nil:
			return s.sees
		case s.lock != nil && !mayLock:
			return finding.New("it has a critical section", finding.Line(s.lock, "entered here"), ", in which threads may wait for each other")
		}
	}
	return nil
}

// under surveys some functions, and those that next leads to.
func (t *team) under(next func(survey) []*ssa.Func, roots ...*ssa.Func) []survey {
	of := func(f *ssa.Func) survey { return seq.Memo(t.surveys, f, func() survey { return surveyOf(f) }) }
	return seq.Map(flood.From(func(f *ssa.Func) []*ssa.Func { return next(of(f)) }, roots...), of)
}

// waiter returns an instruction that mayWait, which is in itself or lies in its callees, or nil.
func (t *team) waiter(in *ssa.Instr) *ssa.Instr {
	if mayWait(in) {
		return in
	}
	for _, s := range t.under(func(s survey) []*ssa.Func { return s.passing }, leadsFrom(in)...) {
		if s.waits != nil {
			return s.waits
		}
	}
	return nil
}

// mayWait reports whether an instruction can tell a thread that another has got somewhere.
func mayWait(in *ssa.Instr) bool {
	if in.Op == ssa.OpAtomicRMW && len(in.Uses()) == 0 && !in.Atomic.Orders() {
		return false
	}
	return in.Atomic != nil || in.Flags.Has(ssa.Volatile) || in.Call != nil && (libc.Called(in).Has(libc.IO) || entryPoint(in) == critical)
}

// leadsFrom lists the program's own functions that an instruction may run.
func leadsFrom(in *ssa.Instr) (list []*ssa.Func) {
	in.VisitSymbols(func(symbol ssa.Value) {
		if named, ok := symbol.(*ssa.Func); ok && !named.IsDeclaration() && !isLibrary(in) {
			list = append(list, named)
		}
	})
	return list
}

func surveyOf(f *ssa.Func) (s survey) {
	failing := failingBlocks(f)
	for in := range f.Instrs() {
		fails := failing[in.Block()]
		if s.sees = sees(in, fails); s.sees != nil {
			return s
		}
		if entryPoint(in) == critical {
			s.lock = in
		}
		if !fails && mayWait(in) {
			s.waits = in
		}
		for _, named := range leadsFrom(in) {
			if s.leads = seq.Add(s.leads, named); !fails {
				s.passing = seq.Add(s.passing, named)
			}
		}
	}
	return s
}

// failingBlocks finds those that lead straight to the end of the program, or to an exception that leaves the function.
func failingBlocks(f *ssa.Func) map[*ssa.Block]bool {
	failing := map[*ssa.Block]bool{}
	for _, b := range slices.Backward(f.ReversePostorder()) { // the target of a back edge comes later, and so does not fail
		failing[b] = b.Terminator().Op != ssa.OpRet && !slices.ContainsFunc(b.Succs(), func(next *ssa.Block) bool { return !failing[next] })
	}
	return failing
}

// isLibrary reports whether a call is of the C library, and not back into the program.
func isLibrary(in *ssa.Instr) bool {
	if in.Call == nil {
		return false
	}
	row := libc.Called(in)
	return row.Name != "" && !row.Has(libc.Thread|libc.Unlisted|libc.Forks) &&
		!slices.Contains(row.Params, libc.Compare) && !slices.Contains(row.Params, libc.Start)
}

// sees returns the reason why an instruction may. What is called on the way to a failure need not be known.
func sees(in *ssa.Instr, fails bool) (err error) {
	in.VisitSymbols(func(symbol ssa.Value) {
		if g, ok := symbol.(*ssa.Global); ok && g.ThreadLocal != "" {
			err = finding.New("each thread has its own ", srcname.Of(g, "copy of a variable"), finding.Line(in, "used here"))
		}
	})
	if err != nil || in.Call == nil {
		return err
	}
	callee, line := in.CalledFunc(), finding.Line(in, "called here")
	switch name := entryPoint(in); {
	case name == critical, name == endCritical, name == threadNumber:
	case name != "":
		return finding.New("it has ", construct(name), finding.Line(in, "it is here"))
	case in.CallsAssembly():
		return finding.New("the assembly", finding.Line(in, "it is here"), " may ask which thread runs it")
	case callee == nil:
		return finding.New("the call through a pointer", line, " may ask which thread runs it")
	case callee.IsIntrinsic(), callee.Name == "omp_get_wtime", isLibrary(in):
	case strings.HasPrefix(callee.Name, "omp_"), libc.Called(in).Has(libc.Thread):
		return finding.New("it calls ", callee.Name, line, ", and so depends on its threads")
	case strings.Contains(callee.Name, "longjmp"), !fails && (callee.IsDeclaration() || callee.Module().Interposable(&callee.Symbol)):
		return finding.New("it calls ", srcname.Callee(in), line, ", which weft cannot see, and which may ask which thread runs it")
	}
	return nil
}

// construct names what an entry point is for.
func construct(name string) string {
	for _, known := range [][2]string{
		{"fork", "a nested region"}, {"push_", "a nested region"}, {serialized, "a nested region"}, {"ordered", "an ordered construct"},
		{"doacross", "an ordered construct"}, {"deps", "tasks with dependences"}, {"taskred", "a reduction over tasks"},
		{"task_reduction", "a reduction over tasks"}, {"cancel", "cancellation"}, {"flush", "a flush"}, {"copyprivate", "a copyprivate clause"},
		{"threadprivate", "a threadprivate variable"}, {"masked", "a masked construct with a filter"},
		{"task", "a task that is reached through a pointer"},
	} {
		if strings.Contains(name, known[0]) {
			return known[1]
		}
	}
	if slices.Contains([]string{staticInit, dispatchInit, barrier, single, master}, name) {
		return "a worksharing construct or a barrier in a function of its own"
	}
	return "a construct that needs " + prefix + name
}
