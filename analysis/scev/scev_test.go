package scev_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/test/irtest"
	"github.com/weft-compiler/weft/internal/test/nesttest"
	"github.com/weft-compiler/weft/ssa"
)

// A claim says that, given its conditions, a value is never on the wrong side of a polynomial.
type claim struct {
	relation string
	poly     scev.Poly
	given    []scev.Poly
}

func (c claim) admits(value, poly int64) bool {
	return value == poly || c.relation == "<=" && value < poly || c.relation == ">=" && value > poly
}

func claimsOn(s *scev.Scope, in *ssa.Instr) []claim {
	e := s.Signed(in, in.Block())
	given, ok := s.Require(e.Needs)
	if !ok {
		return nil
	}
	claims := []claim{{"==", e.Number(), given}}
	if b, ok := s.Upper(e.Number(), in.Block()); ok {
		claims = append(claims, claim{"<=", b.Poly, slices.Concat(given, b.Given)})
	}
	if b, ok := s.Lower(e.Number(), in.Block()); ok {
		claims = append(claims, claim{">=", b.Poly, slices.Concat(given, b.Given)})
	}
	return claims
}

func TestValuesAndBoundsAgainstBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	checked := map[string]int{}
	for _, nest := range nesttest.Random(t, random, 300) {
		s := scev.New(nest.Loop.Blocks, nest.Alias)
		counted, claims := s.ValidateCounts(), map[*ssa.Instr][]claim{}
		for in := range nest.Loop.Instrs() {
			if scev.Analyzable(in.Type()) {
				claims[in] = claimsOn(s, in)
			}
		}
		for range 6 {
			args := nesttest.Arguments(random)
			m := nest.Start(args)
			if !m.Holds(counted) {
				continue
			}
			m.Run(func(in *ssa.Instr) {
				for _, c := range claims[in] {
					if !m.Holds(c.given) {
						continue
					}
					if checked[c.relation]++; !c.admits(m.Value(in), m.Poly(c.poly)) {
						t.Fatalf("%%%s is %d, not %s %v = %d, for %v in\n%s", in.Name, m.Value(in), c.relation, c.poly, m.Poly(c.poly), args,
							nest.Source)
					}
				}
			})
		}
	}
	if bounded := min(checked["<="], checked[">="]); bounded == 0 || bounded < checked["=="]*3/4 {
		t.Errorf("too few values have bounds: %v", checked)
	}
}

func TestRangesAgainstBruteForce(t *testing.T) {
	random, narrow := rand.New(rand.NewPCG(3, 0)), 0
	for _, nest := range nesttest.Random(t, random, 300) {
		ranges := map[*ssa.Instr]scev.Interval{}
		for in := range nest.Loop.Instrs() {
			if in.Type().IsInt() && in.Type() != ssa.I1 {
				if ranges[in] = scev.RangeAt(in, in.Block(), nest.Alias); in.Op == ssa.OpPhi && ranges[in].Magnitude() < 100 {
					narrow++
				}
			}
		}
		for range 6 {
			args := nesttest.Arguments(random)
			m := nest.Start(args)
			m.Run(func(in *ssa.Instr) {
				if r, ok := ranges[in]; ok && (float64(m.Value(in)) < r.Lo || float64(m.Value(in)) > r.Hi) {
					t.Fatalf("%%%s is %d, not in %v, for %v in\n%s", in.Name, m.Value(in), r, args, nest.Source)
				}
			})
		}
	}
	if narrow == 0 {
		t.Error("no counter has a range")
	}
}

func TestTripCountsAgainstBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	all, known := 0, 0
	for _, nest := range nesttest.Random(t, random, 300) {
		s := scev.New(nest.Loop.Blocks, nest.Alias)
		counted, ends := s.ValidateCounts(), map[*ssa.Instr]*loops.Loop{}
		for _, l := range s.Loops() {
			if all++; s.Count(l) != nil {
				known++
				ends[s.Count(l).Exit.From.Terminator()] = l
			}
		}
		for range 10 {
			args := nesttest.Arguments(random)
			m := nest.Start(args)
			if !m.Holds(counted) {
				continue
			}
			m.Run(func(test *ssa.Instr) {
				l := ends[test]
				if l == nil {
					return
				}
				count := s.Count(l)
				stays := (m.Value(test.Arg(0)) != 0) == (test.Targets()[0] == count.Stay)
				if trips := m.Poly(count.Trips); stays != (m.Iteration[l] < trips) {
					t.Fatalf("%d trips, yet stays = %v in iteration %d, for %v in\n%s", trips, stays, m.Iteration[l], args, nest.Source)
				}
			})
		}
	}
	if known < all*3/4 {
		t.Errorf("only %d of %d loops have a count", known, all)
	}
}

// Each step mentions the one before twice, so written out in full the last would not fit in memory.
func TestNestedDivisionsStaySmall(t *testing.T) {
	const steps = 60
	var body strings.Builder
	for i := range steps {
		fmt.Fprintf(&body, "%%q%[1]d = ashr i32 %%h%[1]d, 3\n%%r%[1]d = and i32 %%h%[1]d, 7\n%%h%[2]d = add nsw i32 %%q%[1]d, %%r%[1]d\n", i, i+1)
	}
	f := irtest.Func(t, `define void @f(i32 %n) {
entry:
  br label %loop
loop:
  %h0 = phi i32 [ 0, %entry ], [ %next, %loop ]
  `+body.String()+`
  %next = add nsw i32 %h0, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}`)
	s := scev.New(loops.Of(f).Roots[0].Blocks, alias.Of(f, callgraph.Build(f.Module())))
	s.ValidateCounts()
	last := irtest.Instr(f, fmt.Sprint("h", steps))
	if p := s.Signed(last, last.Block()).Poly; !p.Valid() || len(p.String()) > 1000 {
		t.Errorf("got %.1000s", p.String())
	}
}
