package random

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

// csmithsPerFile share a source file, since starting compilers and linkers costs more than a small one does.
const csmithsPerFile = 12

func TestCsmith(t *testing.T) { testCsmith(t, 1, 2) }

func testCsmith(t *testing.T, first, count uint64) {
	include := filepath.Dir(testenv.File(t, "/usr/include/csmith/csmith.h"))
	limit, err := filepath.Abs("testdata/cpu_limit.h")
	if err != nil {
		t.Fatal(err)
	}
	forSeeds(t, first, count, func(t *testing.T, seed uint64) {
		source := writeSource(t, csmithFile(t, seed))
		flags := []string{"-w", "-I", include, []string{"-O1", "-O2", "-O3"}[seed%3], []string{"-g0", "-g"}[seed%2]}
		// Unoptimised, because a program with an endless loop, which is undefined, may seem to end at -O2.
		reference, program := cprog.Clang(t, flags...).With("-O0", "-include", limit).Build(t, source), buildWithAll(t, source, flags...)
		compared := 0
		for i := range csmithsPerFile {
			if want := reference.Run(t, fmt.Sprint(i)); want.Succeeded() {
				expectOnThreads(t, program, want, fmt.Sprint(i))
				compared++
			}
		}
		if compared == 0 {
			t.Skip("none of clang's own builds ends")
		}
		t.Logf("compared %d of %d programs", compared, csmithsPerFile)
	})
}

var csmithName = regexp.MustCompile(`\b(g_\d+|func_\d+|[SU]\d+|main)\b`)

// csmithFile returns programs, and a main that runs the one whose number it is given. The first is of
// Csmith's usual size, and the others are small.
func csmithFile(t *testing.T, seed uint64) string {
	var text, cases strings.Builder
	for i := range uint64(csmithsPerFile) {
		args := []string{"--seed", fmt.Sprint(seed*csmithsPerFile + i), "--no-argc"}
		if i > 0 {
			args = append(args, "--max-funcs", "3", "--max-block-depth", "3")
		}
		generate := exec.CommandContext(t.Context(), testenv.Tool(t, "csmith"), args...)
		generate.Dir = t.TempDir() // it leaves platform.info behind
		program, err := generate.Output()
		if err != nil {
			t.Fatalf("csmith: %v", err)
		}
		text.Write(csmithName.ReplaceAll(program, fmt.Appendf(nil, "p%d_$1", i)))
		fmt.Fprintf(&cases, "  case %d: return p%[1]d_main();\n", i)
	}
	return fmt.Sprintf("%s\nint atoi(const char *);\nint main(int argc, char **argv) {\n  switch (atoi(argv[1])) {\n%s  }\n  return 1;\n}\n",
		&text, &cases)
}
