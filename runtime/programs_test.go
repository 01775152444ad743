package runtime_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weft-compiler/weft/internal/test/testenv"
	"github.com/weft-compiler/weft/runtime"
)

// A flavour is one way to build the runtime and a program of testdata.
type flavour struct {
	name      string
	flags     []string
	linkFlags []string
	library   string // the OpenMP library, if any
}

var (
	cilk      = flavour{name: "cilk"}
	sanitized = flavour{name: "tsan", flags: []string{"-g", "-fsanitize=thread"}}
	libgomp   = flavour{name: "libgomp", library: "libgomp.so.1"}
	libomp    = flavour{name: "libomp", library: "libomp.so.5"}
	// The scheduler in a program that has run a region on libomp.
	onLoan   = flavour{name: "loan", linkFlags: []string{"-DON_LOAN", "testdata/region.c", "-Wl,--no-as-needed", "-l:libomp.so.5"}}
	warnings = []string{"-Wall", "-Wextra", "-Werror"}
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "weft-runtime-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := os.Setenv("WEFT_CACHE", dir); err != nil {
		panic(err)
	}
	m.Run()
}

func (f flavour) build(t testing.TB, source string) string {
	t.Helper()
	clang, flags := testenv.Clang(t), slices.Concat(warnings, f.flags)
	archive, err := runtime.Archive(t.Context(), runtime.Toolchain{Clang: clang, Flags: flags})
	if err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(t.TempDir(), "program")
	args := slices.Concat(flags, f.linkFlags, []string{"-O1", "-frounding-math", "-D_GNU_SOURCE", filepath.Join("testdata", source), archive,
		"-pthread", "-lm", "-o", program})
	if f.library != "" {
		path, _ := run(t, nil, clang, "-print-file-name="+f.library)
		args = append(args, "-DOPENMP", testenv.File(t, path))
	}
	run(t, nil, clang, args...)
	return program
}

// execute returns the trimmed output of a program that sees no setting of the runtime but those in env.
func execute(ctx context.Context, env []string, program string, args ...string) (stdout, stderr string, err error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second) // a lost worker shows as a hang
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH")}, env...)
	var messages strings.Builder
	cmd.Stderr = &messages
	out, err := cmd.Output()
	if err != nil {
		return "", "", fmt.Errorf("%s %v %v: %w\n%s", program, args, env, err, &messages)
	}
	return strings.TrimSpace(string(out)), strings.TrimSpace(messages.String()), nil
}

// run executes a program that must succeed.
func run(t testing.TB, env []string, program string, args ...string) (stdout, stderr string) {
	t.Helper()
	stdout, stderr, err := execute(t.Context(), env, program, args...)
	if err != nil {
		t.Fatal(err)
	}
	return stdout, stderr
}

func threads(n int) []string { return []string{fmt.Sprint("WEFT_NUM_THREADS=", n)} }

func TestLoops(t *testing.T) {
	for _, f := range everyFlavour {
		for _, source := range []string{"ranges.c", "state.c", "fork.c"} {
			if f.name == sanitized.name && source == "fork.c" {
				continue // ThreadSanitizer forbids threads in a forked child
			}
			t.Run(f.name+"/"+source, func(t *testing.T) {
				program := f.build(t, source)
				for _, n := range []int{1, 2, 7} {
					run(t, threads(n), program)
				}
				if f.name == cilk.name {
					run(t, threads(64), program)
				}
			})
		}
	}
}

func TestPool(t *testing.T) {
	program := cilk.build(t, "pool.c")
	for _, check := range []string{"come-and-go", "deep-stacks", "no-room", "late-inner-loop"} {
		t.Run(check, func(t *testing.T) { run(t, threads(7), program, check) })
	}
}

func TestLimitOnWorkers(t *testing.T) {
	for _, f := range everyFlavour {
		t.Run(f.name, func(t *testing.T) { run(t, threads(5), f.build(t, "limit.c")) })
	}
}

func TestLibompLendsItsThreads(t *testing.T) {
	program := onLoan.build(t, "loan.c")
	run(t, append(threads(3), "OMP_NUM_THREADS=3"), program)
	run(t, []string{"OMP_PROC_BIND=true"}, program)
}

