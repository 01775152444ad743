package report

import (
	"bytes"
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/plot/plotter"
)

func runs(seconds ...float64) Sample { return Sample{Runs: seconds, BuildSeconds: 0.5} }

var example = Suite{Builds: []string{"clang", "weft", "rival"}, Programs: []Program{
	{"first", []Sample{runs(8, 10, 6), runs(2, 1, 0.5), {Runs: []float64{2, 2}, Differs: true}}},
	{"second", []Sample{runs(0.001, 0.003), runs(0.001), {}}},
	{"nogain_third", []Sample{runs(1), runs(100), runs(1)}},
}}

func TestTable(t *testing.T) {
	const want = `| Program | clang, s | weft | rival |
|---|--:|--:|--:|
| first | 8.00 ±25% | 8.00 ±75% | 4.00 ±0% † |
| second | 0.00200 ±50% | 2.00 | fails |
| nogain_third | 1.00 | 0.0100 | 1.00 |
| **geometric mean** |  | **4.00** | **2.00** |
| building them all, s | 1.5 | 1.5 | 0.5 |

† The output differs from clang's. A build that fails counts as 1 in the mean. The mean leaves out ` + "`nogain_*`.\n"
	if diff := cmp.Diff(want, example.Table()); diff != "" {
		t.Error(diff)
	}
}

func TestFigure(t *testing.T) {
	for x, want := range map[float64]string{0.00091: "0.000910", 0.9996: "1.00", 9.996: "10.0", 36.24: "36.2", 1234.4: "1234"} {
		if got := Figure(x); got != want {
			t.Errorf("Figure(%v) = %s, want %s", x, got, want)
		}
	}
}

func TestWhiskersSpanTheRuns(t *testing.T) {
	m := example.marksOf(1)
	if diff := cmp.Diff(plotter.XErrors{{Low: 4, High: 8}, {}, {}, {}}, m.XErrors); diff != "" || m.XYs[0].X != 8 {
		t.Errorf("the first mark is at %v; whiskers: %s", m.XYs[0], diff)
	}
}

func writePage(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "page.md")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, path string) []byte {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestWriteChangesOneSection(t *testing.T) {
	const others = "<!-- bench ab -->\nkept\n<!-- end ab -->\n"
	section := Section{writePage(t, others+"<!-- bench a -->\nold\n<!-- end a -->\nfoot\n"), "a"}
	for _, text := range []string{"interim\n", "new\n"} {
		if err := section.Write(text); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(others+"<!-- bench a -->\n\nnew\n\n<!-- end a -->\nfoot\n", string(read(t, section.Page))); diff != "" {
		t.Error(diff)
	}
}

func TestSectionNeedsBothMarkersInOrder(t *testing.T) {
	for _, text := range []string{"", "<!-- bench a -->\n", "<!-- end a -->\n", "<!-- end a -->\n<!-- bench a -->\n"} {
		section := Section{writePage(t, text), "a"}
		if section.Check() == nil || section.Write("new") == nil || string(read(t, section.Page)) != text {
			t.Errorf("%q was taken for a section", text)
		}
	}
}

func TestWriteSuiteLinksItsChart(t *testing.T) {
	section := Section{writePage(t, "<!-- bench a -->\n<!-- end a -->\n"), "a"}
	if err := section.WriteSuite("Caption.", example); err != nil {
		t.Fatal(err)
	}
	if page := string(read(t, section.Page)); !strings.Contains(page, example.Table()) || !strings.Contains(page, "(charts/a.svg)") {
		t.Errorf("no table or no link in:\n%s", page)
	}
	svg := read(t, filepath.Join(filepath.Dir(section.Page), "charts", "a.svg"))
	if err := xml.Unmarshal(svg, new(struct{})); err != nil {
		t.Error(err)
	}
	for _, label := range []string{"second", "rival", "geometric mean"} {
		if !bytes.Contains(svg, []byte(">"+label+"<")) {
			t.Errorf("the chart does not name %s", label)
		}
	}
}
