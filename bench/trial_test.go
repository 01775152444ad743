package bench

import (
	"flag"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weft-compiler/weft/bench/internal/report"
	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

var (
	optimized = []string{"-O3", "-march=native"}

	compilers = flag.String("compilers", "weft weft-1 polly gcc", "what to measure against clang; weft-1 is weft on one thread")
)

func allThreads() int { return runtime.GOMAXPROCS(0) }

// A contender is a way to build and run a program.
type contender struct {
	name, title string
	compiler    func(testing.TB, ...string) cprog.Compiler
	serial      bool
	// rival says that a failure, or output other than clang's, is only noted.
	rival bool
}

var contenders = []contender{
	{name: "clang", title: "clang", compiler: cprog.Clang},
	{name: "weft", title: "weft", compiler: cprog.Weft},
	{name: "weft-1", title: "weft, 1 thread", compiler: cprog.Weft, serial: true},
	{name: "polly", title: "Polly", compiler: polly, rival: true},
	{name: "gcc", title: "gcc", compiler: gcc, rival: true},
}

func polly(t testing.TB, flags ...string) cprog.Compiler {
	return cprog.Clang(t, flags...).With(strings.Fields("-mllvm -polly -mllvm -polly-parallel -mllvm -polly-vectorizer=stripmine -lgomp")...)
}

func gcc(t testing.TB, flags ...string) cprog.Compiler {
	return cprog.Compiler{}.With(testenv.Tool(t, "gcc"), fmt.Sprint("-ftree-parallelize-loops=", allThreads())).With(flags...)
}

// lineUp returns clang, and then the contenders that names lists.
func lineUp(t testing.TB, names string) []contender {
	chosen := []contender{contenders[0]}
	for name := range strings.FieldsSeq(names) {
		i := slices.IndexFunc(contenders, func(c contender) bool { return c.name == name })
		if i < 0 {
			t.Fatalf("there is no compiler %q; choose from %s", name, flag.Lookup("compilers").DefValue)
		}
		if i > 0 {
			chosen = append(chosen, contenders[i])
		}
	}
	return chosen
}

func titles(field []contender) []string {
	var titles []string
	for _, c := range field {
		titles = append(titles, c.title)
	}
	return titles
}

// onThreads leaves out the statistics that Program.Threads asks for.
func onThreads(p cprog.Program, n int) cprog.Program {
	return p.Env(fmt.Sprint("WEFT_NUM_THREADS=", n), fmt.Sprint("OMP_NUM_THREADS=", n), fmt.Sprint("OPENBLAS_NUM_THREADS=", n))
}

func (c contender) threads() int {
	if c.serial {
		return 1
	}
	return allThreads()
}

// A clock says how long a run took, and gives the run without that, to be compared with another.
type clock func(testing.TB, cprog.Result) (time.Duration, cprog.Result)

func processTime(_ testing.TB, r cprog.Result) (time.Duration, cprog.Result) { return r.Elapsed, r }

func kernelClock(t testing.TB, r cprog.Result) (time.Duration, cprog.Result) {
	return kernelTime(t, r), r
}

func kernelTime(t testing.TB, r cprog.Result) time.Duration {
	var elapsed time.Duration
	if _, err := fmt.Sscanf(r.Stderr, "kernel: %d ns", &elapsed); err != nil {
		t.Fatalf("no kernel time in %q: %v", r.Stderr, err)
	}
	return elapsed
}

func printedTime(t testing.TB, r cprog.Result) (time.Duration, cprog.Result) {
	text := strings.TrimSpace(r.Stdout)
	last := strings.LastIndex(text, "\n") + 1
	seconds, err := strconv.ParseFloat(text[last:], 64)
	if err != nil || !(seconds > 0) {
		t.Fatalf("a program's last line must be its time in seconds, above 0; got %q", text[last:])
	}
	r.Stdout = text[:last]
	return time.Duration(seconds * float64(time.Second)), r
}

// A trial holds the builds of one program, and the times that they have had so far.
type trial struct {
	report.Program
	field  []contender
	builds []*build // nil for one that is not to be run, such as a rival that has failed
	clock  clock
	rounds int
}

type build struct {
	program cprog.Program
	seconds float64
	path    string // of the executable
	err     error
}

// newTrials builds each source for each contender, one build to a core.
func newTrials(t testing.TB, sources []string, field []contender, clock clock, flags ...string) []*trial {
	var compilers []cprog.Compiler
	for _, c := range field {
		compilers = append(compilers, c.compiler(t, optimized...).With(flags...))
	}
	var builders errgroup.Group
	builders.SetLimit(allThreads())
	var trials []*trial
	for _, source := range sources {
		tr := &trial{Program: report.Program{Name: cprog.Name(source)}, field: field, clock: clock}
		started := map[string]*build{} // contenders that differ only in their threads share a build
		for _, compiler := range compilers {
			if started[compiler.String()] == nil {
				started[compiler.String()] = startBuild(t, &builders, compiler, source)
			}
			tr.builds = append(tr.builds, started[compiler.String()])
		}
		trials = append(trials, tr)
	}
	_ = builders.Wait() // each build keeps its own error
	for _, tr := range trials {
		for i, b := range tr.builds {
			tr.Samples = append(tr.Samples, report.Sample{BuildSeconds: b.seconds})
			if b.err != nil {
				tr.fail(t, i, b.err.Error())
			}
		}
	}
	return trials
}

func newTrial(t testing.TB, source string, field []contender, clock clock) *trial {
	return newTrials(t, []string{source}, field, clock)[0]
}

// A fixedFolder tells a build where to put its executable.
type fixedFolder struct {
	testing.TB
	dir string
}

func (f fixedFolder) TempDir() string { return f.dir }

func startBuild(t testing.TB, builders *errgroup.Group, compiler cprog.Compiler, source string) *build {
	folder := fixedFolder{t, t.TempDir()}
	b := &build{path: filepath.Join(folder.dir, cprog.Name(source))}
	builders.Go(func() error {
		start := time.Now()
		b.program, b.err = compiler.TryBuild(folder, source)
		b.seconds = time.Since(start).Seconds()
		return nil
	})
	return b
}

func (tr *trial) fail(t testing.TB, i int, why string) {
	if !tr.field[i].rival {
		t.Fatalf("%s, by %s: %s", tr.Name, tr.field[i].title, why)
	}
	t.Logf("%s, by %s, is left out: %s", tr.Name, tr.field[i].title, why)
	tr.builds[i], tr.Samples[i].Runs = nil, nil
}

// serialEvery keeps a run short: the one-thread figure is taken in one of so many rounds.
const serialEvery = 3

// round runs the builds in turn, so that a change in the machine's load falls on all.
func (tr *trial) round(t testing.TB, args ...string) {
	var want cprog.Result
	tr.rounds++
	for i, b := range tr.builds {
		if b == nil || tr.field[i].serial && tr.rounds%serialEvery != 1 {
			continue
		}
		run := onThreads(b.program, tr.field[i].threads()).Run(t, args...)
		if !run.Succeeded() || run.Stdout == "" {
			tr.fail(t, i, fmt.Sprintf("it must print something and succeed: %s\n%s", run.Status, run.Stderr))
			continue
		}
		elapsed, got := tr.clock(t, run)
		if i == 0 {
			want = got
		}
		if diff := cprog.Diff(want, got); diff != "" {
			if !tr.field[i].rival {
				tr.fail(t, i, diff)
			}
			tr.Samples[i].Differs = true
		}
		tr.Samples[i].Runs = append(tr.Samples[i].Runs, elapsed.Seconds())
	}
}
