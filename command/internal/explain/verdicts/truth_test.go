package verdicts

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft-compiler/weft/command/internal/explain"
	"github.com/weft-compiler/weft/internal/test/cprog"
)

var (
	location = regexp.MustCompile(`([^ <>,]+):(\d+):\d+`)
	loopNode = regexp.MustCompile("^[|` ]*-(For|While|Do)Stmt ")
)

// loopLines lists the line of each loop in clang's syntax tree, whose dump names a file or a line only
// where it changes.
func loopLines(t *testing.T, source string) (lines []int) {
	dump, err := cprog.Clang(t).Invoke(t, "-fsyntax-only", "-Xclang", "-ast-dump", "-fno-color-diagnostics", source)
	if err != nil {
		t.Fatal(err)
	}
	file, line := "", 0
	for node := range strings.Lines(dump.Stdout) {
		start, rest := node, ""
		if loopNode.MatchString(node) {
			start, rest, _ = strings.Cut(node, ",")
		}
		for i, part := range []string{start, rest} {
			for _, m := range location.FindAllStringSubmatch(part, -1) {
				if line, _ = strconv.Atoi(m[2]); m[1] != "line" {
					file = m[1]
				}
			}
			if i == 0 && rest != "" && file == source {
				lines = append(lines, line)
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func isParallel(v explain.Verdict) bool { return v.Outcome == "parallel" }

// compare holds the verdicts on a program against its syntax tree.
func compare(t *testing.T, source string, flags ...string) {
	got := verdicts(t, ".", append(flags, source)...)
	var lines []int
	for _, v := range got {
		if v.Subject == "loop" {
			lines = append(lines, v.Line)
		}
	}
	if want := loopLines(t, source); len(want) == 0 || !slices.Equal(want, lines) {
		t.Errorf("the lines of the loops and of the verdicts differ:\n%s", cmp.Diff(want, lines))
	}
}

// compareWithRun drops the cost model. No verdict then has a threshold, so a small input must bear them out.
func compareWithRun(t *testing.T, source string) {
	const always = "-fweft-no-cost-model"
	compare(t, source, always)
	holdAgainstProfile(t, source, []string{always}, "small")
}

// TestEveryday runs a third of the programs, and the soak test all.
func TestEveryday(t *testing.T) {
	for _, source := range cprog.Sources(t, "../../../../bench/everyday") {
		t.Run(cprog.Name(source), func(t *testing.T) {
			t.Parallel()
			if cprog.OneOf(source, true, false, false) {
				compareWithRun(t, source)
			} else {
				compare(t, source)
			}
		})
	}
}

var threshold = regexp.MustCompile(`^it has at least ([\d,]+) iterations$`)

// Each function has one loop, and a run calls one of them, with a length and a distance between its arrays.
func TestVerdictsAgreeWithRuns(t *testing.T) {
	bodies := []string{
		"y[i] = 2 * x[i];",
		"y[i] = y[i] / 3 + 1;",
		"count += x[i] > 0;",
		"y[i + 1] = y[i] + 1;",
		"sum += x[i];",
		"y[i] = rand();",
		"{ if (x[i] > 9) break; y[i] = 1; }",
	}
	text, table := "#include <stdlib.h>\n", ""
	for i, body := range bodies {
		text += fmt.Sprintf("double f%d(long n, double *x, double *y) { double sum = 0; long count = 0; "+
			"for (long i = 0; i < n; i++) %s return sum + count; }\n", i, body)
		table += fmt.Sprintf("f%d, ", i)
	}
	dir := folder(t, "a.c", text+"double (*volatile table[])(long, double *, double *) = {"+table+`}, data[1 << 21];
		int main(int argc, char **argv) { return table[atoi(argv[1])](atol(argv[2]), data, data + atol(argv[3])) < 0; }`)
	program := cprog.Weft(t, "-O3", "-march=native").Build(t, filepath.Join(dir, "a.c")).Threads(2)
	got := verdicts(t, dir, "a.c")
	if len(got) != len(bodies) || !isParallel(got[0]) || isParallel(got[len(got)-1]) {
		t.Fatalf("got %+v", got)
	}
	const far = 1 << 20
	for i, v := range got {
		expect := func(want, length, distance int) {
			if ran := program.Run(t, fmt.Sprint(i), fmt.Sprint(length), fmt.Sprint(distance)).Stat("parallel_loops"); ran != want {
				t.Errorf("%d parallel loops for a length of %d and a distance of %d, but: %s", ran, length, distance, wording(v))
			}
		}
		if !isParallel(v) {
			expect(0, far-1, far)
			continue
		}
		least, _ := strconv.Atoi(strings.ReplaceAll(threshold.ReplaceAllString(v.Conditions[0], "$1"), ",", ""))
		expect(0, least-1, far)
		expect(1, least, far)
		if slices.Contains(v.Conditions, "'y' does not overlap 'x'") {
			expect(0, least, 1)
		} else {
			expect(1, least, 1)
		}
	}
}
