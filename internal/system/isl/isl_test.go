package isl

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weft-compiler/weft/internal/test/testenv"
)

const plenty = 1_000_000

func newCtx(t *testing.T, budget int) *Ctx {
	if err := Available(); err != nil {
		testenv.Missing(t, "isl")
	}
	c := NewCtx(budget)
	t.Cleanup(c.Close)
	return c
}

// stencil takes a small problem through every step.
func stencil(c *Ctx) (*Schedule, Node) {
	domain := c.Set("[n] -> { S[t, i] : 0 <= t < n and 0 < i < n }")
	reads := c.Map("{ S[t, i] -> A[j] : i - 1 <= j <= i + 1 }").From(domain)
	writes := c.Map("{ S[t, i] -> A[i] }").From(domain)
	bands := c.Schedule(domain, Flow(reads, writes, writes, c.Map("{ S[t, i] -> [t, i] }")))
	return bands, c.Generate(fmt.Sprintf(`{ domain: %q, child: { schedule: "[{ S[t, i] -> [t] }]" } }`, domain))
}

func TestScheduleSkews(t *testing.T) {
	c := newCtx(t, plenty)
	bands, _ := stencil(c)
	if c.Err() != nil {
		t.Fatal(c.Err())
	}
	if len(bands.Band) != 2 || !bands.Permutable || !slices.Equal(bands.Band[1]["S"].Coefs, []int64{1, 1}) {
		t.Errorf("got %+v, want the permutable band t, t + i", bands)
	}
}

func TestEveryBudgetFailsCleanlyOrSuffices(t *testing.T) {
	_, want := stencil(newCtx(t, plenty))
	for budget := 0; ; budget += 1 + budget/16 {
		c := newCtx(t, budget)
		_, got := stencil(c)
		if c.Err() == nil {
			if budget < 100 || !slices.Equal(loopsOf(got), loopsOf(want)) {
				t.Errorf("a budget of %d gives %v", budget, loopsOf(got))
			}
			return
		}
		if !errors.Is(c.Err(), ErrBudget) {
			t.Fatalf("a budget of %d gives %v", budget, c.Err())
		}
	}
}

func TestMistakesFail(t *testing.T) {
	tree := func(child string) func(*Ctx) {
		return func(c *Ctx) { c.Generate(`{ domain: "{ S[i] : 0 <= i < 9; T[] }", child: ` + child + ` }`) }
	}
	for name, mistake := range map[string]func(*Ctx){
		"syntax":            func(c *Ctx) { c.Set("{ S[i] : i < }") },
		"unknown name":      func(c *Ctx) { c.Map("{ S[i] -> A[i] : i < n }") },
		"text left over":    func(c *Ctx) { c.Set("{ S[i] } and more") },
		"no text":           func(c *Ctx) { c.Set("") },
		"map for a set":     func(c *Ctx) { c.Set("{ S[i] -> A[i] }") },
		"band of no rows":   tree(`{ schedule: "[] -> [{ S[i] -> [i]; T[] -> [0] }]" }`),
		"syntax in a tree":  tree(`{ schedule: "[{ S[i] -> [i +] }]" }`),
		"unknown key":       tree(`{ shedule: "[{ S[i] -> [i]; T[] -> [0] }]" }`),
		"untimed statement": tree(`{ schedule: "[{ S[i] -> [i] }]" }`),
		"lost statement":    tree(`{ sequence: [ { filter: "{ S[i] }" }, { filter: "{ U[] }" } ] }`),
		"unbounded":         func(c *Ctx) { c.Generate(`{ domain: "{ S[i] }" }`) },
	} {
		c := newCtx(t, plenty)
		mistake(c)
		first := c.Err()
		if first == nil || errors.Is(first, ErrBudget) || strings.Contains(first.Error(), "\n") {
			t.Errorf("%s: got %v", name, first)
		}
		if bands, _ := stencil(c); len(bands.Statements) > 0 || !errors.Is(c.Err(), first) {
			t.Errorf("%s: the failure does not last", name)
		}
	}
}

