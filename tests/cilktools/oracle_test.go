package cilktools

// The oracle builds the whole graph of a run's strands, and tests every pair of accesses for a path between them.

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

// A strand knows all those that precede it, and itself.
type strand struct {
	id        int
	ancestors *big.Int
}

// A hold is one acquisition of a lock.
type hold struct {
	lock, number int
	shared       bool
}

type event struct {
	line, object, from, to int
	writes, atomic         bool
	strand                 strand
	holds                  []hold
}

// A run is the state of the interpreter.
type run struct {
	events  []event
	strand  strand
	spawned []strand // the last strands of the tasks that the next sync waits for
	holds   []hold
	numbers int
}

func (r *run) number() int {
	r.numbers++
	return r.numbers
}

func (r *run) startAfter(preds ...strand) {
	r.strand = strand{r.number(), new(big.Int)}
	r.strand.ancestors.SetBit(r.strand.ancestors, r.strand.id, 1)
	for _, pred := range preds {
		r.strand.ancestors.Or(r.strand.ancestors, pred.ancestors)
	}
}

func (r *run) sync() {
	r.startAfter(append(r.spawned, r.strand)...)
	r.spawned = nil
}

func (r *run) scope(body func()) {
	outer := r.spawned
	r.spawned = nil
	body()
	r.sync()
	r.spawned = outer
}

func (r *run) spawn(body func()) {
	parent := r.strand
	r.startAfter(parent)
	r.scope(body)
	r.spawned = append(r.spawned, r.strand)
	r.startAfter(parent)
}

func (r *run) access(e event) {
	e.strand, e.holds = r.strand, slices.Clone(r.holds)
	r.events = append(r.events, e)
}

func (e event) racesWith(later event) bool {
	if e.object != later.object || e.to <= later.from || later.to <= e.from || !e.writes && !later.writes || e.atomic && later.atomic {
		return false
	}
	for _, x := range e.holds {
		for _, y := range later.holds {
			if x.lock == y.lock && x.number != y.number && (!x.shared || !y.shared) {
				return false
			}
		}
	}
	return later.strand.ancestors.Bit(e.strand.id) == 0
}

// racesOf gives the pairs of lines that race, the earlier access first.
func racesOf(program action) map[[2]int]bool {
	r, found := &run{}, map[[2]int]bool{}
	r.startAfter()
	r.scope(func() { program(r, environment{}) })
	for i, later := range r.events {
		for _, e := range r.events[:i] {
			if e.racesWith(later) {
				found[[2]int{e.line, later.line}] = true
			}
		}
	}
	return found
}

func TestOracle(t *testing.T) { holdAgainstOracle(t, 1, 2, 60) }

// holdAgainstOracle wants each report to be true, and one for each access that races with an earlier one.
func holdAgainstOracle(t *testing.T, firstSeed, files, programsEach int) {
	for seed := firstSeed; seed < firstSeed+files; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
			want, racy := map[[2]int]bool{}, 0
			for _, program := range g.file(programsEach) {
				found := racesOf(program)
				for pair := range found {
					want[pair] = true
				}
				racy += min(len(found), 1)
			}
			if racy < programsEach/5 || racy > programsEach*4/5 {
				t.Errorf("%d of %d programs have a race; both kinds should be common", racy, programsEach)
			}
			source := filepath.Join(t.TempDir(), "random.c")
			testenv.Check(t, os.WriteFile(source, g.text.Bytes(), 0o600))
			got := cprog.Weft(t, "-w", "-fsanitize=cilk", []string{"-O0", "-O2"}[seed%2]).Build(t, source).Run(t)
			if compareRaces(t, want, reportedRaces(t, got)); t.Failed() {
				t.Logf("the program:\n%s", &g.text)
			}
			t.Logf("%d of %d programs have a race, in %d pairs of lines", racy, programsEach, len(want))
		})
	}
}

func compareRaces(t *testing.T, want map[[2]int]bool, got []race) {
	named := map[int]bool{}
	for _, r := range got {
		if named[r[0].line], named[r[1].line] = true, true; !want[[2]int{r[0].line, r[1].line}] {
			t.Errorf("lines %d and %d do not race", r[0].line, r[1].line)
		}
	}
	for pair := range want {
		if !named[pair[1]] {
			t.Errorf("line %d races with line %d, and no report names it", pair[1], pair[0])
		}
	}
}
