package scev

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// The run-time checks are made of invariant values, so those are computed before any check has
// passed. What may fault therefore counts as invariant only if the original is sure to run it with
// the very same operands, even when the checks would fail, or if it is a load whose address is tested.

// IsInvariant reports whether v can be computed once, before the scope. If that takes loads from
// inside, they are presumed not to be overwritten, until the caller has checked them: see Seal.
func (s *Scope) IsInvariant(v ssa.Value) bool {
	if !s.Defines(v) {
		return true
	}
	in := v.(*ssa.Instr)
	if known, ok := s.invariant[in]; ok {
		return known
	}
	s.invariant[in] = false
	candidate := in.Op.IsPure() || in.Op == ssa.OpLoad && in.IsPlainAccess() || isMinMax(in)
	s.invariant[in] = candidate && !slices.ContainsFunc(in.Args(), func(arg ssa.Value) bool { return !s.IsInvariant(arg) }) && s.movable(in)
	return s.invariant[in]
}

// IsEarly reports whether some result of the scope presumes in invariant, and it is a load or has a
// Precondition.
func (s *Scope) IsEarly(in *ssa.Instr) bool {
	return s.invariant[in] && (in.Op == ssa.OpLoad || len(s.early[in]) > 0)
}

// Presumed lists the loads that some result of the scope presumes invariant.
func (s *Scope) Presumed() []*ssa.Instr {
	return seq.Filter(ssa.InstrsOf(s.Blocks), func(in *ssa.Instr) bool { return in.Op == ssa.OpLoad && s.invariant[in] })
}

// Seal puts each presumed load to check, whose questions may presume more, and returns the first error.
// If there is none, the scope is cautious from then on. So whoever asks later, as a cost model does,
// cannot add a presumption that nothing has checked.
func (s *Scope) Seal(check func(load *ssa.Instr) error) error {
	checked := map[*ssa.Instr]bool{}
	for presumed := s.Presumed(); len(checked) < len(presumed); presumed = s.Presumed() {
		for _, load := range presumed {
			if checked[load] {
				continue
			}
			checked[load] = true
			if err := check(load); err != nil {
				return err
			}
		}
	}
	s.cautious = true
	return nil
}

// Sealed reports whether all that the scope presumes, and will presume, has been checked.
func (s *Scope) Sealed() bool { return s.cautious }

// Precondition returns what must not be negative for it to be safe to run an invariant instruction
// before the scope.
func (s *Scope) Precondition(in *ssa.Instr) []Poly { return s.early[in] }

func (s *Scope) movable(in *ssa.Instr) bool {
	switch {
	case in.Op == ssa.OpLoad:
		if s.cautious || s.surelyOverwritten(in) {
			return false
		}
		if twin := s.twinOf(in); twin != nil {
			s.twins[in], s.early[in], s.tested[in] = twin, s.early[twin], s.tested[twin]
			return true
		}
		if s.Alias.Dereferenceable(in.Address(), s.layout.StoreSize(in.Type()), in.Align) {
			return true
		}
	case in.Type().Scalar().IsFloat(), in.Op == ssa.OpFPToSI, in.Op == ssa.OpFPToUI, in.Op == ssa.OpFCmp:
		// It may raise a flag, so it runs early only if it would have run.
	case !in.Op.MayTrap():
		return true
	case !in.Type().IsInt():
		return false
	default:
		if by, ok := in.Arg(1).(ssa.Int); ok && by.Int64() > 0 {
			return true
		}
	}
	if s.cautious {
		return false
	}
	alike := []*ssa.Instr{in}
	conditions, ok := s.Unavoidable(in.Block())
	if !ok && in.Op == ssa.OpLoad && in.Type().IsPtr() { // each arm of a branch may load the pointer to a row for itself
		if alike = s.loadsLike(in); len(alike) > 1 {
			conditions, ok = s.Unavoidable(seq.Map(alike, (*ssa.Instr).Block)...)
		}
		if !ok && s.pastBorders {
			conditions, ok = s.loadedPastBorder(alike)
		}
	}
	if ok && !slices.ContainsFunc(alike, s.restsOnStaleLoad) {
		s.early[in] = conditions
		return true
	}
	const word = 8
	testable := in.Op == ssa.OpLoad && in.Address().Type() == ssa.Ptr && s.layout.Sized(in.Type()) && s.layout.StoreSize(in.Type()) <= word
	s.balked = s.balked || testable && !s.bold && !in.Type().IsFloat()
	s.tested[in] = testable && s.bold
	return s.tested[in]
}

