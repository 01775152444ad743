package device_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/backend/cuda/internal/device"
	"github.com/weft-compiler/weft/frontend/llvm"
	"github.com/weft-compiler/weft/internal/test/testenv"
	"github.com/weft-compiler/weft/ssa"
)

func verdict(c *device.Compiler, m *ssa.Module, kernel string) string {
	if err := firstObstacle(c, m.Lookup(kernel).(*ssa.Func)); err != nil {
		return err.Error()
	}
	return "none"
}

func TestObstacles(t *testing.T) {
	source := testdata(t, "obstacles.c")
	for _, clang := range clangs {
		m := translate(t, clang, source)
		c := device.New(testenv.Tool(t, clang), llvm.Read, m)
		for _, match := range regexp.MustCompile(`(kernel_\w+)\(.* // (.*)`).FindAllStringSubmatch(string(source), -1) {
			if got := verdict(c, m, match[1]); got != match[2] {
				t.Errorf("%s, %s: got %q, want %q", clang, match[1], got, match[2])
			}
		}
	}
}

func TestObstaclesOfTheWholeFile(t *testing.T) {
	const program = `#include <errno.h>
		#include <fenv.h>
		#include <math.h>
		double kernel(double x) { return %s; }
		int other(void) { return %s; }`
	for _, test := range []struct{ kernel, other, flags, want string }{
		{"sqrt(x)", "errno", "", "none"},
		{"exp(x)", "0", "-fno-math-errno", "last bit"},
		{"exp(x) + fmax(x, 0)", "0", "-fapprox-func", "none"},
		{"exp(x)", "errno", "-fapprox-func", "may set errno"},
		{"exp(x)", "errno", "-ffast-math", "none"},
		{"pow(x, 2)", "0", "-fno-math-errno", "none"},
		{"pow(x, 3)", "0", "-fno-math-errno", "last bit"},
		{"fmin(x, -x)", "0", "-fno-signed-zeros", "none"},
		{"x * x", "errno", "", "none"},
		{"errno", "0", "", "it uses errno"},
		{"x * x", "fetestexcept(FE_INEXACT)", "", "reads the exception flags"},
		{"x", "fetestexcept(FE_INEXACT)", "", "none"},
		{"x * x", "fesetround(FE_UPWARD)", "", "sets the rounding mode"},
		{"x * x", "0", "-frounding-math", "floating-point environment"},
		{"x", "0", "-fsanitize=address", "sanitizer"},
		{"x", "0", "-fprofile-instr-generate", "coverage"},
		{"x", "0", "--coverage", "coverage"},
	} {
		m := translate(t, "clang-22", fmt.Appendf(nil, program, test.kernel, test.other), strings.Fields(test.flags)...)
		if got := verdict(device.New("", llvm.Read, m), m, "kernel"); !strings.Contains(got, test.want) {
			t.Errorf("%v: got %q", test, got)
		}
	}
}

func TestOnlyKernelsMaySpawn(t *testing.T) {
	testenv.Clang(t)
	m := parse(t, []byte(`
		declare token @llvm.syncregion.start()
		define void @spawner(ptr %p) {
		  %region = call token @llvm.syncregion.start()
		  detach within %region, label %task, label %rest
		task:
		  reattach within %region, label %rest
		rest:
		  sync within %region, label %done
		done:
		  ret void
		}
		define void @caller() {
		  call void @spawner(ptr null)
		  ret void
		}`))
	c := device.New("", llvm.Read, m)
	for kernel, want := range map[string]string{"spawner": "none", "caller": "it calls 'spawner', which spawns tasks"} {
		if got := verdict(c, m, kernel); got != want {
			t.Errorf("%s: got %q, want %q", kernel, got, want)
		}
	}
}

func TestMissingLibm(t *testing.T) {
	withoutLibm(t)
	m := translate(t, "clang-22", []byte("double exp(double); double kernel(double x) { return exp(x); }"))
	if got := verdict(device.New("", llvm.Read, m), m, "kernel"); !strings.HasPrefix(got, "it calls 'exp', but WEFT_DEVICE_LIBM names") {
		t.Errorf("got %q", got)
	}
}
