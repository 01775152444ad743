package explain

// A user wants to know which nests to look at first. Each nest is ranked by its outermost loop, since that is where
// threads would gain most. But a loop that only drives others, as a time loop does, stands back for those.

import (
	"cmp"
	"slices"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/internal/base/seq"
)

// A node is a loop, with those that the source has inside it.
type node struct {
	*Verdict
	parent   *node
	children []*node
}

// A forest holds all loops of a report, each before those inside it.
type forest struct {
	all    []*node
	byFile map[string][]*node
}

// newForest takes verdicts in the order of the source.
func newForest(verdicts []Verdict) *forest {
	f := &forest{byFile: map[string][]*node{}}
	var last *node
	for i := range verdicts {
		n := &node{Verdict: &verdicts[i], parent: last}
		if n.Subject != finding.Loop {
			continue
		}
		for n.parent != nil && !n.parent.holds(n.Position) {
			n.parent = n.parent.parent
		}
		if n.parent != nil {
			n.parent.children = append(n.parent.children, n)
		}
		last, f.all, f.byFile[n.File] = n, append(f.all, n), append(f.byFile[n.File], n)
	}
	return f
}

// holds reports whether a position lies in a loop's statement. One with no column counts if its line does.
func (v *Verdict) holds(p Position) bool {
	if p.Column == 0 {
		return p.File == v.File && v.Line <= p.Line && p.Line <= v.end.Line
	}
	return v.key.compare(subjectKey{p, v.key.nth, v.key.kind}) <= 0 && p.compare(v.end) <= 0
}

// innermost returns the loop that a position lies in, or nil.
func (f *forest) innermost(p Position) *node {
	for _, n := range slices.Backward(f.byFile[p.File]) {
		if n.holds(p) {
			return n
		}
	}
	return nil
}

func (v *Verdict) hasThreads() bool {
	return slices.Contains([]finding.Outcome{finding.Parallel, finding.GPU, finding.OpenMP, finding.Inside}, v.Outcome)
}

// A weight says how much of a loop's time is serial: by the clock if that is known, and else by the estimate.
type weight struct{ seconds, cycles float64 }

func (w weight) compare(other weight) int {
	return cmp.Or(cmp.Compare(w.seconds, other.seconds), cmp.Compare(w.cycles, other.cycles))
}

func (n *node) weight(sampled bool) (w weight) {
	if n.Ran != nil {
		w.seconds = n.Ran.Serial
	}
	if !sampled && n.Ran == nil && !n.hasThreads() && !n.Trivial {
		w.cycles = float64(n.Cycles)
	}
	return w
}

// rank numbers the nests that have serial time. The overview may be nil.
func (f *forest) rank(o *Overview) {
	sampled := o != nil && o.Sampled
	weights := map[*node]weight{}
	var visit func(*node)
	visit = func(n *node) {
		own := n.weight(sampled)
		if n.standsBack(sampled) {
			for _, child := range n.children {
				visit(child)
				own.cycles -= float64(child.Cycles)
				own.seconds -= child.weight(sampled).seconds
			}
			if n.Ran != nil {
				n.Ran.Own = max(own.seconds, 0)
			}
		}
		if own = (weight{max(own.seconds, 0), max(own.cycles, 0)}); own != (weight{}) {
			weights[n] = own
		}
	}
	for _, n := range f.all {
		if n.Ran != nil {
			n.Ran.Own = n.Ran.Serial
		}
	}
	for _, n := range f.all {
		if n.parent == nil {
			visit(n)
		}
	}
	ranked := seq.Keep(f.all, func(n *node) bool { return weights[n] != weight{} })
	slices.SortStableFunc(ranked, func(a, b *node) int { return weights[b].compare(weights[a]) })
	for i, n := range ranked {
		if n.Rank = i + 1; n.Ran != nil {
			n.Ran.Gain = o.gain(n.Ran.Own)
		}
	}
}

// standsBack reports whether the loops inside one are the better ones to rank: they have most of its time, and it must
// keep its order, or is short, or has several of them that matter.
func (n *node) standsBack(sampled bool) bool {
	size := func(n *node) float64 {
		if !sampled {
			return float64(n.Cycles)
		} else if n.Ran == nil {
			return 0
		}
		return n.Ran.Serial + n.Ran.Parallel
	}
	var inside float64
	var notable int
	for _, child := range n.children {
		if child.Trivial {
			continue
		}
		if inside += size(child); size(child) >= size(n)/10 {
			notable++
		}
	}
	timedInside := !sampled && n.Ran == nil && slices.ContainsFunc(n.children, func(child *node) bool { return child.Ran != nil })
	return !n.hasThreads() && len(n.children) > 0 && (timedInside || inside >= size(n)/2 && (n.drives || notable > 1 && sampled))
}
