package passpage

// Values without a name are numbered afresh in each dump, so one new instruction would make all that follow
// look changed. Lines are therefore paired without their numbers. The pairs that define values then say
// which old number became which new one, and a pair counts as changed if its operands do not agree.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/internal/base/seq"
)

// A line is one of the new text, or one that the old text alone has.
type line struct {
	Text string
	Mark string // added, removed, changed, or empty
	in   *version
}

var (
	numbered = lazy.Regexp(`%\d+\b|^\d+:`)
	hunk     = lazy.Regexp(`^@@ -(\d+)`)
)

// A version is the text of a function at one stage.
type version struct {
	stage int
	lines []string
	// origins gives a number the name that it has in all versions. One that is missing has always been itself.
	origins map[string]string
}

func (v *version) origin(number string) string { return cmp.Or(v.origins[number], number) }

// compare merges two versions, and finds the origins of the later one.
func compare(before, after *version) (lines []line) {
	pairs := pair(blurred(before.lines), blurred(after.lines))
	after.origins = map[string]string{}
	for i, j := range pairs {
		if number := defined(after.lines[i]); number != "" && j >= 0 {
			after.origins[number] = before.origin(defined(before.lines[j]))
		} else if number != "" {
			after.origins[number] = fmt.Sprint(after.stage, ".", number)
		}
	}
	var added []line
	next := 0 // the first old line that is yet to be accounted for
	closeGap := func(end int) {
		for ; next < end; next++ {
			lines = append(lines, line{before.lines[next], "removed", before})
		}
		lines, added = append(lines, added...), nil
	}
	for i, j := range pairs {
		if j < 0 {
			added = append(added, line{after.lines[i], "added", after})
			continue
		}
		closeGap(j)
		kept := line{after.lines[i], "", after}
		if !slices.Equal(before.operands(j), after.operands(i)) {
			kept.Mark = "changed"
		}
		lines, next = append(lines, kept), j+1
	}
	closeGap(len(before.lines))
	return lines
}

func (v *version) operands(line int) (origins []string) {
	return seq.Map(numbered().FindAllString(v.lines[line], -1), func(name string) string { return v.origin(digits(name)) })
}

func digits(name string) string { return strings.Trim(name, "%:") }

// defined returns the number of the value or block that a line defines, or "".
func defined(text string) string {
	text = strings.TrimSpace(text)
	if at := numbered().FindStringIndex(text); at != nil && at[0] == 0 {
		return digits(text[:at[1]])
	}
	return ""
}

func blurred(lines []string) []string {
	return seq.Map(lines, func(text string) string { return numbered().ReplaceAllString(text, "%\x00") + "\n" })
}

// pair returns, for each new line, the index of the old one that it is, or -1. The library anchors on
// lines that are unique, and more of them are so within each gap that it leaves.
func pair(before, after []string) []int {
	pairs := anchor(before, after)
	from, start := 0, 0
	for i := 0; i <= len(after); i++ {
		if i < len(after) && pairs[i] < 0 {
			continue
		}
		to := len(before)
		if i < len(after) {
			to = pairs[i]
		}
		if start < i && from < to && i-start < len(after) {
			for k, j := range pair(before[from:to], after[start:i]) {
				if j >= 0 {
					pairs[start+k] = from + j
				}
			}
		}
		from, start = to+1, i+1
	}
	return pairs
}

// anchor is one step of pair: it reads a unified diff.
func anchor(before, after []string) (pairs []int) {
	next := 0
	keep := func() { pairs, next = append(pairs, next), next+1 }
	_, hunks, _ := strings.Cut(string(diff.Diff("", []byte(strings.Join(before, "")), "", []byte(strings.Join(after, "")))), "+++ \n")
	for text := range strings.Lines(hunks) {
		switch text[0] {
		case '@':
			for first, _ := strconv.Atoi(hunk().FindStringSubmatch(text)[1]); next+1 < first; {
				keep()
			}
		case '+':
			pairs = append(pairs, -1)
		case '-':
			next++
		default:
			keep()
		}
	}
	for len(pairs) < len(after) {
		keep()
	}
	return pairs
}
