package bisect

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft-compiler/weft/transform"
)

const functions = 100

// compile asks about sites as a manager does. Each function has a loop on line 2, which tile takes, or
// else spread, and then lower carries that out. It returns the sites that were admitted.
func compile(f Filter) (admitted []transform.Site) {
	admits := f.Admits()
	ask := func(s transform.Site) bool {
		ok := admits(s)
		if ok {
			admitted = append(admitted, s)
		}
		return ok
	}
	taken := map[string]bool{}
	for step, site := range []transform.Site{{Pass: "clean", Round: 1}, {Pass: "clean", Round: 2}, {Pass: "tile"}, {Pass: "spread"},
		{Pass: "lower"}, {Pass: transform.Restore}} {
		if site.Step, site.Whole = step, true; !ask(site) {
			continue
		}
		for i := range functions {
			s := site
			if s.Func, s.File, s.Line = fmt.Sprint("f", i), "src/my file.c", 1; s.Pass == transform.Restore && taken[s.Func] || !ask(s) {
				continue
			}
			if s.Whole, s.Line, s.Col = false, 2, 3; (s.Pass == "tile" || s.Pass == "spread") && !taken[s.Func] {
				taken[s.Func] = ask(s)
			}
		}
	}
	return admitted
}

// faulty is a trial that is wrong if all the sites of one of the faults are admitted, and f7 is not restored.
func faulty(trials *int, faults ...[]string) Trial {
	return func(f Filter) (bool, [][]transform.Site, error) {
		*trials++
		sites, names := compile(f), map[string]bool{}
		for _, s := range sites {
			names[Name(s)] = true
		}
		wrong := slices.ContainsFunc(faults, func(fault []string) bool {
			return !slices.ContainsFunc(fault, func(name string) bool { return !names[name] })
		})
		return !wrong || names["restore:f7:my_file.c:1"], [][]transform.Site{sites}, nil
	}
}

func TestSearch(t *testing.T) {
	const (
		clean1, clean2, lower = "clean.1:f7:my_file.c:1", "clean.2:f7:my_file.c:1", "lower:f7:my_file.c:1"
		tile, spread          = "tile:f7:my_file.c:2:3", "spread:f7:my_file.c:2:3"
	)
	for name, c := range map[string]struct {
		faults [][]string
		want   []string // for each culprit its name, and where its replay stops
	}{
		"a loop, and not its clean-up":           {[][]string{{clean1, tile}}, []string{tile, tile}},
		"clean-up, and not what made it be kept": {[][]string{{clean2}}, []string{clean2, clean2}},
		"a loop, and what carries it out":        {[][]string{{tile, lower}}, []string{tile, lower}},
		"two passes in turn":                     {[][]string{{tile}, {spread}}, []string{tile, tile, spread, spread}},
		"two loops together":                     {[][]string{{"tile:f1:my_file.c:2:3", tile}}, []string{tile, ""}},
	} {
		var trials int
		found, err := Search(faulty(&trials, c.faults...), io.Discard)
		var got []string
		for _, culprit := range found.Culprits {
			got = append(got, Name(culprit.Site), culprit.Replay.StopAt)
		}
		if diff := cmp.Diff(c.want, got); diff != "" || err != nil || !found.Cured || trials > 25 {
			t.Errorf("%s: %v, cured %v, after %d trials\n%s", name, err, found.Cured, trials, diff)
		}
	}
}

func TestSearchEnds(t *testing.T) {
	var faults [][]string
	for i := range functions {
		faults = append(faults, []string{fmt.Sprintf("tile:f%d:my_file.c:2:3", i)})
	}
	if found, err := Search(faulty(new(int), faults...), io.Discard); err != nil || found.Cured || len(found.Culprits) != maxCulprits {
		t.Errorf("with faults everywhere: %+v, %v", found, err)
	}
	if _, err := Search(faulty(new(int), nil), io.Discard); !errors.Is(err, ErrAlwaysWrong) {
		t.Errorf("with a test that always fails: %v", err)
	}
}

func TestOrderDoesNotDependOnScheduling(t *testing.T) {
	sites := compile(Filter{})
	var odd, even []transform.Site
	for _, s := range sites {
		if len(s.Func)%2 == 0 {
			even = append(even, s)
		} else {
			odd = append(odd, s)
		}
	}
	if diff := cmp.Diff(arrange([][]transform.Site{sites}), arrange([][]transform.Site{odd, sites, even})); diff != "" {
		t.Error(diff)
	}
}

func TestPatterns(t *testing.T) {
	site := transform.Site{Pass: "gvn", Round: 2, Func: "f", File: "a/b.c", Line: 12, Col: 3}
	for text, want := range map[string]bool{
		"gvn": true, "gvn.2": true, "all:f": true, "gvn:f:b.c:12": true, "gvn.2:f:b.c:12:3": true,
		"gvn.1": false, "licm": false, "gvn:g": false, "gvn:f:b.c:1": false, "gvn:f:b.c:12:4": false,
	} {
		if err := CheckPattern(text, []string{"gvn", "licm"}); err != nil || parse(text).matches(site) != want {
			t.Errorf("%s: %v, want a match: %v", text, err, want)
		}
	}
}
