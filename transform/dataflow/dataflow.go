// Package dataflow turns HPVM's dataflow graphs into fork-join IR, which every target serves.
// The passes run in the order Prepare, Fuse, Lower, Clear, on graphs that have been verified after
// the first.
package dataflow

import (
	"strings"

	"github.com/weft-compiler/weft/analysis/dataflow"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/promote"
)

// mustFind returns graphs that are known to be valid.
func mustFind(m *ssa.Module) *dataflow.Graphs {
	graphs, err := dataflow.Find(m)
	if err != nil {
		panic(err)
	}
	return graphs
}

// promoteVariables applies at every level, to optnone functions too: the passes here need values.
func promoteVariables(f *ssa.Func) { promote.Pass.Func(&transform.Context{}, f) }

func copyMemory(b *ssa.Builder, to, from ssa.Value, t *ssa.Type) {
	code.CallRuntime(b, "llvm.memcpy.p0.p0.i64", ssa.Void, to, from, ssa.ConstInt(ssa.I64, b.Func().Module().Layout.Size(t)), ssa.False)
}

func params(f *ssa.Func) []ssa.Value {
	return seq.Map(f.Params, func(p *ssa.Param) ssa.Value { return p })
}

// newFunc adds a local function that is compiled as like is, and returns a builder for its code. Its
// entry is a block apart, for variables.
func newFunc(like *ssa.Func, name, suffix string, sig *ssa.Type) *ssa.Builder {
	f := like.Module().NewFunc(like.Name+suffix, sig)
	f.Linkage, f.Attrs = "internal", withoutEffects(like.Attrs)
	like.Module().AddFunc(f)
	b := ssa.AtEnd(f.NewBlock(""))
	if model := like.Subprogram(); model != nil {
		own := model.With("name", ssa.MDString(name)).With("scope", model.Get("file")).With("flags", ssa.MDWord("DIFlagArtificial"))
		for _, field := range []string{"linkageName", "declaration", "retainedNodes", "templateParams"} {
			own = own.With(field, nil)
		}
		f.Meta, b.Loc = f.Meta.With("dbg", own), ssa.NewLocation(model.Int("line"), 0, own, nil)
	}
	body := b.NewBlock("")
	b.Br(body)
	b.MoveToEnd(body)
	return b
}

// withoutEffects suits attributes to a function that runs nodes. It may do anything but throw.
func withoutEffects(attrs ssa.Attrs) ssa.Attrs {
	return attrs.Without("memory", "nosync", "nofree", "norecurse", "willreturn", "noreturn", "speculatable").With(ssa.Attr{Name: "nounwind"})
}

// adopt lets f hold code for which the inliner would decline.
func adopt(f, callee *ssa.Func) {
	const features = `"target-features"`
	if strict, ok := callee.Attrs.Get("strictfp"); ok {
		f.Attrs = f.Attrs.With(strict)
	}
	if own, needed := f.Attrs.Value(features), callee.Attrs.Value(features); !strings.Contains(own, needed) {
		all := strings.FieldsFunc(own+","+needed, func(r rune) bool { return r == ',' })
		f.Attrs = f.Attrs.With(ssa.Attr{Name: features, Arg: `="` + strings.Join(all, ",") + `"`})
	}
}
