package dataflow_test

import (
	"strings"
	"testing"

	"github.com/weft-compiler/weft/analysis/dataflow"
	"github.com/weft-compiler/weft/internal/test/irtest"
)

const graph = `
declare ptr @llvm.hpvm.launch(ptr, ptr, i1)
declare ptr @llvm.hpvm.createNode1D(ptr, i64)
declare ptr @llvm.hpvm.createEdge(ptr, ptr, i1, i32, i32, i1)
declare void @llvm.hpvm.bind.input(ptr, i32, i32, i1)
declare ptr @llvm.hpvm.getNode()
declare i64 @llvm.hpvm.getNodeInstanceID.x(ptr)

define internal <{ i64 }> @first() {
  %self = call ptr @llvm.hpvm.getNode()
  %i = call i64 @llvm.hpvm.getNodeInstanceID.x(ptr %self)
  %out = insertvalue <{ i64 }> undef, i64 %i, 0
  ret <{ i64 }> %out
}

define internal void @second(i64 %i, ptr %a) {
  %p = getelementptr i64, ptr %a, i64 %i
  store i64 %i, ptr %p
  ret void
}

define internal void @root(ptr %a, i64 %n) {
  %second = call ptr @llvm.hpvm.createNode1D(ptr @second, i64 %n)
  %first = call ptr @llvm.hpvm.createNode1D(ptr @first, i64 %n)
  %edge = call ptr @llvm.hpvm.createEdge(ptr %first, ptr %second, i1 false, i32 0, i32 0, i1 false)
  call void @llvm.hpvm.bind.input(ptr %second, i32 0, i32 1, i1 false)
  ret void
}

define void @f(ptr %args) {
  %graph = call ptr @llvm.hpvm.launch(ptr @root, ptr %args, i1 false)
  ret void
}
`

func TestChildrenFollowThoseThatFeedThem(t *testing.T) {
	graphs, err := dataflow.Verify(irtest.Func(t, graph).Module())
	if err != nil {
		t.Fatal(err)
	}
	children := graphs.Launches[0].Root.Children
	if first, second := children[0], children[1]; first.Name != "first" || !first.Feeds(second) || !second.Inputs[0].OneToOne {
		t.Errorf("the children are %+v and %+v", first, second)
	}
}

func TestFaults(t *testing.T) {
	for want, edit := range map[string][2]string{
		"unequal grids":   {"@first, i64 %n", "@first, i64 3"},
		"has no input 2":  {"i32 0, i32 1, i1", "i32 0, i32 2, i1"},
		"bound twice":     {"i32 0, i32 1, i1", "i32 1, i32 0, i1"},
		"has type":        {"i32 0, i32 1, i1", "i32 1, i32 1, i1"},
		"contains itself": {"ptr @first, i64", "ptr @root, i64"},
	} {
		_, err := dataflow.Verify(irtest.Func(t, strings.Replace(graph, edit[0], edit[1], 1)).Module())
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %q: got %v, want %q", edit[1], err, want)
		}
	}
}
