package explain

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/internal/base/seq"
)

// Formats are the ways to write a report, by name.
var Formats = map[string]func(*Report) ([]byte, error){"text": (*Report).text, "json": (*Report).json, "html": (*Report).html}

func (r *Report) json() ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(r)
	return out.Bytes(), err
}

// A printer writes a report as text.
type printer struct {
	*Report
	out bytes.Buffer
}

func (p *printer) line(format string, args ...any) {
	fmt.Fprintln(&p.out, readable(fmt.Sprintf(format, args...)))
}

func (r *Report) text() ([]byte, error) {
	p, o := &printer{Report: r}, r.outline()
	for _, sentence := range r.Headline() {
		p.line("%s", sentence)
	}
	p.section("The hottest serial loops", o.Serial)
	p.section("The others", o.Rest)
	if r.Profile != nil && len(o.Serial)+len(o.Rest) == 0 {
		p.line("")
	}
	if len(o.Folded) > 0 {
		p.line("%s", r.FoldedSummary(o.Folded))
	}
	for _, s := range r.Skipped {
		p.line("%s: no verdicts: %s", s.File, s.Reason)
	}
	p.line("%s", r.Summary())
	return p.out.Bytes(), nil
}

func (p *printer) section(heading string, groups []Group) {
	if p.Profile != nil && len(groups) > 0 {
		if !bytes.HasSuffix(p.out.Bytes(), []byte("\n\n")) {
			p.line("")
		}
		p.line("%s:", heading)
		p.line("")
	}
	for _, g := range groups {
		p.verdict(g.Verdict)
		for _, v := range g.Inner {
			p.verdict(v)
		}
	}
}

func (p *printer) verdict(v *Verdict) {
	p.line("%s: %s: %s", v.Position, v.Outcome, v.Message)
	p.sources.Caret(&p.out, v.Position)
	p.details(p.Measures(v))
	if v.Where != "" {
		p.line("  this holds %s", v.Where)
	}
	p.rest(v.Case)
	for _, other := range v.Others {
		p.line("  but %s: %s", other.Where, other.Message)
		p.rest(other)
	}
	p.line("")
}

// rest writes what follows a message.
func (p *printer) rest(c Case) {
	p.notes(c.Notes)
	p.details(c.Details())
	for _, o := range c.Obstacles {
		p.line("  and: %s", o.Message)
		if p.notes(o.Notes); o.Advice != "" {
			p.line("  help: %s", o.Advice)
		}
	}
}

func (p *printer) notes(notes []Note) {
	for _, n := range notes {
		p.line("  %s: note: %s", n.Position, n.Message)
		p.sources.Caret(&p.out, n.Position)
	}
}

func (p *printer) details(list []Detail) {
	for _, d := range list {
		p.line("  %s: %s", d.Label, d.Text)
	}
}

// A Detail is a labelled line under a message.
type Detail struct{ Label, Text string }

// Details lists the conditions, what else was done, and the advice.
func (c Case) Details() (list []Detail) {
	label := "if, at run time"
	for _, condition := range c.Conditions {
		list, label = append(list, Detail{label, condition}), "and if"
	}
	for _, also := range c.Also {
		list = append(list, Detail{"also", also})
	}
	if c.Advice != "" {
		list = append(list, Detail{"help", c.Advice})
	}
	return list
}

// A Count is how many verdicts have an outcome.
type Count struct {
	Outcome finding.Outcome
	N       int
}

func tally(verdicts []Verdict) (counts []Count) {
	for _, outcome := range finding.Outcomes {
		if n := len(slices.DeleteFunc(slices.Clone(verdicts), func(v Verdict) bool { return v.Outcome != outcome })); n > 0 {
			counts = append(counts, Count{outcome, n})
		}
	}
	return counts
}

// Summary counts the verdicts, as in "3 loops: 1 parallel, 2 serial."
func (r *Report) Summary() string {
	var sentences []string
	for _, subject := range []finding.Subject{finding.Loop, finding.Task, finding.Array} {
		verdicts := slices.DeleteFunc(slices.Clone(r.Verdicts), func(v Verdict) bool { return v.Subject != subject })
		parts := seq.Map(tally(verdicts), func(c Count) string { return fmt.Sprint(c.N, " ", c.Outcome) })
		if len(verdicts) > 1 {
			subject += "s"
		}
		if len(verdicts) > 0 {
			sentences = append(sentences, fmt.Sprintf("%d %s: %s.", len(verdicts), subject, strings.Join(parts, ", ")))
		}
	}
	if len(sentences) == 0 {
		return "No loops, tasks or heap arrays of structs."
	}
	return strings.Join(sentences, " ")
}
