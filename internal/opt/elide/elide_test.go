package elide_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/opt/elide"
	"github.com/weft-compiler/weft/internal/test/irtest"
)

// parallel returns a parallel loop with the index %name.
func parallel(name, body string) string {
	return strings.NewReplacer("I", name, "BODY", body).Replace(`br label %I.before
I.before:
  %I.region = call token @llvm.syncregion.start()
  br label %I.head
I.head:
  %I = phi i64 [ 0, %I.before ], [ %I.next, %I.latch ]
  detach within %I.region, label %I.task, label %I.latch
I.task:
  BODY
  reattach within %I.region, label %I.latch
I.latch:
  %I.next = add i64 %I, 1
  %I.more = icmp ult i64 %I.next, 9
  br i1 %I.more, label %I.head, label %I.exit
I.exit:
  sync within %I.region, label %I.done
I.done:
`)
}

func TestInnerLeavesSpawnsAndTheLoopsAroundThem(t *testing.T) {
	const spawn = `%region = call token @llvm.syncregion.start()
  detach within %region, label %spawned, label %rest
spawned:
  reattach within %region, label %rest
rest:`
	nest := parallel("i", parallel("j", parallel("k", "%v = alloca i32"))+parallel("l", spawn))
	f := irtest.Func(t, "declare token @llvm.syncregion.start()\ndefine void @f() {\n"+nest+"ret void\n}")
	elide.Inner(irtest.Block(f, "i.task"))
	if err := f.Verify(); err != nil {
		t.Fatal(err)
	}
	var left []string
	for spawned := range task.Of(f).All() {
		left = append(left, spawned.Entry.Name)
	}
	if want := []string{"i.task", "l.task", "spawned"}; !slices.Equal(left, want) {
		t.Errorf("the tasks %v are left, want %v", left, want)
	}
	if at := irtest.Instr(f, "v").Block().Name; at != "i.task" {
		t.Errorf("the variable of an elided task is in %s, not in the frame of the task around it", at)
	}
}
