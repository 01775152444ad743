package depend

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// A Level is one loop of a nest, whose only variables are inductions.
type Level struct {
	*loops.Loop
	Count      *scev.Count
	Inductions []Induction
}

// Inner lists up to limit loops, each the only one in the last, whose iterations are independent as
// well once the Checks pass, to which it may add. Around each there are only reads, of nothing that
// is written. Histograms do not count, and scratch space must be that of each of these loops.
func (l *Loop) Inner(limit int) []Level {
	var levels []Level
	for outer := l.Loop; len(levels) < limit && len(outer.Children) == 1; outer = outer.Children[0] {
		before := l.mark()
		level, ok := l.level(outer.Children[0])
		if !ok || !l.onlyReadsAround(level.Loop) || !l.apartIn(level.Loop) {
			l.rewind(before)
			break
		}
		levels = append(levels, level)
	}
	return levels
}

func (l *Loop) level(inner *loops.Loop) (Level, bool) {
	level := Level{Loop: inner, Count: l.Scope.Count(inner)}
	if shape(inner, l.Scope.Alias, l.hopeful) != nil || level.Count == nil || level.Count.Exit.From != inner.Header ||
		len(level.Count.Exit.To.Preds()) > 1 || !level.Count.Trips.Known() || !l.Assume(level.Count.Needs...) || l.outlasts(inner) {
		return level, false
	}
	for in := range inner.Header.Instrs() {
		if in.Op != ssa.OpPhi {
			if !in.Op.IsTerminator() && !l.Scope.Alias.OnlyComputes(in) {
				return level, false
			}
			continue
		}
		if !scev.Analyzable(in.Type()) {
			return level, false
		}
		value := l.Scope.Wrapped(in, inner.Header)
		if !value.Number().Known() || !l.Assume(value.Needs...) {
			return level, false
		}
		level.Inductions = append(level.Inductions, Induction{in, value})
	}
	return level, true
}

// outlasts reports whether the loop goes on from an inner one by more than one way, or uses a value of it afterwards.
func (l *Loop) outlasts(inner *loops.Loop) bool {
	around := func(user *ssa.Instr) bool { return !inner.Defines(user) && (l.Defines(user) || !l.hopeful) }
	return len(seq.Keep(inner.Exits(), func(exit loops.Edge) bool { return l.Contains(exit.To) })) != 1 ||
		seq.Any(inner.Instrs(), func(in *ssa.Instr) bool { return slices.ContainsFunc(in.Users(), around) })
}

// Results lists the instructions of a loop that are used after it.
func Results(l *loops.Loop) []*ssa.Instr {
	return slices.DeleteFunc(slices.Collect(l.Instrs()), func(in *ssa.Instr) bool {
		return !slices.ContainsFunc(in.Uses(), func(u ssa.Use) bool { return !l.Defines(u.User) })
	})
}

func (l *Loop) onlyReadsAround(inner *loops.Loop) bool {
	return !seq.Any(l.Instrs(), func(in *ssa.Instr) bool {
		computes := in.Op == ssa.OpPhi || in.Op.IsTerminator() || l.Scope.Alias.OnlyComputes(in)
		return !inner.Defines(in) && (!computes || slices.Contains(l.Locals, in) || slices.ContainsFunc(in.Args(), l.isLocal))
	})
}

func (l *Loop) isLocal(v ssa.Value) bool {
	in, ok := v.(*ssa.Instr)
	return ok && slices.Contains(l.Locals, in)
}

func (l *Loop) apartIn(inner *loops.Loop) bool {
	for _, array := range l.Arrays {
		if at := slices.IndexFunc(l.Copies, func(c *Copy) bool { return c.Array == array }); at >= 0 {
			if l.Copies[at].Operator == nil && !l.isScratchIn(inner, array) {
				return false
			}
			continue
		}
		for _, w := range array.Accesses {
			for _, a := range array.Accesses {
				counter := l.Scope.Counter(inner)
				if !inner.Defines(a.Instr) {
					counter = nil
				}
				if w.Write && l.mayConflict(w, a) && !l.neverMeet(w, a, counter) {
					return false
				}
			}
		}
	}
	return true
}

func (l *Loop) isScratchIn(inner *loops.Loop, array *Array) bool {
	narrowed := *l
	narrowed.Loop = inner
	return !slices.ContainsFunc(array.Accesses, func(a *Access) bool { return !inner.Defines(a.Instr) }) && narrowed.scratch(array) != nil
}
