package dataflow

// This file copies the code of one function into another. Unlike the inliner it may not decline, and
// it may be asked for only some of the blocks.

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/dataflow"
	"github.com/weft-compiler/weft/ssa"
)

// A copier copies code of a function to the end of a builder's block, as if it were inlined there.
type copier struct {
	*ssa.Cloner
	b         *ssa.Builder
	inlinedAt *ssa.Node // nil without debug information
	nodes     map[*ssa.Node]*ssa.Node
}

func newCopier(b *ssa.Builder, from *ssa.Func, args []ssa.Value) *copier {
	c := &copier{Cloner: ssa.NewCloner(), b: b, nodes: map[*ssa.Node]*ssa.Node{}}
	if b.Loc != nil {
		c.inlinedAt = &ssa.Node{Kind: b.Loc.Kind, Distinct: true, Fields: b.Loc.Fields}
	}
	for i, p := range from.Params {
		c.Values[p] = args[i]
	}
	c.Node = c.relocate
	inherit(b.Func(), from)
	return c
}

// relocate says of each location where it was inlined, and gives loops and assignments new identities.
func (c *copier) relocate(n *ssa.Node) *ssa.Node {
	out, known := c.nodes[n]
	switch {
	case known:
		return out
	case n == nil:
		return c.inlinedAt
	case n.Kind == "DILocation" && c.inlinedAt != nil:
		out = n.With("inlinedAt", c.relocate(n.Node("inlinedAt")))
	case n.Kind == "DILocation":
	case n.Kind == "DIAssignID":
		out = &ssa.Node{Kind: n.Kind, Distinct: true}
	case n.At(0) == ssa.Metadata(n):
		var properties []ssa.Metadata
		for _, field := range n.Fields[1:] {
			if loc, ok := field.Value.(*ssa.Node); !ok || loc.Kind != "DILocation" {
				properties = append(properties, field.Value)
			} else if c.inlinedAt != nil {
				properties = append(properties, c.relocate(loc))
			}
		}
		out = ssa.SelfTuple(properties...)
	default:
		out = n
	}
	c.nodes[n] = out
	return out
}

// copyBlocks returns the copies, without what they said of blocks and values that were left behind.
func (c *copier) copyBlocks(blocks []*ssa.Block) []*ssa.Block {
	copies := c.CloneBlocks(blocks, c.b.Func(), c.b.Block())
	for _, b := range copies {
		for in := range b.Instrs() {
			c.settle(in)
		}
	}
	return copies
}

func (c *copier) settle(in *ssa.Instr) {
	foreign := func(v ssa.Value) bool {
		def, ok := v.(*ssa.Instr)
		return ok && (def.Block() == nil || def.Block().Func() != c.b.Func())
	}
	for _, record := range slices.Clone(in.Debug()) {
		if c.inlinedAt == nil || slices.ContainsFunc(record.Values(), foreign) {
			record.Erase()
		}
	}
	in.Meta = in.Meta.Without("alias.scope", "noalias") // they held for one call
	switch {
	case in.Op == ssa.OpPhi:
		for i, pred := range slices.Backward(slices.Clone(in.Incoming())) {
			if pred.Func() != c.b.Func() {
				in.RemoveIncoming(i)
			}
		}
	case in.Op == ssa.OpResume: // a node may not throw
		callRuntime(ssa.Before(in), "abort", ssa.Void)
		in.Block().SetTerminator(c.b.Func().NewInstr(ssa.OpUnreachable, ssa.Void))
	case in.Calls("llvm.experimental.noalias.scope.decl"):
		in.Erase()
	case in.Call != nil:
		if in.Call.Tail = ""; in.Loc == nil {
			in.Loc = c.b.Loc
		}
	}
}

// expression copies the Arithmetic that computes v, down to the values that are mapped.
func (c *copier) expression(v ssa.Value) ssa.Value {
	if in, ok := v.(*ssa.Instr); ok && c.Values[v] == nil {
		for _, arg := range in.Args() {
			c.expression(arg)
		}
		c.b.Insert(c.CloneInstr(in, c.b.Func()))
	}
	return c.Value(v)
}

