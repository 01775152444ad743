package passpage

import (
	"bytes"
	_ "embed"
	"html/template"
	"regexp"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/inspect"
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
	Name           string
	Lines          []line
	Added, Removed int
	Remarks        []transform.Remark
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
	page, err := template.New("").Funcs(template.FuncMap{"markup": markup}).Parse(layout)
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

func (p Page) columns(h *history) []column {
	columns := make([]column, len(p.Stages))
	var before []string
	for i, stage := range p.Stages {
		c, after := &columns[i], before
		if i == 0 || h.texts[i] != h.texts[i-1] {
			after = inspect.Lines(h.texts[i])
		}
		switch c.Name = stage.Name; {
		case i == 0:
			c.Lines = compare(after, after)
		case !slices.Equal(before, after):
			c.Lines = compare(before, after)
		}
		for _, l := range c.Lines {
			if l.Mark == "added" || l.Mark == "changed" {
				c.Added++
			}
			if l.Mark == "removed" || l.Mark == "changed" {
				c.Removed++
			}
		}
		// A remark does not say which run of its pass made it.
		if !slices.ContainsFunc(p.Stages[i+1:], func(s Stage) bool { return s.Name == stage.Name }) {
			c.Remarks = slices.DeleteFunc(slices.Clone(p.Remarks), func(r transform.Remark) bool { return r.Pass != stage.Name || r.Func != h.name })
		}
		before = after
	}
	return columns
}

var clickable = regexp.MustCompile(`[%@]` + inspect.Name + `|^` + inspect.Name + `:$`)

// markup escapes a line, and wraps each name in it.
func markup(text string) template.HTML {
	var out strings.Builder
	done := 0
	for _, at := range clickable.FindAllStringIndex(text, -1) {
		out.WriteString(template.HTMLEscapeString(text[done:at[0]]) + "<var>" + template.HTMLEscapeString(text[at[0]:at[1]]) + "</var>")
		done = at[1]
	}
	return template.HTML(out.String() + template.HTMLEscapeString(text[done:]))
}
