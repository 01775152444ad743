package task_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/test/irtest"
)

const parallelLoop = `
declare token @llvm.syncregion.start()
define void @f(i64 %n, i1 %c) {
entry:
  %r = call token @llvm.syncregion.start()
  br label %header
header:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  detach within %r, label %body, label %latch
body:
  %inner = call token @llvm.syncregion.start()
  %use = add i64 %i, 1
  detach within %inner, label %child, label %rest
child:
  br i1 %c, label %abort, label %done
abort:
  unreachable
done:
  reattach within %inner, label %rest
rest:
  sync within %inner, label %joined
joined:
  reattach within %r, label %latch
latch:
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %header, label %exit, !llvm.loop !0
exit:
  sync within %r, label %after
after:
  ret void
}
!0 = distinct !{!0, !{!"tapir.loop.grainsize", i32 8}}`

func TestTree(t *testing.T) {
	f := irtest.Func(t, parallelLoop)
	tree := task.Of(f)
	body := tree.Root.Children[0]
	child := body.Children[0]
	if got := fmt.Sprint(body.Blocks, child.Blocks); got != "[%body %child %abort %done %rest %joined] [%child %abort %done]" {
		t.Errorf("the blocks are %s", got)
	}
	for name, want := range map[string]*task.Task{"header": tree.Root, "latch": tree.Root, "rest": body, "abort": child} {
		if tree.Innermost(irtest.Block(f, name)) != want {
			t.Errorf("%%%s is in the wrong task", name)
		}
	}
	if !tree.Root.Encloses(child) || child.Encloses(body) || body.Encloses(nil) {
		t.Error("Encloses is wrong")
	}
	if tree.Root.Loop() != nil || child.Loop() != nil {
		t.Error("a task that is no loop's body has a loop")
	}
}

func TestCanonicalLoop(t *testing.T) {
	f := irtest.Func(t, parallelLoop)
	l := task.Of(f).Root.Children[0].Loop()
	if l == nil {
		t.Fatal("the loop was not recognised")
	}
	got := fmt.Sprintln(l.Preheader, l.Header, l.Latch, l.Exit, f.Spell(l.Index), f.Spell(l.Count), l.Grain)
	if got != "%entry %header %latch %exit %i %n 8\n" {
		t.Errorf("the loop is %s", got)
	}
}

func TestOtherLoopsAreNotCanonical(t *testing.T) {
	for _, edit := range [][2]string{
		{"[ 0, %entry ]", "[ 1, %entry ]"},
		{"nuw i64 %i, 1", "nuw i64 %i, 2"},
		{"icmp ult", "icmp ule"},
		{"%next, %n", "%next, %i"},
		{"label %header, label %exit", "label %exit, label %header"},
		{"latch:", "latch:\n store i8 0, ptr null"},
		{"exit:", "exit:\n store i8 0, ptr null"},
		{"after:", "after:\n store i64 %i, ptr null"},
		{"after:", "after:\n store i64 %next, ptr null"},
		{"after:", "after:\n detach within %r, label %t, label %k\nt:\n reattach within %r, label %k\nk:"},
	} {
		f := irtest.Func(t, strings.Replace(parallelLoop, edit[0], edit[1], 1))
		if task.Of(f).Root.Children[0].Loop() != nil {
			t.Errorf("the loop is canonical with %q", edit[1])
		}
	}
}

func TestShadows(t *testing.T) {
	for source, want := range map[string][]string{
		parallelLoop: {"latch header exit body child rest abort done joined; 1 false", "rest; 1 false"},
		strings.Replace(parallelLoop, "sync within %inner,", "br", 1): {"latch header exit body child rest abort done joined; 1 false",
			"rest joined; 0 true"},
	} {
		var got []string
		for spawned := range task.Of(irtest.Func(t, source)).All() {
			var names []string
			shadow := spawned.Shadow()
			for _, b := range shadow.Blocks {
				names = append(names, b.Name)
			}
			got = append(got, fmt.Sprint(strings.Join(names, " "), "; ", len(shadow.Syncs), " ", shadow.Open))
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
