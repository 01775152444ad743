// Package explain gives each loop, task and heap array of structs in the user's source one verdict.
//
// The preprocessor's output says which loops there are (inventory.go). The survey says which of them
// clang has compiled, and what copies inlining has made. Each copy is judged by the remarks on it and
// on the loops around it (copies.go), and the copies of a loop are then summed up (this file).
package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/survey"
	"github.com/weft-compiler/weft/transform"
)

// A Report is the verdicts on a program, in the order of the source.
type Report struct {
	Verdicts []Verdict `json:"verdicts"`

	files   []string // that a page shows even if they have no verdict
	sources Sources
}

// A Position is a place in a file. Column counts bytes, from 1, as clang does.
type Position struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

func (p Position) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

func (p Position) compare(q Position) int {
	return cmp.Or(cmp.Compare(p.File, q.File), cmp.Compare(p.Line, q.Line), cmp.Compare(p.Column, q.Column))
}

// A Verdict is all that is said of one subject.
type Verdict struct {
	Position
	Function string          `json:"function,omitempty"`
	Subject  finding.Subject `json:"subject"`
	Case
	// Others are the copies that end up otherwise.
	Others []Case `json:"others,omitempty"`
}

// A Case is how a subject ends up, in all of its copies or Where it says.
type Case struct {
	Outcome    finding.Outcome `json:"outcome"`
	Message    string          `json:"message"`
	Where      string          `json:"where,omitempty"`
	Conditions []string        `json:"conditions,omitempty"`
	Also       []string        `json:"also,omitempty"`
	Notes      []Note          `json:"notes,omitempty"`
	Advice     string          `json:"advice,omitempty"`
}

// A Note points at an access, a call or a test that a message speaks of.
type Note struct {
	Position
	Message string `json:"message"`
}

// A Program is what a report is made from.
type Program struct {
	Preprocessed [][]byte             // each source, with line markers
	Remarks      [][]transform.Remark // of each module, compiled with a survey
	OneThread    bool                 // the target runs parallel code serially
}

// A subjectKey names a subject as it is written.
type subjectKey struct {
	Position
	nth  int
	kind finding.Subject
}

func (k subjectKey) compare(other subjectKey) int {
	return cmp.Or(k.Position.compare(other.Position), cmp.Compare(k.nth, other.nth), cmp.Compare(k.kind, other.kind))
}

type subject struct {
	function string
	written  []*finding.Finding // by the survey of the source, once for each module and instance
	copies   []*instance
}

type explainer struct {
	Program
	inventory *inventory
	sources   Sources
	subjects  map[subjectKey]*subject
	functions [][2]Position // the first and last lines of those that clang has compiled
}

// New judges a program.
func New(p Program) *Report {
	e := &explainer{Program: p, inventory: newInventory(p.Preprocessed), sources: Sources{}, subjects: map[subjectKey]*subject{}}
	for _, remarks := range p.Remarks {
		e.addSubjects(remarks)
		e.addCopies(remarks)
	}
	r := &Report{Verdicts: []Verdict{}, files: e.inventory.inputs, sources: e.sources}
	keys := slices.SortedFunc(maps.Keys(e.subjects), subjectKey.compare)
	written := e.inventory.claim(slices.DeleteFunc(slices.Clone(keys), func(k subjectKey) bool {
		return k.kind != finding.Loop || len(e.subjects[k].written) == 0
	}))
	for _, key := range keys {
		v := e.sumUp(key)
		// A loop that no keyword stands for, such as a library's, matters only if it has gained.
		gained := (v.Outcome == finding.Parallel || v.Outcome == finding.GPU) && !e.inventory.pragmas[Position{File: v.File, Line: v.Line}]
		if key.kind != finding.Loop || written[key] || gained {
			r.Verdicts = append(r.Verdicts, v)
		}
	}
	r.Verdicts = append(r.Verdicts, e.uncompiled(r.Verdicts)...)
	slices.SortStableFunc(r.Verdicts, func(a, b Verdict) int { return a.compare(b.Position) })
	return r
}

func (e *explainer) subjectAt(site finding.Site, kind finding.Subject) *subject {
	place, depth := e.inventory.own(site.Trail)
	if depth < 0 {
		return &subject{}
	}
	key := subjectKey{place, site.Nth, kind}
	if depth > 0 {
		key.nth = -1 // the loops of one call of a library count as one
	}
	return seq.Memo(e.subjects, key, func() *subject { return &subject{function: site.Trail[depth].Func} })
}

