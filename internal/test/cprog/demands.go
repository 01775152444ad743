package cprog

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/directive"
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
	remarks  []directive.Directive
}

// counterOf names the runtime's counter that a check wants above zero.
var counterOf = map[string]string{"parallel": "parallel_loops", "kernels": "kernels"}

// DemandsOf reads those of all the files of a program.
func DemandsOf(t testing.TB, source string) Demands {
	t.Helper()
	var d Demands
	for _, file := range filesOf(t, source) {
		if filepath.Ext(file) == ".cpp" {
			d.Flags = append(d.Flags, "--driver-mode=g++")
		}
		for _, demand := range directive.Read(t, file, "flags|check|remark|missed") {
			d.add(demand)
		}
	}
	return d
}

func (d *Demands) add(demand directive.Directive) {
	switch demand.Name {
	case "flags":
		d.Flags = append(d.Flags, strings.Fields(demand.Text)...)
	case "check":
		for check := range strings.FieldsSeq(demand.Text) {
			d.Costs = d.Costs || check == "costs"
			d.locale = d.locale || check == "locale"
			if counter, ok := counterOf[check]; ok {
				d.counters = append(d.counters, counter)
			}
		}
	case "remark", "missed":
		d.remarks = append(d.remarks, demand)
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
		here, missed := RemarksAt(want, remarks), want.Name == "missed"
		says := func(r Remark) bool {
			return r.Missed == missed && (want.Pattern.MatchString(r.Message) || r.Pass == want.Text)
		}
		if !slices.ContainsFunc(here, says) {
			complaints = append(complaints, fmt.Sprintf("%v: got %+v", want, here))
		}
		if missed && slices.ContainsFunc(here, func(r Remark) bool { return r.Pass == passUnderTest && !r.Missed }) {
			complaints = append(complaints, fmt.Sprintf("%v: %s changed the loop", want, passUnderTest))
		}
	}
	return complaints
}

// A Remark is one of weft's located remarks.
type Remark struct {
	File    string
	Line    int
	Message string
	// Pass is the name in the remark's tag, such as "weft-parallelize".
	Pass   string
	Missed bool
}

var remarkLine = regexp.MustCompile(`(?m)^(.+?):(\d+):\d+: remark: (.*) \[-Rpass(-missed)?=(weft-[^\]]+)\]$`)

// ParseRemarks finds the remarks in what weft printed.
func ParseRemarks(diagnostics string) []Remark {
	var remarks []Remark
	for _, m := range remarkLine.FindAllStringSubmatch(diagnostics, -1) {
		line, _ := strconv.Atoi(m[2])
		remarks = append(remarks, Remark{File: m[1], Line: line, Message: m[3], Missed: m[4] != "", Pass: m[5]})
	}
	return remarks
}

// RemarksAt picks the remarks on the line of a directive.
func RemarksAt(d directive.Directive, remarks []Remark) []Remark {
	return slices.DeleteFunc(slices.Clone(remarks), func(r Remark) bool { return r.Line != d.Line || filepath.Base(r.File) != filepath.Base(d.File) })
}

// Stat returns one of the runtime's counters. A program without the runtime counts nothing.
func (r Result) Stat(name string) int {
	m := regexp.MustCompile(`(?m)^weft:.* ` + regexp.QuoteMeta(name) + `=(\d+)`).FindStringSubmatch(r.Stderr)
	if m == nil {
		return 0
	}
	n, _ := strconv.Atoi(m[1])
	return n
}
