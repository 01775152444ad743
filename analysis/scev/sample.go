package scev

import (
	"math"
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
)

// A run-time test that holds only for empty loops, or for absurd sizes, is as good as false: the
// code behind it would never run. Such tests are recognised by trying them on ordinary values.
// This decides only whether a transform is attempted, never whether it is right.

const numSamples = 256

var ordinary = [...]float64{4, 5, 8, 12, 16, 30, 64, 100, 256, 1000, 4096, 1e5}

// sample returns the value of an invariant polynomial in the n-th assignment of its parameters.
func (p Poly) sample(n int) float64 {
	sum := 0.0
	for _, t := range p.terms {
		product := float64(t.Coef)
		for _, a := range t.Atoms {
			product *= a.sample(n)
		}
		sum += product
	}
	return sum
}

func (a *Atom) sample(n int) float64 {
	x, y := a.X.sample(n), a.Y.sample(n)
	switch a.Kind {
	case Div:
		return math.Floor(x / max(y, 1))
	case Mod:
		return x - math.Floor(x/max(y, 1))*max(y, 1)
	case Min:
		return min(x, y)
	case Max:
		return max(x, y)
	}
	hash := (uint64(a.id)*numSamples + uint64(n)) * 0x9e3779b97f4a7c15
	hash = (hash ^ hash>>29) * 0xbf58476d1ce4e5b9 >> 32
	if a.Value != nil && a.Value.Type().IsPtr() {
		return float64(hash%4096) * 0x1p36
	}
	if n < len(ordinary) { // first, all sizes equal
		hash = uint64(n)
	}
	return min(max(ordinary[hash%uint64(len(ordinary))], a.interval.Lo), a.interval.Hi)
}

func holdIn(conditions []Poly, n int) bool {
	return !slices.ContainsFunc(conditions, func(p Poly) bool { return !p.Valid() || p.sample(n) < 0 })
}

// Satisfiable reports whether, for some ordinary input, no condition is negative.
func Satisfiable(conditions ...Poly) bool {
	for n := range numSamples {
		if holdIn(conditions, n) {
			return true
		}
	}
	return false
}

// Likely is Satisfiable among the inputs that give the loops of the scope something to do.
func (s *Scope) Likely(conditions ...Poly) bool {
	left := s.busy
	for _, c := range conditions {
		if left = left.and(s.samplesOf(c)); left == (samples{}) {
			break
		}
	}
	return left != samples{}
}

// samples is a set of assignments, as bits.
type samples [numSamples / 64]uint64

func (x samples) and(y samples) samples {
	for i := range x {
		x[i] &= y[i]
	}
	return x
}

// samplesOf returns those in which a condition holds. Most conditions recur for many pairs of accesses.
func (s *Scope) samplesOf(condition Poly) samples {
	return seq.Memo(s.sampled, condition.String(), func() (set samples) {
		for n := range numSamples {
			if holdIn([]Poly{condition}, n) {
				set[n/64] |= 1 << (n % 64)
			}
		}
		return set
	})
}

func (s *Scope) busySamples() samples {
	const fewTrips = 3
	busy := s.samplesOf(Poly{})
	for _, l := range s.Loops() {
		if most, ok := s.MostTrips(l); ok {
			if left := busy.and(s.samplesOf(most.Plus(-fewTrips))); left != (samples{}) {
				busy = left
			}
		}
	}
	return busy
}
