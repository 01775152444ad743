package explain

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/weft-compiler/weft/internal/base/lazy"
)

// Sources holds the lines of the files that have been read, as bytes in any encoding.
type Sources map[string][]string

const byteOrderMark = "\ufeff"

var lineEnd = lazy.Regexp(`\r\n|\n|\r`)

// lines returns none for a file that cannot be read: a message then stands alone.
func (s Sources) lines(file string) []string {
	lines, known := s[file]
	if info, err := os.Stat(file); !known && err == nil && info.Mode().IsRegular() {
		text, _ := os.ReadFile(file)
		lines = lineEnd().Split(string(text), -1)
		if last := len(lines) - 1; lines[last] == "" {
			lines = lines[:last]
		}
	}
	s[file] = lines
	return lines
}

// at returns the line of a position and the offset of its column, if the file has them.
func (s Sources) at(p Position) (line string, offset int, ok bool) {
	if lines := s.lines(p.File); p.Line >= 1 && p.Line <= len(lines) {
		line = lines[p.Line-1]
	}
	return line, p.Column - 1, p.Column >= 1 && p.Column <= len(line)
}

// Caret writes the line of a position as clang does, with a caret under its column.
func (s Sources) Caret(w io.Writer, p Position) {
	line, offset, ok := s.at(p)
	if !ok {
		return
	}
	var indent strings.Builder
	for _, r := range readable(line[:offset]) {
		if r == '\t' {
			indent.WriteRune(r)
		} else {
			indent.WriteString("  "[:cells(r)])
		}
	}
	number := fmt.Sprintf("%5d", p.Line)
	fmt.Fprintf(w, "%s | %s\n%*s | %s^\n", number, readable(line), len(number), "", indent.String())
}

// readable replaces bytes that are not UTF-8, and what would steer a terminal or turn the text around.
func readable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return utf8.RuneError
		}
		return r
	}, strings.TrimPrefix(text, byteOrderMark))
}

// cells returns how many columns of a terminal a character takes.
func cells(r rune) int {
	switch kind := width.LookupRune(r).Kind(); {
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
		return 2
	}
	return 1
}

var (
	loopWord  = lazy.Regexp(`\b(for|while|do|(cilk|_Cilk)_for)\b`)
	startWord = lazy.Regexp(`\b(for|while|do|(cilk|_Cilk)_(for|spawn))\b`)
)

// mayHaveMoved reports whether a column cannot be trusted. Cilk is compiled from the preprocessor's
// output, in which the tokens of a line may have moved.
func (s Sources) mayHaveMoved(p Position) bool {
	return slices.ContainsFunc(s.lines(p.File), func(line string) bool { return strings.Contains(line, "cilk") })
}

// keywordNear mends the column of a loop or a task.
func (s Sources) keywordNear(p Position) int {
	line, offset, _ := s.at(p)
	words := startWord().FindAllStringIndex(line, -1)
	if len(words) == 0 || !s.mayHaveMoved(p) {
		return p.Column
	}
	distance := func(word []int) int { return max(word[0]-offset, offset-word[0]) }
	return slices.MinFunc(words, func(a, b []int) int { return distance(a) - distance(b) })[0] + 1
}

// freeKeyword finds the column for a loop of which only the line is known.
func (s Sources) freeKeyword(p Position, taken map[Position]bool) Position {
	line, _, _ := s.at(p)
	for _, word := range loopWord().FindAllStringIndex(line, -1) {
		if p.Column = word[0] + 1; !taken[p] {
			return p
		}
	}
	p.Column = len(line) - len(strings.TrimLeft(line, " \t")) + 1
	return p
}
