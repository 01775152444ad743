// Package seq has the searches that package slices lacks.
package seq

import "iter"

// Any reports whether some element passes a test.
func Any[T any](elements iter.Seq[T], test func(T) bool) bool {
	for e := range elements {
		if test(e) {
			return true
		}
	}
	return false
}

// Filter lists the elements that pass a test.
func Filter[T any](elements iter.Seq[T], test func(T) bool) (passed []T) {
	for e := range elements {
		if test(e) {
			passed = append(passed, e)
		}
	}
	return passed
}
