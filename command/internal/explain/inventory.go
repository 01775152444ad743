package explain

// The IR cannot say which loops the user wrote: clang makes none of a loop that is never used, and does
// not mark system headers. The preprocessor's output has both.

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/frontend/cilk/rewrite"
	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/internal/base/seq"
)

type inventory struct {
	inputs   []string
	folder   string            // in which the source that is being read was compiled
	files    map[string]string // the user's own, as the report spells them, by absolute path
	spelling map[string]string // a cache of the same, by any path
	keywords map[Position][]*keyword
	pragmas  map[Position]bool // clang puts the loops that it makes for OpenMP there
}

// A keyword is the start of a loop. Its column is 0, as the preprocessor does not keep those.
type keyword struct {
	Position
	openMP        bool // a pragma stands before it
	pragma, level int  // the line of that, and how many loops it has collapsed around this one
	claimed       bool // by a loop of the IR
}

func newInventory(sources []Source) *inventory {
	inv := &inventory{files: map[string]string{}, spelling: map[string]string{}, keywords: map[Position][]*keyword{}, pragmas: map[Position]bool{}}
	for _, source := range sources {
		lines := map[Position][]*keyword{}
		inv.folder = source.Folder
		for _, k := range loopsAmong(inv.tokens(source.Text)) {
			lines[k.Position] = append(lines[k.Position], k)
		}
		for line, list := range lines {
			if len(list) > len(inv.keywords[line]) { // several sources may include it
				inv.keywords[line] = list
			}
		}
	}
	return inv
}

// own returns the first place of a trail that is in one of the user's files, and its index, or -1.
func (inv *inventory) own(trail []finding.Place) (Position, int) {
	for i, p := range trail {
		file := seq.Memo(inv.spelling, p.File, func() string { return inv.files[absolute(p.File)] })
		if file != "" && p.Line > 0 {
			return Position{file, p.Line, p.Col}, i
		}
	}
	return Position{}, -1
}

func absolute(path string) string {
	abs, _ := filepath.Abs(path) // it fails only without a working directory, where clang has too
	return abs
}

// claim gives each loop of the IR a keyword on its line or, failing that, the last free one shortly
// before: the preprocessor puts all of a macro's arguments on its first line.
func (inv *inventory) claim(loops []subjectKey) map[subjectKey]bool {
	const longestMacroCall = 100
	matched := map[subjectKey]bool{}
	for _, reach := range []int{0, longestMacroCall} {
		for _, l := range loops {
			for line := l.Line; line >= l.Line-reach && !matched[l]; line-- {
				list := inv.keywords[Position{File: l.File, Line: line}]
				if i := slices.IndexFunc(list, func(k *keyword) bool { return !k.claimed && (reach == 0 || !k.openMP) }); i >= 0 {
					list[i].claimed, matched[l] = true, true
				}
			}
		}
	}
	return matched
}

func (inv *inventory) unclaimed() (list []*keyword) {
	for _, line := range inv.keywords {
		list = append(list, slices.DeleteFunc(slices.Clone(line), func(k *keyword) bool { return k.claimed })...)
	}
	slices.SortStableFunc(list, func(a, b *keyword) int { return a.compare(b.Position) })
	return list
}

type token struct {
	Position
	text string
}

var firstMarker = lazy.Regexp(`^# \d+ ("(?:[^"\\]|\\.)*")`)

// tokens returns those of the user's files, with a whole directive for one, and notes the files.
func (inv *inventory) tokens(text []byte) (list []token) {
	if m := firstMarker().FindSubmatch(text); m != nil {
		if input := inv.enter(string(m[1])); input != "" && !slices.Contains(inv.inputs, input) {
			inv.inputs = append(inv.inputs, input)
		}
	}
	var quoted, file string
	for _, t := range rewrite.Tokens(text) {
		if t.System {
			continue
		}
		if t.File != quoted {
			quoted, file = t.File, inv.enter(t.File)
		}
		if at := (Position{File: file, Line: t.Line}); file != "" {
			if list = append(list, token{at, t.Text}); t.Text[0] == '#' {
				inv.pragmas[at] = true
			}
		}
	}
	return list
}

// enter returns the name of a marker's file, or "" if it is not the user's.
func (inv *inventory) enter(quoted string) string {
	name, err := strconv.Unquote(quoted)
	if err != nil || name == "<built-in>" || name == "<command line>" {
		return ""
	}
	if inv.folder != absolute(".") {
		if !filepath.IsAbs(name) {
			name = filepath.Join(inv.folder, name)
		}
		name = Shortened(name)
	}
	return seq.Memo(inv.files, absolute(name), func() string { return filepath.Clean(name) })
}

// Shortened spells an absolute path from the working directory, if it lies in that.
func Shortened(path string) string {
	if short, err := filepath.Rel(absolute("."), path); err == nil && filepath.IsLocal(short) {
		return short
	}
	return path
}

var (
	openMPLoop = lazy.Regexp(`^#\s*pragma\s+omp\b.*\b(for|simd|loop|taskloop|distribute)\b`)
	collapsed  = lazy.Regexp(`\bcollapse\s*\(\s*(\d+)`)
)

// loopsAmong finds the keywords that start loops, but for a do whose condition is 0.
func loopsAmong(tokens []token) (list []*keyword) {
	type openDo struct {
		*keyword
		depth int
	}
	var open []openDo
	var depth, directed, pragma, level int
	for i, t := range tokens {
		switch last := len(open) - 1; {
		case t.text == "{":
			depth++
		case t.text == "}":
			depth--
		case t.text == "do":
			open = append(open, openDo{&keyword{Position: t.Position}, depth})
		case t.text == "while" && last >= 0 && open[last].depth == depth && (tokens[i-1].text == "}" || tokens[i-1].text == ";"):
			if !isFalse(tokens[i+1:]) {
				list = append(list, open[last].keyword)
			}
			open = open[:last]
		case t.text == "for", t.text == "while", t.text == "_Cilk_for":
			list = append(list, &keyword{Position: t.Position, openMP: directed > 0, pragma: pragma, level: level})
			directed, level = directed-1, level+1
		case t.text[0] == '#' && openMPLoop().MatchString(t.text):
			directed, pragma, level = 1, t.Line, 0
			if m := collapsed().FindStringSubmatch(t.text); m != nil {
				directed, _ = strconv.Atoi(m[1])
			}
		}
	}
	return list
}

var falseCondition = lazy.Regexp(`^\(+((\(void\))?0,)?(0[uUlL]*|false)\)+;`)

func isFalse(tokens []token) bool {
	const longest = 12
	var text strings.Builder
	for _, t := range tokens[:min(len(tokens), longest)] {
		text.WriteString(t.text)
	}
	return falseCondition().MatchString(text.String())
}
