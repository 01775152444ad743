package bench

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/bench/internal/report"
	"github.com/weft-compiler/weft/internal/test/cprog"
)

var (
	page   = flag.String("report", "", "the Markdown page that TestWriteReport rewrites, from the repository's root")
	suites = flag.String("suites", "everyday untuned kernels ceilings", "the sections of the page to measure")
	rounds = flag.Int("rounds", 3, "how many times each build runs")

	outsideSources    = flag.String("sources", "", "the C programs of a suite from outside, which print their seconds on their last line")
	outsideFlags      = flag.String("flags", "", "more flags for the timed builds of those programs")
	outsideCheckFlags = flag.String("check-flags", "", "the flags with which those programs print their results, if the timed builds do not")
)

// folders says how the programs of each of the project's suites are timed.
var folders = map[string]clock{"everyday": processTime, "unseen": processTime, "kernels": kernelClock, "layout": processTime,
	"untuned": processTime}

// linkFlags has what the C++ programs of a suite need.
var linkFlags = map[string][]string{"untuned": {"-lstdc++"}}

// TestWriteReport is make bench.
func TestWriteReport(t *testing.T) {
	if *page == "" {
		t.Skip("make bench runs this")
	}
	t.Chdir("..")
	if *rounds < 1 {
		t.Fatal("there must be at least one round")
	}
	names, field := strings.Fields(*suites), lineUp(t, *compilers)
	var jobs []func(*testing.T)
	for _, name := range names {
		jobs = append(jobs, plan(t, report.Section{Page: *page, Name: name}, field))
	}
	for i, job := range jobs {
		t.Run(names[i], job)
	}
}

// plan returns what fills a section. It finds a wrong request before anything is measured.
func plan(t *testing.T, section report.Section, field []contender) func(*testing.T) {
	if err := section.Check(); err != nil {
		t.Fatal(err)
	}
	if section.Name == "ceilings" {
		return func(t *testing.T) { writeCeilings(t, section) }
	}
	return suiteNamed(t, section.Name).writer(section, field, *rounds)
}

func suiteNamed(t testing.TB, name string) suite {
	if clock, ok := folders[name]; ok {
		return suite{sources: cprog.Files(t, filepath.Join("bench", name)), flags: linkFlags[name], clock: clock, args: sizeArguments()}
	}
	outside := suite{sources: strings.Fields(*outsideSources), clock: printedTime, flags: strings.Fields(*outsideFlags),
		checkFlags: strings.Fields(*outsideCheckFlags)}
	if len(outside.sources) == 0 {
		t.Fatalf("the suite %q is not in bench; list its programs in SOURCES", name)
	}
	return outside
}

// A suite is a set of programs that are built, run and timed alike.
type suite struct {
	sources, flags, args []string
	clock                clock
	// checkFlags, if any, stand for flags in a further build, whose results are compared.
	checkFlags []string
}

func (s suite) writer(section report.Section, field []contender, rounds int) func(*testing.T) {
	return func(t *testing.T) {
		measured := s.measure(t, field, rounds)
		t.Logf("\n%s", measured.Table())
		caption := fmt.Sprintf("Speed-up over clang. Rounds: %d. %s", rounds, setting(t, field))
		if err := section.WriteSuite(caption, measured); err != nil {
			t.Fatal(err)
		}
	}
}

// measure finishes each round before the next, so that a busy minute spoils one run of a program at most.
func (s suite) measure(t testing.TB, field []contender, rounds int) report.Suite {
	// weft's first build on a machine also compiles its runtime.
	cprog.Weft(t, optimized...).With(s.flags...).With("-fweft-no-cost-model").Build(t, s.sources[0])
	for _, source := range s.sources {
		s.check(t, source)
	}
	trials := newTrials(t, s.sources, field, s.clock, s.flags...)
	for round := range rounds {
		t.Logf("round %d of %d", round+1, rounds)
		for _, tr := range trials {
			tr.round(t, s.args...)
		}
	}
	measured := report.Suite{Builds: titles(field)}
	for _, tr := range trials {
		measured.Programs = append(measured.Programs, tr.Program)
	}
	return measured
}

func (s suite) check(t testing.TB, source string) {
	if len(s.checkFlags) == 0 {
		return
	}
	flags := slices.Concat(optimized, s.checkFlags)
	want := cprog.Clang(t, flags...).Build(t, source).Run(t)
	if !want.Succeeded() || want.Stdout+want.Stderr == "" {
		t.Fatalf("%s: with the check's flags it must print something and succeed: %s", source, want.Status)
	}
	if got := onThreads(cprog.Weft(t, flags...).Build(t, source), allThreads()).Expect(t, want); got.Stderr != want.Stderr {
		t.Fatalf("%s: with the check's flags, weft's standard error differs from clang's", source)
	}
}

// setting names the machine, and the compilers that have a version of their own.
func setting(t testing.TB, field []contender) string {
	processor := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo")
	if m := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); m != nil {
		processor = string(m[1])
	}
	text := fmt.Sprintf("Threads: %d, on %s", allThreads(), processor)
	for _, c := range field {
		if c.name == "clang" || c.name == "gcc" {
			text += fmt.Sprintf("; %s %s", c.name, strings.TrimSpace(invoke(t, c.compiler(t), "-dumpversion").Stdout))
		}
	}
	return text + "."
}
