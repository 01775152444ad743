// Package kernel turns a nest of parallel loops into the function that each thread of a GPU runs.
//
// A loop that is spread over an axis starts at the thread's place on it and steps by its whole length,
// so a kernel is correct for any trip count on any grid.
package kernel

import (
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/backend/cuda/internal/device"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/footprint"
	"github.com/weft-compiler/weft/ssa"
)

// A Source is a nest that is known to be fit for a device.
type Source struct {
	Shape
	// Inputs and then an offset for each of the Areas are the kernel's parameters.
	Inputs []ssa.Value
	Areas  []*footprint.Area
}

// Drops reports whether an instruction only manages the stack for variables that are in shared memory.
func (s *Source) Drops(in *ssa.Instr) bool {
	return len(s.Phases) > 0 && managesStack(in) && task.Of(in.Block().Func()).Innermost(in.Block()) == s.Grid.Last().Task
}

// InputsOf lists what a loop takes from the host: values computed before it, and addresses of globals.
func InputsOf(l *task.Loop) (inputs []ssa.Value) {
	natural := l.Natural()
	for in := range ssa.InstrsOf(l.Blocks()) {
		for _, v := range in.Args() {
			named := false
			ssa.VisitSymbols(v, func(ssa.Value) { named = true })
			outer := named || !ssa.IsConst(v) && !natural.Defines(v)
			if outer && v.Type() != ssa.Token && v.Type() != ssa.MetadataType && (in.Call == nil || v != in.Callee()) &&
				!slices.Contains(inputs, v) {
				inputs = append(inputs, v)
			}
		}
	}
	return inputs
}

// Passable reports whether a value of type t fits a parameter.
func Passable(t *ssa.Type) bool {
	return t == ssa.Ptr || t == ssa.F32 || t == ssa.F64 || t.IsInt() && t.Bits <= 64
}

// Pack returns a value as a parameter holds it.
func Pack(b *ssa.Builder, v ssa.Value) ssa.Value {
	switch t := v.Type(); {
	case t.IsPtr():
		return b.Emit(ssa.OpPtrToInt, ssa.I64, v)
	case t.IsFloat():
		v = b.Emit(ssa.OpBitCast, ssa.IntType(t.Bits), v)
	}
	return b.Resize(v, ssa.I64, true)
}

func unpack(b *ssa.Builder, word ssa.Value, t *ssa.Type) ssa.Value {
	switch {
	case t.IsPtr():
		return b.Emit(ssa.OpIntToPtr, t, word)
	case t.IsFloat():
		return b.Emit(ssa.OpBitCast, t, b.Resize(word, ssa.IntType(t.Bits), true))
	}
	return b.Resize(word, t, true)
}

// A draft is a function that holds a copy of the nest, still as fork-join.
type draft struct {
	*ssa.Func
	*ssa.Cloner
	source *Source
}

func (s *Source) draft(name string) *draft {
	root := s.Grid[0]
	host := root.Header.Func()
	f := host.Module().NewFunc(name, ssa.FuncType(ssa.Void, false, slices.Repeat([]*ssa.Type{ssa.I64}, len(s.Inputs)+len(s.Areas))...))
	f.Attrs = slices.DeleteFunc(slices.Clone(host.Attrs), func(a ssa.Attr) bool { return a.Name[0] != '"' })
	d := &draft{f, ssa.NewCloner(), s}

	b := ssa.AtEnd(f.NewBlock("entry"))
	for i, v := range s.Inputs {
		d.Values[v] = unpack(b, f.Params[i], v.Type())
	}
	for in := range root.Task.Instrs() {
		if in.Op == ssa.OpDetach && d.Values[in.Arg(0)] == nil && !root.Natural().Defines(in.Arg(0)) {
			d.Values[in.Arg(0)] = b.SyncRegion()
		}
	}
	d.Values[root.Task.Region()] = b.SyncRegion()
	d.Cloner.Blocks[root.Preheader], d.Cloner.Blocks[root.Exit.Succs()[0]] = f.Entry(), f.NewBlock("done")
	b.Br(d.CloneBlocks(append(root.Blocks(), root.Exit), f, f.Entry())[0])
	ssa.AtEnd(d.Block(root.Exit.Succs()[0])).Ret()

	for in := range f.Instrs() {
		in.Loc, in.Meta = nil, in.Meta.Without(ssa.ManagedAccess)
		code.DropRecords(in)
	}
	for i, area := range s.Areas {
		for _, a := range area.Accesses {
			in := d.Value(a.Instr).(*ssa.Instr)
			in.SetArg(a.Operand, onDevice(ssa.Before(in), in.Arg(a.Operand), d.Value(area.Root), f.Params[len(s.Inputs)+i]))
		}
	}
	return d
}

// onDevice repeats the arithmetic that leads from root to p, from the device's copy of root.
func onDevice(b *ssa.Builder, p, root, offset ssa.Value) ssa.Value {
	if p == root {
		address := b.Binary(ssa.OpAdd, 0, b.Emit(ssa.OpPtrToInt, ssa.I64, root), offset)
		return b.Emit(ssa.OpAddrSpaceCast, ssa.Ptr, b.Emit(ssa.OpIntToPtr, ssa.PtrType(device.GlobalSpace), address))
	}
	gep := p.(*ssa.Instr)
	return b.GEP(gep.Flags, gep.ElemType, onDevice(b, gep.Arg(0), root, offset), gep.Args()[1:]...)
}

// copyOf returns the draft's loops for those of the source. It must be asked before they change.
func (d *draft) copyOf(chain Chain) Chain {
	return seq.Map(chain, func(l *task.Loop) *task.Loop { return task.At(d.Block(l.Task.Entry)).Loop() })
}

// Plain builds the kernel that has the source's shape. The function is in no module.
func (s *Source) Plain(name string) *ssa.Func {
	d := s.draft(name)
	grid := d.copyOf(s.Grid.ByAxis())
	if len(s.Phases) > 0 {
		d.team(grid)
	} else {
		spread(grid, wholeGrid)
		d.limitThreads(maxThreads)
	}
	d.serialize()
	return d.Func
}

// maxThreads is the most that the runtime gives a block of a kernel that is not for teams.
const maxThreads = 256

func (d *draft) limitThreads(n int) {
	d.Attrs = d.Attrs.With(ssa.Attr{Name: device.MaxThreadsAttr, Arg: fmt.Sprintf(`="%d"`, n)})
}

// register reads one of tid, ntid, ctaid and nctaid.
func register(w *code.Writer, name string, axis int) ssa.Value {
	return w.Resize(w.CallNamed("llvm.nvvm.read.ptx.sreg."+name+"."+"xyz"[axis:axis+1], ssa.I32, ssa.PureAttrs()), ssa.I64, false)
}

func barrier(b *ssa.Builder) {
	b.CallNamed("llvm.nvvm.barrier0", ssa.Void, ssa.NewAttrs("convergent", "nounwind"))
}
