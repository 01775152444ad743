package transform_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

func TestManagerAsksAboutEverySite(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	picky := transform.Pass{Name: "picky", Func: func(c *transform.Context, f *ssa.Func) {
		if c.Admit(f, nil) == nil {
			c.Applied(f, nil, "picked")
		}
	}}
	banned := transform.Pass{Name: "banned", Module: func(*transform.Context, *ssa.Module) { t.Error("a pass ran that was not admitted") }}
	var asked []string
	manager := &transform.Manager{KeepOnlyGains: true, Admits: func(s transform.Site) bool {
		if s.Func == "" || s.Func == "leaf" {
			asked = append(asked, fmt.Sprint(s.Step, " ", s.Pass, ".", s.Round, " ", s.Func, " ", s.Whole))
		}
		return s.Pass != "banned" && s.Func != "caller" && (s.Whole || s.Func == "leaf")
	}}
	passtest.Apply(t, manager, read(t), picky, banned, picky)
	want := []string{
		"0 picky.1  true", "0 picky.1 leaf true", "0 picky.1 leaf false", "1 banned.0  true",
		"2 picky.2  true", "2 picky.2 leaf true", "2 picky.2 leaf false", "3 restore.0  true", "3 restore.0 leaf true",
	}
	if diff := cmp.Diff(want, asked) + cmp.Diff([]string{"leaf", "leaf"}, remarked(manager)); diff != "" {
		t.Error(diff)
	}
}

func TestFunctionThatIsNotRestoredKeepsItsChanges(t *testing.T) {
	m := read(t)
	admits := func(s transform.Site) bool { return s.Pass != transform.Restore || s.Func != "leaf" }
	passtest.Apply(t, &transform.Manager{KeepOnlyGains: true, Admits: admits}, m, mark)
	if ir := string(m.Print()); strings.Count(ir, "call void @mark.") != 1 || !strings.Contains(ir, "call void @mark.leaf") {
		t.Errorf("want the change to leaf alone:\n%s", ir)
	}
}
