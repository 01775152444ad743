package explain

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A Filter chooses verdicts. Each list that is not empty must have a match.
type Filter struct {
	// Files are patterns for the end of a path, and Functions patterns for a name.
	Files, Functions []string
	// Lines are numbers, or ranges such as 10-40. A loop matches with any line of its statement.
	Lines []string
	// All keeps a report from folding any verdict.
	All bool
}

// Check reports a malformed pattern or range.
func (f Filter) Check() error {
	for _, pattern := range slices.Concat(f.Files, f.Functions) {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("'%s' is not a pattern: %w", pattern, err)
		}
	}
	for _, lines := range f.Lines {
		if first, last := lineRange(lines); first < 1 || last < first {
			return fmt.Errorf("'%s' is no line; give a number or a range, as in --line 10-40", lines)
		}
	}
	return nil
}

// lineRange gives 0 for what is no number.
func lineRange(text string) (first, last int) {
	from, to, isRange := strings.Cut(text, "-")
	if first, _ = strconv.Atoi(from); !isRange {
		return first, first
	}
	last, _ = strconv.Atoi(to)
	return first, last
}

func passes(wanted []string, matches func(string) bool) bool {
	return len(wanted) == 0 || slices.ContainsFunc(wanted, matches)
}

func (f Filter) admitsFile(file string) bool {
	return passes(f.Files, func(pattern string) bool {
		parts := strings.Split(absolute(file), "/")
		for i := range parts {
			if matched, _ := path.Match(path.Clean(pattern), strings.Join(parts[i:], "/")); matched {
				return true
			}
		}
		return false
	})
}

func (f Filter) admits(v Verdict) bool {
	return f.admitsFile(v.File) && passes(f.Functions, func(pattern string) bool {
		parts := strings.Split(pattern, "::") // a verdict names no class
		matched, _ := path.Match(parts[len(parts)-1], v.Function)
		return matched
	}) && passes(f.Lines, func(lines string) bool {
		first, last := lineRange(lines)
		return first <= max(v.Line, v.end.Line) && v.Line <= last
	})
}

// Narrow drops the verdicts that a checked filter does not admit. The others keep their ranks.
func (r *Report) Narrow(f Filter) error {
	narrowed := len(f.Files)+len(f.Functions)+len(f.Lines) > 0
	r.unfolded = f.All || len(f.Functions)+len(f.Lines) > 0
	r.Verdicts = slices.DeleteFunc(r.Verdicts, func(v Verdict) bool { return !f.admits(v) })
	r.files = slices.DeleteFunc(r.files, func(file string) bool {
		return narrowed && !slices.ContainsFunc(r.Verdicts, func(v Verdict) bool { return v.File == file })
	})
	if narrowed && len(r.Verdicts) == 0 {
		return fmt.Errorf("no loop, task or array matches %s", strings.Join(slices.Concat(f.Files, f.Functions, f.Lines), " and "))
	}
	return nil
}
