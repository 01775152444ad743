package managed

import (
	"iter"
	"slices"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/ssa"
)

// device is the code that may run on the GPU.
type device struct {
	kernels []*task.Task
	callees []*ssa.Func // the definitions that they call, at any depth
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
	for in := range d.instrs() {
		d.blocks[in.Block()] = true
		if f := in.CalledFunc(); f != nil && !f.IsDeclaration() && !called[f] {
			called[f], d.callees = true, append(d.callees, f)
		}
	}
	return d
}

func (d *device) findKernels(t *task.Task) {
	if l := t.Loop(); l != nil && l.Has(ssa.GPUKernel) {
		d.kernels = append(d.kernels, t)
		return
	}
	for _, child := range t.Children {
		d.findKernels(child)
	}
}

// instrs yields the instructions of kernels and callees, even of callees that are added meanwhile.
func (d *device) instrs() iter.Seq[*ssa.Instr] {
	return func(yield func(*ssa.Instr) bool) {
		more := true
		visit := func(in *ssa.Instr) bool {
			more = yield(in)
			return more
		}
		for i := 0; more && i < len(d.kernels); i++ {
			d.kernels[i].Instrs()(visit)
		}
		for i := 0; more && i < len(d.callees); i++ {
			d.callees[i].Instrs()(visit)
		}
	}
}

// pointers lists those through which the device may touch memory.
func (d *device) pointers() (all []ssa.Value) {
	for in := range d.instrs() {
		all = append(all, addresses(in)...)
	}
	return all
}

// addresses returns the pointers that an instruction accesses, or passes to a function.
func addresses(in *ssa.Instr) []ssa.Value {
	switch {
	case in.Address() != nil:
		return []ssa.Value{in.Address()}
	case in.Op == ssa.OpAtomicRMW, in.Op == ssa.OpCmpXchg:
		return in.Args()[:1]
	case in.Call != nil && in.LifetimeObject() == nil:
		return slices.DeleteFunc(slices.Clone(in.CallArgs()), func(v ssa.Value) bool { return !v.Type().Scalar().IsPtr() })
	}
	return nil
}
