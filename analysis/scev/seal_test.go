package scev_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/ssa"
)

// threeLoads returns the scope of a loop, and three loads in it that it may presume invariant.
func threeLoads(t *testing.T) (*scev.Scope, []*ssa.Instr) {
	m := passtest.Read(t, "test.ll", []byte(`
@g = global [3 x i64] zeroinitializer, align 8
define void @f(ptr %out) {
entry:
  br label %loop
loop:
  %a = load i64, ptr @g, align 8
  %b = load i64, ptr getelementptr (i64, ptr @g, i64 1), align 8
  %c = load i64, ptr getelementptr (i64, ptr @g, i64 2), align 8
  store i64 %a, ptr %out
  %more = icmp slt i64 %b, %c
  br i1 %more, label %loop, label %done
done:
  ret void
}`))
	f := m.Lookup("f").(*ssa.Func)
	l := loops.Of(f).Roots[0]
	return scev.New(l.Blocks, alias.Of(f, callgraph.Build(m))), slices.Collect(l.Instrs())[:3]
}

func TestSealChecksAllThatIsPresumed(t *testing.T) {
	s, loads := threeLoads(t)
	s.IsInvariant(loads[1])
	var checked []*ssa.Instr
	err := s.Seal(func(load *ssa.Instr) error {
		checked = append(checked, load)
		s.IsInvariant(loads[0]) // a check may presume more
		return nil
	})
	if err != nil || !slices.Equal(checked, []*ssa.Instr{loads[1], loads[0]}) {
		t.Fatalf("checked %v, with error %v", checked, err)
	}
	if !s.Sealed() || !s.IsInvariant(loads[0]) || s.IsInvariant(loads[2]) {
		t.Error("a sealed scope must keep what was checked, and presume no more")
	}
}

func TestFailedCheckLeavesScopeUnsealed(t *testing.T) {
	s, loads := threeLoads(t)
	s.IsInvariant(loads[0])
	overwritten := errors.New("overwritten")
	if err := s.Seal(func(*ssa.Instr) error { return overwritten }); !errors.Is(err, overwritten) || s.Sealed() {
		t.Errorf("got error %v, sealed %v", err, s.Sealed())
	}
}

func TestCachedScopeTakesNoPresumptions(t *testing.T) {
	own, loads := threeLoads(t)
	l := own.Loops()[0]
	shared := scev.Of(l, own.Alias)
	if !own.IsInvariant(loads[0]) || shared.IsInvariant(loads[0]) || !shared.Sealed() {
		t.Error("only a client's own scope may presume a load invariant")
	}
	if scev.Of(l, own.Alias) != shared {
		t.Error("the scope of an unchanged function is not cached")
	}
	if loads[0].Erase(); scev.Of(l, own.Alias) == shared {
		t.Error("the scope outlives a change")
	}
}
