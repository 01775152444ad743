package passpage

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestNewNumbersAreNoChange(t *testing.T) {
	before := &version{lines: []string{"%1 = load %0", "%2 = add %1, 0", "%3 = mul %1, %1", "store %2", "ret %3"}}
	after := &version{lines: []string{"%1 = load %0", "%2 = mul %1, %1", "store %1", "%3 = call", "ret %2"}}
	var got []string
	for _, l := range compare(before, after) {
		got = append(got, strings.TrimSpace(l.Mark+" "+l.Text))
	}
	want := []string{"%1 = load %0", "removed %2 = add %1, 0", "%2 = mul %1, %1", "changed store %1", "added %3 = call", "ret %2"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if after.origin("2") != before.origin("3") || after.origin("3") == before.origin("3") {
		t.Errorf("the product did not keep its origin to itself: %v", after.origins)
	}
}

func TestBothVersionsCanBeReadFromTheMerge(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func() (lines []string) {
		for range random.IntN(40) {
			lines = append(lines, fmt.Sprint("line ", random.IntN(25)))
		}
		return lines
	}
	for range 500 {
		shared := text()
		before, after := slices.Concat(text(), shared, text()), slices.Concat(text(), shared, text())
		without := func(mark string) (lines []string) {
			for _, l := range compare(&version{lines: before}, &version{lines: after}) {
				if l.Mark != mark {
					lines = append(lines, l.Text)
				}
			}
			return lines
		}
		if !slices.Equal(without("added"), before) || !slices.Equal(without("removed"), after) {
			t.Fatalf("from %q to %q", before, after)
		}
	}
}
