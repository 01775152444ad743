package device_test

import (
	"flag"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/testenv"
)

var inputs = flag.Int("inputs", 3000, "the number of seeded inputs for each function of libm")

// The worst errors against glibc, in ulps, that 100,000 inputs have shown for either precision.
var (
	libclcULPs = map[float64]string{
		1: "sin cos sincos asin acos atan exp exp2 expm1 log log2 log1p pow hypot erf",
		2: "tan sinh cosh tanh asinh acosh atanh exp10 log10",
		3: "atan2 cbrt erfc",
	}
	libdeviceULPs = map[float64]string{
		1: "sin cos sincos acos atan atan2 exp exp2 expm1 log log2 pow erf",
		2: "asin asinh acosh atanh exp10 log10 log1p hypot",
		3: "tan sinh cosh tanh cbrt",
		4: "erfc",
	}
)

func expectWithin(t *testing.T, table map[float64]string, deviations []deviation) {
	t.Helper()
	limits := map[string]float64{}
	for ulps, names := range table {
		for name := range strings.FieldsSeq(names) {
			limits[name], limits[name+"f"] = ulps, ulps
		}
	}
	for _, d := range deviations {
		if d.ulps > limits[d.name] {
			t.Errorf("%s is off by %v ulps, not at most %v, %s", d.name, d.ulps, limits[d.name], d.where)
		}
	}
}

func TestLibclc(t *testing.T) {
	testenv.File(t, "/usr/lib/clc/nvptx64--.bc")
	for _, build := range []string{"clang-16", "clang-19 -fno-math-errno", "clang-22 -fno-math-errno"} {
		t.Run(build, func(t *testing.T) {
			words := strings.Fields(build)
			deviations, ptx := compare(t, words[0], "libm.c", *inputs, append(words[1:], "-fapprox-func")...)
			expectWithin(t, libclcULPs, deviations)
			testenv.Assemble(t, ptx)
		})
	}
}

func TestLibdevice(t *testing.T) {
	t.Setenv("WEFT_DEVICE_LIBM", testenv.File(t, filepath.Join(testenv.CUDA(t), "nvvm", "libdevice", "libdevice.10.bc")))
	for _, clang := range []string{"clang-16", "clang-22"} {
		t.Run(clang, func(t *testing.T) {
			deviations, ptx := compare(t, clang, "libm.c", *inputs, "-fapprox-func")
			expectWithin(t, libdeviceULPs, deviations)
			testenv.Assemble(t, ptx)
		})
	}
}
