package programs

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/cprog"
)

// demands is what a program's comments ask for.
type demands struct {
	flags    []string
	parallel bool
	remarks  []wantedRemark
}

type wantedRemark struct {
	line   int
	text   string
	missed bool
}

func parseDemands(source string) demands {
	var d demands
	for i, line := range strings.Split(source, "\n") {
		for _, comment := range strings.Split(line, "// ")[1:] {
			key, text, ok := strings.Cut(comment, ":")
			if !ok {
				continue
			}
			switch key {
			case "flags":
				d.flags = append(d.flags, strings.Fields(text)...)
			case "check":
				d.parallel = d.parallel || slices.Contains(strings.Fields(text), "parallel")
			case "remark", "missed":
				d.remarks = append(d.remarks, wantedRemark{i + 1, strings.TrimSpace(text), key == "missed"})
			}
		}
	}
	return d
}

// unmet lists the demands that a build of source, and a run of it, fall short of.
func (d demands) unmet(source string, remarks []cprog.Remark, run cprog.Result) []string {
	var complaints []string
	if d.parallel && run.Stat("parallel_loops") == 0 {
		complaints = append(complaints, source+": no loop ran in parallel")
	}
	for _, want := range d.remarks {
		here := slices.DeleteFunc(slices.Clone(remarks), func(r cprog.Remark) bool {
			return r.Line != want.line || filepath.Base(r.File) != filepath.Base(source)
		})
		if !slices.ContainsFunc(here, want.matches) {
			complaints = append(complaints, fmt.Sprintf("%s:%d: want %+v, got %+v", source, want.line, want, here))
		}
		if want.missed && slices.ContainsFunc(here, parallelised) {
			complaints = append(complaints, fmt.Sprintf("%s:%d: the loop was parallelised", source, want.line))
		}
	}
	return complaints
}

func (w wantedRemark) matches(r cprog.Remark) bool {
	return r.Missed == w.missed && (strings.Contains(r.Message, w.text) || r.Pass == w.text)
}

func parallelised(r cprog.Remark) bool { return r.Pass == "weft-parallelize" && !r.Missed }

func TestDemands(t *testing.T) {
	d := parseDemands("// flags: -a -b\nfor // remark: fast // remark: weft-tile\nfor // missed: carried\n// check: x parallel\n")
	if !slices.Equal(d.flags, []string{"-a", "-b"}) {
		t.Errorf("flags = %q", d.flags)
	}
	met := []cprog.Remark{
		{File: "a.c", Line: 2, Message: "made fast", Pass: "weft-tile"},
		{File: "a.c", Line: 3, Message: "carried by x", Pass: "weft-parallelize", Missed: true},
	}
	ran := cprog.Result{Stderr: "weft: workers=2 parallel_loops=1\n"}
	for name, c := range map[string]struct {
		source  string
		remarks []cprog.Remark
		run     cprog.Result
		unmet   int
	}{
		"all met":        {"a.c", met, ran, 0},
		"sequential":     {"a.c", met, cprog.Result{}, 1},
		"no miss":        {"a.c", met[:1], ran, 1},
		"another file":   {"b.c", met, ran, 3},
		"miss and apply": {"a.c", append(met, cprog.Remark{File: "a.c", Line: 3, Pass: "weft-parallelize"}), ran, 1},
	} {
		if got := d.unmet(c.source, c.remarks, c.run); len(got) != c.unmet {
			t.Errorf("%s: want %d complaints, got %q", name, c.unmet, got)
		}
	}
}
