package depend

import (
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/ssa"
)

// A Probe notes, at the end of a block, the addresses of an access in the hull that it is counted in. Where the
// access walks evenly through inner loops, one probe before those stands for all their iterations:
//
//	for (k = 0; k < m; k++) s += row[i][k];   →   if (m > 0) note(&row[i][0], &row[i][m]);
type Probe struct {
	*Access
	Hull int
	At   *ssa.Block

	// Over is the outermost of those loops, whose preheader is At. If it is nil, the Range counts
	// from the address of the access.
	Over *loops.Loop
	// Range holds the addresses, if nothing in Runs is negative. Each of those can be computed once the ones before it hold.
	Range
	Runs []scev.Poly
	// Again lists what the probe must compute of the instructions in Over.
	Again []*ssa.Instr
}

// Atoms lists those that a probe over loops needs, also within other atoms.
func (p *Probe) Atoms() (atoms []*scev.Atom) {
	for _, poly := range append([]scev.Poly{p.Lo, p.Hi}, p.Runs...) {
		poly.Mentions(func(a *scev.Atom) bool {
			if !slices.Contains(atoms, a) {
				atoms = append(atoms, a)
			}
			return false
		})
	}
	return atoms
}

// lifted returns a probe over as many inner loops as can be, and whether there is any. stable tells the loads that
// read the same throughout an iteration of l.
func (l *Loop) lifted(a *Access, stable func(load *ssa.Instr) bool) (Probe, bool) {
	for _, over := range l.Scope.LoopsAround(a.Instr.Block())[1:] {
		if p, ok := l.liftedOver(a, over, stable); ok {
			return p, true
		}
	}
	return Probe{Access: a, At: a.Instr.Block(), Range: Range{Hi: a.Size}}, false
}

func (l *Loop) liftedOver(a *Access, over *loops.Loop, stable func(*ssa.Instr) bool) (Probe, bool) {
	s, p := l.Scope, Probe{Access: a, Over: over, At: over.Preheader()}
	if _, fixed := a.Size.Const(); a.Anywhere || !fixed || p.At == nil {
		return p, false
	}
	offset, at := a.Number(), a.Instr.Block()
	p.Hi = a.Size
	for _, inner := range slices.Backward(s.LoopsAround(at)) {
		if !over.Encloses(inner) {
			break
		}
		count := s.Count(inner)
		stride, rest := offset.Split(s.Counter(inner))
		if count == nil || !stride.Invariant() {
			return p, false
		}
		last := s.Max(count.Trips, scev.Poly{})
		if s.AfterTest(count, at) {
			last = count.Trips.Plus(-1)
			p.Runs = slices.Insert(p.Runs, 0, last)
		}
		p.Lo, p.Hi = p.Lo.Add(s.Min(stride, scev.Poly{}).Mul(last)), p.Hi.Add(s.Max(stride, scev.Poly{}).Mul(last))
		offset, at = rest, inner.Header
	}
	p.Lo, p.Hi, p.Runs = p.Lo.Add(offset), p.Hi.Add(offset), slices.DeleteFunc(p.Runs, scev.Poly.NonNegative)
	for _, atom := range p.Atoms() {
		if atom.Kind == scev.Counter && (over.Encloses(atom.Loop) || !atom.Loop.Encloses(over)) ||
			atom.Kind == scev.Varying && !l.steady(&p, atom.Value, stable) {
			return p, false
		}
	}
	return p, p.Lo.Valid() && p.Hi.Valid() && l.Assume(a.Needs...)
}

// addProbe widens an earlier probe in place of adding one, if that has always run and is of an address close by.
func (l *Loop) addProbe(probes []Probe, p Probe) []Probe {
	const near = 256
	innermost := loops.Of(l.Header.Func()).Innermost
	for i, old := range probes {
		if old.Hull != p.Hull || old.Over != p.Over || innermost(old.At) != innermost(p.At) || !l.Scope.Dominates(old.At, p.At) ||
			!slices.EqualFunc(old.Runs, p.Runs, scev.Poly.Equal) || !l.Assumed(slices.Concat(old.Needs, p.Needs)...) {
			continue
		}
		lo, hi := p.Lo, p.Hi
		if p.Over == nil {
			if old.At != old.Instr.Block() && old.Instr.Block() != p.Instr.Block() { // its address may be poison
				continue
			}
			gap := p.Number().Sub(old.Number())
			lo, hi = lo.Add(gap), hi.Add(gap)
		}
		below, okLo := lo.Sub(old.Lo).Const()
		above, okHi := hi.Sub(old.Hi).Const()
		if okLo && okHi && (below >= 0 && above <= 0 || old.Instr.Block() == p.Instr.Block() || max(-below, above) <= near) {
			probes[i].Range = Range{old.Lo.Plus(min(below, 0)), old.Hi.Plus(max(above, 0))}
			return probes
		}
	}
	return append(probes, p)
}

// steady reports whether a value can be had at the probe, and adds to Again what that takes.
func (l *Loop) steady(p *Probe, v ssa.Value, stable func(*ssa.Instr) bool) bool {
	const most = 32
	in, _ := v.(*ssa.Instr)
	switch {
	case !l.Defines(v), slices.Contains(p.Again, in):
		return true
	case !p.Over.Defines(v):
		return l.Scope.Dominates(in.Block(), p.At)
	case len(p.Again) == most:
		return false
	case in.Op == ssa.OpLoad:
		if !stable(in) || !l.sureToRun(p, in.Block()) {
			return false
		}
	case !isArithmetic(in) || in.Op == ssa.OpFreeze || in.Op.MayTrap():
		return false
	}
	p.Again = append(p.Again, in)
	return !slices.ContainsFunc(in.Args(), func(arg ssa.Value) bool { return !l.steady(p, arg, stable) })
}

// sureToRun reports whether a block that leads to the access runs, once the Runs of the loops around it hold.
func (l *Loop) sureToRun(p *Probe, b *ssa.Block) bool {
	if !l.Scope.Dominates(b, p.Instr.Block()) {
		return false
	}
	for _, inner := range slices.Backward(l.Scope.LoopsAround(b)) {
		if !p.Over.Encloses(inner) {
			break
		}
		if !inner.Contains(p.Instr.Block()) || !l.Scope.Dominates(b, inner.Latch()) {
			return false
		}
		b = inner.Header
	}
	return true
}

func isArithmetic(in *ssa.Instr) bool {
	return in.Op.IsPure() && in.Op != ssa.OpPhi && !alias.Rounds(in)
}

// A path tells by which chain of pointers an access is reached. Accesses with equal ones, such as
// a[i-1][j] and a[i+1][j], most likely go to the same array, and can share a hull.
func (l *Loop) path(a *Access) string {
	const deepest = 6
	base, steps := a.Base, ""
	for range deepest {
		load, ok := base.Value.(*ssa.Instr)
		if !ok || base.Invariant() || load.Op != ssa.OpLoad || load.Address().Type() != ssa.Ptr {
			break
		}
		base, steps = plainAccess(l.Scope, load).Base, steps+fmt.Sprintf(" %p", load.Meta.Get("tbaa"))
	}
	return base.Poly().String() + steps
}