func (e *explainer) addSubjects(remarks []transform.Remark) {
	for _, r := range remarks {
		switch f := &r.Finding; {
		case r.Pass != survey.Source.Name:
		case f.Subject == finding.Function:
			first, _ := e.inventory.own(f.Sites[0].Trail)
			last, _ := e.inventory.own(f.Sites[1].Trail)
			e.functions = append(e.functions, [2]Position{first, last})
		default:
			s := e.subjectAt(f.Sites[0], f.Subject)
			s.written = append(s.written, f)
		}
	}
}

// sumUp leads with the best of the copies that the program is seen to use.
func (e *explainer) sumUp(key subjectKey) Verdict {
	s := e.subjects[key]
	v := Verdict{Position: key.Position, Function: s.function, Subject: key.kind}
	if key.kind != finding.Array {
		v.Column = e.sources.keywordNear(key.Position)
	}
	if len(s.copies) == 0 {
		v.Case = e.say(slices.MinFunc(s.written, func(a, b *finding.Finding) int { return falseFirst(a.Dead, b.Dead) }), v.File)
		return v
	}
	slices.SortStableFunc(s.copies, func(a, b *instance) int {
		return cmp.Or(falseFirst(a.uncalled(), b.uncalled()), cmp.Compare(rank(a.verdict.Outcome), rank(b.verdict.Outcome)),
			cmp.Compare(len(b.verdict.Conditions), len(a.verdict.Conditions)), cmp.Compare(a.site.Key(), b.site.Key()),
			cmp.Compare(a.verdict.Message, b.verdict.Message))
	})
	cases := e.casesOf(s.copies, v.File)
	v.Case, v.Others = cases[0], cases[1:]
	if key.nth < 0 {
		v.Message = "in this call of a library, a " + v.Message
	}
	return v
}

// casesOf has one case for each outcome, and says where it holds if there are several.
func (e *explainer) casesOf(copies []*instance, file string) (cases []Case) {
	var places [][]string
	for _, c := range copies {
		i := slices.IndexFunc(cases, func(known Case) bool { return known.Outcome == c.verdict.Outcome })
		if i < 0 {
			i, cases, places = len(cases), append(cases, c.verdict), append(places, nil)
		}
		places[i] = seq.Add(places[i], e.where(c, file))
	}
	const mostPlaces = 3
	for i, list := range places {
		if len(list) > mostPlaces {
			list = append(list[:mostPlaces-1], fmt.Sprintf("in %d more places", len(list)-mostPlaces+1))
		}
		if len(cases) > 1 {
			cases[i].Where = finding.List(list)
		}
	}
	return cases
}

func (e *explainer) where(c *instance, file string) string {
	trail := c.site.Trail
	name := "'" + trail[0].Func + "'"
	switch {
	case c.uncalled():
		return "where '" + trail[len(trail)-1].Func + "' is called from another file or through a pointer"
	case len(trail) > 1:
		where := "where " + name + " is called" + e.onLine(trail[1:], file)
		if outermost := e.onLine(trail[len(trail)-1:], file); outermost != e.onLine(trail[1:], file) && outermost != "" {
			where += ", by way of the call" + outermost
		}
		return where
	}
	return "in other calls of " + name
}

// uncompiled gives verdicts to the loops of which clang has left no trace.
func (e *explainer) uncompiled(given []Verdict) (list []Verdict) {
	taken := map[Position]bool{}
	for _, v := range given {
		taken[v.Position] = v.Subject == finding.Loop
	}
	for _, k := range e.inventory.unclaimed() {
		v := Verdict{Position: e.sources.freeKeyword(k.Position, taken), Subject: finding.Loop}
		taken[v.Position] = true
		v.Outcome, v.Message = finding.Removed, "loop left out: its function is never used at run time"
		switch {
		case !slices.ContainsFunc(e.functions, func(f [2]Position) bool { return f[0].File == k.File && f[0].Line <= k.Line && k.Line <= f[1].Line }):
		case k.openMP:
			v.Outcome, v.Message = finding.OpenMP, "loop is left to OpenMP, as its pragma asks"
		default:
			v.Message = "loop left out: it is never reached, or its body never comes round to repeat"
		}
		list = append(list, v)
	}
	return list
}

func rank(o finding.Outcome) int { return slices.Index(finding.Outcomes, o) }

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
