package managed

import (
	"slices"

	"github.com/weft-compiler/weft/ssa"
)

// A patch is a part of an initialiser that depends on where a global has moved to.
type patch struct {
	holder *ssa.Global
	offset int64
	value  ssa.Value
}

// emitStart returns the function that moves the globals. It does so once, as main may recurse.
func (c *globals) emitStart() *ssa.Func {
	start, b := newHelper(c.module, "weft_move_globals")
	done := &ssa.Global{Symbol: ssa.Symbol{Name: "weft_globals_moved", Linkage: "internal"}, Kind: ssa.Variable, ValueType: ssa.I1, Init: ssa.False}
	c.module.AddGlobal(done)
	first, end := start.NewBlock("first"), start.NewBlock("end")
	b.CondBr(b.Load(ssa.I1, done), end, first)
	ssa.AtEnd(end).Ret()
	b.MoveToEnd(first)
	b.Store(ssa.True, done)

	var patches []patch
	storage := map[*ssa.Global]ssa.Value{}
	for _, g := range slices.Clone(c.module.Globals()) {
		if c.changed[g] {
			g.Kind, g.Init = ssa.Variable, c.cutOut(patch{holder: g, value: g.Init}, &patches)
		}
		if c.moved[g] {
			storage[g] = c.relocate(b, g)
		}
	}
	e := expander{c.moved, func(g *ssa.Global) ssa.Value { return storage[g] }}
	for _, p := range patches {
		place := b.GEP(ssa.InBounds, ssa.I8, e.expand(b, p.holder), ssa.ConstInt(ssa.I64, p.offset))
		b.Store(e.expand(b, p.value), place).Align = 1
	}
	b.Br(end)
	return start
}

// cutOut returns the value of part with zeros for whatever it adds to the patches.
func (c *globals) cutOut(part patch, patches *[]patch) ssa.Value {
	if !mentions(part.value, c.moved) {
		return part.value
	}
	whole, ok := part.value.(*ssa.Aggregate)
	if !ok {
		*patches = append(*patches, part)
		return ssa.Zero(part.value.Type())
	}
	rest := &ssa.Aggregate{Typ: whole.Typ}
	for i, elem := range whole.Elems {
		offset := c.module.Layout.FieldOffset(whole.Typ, i)
		rest.Elems = append(rest.Elems, c.cutOut(patch{part.holder, part.offset + offset, elem}, patches))
	}
	return rest
}

// relocate gives g new storage with its initial value, and makes g the pointer to that.
func (c *globals) relocate(b *ssa.Builder, g *ssa.Global) ssa.Value {
	layout := c.module.Layout
	size := ssa.ConstInt(layout.IntPtr(), layout.Size(g.ValueType))
	storage := newVariable(b, size, max(g.Align(), layout.Align(g.ValueType), minAlign))
	if g.Init == ssa.Zero(g.ValueType) || ssa.IsUndef(g.Init) {
		b.CallNamed("llvm.memset.p0."+size.Type().Mangled(), ssa.Void, nil, storage, ssa.Zero(ssa.I8), size, ssa.False)
	} else {
		image := &ssa.Global{Symbol: ssa.Symbol{Name: g.Name + ".initial", Linkage: "private"}, Kind: ssa.Constant, ValueType: g.ValueType,
			Init: g.Init}
		c.module.AddGlobal(image)
		b.CallNamed("llvm.memcpy.p0.p0."+size.Type().Mangled(), ssa.Void, nil, storage, image, size, ssa.False)
	}
	b.Store(storage, g)
	g.ValueType, g.Init, g.Placement, g.Meta = ssa.Ptr, ssa.Zero(ssa.Ptr), nil, throughPointer(g.Meta)
	return storage
}

// throughPointer tells the debugger that the global holds the address of the variable.
func throughPointer(meta ssa.Attachments) ssa.Attachments {
	meta = meta.Only("dbg")
	for i, a := range meta {
		expr := &ssa.Node{Kind: "DIExpression", Fields: []ssa.Field{{Value: ssa.MDWord("DW_OP_deref")}}}
		if old := a.Node.Node("expr"); old != nil {
			expr.Fields = append(expr.Fields, old.Fields...)
		}
		meta[i].Node = a.Node.With("expr", expr)
	}
	return meta
}
