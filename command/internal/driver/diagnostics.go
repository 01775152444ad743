package driver

// Each run of clang repeats what it has to say about the flags, and counts its own warnings. This file
// makes one report of them, as a single run would have given.

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/weft-compiler/weft/internal/base/lazy"
)

var (
	warningCount = lazy.Regexp(`(?m)^(\d+) warnings? generated\.\n`)
	warningLabel = lazy.Regexp(`(^|: |m)warning: `)
)

// joinDiagnostics returns what the two halves of a job printed, less the lines of the second that are
// in the first, or that the user was told earlier.
func joinDiagnostics(front, back, told []byte) (first, second []byte) {
	if len(back) == 0 {
		return front, nil
	}
	front, warnings := cutCount(front)
	back, more := cutCount(back)
	counted := warnings+more > 0 // some flags turn the count off
	known := slices.Collect(bytes.Lines(slices.Concat(told, front)))
	for line := range bytes.Lines(back) {
		if !slices.ContainsFunc(known, func(other []byte) bool { return bytes.Equal(line, other) }) {
			second = append(second, line...)
		} else if warningLabel().Match(line) {
			more--
		}
	}
	switch total := warnings + more; {
	case counted && total == 1:
		second = append(second, "1 warning generated.\n"...)
	case counted && total > 1:
		second = fmt.Appendf(second, "%d warnings generated.\n", total)
	}
	return front, second
}

// cutCount takes the line that counts the warnings out of a report.
func cutCount(report []byte) (rest []byte, warnings int) {
	if match := warningCount().FindSubmatch(report); match != nil {
		warnings, _ = strconv.Atoi(string(match[1]))
	}
	return warningCount().ReplaceAll(report, nil), warnings
}
