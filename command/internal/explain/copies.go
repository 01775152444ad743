package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/survey"
	"github.com/weft-compiler/weft/transform"
)

// An instance is one copy of a subject: the original, or one that inlining has made.
type instance struct {
	site     finding.Site
	kind     finding.Subject
	surveyed *finding.Finding // nil if it was gone by then, or is an array
	findings []*finding.Finding
	around   *instance
	inside   []*instance
	verdict  Case
}

func (c *instance) uncalled() bool { return c.surveyed != nil && c.surveyed.Uncalled }

// addCopies judges those of one module.
func (e *explainer) addCopies(remarks []transform.Remark) {
	var all []*instance
	byKey := map[string]*instance{}
	at := func(site finding.Site, kind finding.Subject) *instance {
		key := string(kind) + site.Key()
		if byKey[key] == nil {
			byKey[key] = &instance{site: site, kind: kind}
			all = append(all, byKey[key])
		}
		return byKey[key]
	}
	calls := map[string][]finding.Site{}
	for _, r := range remarks {
		f := &r.Finding
		if f.Subject == finding.Call {
			calls[f.Sentence()] = append(calls[f.Sentence()], f.Sites...)
		}
		if f.Outcome == "" || f.Dead || r.Pass == survey.Source.Name {
			continue
		}
		for _, site := range f.Sites {
			if c := at(site, f.Subject); r.Pass == survey.Copies.Name {
				c.surveyed = cmp.Or(c.surveyed, f)
			} else {
				c.findings = append(c.findings, f)
			}
		}
	}
	link(all, byKey)
	for _, c := range all {
		if c.own() == nil {
			continue
		}
		for _, site := range e.reached(c.site, calls, map[string]bool{}) {
			place, _ := e.inventory.own(site.Trail)
			seen := *c
			seen.site, seen.verdict = site, e.judge(c, place.File)
			s := e.subjectAt(site, c.kind)
			s.copies = append(s.copies, &seen)
		}
	}
}

// reached returns a site as it is, if that is in the user's files or was inlined there. Otherwise it is a library's, and
// counts at each of the user's calls that lead to it.
func (e *explainer) reached(site finding.Site, calls map[string][]finding.Site, seen map[string]bool) []finding.Site {
	if _, depth := e.inventory.own(site.Trail); depth >= 0 {
		return []finding.Site{site}
	}
	if seen[site.Func] {
		return nil
	}
	seen[site.Func] = true
	return seq.Flat(calls[site.Func], func(call finding.Site) []finding.Site {
		return e.reached(finding.Site{Trail: slices.Concat(site.Trail, call.Trail), Func: call.Func, Name: site.Name}, calls, seen)
	})
}

func link(all []*instance, byKey map[string]*instance) {
	for _, c := range all {
		if c.surveyed == nil || c.surveyed.Around == nil {
			continue
		}
		key := c.surveyed.Around.Key()
		around := cmp.Or(byKey[string(finding.Loop)+key], byKey[string(finding.Task)+key])
		if around != nil && around != c && around.outermost(func(outer *instance) bool { return outer == c }) == nil {
			c.around, around.inside = around, append(around.inside, c)
		}
	}
}

// outermost returns the outermost copy around c that matches, or nil.
func (c *instance) outermost(match func(*instance) bool) (found *instance) {
	for outer := c.around; outer != nil; outer = outer.around {
		if match(outer) {
			found = outer
		}
	}
	return found
}

func (c *instance) first(match func(*finding.Finding) bool) *finding.Finding {
	return seq.Find(slices.Values(c.findings), match)
}

func (c *instance) nest() *finding.Finding {
	return c.first(func(f *finding.Finding) bool { return f.Nest && !f.OnGPU })
}

func (c *instance) onGPU() *finding.Finding {
	return c.first(func(f *finding.Finding) bool { return f.Outcome == finding.GPU })
}

// own returns the finding that decides how a copy runs on the CPU, whatever is around it, or nil.
func (c *instance) own() *finding.Finding {
	with := func(outcomes ...finding.Outcome) *finding.Finding {
		return c.first(func(f *finding.Finding) bool { return slices.Contains(outcomes, f.Outcome) && !f.Weak && !f.OnGPU })
	}
	reason := with(finding.Serial, finding.Unsplit, finding.OpenMP)
	return cmp.Or(c.nest(), with(finding.Parallel, finding.Split), reason, c.surveyed)
}

func (c *instance) isParallel() bool { return c.own() != nil && c.own().Outcome == finding.Parallel }

