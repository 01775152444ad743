package scop

import (
	"slices"

	"github.com/weft-compiler/weft/ssa"
)

// take gives a statement a value: computed again if that gives the same, else saved for it.
func (s *Scop) take(st *Statement, v ssa.Value) {
	in, _ := v.(*ssa.Instr)
	switch {
	case !s.Scope.Defines(v) || st.seen[in]:
	case s.saved[in] == nil && (s.isArithmeticBeside(st, in) || s.repeatable(st, in, map[*ssa.Instr]bool{})):
		s.compute(st, in)
	default:
		if s.saved[in] == nil {
			s.saved[in] = &Variable{Type: in.Type()}
		}
		st.seen[in], st.Reads = true, append(st.Reads, Transfer{in, s.saved[in]})
	}
}

// isArithmeticBeside reports whether in only computes, and as often as the statement runs. Saving it
// would tie every iteration to the next, so it is better to save the operand that is at fault.
func (s *Scop) isArithmeticBeside(st *Statement, in *ssa.Instr) bool {
	computes := in.Op.IsPure() && in.Op != ssa.OpFreeze || in.Call != nil && !s.setsErrno(in)
	return computes && len(st.Loops) > 0 && slices.Equal(s.Scope.LoopsAround(in.Block()), st.Loops)
}

// compute makes a statement do what in does.
func (s *Scop) compute(st *Statement, in *ssa.Instr) {
	st.seen[in] = true
	switch {
	case s.variable[in] != nil:
		st.Reads = append(st.Reads, Transfer{in, s.variable[in]})
	case in.Op == ssa.OpPhi:
		value, _ := s.induction(in, st.at.Block())
		st.Formulas = append(st.Formulas, Formula{in, value})
	default:
		for _, operand := range s.Operands(in) {
			s.take(st, operand)
		}
		st.Prelude = append(st.Prelude, in)
		if a := s.accesses[in]; a != nil {
			st.Accesses = append(st.Accesses, a)
		}
	}
}

// Operands lists what it takes to repeat an instruction. A direct access needs only its base.
func (s *Scop) Operands(in *ssa.Instr) []ssa.Value {
	a := s.accesses[in]
	if a == nil || !a.Direct {
		return in.Args()
	}
	operands := slices.Clone(in.Args()[:len(in.Args())-1])
	if a.Row != nil {
		operands = append(operands, a.Base.Value)
	}
	return operands
}

// repeatable reports whether in, done again by a statement, gives the value that it last had.
func (s *Scop) repeatable(st *Statement, in *ssa.Instr, checked map[*ssa.Instr]bool) bool {
	if checked[in] || st.seen[in] || s.saved[in] != nil {
		return true
	}
	checked[in] = true
	switch {
	case s.variable[in] != nil:
		return !s.overwritten(in, st.at)
	case in.Op == ssa.OpPhi:
		_, ok := s.induction(in, st.at.Block())
		return ok
	case in.Op == ssa.OpFreeze, s.setsErrno(in):
		return false
	case in.Op == ssa.OpLoad && (!isPrefix(s.Scope.LoopsAround(in.Block()), st.Loops) || s.overwritten(in, st.at)):
		return false
	}
	return !slices.ContainsFunc(s.Operands(in), func(v ssa.Value) bool {
		return s.Scope.Defines(v) && !s.repeatable(st, v.(*ssa.Instr), checked)
	})
}

// overwritten reports whether the array that a load reads, or the variable of a phi, may be written
// between read and at, which it dominates.
func (s *Scop) overwritten(read, at *ssa.Instr) bool {
	access, variable := s.accesses[read], s.variable[read]
	if read == at || variable == nil && (access == nil || !s.Arrays[access.Array].Written()) {
		return false
	}
	visited := map[*ssa.Block]bool{}
	var back func(b *ssa.Block, from *ssa.Instr) bool
	back = func(b *ssa.Block, from *ssa.Instr) bool {
		for in := from; in != nil; in = in.Prev() {
			if in == read {
				return false
			}
			if w := s.accesses[in]; access != nil && w != nil && w.Write && w.Array == access.Array {
				return true
			}
		}
		return variable != nil && variable.writtenOnEntering(b) || slices.ContainsFunc(b.Preds(), func(pred *ssa.Block) bool {
			if visited[pred] {
				return false
			}
			visited[pred] = true
			return back(pred, pred.Terminator())
		})
	}
	return back(at.Block(), at.Prev())
}
