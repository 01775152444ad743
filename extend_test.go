package weft

import (
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/backend/serial"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

type signing struct{}

func (signing) Name() string { return "signing" }

func (signing) Lower(m *ssa.Module) error {
	m.SourceFile = "signed"
	return serial.Target.Lower(m)
}

var marking = transform.Pass{Name: "mark", Func: func(_ *transform.Context, f *ssa.Func) {
	ssa.Before(f.Entry().First()).CallNamed("marked", ssa.Void, nil)
}}

func forgetAdditions(t *testing.T) {
	standard := slices.Clone(pipeline)
	t.Cleanup(func() { pipeline, addedPasses, addedTargets = standard, nil, nil })
}

func TestAdditions(t *testing.T) {
	forgetAdditions(t)
	AddPass(marking, "inline")
	AddTarget(signing{})
	compile := func(disable ...string) string {
		result, err := Compile("f.ll", []byte("define void @f() {\n  ret void\n}"), Options{Optimize: true, Target: "signing", Disable: disable})
		if err != nil {
			t.Fatal(err)
		}
		return string(result.IR)
	}
	if ir := compile(); !strings.Contains(ir, "call void @marked") || !strings.Contains(ir, `"signed"`) {
		t.Errorf("want the work of the pass and of the target, though f has no loop:\n%s", ir)
	}
	if ir := compile("mark"); strings.Contains(ir, "@marked") {
		t.Errorf("the pass ran although it is disabled:\n%s", ir)
	}
}

func TestAdditionsNeedANameAndAPlace(t *testing.T) {
	forgetAdditions(t)
	for want, add := range map[string]func(){
		`no pass "nowhere"`:     func() { AddPass(marking, "nowhere") },
		`"gvn" is not free`:     func() { AddPass(transform.Pass{Name: "gvn", Func: marking.Func}, "inline") },
		"either Func or Module": func() { AddPass(transform.Pass{Name: "empty"}, "inline") },
		`"serial" is not free`:  func() { AddTarget(serial.Target) },
	} {
		func() {
			defer func() {
				if got, _ := recover().(string); !strings.Contains(got, want) {
					t.Errorf("got the panic %q, want %q", got, want)
				}
			}()
			add()
		}()
	}
}

func TestAddedPassGivesAFinding(t *testing.T) {
	forgetAdditions(t)
	AddPass(transform.Pass{Name: "judge", Func: func(c *transform.Context, f *ssa.Func) {
		c.Missed(f, nil, "%v", finding.Of(finding.Loop, finding.Serial, "it is odd").Advise("make it even"))
	}}, "inline")
	result, err := Compile("f.ll", []byte("define void @f() {\n  ret void\n}"), Options{Optimize: true})
	if err != nil || len(result.Remarks) != 1 {
		t.Fatalf("got %+v, %v", result, err)
	}
	if got := result.Remarks[0].Finding; got.Outcome != finding.Serial || got.Advice != "make it even" {
		t.Errorf("got %+v", got)
	}
}
