package bench

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/bench/internal/report"
	"github.com/weft-compiler/weft/internal/test/cprog"
)

var (
	results   = flag.String("results", "", "the folder that TestWriteExperiments writes to, from the repository's root")
	passesOut = flag.String("passes", "", "the passes to leave out in turn, those joined by commas together; "+
		"by default each that runs for the CPU")
	onlyPrograms = flag.String("programs", "", "the names of the programs to measure; by default all in the suites")
)

// TestWriteExperiments is make experiments.
func TestWriteExperiments(t *testing.T) {
	if *results == "" {
		t.Skip("make experiments runs this")
	}
	t.Chdir("..")
	if *rounds < 2 {
		t.Fatal("a confidence interval takes at least two rounds")
	}
	field := variants(t, strings.Fields(*passesOut))
	names, chosen := choosePrograms(t, strings.Fields(*suites), strings.Fields(*onlyPrograms))
	if err := os.MkdirAll(*results, 0o755); err != nil {
		t.Fatal(err)
	}
	var experiment report.Experiment
	for i, s := range chosen {
		t.Logf("%s: building %d programs in %d ways", names[i], len(s.sources), len(field))
		experiment.Names, experiment.Suites = names[:i+1], append(experiment.Suites, s.ablate(t, field, *rounds))
		for file, render := range map[string]func() ([]byte, error){"passes.csv": experiment.CSV, "passes.svg": experiment.Chart} {
			data, err := render()
			if err == nil {
				err = os.WriteFile(filepath.Join(*results, file), data, 0o644)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	t.Logf("wrote passes.csv and passes.svg in %s. %s", *results, setting(t, contenders[:1]))
}

// variants returns weft, and then weft without each of the passes.
func variants(t testing.TB, passes []string) []contender {
	if len(passes) == 0 {
		passes = cpuPasses(t)
	}
	field := []contender{{title: "weft", compiler: cprog.Weft}}
	for _, pass := range passes {
		if err := (weft.Options{Disable: strings.Split(pass, ",")}).Check(); err != nil {
			t.Fatal(err)
		}
		without := func(t testing.TB, flags ...string) cprog.Compiler {
			return cprog.Weft(t, flags...).With("-fweft-disable=" + pass)
		}
		field = append(field, contender{title: pass, compiler: without, rival: true})
	}
	return field
}

// cpuPasses lists those that run on any module, less the GPU's.
func cpuPasses(t testing.TB) (names []string) {
	empty, err := weft.Compile("empty.ll", nil, weft.Options{Optimize: true})
	if err != nil {
		t.Fatal(err)
	}
	ran := map[string]bool{}
	for _, timing := range empty.Timings {
		ran[timing.Step] = true
	}
	for _, pass := range weft.Passes() {
		if ran[pass.Name] && !strings.HasPrefix(pass.Name, "gpu-") {
			names = append(names, pass.Name)
		}
	}
	return names
}

// choosePrograms narrows the suites to the programs, if any are named, and drops those left empty.
func choosePrograms(t testing.TB, suiteNames, programs []string) (names []string, chosen []suite) {
	unfound := slices.Clone(programs)
	for _, name := range suiteNames {
		s := suiteNamed(t, name)
		s.sources = slices.DeleteFunc(s.sources, func(source string) bool {
			unfound = slices.DeleteFunc(unfound, func(program string) bool { return program == cprog.Name(source) })
			return len(programs) > 0 && !slices.Contains(programs, cprog.Name(source))
		})
		if len(s.sources) > 0 {
			names, chosen = append(names, name), append(chosen, s)
		}
	}
	if len(unfound) > 0 || len(chosen) == 0 {
		t.Fatalf("the suites %q lack the programs %q", suiteNames, unfound)
	}
	return names, chosen
}

// ablate is measure for variants of the first contender, each of which must print what that prints.
func (s suite) ablate(t testing.TB, field []contender, rounds int) report.Suite {
	trials := newTrials(t, s.sources, field, s.clock, s.flags...)
	for _, tr := range trials {
		tr.dropIdentical(t)
		onThreads(tr.builds[0].program, allThreads()).Run(t, s.args...) // or the first round would find it alone cold
	}
	for round := range rounds {
		start := time.Now()
		for _, tr := range trials {
			tr.round(t, s.args...)
		}
		t.Logf("round %d of %d took %v", round+1, rounds, time.Since(start).Round(time.Second))
	}
	measured := report.Suite{Builds: titles(field)}
	for _, tr := range trials {
		measured.Programs = append(measured.Programs, tr.Program)
		for i, sample := range tr.Samples {
			if !sample.Sound() {
				t.Errorf("without %s, %s fails or prints something else", field[i].title, tr.Name)
			}
		}
	}
	return measured
}

// dropIdentical spares the rounds those builds that are the first one, byte for byte.
func (tr *trial) dropIdentical(t testing.TB) {
	full := tr.builds[0].executable(t)
	for i, b := range tr.builds {
		if i > 0 && b != nil && bytes.Equal(full, b.executable(t)) {
			tr.builds[i], tr.Samples[i].Identical = nil, true
		}
	}
}

func (b *build) executable(t testing.TB) []byte {
	data, err := os.ReadFile(b.path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestExperimentTimesOnlyWhatDiffers(t *testing.T) {
	s := suite{sources: []string{"everyday/histogram.c"}, clock: processTime, args: []string{"small"}}
	samples := s.ablate(t, variants(t, []string{"tail-sync", "parallelize,polyhedral"}), 2).Programs[0].Samples
	if idle, needed := samples[1], samples[2]; !idle.Identical || len(idle.Runs) != 0 || needed.Identical || len(needed.Runs) != 2 {
		t.Errorf("without a pass that does nothing: %+v; without those that do: %+v", idle, needed)
	}
}

func TestExperimentLeavesOutThePassesOfTheCPU(t *testing.T) {
	if passes := cpuPasses(t); !slices.Contains(passes, "polyhedral") || slices.Contains(passes, "graph-lower") ||
		slices.Contains(passes, "gpu-offload") {
		t.Errorf("got %q", passes)
	}
}