func (e *explainer) judge(c *instance, file string) Case {
	v := e.onCPU(c, file)
	if e.OneThread && (v.Outcome == finding.Parallel || v.Outcome == finding.Inside) {
		return Case{Outcome: finding.Serial, Message: string(c.kind) + " could run in parallel, but the target is serial",
			Advice: "leave out -fweft-target=serial"}
	}
	if kernel := c.outermost(func(outer *instance) bool { return outer.onGPU() != nil }); kernel != nil {
		return Case{Outcome: finding.Inside, Message: string(c.kind) + " runs on the GPU, inside the loop" + e.onLine(kernel.site.Trail, file)}
	}
	if f := c.onGPU(); f != nil {
		gpu := e.say(f, file)
		gpu.Also = append([]string{"on the CPU, " + v.Message}, v.Also...)
		return gpu
	}
	if f := c.first(func(f *finding.Finding) bool { return f.OnGPU && f.Outcome == finding.Serial }); f != nil {
		stays := e.say(f, file)
		v.Also, v.Notes, v.Advice = append(v.Also, stays.Message), append(v.Notes, stays.Notes...), cmp.Or(v.Advice, stays.Advice)
	}
	return v
}

func (e *explainer) onCPU(c *instance, file string) Case {
	if root := c.outermost(func(outer *instance) bool { return outer.nest() != nil }); root != nil {
		if v, ok := e.partOf(root, c, file); ok {
			return v
		}
	}
	own := c.own()
	v := e.say(own, file)
	if c.site.Name != "" {
		v.Message = c.site.Name + strings.TrimPrefix(v.Message, own.Phrases[0].Text)
	}
	if own.Nest && own.Outcome == finding.Serial {
		return v
	}
	if own.Outcome == finding.Optimised && c.surveyed != nil && c.surveyed.Outcome == finding.Serial && !c.surveyed.Weak {
		serial := e.say(c.surveyed, file)
		v.Also, v.Notes, v.Advice, v.Obstacles = []string{serial.Message}, serial.Notes, serial.Advice, serial.Obstacles
	}
	if own.Outcome == finding.Serial && c.kind == finding.Loop {
		v = e.serialLoop(c, v, file)
	}
	for _, f := range c.findings {
		switch {
		case f.OnGPU, f == own:
		case f.Outcome == finding.Parallel && f.Weak && !own.Nest:
			v.Conditions = append(v.Conditions, f.Conditions...)
		case f.Outcome == finding.Optimised && !c.concernsFallback(f) && !slices.Contains(v.Also, f.Error()):
			v.Also = append(v.Also, f.Error())
		}
	}
	if v.Outcome == finding.Serial && len(v.Also) > 0 && c.kind == finding.Loop {
		v.Outcome = finding.Optimised
	}
	if v.Outcome == finding.Serial || v.Outcome == finding.Optimised {
		e.pointInside(c, &v, file)
	}
	return v
}

// concernsFallback reports whether a finding comes from a pass that ran after the nest was rescheduled.
func (c *instance) concernsFallback(f *finding.Finding) bool {
	nest := c.nest()
	return nest != nil && slices.Index(c.findings, f) > slices.Index(c.findings, nest)
}

// partOf is the verdict on a loop in a nest that was taken as a whole.
func (e *explainer) partOf(root, c *instance, file string) (v Case, ok bool) {
	nest := "the nest" + e.onLine(root.site.Trail, file)
	switch root.nest().Outcome {
	case finding.Parallel:
		return Case{Outcome: finding.Inside, Message: "loop is part of " + nest + ", which is reordered as a whole and runs in parallel"}, true
	case finding.Optimised:
		return Case{Outcome: finding.Optimised, Message: "loop is part of " + nest + ", which is reordered as a whole and runs on one thread"}, true
	}
	return Case{Outcome: finding.Serial, Message: string(c.kind) + " serialised with " + nest}, c.isParallel()
}

// serialLoop replaces the reason against a loop if it need not be parallel, being in code that is.
func (e *explainer) serialLoop(c *instance, v Case, file string) Case {
	outer := c.outermost((*instance).isParallel)
	if outer == nil {
		return v
	}
	if _, depth := e.inventory.own(outer.site.Trail); depth < 0 {
		return Case{Outcome: finding.Inside, Message: "loop runs inside a parallel one"}
	}
	if outer.kind == finding.Task {
		return Case{Outcome: finding.Inside, Message: "loop runs in order, inside the task" + e.onLine(outer.site.Trail, file)}
	}
	return Case{Outcome: finding.Inside, Message: "loop runs inside the parallel loop" + e.onLine(outer.site.Trail, file)}
}

