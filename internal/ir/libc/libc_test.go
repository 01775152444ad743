package libc

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

func TestOnlyExtensionsAreMarkedSo(t *testing.T) {
	// In strict ISO C the headers declare no other names, so the address of an extension does not compile.
	source := "#include <complex.h>\n#include <fenv.h>\n#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>\n"
	for _, name := range slices.Sorted(maps.Keys(table)) {
		reserved := slices.ContainsFunc([]string{"_", "str", "mem", "llvm."}, func(p string) bool { return strings.HasPrefix(name, p) })
		switch {
		case table[name].extension:
			source += fmt.Sprintf("int %s;\n", name)
		case !reserved:
			source += fmt.Sprintf("void *is_%s = (void *)%[1]s;\n", name)
		}
	}
	if _, err := cprog.Clang(t, "-std=c17", "-w", "-fno-builtin").Invoke(t, "-fsyntax-only", write(t, source)); err != nil {
		t.Error(err)
	}
}

// Each function of real numbers is tried on all pairs of some awkward values.
func TestErrorsAgreeWithTheHostsLibm(t *testing.T) {
	source := `#define _GNU_SOURCE
		#include <errno.h>
		#include <math.h>
		#include <stdio.h>
		static volatile double values[] = {0, -0.0, 1, -1, 0.5, -2, 3, 5e-324, 1e-45, 1e-200, 1e30, 1e308, -1e30, -1e308, INFINITY, -INFINITY, NAN};
		enum { N = sizeof values / sizeof *values };
		#define TRY(call, allowed) for (int i = 0; i < N * N; i++) { \
			double x = values[i / N], y = values[i % N]; \
			errno = 0, call; \
			if (errno && !((errno == EDOM ? 1 : errno == ERANGE ? 2 : 0) & allowed)) printf(#call " of %g, %g sets %d\n", x, y, errno); }
		int main(void) {`
	for name, row := range table {
		onNumbers := !slices.ContainsFunc(row.Params, func(p Param) bool { return p != Number })
		isComplex := slices.ContainsFunc(strings.Fields("_ cabs carg cexp clog csqrt csin ccos cpow"), func(p string) bool {
			return strings.HasPrefix(name, p)
		})
		if row.Accuracy == 0 || !onNumbers || isComplex || strings.HasSuffix(name, "abs") && name != "fabs" {
			continue
		}
		args := []string{"x", "x, y", "x, y, x"}[len(row.Params)-1]
		if strings.HasPrefix(name, "jn") || strings.HasPrefix(name, "yn") {
			args = "2, y"
		}
		source += fmt.Sprintf("TRY(%s(%s), %d)\n", name, args, row.Errors)
	}
	if r := cprog.Clang(t, "-w", "-fno-builtin").Build(t, write(t, source+"}")).Run(t); !r.Succeeded() || r.Stdout != "" {
		t.Errorf("%s\n%s", r.Status, r.Stdout)
	}
}

func write(t *testing.T, source string) string {
	path := filepath.Join(t.TempDir(), "test.c")
	if err := os.WriteFile(path, []byte(source), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}
