package hpvm_test

import (
	"strings"
	"testing"

	"github.com/weft-compiler/weft/frontend/hpvm"
	"github.com/weft-compiler/weft/internal/test/irtest"
)

const program = `
declare ptr @__hpvm__launch(i32, ...)
declare void @__hpvm__return(i32, ...)
define internal void @leaf(double %x) {
  call void (i32, ...) @__hpvm__return(i32 1, double %x)
  ret void
}
define void @f(ptr %args) {
  %graph = call ptr (i32, ...) @__hpvm__launch(i32 0, ptr @leaf, ptr %args)
  ret void
}`

func raise(t *testing.T, source string) (string, error) {
	m := irtest.Func(t, source).Module()
	err := hpvm.RaiseCalls(m)
	if err == nil {
		err = hpvm.RaisePorts(m)
	}
	return string(m.Print()), err
}

func TestCallsBecomeIntrinsicsAndOutputs(t *testing.T) {
	ir, err := raise(t, program)
	if err != nil || !strings.Contains(ir, "<{ double }> @leaf(") || !strings.Contains(ir, "@llvm.hpvm.launch(ptr @leaf, ptr %args, i1 false)") {
		t.Errorf("got %v and\n%s", err, ir)
	}
}

func TestMisuse(t *testing.T) {
	for want, edit := range map[string][2]string{
		"that many values":    {"i32 1, double", "i32 2, double"},
		"check its arguments": {"ptr @leaf, ptr %args", "ptr @leaf"},
		"has the wrong type":  {"@leaf, ptr %args", "@leaf, double 1.0"},
		"not a part of HPVM":  {"__launch", "__lunch"},
	} {
		if _, err := raise(t, strings.ReplaceAll(program, edit[0], edit[1])); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %q: got %v, want %q", edit[1], err, want)
		}
	}
}
