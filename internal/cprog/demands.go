package cprog

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Demands is what a program's comments ask for:
//
//	// check: parallel        some loop runs in parallel
//	// check: kernels         some kernel is launched
//	// check: costs           the demands are on the build that has the cost model
//	// flags: -ffast-math     both compilers get these flags
//	code  // remark: TEXT     a remark of success at this line contains TEXT
//	code  // missed: TEXT     so does a remark of a miss, and the pass under test leaves the line alone
//
// TEXT may also name the pass, as in "weft-parallelize". A line can carry several demands.
type Demands struct {
	// Flags includes those that the program's language needs.
	Flags []string
	Costs bool

	source   string
	counters []string
	remarks  []wantedRemark
}

// counterOf names the runtime's counter that a check wants above zero.
var counterOf = map[string]string{"parallel": "parallel_loops", "kernels": "kernels"}

type wantedRemark struct {
	line   int
	text   string
	missed bool
}

// DemandsOf reads those of a source file.
func DemandsOf(t testing.TB, source string) Demands {
	t.Helper()
	text, err := os.ReadFile(source)
	if err != nil {
		t.Fatal(err)
	}
	return parseDemands(source, string(text))
}

func parseDemands(source, text string) Demands {
	d := Demands{source: source}
	if filepath.Ext(source) == ".cpp" {
		d.Flags = []string{"--driver-mode=g++"}
	}
	for i, line := range strings.Split(text, "\n") {
		for _, comment := range strings.Split(line, "// ")[1:] {
			if key, text, ok := strings.Cut(comment, ":"); ok {
				d.add(i+1, key, text)
			}
		}
	}
	return d
}

func (d *Demands) add(line int, key, text string) {
	switch key {
	case "flags":
		d.Flags = append(d.Flags, strings.Fields(text)...)
	case "check":
		for check := range strings.FieldsSeq(text) {
			d.Costs = d.Costs || check == "costs"
			if counter, ok := counterOf[check]; ok {
				d.counters = append(d.counters, counter)
			}
		}
	case "remark", "missed":
		d.remarks = append(d.remarks, wantedRemark{line, strings.TrimSpace(text), key == "missed"})
	}
}

// Unmet lists the demands that a build of the program, and a run of it, fall short of.
func (d Demands) Unmet(passUnderTest string, remarks []Remark, run Result) []string {
	var complaints []string
	for _, counter := range d.counters {
		if run.Stat(counter) == 0 {
			complaints = append(complaints, fmt.Sprintf("%s: %s is 0", d.source, counter))
		}
	}
	for _, want := range d.remarks {
		here := slices.DeleteFunc(slices.Clone(remarks), func(r Remark) bool {
			return r.Line != want.line || filepath.Base(r.File) != filepath.Base(d.source)
		})
		if !slices.ContainsFunc(here, want.matches) {
			complaints = append(complaints, fmt.Sprintf("%s:%d: want %+v, got %+v", d.source, want.line, want, here))
		}
		if want.missed && slices.ContainsFunc(here, func(r Remark) bool { return r.Pass == passUnderTest && !r.Missed }) {
			complaints = append(complaints, fmt.Sprintf("%s:%d: %s changed the loop", d.source, want.line, passUnderTest))
		}
	}
	return complaints
}

func (w wantedRemark) matches(r Remark) bool {
	return r.Missed == w.missed && (strings.Contains(r.Message, w.text) || r.Pass == w.text)
}
