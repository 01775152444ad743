package scop_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/analysis/region"
	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/system/isl"
	"github.com/weft-compiler/weft/internal/test/nesttest"
	"github.com/weft-compiler/weft/internal/test/testenv"
	"github.com/weft-compiler/weft/ssa"
)

// An instance is one run of a statement, with the addresses that the interpreter saw it use.
type instance struct {
	name          string
	reads, writes []int64
}

func (x *instance) conflicts(y *instance) bool {
	meet := func(a, b []int64) bool {
		return slices.ContainsFunc(a, func(address int64) bool { return slices.Contains(b, address) })
	}
	return meet(x.writes, y.writes) || meet(x.writes, y.reads) || meet(x.reads, y.writes)
}

// enumerate lists the instances of statements that are one store each, in the order in which they run.
func enumerate(s *scop.Scop, m *nesttest.Machine) (list []*instance, ended bool) {
	ended = m.Run(func(in *ssa.Instr) {
		for _, st := range s.Statements {
			if in.Op != ssa.OpStore || !slices.Contains(st.Accesses, s.Access(in)) {
				continue
			}
			var counters []string
			for _, l := range st.Loops {
				counters = append(counters, fmt.Sprint(m.Iteration[l]))
			}
			x := &instance{name: st.Name + "[" + strings.Join(counters, ", ") + "]"}
			for _, a := range st.Accesses {
				if address := m.Value(a.Instr.Address()); a.Write {
					x.writes = append(x.writes, address)
				} else {
					x.reads = append(x.reads, address)
				}
			}
			list = append(list, x)
		}
	})
	return list, ended
}

// exact reports whether a model claims to be exact: it has no scalars and no conditions of its own.
func exact(s *scop.Scop) bool {
	return len(s.Variables) == 0 && !slices.ContainsFunc(s.Statements, func(st *scop.Statement) bool { return len(st.Blocks) > 1 })
}

// An oracle compares what isl finds for any parameters with one run of the nest.
type oracle struct {
	*scop.Scop
	isl         *isl.Ctx
	domain      isl.Set
	dependences isl.Map
}

// given spells pieces for the parameters of one run.
func (o oracle) given(m *nesttest.Machine, pieces ...string) string {
	values := []string{"true"}
	for i, p := range o.Params {
		values = append(values, fmt.Sprintf("p%d = %d", i, m.Poly(p)))
	}
	var list []string
	for _, piece := range pieces {
		list = append(list, piece+" : "+strings.Join(values, " and "))
	}
	return o.Notation(list...)
}

// compare returns how many dependences there are, or what is wrong with them.
func (o oracle) compare(m *nesttest.Machine, instances []*instance) (int, error) {
	var tuples, names, identities []string
	for _, st := range o.Statements {
		tuples, identities = append(tuples, st.Tuple("i")), append(identities, st.Tuple("i")+" -> []")
	}
	for _, x := range instances {
		names = append(names, x.name+" -> []")
	}
	run := o.isl.Set(o.given(m, tuples...))
	modelled, ran := o.isl.Map(o.given(m, identities...)).From(o.domain), o.isl.Map(o.given(m, names...))
	if !modelled.IsSubset(ran) || !ran.IsSubset(modelled) {
		return 0, fmt.Errorf("the domain is %s, but these ran: %s", modelled, ran)
	}
	reported := o.dependences.From(run)
	var conflicts []string
	follows := make([]map[int]bool, len(instances))
	for j, later := range instances {
		follows[j] = map[int]bool{}
		for i, earlier := range slices.Backward(instances[:j]) {
			if !earlier.conflicts(later) {
				continue
			}
			pair := earlier.name + " -> " + later.name
			if conflicts = append(conflicts, pair); follows[j][i] {
				continue
			}
			if !o.isl.Map(o.given(m, pair)).IsSubset(reported) {
				return 0, fmt.Errorf("%s does not follow from %s", pair, reported)
			}
			maps.Copy(follows[j], follows[i])
			follows[j][i] = true
		}
	}
	if !reported.IsSubset(o.isl.Map(o.given(m, conflicts...))) {
		return 0, fmt.Errorf("not all of %s are among the conflicts %v", reported, conflicts)
	}
	return len(conflicts), nil
}

func modelOf(nest nesttest.Nest, parent *region.Region) (*scop.Scop, error) {
	for _, r := range parent.Children() {
		if r.Loop == nest.Loop {
			return scop.New([]*region.Region{r}, nest.Alias)
		}
		if slices.Contains(r.Blocks, nest.Loop.Header) {
			return modelOf(nest, r)
		}
	}
	return nil, errors.New("the loop is no region")
}

// checkNest returns how many runs with dependences it compared.
func checkNest(t *testing.T, random *rand.Rand, nest nesttest.Nest) (compared int) {
	const budget, maxInstances = 2_000_000, 30
	s, err := modelOf(nest, region.Of(nest.Loop.Header.Func()))
	if err != nil || !exact(s) {
		return 0
	}
	o := oracle{Scop: s, isl: isl.NewCtx(budget)}
	defer o.isl.Close()
	o.domain, o.dependences = o.isl.Dependences(isl.Model(s.Model()))
	for range 6 {
		args := nesttest.Arguments(random)
		m := nest.Start(args)
		if !m.Passes(s.Checks) {
			continue
		}
		instances, ended := enumerate(s, m)
		if !ended || len(instances) > maxInstances {
			continue
		}
		o.isl.Allow(budget)
		conflicts, err := o.compare(m, instances)
		if errors.Is(o.isl.Err(), isl.ErrBudget) {
			break
		}
		if err := cmp.Or(o.isl.Err(), err); err != nil {
			t.Fatalf("%v\nfor %v in\n%s%+v", err, args, nest.Source, s.Model())
		}
		compared += min(conflicts, 1)
	}
	return compared
}

func TestDependencesAgainstBruteForce(t *testing.T) {
	if err := isl.Available(); err != nil {
		testenv.Missing(t, "isl")
	}
	random, compared := rand.New(rand.NewPCG(5, 0)), 0
	for _, nest := range nesttest.Random(t, random, 500) {
		compared += checkNest(t, random, nest)
	}
	if t.Logf("compared %d runs that have dependences", compared); compared < 100 {
		t.Error("that is too few")
	}
}
