package ssa

import "sync/atomic"

// Basis says what the result of an analysis is computed from, and so which changes outdate it.
type Basis uint8

// The bases.
const (
	ControlFlow  Basis = iota // the blocks and their terminators' opcodes and targets
	Instructions              // the whole body
	numBases
)

// An Analysis is a fact about functions, computed on demand and kept until its basis changes.
type Analysis[T any] struct {
	slot    int
	basis   Basis
	compute func(*Func) T
}

type cache struct {
	version [numBases]uint64
	results []cached // by Analysis.slot
}

type cached struct {
	version uint64
	result  any
}

var numAnalyses atomic.Int32

// NewAnalysis registers an analysis. It is meant for a package-level variable.
func NewAnalysis[T any](basis Basis, compute func(*Func) T) *Analysis[T] {
	return &Analysis[T]{slot: int(numAnalyses.Add(1)) - 1, basis: basis, compute: compute}
}

// Of returns the result for f as it is now. A result that the caller keeps is not updated.
func (a *Analysis[T]) Of(f *Func) T {
	c := &f.cache
	for len(c.results) <= a.slot {
		c.results = append(c.results, cached{})
	}
	if known := c.results[a.slot]; known.result == nil || known.version != c.version[a.basis] {
		result := a.compute(f)
		c.results[a.slot] = cached{c.version[a.basis], result}
	}
	return c.results[a.slot].result.(T)
}

// Changed outdates the analyses of the function's instructions. The mutators call it.
func (f *Func) Changed() { f.cache.version[Instructions]++ }

// Version is a number that grows whenever the function changes.
func (f *Func) Version() uint64 { return f.cache.version[Instructions] }

func (f *Func) changedCFG() {
	f.cache.version[ControlFlow]++
	f.Changed()
}
