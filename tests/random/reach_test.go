package random

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

// Agreeing with clang shows little on a nest that weft left alone, so a test fails unless these shares
// are reached, in percent. They are well below the usual ones, so that a few programs reach them too.
const (
	leastTransformed       = 80
	leastTransformedOfKind = 50
	leastParallel          = 75
	// A share counts only among this many or more.
	leastSample = 12
)

var loopPasses = []string{"weft-polyhedral", "weft-rotate-buffers", "weft-split-loops", "weft-parallelize", "weft-vectorize-outer"}

// A share is a part of a whole.
type share struct{ part, whole int }

func (s share) with(counts bool) share {
	if s.whole++; counts {
		s.part++
	}
	return s
}

func (s share) below(percent int) bool { return s.whole >= leastSample && 100*s.part < percent*s.whole }

func (s share) String() string { return fmt.Sprintf("%d of %d", s.part, s.whole) }

// A reach sums up what weft did in many builds.
type reach struct {
	sync.Mutex
	// transformed and byKind count nests, and parallel counts kernels.
	transformed, parallel share
	byKind                map[string]share
	byPass                map[string]int
}

func newReach() *reach { return &reach{byKind: map[string]share{}, byPass: map[string]int{}} }

// addNests counts a nest as transformed if a loop pass reports success on one of its lines.
func (r *reach) addNests(nests []nest, remarks []cprog.Remark) {
	r.Lock()
	defer r.Unlock()
	for _, n := range nests {
		transformed := false
		for _, pass := range loopPasses {
			if slices.ContainsFunc(remarks, func(m cprog.Remark) bool { return m.Pass == pass && !m.Missed && n.holds(m) }) {
				r.byPass[pass]++
				transformed = true
			}
		}
		r.transformed, r.byKind[n.kind] = r.transformed.with(transformed), r.byKind[n.kind].with(transformed)
	}
}

func (n nest) holds(m cprog.Remark) bool {
	return cprog.Name(m.File) == mainFile && n.first <= m.Line && m.Line <= n.last
}

// addRun takes a run of one kernel.
func (r *reach) addRun(run cprog.Result) {
	r.Lock()
	defer r.Unlock()
	r.parallel = r.parallel.with(run.Stat("parallel_loops") > 0)
}

func (r *reach) String() string {
	return fmt.Sprintf("%v nests were transformed, and %v kernels ran a parallel loop\nby kind: %v\nby pass: %v", r.transformed, r.parallel,
		r.byKind, r.byPass)
}

// shortfalls lists the shares that are too small.
func (r *reach) shortfalls() []string {
	var complaints []string
	demand := func(what string, s share, percent int) {
		if s.below(percent) {
			complaints = append(complaints, fmt.Sprintf("only %v %s, want %d%%", s, what, percent))
		}
	}
	demand("nests were transformed", r.transformed, leastTransformed)
	demand("kernels ran a parallel loop", r.parallel, leastParallel)
	for kind, s := range r.byKind {
		demand("nests of the kind "+kind+" were transformed", s, leastTransformedOfKind)
	}
	return complaints
}

func TestNestsThatAreLeftAloneFallShort(t *testing.T) {
	generated, r := programOf(generateKernels(plainC, 1)[:leastSample]), newReach()
	harness := compileHarness(t, cprog.Clang(t, "-O2"))
	program := cprog.Weft(t, "-w", "-O1", "-Rpass=weft", noCostModel).Compile(t, writeNests(t, generated)).Link(t, harness)
	r.addNests(generated.nests, program.Remarks)
	for _, k := range generated.kernels {
		r.addRun(program.Threads(1).Run(t, k.name))
	}
	if r.transformed.part > 0 || r.parallel.part > 0 || len(r.shortfalls()) < 2 {
		t.Errorf("with no loop pass, %v\nshortfalls: %q", r, r.shortfalls())
	}
}