// inline emits the body of f, with its variables in frame. It returns the result, and the new blocks.
func inline(b *ssa.Builder, frame *ssa.Block, f *ssa.Func, args []ssa.Value) (ssa.Value, []*ssa.Block) {
	c, after := newCopier(b, f, args), b.NewBlock("")
	blocks := c.copyBlocks(f.ReversePostorder())
	b.Br(blocks[0])
	b.MoveToEnd(after)
	for in := range f.Entry().Instrs() {
		if dataflow.IsVariable(in) {
			c.Value(in).(*ssa.Instr).MoveBefore(frame.First())
		}
	}
	returns := slices.DeleteFunc(slices.Clone(blocks), func(b *ssa.Block) bool { return b.Terminator().Op != ssa.OpRet })
	result := ssa.Poison(f.Sig.Elem)
	switch {
	case f.Sig.Elem == ssa.Void:
	case len(returns) == 1:
		result = returns[0].Terminator().Arg(0)
	case len(returns) > 1:
		phi := b.Phi(f.Sig.Elem)
		for _, block := range returns {
			phi.AddIncoming(block.Terminator().Arg(0), block)
		}
		result = phi
	}
	for _, block := range returns {
		branchTo(block, after)
	}
	return result, blocks
}

// inlineCall replaces a call or an invoke in a node.
func inlineCall(call *ssa.Instr) {
	f, callee, args := call.Block().Func(), call.CalledFunc(), slices.Clone(call.CallArgs())
	b, rest := cutBefore(call)
	if f.Entry().First() == nil { // variables need an instruction to go before
		next := b.NewBlock("")
		b.Br(next)
		b.MoveToEnd(next)
	}
	for i, p := range callee.Params {
		if byval, ok := p.Attrs.Get("byval"); ok {
			own := ssa.Before(f.Entry().First()).Alloca(byval.Type)
			own.Align = max(own.Align, p.Attrs.Int("align"))
			copyMemory(b, own, args[i], byval.Type)
			args[i] = own
		}
	}
	result, _ := inline(b, f.Entry(), callee, args)
	b.Br(rest)
	if call.Op == ssa.OpInvoke {
		call.ReplaceUses(result)
		rest.FoldTerminator(call.Targets()[0])
	} else {
		call.ReplaceWith(result)
	}
}

// output returns member i of what a node function returned.
func output(b *ssa.Builder, result ssa.Value, i int) ssa.Value {
	if v := dataflow.Member(result, i); v != nil {
		return v
	}
	returns, ok := result.(*ssa.Instr)
	if !ok || returns.Op != ssa.OpPhi || slices.ContainsFunc(returns.Args(), func(v ssa.Value) bool { return dataflow.Member(v, i) == nil }) {
		return b.ExtractValue(result, int64(i))
	}
	phi := ssa.Before(returns).Phi(result.Type().Fields[i])
	for j, v := range returns.Args() {
		phi.AddIncoming(dataflow.Member(v, i), returns.Incoming()[j])
	}
	return phi
}

// pack returns a struct of values.
func pack(b *ssa.Builder, t *ssa.Type, values []ssa.Value) ssa.Value {
	result := ssa.Undef(t)
	for i, v := range values {
		insert := b.Emit(ssa.OpInsertValue, t, result, v)
		insert.Indices, result = []int64{int64(i)}, insert
	}
	return result
}

// inherit gives f what the code of callee needs of its function.
func inherit(f, callee *ssa.Func) {
	const features = `"target-features"`
	if f.Personality == nil {
		f.Personality = callee.Personality
	}
	if strict, ok := callee.Attrs.Get("strictfp"); ok {
		f.Attrs = f.Attrs.With(strict)
	}
	if own, needed := f.Attrs.Value(features), callee.Attrs.Value(features); !strings.Contains(own, needed) {
		all := strings.FieldsFunc(own+","+needed, func(r rune) bool { return r == ',' })
		f.Attrs = f.Attrs.With(ssa.Attr{Name: features, Arg: `="` + strings.Join(all, ",") + `"`})
	}
	const width = `"min-legal-vector-width"`
	if !callee.Attrs.Has(width) || callee.Attrs.Int(width) > f.Attrs.Int(width) {
		f.Attrs = f.Attrs.Without(width)
	}
	if !callee.Attrs.Has("mustprogress") {
		f.Attrs = f.Attrs.Without("mustprogress")
	}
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
	code := b.NewBlock("")
	b.Br(code)
	b.MoveToEnd(code)
	return b
}

// withoutEffects suits attributes to a function that runs nodes. It may do anything but throw.
func withoutEffects(attrs ssa.Attrs) ssa.Attrs {
	return attrs.Without("memory", "nosync", "nofree", "norecurse", "willreturn", "noreturn", "speculatable").With(ssa.Attr{Name: "nounwind"})
}
