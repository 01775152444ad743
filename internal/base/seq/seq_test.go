package seq

import (
	"slices"
	"strconv"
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

func TestLists(t *testing.T) {
	if got := Flat([]int{1, 2}, func(n int) []int { return []int{n, -n} }); !slices.Equal(got, []int{1, -1, 2, -2}) {
		t.Errorf("Flat gives %v", got)
	}
	if got := Map(nil, strconv.Itoa); got != nil {
		t.Errorf("Map gives %v for nothing", got)
	}
	if got := Union([]digit{1, 11, 2}, []digit{22, 3}); !slices.Equal(got, []digit{1, 2, 3}) {
		t.Errorf("Union gives %v", got)
	}
	stack := Add(Add([]int{1}, 2), 1)
	if top := Pop(&stack); top != 2 || len(stack) != 1 {
		t.Errorf("Pop gives %d and leaves %v", top, stack)
	}
}

// A digit is a number of which only the last place counts.
type digit int

func (d digit) Equal(other digit) bool { return d%10 == other%10 }