// Bold lets a new scope presume invariant the loads that the original may never come to. Those are Tested.
func (s *Scope) Bold() *Scope {
	s.bold = true
	return s
}

// Balked reports whether a Bold scope would have found more pointers or integers invariant.
func (s *Scope) Balked() bool { return s.balked }

// Tested reports whether an invariant load needs a test that its address can be read. If it cannot, any value will do.
func (s *Scope) Tested(in *ssa.Instr) bool { return s.tested[in] }

// restsOnTest reports whether an invariant polynomial takes such a test.
func (s *Scope) restsOnTest(p Poly) bool {
	sources := func(v ssa.Value) []ssa.Value {
		if !s.Defines(v) {
			return nil
		}
		return v.(*ssa.Instr).Args()
	}
	tested := func(v ssa.Value) bool { return s.Defines(v) && s.tested[v.(*ssa.Instr)] }
	return s.bold && p.Mentions(func(a *Atom) bool {
		return a.Kind == Param && slices.ContainsFunc(flood.From(sources, a.Value), tested)
	})
}

// twinOf returns an earlier invariant load that reads the same place, as code has that stores bytes
// between two uses of image->width.
func (s *Scope) twinOf(load *ssa.Instr) *ssa.Instr {
	for in := range ssa.InstrsOf(s.Blocks) {
		if in == load {
			return nil
		}
		if s.sameLoad(in, load) && s.IsInvariant(in) {
			return in
		}
	}
	return nil
}

// loadsLike lists the loads of the same place in the same innermost loop.
func (s *Scope) loadsLike(load *ssa.Instr) []*ssa.Instr {
	l := s.forest.Innermost(load.Block())
	if l == nil || !s.inside[l.Header] {
		return nil
	}
	return seq.Filter(l.Instrs(), func(in *ssa.Instr) bool { return s.sameLoad(in, load) && s.forest.Innermost(in.Block()) == l })
}

func (s *Scope) sameLoad(x, y *ssa.Instr) bool {
	if x.Op != ssa.OpLoad || y.Op != ssa.OpLoad || x.Type() != y.Type() {
		return false
	}
	p, i := s.Alias.Split(x.Address())
	q, j := s.Alias.Split(y.Address())
	return i == j && (p == q || s.Defines(p) && s.Defines(q) && s.sameLoad(p.(*ssa.Instr), q.(*ssa.Instr)))
}

// restsOnStaleLoad reports whether the operands of in, or the tests of the loops that lead to it, come
// from memory that the scope may write before it first reads it.
func (s *Scope) restsOnStaleLoad(in *ssa.Instr) bool {
	work := slices.Clone(in.Args())
	for _, l := range s.LoopsAround(in.Block()) {
		if test := s.exits(l)[0].From; !s.dom.Dominates(in.Block(), test) {
			work = append(work, test.Terminator())
		}
	}
	for _, exit := range s.exitsBefore(in.Block()) {
		work = append(work, exit.From.Terminator())
	}
	stale := false
	flood.From(func(v ssa.Value) []ssa.Value {
		if stale || !s.Defines(v) {
			return nil
		}
		source := v.(*ssa.Instr)
		stale = source.Op == ssa.OpLoad && s.writtenFirst(source)
		return source.Args()
	}, work...)
	return stale
}

