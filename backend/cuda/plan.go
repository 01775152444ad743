package cuda

// This file says whether a parallel loop can be a kernel, and changes nothing.

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/backend/cuda/internal/kernel"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/internal/opt/footprint"
	"github.com/weft-compiler/weft/ssa"
)

const (
	// maxWords is what the 4 KiB of a kernel's parameters hold, less those for the grid and the bins.
	maxWords = 512 - 16
	// maxFrame bounds a thread's own variables. The driver reserves that much for every thread that
	// the card can hold.
	maxFrame = 16 << 10
)

// A plan is a loop that can be a kernel.
type plan struct {
	kernel.Source
	loop     *task.Loop
	region   *footprint.Region
	accesses []footprint.Access // of memory that is copied
	managed  []*ssa.Instr       // that follow pointers as they are
	shared   footprint.Range    // the bytes of shared memory whose size is not constant
}

// planKernel bounds a loop by what kernels may write only if there is no other way.
func (h *host) planKernel(l *task.Loop, steady func(*ssa.Instr) bool) (p *plan, err error) {
	for _, onlySteady := range []bool{true, false} {
		r := footprint.NewRegion(l.Blocks(), h.aliases())
		r.Steady, r.OnlySteady = steady, onlySteady
		if p, err = h.planIn(r, l); err == nil {
			break
		}
	}
	return p, err
}

func (h *host) planIn(r *footprint.Region, l *task.Loop) (*plan, error) {
	p := &plan{loop: l, region: r}
	p.Shape, p.Inputs = kernel.ShapeOf(l, h.aliases()), kernel.InputsOf(l)
	for in := range l.Task.Instrs() {
		if err := h.admit(p, in); err != nil {
			return nil, err
		}
	}
	for _, v := range p.Inputs {
		if !kernel.Passable(v.Type()) {
			return nil, fmt.Errorf("it uses %s, which is of a type that a kernel cannot be given", srcname.Of(v, "a value"))
		}
	}
	if err := p.sizeVariables(); err != nil {
		return nil, err
	}
	var unbounded *footprint.Access
	if p.Areas, unbounded = p.region.Areas(p.accesses); unbounded != nil {
		return nil, finding.New("it is not known what part of ", srcname.At(unbounded.Ptr(), unbounded.Instr, "memory"), " it touches",
			finding.Line(unbounded.Instr, "accessed here"), ", and so what to copy").Advise("-fweft-gpu-memory=managed needs no copies")
	}
	if len(p.Inputs)+len(p.Areas) > maxWords {
		return nil, errors.New("it uses more values than a kernel can be given")
	}
	return p, nil
}

// admit checks an instruction, and notes the memory that it touches.
func (h *host) admit(p *plan, in *ssa.Instr) error {
	if p.Drops(in) {
		return nil
	}
	if err := h.compiler.Obstacle(in); err != nil {
		return finding.New(err, finding.Note(in, "the GPU cannot do this"))
	}
	accesses := footprint.AccessesOf(in, h.aliases())
	if in.Meta.Get(ssa.ManagedAccess) != nil && !slices.ContainsFunc(accesses, h.namesGlobal) {
		p.managed = append(p.managed, in)
		return nil
	}
	if in.Call != nil && h.reachesFurther(in) {
		return finding.New("it calls ", srcname.Callee(in), finding.Line(in, "called here"), ", which follows pointers, and could not be inlined")
	}
	for _, a := range accesses {
		switch private := p.region.Private(a.Ptr()); {
		case private && in.Atomic != nil && !p.inShared(a, h):
			return finding.New("it has an atomic operation", finding.Line(in, "it is here"), " on a variable of its own")
		case private:
		case a.Bytes == nil && h.Calls.Captures(in, a.Operand):
			return finding.New("it calls ", srcname.Callee(in), finding.Line(in, "called here"), ", which keeps a pointer, and could not be inlined")
		default:
			p.accesses = append(p.accesses, a)
		}
	}
	return nil
}

func (p *plan) inShared(a footprint.Access, h *host) bool {
	return !slices.ContainsFunc(h.aliases().Objects(a.Ptr()), func(o ssa.Value) bool { return !slices.Contains(p.Shared, o.(*ssa.Instr)) })
}

// namesGlobal reports whether an access may be to a constant, which a kernel gets as a host's address.
func (h *host) namesGlobal(a footprint.Access) bool {
	return slices.ContainsFunc(h.aliases().Objects(a.Ptr()), func(o ssa.Value) bool {
		_, global := o.(*ssa.Global)
		return global
	})
}

