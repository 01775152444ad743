package depend

import (
	"errors"
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// A Scatter is a loop that writes one array, and reads it only to update the same element. If its Checks pass, each
// of several threads may run the whole loop and make just the updates that fall in its own part of the array.
type Scatter struct {
	*Loop
	Array *Array
	// Range holds the updates. Only the balance of the parts depends on that.
	Range
	// Updates has, for each store, what depends on the element's old value, in order, and then the store.
	Updates [][]*ssa.Instr
	// Skippable are the inner loops that do nothing but such updates, the outer ones first.
	Skippable []Skippable
}

// A Skippable loop need not run where no probe finds anything in the thread's part.
type Skippable struct {
	*loops.Loop
	Probes []Probe
}

var errNoScatter = errors.New("it does more than update the elements of one array")

// Scattering analyses a loop in canonical form.
func Scattering(loop *loops.Loop, aa *alias.Analysis) (*Scatter, error) {
	if len(loop.Children) == 0 {
		return nil, errNoScatter
	}
	s := &Scatter{Loop: &Loop{Loop: loop, inTasks: true}}
	if err := s.begin(aa, Reorderable); err != nil {
		return nil, err
	}
	for phi := range loop.Header.Phis() {
		s.induces(phi)
	}
	shared, err := s.sharedAccesses()
	if err != nil {
		return nil, err
	}
	s.Arrays = Group(shared)
	written := seq.Keep(s.Arrays, (*Array).Written)
	if len(written) != 1 || !s.repeatable() {
		return nil, errNoScatter
	}
	var bounded bool
	if s.Array = written[0]; !s.copyable(s.Array) || !s.findUpdates() {
		return nil, errNoScatter
	}
	if s.Range, bounded = s.extent(s.Array.Accesses); !bounded {
		return nil, errNoScatter
	}
	for inner := range loop.Nest() {
		s.trySkipping(inner)
	}
	return s, s.Separate(s.Arrays)
}

// repeatable reports whether it does no harm that several threads run an iteration.
func (s *Scatter) repeatable() bool {
	var codes []string
	for in := range s.Instrs() {
		if managesScope(in, s.Loop.Loop) || in.Call != nil && s.Scope.Alias.Effects(in).Allocates {
			return false
		}
		if in.Call != nil && s.Scope.Alias.Effects(in).Errno {
			codes = seq.Add(codes, ErrorOf(in))
		}
	}
	return len(codes) <= 1 && !slices.Contains(codes, "")
}

func (s *Scatter) findUpdates() bool {
	size, _ := s.Array.Accesses[0].Size.Const()
	var pending []*ssa.Instr
	for _, a := range s.Array.Accesses {
		// Elements that overlap only in part could have two owners.
		if a.Instr.Call != nil || a.Location.Size != size || size == 0 || a.Poly.Content()%size != 0 || !s.Assume(a.Needs...) {
			return false
		}
		if !a.Write {
			if pending != nil {
				return false
			}
			pending = append([]*ssa.Instr{a.Instr}, s.computedFrom(a.Instr)...)
			continue
		}
		if pending == nil {
			pending = []*ssa.Instr{a.Instr}
		}
		steps := pending[:len(pending)-1]
		stray := func(in *ssa.Instr) bool {
			computes := in == pending[0] || in.Op.IsPure() && in.Op != ssa.OpPhi || in.HasCallAttr("speculatable")
			outside := func(user *ssa.Instr) bool { return !s.Defines(user) }
			return !computes || in.Block() != a.Instr.Block() || slices.ContainsFunc(in.Users(), outside)
		}
		if pending[len(steps)] != a.Instr || pending[0].Address() != a.Instr.Address() || slices.ContainsFunc(steps, stray) {
			return false
		}
		s.Updates, pending = append(s.Updates, pending), nil
	}
	return pending == nil
}

func (s *Scatter) trySkipping(inner *loops.Loop) {
	count := s.Scope.Count(inner)
	if inner == s.Loop.Loop || count == nil || len(count.Exit.To.Preds()) > 1 || count.Exit.To.First().Op == ssa.OpPhi || len(Results(inner)) > 0 {
		return
	}
	stable := func(load *ssa.Instr) bool { return !s.private(&Access{Location: alias.LocationOf(load)}) }
	skip := Skippable{Loop: inner}
	for in := range inner.Instrs() {
		i := slices.IndexFunc(s.Array.Accesses, func(a *Access) bool { return a.Instr == in && a.Write })
		if i < 0 {
			if in.Op == ssa.OpStore || in.Call != nil && s.Scope.Alias.Effects(in).Writes() {
				return
			}
			continue
		}
		probe, ok := s.liftedOver(s.Array.Accesses[i], inner, stable)
		if !ok {
			return
		}
		skip.Probes = s.addProbe(skip.Probes, probe)
	}
	if len(skip.Probes) > 0 {
		s.Skippable = append(s.Skippable, skip)
	}
}
