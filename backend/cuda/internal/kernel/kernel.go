// Package kernel turns a nest of parallel loops into the function that each thread of a GPU runs.
//
// Where a loop's count is known before the launch, the grid covers it: a thread finds its place on the
// axis, and has no loop. Any other starts there and steps by the axis's whole length. The grid is a
// virtual one, of which each launch is given a part, so it may have any size and be run in pieces.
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
	// Inputs and then an offset for each of the Areas are the kernel's first parameters: see struct weft_kernel.
	Inputs []ssa.Value
	Areas  []*footprint.Area
}

// A Kernel is a function that is in no module, and what it expects of its grid.
type Kernel struct {
	*ssa.Func
	// Each is how many iterations along an axis go to one member of the grid: a thread or, with Teams, a block.
	Each  [Axes]int64
	Teams bool
	// Threads is what the block of a tile must have, all along x.
	Threads int64
	// Strided axes may have any length. The others must cover their counts.
	Strided [Axes]bool
	// Bins are the areas that each block has a copy of in shared memory.
	Bins []int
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

// unpack returns what a parameter holds of an input. It keeps in sight that an integer was widened, since a
// product of two narrow ones is one instruction and not four.
func unpack(b *ssa.Builder, word, input ssa.Value) ssa.Value {
	t := input.Type()
	switch cast, _ := input.(*ssa.Instr); {
	case cast != nil && (cast.Op == ssa.OpSExt || cast.Op == ssa.OpZExt):
		return b.Emit(cast.Op, t, b.Resize(word, cast.Arg(0).Type(), true))
	case t.IsPtr():
		return b.Emit(ssa.OpIntToPtr, t, word)
	case t.IsFloat():
		return b.Emit(ssa.OpBitCast, t, b.Resize(word, ssa.IntType(t.Bits), true))
	}
	return b.Resize(word, t, true)
}

// A draft is a kernel that holds a copy of the nest, still as fork-join.
type draft struct {
	*Kernel
	*ssa.Cloner
	source *Source
	done   *ssa.Block // where every thread ends
}

// The parameters that follow the offsets of the areas.
const (
	firstBlockParam = iota * Axes
	blocksParam
	binsParam
)

// param returns one of those.
func (d *draft) param(i int) ssa.Value { return d.Params[len(d.source.Inputs)+len(d.source.Areas)+i] }

func (s *Source) draft(name string, bins ...int) *draft {
	root := s.Grid[0]
	host, words := root.Header.Func(), len(s.Inputs)+len(s.Areas)+binsParam+2*len(bins)
	f := host.Module().NewFunc(name, ssa.FuncType(ssa.Void, false, slices.Repeat([]*ssa.Type{ssa.I64}, words)...))
	f.Attrs = slices.DeleteFunc(slices.Clone(host.Attrs), func(a ssa.Attr) bool { return a.Name[0] != '"' })
	d := &draft{Kernel: &Kernel{Func: f, Each: [Axes]int64{1, 1, 1}, Bins: bins}, Cloner: ssa.NewCloner(), source: s}

	b := ssa.AtEnd(f.NewBlock("entry"))
	for i, v := range s.Inputs {
		d.Values[v] = unpack(b, f.Params[i], v)
	}
	for in := range root.Task.Instrs() {
		if in.Op == ssa.OpDetach && d.Values[in.Arg(0)] == nil && !root.Natural().Defines(in.Arg(0)) {
			d.Values[in.Arg(0)] = b.SyncRegion()
		}
	}
	d.Values[root.Task.Region()] = b.SyncRegion()
	d.done = f.NewBlock("done")
	d.Blocks[root.Preheader], d.Blocks[root.Exit.Succs()[0]] = f.Entry(), d.done
	b.Br(d.CloneBlocks(append(root.Blocks(), root.Exit), f, f.Entry())[0])
	ssa.AtEnd(d.done).Ret()

	for in := range f.Instrs() {
		in.Loc, in.Meta = nil, in.Meta.Without(ssa.ManagedAccess)
		code.DropRecords(in)
	}
	for i, area := range s.Areas {
		if slices.Contains(bins, i) {
			continue
		}
		for _, a := range area.Accesses {
			in := d.Value(a.Instr).(*ssa.Instr)
			in.SetArg(a.Operand, onDevice(ssa.Before(in), in.Arg(a.Operand), d.Value(area.Root), f.Params[len(s.Inputs)+i]))
		}
	}
	return d
}

// global returns a pointer to the device's copy of what the host has at an address.
func global(b *ssa.Builder, address, offset ssa.Value) ssa.Value {
	moved := b.Binary(ssa.OpAdd, 0, address, offset)
	return b.Emit(ssa.OpAddrSpaceCast, ssa.Ptr, b.Emit(ssa.OpIntToPtr, ssa.PtrType(device.GlobalSpace), moved))
}

// onDevice repeats the arithmetic that leads from root to p, from the device's copy of root.
func onDevice(b *ssa.Builder, p, root, offset ssa.Value) ssa.Value {
	if p == root {
		return global(b, b.Emit(ssa.OpPtrToInt, ssa.I64, root), offset)
	}
	gep := p.(*ssa.Instr)
	return b.GEP(gep.Flags, gep.ElemType, onDevice(b, gep.Arg(0), root, offset), gep.Args()[1:]...)
}

// copyOf returns the draft's loops for those of the source. It must be asked before they change.
func (d *draft) copyOf(chain Chain) Chain {
	return seq.Map(chain, func(l *task.Loop) *task.Loop { return task.At(d.Block(l.Task.Entry)).Loop() })
}

// Plain builds the kernel that has the source's shape.
func (s *Source) Plain(name string) *Kernel {
	d, axes := s.draft(name), s.Grid.ByAxis()
	grid := d.copyOf(axes)
	for axis, l := range axes {
		d.Strided[axis] = !s.covers(l)
	}
	if len(s.Phases) > 0 {
		d.Teams = true
		d.team(grid)
	} else {
		if j := d.planJam(axes); j != nil {
			j.emit(grid)
		} else {
			d.spreadGrid(grid, d.wholeGrid)
		}
		d.limit(device.MaxThreadsAttr, maxThreads)
	}
	d.serialize()
	return d.Kernel
}

// covers reports whether the runtime will know a loop's count before the launch.
func (s *Source) covers(l *task.Loop) bool {
	return s.followsFromInputs(l.Count, func(in *ssa.Instr) bool {
		return ssa.Match(in, ssa.OpAdd, ssa.OpSub, ssa.OpMul, ssa.OpSExt, ssa.OpZExt, ssa.OpTrunc) != nil ||
			in.Calls("llvm.smin") || in.Calls("llvm.smax")
	})
}

// followsFromInputs reports whether a value is computed from the kernel's inputs, by a few instructions that pass a test.
func (s *Source) followsFromInputs(v ssa.Value, allowed func(*ssa.Instr) bool) bool {
	const maxDepth = 8
	var follows func(v ssa.Value, depth int) bool
	follows = func(v ssa.Value, depth int) bool {
		if !s.Grid[0].Natural().Defines(v) {
			return true
		}
		in := v.(*ssa.Instr)
		return allowed(in) && depth > 0 && !slices.ContainsFunc(in.Operands(), func(arg ssa.Value) bool { return !follows(arg, depth-1) })
	}
	return follows(v, maxDepth)
}

// maxThreads is the most that the runtime gives a block of a kernel that is not for teams.
const maxThreads = 256

func (d *draft) limit(attribute string, n int) {
	d.Attrs = d.Attrs.With(ssa.Attr{Name: attribute, Arg: fmt.Sprintf(`="%d"`, n)})
}

// register reads one of tid, ntid and ctaid.
func register(w *code.Writer, name string, axis int) ssa.Value {
	return w.Resize(w.CallNamed("llvm.nvvm.read.ptx.sreg."+name+"."+"xyz"[axis:axis+1], ssa.I32, ssa.PureAttrs()), ssa.I64, false)
}

func barrier(b *ssa.Builder) {
	b.CallNamed("llvm.nvvm.barrier0", ssa.Void, ssa.NewAttrs("convergent", "nounwind"))
}
