// Package directive reads the expectations that test files keep in comments, on the lines that they concern.
// A directive is "NAME: text" just after //, /* or a semicolon. Its text runs up to the next directive or the
// end of the line, and {{...}} in it is a regular expression.
package directive

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/testenv"
)

// A Directive is one expectation or setting.
type Directive struct {
	File       string
	Line       int
	Name, Text string
	Pattern    *regexp.Regexp // matches what contains Text
}

func (d Directive) String() string {
	return fmt.Sprintf("%s:%d: %s: %s", d.File, d.Line, d.Name, d.Text)
}

// Read is Parse for a file, which must be readable and well formed.
func Read(t testing.TB, file, names string) []Directive {
	t.Helper()
	source, err := os.ReadFile(file)
	testenv.Check(t, err)
	list, err := Parse(file, string(source), names)
	testenv.Check(t, err)
	return list
}

// Parse lists the directives whose names match the regular expression names.
func Parse(file, source, names string) (list []Directive, err error) {
	start := regexp.MustCompile(`(?://|;|/\*)\s*(` + names + `):`)
	for n, line := range strings.Split(source, "\n") {
		texts := start.Split(line, -1)[1:]
		for i, match := range start.FindAllStringSubmatch(line, -1) {
			d := Directive{File: file, Line: n + 1, Name: match[1], Text: strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(texts[i]), "*/"))}
			if d.Pattern, err = compile(d.Text); err != nil {
				return nil, fmt.Errorf("%v: %w", d, err)
			}
			list = append(list, d)
		}
	}
	return list, nil
}

var hole = regexp.MustCompile(`\{\{(.*?)\}\}`)

func compile(text string) (*regexp.Regexp, error) {
	literals := hole.Split(text, -1)
	pattern := regexp.QuoteMeta(literals[0])
	for i, match := range hole.FindAllStringSubmatch(text, -1) {
		pattern += "(?:" + match[1] + ")" + regexp.QuoteMeta(literals[i+1])
	}
	return regexp.Compile(pattern)
}
