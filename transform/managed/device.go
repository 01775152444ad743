package managed

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/ssa"
)

// device is the code that may run on the GPU.
type device struct {
	kernels []*task.Task
	instrs  []*ssa.Instr // of the kernels, and of the definitions that they call at any depth
	blocks  map[*ssa.Block]bool
}

func findDevice(m *ssa.Module) *device {
	d := &device{blocks: map[*ssa.Block]bool{}}
	for _, f := range m.Funcs() {
		if task.Spawns(f) {
			d.findKernels(task.Of(f).Root)
		}
	}
	called := map[*ssa.Func]bool{}
	for i := 0; i < len(d.instrs); i++ {
		d.blocks[d.instrs[i].Block()] = true
		if f := d.instrs[i].CalledFunc(); f != nil && !called[f] {
			called[f], d.instrs = true, slices.AppendSeq(d.instrs, f.Instrs())
		}
	}
	return d
}

func (d *device) findKernels(t *task.Task) {
	if l := t.Loop(); l != nil && l.Has(ssa.GPUKernel) {
		d.kernels, d.instrs = append(d.kernels, t), slices.AppendSeq(d.instrs, t.Instrs())
		return
	}
	for _, child := range t.Children {
		d.findKernels(child)
	}
}

// pointers lists those through which the device may touch memory.
func (d *device) pointers() (all []ssa.Value) {
	for _, in := range d.instrs {
		all = append(all, addresses(in)...)
	}
	return all
}

// addresses returns the pointers that an instruction accesses, or passes to a function.
func addresses(in *ssa.Instr) []ssa.Value {
	if address, _ := callgraph.Accessed(in); address != nil && in.Op != ssa.OpVAArg {
		return []ssa.Value{address}
	}
	if in.Call != nil && in.LifetimeObject() == nil {
		return slices.DeleteFunc(slices.Clone(in.CallArgs()), func(v ssa.Value) bool { return !v.Type().Scalar().IsPtr() })
	}
	return nil
}
