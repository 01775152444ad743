// Package manual runs the commands and the code that the README and the tutorial show.
package manual

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/testenv"
)

const root = "../.."

// blocks returns the fenced code of one language in a page.
func blocks(t *testing.T, page, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(read(t, page), -1) {
		found = append(found, match[1])
	}
	if len(found) == 0 {
		t.Fatalf("%s has no block of %s", page, language)
	}
	return found
}

func read(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join(root, name))
	check(t, err)
	return string(text)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func link(t *testing.T, target, name string) {
	target, err := filepath.Abs(target)
	check(t, err)
	check(t, os.Symlink(target, name))
}

func shell(t *testing.T, dir, script string, env ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "bash", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(append(os.Environ(), "WEFT_CLANG="+testenv.Clang(t), "WEFT_NUM_THREADS=2"), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s\n%v\n%s", script, err, out)
	}
	return string(out)
}

func expect(t *testing.T, output string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			t.Errorf("want %q in\n%s", part, output)
		}
	}
}

// TestReadme only plans what make and go install would do: one of the targets is this test, and
// tests/cli installs weft in earnest.
func TestReadme(t *testing.T) {
	t.Parallel()
	dir, output := t.TempDir(), ""
	link(t, filepath.Join(root, "examples"), filepath.Join(dir, "examples"))
	link(t, filepath.Dir(testenv.Weft(t)), filepath.Join(dir, "bin"))
	for line := range strings.Lines(strings.Join(blocks(t, "README.md", "sh"), "")) {
		if arguments, ok := strings.CutPrefix(line, "make "); ok {
			output += shell(t, root, "make -n "+arguments)
		} else if arguments, ok := strings.CutPrefix(line, "go install "); ok {
			shell(t, root, "go list "+arguments)
		} else {
			output += shell(t, dir, line, "PATH="+filepath.Join(dir, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
		}
	}
	expect(t, output, "go test", "Same output", "in parallel")
}

func TestTutorial(t *testing.T) {
	t.Parallel()
	const page = "docs/library.md"
	dir, commands, code := t.TempDir(), blocks(t, page, "sh"), blocks(t, page, "go")
	link(t, root, filepath.Join(dir, "weft"))
	shell(t, dir, commands[0])
	module := filepath.Join(dir, "myweft")
	for i, name := range []string{"overlap.go", "main.go"} {
		if !strings.HasSuffix(read(t, "examples/tutorial/"+name), code[i]) {
			t.Errorf("%s and examples/tutorial differ in %s", page, name)
		}
		check(t, os.WriteFile(filepath.Join(module, name), []byte(code[i]), 0o600))
	}
	if lines := strings.Count(code[0], "\n"); lines >= 60 {
		t.Errorf("the pass has %d lines", lines)
	}
	// With weft's own requirements, go mod tidy has nothing to look up.
	_, requirements, _ := strings.Cut(read(t, "go.mod"), "\nrequire")
	check(t, os.WriteFile(filepath.Join(module, "go.sum"), []byte(read(t, "go.sum")), 0o600))
	shell(t, module, `printf '\nrequire%s' "$REQUIREMENTS" >> go.mod`, "REQUIREMENTS="+requirements)

	output := shell(t, module, commands[1], "GOFLAGS=-buildvcs=false")
	expect(t, output, "chaos.c:11:16: remark: call runs beside the next one", "Same output")
	const declines = "./myweft cc -O2 -fweft-strict -Rpass-missed=weft-overlap -c ../weft/examples/tutorial/testdata/chaos.c"
	expect(t, shell(t, module, declines), "chaos.c:12:26: remark: call not spawned")
}

func TestGuide(t *testing.T) {
	t.Parallel()
	const page = "docs/guide.md"
	dir, commands, code := t.TempDir(), blocks(t, page, "sh"), blocks(t, page, "c")
	check(t, os.CopyFS(dir, os.DirFS(filepath.Join(root, "examples/orbits"))))
	run := func(script string) string { return shell(t, dir, script, testenv.PathWithWeft(t)) }
	expect(t, run(commands[0]), "Same output")
	before := run("./orbits")
	report := run(commands[1])
	expect(t, report, "\n0% of the run was parallel", "The hottest serial loops:\n\nfield.c:7:3: serial")
	if strings.Contains(report, "'farthest'") {
		t.Errorf("the call into the other file is blamed:\n%s", report)
	}
	for line := range strings.Lines(read(t, page)) {
		if strings.HasPrefix(line, "  help:") || strings.HasPrefix(line, "  and:") || strings.Contains(line, ": serial:") {
			expect(t, report, line)
		}
	}

	edited := strings.Replace(read(t, "examples/orbits/orbits.c"), code[0], code[1], 1)
	check(t, os.WriteFile(filepath.Join(dir, "orbits.c"), []byte(edited), 0o600))
	expect(t, run(commands[0]), before, "Same output")
	expect(t, run(commands[2]+"weft explain -p . --profile run.prof; ls report"), "orbits.c:11:3: parallel", "runs: 1 in parallel", "index.html")
}
