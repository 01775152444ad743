package passpage

// Values without a name are numbered afresh in each dump, so one new instruction would make all that follow
// look changed. Lines are therefore paired without their numbers. The pairs that define values then say
// which old number became which new one, and a pair counts as changed if its operands do not agree.

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// A line is one of the new text, or one that the old text alone has.
type line struct {
	Text string
	Mark string // added, removed, changed, or empty
}

var (
	numbered = regexp.MustCompile(`%\d+\b|^\d+:`)
	hunk     = regexp.MustCompile(`^@@ -(\d+)`)
)

func compare(before, after []string) (lines []line) {
	origin := pair(blurred(before), blurred(after))
	renamed := map[string]string{}
	for i, j := range origin {
		if j >= 0 && defined(before[j]) != "" {
			renamed[defined(before[j])] = defined(after[i])
		}
	}
	next := 0 // the first old line that is yet to be accounted for
	removeUpTo := func(end int) {
		for ; next < end; next++ {
			lines = append(lines, line{before[next], "removed"})
		}
	}
	for i := 0; i < len(after); i++ {
		kept := i
		for kept < len(after) && origin[kept] < 0 {
			kept++
		}
		if kept < len(after) {
			removeUpTo(origin[kept])
		} else {
			removeUpTo(len(before))
		}
		for ; i < kept; i++ {
			lines = append(lines, line{after[i], "added"})
		}
		if i < len(after) {
			lines, next = append(lines, line{after[i], mark(before[next], after[i], renamed)}), next+1
		}
	}
	removeUpTo(len(before))
	return lines
}

func mark(before, after string, renamed map[string]string) string {
	now := numbered.FindAllString(after, -1)
	for i, was := range numbered.FindAllString(before, -1) {
		if number, ok := renamed[digits(was)]; ok && number != digits(now[i]) || !ok && was != now[i] {
			return "changed"
		}
	}
	return ""
}

func digits(name string) string { return strings.Trim(name, "%:") }

// defined returns the number of the value or block that a line defines, or "".
func defined(text string) string {
	text = strings.TrimSpace(text)
	if at := numbered.FindStringIndex(text); at != nil && at[0] == 0 {
		return digits(text[:at[1]])
	}
	return ""
}

func blurred(lines []string) []string {
	keys := make([]string, len(lines))
	for i, text := range lines {
		keys[i] = numbered.ReplaceAllString(text, "%\x00") + "\n"
	}
	return keys
}

// pair returns, for each new line, the index of the old one that it is, or -1. The library anchors on
// lines that are unique, and more of them are so within each gap that it leaves.
func pair(before, after []string) []int {
	origin := anchor(before, after)
	from, start := 0, 0
	for i := 0; i <= len(after); i++ {
		if i < len(after) && origin[i] < 0 {
			continue
		}
		to := len(before)
		if i < len(after) {
			to = origin[i]
		}
		if start < i && from < to && i-start < len(after) {
			for k, j := range pair(before[from:to], after[start:i]) {
				if j >= 0 {
					origin[start+k] = from + j
				}
			}
		}
		from, start = to+1, i+1
	}
	return origin
}

// anchor is one step of pair: it reads a unified diff.
func anchor(before, after []string) (origin []int) {
	next := 0
	keep := func() { origin, next = append(origin, next), next+1 }
	_, hunks, _ := strings.Cut(string(diff.Diff("", []byte(strings.Join(before, "")), "", []byte(strings.Join(after, "")))), "+++ \n")
	for text := range strings.Lines(hunks) {
		switch text[0] {
		case '@':
			for first, _ := strconv.Atoi(hunk.FindStringSubmatch(text)[1]); next+1 < first; {
				keep()
			}
		case '+':
			origin = append(origin, -1)
		case '-':
			next++
		default:
			keep()
		}
	}
	for len(origin) < len(after) {
		keep()
	}
	return origin
}
