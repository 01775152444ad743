package explain

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/internal/base/seq"
)

//go:embed page.html
var pageText string

// A page has the overview, the listings of some files, or both.
type page struct {
	*Report
	Title    string
	Counts   []Count
	Outline  *Outline // nil without the overview
	Index    []*listing
	Files    []*listing
	Overview string // the link to it, from a page of its own
}

// A listing is a file, line by line.
type listing struct {
	Name   string
	Rows   []row
	Counts []Count
}

type row struct {
	Position
	Pieces   []piece
	Verdicts []*Verdict
}

// A piece is some text of a line. Mark is an outcome, or "noted", for a word that a verdict points at.
type piece struct {
	Text string
	Mark finding.Outcome
}

// html is the overview and all listings on one page.
func (r *Report) html() ([]byte, error) {
	files, outline := r.listings(), r.outline()
	title := strings.Join(seq.Map(files[:min(len(files), 3)], func(l *listing) string { return l.Name }), " ")
	return r.render(page{Title: title, Counts: tally(r.Verdicts), Outline: &outline, Index: files, Files: files}, func(int) string { return "" })
}

// IndexPage is the name of the overview among Pages.
const IndexPage = "index.html"

// Pages returns the overview and a page for each file, by their names.
func (r *Report) Pages() (map[string][]byte, error) {
	files, outline := r.listings(), r.outline()
	name := func(i int) string {
		return fmt.Sprintf("%d-%s.html", i+1, unsafeInName().ReplaceAllString(filepath.Base(files[i].Name), "_"))
	}
	pages := map[string]page{IndexPage: {Outline: &outline, Index: files}}
	for i, l := range files {
		pages[name(i)] = page{Title: l.Name, Counts: l.Counts, Index: files, Files: files[i : i+1], Overview: IndexPage}
	}
	texts := map[string][]byte{}
	for path, p := range pages {
		var err error
		if texts[path], err = r.render(p, name); err != nil {
			return nil, err
		}
	}
	return texts, nil
}

var unsafeInName = lazy.Regexp(`[^\w.+-]`)

// render writes a page. pageOf names the one that has the listing with a number.
func (r *Report) render(p page, pageOf func(int) string) ([]byte, error) {
	p.Report = r
	number := func(file string) int {
		return slices.IndexFunc(p.Index, func(l *listing) bool { return l.Name == file })
	}
	anchor := func(at Position) string { return fmt.Sprintf("f%d-%d", number(at.File), at.Line) }
	t, err := template.New("page").Funcs(template.FuncMap{
		"readable": readable, "anchor": anchor, "excerpt": r.excerpt, "measures": r.Measures, "share": r.share,
		"top":  func(file string) Position { return Position{File: file} },
		"link": func(at Position) template.URL { return template.URL(pageOf(number(at.File)) + "#" + anchor(at)) },
	}).Parse(pageText)
	var out bytes.Buffer
	if err == nil {
		err = t.Execute(&out, p)
	}
	return out.Bytes(), err
}

// share is the part of the run by which the overview lists a loop.
func (r *Report) share(v *Verdict) string {
	switch {
	case v.Ran == nil:
		return ""
	case v.Rank > 0 && !r.isMostlyParallel(v):
		return percent(v.Ran.Own, r.Profile.Seconds)
	}
	return percent(v.seconds(), r.Profile.Seconds)
}

func (r *Report) listings() []*listing {
	marks, verdicts := map[Position]finding.Outcome{}, map[Position][]*Verdict{}
	files := slices.Clone(r.files)
	show := func(p Position, mark finding.Outcome) {
		if marks[p] == "" || marks[p] == "noted" {
			marks[p] = mark
		}
		files = seq.Add(files, p.File)
	}
	for i, v := range r.Verdicts {
		show(v.Position, v.Outcome)
		line := Position{File: v.File, Line: v.Line}
		verdicts[line] = append(verdicts[line], &r.Verdicts[i])
		for _, c := range append([]Case{v.Case}, v.Others...) {
			for _, n := range slices.Concat(c.Notes, seq.Flat(c.Obstacles, func(o Obstacle) []Note { return o.Notes })) {
				show(n.Position, "noted")
			}
		}
	}
	return seq.Map(files, func(file string) *listing { return r.listing(file, marks, verdicts) })
}

func (r *Report) listing(file string, marks map[Position]finding.Outcome, verdicts map[Position][]*Verdict) *listing {
	l, lines := &listing{Name: file}, r.sources.lines(file)
	l.Counts = tally(seq.Keep(r.Verdicts, func(v Verdict) bool { return v.File == file }))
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
