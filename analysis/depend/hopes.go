package depend

import (
	"errors"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

// An early exit, or a call through a pointer, need not keep a loop serial. A test before the loop may show that
// the exit is never taken, or that the pointer leads to a function that weft has seen.

const maxEarlyExits = 64

var errNoHope = errors.New("no test before it can rule out its early exits and its calls through pointers")

// hasHopes reports whether a loop has such obstacles.
func hasHopes(l *loops.Loop, aa *alias.Analysis) bool {
	exits := len(l.Exits())
	return exits > 1 && exits <= maxEarlyExits || exits == 1 && seq.Any(l.Instrs(), func(in *ssa.Instr) bool { return len(targets(in, aa)) > 0 })
}

func targets(in *ssa.Instr, aa *alias.Analysis) []*ssa.Func {
	if in.Call == nil {
		return nil
	}
	return aa.Calls().Targets(in)
}

// avoidExits makes sure that no early exit is taken, but for those that it leaves to a scan.
func (l *Loop) avoidExits() (unsure []loops.Edge, ok bool) {
	for _, exit := range l.Scope.EarlyExits() {
		branch := exit.From.Terminator()
		if l.isTemporary(branch) || stays(exit, l.isTemporary) {
			continue
		}
		if conditions, ok := l.Scope.Avoids(exit); ok {
			l.demand(conditions)
			l.Checks.avoidsExits = true
		} else if branch.Op == ssa.OpCondBr && Fails(exit) {
			unsure = append(unsure, exit)
		} else {
			return nil, false
		}
	}
	return unsure, true
}

// guardCalls makes sure that each indirect call reaches one of its targets.
func (l *Loop) guardCalls() bool {
	for in := range l.Instrs() {
		known := targets(in, l.Scope.Alias)
		if len(known) == 0 {
			continue
		}
		if !l.Scope.IsInvariant(in.Callee()) {
			return false
		}
		l.Checks.Others = slices.Insert(l.Checks.Others, 0, Check(knownCallee{in, known}))
	}
	return true
}

// knownCallee is the check that an invariant pointer leads to one of some functions. The runtime compares them,
// since LLVM would learn from a comparison what to inline, and might then round the callee differently.
type knownCallee struct {
	call    *ssa.Instr
	targets []*ssa.Func
}

func (k knownCallee) Condition() string {
	names := seq.Map(k.targets, srcname.Func)
	return "the function that it calls through a pointer is among " + finding.List(names)
}

func (k knownCallee) Require(g Guard) {
	words := seq.Map(k.targets, func(f *ssa.Func) ssa.Value { return f })
	g.Ask("weft_rt_among", words, ssa.ConstInt(ssa.I64, int64(len(words))), g.Invariant(k.call.Callee()))
}

// Sanitised reports whether a sanitiser watches the accesses of a function. It would report what is read in vain.
func Sanitised(f *ssa.Func) bool {
	return slices.ContainsFunc(f.Attrs, func(a ssa.Attr) bool { return strings.HasPrefix(a.Name, "sanitize_") })
}

// Hoping is Deferring for a caller that can also leave out the early exits which the checks rule out, make a call
// through a pointer from any thread, and test an address. If none of that helps, the reason is Deferring's.
func Hoping(loop *loops.Loop, aa *alias.Analysis, reassociate bool) (*Loop, error) {
	return hoping(loop, aa, reassociate, false)
}

// HopingOnDevice is Hoping for the threads of a kernel.
func HopingOnDevice(loop *loops.Loop, aa *alias.Analysis, reassociate bool) (*Loop, error) {
	return hoping(loop, aa, reassociate, true)
}

func hoping(loop *loops.Loop, aa *alias.Analysis, reassociate, onDevice bool) (*Loop, error) {
	attempt := func(bold bool) (*Loop, error) {
		l := &Loop{Loop: loop, reassociate: reassociate, mayDefer: true, inTasks: true, mayCoincide: true, onDevice: onDevice, bold: bold}
		known := aa
		if l.hopeful = hasHopes(loop, aa); l.hopeful {
			known = aa.Hopeful()
		}
		if !Sanitised(loop.Header.Func()) {
			l.findTemporaries(aa)
		}
		_, err := analyse(l, known)
		return l, err
	}
	l, err := attempt(false)
	if (err != nil || l.Inspection != nil) && l.Prover != nil && l.Scope.Balked() {
		if bolder, err := attempt(true); err == nil {
			return bolder, nil
		}
	}
	switch {
	case err == nil:
		return l, nil
	case l.hopeful && l.Prover != nil && l.Count != nil && !errors.Is(err, errNoHope): // the exits are not what stands in its way
	case l.hopeful:
		return Deferring(loop, aa, reassociate)
	}
	return nil, l.bestReason(err, aa)
}
