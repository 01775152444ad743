package inspect

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// Name matches what follows the % or @ of a name in the IR.
const Name = `(?:"[^"]*"|[-\w.$]+)`

var (
	debugRecord = lazy.Regexp(`^ +(#dbg_|(tail )?call void @llvm\.dbg\.)`)
	references  = lazy.Regexp(`(,? ![\w.]+ !\d+| #\d+\b)`)
)

// Lines splits the text of a function, and leaves out debug records and the references to metadata and
// attributes. Those mean nothing without the rest of the module, and their numbers shift with any change.
func Lines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSuffix(line, "\n"); line != "" && !debugRecord().MatchString(line) {
			lines = append(lines, references().ReplaceAllString(line, ""))
		}
	}
	return lines
}

// A listing spells the parts of a function.
type listing struct {
	*ssa.Func
	speller ssa.Speller
}

func newListing(f *ssa.Func) *listing { return &listing{f, f.Speller()} }

func (l *listing) label(b *ssa.Block) string { return l.speller.Block(b) }

func (l *listing) value(v ssa.Value) string { return l.speller.Value(v) }

// text puts an instruction on one line.
func (l *listing) text(in *ssa.Instr) string {
	return strings.Join(seq.Map(Lines(l.speller.Instr(in)), strings.TrimSpace), " ")
}

func (l *listing) loop(loop *loops.Loop) string {
	return "loop " + l.label(loop.Header) + onLine(loop.Loc())
}

func onLine(loc *ssa.Node) string {
	if _, line, _ := ssa.Position(loc); line > 0 {
		return fmt.Sprintf(" (line %d)", line)
	}
	return ""
}

// title names a function, and adds the source's name for it if that is another.
func title(f *ssa.Func) string {
	if name := sourceName(f); name != f.Name {
		return fmt.Sprintf("@%s (%s)", f.Name, name)
	}
	return "@" + f.Name
}

// An outline is text in which depth is shown by indenting.
type outline struct {
	bytes.Buffer
	depth int
}

func (o *outline) line(format string, args ...any) {
	fmt.Fprintf(o, "%s%s\n", strings.Repeat("  ", o.depth), fmt.Sprintf(format, args...))
}

// under writes a heading, and then what body writes, one step deeper.
func (o *outline) under(heading string, body func()) {
	o.line("%s", heading)
	o.depth++
	body()
	o.depth--
}

// field writes a line unless its value is empty.
func (o *outline) field(name, value string) {
	if value != "" {
		o.line("%s: %s", name, value)
	}
}

// section is field for several values, each on a line of its own.
func (o *outline) section(name string, values []string) {
	if len(values) == 0 {
		return
	}
	o.under(name+":", func() {
		for _, value := range values {
			o.line("%s", value)
		}
	})
}

// A report is an outline about one function.
type report struct {
	*outline
	*listing
	Subject
}

func eachFunc(noun string, write func(report)) func(Subject) []byte {
	return func(s Subject) []byte {
		var o outline
		for _, f := range s.Funcs {
			o.under(fmt.Sprintf("%s of %s:", noun, title(f)), func() {
				before := o.Len()
				if write(report{&o, newListing(f), s}); o.Len() == before {
					o.line("none")
				}
			})
		}
		return o.Bytes()
	}
}