// TestGuest runs the checks that a program cannot tell the runtime is there. Each is a source's argument.
func TestGuest(t *testing.T) {
	for source, checks := range map[string]string{
		"leave.c":     "jump-from-long jump-anywhere jump-beside-others alternate-stack cancel exit scratch",
		"stacks.c":    "large-thread coroutine small-thread raised-limit",
		"limits.c":    "address-space data later allocating small-blocks",
		"allocator.c": "counted",
		"handlers.c":  "first-in-handler handler-installed",
	} {
		for _, f := range []flavour{cilk, libgomp} {
			t.Run(f.name+"/"+source, func(t *testing.T) {
				program := f.build(t, source)
				for check := range strings.FieldsSeq(checks) {
					for _, n := range []int{2, 7} {
						run(t, threads(n), program, check)
					}
				}
			})
		}
	}
}

// Code that is not position-independent takes the address of a stub for that of malloc.
func TestAllocatorBehindStubs(t *testing.T) {
	run(t, threads(2), flavour{linkFlags: []string{"-fno-pic", "-no-pie"}}.build(t, "handlers.c"), "handler-installed")
}

// A static link fails if the runtime draws in any part of the allocator that the program replaces.
func TestStaticLinkWithOwnAllocator(t *testing.T) {
	run(t, threads(2), flavour{linkFlags: []string{"-static"}}.build(t, "allocator.c"))
}

func TestScratch(t *testing.T) {
	for _, f := range []flavour{cilk, sanitized} {
		run(t, threads(3), f.build(t, "scratch.c"))
	}
}

func TestChooser(t *testing.T) {
	program := cilk.build(t, "choose.c")
	for check := range strings.FieldsSeq("converges ties classes budget bad-guess drift noise lost-tokens many-sites varying-work threads") {
		t.Run(check, func(t *testing.T) { run(t, nil, program, check) })
	}
	t.Run("tsan", func(t *testing.T) { run(t, nil, sanitized.build(t, "choose.c"), "threads") })
	// The program prints the low bits of the first token of an unsure site and of a sure one.
	for _, c := range []struct{ value, want, message string }{
		{"", "3 3", ""},
		{"timed", "3 3", ""},
		{"static", "0 1", ""},
		{"new", "1 1", ""},
		{"original", "0 0", ""},
		{"fast", "3 3", "weft: warning: ignoring WEFT_CHOOSE=fast, which is not timed, static, new or original"},
	} {
		if got, message := run(t, []string{"WEFT_CHOOSE=" + c.value}, program, "policy"); got != c.want || message != c.message {
			t.Errorf("WEFT_CHOOSE=%s: got %q and %q, want %q and %q", c.value, got, message, c.want, c.message)
		}
	}
}

func TestContention(t *testing.T) { run(t, nil, cilk.build(t, "contention.c")) }

func TestFineLoops(t *testing.T) { run(t, nil, cilk.build(t, "fine.c")) }

func TestUnevenLoopsAreShared(t *testing.T) { run(t, threads(2), cilk.build(t, "uneven.c")) }

func TestReorderingScheduler(t *testing.T) {
	program := flavour{linkFlags: []string{"testdata/reorder.c"}}.build(t, "order.c")
	order := func(setting string) string {
		out, _ := run(t, []string{"WEFT_TEST_ORDER=" + setting}, program)
		return out
	}
	if got := order("reverse"); got != "9876543210" {
		t.Errorf("in reverse, got %s", got)
	}
	if one, again, two := order("1"), order("1"), order("2"); one != again || one == two || one == "0123456789" {
		t.Errorf("seeds 1, 1 and 2 give %s, %s and %s", one, again, two)
	}
}

func TestOpenMPSchedule(t *testing.T) {
	for _, f := range []flavour{libgomp, libomp} {
		program := f.build(t, "schedule.c")
		for schedule, want := range map[string]string{"": "100", "static": "1600", "dynamic,7": "7"} {
			env := threads(2)
			if schedule != "" {
				env = append(env, "OMP_SCHEDULE="+schedule)
			}
			if got, _ := run(t, env, program); got != want {
				t.Errorf("%s, %v: the first chunk has %s iterations, want %s", f.name, env, got, want)
			}
		}
	}
}

func TestWorkerCount(t *testing.T) {
	program := cilk.build(t, "config.c") // confines itself to one CPU
	for _, c := range []struct{ env, want, message string }{
		{"", "1", ""},
		{"WEFT_NUM_THREADS=3 CILK_NWORKERS=4 OMP_NUM_THREADS=5", "3", ""},
		{"WEFT_NUM_THREADS= CILK_NWORKERS=4 OMP_NUM_THREADS=5", "4", ""},
		{"CILK_NWORKERS=0 OMP_NUM_THREADS=5,2", "5", ""},
		{"WEFT_NUM_THREADS=99999999999999999999", "1024", ""},
		{"WEFT_NUM_THREADS=4x", "1", "weft: warning: ignoring WEFT_NUM_THREADS=4x, which is not a number of threads"},
		{"WEFT_NUM_THREADS=-2", "1", "weft: warning: ignoring WEFT_NUM_THREADS=-2, which is not a number of threads"},
	} {
		if got, message := run(t, strings.Fields(c.env), program); got != c.want || message != c.message {
			t.Errorf("%s: got %s workers and %q, want %s and %q", c.env, got, message, c.want, c.message)
		}
	}
}

