package verdicts

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/testenv"
)

func project(t *testing.T, files ...string) string {
	return folder(t, append(files, "helper.h", "double helper(double);\n",
		"helper.c", "#include <math.h>\ndouble helper(double x) { return sqrt(x) / SCALE; }\n",
		"main.c", `#include "helper.h"
#include <stdio.h>
#include <time.h>
double a[1 << 18];
int main(void) {
  for (int i = 0; i < 1 << 18; i++) a[i] = helper(i);
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  printf("%a\ntime %ld\n", a[77], now.tv_nsec);
}
`)...)
}

const makefile = "CFLAGS = -O2 -DSCALE=3 -MMD\nLDLIBS = -lm\nmain: main.o helper.o\nshared: main.o helper.c\n" +
	"\t$(CC) $(CFLAGS) -fPIC -shared helper.c -o libhelper.so\n\t$(CC) main.o ./libhelper.so -o $@\n"

func TestCMakeProject(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "cmake")
	dir := project(t, "CMakeLists.txt", `cmake_minimum_required(VERSION 3.16)
project(p C)
add_library(helper helper.c)
target_compile_definitions(helper PRIVATE SCALE=3)
add_executable(main main.c)
target_link_libraries(main helper m)
`)
	const configure = "ln -sf $(realpath $(command -v weft)) weft-clang; CC=$PWD/weft-clang cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "
	mustFail(t, dir, configure+"; weft explain -p build", "only at -O2 and above")
	text := mustRun(t, dir, configure+"-DCMAKE_BUILD_TYPE=Release; weft explain -p build")
	if !strings.Contains(text, "[2/2] ") || !strings.Contains(text, "\nmain.c:6:3: parallel") {
		t.Errorf("got\n%s", text)
	}
	text = mustRun(t, dir, `weft run --compare --ignore ^time --build 'cmake --build build --clean-first' -- build/main
		WEFT_PROFILE=p build/main; weft explain -p build --profile p -o report/; cat report/index.html`)
	if !strings.Contains(text, "Same output") || !strings.Contains(text, `<a href="2-main.c.html#f1-6">main.c:6</a>`) {
		t.Errorf("got\n%s", text)
	}
	// The link cannot look into a shared library.
	mustRun(t, dir, configure+"-DBUILD_SHARED_LIBS=ON")
	if v := onLine(t, report(t, dir, "-p", "build"), "main.c", 6); isParallel(v) {
		t.Errorf("got %s", wording(v))
	}
}

func TestMakeProject(t *testing.T) {
	t.Parallel()
	dir := project(t, "Makefile", makefile)
	mustFail(t, dir, "weft explain -p .", "WEFT_RECORD")
	mustRun(t, dir, "export WEFT_RECORD=$PWD/db; make -j2 CC=weft-clang; make -B CC=weft-clang; rm *.d *.o")
	if r := report(t, dir, "-p", "db"); len(r.Verdicts) != 1 || !isParallel(r.Verdicts[0]) {
		t.Errorf("got %+v", r)
	}
	if left, _ := filepath.Glob(filepath.Join(dir, "*.[do]")); len(left) > 0 {
		t.Errorf("it has written %v", left)
	}
	mustRun(t, dir, "WEFT_RECORD=$PWD/so make shared CC=weft-clang")
	if v := onLine(t, report(t, dir, "-p", "so"), "main.c", 6); isParallel(v) {
		t.Errorf("got %s", wording(v))
	}

	mustFail(t, dir, "weft run --compare --build 'make -B' -- ./main", "differ at line 2")
	mustFail(t, dir, "weft run --compare --build make -- ./main", "must build everything anew")
	mustFail(t, dir, "rm *.o; weft run --compare --build make -- ./main", "must build everything anew")
	mustFail(t, dir, "weft run --compare --build 'make nothing' -- ./main", "No rule to make target")
	mustFail(t, dir, "weft run --compare --build make", "name the program after --")

	// A source that does not compile costs the others no verdict.
	if err := os.WriteFile(filepath.Join(dir, "helper.c"), []byte("oops"), 0o600); err != nil {
		t.Fatal(err)
	}
	mustFail(t, dir, "weft explain -p db", "main.c:6:3: serial")
	mustFail(t, dir, "weft explain -p db", "helper.c: no verdicts: it could not be compiled")
	mustFail(t, dir, "printf '[\\n{,' > db/compile_commands.json; weft explain -p db", "compile_commands.json:2: not a list")
}

// One source is compiled in two ways, and two executables define the same function.
func TestProjectWithVariants(t *testing.T) {
	t.Parallel()
	dir := project(t, "other.c", "#include <stdio.h>\ndouble helper(double x) { return putchar(x); }\n",
		"twice.c", "void NAME(int n, TYPE *a) { for (int i = 0; i < n; i++) a[i] /= 3; }\n", "build", `
		$CC -O2 -DSCALE=3 -c main.c helper.c other.c
		$CC -O2 -c twice.c -DNAME=f -DTYPE=float -o f.o
		$CC -O2 -c twice.c -DNAME=d -DTYPE=double -o d.o
		$CC main.o helper.o f.o d.o -o main
		$CC main.o other.o -o other`)
	if text := mustRun(t, dir, "weft run --profile --build 'sh -e build' -- ./main"); !strings.Contains(text, "main.c:6:3: parallel") {
		t.Errorf("got\n%s", text)
	}
	// Without the helper, the link's version is not known, and the profile is still good.
	text := mustRun(t, dir, "weft cc -O2 -DSCALE=3 main.c helper.c -o main; WEFT_PROFILE=p ./main; weft explain -O2 --profile p main.c")
	if !strings.Contains(text, "new code that these sources do not give") {
		t.Errorf("got\n%s", text)
	}
}
