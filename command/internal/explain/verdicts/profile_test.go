package verdicts

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/command/internal/explain"
	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

func report(t *testing.T, dir string, args ...string) (r explain.Report) {
	t.Helper()
	if err := json.Unmarshal([]byte(output(t, dir, append(args, "--format", "json")...)), &r); err != nil {
		t.Fatal(err)
	}
	return r
}

// shell runs a script in which weft is a command, and returns both of its streams.
func shell(t *testing.T, dir, script string) (string, error) {
	cmd := exec.CommandContext(t.Context(), "bash", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "WEFT_NUM_THREADS=2", "WEFT_CLANG="+testenv.Clang(t), testenv.PathWithWeft(t))
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func mustRun(t *testing.T, dir, script string) string {
	t.Helper()
	out, err := shell(t, dir, script)
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return out
}

func mustFail(t *testing.T, dir, script, want string) {
	t.Helper()
	if out, err := shell(t, dir, script); err == nil || !strings.Contains(out, want) {
		t.Errorf("%s: got %v, and want %q in\n%s", script, err, want, out)
	}
}

func onLine(t *testing.T, r explain.Report, file string, line int) explain.Verdict {
	t.Helper()
	i := slices.IndexFunc(r.Verdicts, func(v explain.Verdict) bool { return v.File == file && v.Line == line })
	if i < 0 {
		t.Fatalf("no verdict at %s:%d in %+v", file, line, r)
	}
	return r.Verdicts[i]
}

const counting = `#include <math.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
__attribute__((noinline)) void roots(int n, double *y, const double *x) {
  for (int i = 0; i < n; i++) y[i] = sqrt(x[i]);
}
int main(int argc, char **argv) {
  int n = 100000 + argc;
  double *a = calloc(2 * n, sizeof *a);
  for (int t = 0; t < 3; t++) roots(n, a + n, a);
  for (int t = 0; t < 5; t++) roots(n, a + 1, a);
  for (int t = 0; t < 7; t++) roots(n / 1000, a + n, a);
  if (argc > 1 && *argv[1] == 'f' && fork() == 0) roots(n, a + n, a);
  if (argc > 1 && *argv[1] == 'e') return system("./a");
  if (argc > 1 && *argv[1] == 'q') _exit(0);
  wait(NULL);
  return chdir("/");
}
`

func TestAProfileCountsEachOutcome(t *testing.T) {
	t.Parallel()
	dir := folder(t, "a.c", counting)
	const usual = "0 on one thread, 7 small, [{'y' does not overlap 'x' 5}]"
	for _, c := range []struct{ flags, run, want string }{
		{"", "WEFT_CHOOSE=new ./a", "3 parallel, 0 lost, " + usual},
		{"-g", "WEFT_CHOOSE=new ./a", "3 parallel, 0 lost, " + usual},
		{"-fweft-profile", "WEFT_CHOOSE=new ./a", "3 parallel, 0 lost, " + usual},
		{"-fweft-target=openmp", "WEFT_CHOOSE=new ./a", "3 parallel, 0 lost, " + usual},
		{"-ffp-contract=fast -fapprox-func", "./a", "3 parallel, 0 lost, " + usual},
		{"", "WEFT_CHOOSE=original ./a", "0 parallel, 8 lost, 0 on one thread, 7 small, []"},
		{"", "WEFT_CHOOSE=new WEFT_NUM_THREADS=1 ./a", "0 parallel, 0 lost, 8 on one thread, 7 small, []"},
		{"", "WEFT_CHOOSE=new ./a fork", "4 parallel, 0 lost, " + usual},
		{"-fweft-profile", "WEFT_CHOOSE=new ./a fork", "4 parallel, 0 lost, " + usual},
		// The files of that run's child are stale by now.
		{"", "WEFT_CHOOSE=new ./a", "3 parallel, 0 lost, " + usual},
		{"", "WEFT_CHOOSE=new ./a exec", "6 parallel, 0 lost, 0 on one thread, 14 small, [{'y' does not overlap 'x' 10}]"},
		{"", "export WEFT_CHOOSE=new; PMI_RANK=0 ./a; PMI_RANK=1 ./a; OMPI_COMM_WORLD_RANK=2 ./a",
			"9 parallel, 0 lost, 0 on one thread, 21 small, [{'y' does not overlap 'x' 15}]"},
	} {
		mustRun(t, dir, "weft cc -fweft-strict -O3 -march=native a.c -o a "+c.flags+"; export WEFT_PROFILE=p; "+c.run)
		v := onLine(t, report(t, dir, append(strings.Fields(c.flags), "--profile", "p", "a.c")...), "a.c", 6)
		if v.Ran == nil || v.Ran.Runs == nil {
			t.Fatalf("%+v: got %+v", c, v)
		}
		r := v.Ran.Runs
		got := fmt.Sprintf("%d parallel, %d lost, %d on one thread, %d small, %v", r.Parallel, r.Lost, r.OneThread, r.TooSmall, r.Failed)
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestABadProfileIsRefused(t *testing.T) {
	t.Parallel()
	dir := folder(t, "a.c", counting, "b.c", "void f(int n, int *a) { for (int i = 0; i < n; i++) a[i] /= 3; }")
	mustRun(t, dir, `weft cc -O3 -march=native a.c -o a; WEFT_PROFILE=p ./a; WEFT_PROFILE=quit ./a quit
		weft cc -O3 -march=native -fweft-profile a.c -o s; WEFT_PROFILE=sampled ./s; head -c -9 p > cut; sed s/runs/run\"s/ p > damaged
		mkdir edited moved; sed s/100000/200000/ a.c > edited/a.c; (echo; cat a.c) > moved/a.c`)
	for args, want := range map[string]string{
		"cut a.c":                          "is truncated",
		"damaged a.c":                      "is damaged",
		"quit a.c":                         "is empty",
		"a.c a.c":                          "is not a profile",
		"missing a.c":                      "cannot read the profile missing",
		"p":                                "name the sources",
		"p b.c":                            "from another build: it speaks of none of these sources",
		"p edited/a.c":                     "from another build",
		"p a.c -fweft-disable=parallelize": "from another build",
		"sampled edited/a.c":               "from another build",
		"p a.c -o p":                       "would overwrite",
	} {
		mustFail(t, dir, "weft explain --profile "+args, want)
	}
	mustRun(t, dir, "weft explain --profile p moved/a.c b.c") // its keys name no lines
}

const hot = `#include <math.h>
#include <stdio.h>
#include <stdlib.h>
__attribute__((noinline)) static double settle(double x, int n) {
  for (int i = 0; i < n; i++) x = cos(x) + i % 3;
  return x;
}
int main(int argc, char **argv) {
  double x = argc;
  for (int t = 0; t < 10; t++) {
    for (int k = 0; k < 3; k++) x += k * x;
    for (int i = 0; i < 1000; i++)
      for (int j = 0; j < 30 * argc; j++) x = sin(x + j);
    x = settle(x, 1000000 * argc);
  }
  printf("%.3f\n", x);
}
`

// The estimate is wrong about this program, and its samples lie in libm.
func TestSamplesRankTheLoops(t *testing.T) {
	t.Parallel()
	dir := folder(t, "a.c", hot)
	text := mustRun(t, dir, "weft run --profile a.c")
	if !regexp.MustCompile(`(?s)^\S+\n\n0% of the run was parallel.*?loops:\n\na.c:5:3: serial.*?under: the loop on line 10`).MatchString(text) {
		t.Errorf("got\n%s", text)
	}
	if text := output(t, dir, "a.c"); !strings.HasPrefix(text, "a.c:13:7") && !strings.HasPrefix(text, "a.c:12:5") ||
		!strings.Contains(text, "Too short to matter: 1 loop, at a.c:11.") {
		t.Errorf("got\n%s", text)
	}
	mustRun(t, dir, "weft cc -O3 -march=native -fweft-profile a.c -o a; WEFT_PROFILE=p ./a; mkdir moved; (echo; cat a.c) > moved/a.c")
	mustFail(t, dir, "weft explain --profile p moved/a.c", "from another build")
	mustFail(t, dir, "strip a; weft explain --profile p a.c", "no tables of its lines")
	mustFail(t, dir, "weft cc -O1 a.c -o a; weft explain --profile p a.c", "has changed since it ran")
}

// Samples fall into the unwinder, onto a small stack, and into a program that has reset its handlers.
func TestSamplingChangesNothing(t *testing.T) {
	t.Parallel()
	dir := folder(t, "a.cpp", `#include <cmath>
#include <csignal>
#include <cstdio>
#include <string>
#include <ucontext.h>
static volatile double sink;
static double a[1 << 20];
static void spin() { for (int i = 0; i < 30000000; i++) sink = sink * 0.5 + 1; }
__attribute__((noinline)) static void fail(int depth) {
  std::string held(40, 'x');
  if (depth == 0) throw depth;
  fail(depth - 1);
}
__attribute__((noinline)) static void compute() {
  char line[16384];
  for (int t = 0; t < 10; t++) {
    for (int i = 0; i < 1 << 20; i++) a[i] = std::sin(a[i] + i);
    snprintf(line, sizeof line, "%a", a[t]), puts(line);
  }
}
int main() {
  for (int i = 0; i < 30000; i++) try { fail(4); } catch (int) {}
  static char small[2048];
  static ucontext_t back, coroutine;
  getcontext(&coroutine);
  coroutine.uc_stack = {small, 0, sizeof small}, coroutine.uc_link = &back;
  makecontext(&coroutine, spin, 0);
  swapcontext(&back, &coroutine);
  compute();
}
`, "reset.c", `#include <signal.h>
volatile double sink;
int main(void) {
  for (int s = 1; s < 64; s++) signal(s, SIG_DFL);
  for (int i = 0; i < 30000000; i++) sink = sink * 0.5 + 1;
}`)
	mustRun(t, dir, `weft c++ -O3 -march=native -fweft-profile a.cpp -o a; ./a > want; WEFT_CHOOSE=new WEFT_PROFILE=p ./a | cmp - want
		weft cc -O2 -fweft-profile reset.c -o reset; WEFT_PROFILE=q ./reset`)
	if v := onLine(t, report(t, dir, "--profile", "p", "a.cpp"), "a.cpp", 17); v.Ran == nil || v.Ran.Runs == nil || v.Ran.Runs.Parallel != 10 {
		t.Errorf("got %+v", v.Ran)
	}
}

func TestFilters(t *testing.T) {
	t.Parallel()
	dir := folder(t, "a.c", hot)
	for args, want := range map[string]string{
		"--function settle": "[5]", "--function=m*": "[10 11 12 13]", "--line 13": "[10 12 13]", "--line 1-11 --function main": "[10 11]",
		"--file *.c --line 5": "[5]",
	} {
		var lines []int
		for _, v := range verdicts(t, dir, append(strings.Fields(args), "a.c")...) {
			lines = append(lines, v.Line)
		}
		if fmt.Sprint(lines) != want {
			t.Errorf("%s: got %v", args, lines)
		}
	}
	mustFail(t, dir, "weft explain --file b.c a.c", "matches b.c")
	mustFail(t, dir, "weft explain --line x a.c", "is no line")
}

var (
	sizeCondition   = regexp.MustCompile(`at least|work enough|enough work`)
	threadCondition = regexp.MustCompile(`several tiles|own malloc|limits on memory`)
)

// holdAgainstProfile runs a program with each version forced. A loop that is called parallel must then run in parallel
// unless one of its stated conditions fails, and no other loop may.
func holdAgainstProfile(t *testing.T, source string, flags []string, args ...string) {
	files, demands := []string{source}, cprog.DemandsOf(t, source)
	if info, err := os.Stat(source); err == nil && info.IsDir() {
		files = cprog.Files(t, source)
	}
	flags = slices.Concat([]string{"-O3", "-march=native", "-w"}, demands.Flags, flags)
	profile := filepath.Join(t.TempDir(), "profile")
	settings := append(demands.Environment(t), "WEFT_CHOOSE=new", "WEFT_PROFILE="+profile)
	program, err := cprog.Weft(t, flags...).TryBuild(t, source)
	if err != nil && strings.Contains(err.Error(), "undefined reference") {
		t.Skip("it is no whole program")
	}
	testenv.Check(t, err)
	program.Threads(2).Env(settings...).Run(t, args...)
	if info, err := os.Stat(profile); err != nil || info.Size() == 0 {
		t.Skip("it does not end by exit")
	}
	r := report(t, ".", slices.Concat([]string{"--profile", profile}, flags, files)...)
	claimed := false
	for _, v := range r.Verdicts {
		cases := append([]explain.Case{v.Case}, v.Others...)
		var stated []string
		threads := false
		for _, c := range cases {
			stated = append(stated, c.Conditions...)
			threads = threads || c.Outcome == "parallel" || c.Outcome == "inside" || strings.Contains(fmt.Sprint(c.Also), "in parallel")
		}
		if claimed = claimed || threads; v.Ran == nil || v.Ran.Runs == nil {
			continue
		}
		runs := v.Ran.Runs
		excused := runs.Inside > 0 || runs.OneThread > 0 && slices.ContainsFunc(stated, threadCondition.MatchString) ||
			runs.TooSmall > 0 && slices.ContainsFunc(stated, sizeCondition.MatchString) ||
			slices.ContainsFunc(runs.Failed, func(f explain.Failure) bool { return isStated(f.Condition, stated) })
		if runs.Parallel > 0 && !threads || runs.Parallel == 0 && isParallel(v) && !excused {
			t.Errorf("%s ran %+v, but: %s: %s", v.Position, *runs, v.Outcome, wording(v))
		}
	}
	if r.Profile.Parallel > 0 && !claimed {
		t.Error("threads have run, and no verdict says so")
	}
}

// isStated allows for a verdict that lists several arrays in one condition.
func isStated(failed string, stated []string) bool {
	first, second, isOverlap := strings.Cut(failed, " does not overlap ")
	return slices.ContainsFunc(stated, func(condition string) bool {
		return strings.Contains(failed, condition) ||
			strings.Contains(failed+condition, "its arrays do not overlap") && strings.Contains(condition, "overlap") ||
			isOverlap && strings.Contains(condition, first) && strings.Contains(condition, second)
	})
}
