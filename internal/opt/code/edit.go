package code

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// CutBefore moves at and what follows it to a new block, rest. It returns a builder for the end of the
// old block, which is left without a terminator.
func CutBefore(at *ssa.Instr) (b *ssa.Builder, rest *ssa.Block) {
	b = ssa.AtEnd(at.Block())
	b.Loc, rest = at.Loc, ssa.SplitBefore(at)
	b.Block().Terminator().Erase()
	return b, rest
}

// BranchTo makes a block go to target instead. Phis are left to the caller.
func BranchTo(b, target *ssa.Block) {
	branch := b.Func().NewInstr(ssa.OpBr, ssa.Void)
	branch.Loc = b.Terminator().Loc
	branch.AddTarget(target)
	b.SetTerminator(branch)
}

// InsertValue returns a struct or an array with v as its member i.
func InsertValue(b *ssa.Builder, aggregate, v ssa.Value, i int) ssa.Value {
	in := b.Emit(ssa.OpInsertValue, aggregate.Type(), aggregate, v)
	in.Indices = []int64{int64(i)}
	return in
}

// Expect tells LLVM that a conditional branch nearly always goes to its target i.
func Expect(branch *ssa.Instr, i int) {
	const likely, unlikely = 2000, 1 // as LLVM has them
	weight := func(n int64) ssa.Metadata { return ssa.MDValue{Value: ssa.ConstInt(ssa.I32, n)} }
	weights := []ssa.Metadata{weight(unlikely), weight(unlikely)}
	weights[i] = weight(likely)
	branch.Meta = branch.Meta.With("prof", ssa.NewProperty("branch_weights", weights...))
}

// DecidedTarget returns where a conditional branch or a switch goes if valueOf gives a constant for its
// operand, and else nil.
func DecidedTarget(term *ssa.Instr, valueOf func(ssa.Value) ssa.Value) *ssa.Block {
	if term.Op != ssa.OpCondBr && term.Op != ssa.OpSwitch {
		return nil
	}
	c, ok := valueOf(term.Arg(0)).(ssa.Int)
	switch {
	case !ok:
		return nil
	case term.Op == ssa.OpSwitch:
		return term.Targets()[1+slices.Index(term.Args()[1:], ssa.Value(c))]
	case c == ssa.True:
		return term.Targets()[0]
	}
	return term.Targets()[1]
}

// PinContraction replaces an llvm.fmuladd by an fma, or by a multiply and an add.
func PinContraction(in *ssa.Instr, fused bool) {
	b := ssa.Before(in)
	var result *ssa.Instr
	if fused {
		result = b.Math("llvm.fma", in.CallArgs()...)
	} else {
		result = b.Binary(ssa.OpFAdd, 0, b.Binary(ssa.OpFMul, in.Flags, in.Arg(0), in.Arg(1)), in.Arg(2))
	}
	result.Flags = in.Flags
	in.ReplaceWith(result)
}

// CommonTag returns a TBAA tag for an access that stands for two others, or nil. Members of one type have that in common.
func CommonTag(x, y *ssa.Node) *ssa.Node {
	switch scalar := x.At(1); {
	case x == y:
		return x
	case scalar != nil && scalar == y.At(1) && x.At(3) == nil:
		return ssa.Tuple(scalar, scalar, ssa.MDValue{Value: ssa.Zero(ssa.I64)})
	}
	return nil
}

// Unshare leads the edges from own to copies of the shared blocks, which it puts after the last of own. All
// that those lead to must be shared too, or be an exit that gets their values only by its phis.
func Unshare(own, shared []*ssa.Block) {
	c := ssa.NewCloner()
	copies := c.CloneBlocks(shared, own[0].Func(), own[len(own)-1])
	for _, b := range own {
		for i, succ := range b.Succs() {
			if c.Block(b) == b && c.Block(succ) != succ {
				succ.DropIncoming(b)
				b.Terminator().SetTarget(i, c.Block(succ))
			}
		}
	}
	for i, b := range copies {
		for phi := range b.Phis() {
			for j, pred := range slices.Backward(phi.Incoming()) {
				if !slices.Contains(b.Preds(), pred) {
					phi.RemoveIncoming(j)
				}
			}
		}
		for _, exit := range shared[i].Succs() {
			if c.Block(exit) == exit {
				for phi := range exit.Phis() {
					phi.AddIncoming(c.Value(phi.ValueFrom(shared[i])), b)
				}
			}
		}
	}
}

// DropRecords erases the debug records before an instruction.
func DropRecords(in *ssa.Instr) {
	for _, r := range slices.Clone(in.Debug()) {
		r.Erase()
	}
}

