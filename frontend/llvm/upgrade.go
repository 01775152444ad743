package llvm

// This file brings the IR of LLVM 5 to 14 into a form that LLVM 16 and all later versions read.
// Pointers lose their types while they are parsed; what needs the whole module is done afterwards.

import (
	"maps"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/limit"
	"github.com/weft-compiler/weft/ssa"
)

func (p *parser) upgrade() {
	for _, s := range slices.SortedFunc(maps.Values(p.symbols), func(a, b *symbol) int { return a.pos - b.pos }) {
		if g, ok := s.value.(*ssa.Global); ok {
			requireCurrent(g.Init, s.pos)
		}
	}
	funcs := p.module.Funcs()
	for _, f := range funcs {
		f.Attrs = upgradeAttrs(f.Attrs)
		upgradeSignature(f)
	}
	for _, f := range funcs {
		for in := range f.Instrs() {
			p.upgradeInstr(f, in)
		}
	}
}

func (p *parser) upgradeInstr(f *ssa.Func, in *ssa.Instr) {
	p.expandConstants(f, in)
	if id := in.Meta.Get("llvm.loop"); id != nil {
		dropForeignLocations(id, f)
	}
	switch {
	case in.Op == ssa.OpBitCast && in.Type().Scalar().IsPtr() && in.Arg(0).Type() == in.Type() && in.Arg(0) != ssa.Value(in):
		in.ReplaceWith(in.Arg(0))
	case in.Op == ssa.OpAlloca && in.Align == 0:
		in.Align = p.naturalAlign(in.ElemType)
	case in.Address() != nil && in.Align == 0:
		in.Align = p.naturalAlign(in.AccessType())
	case in.Call != nil:
		in.Call.Attrs = upgradeAttrs(in.Call.Attrs)
		upgradeCall(in)
	}
}

// dropForeignLocations repairs the ID of a loop that LLVM 8 or earlier inlined, which left its
// locations in the callee.
func dropForeignLocations(id *ssa.Node, f *ssa.Func) {
	id.Fields = slices.DeleteFunc(id.Fields, func(field ssa.Field) bool {
		loc, _ := field.Value.(*ssa.Node)
		if loc == nil || loc.Kind != "DILocation" || loc.Get("inlinedAt") != nil {
			return false
		}
		scope := loc.Node("scope")
		for depth := 0; scope != nil && scope.Kind != "DISubprogram" && depth < limit.Nesting; depth++ {
			scope = scope.Node("scope")
		}
		return scope != f.Subprogram()
	})
}

// naturalAlign returns 0 for a type that has none, which the verifier will refuse.
func (p *parser) naturalAlign(t *ssa.Type) int64 {
	if t.Opaque || t.Kind == ssa.OtherKind {
		return 0
	}
	return p.module.Layout.Align(t)
}

// upgradeAttrs takes those of a function or a call.
func upgradeAttrs(attrs ssa.Attrs) ssa.Attrs {
	if effects := memoryEffects(attrs); effects != "" {
		attrs = attrs.Without("readnone", "readonly", "writeonly", "argmemonly", "inaccessiblememonly", "inaccessiblemem_or_argmemonly").
			With(ssa.Attr{Name: "memory", Arg: "(" + effects + ")"})
	}
	const keepFrame, keepNonLeafFrame, nullIsValid = `"no-frame-pointer-elim"`, `"no-frame-pointer-elim-non-leaf"`, `"null-pointer-is-valid"`
	switch {
	case attrs.Value(keepFrame) == "true":
		attrs = attrs.With(ssa.Attr{Name: `"frame-pointer"`, Arg: `="all"`})
	case attrs.Has(keepNonLeafFrame):
		attrs = attrs.With(ssa.Attr{Name: `"frame-pointer"`, Arg: `="non-leaf"`})
	}
	if attrs.Value(nullIsValid) == "true" {
		attrs = attrs.With(ssa.Attr{Name: "null_pointer_is_valid"})
	}
	return attrs.Without(keepFrame, keepNonLeafFrame, nullIsValid)
}

// memoryEffects returns the argument of the memory attribute that stands for older ones, or "".
func memoryEffects(attrs ssa.Attrs) string {
	access := "readwrite"
	switch {
	case attrs.Has("readnone"):
		return "none"
	case attrs.Has("readonly"):
		access = "read"
	case attrs.Has("writeonly"):
		access = "write"
	}
	switch {
	case attrs.Has("argmemonly"):
		return "argmem: " + access
	case attrs.Has("inaccessiblememonly"):
		return "inaccessiblemem: " + access
	case attrs.Has("inaccessiblemem_or_argmemonly"):
		return "argmem: " + access + ", inaccessiblemem: " + access
	case access == "readwrite":
		return ""
	}
	return access
}

// indirectOperands says of each argument of inline assembly whether its constraint has a "*".
func indirectOperands(callee ssa.Value) (indirect []bool) {
	asm, ok := callee.(ssa.Literal)
	if !ok || !strings.HasPrefix(asm.Text, "asm") {
		return nil
	}
	parts := strings.Split(asm.Text, `"`)
	for constraint := range strings.SplitSeq(parts[len(parts)-2], ",") {
		star := strings.HasPrefix(strings.TrimPrefix(constraint, "="), "*")
		if star || strings.IndexAny(constraint, "=~!") != 0 { // results, clobbers and labels take none
			indirect = append(indirect, star)
		}
	}
	return indirect
}

// upgradeNode rewrites the fields of debug information that LLVM has since renamed or dropped.
func upgradeNode(n *ssa.Node) {
	switch n.Kind {
	case "DISubprogram":
		if variables := n.Get("variables"); variables != nil {
			n.Fields = n.With("retainedNodes", variables).Fields
		}
		n.Fields = n.With("variables", nil).Fields
	case "DICompileUnit":
		if n.Get("gnuPubnames") == ssa.MDWord("true") {
			n.Fields = n.With("nameTableKind", ssa.MDWord("GNU")).Fields
		}
		n.Fields = n.With("gnuPubnames", nil).Fields
	case "DIGlobalVariableExpression":
		if n.Get("expr") == nil {
			n.Fields = n.With("expr", &ssa.Node{Kind: "DIExpression"}).Fields
		}
	}
	if flags, ok := n.Get("flags").(ssa.MDWord); ok {
		n.Fields = n.With("flags", upgradeDebugFlags(flags)).Fields
	}
}

var droppedDebugFlags = set("DIFlagTrivial DIFlagMainSubprogram DIFlagBlockByrefStruct DIFlagArgumentNotModified")

// upgradeDebugFlags returns nil if none is left.
func upgradeDebugFlags(flags ssa.MDWord) ssa.Metadata {
	words := strings.Fields(strings.NewReplacer("|", " ", "DIFlagFixedEnum", "DIFlagEnumClass").Replace(string(flags)))
	if words = slices.DeleteFunc(words, func(word string) bool { return droppedDebugFlags[word] }); len(words) == 0 {
		return nil
	}
	return ssa.MDWord(strings.Join(words, " | "))
}
