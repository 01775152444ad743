// Package explain gives each loop, task and heap array of structs in the user's source one verdict.
//
// The preprocessor's output says which loops there are (inventory.go). The survey says which of them
// clang has compiled, and what copies inlining has made. Each copy is judged by the remarks on it and
// on the loops around it (copies.go), and the copies of a loop are then summed up (this file). A profile says what each
// did in a run (measure.go), and that or the cost model ranks them (rank.go).
package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/command/internal/profile"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/survey"
	"github.com/weft-compiler/weft/transform"
)

// A Report is the verdicts on a program, in the order of the source.
type Report struct {
	Verdicts []Verdict `json:"verdicts"`
	// Profile is nil without one.
	Profile *Overview `json:"profile,omitempty"`
	// Skipped are the sources that weft would leave to clang, or that could not be compiled.
	Skipped []Skipped `json:"skipped,omitempty"`

	unfolded bool     // every verdict is to be shown in full
	files    []string // that a page shows even if they have no verdict
	sources  Sources
}

// Skipped says why a source has no verdicts.
type Skipped struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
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

	// Rank counts from 1 the nests that most deserve a look. The loops inside one, and all other subjects, have none.
	Rank int `json:"rank,omitempty"`
	// Cycles is the cost model's guess of a loop's time in a run, and Trivial says that it is short whatever the input.
	Cycles  int64 `json:"cycles,omitempty"`
	Trivial bool  `json:"trivial,omitempty"`
	// Ran is nil unless a profile speaks of the loop.
	Ran *Ran `json:"ran,omitempty"`

	key subjectKey
	end Position // of a loop's statement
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
	// Obstacles are what stands in a loop's way besides its Message.
	Obstacles []Obstacle `json:"obstacles,omitempty"`

	// drives says that the loop must keep its order, as a time loop does, so that any gain lies inside it.
	drives bool
}

// An Obstacle is one reason against a loop.
type Obstacle struct {
	Message string `json:"message"`
	Notes   []Note `json:"notes,omitempty"`
	Advice  string `json:"advice,omitempty"`
}

// A Note points at an access, a call or a test that a message speaks of.
type Note struct {
	Position
	Message string `json:"message"`
}

// Equal reports whether two notes are.
func (n Note) Equal(other Note) bool { return n == other }

// A Program is what a report is made from.
type Program struct {
	Sources   []Source
	Modules   []Module
	Skipped   []Skipped
	OneThread bool // the target runs parallel code serially
}

// A Source is the preprocessor's output, with line markers, and the folder in which that ran.
type Source struct {
	Folder string
	Text   []byte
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
	// algorithm says that it is a loop in a library's function which is no member, as std::transform is none.
	algorithm bool
}

type explainer struct {
	Program
	inventory  *inventory
	sources    Sources
	subjects   map[subjectKey]*subject
	conditions []string      // of all parallel code
	functions  [][2]Position // the first and last lines of those that clang has compiled
}

// New judges a program. The profile may be nil. The error says why it is not one of this program.
func New(p Program, measured *profile.Profile) (*Report, error) {
	e := &explainer{Program: p, inventory: newInventory(p.Sources), sources: Sources{}, subjects: map[subjectKey]*subject{}}
	for _, m := range p.Modules {
		for i := range m.Remarks {
			m.Remarks[i].Finding.Resolve(m.Folder)
		}
		for i := range m.Versions {
			m.Versions[i].Resolve(m.Folder)
		}
		e.addSubjects(m.Remarks)
		e.addCopies(m.Remarks)
	}
	r := &Report{Verdicts: e.verdicts(), Skipped: p.Skipped, files: e.inventory.inputs, sources: e.sources}
	nests := newForest(r.Verdicts)
	if measured != nil {
		var err error
		if r.Profile, err = e.measure(nests, measured); err != nil {
			return nil, err
		}
	}
	nests.rank(r.Profile)
	return r, nil
}

func (e *explainer) keys() []subjectKey {
	return slices.SortedFunc(maps.Keys(e.subjects), subjectKey.compare)
}