// reachesFurther reports whether a call touches more than its arguments and constants.
func (h *host) reachesFurther(call *ssa.Instr) bool {
	e := h.aliases().Effects(call)
	return e.Other != 0 || slices.ContainsFunc(e.Globals, func(g callgraph.GlobalEffect) bool { return g.Access&callgraph.Mod != 0 })
}

// sizeVariables checks those of each thread, and adds up those of a team.
func (p *plan) sizeVariables() error {
	r := p.region
	var frame int64
	for in := range p.loop.Task.Instrs() {
		if in.Op != ssa.OpAlloca {
			continue
		}
		bytes, fixed := stackvar.Size(in)
		switch shared := slices.Contains(p.Shared, in); {
		case shared && fixed:
		case shared:
			size := r.Mul(r.At(in.Arg(0), in.Block()), r.Const(in.Block().Func().Module().Layout.Size(in.ElemType)))
			if p.shared == 0 {
				p.shared = r.Const(0)
			}
			if p.shared = r.Add(p.shared, r.Add(r.Greatest(size), r.Const(kernel.SharedAlign))); !r.Bounded(p.shared) {
				return fmt.Errorf("the size of %s has no bound", srcname.Of(in, "a variable"))
			}
		case !fixed || in.Block() != task.At(in.Block()).Entry:
			return fmt.Errorf("the size of %s is not constant, as a thread's variables must be", srcname.Of(in, "a variable"))
		default:
			if frame += bytes; frame > maxFrame {
				return fmt.Errorf("%s is too large for a thread to have its own", srcname.Of(in, "a variable"))
			}
		}
	}
	return nil
}

// findDense tells the areas that the kernel overwrites whole, and that so need not be copied to it.
func (p *plan) findDense() {
	for _, area := range p.Areas {
		if scratch := p.region.ObjectOf(area); p.isFirstToUse(scratch) {
			p.region.Fresh(area, scratch)
		}
	}
	if len(p.Phases) > 0 {
		return
	}
	for _, area := range p.Areas {
		for _, a := range area.Accesses {
			if a.Instr.Op == ssa.OpStore && p.Grid.Always(a.Instr.Block()) {
				p.region.Fills(area, a, p.counts(p.Grid))
			}
		}
	}
}

// isFirstToUse reports whether an object is weft's own scratch memory, which holds nothing whenever the kernel starts.
func (p *plan) isFirstToUse(object ssa.Value) bool {
	scratch, natural := ssa.Match(object, ssa.OpCall), p.loop.Natural()
	if scratch == nil || !scratch.Calls("weft_rt_scratch") {
		return false
	}
	if loops.Of(natural.Header.Func()).Innermost(scratch.Block()) != natural.Parent {
		return scratch.Meta.Get(ssa.GPUTransient) != nil && !p.loop.Has(glueProperty)
	}
	offsets := func(address *ssa.Instr) []*ssa.Instr {
		return seq.Keep(address.Users(), func(user *ssa.Instr) bool { return user.Op == ssa.OpGEP })
	}
	comesEarlier := func(user *ssa.Instr) bool {
		return user.Op != ssa.OpGEP && user.Op != ssa.OpICmp && !dom.Of(natural.Header.Func()).Dominates(natural.Header, user.Block())
	}
	return !slices.ContainsFunc(seq.Flat(flood.From(offsets, scratch), (*ssa.Instr).Users), comesEarlier)
}

// mayWriteIndices reports whether a kernel may write any of the program's memory as other than floats or doubles.
func (p *plan) mayWriteIndices() bool {
	return len(p.managed) > 0 || slices.ContainsFunc(p.Areas, func(area *footprint.Area) bool {
		own := ssa.Match(p.region.ObjectOf(area), ssa.OpCall)
		return (own == nil || !own.Calls("weft_rt_scratch")) &&
			slices.ContainsFunc(area.Accesses, func(a footprint.Access) bool { return a.Writes() && !footprint.IsTypedFloat(a.Instr) })
	})
}

// misaligned returns a range that is empty unless the data would make the kernel fault.
func (p *plan) misaligned() (found footprint.Range) {
	for _, a := range p.accesses {
		found = p.region.Hull(found, p.region.Misaligned(a.Instr))
	}
	for _, in := range p.managed {
		p.region.OnlySteady = false // no bounds have called for a scan of its table of rows, but this does
		found = p.region.Hull(found, p.region.Misaligned(in))
	}
	return found
}

func (p *plan) counts(chain kernel.Chain) (counts []footprint.Range) {
	return seq.Map(chain, func(l *task.Loop) footprint.Range { return p.region.At(l.Count, l.Task.Parent.Entry) })
}
