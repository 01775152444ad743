package explain

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/internal/base/seq"
)

//go:embed page.html
var pageText string

type page struct {
	*Report
	Counts []Count
	Files  []*listing
}

// A listing is a file, line by line.
type listing struct {
	Name string
	Rows []row
}

type row struct {
	Position
	Pieces   []piece
	Verdicts []Verdict
}

// A piece is some text of a line. Mark is an outcome, or "noted", for a word that a verdict points at.
type piece struct {
	Text string
	Mark finding.Outcome
}

func (r *Report) html() ([]byte, error) {
	marks, verdicts := map[Position]finding.Outcome{}, map[Position][]Verdict{}
	files := slices.Clone(r.files)
	show := func(p Position, mark finding.Outcome) {
		if marks[p] == "" || marks[p] == "noted" {
			marks[p] = mark
		}
		files = seq.Add(files, p.File)
	}
	for _, v := range r.Verdicts {
		show(v.Position, v.Outcome)
		line := Position{File: v.File, Line: v.Line}
		verdicts[line] = append(verdicts[line], v)
		for _, c := range append([]Case{v.Case}, v.Others...) {
			for _, n := range c.Notes {
				show(n.Position, "noted")
			}
		}
	}
	p := page{Report: r, Counts: tally(r.Verdicts)}
	for _, file := range files {
		p.Files = append(p.Files, r.listing(file, marks, verdicts))
	}
	t, err := template.New("page").Funcs(template.FuncMap{
		"readable": readable,
		"anchor":   func(p Position) string { return fmt.Sprintf("f%d-%d", slices.Index(files, p.File), p.Line) },
		"excerpt":  r.excerpt,
	}).Parse(pageText)
	var out bytes.Buffer
	if err == nil {
		err = t.Execute(&out, p)
	}
	return out.Bytes(), err
}

func (r *Report) listing(file string, marks map[Position]finding.Outcome, verdicts map[Position][]Verdict) *listing {
	l, lines := &listing{Name: file}, r.sources.lines(file)
	for i, text := range lines {
		at := Position{File: file, Line: i + 1}
		l.Rows = append(l.Rows, row{at, pieces(text, at, marks), verdicts[at]})
	}
	for _, at := range slices.SortedFunc(maps.Keys(verdicts), Position.compare) {
		if at.File == file && at.Line > len(lines) { // a #line has named what is not there
			l.Rows = append(l.Rows, row{Position: at, Verdicts: verdicts[at]})
		}
	}
	return l
}

// excerpt is the line of a note, with only its own mark.
func (r *Report) excerpt(p Position) []piece {
	line, _, _ := r.sources.at(p)
	list := pieces(line, p, map[Position]finding.Outcome{p: "noted"})
	list[0].Text = strings.TrimLeft(list[0].Text, " \t")
	return list
}

// pieces cuts a line around the word or the operator at each mark. There is at least one.
func pieces(line string, at Position, marks map[Position]finding.Outcome) (list []piece) {
	done := 0
	for i := 0; i < len(line); i++ {
		if at.Column = i + 1; marks[at] != "" && i >= done {
			end := i + max(1, wordLength(line[i:]), len(assignment().FindString(line[i:])))
			list, done = append(list, piece{Text: readable(line[done:i])}, piece{readable(line[i:end]), marks[at]}), end
		}
	}
	return append(list, piece{Text: readable(line[done:])})
}
