// Package seq has the searches and mappings that package slices lacks.
package seq

import (
	"iter"
	"slices"
)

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

// Find returns the first element that passes a test, or else the zero value.
func Find[T any](elements iter.Seq[T], test func(T) bool) (found T) {
	for e := range elements {
		if test(e) {
			return e
		}
	}
	return found
}

// Map lists what f gives for each element, in order. For none it returns nil.
func Map[T, U any](list []T, f func(T) U) []U {
	results := slices.Grow([]U(nil), len(list))
	for _, e := range list {
		results = append(results, f(e))
	}
	return results
}

// Set returns the set of a list's elements.
func Set[T comparable](list []T) map[T]bool {
	set := make(map[T]bool, len(list))
	for _, e := range list {
		set[e] = true
	}
	return set
}

// Add appends e to a list that does not have it yet.
func Add[T comparable](list []T, e T) []T {
	if slices.Contains(list, e) {
		return list
	}
	return append(list, e)
}

// Memo returns a table's value for a key, which it first computes if the table has none.
func Memo[K comparable, V any](table map[K]V, key K, compute func() V) V {
	v, known := table[key]
	if !known {
		v = compute()
		table[key] = v
	}
	return v
}

// Pop takes the last element off a stack.
func Pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}

// Keep is Filter for a list, which it leaves as it is.
func Keep[T any](list []T, test func(T) bool) []T { return Filter(slices.Values(list), test) }

// Flat joins the lists that f gives for the elements.
func Flat[T, U any](list []T, f func(T) []U) []U { return slices.Concat(Map(list, f)...) }

// Union joins lists, leaving out each element that equals an earlier one.
func Union[T interface{ Equal(T) bool }](lists ...[]T) (all []T) {
	for _, e := range slices.Concat(lists...) {
		if !slices.ContainsFunc(all, e.Equal) {
			all = append(all, e)
		}
	}
	return all
}

// Count returns the number of elements.
func Count[T any](elements iter.Seq[T]) (n int) {
	for range elements {
		n++
	}
	return n
}
