package driver

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/transform"
)

// A remarkFilter selects remarks as -Rpass and -Rpass-missed do.
type remarkFilter struct {
	applied, missed *regexp.Regexp
	// shared is set when clang's own passes were asked for remarks too.
	shared bool
}

// claim notes what arg asks for, and reports whether it is of no concern to clang.
func (f *remarkFilter) claim(arg string) bool {
	if !strings.HasPrefix(arg, "-Rpass") {
		return false
	}
	name, pattern, _ := strings.Cut(arg, "=")
	re, err := regexp.CompilePOSIX(pattern)
	if err != nil {
		return false // clang words the error
	}
	switch name {
	case "-Rpass":
		f.applied = re
	case "-Rpass-missed":
		f.missed = re
	}
	shared := slices.ContainsFunc(strings.Split(pattern, "|"), func(alternative string) bool {
		return !strings.Contains(alternative, "weft")
	})
	f.shared = f.shared || shared
	return !shared
}

// onlyWeft reports whether remarks are wanted, and from weft alone.
func (f *remarkFilter) onlyWeft() bool { return (f.applied != nil || f.missed != nil) && !f.shared }

func (f *remarkFilter) apply(remarks []transform.Remark) []transform.Remark {
	return slices.DeleteFunc(remarks, func(r transform.Remark) bool {
		re := f.applied
		if r.Missed {
			re = f.missed
		}
		return re == nil || !re.MatchString("weft-"+r.Pass)
	})
}

// printRemarks writes remarks in clang's format. Those with no location are put down to input.
func printRemarks(w io.Writer, input string, remarks []transform.Remark, carets bool) {
	sources := map[string][]string{}
	for _, r := range remarks {
		flag := "-Rpass"
		if r.Missed {
			flag = "-Rpass-missed"
		}
		if r.File == "" || r.Line == 0 {
			fmt.Fprintf(w, "%s: remark: in function '%s': %s [%s=weft-%s]\n", input, r.Func, r.Message, flag, r.Pass)
			continue
		}
		fmt.Fprintf(w, "%s:%d:%d: remark: %s [%s=weft-%s]\n", r.File, r.Line, r.Col, r.Message, flag, r.Pass)
		if !carets {
			continue
		}
		if sources[r.File] == nil {
			text, _ := os.ReadFile(r.File) // without the source, the remark stands alone
			sources[r.File] = strings.Split(string(text), "\n")
		}
		printCaret(w, sources[r.File], r.Line, r.Col)
	}
}

func printCaret(w io.Writer, source []string, line, col int) {
	if line > len(source) || col < 1 || col > len(source[line-1]) {
		return
	}
	text := strings.TrimSuffix(source[line-1], "\r")
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, source[line-1][:col-1])
	number := fmt.Sprintf("%5d", line)
	fmt.Fprintf(w, "%s | %s\n%*s | %s^\n", number, text, len(number), "", indent)
}