// EditTuple lists the elements of a tuple, such as a loop's ID, less the tuple itself. Each that is a node
// is replaced by what edit gives, or left out for nil.
func EditTuple(n *ssa.Node, edit func(*ssa.Node) *ssa.Node) (elems []ssa.Metadata, changed bool) {
	for _, field := range n.Fields {
		switch child, ok := field.Value.(*ssa.Node); {
		case !ok:
			elems = append(elems, field.Value)
		case child != n:
			edited := edit(child)
			if changed = changed || edited != child; edited != nil {
				elems = append(elems, edited)
			}
		}
	}
	return elems, changed
}

// KeepProperties returns a loop's ID with only the properties that keep picks by name, which is empty
// for a location. If it picks all, that is the same ID, since other latches may share it.
func KeepProperties(id *ssa.Node, keep func(name string) bool) *ssa.Node {
	if id == nil {
		return nil
	}
	kept, changed := EditTuple(id, func(property *ssa.Node) *ssa.Node {
		if name, _ := property.At(0).(ssa.MDString); !keep(string(name)) {
			return nil
		}
		return property
	})
	if !changed {
		return id
	}
	return ssa.SelfTuple(kept...)
}

// Remapper returns a Cloner's Node for code that goes to another function. Loops and assignments get
// identities of their own. Any other node becomes what edit makes of it, once; edit may map its parts.
func Remapper(edit func(n *ssa.Node, mapped func(*ssa.Node) *ssa.Node) *ssa.Node) (mapped func(*ssa.Node) *ssa.Node) {
	known := map[*ssa.Node]*ssa.Node{nil: nil}
	return func(n *ssa.Node) *ssa.Node {
		switch _, ok := known[n]; {
		case ok:
		case n.Kind == "DIAssignID":
			known[n] = &ssa.Node{Kind: n.Kind, Distinct: true}
		case n.At(0) == ssa.Metadata(n):
			known[n] = n // for a property that leads back to it
			properties, _ := EditTuple(n, mapped)
			known[n] = ssa.SelfTuple(properties...)
		default:
			known[n] = edit(n, mapped)
		}
		return known[n]
	}
}

// Forward calls a function with the parameters of the one that b writes, and with their attributes.
func Forward(b *ssa.Builder, callee *ssa.Func) *ssa.Instr {
	params := b.Func().Params
	call := b.Call(callee, seq.Map(params, func(p *ssa.Param) ssa.Value { return p })...)
	call.Call.ArgAttrs = seq.Map(params, func(p *ssa.Param) ssa.Attrs { return p.Attrs })
	return call
}

// CallRuntime calls a function that throws nothing, and declares it if need be.
func CallRuntime(b *ssa.Builder, name string, result *ssa.Type, args ...ssa.Value) *ssa.Instr {
	return b.CallNamed(name, result, ssa.NewAttrs("nounwind"), args...)
}

// DropUnwinding turns an invoke into a call, which it returns.
func DropUnwinding(invoke *ssa.Instr) *ssa.Instr {
	call := ssa.Before(invoke).Emit(ssa.OpCall, invoke.Type(), invoke.Args()...)
	call.Call, call.Meta = invoke.Call, invoke.Meta
	invoke.ReplaceUses(call)
	invoke.Block().FoldTerminator(invoke.Targets()[0])
	return call
}

// DropUnwindEdge leaves a detach with its first two targets.
func DropUnwindEdge(detach *ssa.Instr) {
	b, targets := detach.Block(), detach.Targets()
	plain := b.Func().NewInstr(ssa.OpDetach, ssa.Void, detach.Arg(0))
	plain.Loc, plain.Meta = detach.Loc, detach.Meta
	plain.AddTarget(targets[0])
	plain.AddTarget(targets[1])
	targets[2].DropIncoming(b)
	b.SetTerminator(plain)
}

// Unreachable lists the blocks that the entry does not lead to.
func Unreachable(f *ssa.Func) []*ssa.Block {
	reached := make([]bool, f.NumBlockIDs())
	for _, b := range f.ReversePostorder() {
		reached[b.ID()] = true
	}
	return seq.Filter(f.Blocks(), func(b *ssa.Block) bool { return !reached[b.ID()] })
}

// Pack sets the first members of an aggregate.
func Pack(b *ssa.Builder, aggregate ssa.Value, members []ssa.Value) ssa.Value {
	for i, v := range members {
		aggregate = InsertValue(b, aggregate, v, i)
	}
	return aggregate
}

// Recompute inserts copies of the instructions that v is computed from, as far as they pass a test and c
// has no value for them. It returns what stands for v.
func Recompute(b *ssa.Builder, c *ssa.Cloner, v ssa.Value, again func(ssa.Value) bool) ssa.Value {
	if in, ok := v.(*ssa.Instr); ok && c.Values[v] == nil && again(v) {
		for _, arg := range in.Args() {
			Recompute(b, c, arg, again)
		}
		b.Insert(c.CloneInstr(in, b.Func()))
	}
	return c.Value(v)
}
