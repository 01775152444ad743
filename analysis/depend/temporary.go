package depend

// A container that the body declares takes its memory from operator new, which may throw, and which threads would
// contend for. The language lets a compiler leave such calls out. So each task gets room for the largest block
// before the loop starts, and uses that in every iteration. So does a block from malloc whose failure would end the program.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
)

// A Temporary is a call of operator new or malloc whose memory is no longer used when the call comes round again.
type Temporary struct {
	Call *ssa.Instr
	// Bytes bounds its size, unless that is left to the Scan.
	Bytes   scev.Poly
	Scanned bool
}

// findTemporaries also lists the Deletes of their memory.
func (l *Loop) findTemporaries(aa *alias.Analysis) {
	for in := range l.Instrs() {
		row := libc.Called(in)
		if (row.Has(libc.Replaceable) || row.Name == "malloc" && l.leavesIfNull(in)) && row.Does(libc.Allocates) && len(row.Params) == 1 &&
			aa.Effects(in).Other == 0 && !aa.Escapes(in) && !outlastsIteration(in) {
			l.Temporaries = append(l.Temporaries, &Temporary{Call: in})
		}
	}
	// A task's room must reach no other call that frees. Each temporary that is given up may leave such a call behind.
	for before := -1; before != len(l.Temporaries); {
		before = len(l.Temporaries)
		isOther := func(object ssa.Value) bool { return !l.isTemporary(object) }
		l.Deletes = seq.Filter(l.Instrs(), func(in *ssa.Instr) bool {
			row := libc.Called(in)
			return in.Op == ssa.OpCall && (row.Has(libc.Replaceable) || row.Name == "free") && row.Does(libc.Frees) &&
				!slices.ContainsFunc(aa.Objects(in.Arg(0)), isOther)
		})
		l.Temporaries = slices.DeleteFunc(l.Temporaries, func(t *Temporary) bool {
			return slices.ContainsFunc(derivedFrom(t.Call), func(p *ssa.Instr) bool {
				return slices.ContainsFunc(p.Users(), func(in *ssa.Instr) bool { return l.mayFreeOtherwise(in, aa) })
			})
		})
	}
}

// leavesIfNull reports whether a pointer takes part in the test of an early exit.
func (l *Loop) leavesIfNull(p *ssa.Instr) bool {
	allocated := func(v ssa.Value) bool {
		return ssa.Match(v, ssa.OpCall) != nil && libc.Called(v.(*ssa.Instr)).Name == "malloc"
	}
	return l.hopeful && slices.ContainsFunc(l.Exits(), func(exit loops.Edge) bool {
		return stays(exit, allocated) && slices.Contains(l.Sources(exit.From.Terminator().Arg(0)), p)
	})
}

// stays reports whether an exit is sure not to be taken, given which pointers are not null.
func stays(exit loops.Edge, valid func(ssa.Value) bool) bool {
	var valueOf func(v ssa.Value) ssa.Value
	valueOf = func(v ssa.Value) ssa.Value {
		switch in := ssa.Match(v, ssa.OpICmp, ssa.OpSelect); {
		case in == nil:
		case in.Op == ssa.OpSelect && valueOf(in.Arg(0)) == ssa.Value(ssa.True):
			return valueOf(in.Arg(1))
		case in.Op == ssa.OpSelect && valueOf(in.Arg(0)) == ssa.Value(ssa.False):
			return valueOf(in.Arg(2))
		case in.Op == ssa.OpICmp && in.Arg(1) == ssa.Zero(ssa.Ptr) && valid(in.Arg(0)) && (in.Pred == ssa.EQ || in.Pred == ssa.NE):
			return map[ssa.Predicate]ssa.Value{ssa.EQ: ssa.False, ssa.NE: ssa.True}[in.Pred]
		}
		return v
	}
	branch := exit.From.Terminator()
	if branch.Op != ssa.OpCondBr {
		return false
	}
	taken := slices.Index([]ssa.Value{ssa.True, ssa.False}, valueOf(branch.Arg(0)))
	return taken >= 0 && branch.Targets()[taken] != exit.To
}

func (l *Loop) mayFreeOtherwise(in *ssa.Instr, aa *alias.Analysis) bool {
	return in.Call != nil && l.Defines(in) && aa.Effects(in).Allocates && !slices.Contains(l.Deletes, in)
}

// derivedFrom lists a pointer, and all that are computed from it.
func derivedFrom(origin *ssa.Instr) []*ssa.Instr {
	return flood.From(func(p *ssa.Instr) []*ssa.Instr {
		return seq.Keep(p.Users(), func(user *ssa.Instr) bool { return slices.Contains(pointer.Bases(user), ssa.Value(p)) })
	}, origin)
}

// outlastsIteration reports whether a pointer may be carried round a loop that computes it.
func outlastsIteration(allocation *ssa.Instr) bool {
	forest := loops.Of(allocation.Block().Func())
	return slices.ContainsFunc(derivedFrom(allocation), func(p *ssa.Instr) bool {
		around := forest.Innermost(p.Block())
		stored := slices.ContainsFunc(p.Uses(), func(u ssa.Use) bool { return u.User.Op == ssa.OpStore && u.Index == 0 })
		return stored || p.Op == ssa.OpPhi && around != nil && around.Header == p.Block() && around.Defines(allocation)
	})
}

func (l *Loop) isTemporary(v ssa.Value) bool {
	return slices.ContainsFunc(l.Temporaries, func(t *Temporary) bool { return ssa.Value(t.Call) == v })
}

// isLeftOut reports whether the tasks do without a call.
func (l *Loop) isLeftOut(in *ssa.Instr) bool {
	return in.Call != nil && (l.isTemporary(in) || slices.Contains(l.Deletes, in) || slices.Contains(l.accounted, in))
}

// boundTemporaries finds how large each may be.
func (l *Loop) boundTemporaries() {
	for _, t := range l.Temporaries {
		size := l.Scope.Signed(t.Call.Arg(0), t.Call.Block())
		most := l.upper(size.Poly, t.Call.Block())
		needs := append(slices.Clone(size.Needs), scev.Need{Poly: size.Poly, At: t.Call.Block()})
		if t.Scanned = most == nil || !size.Poly.Known() || !l.Assume(needs...); !t.Scanned {
			t.Bytes = most.Poly
			l.demand(most.Given)
		}
		if libc.Called(t.Call).Has(libc.Replaceable) {
			l.Checks.Others = seq.Add(l.Checks.Others, Check(libraryNew{}))
		} else {
			askForHeap(l.Prover, allocation{t.Call})
		}
	}
}

// libraryNew is the check that nobody counts on the calls of operator new.
type libraryNew struct{}

func (libraryNew) Condition() string { return "the program has not replaced operator new" }

func (libraryNew) Require(g Guard) { g.Ask("weft_rt_library_new", nil) }
