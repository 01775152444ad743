package cprog

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/testenv"
)

// Demands is what a program's comments ask for:
//
//	// check: parallel        some loop runs in parallel
//	// check: kernels         some kernel is launched
//	// check: costs           the demands are on the build that has the cost model
//	// check: locale          the locale de_DE, which has a decimal comma, is installed
//	// flags: -ffast-math     both compilers get these flags
//	code  // remark: TEXT     a remark of success at this line contains TEXT
//	code  // missed: TEXT     so does a remark of a miss, and the pass under test leaves the line alone
//
// TEXT may also name the pass, as in "weft-parallelize". A line can carry several demands.
type Demands struct {
	// Flags includes those that the program's language needs.
	Flags []string
	Costs bool

	locale   bool
	counters []string
	remarks  []wantedRemark
}

// counterOf names the runtime's counter that a check wants above zero.
var counterOf = map[string]string{"parallel": "parallel_loops", "kernels": "kernels"}

type wantedRemark struct {
	file   string
	line   int
	text   string
	missed bool
}

// DemandsOf reads those of all the files of a program.
func DemandsOf(t testing.TB, source string) Demands {
	t.Helper()
	var d Demands
	for _, file := range filesOf(t, source) {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		d.parse(file, string(text))
	}
	return d
}

func (d *Demands) parse(file, text string) {
	if filepath.Ext(file) == ".cpp" {
		d.Flags = append(d.Flags, "--driver-mode=g++")
	}
	for i, line := range strings.Split(text, "\n") {
		for _, comment := range strings.Split(line, "// ")[1:] {
			if key, text, ok := strings.Cut(comment, ":"); ok {
				d.add(file, i+1, key, text)
			}
		}
	}
}

func (d *Demands) add(file string, line int, key, text string) {
	switch key {
	case "flags":
		d.Flags = append(d.Flags, strings.Fields(text)...)
	case "check":
		for check := range strings.FieldsSeq(text) {
			d.Costs = d.Costs || check == "costs"
			d.locale = d.locale || check == "locale"
			if counter, ok := counterOf[check]; ok {
				d.counters = append(d.counters, counter)
			}
		}
	case "remark", "missed":
		d.remarks = append(d.remarks, wantedRemark{file, line, strings.TrimSpace(text), key == "missed"})
	}
}

// Environment returns the variables that the program must be run with. They hold as long as the test lasts.
func (d Demands) Environment(t testing.TB) []string {
	t.Helper()
	if !d.locale {
		return nil
	}
	dir := t.TempDir()
	definition := testenv.File(t, "/usr/share/i18n/locales/de_DE")
	argv := []string{testenv.Tool(t, "localedef"), "-i", definition, "-f", "ISO-8859-1", filepath.Join(dir, "de_DE")}
	if r := execute(t, argv, nil, buildLimit); !r.Succeeded() {
		t.Fatalf("localedef: %s\n%s", r.Status, r.Stderr)
	}
	return []string{"LOCPATH=" + dir}
}

// Unmet lists the demands that a build of the program, and a run of it, fall short of.
func (d Demands) Unmet(passUnderTest string, remarks []Remark, run Result) []string {
	var complaints []string
	for _, counter := range d.counters {
		if run.Stat(counter) == 0 {
			complaints = append(complaints, counter+" is 0")
		}
	}
	for _, want := range d.remarks {
		here := slices.DeleteFunc(slices.Clone(remarks), func(r Remark) bool {
			return r.Line != want.line || filepath.Base(r.File) != filepath.Base(want.file)
		})
		if !slices.ContainsFunc(here, want.matches) {
			complaints = append(complaints, fmt.Sprintf("%s:%d: want %+v, got %+v", want.file, want.line, want, here))
		}
		if want.missed && slices.ContainsFunc(here, func(r Remark) bool { return r.Pass == passUnderTest && !r.Missed }) {
			complaints = append(complaints, fmt.Sprintf("%s:%d: %s changed the loop", want.file, want.line, passUnderTest))
		}
	}
	return complaints
}

func (w wantedRemark) matches(r Remark) bool {
	return r.Missed == w.missed && (strings.Contains(r.Message, w.text) || r.Pass == w.text)
}
