package callgraph_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/ssa"
)

var expectation = regexp.MustCompile(`(?m)// (\w+):(.*)$`)

// check compares what the comments of a file say of its symbols with what describe says.
func check(t *testing.T, path string, describe func(*callgraph.Graph, ssa.Value) words) {
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	m := passtest.Read(t, path, passtest.Lower(t, path))
	g := callgraph.Build(m)
	for _, match := range expectation.FindAllStringSubmatch(string(source), -1) {
		if got, want := strings.Join(describe(g, m.Lookup(match[1])), " "), strings.TrimSpace(match[2]); got != want {
			t.Errorf("%s: got %q, want %q", match[1], got, want)
		}
	}
}

type words []string

func (w *words) flag(word string, set bool) {
	if set {
		*w = append(*w, word)
	}
}

func (w *words) access(what string, access callgraph.ModRef) {
	w.flag(what+"="+[]string{"", "r", "w", "rw"}[access], access != 0)
}

func callOf(f *ssa.Func) *ssa.Instr {
	var args []ssa.Value
	for _, p := range f.Params {
		args = append(args, ssa.Undef(p.Type()))
	}
	caller := f.Module().NewFunc("caller", f.Sig)
	return ssa.AtEnd(caller.NewBlock("")).Call(f, args...)
}

func TestEffects(t *testing.T) {
	check(t, "testdata/effects.c", func(g *callgraph.Graph, f ssa.Value) (w words) {
		call := callOf(f.(*ssa.Func))
		e := g.Of(call)
		w.flag("pure", e.Pure())
		for i, access := range e.Args {
			w.access(fmt.Sprint("arg", i), access)
		}
		for _, global := range e.Globals {
			w.access(global.Global.Name, global.Access)
		}
		w.access("other", e.Other)
		w.flag("opaque", e.Opaque)
		w.flag("errno", e.Errno)
		w.flag("ordered", e.Ordered)
		w.flag("floatenv", e.FloatEnv)
		w.flag("allocates", e.Allocates)
		w.flag("threadlocal", e.ThreadLocal)
		w.flag("mayexit", e.MayExit)
		w.flag("mayloop", e.MayLoop)
		for i := range e.Args {
			w.flag(fmt.Sprint("captures", i), g.Captures(call, i))
		}
		w.flag("fresh", g.Fresh(call))
		w.flag("loops", g.HasLoop(call.CalledFunc()))
		return w
	})
}

func TestGlobals(t *testing.T) {
	check(t, "testdata/globals.c", func(g *callgraph.Graph, v ssa.Value) (w words) {
		facts := g.Global(v.(*ssa.Global))
		w.flag("private", facts.Private)
		w.flag("unpassed", facts.Unpassed)
		w.flag("readonly", facts.ReadOnly)
		w.flag("owner", facts.Owner != nil)
		return w
	})
}

func TestShape(t *testing.T) {
	m := passtest.Read(t, "shape.ll", []byte(`
@handler = global ptr @taken
define void @top() {
  call void @leaf()
  call void @leaf()
  ret void
}
define internal void @dead() {
  call void @dead()
  ret void
}
define internal void @leaf() {
  ret void
}
define internal void @taken() {
  ret void
}`))
	g := callgraph.Build(m)
	var got []string
	for _, f := range g.BottomUp() {
		w := words{fmt.Sprintf("%s size=%d calls=%d", f.Name, g.Size(f), g.CallSites(f))}
		w.flag("live", g.Live(f))
		w.flag("recursive", g.Recursive(f))
		got = append(got, strings.Join(w, " "))
	}
	want := "leaf size=1 calls=2 live, top size=5 calls=0 live, dead size=4 calls=1 recursive, taken size=1 calls=0 live"
	if got := strings.Join(got, ", "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestUpdateReachesCallers(t *testing.T) {
	m := passtest.Read(t, "update.ll", []byte(`
define void @top(ptr %p) {
  call void @middle(ptr %p)
  ret void
}
define void @middle(ptr %p) {
  call void @leaf(ptr %p)
  ret void
}
define void @leaf(ptr %p) {
  ret void
}`))
	call, leaf := m.Lookup("top").(*ssa.Func).Entry().First(), m.Lookup("leaf").(*ssa.Func)
	before := callgraph.Build(m).Update()
	ssa.Before(leaf.Entry().First()).Store(ssa.True, leaf.Params[0])
	if !before.Of(call).Pure() || !before.Update().Of(call).Writes() {
		t.Errorf("before the store: %+v; after it: %+v", before.Of(call), before.Update().Of(call))
	}
}
