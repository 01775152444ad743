package seq

import (
	"slices"
	"testing"
)

func TestSearches(t *testing.T) {
	odd := func(n int) bool { return n%2 == 1 }
	if got := Filter(slices.Values([]int{3, 2, 1}), odd); !slices.Equal(got, []int{3, 1}) {
		t.Errorf("Filter gives %v", got)
	}
	if !Any(slices.Values([]int{2, 3}), odd) || Any(slices.Values([]int{2, 4}), odd) {
		t.Error("Any is wrong")
	}
}