func TestRanksShareTheCPUs(t *testing.T) {
	program := cilk.build(t, "latency.c")
	workers := func(env ...string) (n int) {
		_, line := run(t, append(env, "WEFT_STATS=1"), program, "1")
		if _, err := fmt.Sscanf(line, "weft: workers=%d", &n); err != nil {
			t.Fatalf("%v: got %q", env, line)
		}
		return n
	}
	all := workers()
	for setting, want := range map[string]int{
		"OMPI_COMM_WORLD_LOCAL_SIZE=1":      all,
		"OMPI_COMM_WORLD_LOCAL_SIZE=2":      max(1, all/2),
		"MPI_LOCALNRANKS=100000":            1,
		"MV2_COMM_WORLD_LOCAL_SIZE=none":    all,
		"SLURM_STEP_TASKS_PER_NODE=3(x2),1": max(1, all/3),

		"SLURM_STEP_TASKS_PER_NODE=1,3(x2),1 SLURM_NODEID=0": all,
		"SLURM_STEP_TASKS_PER_NODE=1,3(x2),1 SLURM_NODEID=2": max(1, all/3),
		"SLURM_STEP_TASKS_PER_NODE=3(x12),1 SLURM_NODEID=12": all,
		"SLURM_STEP_TASKS_PER_NODE=2,1(x SLURM_NODEID=7":     all,
		"SLURM_STEP_TASKS_PER_NODE=2,1 SLURM_NODEID=7":       max(1, all/2),
	} {
		if got := workers(strings.Fields(setting)...); got != want {
			t.Errorf("%s: got %d workers of %d, want %d", setting, got, all, want)
		}
	}
}

func TestCgroupQuota(t *testing.T) {
	program := cilk.build(t, "config.c")
	type files map[string]string // under sys/fs/cgroup
	for _, c := range []struct {
		name, groups string
		files        files
		want         string
	}{
		{"none", "0::/a\n", files{"a/cpu.max": "max 100000\n"}, "-1"},
		{"rounded up", "0::/\n", files{"cpu.max": "250000 100000\n"}, "3"},
		{"ancestor", "0::/a/b\n", files{"a/cpu.max": "200000 100000\n", "a/b/cpu.max": "800000 100000\n"}, "2"},
		{"version 1 in a container", "3:cpuset:/\n2:cpuacct,cpu:/docker/x\n",
			files{"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, "1"},
		{"version 1, none", "2:cpu:/\n", files{"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, "-1"},
	} {
		root := t.TempDir()
		writeFile(t, filepath.Join(root, "proc/self/cgroup"), c.groups)
		for name, text := range c.files {
			writeFile(t, filepath.Join(root, "sys/fs/cgroup", name), text)
		}
		if got, _ := run(t, nil, program, root); got != c.want {
			t.Errorf("%s: got %s CPUs, want %s", c.name, got, c.want)
		}
	}
}

func TestStats(t *testing.T) {
	program := cilk.build(t, "latency.c")
	_, got := run(t, append(threads(2), "WEFT_STATS=1"), program, "5", "all")
	if want := "weft: workers=2 parallel_loops=105 steals=105 kernels=0 h2d_bytes=0 d2h_bytes=0"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, got := run(t, threads(2), program, "5"); got != "" {
		t.Errorf("without WEFT_STATS, got %q", got)
	}
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// BenchmarkEmptyLoop times 1,000 iterations that do nothing.
func BenchmarkEmptyLoop(b *testing.B) { benchmarkLatency(b) }

// BenchmarkForkJoin times a loop that cannot end until every worker has joined in.
func BenchmarkForkJoin(b *testing.B) { benchmarkLatency(b, "all") }

func benchmarkLatency(b *testing.B, mode ...string) {
	for _, f := range []flavour{cilk, libgomp, libomp} {
		program := f.build(b, "latency.c")
		b.Run("runtime="+f.name, func(b *testing.B) {
			out, _ := run(b, nil, program, append([]string{strconv.Itoa(b.N)}, mode...)...)
			ns, err := strconv.ParseFloat(out, 64)
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(ns, "ns/op")
		})
	}
}
