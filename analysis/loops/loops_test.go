package loops_test

import (
	"slices"
	"testing"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/test/irtest"
	"github.com/weft-compiler/weft/ssa"
)

// naturalLoop follows the definition: the blocks below header that lead back to it from there.
func naturalLoop(header *ssa.Block) (blocks []*ssa.Block) {
	tree := dom.Of(header.Func())
	below := func(b *ssa.Block) bool { return tree.Dominates(header, b) }
	for _, b := range header.Func().ReversePostorder() {
		if below(b) && slices.ContainsFunc(b.Succs(), func(s *ssa.Block) bool { return irtest.Reach(s, below)[header] }) {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// irreducible reports whether a cycle is left among blocks once the back edges are gone.
func irreducible(blocks []*ssa.Block) bool {
	tree := dom.Of(blocks[0].Func())
	for left := slices.Clone(blocks); len(left) > 0; {
		sink := slices.IndexFunc(left, func(b *ssa.Block) bool {
			return !slices.ContainsFunc(b.Succs(), func(s *ssa.Block) bool { return slices.Contains(left, s) && !tree.Dominates(s, b) })
		})
		if sink < 0 {
			return true
		}
		left = slices.Delete(left, sink, sink+1)
	}
	return false
}

func TestAgainstTheDefinition(t *testing.T) {
	var nested, irreducibles int
	for seed := range uint64(2000) {
		f := irtest.RandomCFG(seed)
		byHeader := map[*ssa.Block]*loops.Loop{}
		for l := range loops.Of(f).All() {
			byHeader[l.Header] = l
		}
		for _, header := range f.ReversePostorder() {
			l, want := byHeader[header], naturalLoop(header)
			if l == nil && want == nil {
				continue
			}
			if l == nil || !slices.Equal(l.Blocks, want) || l.Irreducible != irreducible(want) {
				t.Fatalf("the loop at %s is %+v, want blocks %v, in\n%s", header, l, want, f.Print())
			}
			checkNesting(t, l, byHeader)
			if nested += len(l.Children); l.Irreducible {
				irreducibles++
			}
		}
	}
	if nested < 100 || irreducibles < 100 {
		t.Errorf("only %d nested and %d irreducible loops were checked", nested, irreducibles)
	}
}

func checkNesting(t *testing.T, l *loops.Loop, all map[*ssa.Block]*loops.Loop) {
	t.Helper()
	f, depth := l.Header.Func(), 0
	for b := range f.Blocks() {
		if l.Contains(b) != slices.Contains(l.Blocks, b) {
			t.Fatalf("Contains(%s) is wrong for the loop at %s in\n%s", b, l.Header, f.Print())
		}
		if outer := all[b]; outer != nil && slices.Contains(outer.Blocks, l.Header) {
			depth++
		}
	}
	if l.Depth != depth {
		t.Fatalf("the loop at %s has depth %d, want %d, in\n%s", l.Header, l.Depth, depth, f.Print())
	}
}

func TestParts(t *testing.T) {
	f := irtest.Func(t, `
define void @f(i1 %c) {
entry:
  br label %outer
outer:
  br i1 %c, label %inner, label %exit
inner:
  br i1 %c, label %inner, label %again
again:
  br i1 %c, label %inner, label %outer, !llvm.loop !0
exit:
  ret void
}
!0 = distinct !{!0, !{!"llvm.loop.mustprogress"}}`)
	block := func(name string) *ssa.Block { return irtest.Block(f, name) }
	outer, inner := loops.Of(f).Innermost(block("outer")), loops.Of(f).Innermost(block("again"))
	if outer.Preheader() != f.Entry() || outer.Latch() != block("again") || inner.Parent != outer {
		t.Errorf("the outer loop has preheader %v and latch %v", outer.Preheader(), outer.Latch())
	}
	if inner.Preheader() != nil || inner.Latch() != nil {
		t.Errorf("the inner loop has preheader %v and latch %v", inner.Preheader(), inner.Latch())
	}
	if want := []loops.Edge{{From: block("outer"), To: block("exit")}}; !slices.Equal(outer.Exits(), want) {
		t.Errorf("the exits are %v", outer.Exits())
	}
	if outer.Property("llvm.loop.mustprogress") == nil || outer.Property("llvm.loop.unroll.disable") != nil {
		t.Error("the properties are wrong")
	}
}
