package driver

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/weft-compiler/weft"
	verdicts "github.com/weft-compiler/weft/command/internal/explain"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/inline"
)

// A remarkFilter selects remarks as -Rpass and -Rpass-missed do.
type remarkFilter struct {
	applied, missed *regexp.Regexp
	// shared is set when clang's own passes were asked for remarks too.
	shared bool
	// collect, if set, takes what came of each module, with the name of its object, and no remark is printed.
	collect func(object string, result *weft.Result)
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
func (f *remarkFilter) onlyWeft() bool {
	return f.collect != nil || (f.applied != nil || f.missed != nil) && !f.shared
}

// apply keeps those of a source that were asked for.
func (f *remarkFilter) apply(source string, remarks []transform.Remark) []transform.Remark {
	if f.collect != nil {
		return nil
	}
	return slices.DeleteFunc(remarks, func(r transform.Remark) bool {
		re := f.applied
		if r.Missed {
			re = f.missed
		}
		// C++ has so much inlining that it would bury the rest, so there it must be asked for by its name.
		return re == nil || !re.MatchString("weft-"+r.Pass) || r.Pass == inline.Pass.Name && isCXXSource(source) && re.MatchString("weft-")
	})
}

// printRemarks writes remarks in clang's format, each once however many copies of the code it was made
// on. Those with no location are put down to input.
func printRemarks(w io.Writer, input string, remarks []transform.Remark, carets bool) {
	sources, printed := verdicts.Sources{}, map[string]bool{}
	for _, r := range remarks {
		flag := "-Rpass"
		if r.Missed {
			flag = "-Rpass-missed"
		}
		at := verdicts.Position{File: r.File, Line: r.Line, Column: r.Col}
		start := fmt.Sprint(at, ": remark:")
		if r.File == "" || r.Line == 0 {
			start = fmt.Sprintf("%s: remark: in function '%s':", input, srcname.Demangled(r.Func))
		}
		line := fmt.Sprintf("%s %s [%s=weft-%s]", start, sources.Quoted(r), flag, r.Pass)
		if printed[line] {
			continue
		}
		printed[line] = true
		fmt.Fprintln(w, line)
		if carets {
			sources.Caret(w, at)
		}
	}
}
