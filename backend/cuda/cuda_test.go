package cuda_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/backend/cuda"
	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

var runtimeCall = regexp.MustCompile(`call \w+ @weft_rt_gpu_(\w+)`)

// twin matches a function for callers that lend their sessions.
var twin = regexp.MustCompile(`(?ms)^define [^\n]*@f\.twin.*?^}`)

const loop = "for (int i = 0; i < n; i++) a[i] += b[i];"

// compile also counts the calls of each function of the runtime. tests/gpu runs such code on the simulator.
func compile(t *testing.T, body string) (*weft.Result, map[string]int) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "f.c")
	source := "#include <time.h>\nlong total;\nvoid f(float *restrict a, float *restrict b, int n) {" + body + "}"
	if err := os.WriteFile(path, []byte(source), 0o644); err != nil {
		t.Fatal(err)
	}
	options := weft.Options{Optimize: true, Target: cuda.Name, Clang: testenv.Clang(t), NoCostModel: true}
	result, err := weft.Compile(path, passtest.Lower(t, path), options)
	if err != nil {
		t.Fatal(err)
	}
	calls := map[string]int{}
	for _, match := range runtimeCall.FindAllSubmatch(twin.ReplaceAll(result.IR, nil), -1) {
		calls[string(match[1])]++
	}
	return result, calls
}

func TestHostAsksOnlyForWhatItNeeds(t *testing.T) {
	result, alone := compile(t, loop)
	if alone["choose"] != 1 || alone["run"] != 1 || alone["end"] != 1 || result.PTX == nil {
		t.Fatalf("a loop alone makes the calls %v, and %d bytes of PTX", alone, len(result.PTX))
	}
	for body, more := range map[string][]string{
		loop + "total = a[n / 2];":                                {"touch"},
		loop + "total = b[n / 2];":                                {},
		loop + "total = clock();":                                 {"wait"},
		"for (int t = 0; t < 9; t++) {" + loop + "a[0] = a[1]; }": {"run", "touch", "touch"}, // a glue kernel, or either version on the host
	} {
		want := maps.Clone(alone)
		for _, name := range more {
			want[name]++
		}
		if _, got := compile(t, body); !maps.Equal(got, want) {
			t.Errorf("%s makes the calls %v, want %v", body, got, want)
		}
	}
}

func TestRecursiveFunctionHasNoSession(t *testing.T) {
	result, calls := compile(t, "if (n > 9) f(a, b, n - 1);"+loop)
	if remarks := fmt.Sprint(result.Remarks); len(calls) > 0 || !strings.Contains(remarks, "its function is recursive") {
		t.Errorf("it makes the calls %v, and has the remarks %s", calls, remarks)
	}
}

func TestUnfitLoopsLeaveNoTrace(t *testing.T) {
	for statement, reason := range map[string]string{
		"a[i] += b[i] * 0.1L;":  "it computes with long double",
		"a[i] = b[(long)a[i]];": "it is not known what part of",
	} {
		result, calls := compile(t, "for (int i = 0; i < n; i++) "+statement)
		if remarks := fmt.Sprint(result.Remarks); len(calls) > 0 || result.PTX != nil || !strings.Contains(remarks, reason) {
			t.Errorf("%s makes the calls %v, and has the remarks %s", statement, calls, remarks)
		}
	}
}

func TestByteRowsGetNoKernel(t *testing.T) {
	for element, kernels := range map[string]bool{"unsigned char": false, "float": true} {
		path := filepath.Join(t.TempDir(), "f.c")
		source := fmt.Sprintf("void f(int n, %s **a, %[1]s **b) { for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) b[i][j] = -a[i][j]; }",
			element)
		testenv.Check(t, os.WriteFile(path, []byte(source), 0o644))
		result, err := weft.Compile(path, passtest.Lower(t, path), weft.Options{Optimize: true, Target: cuda.Name, Clang: testenv.Clang(t)})
		if testenv.Check(t, err); result.PTX != nil != kernels {
			t.Errorf("rows of %s have %d bytes of PTX", element, len(result.PTX))
		}
	}
}
