package compare

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"
)

// differences returns "" if two runs agree.
func differences(want, got finish) (string, error) {
	var report strings.Builder
	if want.state.String() != got.state.String() {
		fmt.Fprintf(&report, "weft: error: the builds end differently\n  %-6s %s\n  %-6s %s\n", want.name+":", want.state, got.name+":", got.state)
	}
	at, differ, err := firstDifference(want.judged, got.judged)
	if differ {
		fmt.Fprintf(&report, "weft: error: the outputs differ at line %d, column %d\n", at.line, at.offset-at.lineStart+1)
		var caret int
		for _, f := range []finish{want, got} {
			var text string
			text, caret = at.show(f.judged)
			fmt.Fprintf(&report, "  %-6s %s\n", f.name+":", text)
		}
		fmt.Fprintf(&report, "  %-6s %*s^\n", "", caret, "")
	}
	if report.Len() > 0 {
		report.WriteString("weft: note: the time, addresses, races, undefined behaviour, -ffast-math and -fassociative-math can cause this; " +
			"anything else is a bug in weft\nweft: note: --ignore REGEXP leaves out the lines that may differ\n")
	}
	return report.String(), err
}

type position struct {
	offset, lineStart int64
	line              int
}

// firstDifference reads the outputs a piece at a time, as they may be larger than memory.
func firstDifference(a, b *io.SectionReader) (at position, differ bool, err error) {
	left, right := bufio.NewReader(io.NewSectionReader(a, 0, a.Size())), bufio.NewReader(io.NewSectionReader(b, 0, b.Size()))
	for at.line = 1; at.offset < min(a.Size(), b.Size()); at.offset++ {
		x, errLeft := left.ReadByte()
		y, errRight := right.ReadByte()
		if err := cmp.Or(errLeft, errRight); err != nil || x != y {
			return at, err == nil, err
		}
		if x == '\n' {
			at.line, at.lineStart = at.line+1, at.offset+1
		}
	}
	return at, a.Size() != b.Size(), nil
}

// show returns the line around the position, and how many of its characters come before that.
func (at position) show(output *io.SectionReader) (text string, caret int) {
	const reach = 40
	start := max(at.lineStart, at.offset-reach)
	before := visible(excerpt(output, start, at.offset))
	if start > at.lineStart {
		before = "..." + before
	}
	rest, _, endsLine := strings.Cut(excerpt(output, at.offset, at.offset+reach), "\n")
	after := visible(rest)
	switch {
	case endsLine && rest == "":
		after = "<end of line>"
	case endsLine:
	case at.offset+reach < output.Size():
		after += "..."
	default:
		after += "<end of output>"
	}
	return before + after, utf8.RuneCountInString(before)
}

// excerpt returns as much of the range as there is.
func excerpt(output *io.SectionReader, start, end int64) string {
	bytes := make([]byte, end-start)
	n, _ := output.ReadAt(bytes, start)
	return string(bytes[:n])
}

// visible escapes what a terminal would not show.
func visible(text string) string {
	quoted := strconv.Quote(text)
	return strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
}