// pointInside says where the parallelism is that a serial loop holds.
func (e *explainer) pointInside(c *instance, v *Case, file string) {
	var places []Position
	var visit func(*instance)
	visit = func(inner *instance) {
		if at, depth := e.inventory.own(inner.site.Trail); inner != c && depth >= 0 && (inner.isParallel() || inner.onGPU() != nil) {
			places = append(places, Position{File: at.File, Line: at.Line})
		} else if inner.nest() == nil {
			for _, deeper := range inner.inside {
				visit(deeper)
			}
		}
	}
	if visit(c); len(places) > 0 && !e.OneThread {
		slices.SortFunc(places, Position.compare)
		v.Also, v.drives = append(v.Also, "code inside it runs in parallel,"+onLines(file, slices.Compact(places)...)), true
	}
}

// say words a finding for a verdict in file, with the source's own text for the accesses.
func (e *explainer) say(f *finding.Finding, file string) Case {
	v := Case{Outcome: f.Outcome, Conditions: slices.Clone(f.Conditions), Advice: f.Advice, drives: f.Final}
	if e.isNameless(f) {
		return Case{Outcome: f.Outcome, Message: "loop not parallelised: its iterations may use the same elements", drives: f.Final}
	}
	for _, p := range f.Phrases {
		text := p.Text
		if at, depth := e.inventory.own(p.Access); depth == 0 ||
			depth > 0 && !strings.HasPrefix(text, "'") { // a library's access is best known by its variable
			text = e.sources.quote(at, p.Text)
		}
		if _, depth := e.inventory.own(p.Callee); depth > 0 { // the user has called the library's function around it
			text = "'" + p.Callee[depth-1].Func + "'"
		}
		if at, depth := e.inventory.own(p.Line); depth >= 0 {
			v.Notes = append(v.Notes, Note{at, p.Note})
			if text != "" {
				text = e.onLine(p.Line, file)
			}
		} else if p.Line != nil { // a line of a library
			text = ""
		}
		v.Message += text
	}
	// The same reason on several lines is given once, with a note for each.
	kinds := []string{e.kindOf(f)}
	for _, other := range seq.Keep(f.Others, func(other *finding.Finding) bool { return !e.isNameless(other) }) {
		said := e.say(other, file)
		switch i := slices.Index(kinds, e.kindOf(other)); i {
		case -1:
			kinds, v.Obstacles = append(kinds, e.kindOf(other)), append(v.Obstacles, Obstacle{said.Message, said.Notes, said.Advice})
		case 0:
			v.Notes = seq.Union(v.Notes, said.Notes)
		default:
			v.Obstacles[i-1].Notes = seq.Union(v.Obstacles[i-1].Notes, said.Notes)
		}
	}
	return v
}

// isNameless reports whether a reason against a loop speaks of a library's accesses, for which the user has no names.
func (e *explainer) isNameless(f *finding.Finding) bool {
	return f.Subject == finding.Loop && !f.OnGPU && slices.ContainsFunc(f.Phrases, func(p finding.Phrase) bool {
		_, depth := e.inventory.own(p.Access)
		return p.Access != nil && depth < 0 && !strings.HasPrefix(p.Text, "'")
	})
}

// kindOf is a reason without its lines and the names that its notes give. All that one call of a library does is of one kind.
func (e *explainer) kindOf(f *finding.Finding) (text string) {
	for _, p := range f.Phrases {
		if at, depth := e.inventory.own(p.Callee); depth > 0 {
			return at.String()
		}
		noted := slices.ContainsFunc(f.Phrases, func(q finding.Phrase) bool { return strings.HasPrefix(q.Note, p.Text+" gets") })
		if p.Line == nil && !noted && !strings.HasSuffix(p.Text, ": ") {
			text += p.Text
		}
	}
	return text
}

func (e *explainer) onLine(trail []finding.Place, file string) string {
	if at, depth := e.inventory.own(trail); depth >= 0 {
		return onLines(file, at)
	}
	return ""
}

// onLines reads " on line 3" or " on lines 3 and 7", and names the files if any is not the verdict's.
func onLines(file string, places ...Position) string {
	var lines, full []string
	for _, p := range places {
		lines, full = append(lines, fmt.Sprint(p.Line)), append(full, fmt.Sprint(p.File, ":", p.Line))
	}
	switch {
	case slices.ContainsFunc(places, func(p Position) bool { return p.File != file }):
		return " at " + finding.List(full)
	case len(places) > 1:
		return " on lines " + finding.List(lines)
	}
	return " on line " + lines[0]
}
