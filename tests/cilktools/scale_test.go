package cilktools

import (
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

const shapes = "testdata/shapes.c"

// The columns of a row, after its tag.
const (
	work = iota
	span
	parallelism
	burdenedSpan
)

// readRows checks the header and the tags of the analyser's output.
func readRows(t *testing.T, output, header string) map[string][]float64 {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(output)).ReadAll()
	if err != nil || len(records) == 0 || strings.Join(records[0], ",") != header {
		t.Fatalf("want the header %s; got %v:\n%s", header, err, output)
	}
	rows := map[string][]float64{}
	var tags []string
	for _, record := range records[1:] {
		tags = append(tags, record[0])
		for _, field := range record[1:] {
			value, err := strconv.ParseFloat(field, 64)
			testenv.Check(t, err)
			rows[record[0]] = append(rows[record[0]], value)
		}
	}
	if want := []string{"serial", "beside", "tree", "loop", "grain", "nest", "fine", ""}; !slices.Equal(tags, want) {
		t.Fatalf("got the tags %q, want %q", tags, want)
	}
	return rows
}

func headerIn(unit string) string {
	return strings.ReplaceAll("tag,work (U),span (U),parallelism,burdened_span (U),burdened_parallelism", "U", unit)
}

func TestParallelismOfKnownShapes(t *testing.T) {
	for _, level := range []string{"-O0", "-O2"} {
		got := cprog.Weft(t, level, "-fcilktool=cilkscale-instructions").Verifying().Build(t, shapes).Run(t)
		rows := readRows(t, got.Stdout, headerIn("Minstructions"))
		for tag, want := range map[string]float64{"serial": 1, "beside": 1.5, "tree": 32, "loop": 20, "grain": 5, "nest": 12} {
			if row := rows[tag]; math.Abs(row[parallelism]/want-1) > 0.01 || row[burdenedSpan] < row[span] {
				t.Errorf("%s, %s: got %v, want a parallelism of %v", level, tag, row, want)
			}
		}
		if ratio := rows["tree"][work] / rows["serial"][work]; math.Abs(ratio-16) > 0.1 {
			t.Errorf("%s: the tree has %v times the work of two leaves, want 16", level, ratio)
		}
		if fine := rows["fine"][parallelism]; fine < 500 {
			t.Errorf("%s: a long loop has a parallelism of only %v", level, fine)
		}
	}
}

func TestOutputGoesToAFile(t *testing.T) {
	for tool, header := range map[string]string{"cilkscale": headerIn("seconds"), "cilkscale-benchmark": "tag,time (seconds)"} {
		file := filepath.Join(t.TempDir(), "out.csv")
		got := cprog.Weft(t, "-O2", "-fcilktool="+tool).Build(t, shapes).Env("CILKSCALE_OUT=" + file).Run(t)
		text, err := os.ReadFile(file)
		testenv.Check(t, err)
		rows := readRows(t, string(text), header)
		if got.Stdout != "" || rows["tree"][work] <= 0 || rows[""][work] < rows["tree"][work] {
			t.Errorf("%s printed %q, and wrote:\n%s", tool, got.Stdout, text)
		}
	}
}

func TestHeaderIsSilentWithoutATool(t *testing.T) {
	if got := cprog.Weft(t, "-O2", "-Wall", "-Wextra", "-Werror").Build(t, shapes).Run(t); got.Stdout != "" || !got.Succeeded() {
		t.Errorf("%s, and printed %q", got.Status, got.Stdout)
	}
}
