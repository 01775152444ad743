package passpage

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/command/internal/inspect"
	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/transform"
)

// A Page is a compilation, as it is to be shown.
type Page struct {
	Title   string
	Stages  []Stage
	Remarks []transform.Remark
	// Shows chooses functions by their names in the IR.
	Shows func(name string) bool
}

type function struct {
	Name    string
	Columns []column
}

// A column is one stage of one function. It has no lines if the stage changed none.
type column struct {
	Name    string
	Lines   []line
	Remarks []transform.Remark
}

//go:embed page.html
var layout string

// HTML returns a page that needs no other file.
func (p Page) HTML() ([]byte, error) {
	var functions []function
	for _, h := range histories(p.Stages) {
		if p.Shows(h.name) {
			functions = append(functions, function{h.name, p.columns(h)})
		}
	}
	page, err := template.New("").Parse(layout)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = page.Execute(&out, struct {
		Title     string
		Functions []function
	}{p.Title, functions})
	return out.Bytes(), err
}

func (p Page) columns(h *history) (columns []column) {
	var before *version
	for i, stage := range p.Stages {
		c := column{Name: stage.Name, Remarks: p.remarks(i, h.name)}
		if i == 0 || h.texts[i] != h.texts[i-1] {
			after := &version{stage: i, lines: inspect.Lines(h.texts[i])}
			if i == 0 || !slices.Equal(before.lines, after.lines) {
				c.Lines = compare(cmp.Or(before, &version{lines: after.lines}), after)
				before = after
			}
		}
		columns = append(columns, c)
	}
	return columns
}

// remarks go to the last run of their pass, as they do not say which run made them.
func (p Page) remarks(stage int, function string) []transform.Remark {
	pass := p.Stages[stage].Name
	if slices.ContainsFunc(p.Stages[stage+1:], func(s Stage) bool { return s.Name == pass }) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.Remarks), func(r transform.Remark) bool { return r.Pass != pass || r.Func != function })
}

// Tally counts the lines that came and went, or is empty if none did.
func (c column) Tally() string {
	count := map[string]int{}
	for _, l := range c.Lines {
		count[l.Mark]++
	}
	if count[""] == len(c.Lines) {
		return ""
	}
	return fmt.Sprintf("+%d −%d", count["added"]+count["changed"], count["removed"]+count["changed"])
}

var clickable = lazy.Regexp(`[%@]` + inspect.Name + `|^` + inspect.Name + `:$`)

// Markup escapes the line, and wraps each name in it.
func (l line) Markup() template.HTML {
	var out strings.Builder
	done := 0
	for _, at := range clickable().FindAllStringIndex(l.Text, -1) {
		name, tag := l.Text[at[0]:at[1]], "<var>"
		if numbered().FindString(name) == name {
			tag = fmt.Sprintf(`<var data-origin="%s">`, l.in.origin(digits(name)))
		}
		out.WriteString(template.HTMLEscapeString(l.Text[done:at[0]]) + tag + template.HTMLEscapeString(name) + "</var>")
		done = at[1]
	}
	return template.HTML(out.String() + template.HTMLEscapeString(l.Text[done:]))
}
