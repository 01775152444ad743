package inspect

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/ssa"
)

// Name matches what follows the % or @ of a name in the IR.
const Name = `(?:"[^"]*"|[-\w.$]+)`

var (
	debugRecord = regexp.MustCompile(`^ +(#dbg_|(tail )?call void @llvm\.dbg\.)`)
	references  = regexp.MustCompile(`(,? ![\w.]+ !\d+| #\d+\b)`)
	definition  = regexp.MustCompile(`^(%` + Name + `) = `)
)

// Lines splits the text of a function, and leaves out debug records and the references to metadata and
// attributes. Those mean nothing without the rest of the module, and their numbers shift with any change.
func Lines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSuffix(line, "\n"); line != "" && !debugRecord.MatchString(line) {
			lines = append(lines, references.ReplaceAllString(line, ""))
		}
	}
	return lines
}

// A listing spells the parts of a function. It prints the function once, where package ssa would number
// all of it again for each part.
type listing struct {
	*ssa.Func
	labels, texts []string // by ID
}

func newListing(f *ssa.Func) *listing {
	l := &listing{f, make([]string, f.NumBlockIDs()), make([]string, f.NumInstrIDs())}
	lines := Lines(string(f.Print()))[1:]
	for b := range f.Blocks() {
		if strings.HasPrefix(lines[0], " ") { // an entry without a name has no line
			l.labels[b.ID()] = b.String()
		} else {
			l.labels[b.ID()], lines = "%"+strings.TrimSuffix(lines[0], ":"), lines[1:]
		}
		for in := range b.Instrs() {
			parts := 1
			for strings.HasPrefix(lines[parts], "   ") || strings.HasPrefix(lines[parts], "  ]") {
				parts++
			}
			l.texts[in.ID()], lines = strings.Join(each(lines[:parts], strings.TrimSpace), " "), lines[parts:]
		}
	}
	return l
}

func (l *listing) label(b *ssa.Block) string { return l.labels[b.ID()] }

func (l *listing) text(in *ssa.Instr) string { return l.texts[in.ID()] }

func (l *listing) value(v ssa.Value) string {
	if in, ok := v.(*ssa.Instr); ok {
		if name := definition.FindStringSubmatch(l.text(in)); name != nil {
			return name[1]
		}
	}
	return l.Spell(v)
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
