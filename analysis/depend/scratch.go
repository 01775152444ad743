package depend

// An array is scratch space if each iteration reads only what it is sure to have written itself. What a store has
// written by then is a box, with one side for each loop that has run, or for the part of a loop that lies behind:
//
//	t[0] = b[0];                                    t[0]
//	for (k = 1; k < m; k++) t[k] = f(t[k - 1]);     t[1..k) inside the loop, and t[1..m) after it

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// A box is the bytes of Range, repeated along each of its sides, given needs.
type box struct {
	Range
	sides []side // the outermost first
	needs []scev.Need
}

type side struct{ stride, length scev.Poly }

// scratch returns nil for an array that is not.
func (l *Loop) scratch(array *Array) *Copy {
	const mostWrites = 24
	writes := seq.Keep(array.Accesses, isWrite)
	whole, ok := l.extent(array.Accesses)
	if !ok || len(writes) > mostWrites {
		return nil
	}
	filled := func(at *ssa.Instr) []box { return seq.Flat(writes, func(w *Access) []box { return l.boxes(w, at) }) }
	for _, a := range array.Accesses {
		if !a.Write && !l.covered(a, filled(a.Instr)) {
			return nil
		}
	}
	dead := l.unreadAfter(array.Base.Value)
	if !dead { // the last iteration must then overwrite all that any other wrote
		always := seq.Keep(filled(l.Latch().Terminator()), box.invariant)
		if slices.ContainsFunc(writes, func(w *Access) bool { return !l.covered(w, always) }) {
			return nil
		}
	}
	return &Copy{Array: array, Range: whole, Dead: dead}
}

func (b box) invariant() bool {
	return b.Lo.Invariant() && b.Hi.Invariant() && !slices.ContainsFunc(b.sides, func(s side) bool { return !s.length.Invariant() })
}

// boxes lists what a write has surely done in this iteration when another instruction runs.
func (l *Loop) boxes(w *Access, at *ssa.Instr) (boxes []box) {
	s, top := l.Scope, w.Instr.Block()
	b, done := box{Range: Range{w.Poly, w.Poly.Add(w.Size)}, needs: w.Needs}, runsBefore(w.Instr, at)
	for _, inner := range slices.Backward(s.LoopsAround(top)) {
		around := inner.Contains(at.Block())
		if around && done {
			boxes = append(boxes, b)
		}
		if inner == l.Loop || inner.Latch() == nil || !s.Dominates(top, inner.Latch()) {
			break
		}
		if behind, ok := l.sweep(b, inner, s.Counter(inner).Poly()); ok && around {
			boxes = append(boxes, behind)
		}
		count := s.Count(inner)
		if count == nil {
			break
		}
		length := count.Trips
		if !s.AfterTest(count, top) && s.Dominates(top, count.Exit.From) {
			length = s.Max(length, scev.Poly{}).Plus(1)
		}
		var ok bool
		if b, ok = l.sweep(b, inner, length); !ok {
			break
		}
		top, done = inner.Header, !around && s.Dominates(inner.Header, at.Block())
	}
	return boxes
}

// sweep returns what a box covers in so many iterations of a loop.
func (l *Loop) sweep(b box, inner *loops.Loop, length scev.Poly) (box, bool) {
	width := b.Hi.Sub(b.Lo)
	stride, start := b.Lo.Split(l.Scope.Counter(inner))
	changes := func(s side) bool { return scev.ChangesIn(s.length, inner) }
	if !stride.Invariant() || scev.ChangesIn(start, inner) || scev.ChangesIn(width, inner) || slices.ContainsFunc(b.sides, changes) {
		return b, false
	}
	if stride.Negative() {
		stride, start = stride.Neg(), start.Add(stride.Mul(length.Plus(-1)))
	}
	if len(b.sides) > 0 || !stride.Equal(width) {
		return box{Range{start, start.Add(width)}, append([]side{{stride, length}}, b.sides...), b.needs}, true
	}
	needs := append(slices.Clone(b.needs), scev.Need{Poly: width, At: inner.Header})
	return box{Range: Range{start, start.Add(width.Mul(length))}, needs: needs}, true
}

// covered makes sure that an access lies within a box, or within several that follow each other without a gap.
func (l *Loop) covered(a *Access, boxes []box) bool {
	var ways Clause
	for i, b := range boxes {
		used := map[int]bool{}
		for next := i; next >= 0 && !slices.ContainsFunc(ways, proven); {
			if next != i {
				b.Hi, b.needs = boxes[next].Hi, slices.Concat(b.needs, boxes[next].needs)
			}
			if conditions, ok := l.Scope.Require(b.holds(a)); ok {
				ways = append(ways, conditions)
			}
			used[next], next = true, -1
			for j, other := range boxes {
				if !used[j] && len(b.sides)+len(other.sides) == 0 && b.Hi.Equal(other.Lo) {
					next = j
					break
				}
			}
		}
	}
	return l.choose(ways)
}

// holds returns what it takes for an access to lie within the box.
func (b box) holds(a *Access) []scev.Need {
	needs, rest := slices.Concat(b.needs, a.Needs), a.Poly.Sub(b.Lo)
	need := func(p scev.Poly) { needs = append(needs, scev.Need{Poly: p, At: a.Instr.Block()}) }
	for _, s := range b.sides {
		var index scev.Poly
		if !s.stride.IsZero() {
			index = rest.Quotient(s.stride)
		}
		rest = rest.Sub(index.Mul(s.stride))
		need(index)
		need(s.length.Plus(-1).Sub(index))
	}
	need(rest)
	need(b.Hi.Sub(b.Lo).Sub(rest).Sub(a.Size))
	return needs
}

// unreadAfter reports whether a pointer is to an object of the function's own that nothing reads after the loop.
func (l *Loop) unreadAfter(object ssa.Value) bool {
	aa := l.Scope.Alias
	in, ok := object.(*ssa.Instr)
	if !ok || in.Op != ssa.OpAlloca && !aa.Calls().Fresh(in) || aa.Escapes(in) {
		return false
	}
	derived := func(pointer *ssa.Instr) []*ssa.Instr {
		return seq.Keep(pointer.Users(), func(user *ssa.Instr) bool { return user.Op == ssa.OpGEP })
	}
	later := seq.Set(flood.From((*ssa.Block).Succs, l.Header))
	return !slices.ContainsFunc(seq.Flat(flood.From(derived, in), (*ssa.Instr).Users), func(user *ssa.Instr) bool {
		writes := user.Op == ssa.OpStore || user.Calls("llvm.memset") || user.LifetimeObject() != nil || frees(user, aa)
		return !writes && user.Op != ssa.OpGEP && user.Op != ssa.OpICmp && (user.Op != ssa.OpLoad || !l.Defines(user) && later[user.Block()])
	})
}
