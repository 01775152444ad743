package crossfile

// This file picks the loops that might run in parallel if the functions that they call in other files were known.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

func (s *surveyor) addWants(summary *Summary, f *ssa.Func) {
	for l := range loops.Of(f).All() {
		wanted := s.wantsOf(l)
		if len(wanted) > 0 && !slices.ContainsFunc(summary.Wants, func(known []Call) bool { return slices.Equal(known, wanted) }) {
			summary.Wants = append(summary.Wants, wanted)
		}
	}
}

func (s *surveyor) wantsOf(l *loops.Loop) []Call {
	if !mayBeCounted(l) || chasesPointer(l) {
		return nil
	}
	r := s.blocks(l.Blocks)
	if r.ordered || len(r.foreign) == 0 {
		return nil
	}
	shared := map[string]uint64{}
	for in := range l.Instrs() {
		callee := in.CalledFunc()
		if callee == nil {
			continue
		}
		shared[callee.Name] |= sharedArguments(l, in)
		if inner := s.known[callee]; inner != nil && inner.relinks&shared[callee.Name] != 0 {
			return nil
		}
	}
	slices.Sort(r.foreign)
	return seq.Map(r.foreign, func(name string) Call { return Call{name, shared[name]} })
}

func sharedArguments(l *loops.Loop, call *ssa.Instr) (bits uint64) {
	for i, arg := range call.CallArgs() {
		if base := fixedBase(call, arg); arg.Type().IsPtr() && !l.Defines(base) && ssa.Match(base, ssa.OpAlloca) == nil {
			bits |= 1 << i
		}
	}
	return bits
}

// chasesPointer reports whether an iteration reads through a pointer that the last one has found, or passes it on.
func chasesPointer(l *loops.Loop) bool {
	return seq.Any(l.Header.Phis(), func(phi *ssa.Instr) bool {
		return phi.Type().IsPtr() && !stepsEvenly(l, phi) && slices.ContainsFunc(phi.Users(), func(user *ssa.Instr) bool {
			return l.Defines(user) && (user.Op == ssa.OpLoad || user.Call != nil)
		})
	})
}

// mayBeCounted reports whether an exit tests a variable that steps evenly. Whether its bound is invariant cannot
// be told while the loop has unknown calls.
func mayBeCounted(l *loops.Loop) bool {
	return l.Latch() != nil && slices.ContainsFunc(l.Exits(), func(exit loops.Edge) bool {
		const depth = 5
		branch := exit.From.Terminator()
		return branch.Op == ssa.OpCondBr && followsCounter(l, branch.Arg(0), depth)
	})
}

// followsCounter reports whether arithmetic alone leads from a counter of the loop to v.
func followsCounter(l *loops.Loop, v ssa.Value, depth int) bool {
	in, ok := v.(*ssa.Instr)
	switch {
	case !ok || !l.Defines(in) || depth == 0:
		return false
	case in.Op == ssa.OpPhi:
		return in.Block() == l.Header && stepsEvenly(l, in)
	}
	return in.Op.IsPure() && slices.ContainsFunc(in.Args(), func(arg ssa.Value) bool { return followsCounter(l, arg, depth-1) })
}

func stepsEvenly(l *loops.Loop, phi *ssa.Instr) bool {
	next, ok := phi.ValueFrom(l.Latch()).(*ssa.Instr)
	if !ok || next.Op != ssa.OpAdd && next.Op != ssa.OpSub && next.Op != ssa.OpGEP {
		return false
	}
	return slices.Equal(seq.Keep(next.Args(), l.Defines), []ssa.Value{phi})
}