func TestNothingIsPrinted(t *testing.T) {
	newCtx(t, plenty)
	// isl also complains when a context is closed before all of its objects are freed.
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=Mistakes|EveryBudget|Skews|Operands")
	var stderr strings.Builder
	child.Stderr = &stderr
	if err := child.Run(); err != nil || stderr.Len() > 0 {
		t.Errorf("%v: %s", err, &stderr)
	}
}

func TestOperandsOutliveTheirUse(t *testing.T) {
	c := newCtx(t, plenty)
	next, other := c.Map("{ S[i] -> S[i + 1] }"), c.Map("{ S[i] -> T[i] }")
	before := next.String()
	both := next.Union(other).Union(next)
	if next.String() != before || !next.IsSubset(both) || both.IsSubset(next) || !next.Intersect(other).IsEmpty() {
		t.Errorf("%s became %s", before, next)
	}
	if len(both.Parts()) != 2 || c.Err() != nil {
		t.Errorf("got %v and %v", both.Parts(), c.Err())
	}
}

func TestFailuresStayInTheirContexts(t *testing.T) {
	var group sync.WaitGroup
	for i := range 40 {
		c := newCtx(t, plenty)
		group.Go(func() {
			if c.Set([]string{"{ S[i] : i < 1 }", "{ S[i] : i < }"}[i%2]); (c.Err() != nil) != (i%2 == 1) {
				t.Errorf("context %d: %v", i, c.Err())
			}
		})
	}
	group.Wait()
}

// loopsOf lists the loops with their iterators, and the calls with their last arguments.
func loopsOf(n Node) []string {
	var list []string
	switch n := n.(type) {
	case *For:
		list = append([]string{"for " + n.Iterator}, loopsOf(n.Body)...)
	case *If:
		list = append(loopsOf(n.Then), loopsOf(n.Else)...)
	case Block:
		for _, child := range n {
			list = append(list, loopsOf(child)...)
		}
	case *Call:
		list = []string{n.Statement + " " + n.Args[len(n.Args)-1].Name}
	}
	return list
}

func TestIteratorsAreNamedByRow(t *testing.T) {
	c := newCtx(t, plenty)
	code := c.Generate(`{
		domain: "[n] -> { S[i, j] : 0 <= i, j < n and i mod 2 = 0; T[i, j] : 0 <= i, j < n and i mod 2 = 1 }",
		child: { schedule: "[{ S[i, j] -> [i]; T[i, j] -> [i] }]", child: { schedule: "[{ S[i, j] -> [j]; T[i, j] -> [j] }]" } } }`)
	if got, want := loopsOf(code), []string{"for c0", "for c1", "S c1", "for c1", "T c1"}; !slices.Equal(got, want) || c.Err() != nil {
		t.Errorf("got %q and %v, want %q", got, c.Err(), want)
	}
}

func TestUniform(t *testing.T) {
	c := newCtx(t, plenty)
	const near, far = "S[i] -> T[j] : 0 <= i < n and i <= j <= i + 1", "T[i] -> T[j] : 0 <= i < j < n"
	for text, want := range map[string]string{near: "S[i] -> T[j] : i <= j <= i + 1", far: far, near + "; " + far: near + "; " + far} {
		got, wanted := c.Map("[n] -> { "+text+" }").Uniform(), c.Map("[n] -> { "+want+" }")
		if !got.IsSubset(wanted) || !wanted.IsSubset(got) {
			t.Errorf("%s becomes %s, want %s", text, got, want)
		}
	}
}

func TestMemoAsksOnceForEachBudget(t *testing.T) {
	newCtx(t, plenty)
	var m memo[string, string]
	asked := 0
	for _, budget := range []int{1, plenty, 1, plenty} {
		_, err := m.ask("{ [0] }", budget, func(c *Ctx) string {
			asked++
			return c.Set("{ [0] }").String()
		})
		if (err == nil) != (budget == plenty) {
			t.Errorf("with a budget of %d the error is %v", budget, err)
		}
	}
	if asked != 2 {
		t.Errorf("asked %d times, want 2", asked)
	}
}
