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

func (r *Report) text() ([]byte, error) {
	var out bytes.Buffer
	line := func(format string, args ...any) { fmt.Fprintln(&out, readable(fmt.Sprintf(format, args...))) }
	details := func(c Case) {
		for _, n := range c.Notes {
			line("  %s: note: %s", n.Position, n.Message)
			r.sources.Caret(&out, n.Position)
		}
		for _, d := range c.Details() {
			line("  %s: %s", d.Label, d.Text)
		}
	}
	for _, v := range r.Verdicts {
		line("%s: %s: %s", v.Position, v.Outcome, v.Message)
		r.sources.Caret(&out, v.Position)
		if v.Where != "" {
			line("  this holds %s", v.Where)
		}
		details(v.Case)
		for _, other := range v.Others {
			line("  but %s: %s", other.Where, other.Message)
			details(other)
		}
		line("")
	}
	line("%s", r.Summary())
	return out.Bytes(), nil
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
