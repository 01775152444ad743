package flood

import (
	"fmt"
	"testing"
)

func TestSearches(t *testing.T) {
	edges := [][]int{0: {1}, 1: {2, 3}, 2: {1}, 3: {3}, 4: {0, 3}}
	next := func(n int) []int { return edges[n] }
	for _, c := range []struct {
		got  any
		want string
	}{
		{From(next, 2), "[2 1 3]"},
		{Until(next, func(n int) bool { return n == 1 }, 0), "[0 1]"},
		{Components(next, []int{0, 1, 2, 3, 4}), "[[3] [1 2] [0] [4]]"},
	} {
		if got := fmt.Sprint(c.got); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
