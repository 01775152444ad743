package transform_test

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft-compiler/weft/internal/test/irtest"
	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

const program = `
declare i32 @setjmp(ptr) returns_twice
define void @leaf() {
  ret void
}
define void @looping(i1 %c) {
entry:
  br label %loop
loop:
  call void @leaf()
  br i1 %c, label %loop, label %done
done:
  ret void
}
define void @caller() {
  call void @looping(i1 false)
  ret void
}
define void @unrelated() {
  ret void
}
define void @strict() strictfp {
  ret void
}
define void @jumps() {
  call i32 @setjmp(ptr null)
  ret void
}
`

func read(t *testing.T) *ssa.Module { return passtest.Read(t, "program.ll", []byte(program)) }

// mark makes each function call a declaration of its own, and says so.
var mark = transform.Pass{Name: "mark", Func: func(c *transform.Context, f *ssa.Func) {
	ssa.Before(f.Entry().Terminator()).CallNamed("mark."+f.Name, ssa.Void, nil)
	c.Applied(f, nil, "marked")
	c.Warn("marking")
}}

func remarked(m *transform.Manager) (funcs []string) {
	for _, r := range m.Remarks {
		funcs = append(funcs, r.Func)
	}
	return funcs
}

func TestResultsDoNotDependOnThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var first []byte
	for _, threads := range []int{1, 2, 8, 8, 8} {
		runtime.GOMAXPROCS(threads)
		m, manager := read(t), &transform.Manager{VerifyEach: true}
		passtest.Apply(t, manager, m, mark)
		if diff := cmp.Diff([]string{"leaf", "looping", "caller", "unrelated"}, remarked(manager)); diff != "" {
			t.Errorf("remarks on %d threads:\n%s", threads, diff)
		}
		if len(manager.Warnings) != 1 {
			t.Errorf("got warnings %q, want one", manager.Warnings)
		}
		if first == nil {
			first = m.Print()
		} else if !bytes.Equal(first, m.Print()) {
			t.Errorf("the module differs on %d threads", threads)
		}
	}
}

func TestKeepOnlyGains(t *testing.T) {
	improve := transform.Pass{Name: "improve", Module: func(c *transform.Context, m *ssa.Module) {
		c.Improved(m.Lookup("looping").(*ssa.Func))
	}}
	m, manager := read(t), &transform.Manager{KeepOnlyGains: true}
	passtest.Apply(t, manager, m, mark, improve)
	if diff := cmp.Diff([]string{"leaf", "looping", "caller"}, remarked(manager)); diff != "" {
		t.Errorf("the functions that were visited:\n%s", diff)
	}
	if ir := string(m.Print()); strings.Count(ir, "call void @mark.") != 1 || !strings.Contains(ir, "call void @mark.looping") {
		t.Errorf("want the change to looping alone:\n%s", ir)
	}
	if err := m.Verify(); err != nil {
		t.Error(err)
	}
}

func TestCrashesNameTheirPass(t *testing.T) {
	for want, pass := range map[string]transform.Pass{
		"pass p failed on function leaf: leaf": {Name: "p", Func: func(_ *transform.Context, f *ssa.Func) { panic(f.Name) }},
		"pass p failed: whole":                 {Name: "p", Module: func(*transform.Context, *ssa.Module) { panic("whole") }},
		"pass p failed: it left invalid IR": {Name: "p", Module: func(_ *transform.Context, m *ssa.Module) {
			m.Lookup("leaf").(*ssa.Func).Entry().Terminator().Erase()
		}},
	} {
		manager := &transform.Manager{VerifyEach: true}
		var crash *transform.Crash
		if err := manager.Run(read(t), pass, mark); !errors.As(err, &crash) || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		if len(manager.Remarks) > 0 {
			t.Errorf("%s, and the next pass still ran", want)
		}
	}
}

func TestCallEffectsFollowChanges(t *testing.T) {
	var removable []bool
	ask := transform.Pass{Name: "ask", Module: func(c *transform.Context, m *ssa.Module) {
		for in := range m.Lookup("looping").(*ssa.Func).Instrs() {
			if in.CalledFunc() == m.Lookup("leaf") {
				removable = append(removable, c.Calls.Of(in).Removable())
			}
		}
	}}
	passtest.Apply(t, &transform.Manager{}, read(t), ask, mark, ask)
	if !slices.Equal(removable, []bool{true, false}) {
		t.Errorf("the call is removable before and after its callee gains an effect: %v", removable)
	}
}

func TestDumpsAndTimings(t *testing.T) {
	var dump strings.Builder
	idle := transform.Pass{Name: "idle", Func: func(*transform.Context, *ssa.Func) {}}
	manager := &transform.Manager{PrintBefore: []string{"idle"}, PrintAfter: []string{"all"}, Dump: &dump}
	passtest.Apply(t, manager, read(t), mark, idle)
	var got []string
	for line := range strings.Lines(dump.String()) {
		if strings.HasPrefix(line, "; ***") {
			got = append(got, strings.Trim(line, "; *\n"))
		}
	}
	for _, timing := range manager.Timings {
		got = append(got, fmt.Sprint("timed ", timing.Step))
	}
	if diff := cmp.Diff([]string{"IR after mark", "IR before idle", "IR after idle", "timed mark", "timed idle"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestNoCostModelRestoresOnlyWhatLLVMRounds(t *testing.T) {
	for _, marked := range []bool{false, true} {
		f := irtest.Func(t, "define void @f(ptr %p) {\n  %unused = load i8, ptr %p\n  store i8 0, ptr %p\n  ret void\n}")
		cleanUp := transform.Pass{Name: "clean-up", Func: func(_ *transform.Context, f *ssa.Func) {
			load := irtest.Instr(f, "unused")
			if marked {
				load.Next().SetFoldable(ssa.Foldable{Operation: "pow"})
			}
			load.Erase()
		}}
		passtest.Apply(t, &transform.Manager{KeepOnlyGains: true, NoCostModel: true}, f.Module(), cleanUp)
		if restored := f.Entry().First().Op == ssa.OpLoad; restored != marked {
			t.Errorf("marked: %t, restored: %t", marked, restored)
		}
	}
}
