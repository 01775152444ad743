// Package bisect names the sites of transforms, selects among them, and searches for the one that
// makes a program's result wrong.
package bisect

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/transform"
)

// AnyPass matches every pass in a pattern.
const AnyPass = "all"

// awkward matches what a shell, make or a list of names would take for something else.
var awkward = lazy.Regexp(`[^\w.+-]`)

// Name spells a site as PASS[.ROUND]:FUNCTION:FILE:LINE:COLUMN, less the fields at the end that it
// lacks. The file has no folder, so that the name holds wherever the build runs.
func Name(s transform.Site) string { return strings.Join(fields(s), ":") }

func fields(s transform.Site) []string {
	list := []string{s.Pass}
	if s.Round > 0 {
		list[0] = fmt.Sprint(s.Pass, ".", s.Round)
	}
	if s.Func == "" {
		return list
	}
	if list = append(list, awkward().ReplaceAllString(s.Func, "_")); s.File == "" {
		return list
	}
	if list = append(list, awkward().ReplaceAllString(filepath.Base(s.File), "_"), fmt.Sprint(s.Line)); s.Whole {
		return list
	}
	return append(list, fmt.Sprint(s.Col))
}

// A pattern is the first fields of a name. Without a round, it stands for each.
type pattern []string

func parse(text string) pattern { return strings.Split(text, ":") }

var patternSyntax = lazy.Regexp(`^([^:.]+)(\.\d+)?(:[\w.+-]+(:[\w.+-]+(:\d+){0,2})?)?$`)

// CheckPattern reports what is wrong with a pattern.
func CheckPattern(text string, passes []string) error {
	match := patternSyntax().FindStringSubmatch(text)
	switch {
	case match == nil:
		return fmt.Errorf("'%s' is not a site; write PASS:FUNCTION:FILE:LINE:COLUMN, or its first fields", text)
	case match[1] != AnyPass && !slices.Contains(passes, match[1]):
		return fmt.Errorf("unknown pass %q in the site '%s'; weft opt --list names the passes", match[1], text)
	}
	return nil
}

// agrees reports whether the pattern and the site's name are the same in the first n fields.
func (p pattern) agrees(s transform.Site, n int) bool {
	name := fields(s)
	return n <= min(len(p), len(name)) && slices.Contains([]string{AnyPass, s.Pass, name[0]}, p[0]) && slices.Equal(p[1:n], name[1:n])
}

func (p pattern) matches(s transform.Site) bool { return p.agrees(s, len(p)) }

// leadsTo reports whether s is the whole module or function, which must be admitted for the sake of
// what the pattern matches in it.
func (p pattern) leadsTo(s transform.Site) bool {
	return s.Whole && (s.Func == "" || p.agrees(s, 2))
}

// A Filter selects sites. The zero value admits all.
type Filter struct {
	// Skip has patterns of the sites to leave out.
	Skip []string
	// StopAt is a pattern whose pass changes only what it matches, and is the last to run.
	StopAt string
	// Only, if Listed is set, has the names of the sites to admit.
	Only   []string
	Listed bool
}

// Active reports whether the filter might leave something out.
func (f Filter) Active() bool { return len(f.Skip) > 0 || f.StopAt != "" || f.Listed }

// Admits returns the filter as a transform.Manager takes it, for one run.
func (f Filter) Admits() func(transform.Site) bool {
	skip := seq.Map(f.Skip, parse)
	only := seq.Set(f.Only)
	inTime := f.untilStop()
	return func(s transform.Site) bool {
		return inTime(s) && (!f.Listed || only[Name(s)]) && !slices.ContainsFunc(skip, func(p pattern) bool { return p.matches(s) })
	}
}

// untilStop learns the last step from the site of its whole module, which is asked about alone, and first.
func (f Filter) untilStop() func(transform.Site) bool {
	stop, last := parse(f.StopAt), -1
	return func(s transform.Site) bool {
		if last < 0 && s.Func == "" && stop.agrees(s, 1) {
			last = s.Step
		}
		return last < 0 || s.Step == last && (stop.matches(s) || stop.leadsTo(s))
	}
}
