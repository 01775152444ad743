package bisect

// The search lists the sites of a wrong build. With none of them the result is right and with all it is
// wrong, so halving finds the site that tips it. Whole functions come first in the list, and then the
// single loops and calls, each kind in the order of the pipeline. So a loop is tried with all the clean-up
// that prepares it and all the passes that carry it out, and none of those is blamed in its place.
// Another pass may then make the same mistake, so the search goes on without that site until the result
// is right.

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/transform"
)

// A Trial builds and tests the program under a filter. It returns, for each module that it compiled,
// the sites that were admitted, in the order of asking.
type Trial func(Filter) (right bool, modules [][]transform.Site, err error)

// A Culprit is a site that turns a right result into a wrong one.
type Culprit struct {
	transform.Site
	// Trigger is the site of a later pass without which the harm does not show, or nil. Either may be at fault.
	Trigger *transform.Site
	// Replay is a filter that stops at the later of the two and gives a wrong result. It is not Active if
	// that site does harm only together with others of its pass, or only at times.
	Replay Filter
}

// Findings are what a search found.
type Findings struct {
	Culprits []Culprit
	// Cured says that the result is right without the culprits.
	Cured bool
}

// ErrAlwaysWrong says that no site is to blame.
var ErrAlwaysWrong = errors.New("the result is wrong even without weft's optional transforms")

// maxCulprits ends the search for a mistake that is made all over a program.
const maxCulprits = 8

// Search finds the sites that make the result wrong. Its last trial leaves out just the culprits.
func Search(try Trial, progress io.Writer) (found Findings, err error) {
	s := search{try: try, progress: progress}
	if right, _, err := s.run("with no transforms", Filter{Listed: true}); err != nil || !right {
		return found, cmp.Or(err, ErrAlwaysWrong)
	}
	for title := "with all transforms"; ; title = "with all other transforms" {
		right, modules, err := s.run(title, Filter{Skip: s.skip})
		if found.Cured = right; err != nil || right || len(s.skip) == maxCulprits {
			return found, err
		}
		culprit, err := s.blame(modules)
		if err != nil {
			return found, err
		}
		found.Culprits, s.skip = append(found.Culprits, culprit), slices.Concat(s.skip, []string{Name(culprit.Site)})
	}
}

type search struct {
	try      Trial
	progress io.Writer
	skip     []string // the culprits so far
	restored []string // the sites of the last step, in the wrong build at hand
}

func (s *search) run(title string, f Filter) (right bool, modules [][]transform.Site, err error) {
	if right, modules, err = s.try(f); err == nil {
		fmt.Fprintf(s.progress, "weft: bisect: %s: %s\n", title, map[bool]string{true: "right", false: "wrong"}[right])
	}
	return right, modules, err
}

// blame finds a culprit among the sites of a wrong build.
func (s *search) blame(modules [][]transform.Site) (c Culprit, err error) {
	var wholes, places []transform.Site
	s.restored = nil
	for _, site := range arrange(modules) {
		switch {
		case site.Pass == transform.Restore:
			s.restored = append(s.restored, Name(site))
		case site.Whole:
			wholes = append(wholes, site)
		default:
			places = append(places, site)
		}
	}
	sites := slices.Concat(wholes, places)
	if len(sites) == 0 {
		return c, errors.New("the result varies though the build does not; give a test that passes on every run of a right build")
	}
	i, err := s.halve(sites, 0, len(wholes))
	if err != nil {
		return c, err
	}
	c.Site = sites[i]
	fmt.Fprintln(s.progress, "weft: bisect: found", Name(c.Site))
	if c.Replay, err = s.replay(c.Site); err != nil || c.Replay.Active() || c.Whole {
		return c, err
	}
	return s.findTrigger(c, wholes, sites[len(wholes):i+1])
}

// findTrigger tries the passes that follow a culprit, which is the last of places.
func (s *search) findTrigger(c Culprit, wholes, places []transform.Site) (Culprit, error) {
	next, _ := slices.BinarySearchFunc(wholes, c.Step+1, func(site transform.Site, step int) int { return site.Step - step })
	sites, own := slices.Concat(wholes[:next], places, wholes[next:]), next+len(places)-1
	i, err := s.halve(sites, own, own+1)
	if err == nil && i > own {
		c.Trigger = &sites[i]
		c.Replay, err = s.replay(sites[i])
	}
	return c, err
}

// halve returns the index of the site that tips the result, given that the first good ones do not. It
// tries the first n before any other number.
func (s *search) halve(sites []transform.Site, good, n int) (int, error) {
	for bad := len(sites); bad-good > 1; n = (good + bad) / 2 {
		if n <= good || n >= bad {
			continue
		}
		switch right, _, err := s.run(fmt.Sprintf("with %d of %d sites", n, len(sites)), s.only(sites[:n])); {
		case err != nil:
			return 0, err
		case right:
			good = n
		default:
			bad = n
		}
	}
	return good, nil
}

// only restores the functions that the wrong build restored, and no others: the harm that clean-up has
// done must show, though the transform that made its function worth keeping is left out.
func (s *search) only(sites []transform.Site) Filter {
	return Filter{Only: slices.Concat(s.restored, seq.Map(sites, Name)), Listed: true}
}

func (s *search) replay(site transform.Site) (Filter, error) {
	f := Filter{Skip: s.skip, StopAt: Name(site)}
	if right, _, err := s.run("stopping there", f); right || err != nil {
		return Filter{}, err
	}
	return f, nil
}

// arrange lists each site once, by step, in an order that does not depend on how modules and functions
// were scheduled.
func arrange(modules [][]transform.Site) (sites []transform.Site) {
	type place struct {
		step int
		fn   string
	}
	type ranked struct {
		transform.Site
		name string
		turn int // among the sites of its place
	}
	order := func(a, b ranked) int {
		return cmp.Or(a.Step-b.Step, strings.Compare(a.Func, b.Func), a.turn-b.turn, strings.Compare(a.name, b.name), strings.Compare(a.File, b.File))
	}
	first := map[string]ranked{}
	for _, module := range modules {
		turns := map[place]int{}
		for _, site := range module {
			r := ranked{site, Name(site), turns[place{site.Step, site.Func}]}
			turns[place{site.Step, site.Func}]++
			if known, ok := first[r.name]; !ok || order(r, known) < 0 {
				first[r.name] = r
			}
		}
	}
	return seq.Map(slices.SortedFunc(maps.Values(first), order), func(r ranked) transform.Site { return r.Site })
}