// writtenFirst reports whether what a load reads may be written before the first time that it runs.
func (s *Scope) writtenFirst(load *ssa.Instr) bool {
	where, around := alias.LocationOf(load), s.LoopsAround(load.Block())
	seen := map[*ssa.Block]bool{load.Block(): true}
	for work := []*ssa.Block{load.Block()}; len(work) > 0; work = work[1:] {
		for in := range work[0].Instrs() {
			if in == load {
				break
			}
			if in.Op.MayWrite() && !marksOther(in, load, s.Alias) && s.Alias.ModRef(in, where)&callgraph.Mod != 0 {
				return true
			}
		}
		l := s.forest.Innermost(work[0])
		first := slices.Contains(around, l) && l.Header == work[0]
		for _, pred := range work[0].Preds() {
			if s.inside[pred] && !seen[pred] && (!first || !l.Contains(pred)) {
				seen[pred], work = true, append(work, pred)
			}
		}
	}
	return false
}

func (s *Scope) surelyOverwritten(load *ssa.Instr) bool {
	where := alias.LocationOf(load)
	for in := range ssa.InstrsOf(s.Blocks) {
		switch {
		case !in.Op.MayWrite(), marksOther(in, load, s.Alias):
		case in.Op == ssa.OpStore:
			if in.Address() == load.Address() || s.Alias.Alias(alias.LocationOf(in), where) == alias.Must {
				return true
			}
		case in.Calls("llvm.memcpy"), in.Calls("llvm.memset"), in.Calls("llvm.memmove"):
		case in.Call != nil && s.Alias.IsHopeful() && s.Alias.Calls().Appends(in) != nil: // its client knows what that writes
		case s.Alias.ModRef(in, where)&callgraph.Mod != 0:
			return true
		}
	}
	return false
}

// marksOther reports whether in starts or ends the life of a variable that a load does not name. An address
// from before the scope cannot lead to one that begins inside.
func marksOther(in, load *ssa.Instr, aa *alias.Analysis) bool {
	return in.LifetimeObject() != nil && !slices.Contains(aa.Objects(load.Address()), in.LifetimeObject())
}

// Unavoidable reports whether one of blocks, which lie in the same innermost loop, runs in each
// iteration of the loops around them, given that none of the invariant conditions is negative.
// An early exit that comes after them may still cut the run short.
func (s *Scope) Unavoidable(blocks ...*ssa.Block) (conditions []Poly, ok bool) {
	for _, exit := range seq.Flat(blocks, s.exitsBefore) {
		more, ok := s.Avoids(exit)
		if !ok {
			return nil, false
		}
		conditions = append(conditions, more...)
	}
	for _, l := range slices.Backward(s.LoopsAround(blocks[0])) {
		exits := s.exits(l)
		if len(exits) != 1 || s.bypass(l.Header, blocks, func(b *ssa.Block) bool { return b == l.Header }) {
			return nil, false
		}
		if !slices.ContainsFunc(blocks, func(b *ssa.Block) bool { return s.dom.Dominates(b, exits[0].From) }) {
			count := s.Count(l)
			if count == nil {
				return nil, false
			}
			more, ok := s.Require(append([]Need{{count.Trips.Plus(-1), l.Preheader()}}, count.Needs...))
			if !ok {
				return nil, false
			}
			conditions = append(conditions, more...)
		}
		blocks = []*ssa.Block{l.Header}
	}
	return conditions, !s.bypass(s.Blocks[0], blocks, func(b *ssa.Block) bool { return !s.inside[b] })
}

// bypass reports whether a path from start reaches an end without meeting one of blocks. Paths stay
// in the scope, and in start's loop if the end is its header.
func (s *Scope) bypass(start *ssa.Block, blocks []*ssa.Block, end func(*ssa.Block) bool) bool {
	loop, stops := s.forest.Innermost(start), func(b *ssa.Block) bool { return slices.Contains(blocks, b) }
	found := false
	flood.Until(func(b *ssa.Block) []*ssa.Block {
		found = found || slices.ContainsFunc(b.Succs(), end)
		return slices.DeleteFunc(slices.Clone(b.Succs()), func(succ *ssa.Block) bool { return found || end(start) && !loop.Contains(succ) })
	}, stops, start)
	return found
}