func (e *explainer) verdicts() []Verdict {
	all := []Verdict{}
	keys := e.keys()
	written := e.inventory.claim(slices.DeleteFunc(slices.Clone(keys), func(k subjectKey) bool {
		return k.kind != finding.Loop || len(e.subjects[k].written) == 0
	}))
	for _, key := range keys {
		v := e.sumUp(key)
		// A loop that no keyword stands for, such as one in a container, matters only if it has gained.
		gained := (v.Outcome == finding.Parallel || v.Outcome == finding.GPU) && !e.inventory.pragmas[Position{File: v.File, Line: v.Line}]
		if key.kind != finding.Loop && key.kind != finding.Region && !e.isSaidElsewhere(key) || written[key] || gained || e.subjects[key].algorithm {
			all = append(all, v)
		}
	}
	all = append(all, e.uncompiled(all)...)
	slices.SortStableFunc(all, func(a, b Verdict) int { return a.compare(b.Position) })
	return all
}

// isSaidElsewhere reports whether a vector has a verdict at the call that allocates its elements, beside this one
// at its declaration.
func (e *explainer) isSaidElsewhere(key subjectKey) bool {
	s := e.subjects[key]
	if len(s.copies) > 0 || !s.written[0].Weak {
		return false
	}
	name, _, _ := strings.Cut(s.written[0].Sentence(), " ")
	for k, other := range e.subjects {
		if k.kind == key.kind && k.File == key.File && other.function == s.function &&
			slices.ContainsFunc(other.copies, func(c *instance) bool { return strings.HasPrefix(c.verdict.Message, name+" ") }) {
			return true
		}
	}
	return false
}

// keyOf returns a depth of -1 for a site that is not reached from the user's own files.
func (e *explainer) keyOf(site finding.Site, kind finding.Subject) (key subjectKey, depth int) {
	place, depth := e.inventory.own(site.Trail)
	if depth > 0 {
		return subjectKey{place, -1, kind}, depth // the loops of one call of a library count as one
	}
	return subjectKey{place, site.Nth, kind}, depth
}

func (e *explainer) subjectAt(site finding.Site, kind finding.Subject) *subject {
	key, depth := e.keyOf(site, kind)
	if depth < 0 {
		return &subject{}
	}
	s := seq.Memo(e.subjects, key, func() *subject { return &subject{function: site.Trail[depth].Func} })
	if depth > 0 && kind == finding.Loop {
		called := site.Trail[depth-1]
		s.algorithm = !called.Member && !strings.HasPrefix(called.Func, "operator") && !strings.HasPrefix(called.Func, "_")
	}
	return s
}

func (e *explainer) addSubjects(remarks []transform.Remark) {
	for _, r := range remarks {
		switch f := &r.Finding; {
		case r.Pass != survey.Source.Name:
		case f.Subject == finding.Program:
			for _, condition := range f.Conditions {
				e.conditions = seq.Add(e.conditions, condition)
			}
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
	v := Verdict{Position: key.Position, Function: s.function, Subject: key.kind, key: key, end: key.Position}
	if key.kind != finding.Array {
		v.Column = e.sources.keywordNear(key.Position)
	}
	for _, f := range s.written {
		if end, _ := e.inventory.own([]finding.Place{f.Ends}); end.File == v.File && end.compare(v.end) > 0 {
			v.end = end
		}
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
	if v.Case, v.Others = cases[0], cases[1:]; v.Outcome == finding.Parallel {
		v.Conditions = slices.Concat(v.Conditions, e.conditions)
	}
	if key.nth < 0 && key.kind == finding.Loop {
		v.Message = "in this call of a library, a " + libraryWording.Replace(v.Message)
	}
	const mostCycles = 1e18
	v.Trivial = key.kind == finding.Loop
	for _, c := range s.copies {
		if v.Trivial = v.Trivial && c.surveyed != nil && c.surveyed.Trivial; c.surveyed != nil {
			v.Cycles = max(v.Cycles, int64(min(c.surveyed.Cycles, mostCycles)))
		}
	}
	return v
}

var libraryWording = strings.NewReplacer("loop not ", "loop is not ", "a variable", "its result")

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
			v = e.directed(k, v)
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
