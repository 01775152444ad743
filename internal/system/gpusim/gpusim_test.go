package gpusim_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/system/gpusim"
	"github.com/weft-compiler/weft/internal/system/toolchain"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

const exitFinding = 70

const header = ".version 6.3\n.target sm_75\n.address_size 64\n"

const prologue = `.visible .entry test(.param .u64 out, .param .u64 fresh, .param .u64 freed) {
  .reg .pred %p<8>; .reg .b16 %h<8>; .reg .b32 %r<8>, %t; .reg .b64 %d<8>, %out, %fresh, %freed;
  ld.param.u64 %out, [out]; ld.param.u64 %fresh, [fresh]; ld.param.u64 %freed, [freed]; mov.u32 %t, %tid.x;
`

func kernel(body string) string { return prologue + body + "\n}\n" }

// A job is one run of testdata/launch.c.
type job struct {
	ptx                 string
	words               int
	grid, block, shared string
}

type outcome struct {
	words  []string
	stderr string
	status int
}

func run(t *testing.T, cmd *exec.Cmd, env ...string) outcome {
	t.Helper()
	var stderr strings.Builder
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "WEFT_GPUSIM_") })
	cmd.Env, cmd.Stderr = slices.Concat(inherited, env), &stderr
	out, err := cmd.Output()
	if err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return outcome{strings.Fields(string(out)), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (o outcome) succeeded(t *testing.T) []string {
	t.Helper()
	if o.status != 0 {
		t.Fatalf("status %d: %s", o.status, o.stderr)
	}
	return o.words
}

func (o outcome) failed(t *testing.T, status int, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if o.status != status || !strings.Contains(o.stderr, phrase) {
			t.Errorf("want status %d and %q, got status %d: %s", status, phrase, o.status, o.stderr)
		}
	}
}

