package region_test

import (
	"slices"
	"testing"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/region"
	"github.com/weft-compiler/weft/internal/test/irtest"
	"github.com/weft-compiler/weft/ssa"
)

// byDefinition returns the blocks of the region from entry to exit in reverse postorder, or nil if
// that is no region: it must be entered only at entry, end at exit, and hold entry's own loop whole.
func byDefinition(entry, exit *ssa.Block) []*ssa.Block {
	f := entry.Func()
	inside := irtest.Reach(entry, func(b *ssa.Block) bool { return b != exit })
	blocks := slices.DeleteFunc(slices.Clone(f.ReversePostorder()), func(b *ssa.Block) bool { return !inside[b] })
	l := loops.Of(f).Innermost(entry)
	if entry == exit || !dom.PostOf(f).Dominates(exit, entry) || l != nil && l.Header == entry && l.Contains(exit) {
		return nil
	}
	for _, b := range blocks {
		if b != entry && (b == f.Entry() || slices.ContainsFunc(b.Preds(), func(p *ssa.Block) bool { return !inside[p] })) {
			return nil
		}
	}
	return blocks
}

// smallestAt tries every exit for a region at entry that lies within parent.
func smallestAt(entry *ssa.Block, parent *region.Region) []*ssa.Block {
	var best []*ssa.Block
	for _, exit := range entry.Func().ReversePostorder() {
		blocks := byDefinition(entry, exit)
		within := !slices.ContainsFunc(blocks, func(b *ssa.Block) bool { return !slices.Contains(parent.Blocks, b) })
		if blocks != nil && within && (best == nil || len(blocks) < len(best)) {
			best = blocks
		}
	}
	return best
}

type tally struct{ regions, loops int }

func (n *tally) check(t *testing.T, parent *region.Region) {
	f := parent.Entry().Func()
	children, covered := parent.Children(), map[*ssa.Block]bool{parent.Entry(): parent.Exit != nil}
	for _, b := range parent.Blocks {
		want := smallestAt(b, parent)
		if covered[b] || want == nil {
			continue
		}
		if len(children) == 0 || !slices.Equal(children[0].Blocks, want) || !slices.Equal(byDefinition(b, children[0].Exit), want) {
			t.Fatalf("want the region %v in\n%s", want, f.Print())
		}
		if l := loops.Of(f).Innermost(b); (l != nil && l.Header == b) != (children[0].Loop != nil) {
			t.Fatalf("the region at %s has the wrong loop in\n%s", b, f.Print())
		}
		for _, inside := range want {
			if covered[inside] {
				t.Fatalf("%s is in two regions in\n%s", inside, f.Print())
			}
			covered[inside] = true
		}
		if n.regions++; children[0].Loop != nil {
			n.loops++
		}
		n.check(t, children[0])
		children = children[1:]
	}
	if len(children) > 0 {
		t.Fatalf("%v is no region in\n%s", children[0].Blocks, f.Print())
	}
}

func TestAgainstTheDefinition(t *testing.T) {
	var n tally
	for seed := range uint64(2000) {
		n.check(t, region.Of(irtest.RandomCFG(seed)))
	}
	if t.Logf("checked %+v", n); min(n.regions, n.loops) < 100 {
		t.Error("that is too few")
	}
}
