package scop

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/region"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

// A unit is blocks that run as one: a single block, or a conditional that isl is not told about,
// because it depends on data or merges values.
type unit struct {
	blocks []*ssa.Block // in reverse postorder
	last   *ssa.Block   // the one whose terminator leaves the unit; nil if several lead to next
	next   *ssa.Block
}

// findDomains splits the scop into units, and finds the iterations in which each one runs.
func (s *Scop) findDomains() error {
	s.domains, s.conditions = map[*ssa.Block]string{}, map[*ssa.Block]string{}
	entering := map[*ssa.Block][]string{s.Scope.Blocks[0]: {"true"}}
	for _, b := range s.Scope.Blocks {
		if s.domains[b] != "" {
			continue
		}
		domain, err := s.domainOf(b, entering[b])
		if err != nil {
			return err
		}
		u, err := s.unitAt(b)
		if err != nil {
			return err
		}
		s.units = append(s.units, u)
		for _, member := range u.blocks {
			s.domains[member] = domain
		}
		if u.last == nil {
			entering[u.next] = append(entering[u.next], domain)
			continue
		}
		for _, succ := range u.last.Succs() {
			entering[succ] = append(entering[succ], s.edgeDomain(u.last, succ))
		}
	}
	return nil
}

func (s *Scop) innermost(b *ssa.Block) *loops.Loop { return loops.Of(b.Func()).Innermost(b) }

func (s *Scop) domainOf(b *ssa.Block, entering []string) (string, error) {
	const maxFormula = 4000
	domain := "(" + strings.Join(entering, " or ") + ")"
	l, idom := s.innermost(b), dom.Of(b.Func()).Idom(b)
	switch {
	case l != nil && l.Header == b:
		count := s.Scope.Count(l)
		if count == nil || !isAffine(count.Trips) {
			return "", fmt.Errorf("the number of iterations%s is not an affine function of the loops around", srcname.OnLine(b.Terminator()))
		}
		domain = fmt.Sprintf("%s and 0 <= %s <= max(0, %s)", domain, s.spellAtom(s.Scope.Counter(l)), s.spell(count.Trips))
	case len(entering) > 1 && s.innermost(idom) == l && dom.PostOf(b.Func()).Idom(idom) == b && !s.isExitTest(idom):
		domain = s.domains[idom]
	case len(domain) > maxFormula:
		return "", errors.New("its conditions are too intricate")
	}
	return domain, nil
}

func (s *Scop) isExitTest(b *ssa.Block) bool {
	l := s.innermost(b)
	return l != nil && s.Scope.Contains(l.Header) && s.Scope.Count(l).Exit.From == b
}

// edgeDomain returns the iterations in which an edge out of a unit is taken.
func (s *Scop) edgeDomain(from, to *ssa.Block) string {
	if s.isExitTest(from) {
		l := s.innermost(from)
		before := s.domains[l.Preheader()]
		if before == "" {
			before = "true"
		}
		if !l.Contains(to) {
			return before
		}
		return fmt.Sprintf("%s and 0 <= %s < %s", before, s.spellAtom(s.Scope.Counter(l)), s.spell(s.Scope.Count(l).Trips))
	}
	if len(from.Succs()) == 1 {
		return s.domains[from]
	}
	cond := s.conditions[from]
	if to != from.Succs()[0] {
		cond = "not (" + cond + ")"
	}
	return s.domains[from] + " and " + cond
}

func hasPhis(b *ssa.Block) bool { return b.First().Op == ssa.OpPhi }

func (s *Scop) unitAt(entry *ssa.Block) (*unit, error) {
	members := []*ssa.Block{entry}
	u := &unit{last: entry}
	for u.last != nil && u.last.Terminator().Op != ssa.OpBr && !s.isExitTest(u.last) {
		fork := u.last
		join := dom.PostOf(fork.Func()).Idom(fork)
		arms, plain := region.Between(fork, join)
		plain = plain && join != nil && s.Scope.Contains(join) && !slices.ContainsFunc(append(arms, join), func(b *ssa.Block) bool {
			return s.innermost(b) != s.innermost(fork) ||
				b != fork && (b != join && s.isExitTest(b) || s.innermost(b) != nil && s.innermost(b).Header == b)
		})
		merges := plain && hasPhis(join)
		closed := merges && !slices.ContainsFunc(join.Preds(), func(p *ssa.Block) bool { return !slices.Contains(arms, p) })
		if !closed {
			if cond, affine := s.spellCond(s.Scope.Branch(fork, fork.Succs()[0])); affine {
				s.conditions[fork] = cond
				break
			}
			if !plain || merges {
				return nil, fmt.Errorf("the condition%s is not affine in the loop counters", srcname.OnLine(fork.Terminator()))
			}
		}
		members, u.last, u.next = append(members, arms...), nil, join
		if closed {
			members, u.last = append(members, join), join
		}
	}
	u.blocks = slices.DeleteFunc(slices.Clone(s.Scope.Blocks), func(b *ssa.Block) bool { return !slices.Contains(members, b) })
	return u, nil
}