// host builds a program in testdata and links it with the simulator.
func host(t *testing.T, source string, flags ...string) string {
	t.Helper()
	testenv.Clang(t)
	clang, err := toolchain.Find(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	library, err := gpusim.Library(t.Context(), clang)
	if err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(t.TempDir(), "host")
	args := []string{filepath.Join("testdata", source), "-o", program, library, "-Wl,-rpath," + filepath.Dir(library), "-pthread", "-lm"}
	run(t, exec.Command(clang.Path, append(args, flags...)...)).succeeded(t)
	return program
}

type launcher string

func newLauncher(t *testing.T) launcher { return launcher(host(t, "launch.c")) }

func (l launcher) run(t *testing.T, j job, env ...string) outcome {
	t.Helper()
	cmd := exec.Command(string(l), strconv.Itoa(max(j.words, 1)), cmp.Or(j.grid, "1"), cmp.Or(j.block, "1"), cmp.Or(j.shared, "0"))
	cmd.Stdin = strings.NewReader(j.ptx)
	return run(t, cmd, env...)
}

func readTestdata(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// eachCase runs check on the cases of a file. One starts with "// case NAME", which grid=, block= and
// shared= may follow. Its lines that start with a dot go in front of the kernel, and the others form
// the kernel's body. "// want" lists what it leaves in out; "// error:" is on the line at fault.
func eachCase(t *testing.T, file string, check func(*testing.T, job)) {
	for _, text := range strings.Split(readTestdata(t, file), "\n// case ")[1:] {
		title, rest, _ := strings.Cut(text, "\n")
		fields, options := strings.Fields(title), map[string]string{}
		for _, field := range fields[1:] {
			name, value, _ := strings.Cut(field, "=")
			options[name] = value
		}
		var outside, body string
		for line := range strings.Lines(rest) {
			if line[0] == '.' {
				outside += line
			} else {
				body += line
			}
		}
		j := job{ptx: header + outside + kernel(body), grid: options["grid"], block: options["block"], shared: options["shared"]}
		t.Run(fields[0], func(t *testing.T) { check(t, j) })
	}
}

// remark returns the rest of the line that has the marker, and that line's number.
func remark(t *testing.T, ptx, marker string) (text string, line int) {
	t.Helper()
	before, after, found := strings.Cut(ptx, marker)
	if !found {
		t.Fatalf("the case has no %q", marker)
	}
	text, _, _ = strings.Cut(after, "\n")
	return text, strings.Count(before, "\n") + 1
}

func TestInstructions(t *testing.T) {
	stores := map[string]string{"h": "st.u16 [%s], %%h0;", "r": "st.u32 [%s], %%r0;", "d": "st.u64 [%s], %%d0;", "p": "@%%p0 st.u8 [%s], 1;"}
	lines := regexp.MustCompile(`(?m)^[^/\n].*%([hrdp])0.* // (\w+)$`).FindAllStringSubmatch(readTestdata(t, "instructions.ptx"), -1)
	var body strings.Builder
	for i, line := range lines {
		fmt.Fprintf(&body, "%s\n"+stores[line[1]]+"\n", line[0], "%out+"+strconv.Itoa(8*i))
	}
	got := newLauncher(t).run(t, job{ptx: header + kernel(body.String()), words: len(lines)}).succeeded(t)
	if len(got) != len(lines) {
		t.Fatalf("%d results for %d lines", len(got), len(lines))
	}
	for i, line := range lines {
		if got[i] != line[2] {
			t.Errorf("%s, got %s", line[0], got[i])
		}
	}
}

func TestKernels(t *testing.T) {
	l := newLauncher(t)
	eachCase(t, "kernels.ptx", func(t *testing.T, j job) {
		text, _ := remark(t, j.ptx, "// want ")
		want := strings.Fields(text)
		j.words = len(want)
		for seed := range 4 {
			if got := l.run(t, j, fmt.Sprint("WEFT_GPUSIM_SEED=", seed)).succeeded(t); !slices.Equal(got, want) {
				t.Errorf("seed %d: got %v, want %v", seed, got, want)
			}
		}
	})
}

func TestFaults(t *testing.T) {
	l := newLauncher(t)
	eachCase(t, "faults.ptx", func(t *testing.T, j job) {
		want, line := remark(t, j.ptx, "// error: ")
		l.run(t, j).failed(t, exitFinding, fmt.Sprint("weft gpusim: error: kernel test, PTX line ", line), want)
		l.run(t, j, "WEFT_GPUSIM_ON_ERROR=return").failed(t, 1, want, "): CUDA_ERROR_")
	})
}

func TestLimits(t *testing.T) {
	l := newLauncher(t)
	empty, wefts := header+kernel(""), header+".entry weft_main_0() {}\n"
	shared := header + ".shared .b8 a[30000];\n.shared .b8 b[30000];\n.func f() { st.shared.u8 [b], 0; }\n"
	for _, c := range []struct {
		job
		want string
	}{
		{job{ptx: empty, grid: "0"}, "a grid is from"},
		{job{ptx: empty, grid: "2147483648"}, "a grid is from"},
		{job{ptx: empty, grid: "1x65536"}, "a grid is from"},
		{job{ptx: empty, block: "33x32"}, "a block has 1 to 1024 threads"},
		{job{ptx: empty, block: "1x1x65"}, "a block has 1 to 1024 threads"},
		{job{ptx: header + ".entry test() .maxntid 8, 2 {}", block: "17"}, "exceeds .maxntid"},
		{job{ptx: header + ".entry test() .reqntid 8, 2 {}", block: "16"}, "differs from .reqntid"},
		{job{ptx: shared + kernel("call f;"), shared: "19153"}, "48 KiB of shared memory"},
		{job{ptx: shared + kernel("call f; st.shared.u8 [a], 0;")}, "kernel test needs over 49152 bytes"},
		{job{ptx: header + ".entry test(.param .b8 p[4097]) {}"}, "the parameters take over 4096 bytes"},
		{job{ptx: wefts + kernel("st.b32 [%out], %out;")}, "a store of 32 bits from a register of 64"},
		{job{ptx: wefts + kernel("st.v2.u8 [%out], {%h1, %t};")}, "a store of 8 bits from a register of 32"},
		{job{ptx: header + ".entry test.1() {}"}, "'test.1' is not a name"},
		{job{ptx: header + ".extern .func puts();\n" + kernel("call puts;")}, "puts is not defined"},
	} {
		l.run(t, c.job).failed(t, exitFinding, c.want)
	}
	l.run(t, job{ptx: shared + kernel("call f;"), block: "16x1x64", shared: "19152"}).succeeded(t)
	l.run(t, job{ptx: wefts + kernel("mov.b16 %h1, 1; st.b8 [%out], %h1;")}).succeeded(t)
}

func TestSeedShufflesOrder(t *testing.T) {
	l := newLauncher(t)
	for _, j := range []job{{grid: "12"}, {block: "12"}} {
		j.words = 13
		j.ptx = header + kernel(`mov.u32 %r1, %ctaid.x; add.u32 %r1, %r1, %t;
			atom.add.u32 %r2, [%out+96], 1; mad.wide.u32 %d1, %r2, 8, %out; st.u32 [%d1], %r1;`)
		order := func(seed string) []string { return l.run(t, j, "WEFT_GPUSIM_SEED="+seed).succeeded(t) }
		plain, one := order("0"), order("1")
		if !slices.IsSorted(plain) || slices.Equal(one, plain) || slices.Equal(one, order("2")) ||
			!slices.Equal(one, order("1")) || !slices.Equal(slices.Sorted(slices.Values(one)), plain) {
			t.Errorf("orders: plain %v, seed 1 %v, seed 2 %v", plain, one, order("2"))
		}
	}
	race := job{ptx: header + kernel("ld.u32 %r1, [%out]; add.u32 %r1, %r1, 1; st.u32 [%out], %r1;"), block: "256"}
	if got := l.run(t, race, "WEFT_GPUSIM_SEED=1").succeeded(t); got[0] == "100" {
		t.Error("a race lost no update")
	}
}

func TestSettings(t *testing.T) {
	l := newLauncher(t)
	copies := job{ptx: header + kernel("ld.u32 %r1, [%fresh]; st.u32 [%out+4], %r1;")}
	computes := job{ptx: header + kernel("ld.u32 %r1, [%fresh]; add.u32 %r1, %r1, 3; st.u32 [%out], %r1;")}
	if got := l.run(t, copies).succeeded(t); got[0] != "ffffffff00000000" {
		t.Errorf("uninitialised memory came back as %v", got)
	}
	if got := l.run(t, computes, "WEFT_GPUSIM_UNINIT=off").succeeded(t); got[0] != "2" {
		t.Errorf("unchecked, the sum is %v", got)
	}
	l.run(t, copies, "WEFT_GPUSIM_UNINIT=copy").failed(t, exitFinding, "cuMemcpyDtoH_v2: uninitialised data at offset 4")
	l.run(t, copies, "WEFT_GPUSIM_MEMORY=71").failed(t, 1, "&out, 8 * words): CUDA_ERROR_OUT_OF_MEMORY")
	l.run(t, copies, "WEFT_GPUSIM_INJECT=cuMemAlloc:2:2").failed(t, 1, "&fresh, 64): CUDA_ERROR_OUT_OF_MEMORY")
	l.run(t, copies, "WEFT_GPUSIM_INJECT=cuInit:1:CUDA_ERROR_NO_DEVICE").failed(t, 1, "cuInit(0): CUDA_ERROR_NO_DEVICE")
	l.run(t, copies, "WEFT_GPUSIM_INJECT=cuMemAlloc_v2:4:2").succeeded(t)
	for _, bad := range []string{"SEED=x", "MEMORY=-1", "MEMORY=99999999999G", "UNINIT=o", "INJECT=cuInit:0:1", "INJECT=cuInit:1:OOPS",
		"DEVICES=17", "ATTRIBUTES=17", "ATTRIBUTES=17=1,"} {
		l.run(t, copies, "WEFT_GPUSIM_"+bad).failed(t, exitFinding, "WEFT_GPUSIM_"+bad+": expected")
	}
}

func TestEachCallCanFail(t *testing.T) {
	l, j := newLauncher(t), job{ptx: header + kernel("")}
	trace := l.run(t, j, "WEFT_GPUSIM_TRACE=1").stderr
	calls := strings.Fields(strings.ReplaceAll(trace, "weft gpusim:", ""))
	if !slices.Contains(calls, "cuLaunchKernel") {
		t.Fatalf("trace: %s", trace)
	}
	for i, call := range calls {
		l.run(t, j, fmt.Sprintf("WEFT_GPUSIM_INJECT=*:%d:999", i+1)).failed(t, 1, call+"(", "CUDA_ERROR_UNKNOWN")
	}
}

func TestDriverAPI(t *testing.T) {
	run(t, exec.Command(host(t, "api.c")), "WEFT_GPUSIM_ON_ERROR=return", "WEFT_GPUSIM_MEMORY=1M",
		"WEFT_GPUSIM_DEVICES=2", "WEFT_GPUSIM_ATTRIBUTES=87=64,1:17=1").succeeded(t)
}

func TestSameBitsAsTheHost(t *testing.T) {
	flags := []string{"-ffp-contract=off", "-fno-math-errno", "-w"}
	forDevice := []string{"--target=nvptx64-nvidia-cuda", "-march=sm_75", "-Xclang", "-target-feature", "-Xclang", "+ptx78", "-S", "-o-"}
	want := run(t, exec.Command(host(t, "functions.c", flags...))).succeeded(t)
	evaluateAll := kernel(`mov.u32 %r1, %ctaid.x; mad.lo.u32 %r1, %r1, 64, %t;
		{ .param .b32 i; .param .b64 r; st.param.b32 [i], %r1; call (r), evaluate, (i); ld.param.b64 %d1, [r]; }
		mad.wide.u32 %d2, %r1, 8, %out; st.u64 [%d2], %d1;`)
	l := newLauncher(t)
	for _, build := range []string{"clang-16 -O0", "clang-16 -O3", "clang-19 -O2 -g", "clang-22 -O0", "clang-22 -O3"} {
		t.Run(build, func(t *testing.T) {
			words := strings.Fields(build)
			args := slices.Concat(words[1:], flags, forDevice, []string{"testdata/functions.c"})
			cmd := exec.Command(testenv.Tool(t, words[0]), args...)
			cmd.Stderr = t.Output()
			ptx, err := cmd.Output()
			if err != nil {
				t.Fatal(err)
			}
			j := job{ptx: string(ptx) + evaluateAll, words: len(want), grid: strconv.Itoa(len(want) / 64), block: "64"}
			got := l.run(t, j).succeeded(t)
			for i := range want {
				if got[i] != want[i] {
					t.Fatalf("evaluate(%d) = %s, on the host %s", i, got[i], want[i])
				}
			}
		})
	}
}
