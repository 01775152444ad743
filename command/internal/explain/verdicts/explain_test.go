// Package verdicts tests weft explain. In testdata, a comment such as
//
//	// serial: TEXT | !OTHER
//
// asks for a verdict on its line with that outcome, which says TEXT and not OTHER. No other line may have one.
package verdicts

import (
	"bytes"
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

func invoke(t *testing.T, dir string, args ...string) (stdout, stderr string, err error) {
	t.Helper()
	testenv.Clang(t)
	cmd := exec.CommandContext(t.Context(), testenv.Weft(t), append([]string{"explain"}, args...)...)
	var out, diagnostics bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &out, &diagnostics
	err = cmd.Run()
	return out.String(), diagnostics.String(), err
}

func output(t *testing.T, dir string, args ...string) string {
	t.Helper()
	stdout, stderr, err := invoke(t, dir, args...)
	if err != nil {
		t.Fatalf("weft explain %v: %v\n%s", args, err, stderr)
	}
	return stdout
}

// irName matches values, intrinsics and mangled or invented names, and what is said for want of a name.
var irName = regexp.MustCompile(`[%@]\w|llvm\.|\b_Z\w|__weft|__(range|begin|end)\d|'\w+\.(addr|\d+)'|\b(phi|alloca|detach|getelementptr)\b|` +
	`of a variable|an array (on|written)`)

func verdicts(t *testing.T, dir string, args ...string) []explain.Verdict {
	t.Helper()
	var report explain.Report
	if err := json.Unmarshal([]byte(output(t, dir, append(args, "--format", "json")...)), &report); err != nil {
		t.Fatal(err)
	}
	for _, v := range report.Verdicts {
		if name := irName.FindString(wording(v)); name != "" {
			t.Errorf("%s mentions %q: %s", v.Position, name, wording(v))
		}
	}
	return report.Verdicts
}

func wording(v explain.Verdict) (text string) {
	for _, c := range append([]explain.Case{v.Case}, v.Others...) {
		text += fmt.Sprintln(c.Message, c.Where, c.Details(), c.Notes, c.Obstacles)
	}
	return text
}

// folder returns a new one with the files, which are given as names and texts in turn.
func folder(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for file := range slices.Chunk(files, 2) {
		if err := os.WriteFile(filepath.Join(dir, file[0]), []byte(file[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

var expectation = regexp.MustCompile(`^(gpu|parallel|openmp|inside|optimised|serial|split|unsplit|removed):(.*)`)

func TestVerdicts(t *testing.T) {
	for _, files := range [][]string{{"reasons.c"}, {"advice.c"}, {"copies.c", "copies.h"}, {"tasks.c"}, {"library.cpp"}, {"kernels.c"},
		{"directed.c"}, {"causes.cpp"}} {
		t.Run(files[0], func(t *testing.T) {
			t.Parallel()
			got := verdicts(t, "testdata", append(cprog.DemandsOf(t, filepath.Join("testdata", files[0])).Flags, files[0])...)
			for _, file := range files {
				got = meet(t, file, got)
			}
			for _, v := range got {
				t.Errorf("%s: unexpected: %s", v.Position, wording(v))
			}
		})
	}
}

// meet returns the verdicts that no comment of the file asks for.
func meet(t *testing.T, file string, got []explain.Verdict) []explain.Verdict {
	text, err := os.ReadFile(filepath.Join("testdata", file))
	if err != nil {
		t.Fatal(err)
	}
	for n, line := range strings.Split(string(text), "\n") {
		for _, comment := range strings.Split(line, "// ")[1:] {
			want := expectation.FindStringSubmatch(comment)
			if want == nil {
				continue
			}
			i := slices.IndexFunc(got, func(v explain.Verdict) bool { return v.File == file && v.Line == n+1 })
			if i < 0 {
				t.Errorf("%s:%d: no verdict", file, n+1)
				continue
			}
			for part := range strings.SplitSeq(want[2], "|") {
				part, barred := strings.CutPrefix(strings.TrimSpace(part), "!")
				if string(got[i].Outcome) != want[1] || strings.Contains(wording(got[i]), part) == barred {
					t.Errorf("%s: want %s, got %s: %s", got[i].Position, comment, got[i].Outcome, wording(got[i]))
					break
				}
			}
			got = slices.Delete(got, i, i+1)
		}
	}
	return got
}

func TestText(t *testing.T) {
	const loop = "for (int i = 1; i < n; i++)"
	dir := folder(t, "a.c", "\ufeffvoid f(int n, int *a) { /* é */ "+loop+" a[i] += a[i-1]; }\r\n"+
		"void g(int n, int *größe) {\r\n\t/* \xe9t\xe9 \x1b */ "+loop+"\r\n\t\t/* 漢字 */ größe[i] = größe[i + 1];\r\n}")
	want := `a.c:1:37: serial: loop not parallelised: 'a[i]' written on line 1 is read as 'a[i-1]' by the next iteration
    1 | void f(int n, int *a) { /* é */ for (int i = 1; i < n; i++) a[i] += a[i-1]; }
      |                                 ^
  a.c:1:70: note: written here
    1 | void f(int n, int *a) { /* é */ for (int i = 1; i < n; i++) a[i] += a[i-1]; }
      |                                                                  ^
  a.c:1:73: note: read here by the next iteration
    1 | void f(int n, int *a) { /* é */ for (int i = 1; i < n; i++) a[i] += a[i-1]; }
      |                                                                     ^

a.c:3:14: serial: loop not parallelised: 'größe[i + 1]' read on line 4 is overwritten as 'größe[i]' by the next iteration
    3 | 	/* �t� � */ for (int i = 1; i < n; i++)
      | 	            ^
  a.c:4:29: note: read here
    4 | 		/* 漢字 */ größe[i] = größe[i + 1];
      | 		                      ^
  a.c:4:27: note: overwritten here by the next iteration
    4 | 		/* 漢字 */ größe[i] = größe[i + 1];
      | 		                    ^
  help: write the results to a second array

2 loops: 2 serial.
`
	if got := output(t, dir, "-w", "a.c"); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestSourceInAnotherFolder(t *testing.T) {
	source := filepath.Join(folder(t, "a.c", "void f(int n, int *a) { for (int i = 1; i < n; i++) a[i] += a[i-1]; }"), "a.c")
	if got := verdicts(t, t.TempDir(), "-g1", "-c", source); len(got) != 1 || got[0].File != source || !strings.Contains(got[0].Message, "'a[i-1]'") {
		t.Errorf("got %+v", got)
	}
}

func TestMisuse(t *testing.T) {
	dir := folder(t, "a.c", "void f(void) {}\n", "bad.c", "void f(void) { for (;; }\n")
	for args, want := range map[string]string{
		"--format xml a.c":   "the formats are text, json and html",
		"a.c --format":       "--format needs a value",
		"-O1 a.c":            "only at -O2 and above",
		"a.c -o a.c":         "would overwrite the source",
		"a.c -o no/where":    "cannot write no/where",
		"missing.c":          "missing.c",
		"bad.c":              "bad.c:1:24: error",
		"-fweft-nothing a.c": "unknown flag",
		"-lm":                "there is no C or C++ to explain",
	} {
		if stdout, stderr, err := invoke(t, dir, strings.Fields(args)...); err == nil || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%s: got %v, %q, %q", args, err, stdout, stderr)
		}
	}
}
