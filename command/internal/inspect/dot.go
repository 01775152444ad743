package inspect

// The pictures of control flow. Each function is a frame of its own.

import (
	"fmt"
	"strings"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/region"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/ssa"
)

// accent is the colour of all that has to do with tasks or loops.
const accent = `"#d6e6f7"`

type drawing struct {
	outline
	frames int
}

func newDrawing(name string) *drawing {
	d := &drawing{}
	d.line("digraph %s {", name)
	d.depth++
	d.line(`graph [fontname=Helvetica, fontsize=11, labeljust=l, color=gray50, ranksep=0.3];`)
	d.line(`node [fontname=Helvetica, fontsize=11, shape=box, height=0.3, style="rounded,filled", fillcolor=gray97];`)
	d.line(`edge [fontname=Helvetica, fontsize=9, arrowsize=0.7];`)
	return d
}

func (d *drawing) finish() []byte { return append(d.Bytes(), "}\n"...) }

func (d *drawing) frame(heading, fill string, body func()) {
	d.frames++
	d.under(fmt.Sprintf("subgraph cluster_%d {", d.frames), func() {
		d.line(`label=%s; style="rounded,filled"; fillcolor=%s;`, quote(heading), fill)
		body()
	})
	d.line("}")
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\l`)

// quote makes a label, whose lines are set flush left if they end in a newline.
func quote(text string) string {
	printable := func(c rune) rune {
		if c < ' ' && c != '\n' {
			return '?'
		}
		return c
	}
	return `"` + escaper.Replace(strings.Map(printable, strings.ToValidUTF8(text, "?"))) + `"`
}

// A picture is the part of a drawing that is about one function.
type picture struct {
	*drawing
	*listing
	index int
}

func drawEach(name string, draw func(picture)) func(Subject) []byte {
	return func(s Subject) []byte {
		d := newDrawing(name)
		for i, f := range s.Funcs {
			d.frame(title(f), "white", func() { draw(picture{d, newListing(f), i}) })
		}
		return d.finish()
	}
}

func (p picture) id(b *ssa.Block) string { return fmt.Sprintf("f%d_%d", p.index, b.ID()) }

func (p picture) block(b *ssa.Block) { p.line("%s [label=%s];", p.id(b), quote(p.label(b))) }

func drawCFG(p picture) {
	const widest = 100
	tasks := task.Of(p.Func)
	for _, b := range p.ReversePostorder() {
		text := p.label(b)[1:] + ":\n"
		for in := range b.Instrs() {
			line := p.text(in)
			if len(line) > widest {
				line = line[:widest] + "…"
			}
			text += "  " + line + "\n"
		}
		fill := ""
		if tasks.Innermost(b) != tasks.Root {
			fill = ", fillcolor=" + accent
		}
		p.line("%s [label=%s, fontname=Courier, fontsize=10, style=filled%s];", p.id(b), quote(text), fill)
	}
	p.branches()
}

func (p picture) branches() {
	tree := dom.Of(p.Func)
	for _, b := range p.ReversePostorder() {
		for i, to := range b.Succs() {
			style := edgeStyle(b.Terminator(), i)
			if tree.Dominates(to, b) {
				style = append(style, "color=firebrick")
			}
			p.line("%s -> %s [%s];", p.id(b), p.id(to), strings.Join(style, ", "))
		}
	}
}

func edgeStyle(term *ssa.Instr, i int) []string {
	switch targets := term.Targets(); {
	case targets[i].IsPad():
		return []string{`label=" unwind"`, "style=dotted"}
	case term.Op == ssa.OpDetach && i == 0:
		return []string{`label=" spawn"`, "color=royalblue", "penwidth=2"}
	case term.Op == ssa.OpReattach:
		return []string{"color=royalblue", "style=dashed"}
	case term.Op == ssa.OpSync:
		return []string{`label=" sync"`, "penwidth=2"}
	case term.Op != ssa.OpSwitch && term.Op != ssa.OpDetach && term.Op != ssa.OpInvoke && len(targets) == 2:
		return []string{[]string{`label=" true"`, `label=" false"`}[i]}
	}
	return nil
}

func drawDominators(p picture) {
	tree := dom.Of(p.Func)
	for _, b := range p.ReversePostorder() {
		p.block(b)
		if parent := tree.Idom(b); parent != nil {
			p.line("%s -> %s;", p.id(parent), p.id(b))
		}
	}
}

func drawRegions(p picture) {
	p.nesting(p.regions(region.Of(p.Func)), accent, "white")
	p.branches()
}

func drawTasks(p picture) {
	p.nesting(p.tasks(task.Of(p.Func).Root), accent, "white")
	p.branches()
}

// nesting fills the frames with two colours by turns.
func (p picture) nesting(n nesting, fill, next string) {
	for _, b := range n.blocks {
		p.block(b)
	}
	for _, inner := range n.inside {
		p.frame(inner.heading, fill, func() { p.nesting(inner, next, fill) })
	}
}
