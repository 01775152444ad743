package dataflow

// A barrier is the end of a parallel loop. A leaf is cut into phases, each from its start or a barrier up
// to the next barrier, and each phase gets a nest over the instances.
//
// Mostly the instances move in lockstep. Then a copy of the uniform part of a phase follows its nest, in
// the parent's strand: it computes the uniform values and goes to the next phase. Otherwise each instance
// notes the barrier at which it has stopped, and one nest, which is repeated until all have returned,
// takes each from there to its next.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// A phaser emits a leaf that has barriers.
type phaser struct {
	*grid
	leaf *splitLeaf
	// homes has, for each variable of the leaf, a variable of the parent if it is uniform, and else an array.
	homes map[*ssa.Instr]place
	// Without lockstep: for each instance, 0 if it has returned and else 1 + its stop; and whether any has not.
	stopped, unfinished place
}

func (g *grid) phases() {
	p := &phaser{grid: g, leaf: split(g.child), homes: map[*ssa.Instr]place{}}
	for _, variable := range p.leaf.private {
		p.homes[variable] = g.array(p.paddedType(variable), g.count)
	}
	for _, c := range p.leaf.carried {
		if p.leaf.varying[c.variable] {
			p.homes[c.variable] = g.array(c.variable.ElemType, g.count)
		} else {
			p.homes[c.variable] = g.variable(c.variable.ElemType)
		}
	}
	if p.leaf.lockstep {
		p.inLockstep()
	} else {
		p.inRounds()
	}
}

// paddedType is the room for a variable, such that each in an array of them is aligned.
func (p *phaser) paddedType(variable *ssa.Instr) *ssa.Type {
	size, _ := stackvar.Size(variable)
	align := max(variable.Align, p.Func().Module().Layout.Align(variable.ElemType))
	return ssa.ArrayType((size+align-1)/align*align, ssa.I8)
}

func (p *phaser) inLockstep() {
	starts := append([]*ssa.Block{p.leaf.Entry()}, p.leaf.stops...)
	phases := map[*ssa.Block]*ssa.Block{nil: p.NewBlock("")} // by start, and the end
	for _, start := range slices.Backward(starts) {
		phases[start] = p.NewBlock("phase")
	}
	p.Br(phases[starts[0]])
	for _, start := range starts {
		p.MoveToEnd(phases[start])
		if p.hasWork(start) {
			p.nest(start)
		}
		p.steer(start, phases)
	}
	p.MoveToEnd(phases[nil])
}

// hasWork reports whether the instances do more in a phase than steer does for them.
func (p *phaser) hasWork(start *ssa.Block) bool {
	return slices.ContainsFunc(p.leaf.phase(start), func(b *ssa.Block) bool {
		return seq.Any(b.Instrs(), func(in *ssa.Instr) bool {
			idle := in.Op.IsPure() || in.Op == ssa.OpAlloca || in.Op == ssa.OpRet && len(p.outputs) == 0
			return p.leaf.varying[in] && !idle
		})
	})
}

// steer emits the uniform part of a phase, which ends in branches to the next.
func (p *phaser) steer(start *ssa.Block, phases map[*ssa.Block]*ssa.Block) {
	blocks, c := p.leaf.phase(start), newCopier(p.Builder, p.leaf.Func, p.arguments(nil))
	for variable, home := range p.homes {
		c.Values[variable] = home.address
	}
	copies := c.copyBlocks(blocks)
	p.Br(copies[0])
	for i, b := range blocks {
		for in := range b.Instrs() {
			if copied, ok := c.Value(in).(*ssa.Instr); ok && p.leaf.varying[in] && in.Op != ssa.OpAlloca && !in.Op.IsTerminator() &&
				copied.Block() != nil {
				copied.Erase()
			}
		}
		switch meet := p.leaf.meets[b]; {
		case p.leaf.stopAfter(b) != nil:
			code.BranchTo(copies[i], phases[p.leaf.stopAfter(b)])
		case meet != nil:
			code.BranchTo(copies[i], c.Block(meet))
		case p.leaf.varying[b.Terminator()]: // a return, or a branch after which there are only returns
			code.BranchTo(copies[i], phases[nil])
		}
		for in := range copies[i].Instrs() {
			code.DropRecords(in)
		}
	}
	p.resolve(copies, nil)
}

func (p *phaser) inRounds() {
	p.stopped, p.unfinished = p.array(ssa.I32, p.count), p.variable(ssa.I32)
	round := func(starts ...*ssa.Block) {
		p.unfinished.store(p.Builder, ssa.Zero(ssa.I32))
		p.nest(starts...)
	}
	round(p.leaf.Entry())
	after, again, test := p.NewBlock(""), p.NewBlock("phase"), p.NewBlock("")
	p.Br(test)
	p.MoveToEnd(test)
	p.CondBr(p.Compare(ssa.NE, p.unfinished.load(p.Builder), ssa.Zero(ssa.I32)), again, after)
	p.MoveToEnd(again)
	round(p.leaf.stops...)
	p.Br(test)
	p.MoveToEnd(after)
}

// nest emits the parallel loops that take each instance from its place among starts to its next barrier.
func (p *phaser) nest(starts ...*ssa.Block) {
	blocks, uniform := p.leaf.phase(starts...), map[*ssa.Instr]ssa.Value{}
	for _, v := range p.leaf.carried {
		if !p.leaf.varying[v.variable] && slices.Contains(v.liveAt, starts[0]) {
			uniform[v.variable] = p.homes[v.variable].load(p.Builder)
		}
	}
	p.each(func(at instance) {
		r := &run{phaser: p, blocks: blocks, at: at, number: p.number(at), end: p.NewBlock("")}
		r.copier = newCopier(p.Builder, p.leaf.Func, p.arguments(at))
		r.placeVariables(uniform)
		copies := r.copier.copyBlocks(blocks)
		r.enter(starts)
		for i, b := range blocks {
			r.leave(b, copies[i])
		}
		p.MoveToEnd(r.end)
		p.resolve(copies, at)
	})
}

// A run is the code of one instance in one nest.
type run struct {
	*phaser
	copier *copier
	blocks []*ssa.Block
	at     instance
	number ssa.Value
	end    *ssa.Block
}

func (r *run) placeVariables(uniform map[*ssa.Instr]ssa.Value) {
	for _, variable := range r.leaf.private {
		r.copier.Values[variable] = r.homes[variable].element(r.Builder, r.number).address
	}
	for _, v := range r.leaf.carried {
		r.copier.Values[v.variable] = r.Alloca(v.variable.ElemType)
		if value := uniform[v.variable]; value != nil {
			r.own(v).store(r.Builder, value)
		}
	}
}

func (r *run) own(v carried) place {
	return place{address: r.copier.Values[v.variable], typ: v.variable.ElemType}
}

// varyingAt lists the variables in which each instance has a value of its own at a stop.
func (r *run) varyingAt(stop *ssa.Block) []carried {
	return slices.DeleteFunc(slices.Clone(r.leaf.carried), func(v carried) bool {
		return !r.leaf.varying[v.variable] || !slices.Contains(v.liveAt, stop)
	})
}

func (r *run) stopCode(stop *ssa.Block) ssa.Value {
	return ssa.ConstInt(ssa.I32, int64(1+slices.Index(r.leaf.stops, stop)))
}

func (r *run) enter(starts []*ssa.Block) {
	for _, start := range starts {
		next := r.end
		if !r.leaf.lockstep && start != r.leaf.Entry() {
			var here *ssa.Block
			next, here = r.NewBlock(""), r.NewBlock("")
			r.CondBr(r.Compare(ssa.EQ, r.stopped.element(r.Builder, r.number).load(r.Builder), r.stopCode(start)), here, next)
			r.MoveToEnd(here)
		}
		for _, v := range r.varyingAt(start) {
			r.own(v).store(r.Builder, r.homes[v.variable].element(r.Builder, r.number).load(r.Builder))
		}
		r.Br(r.copier.Block(start))
		if next == r.end {
			return
		}
		r.MoveToEnd(next)
	}
	r.Br(r.end)
}

// leave ends the run at a block's barrier or return, if it has one.
func (r *run) leave(original, copied *ssa.Block) {
	stop, term := r.leaf.stopAfter(original), copied.Terminator()
	if stop == nil && term.Op != ssa.OpRet {
		return
	}
	returned := slices.Clone(term.Args())
	r.MoveToEnd(r.Func().NewBlockAfter(copied, ""))
	code.BranchTo(copied, r.Block())
	if len(returned) > 0 {
		r.storeOutputs(returned[0], r.at)
	}
	for _, v := range r.varyingAt(stop) {
		if slices.Contains(r.blocks, v.defined) {
			r.homes[v.variable].element(r.Builder, r.number).store(r.Builder, r.own(v).load(r.Builder))
		}
	}
	if !r.leaf.lockstep {
		r.stopped.element(r.Builder, r.number).store(r.Builder, r.stopCode(stop))
		if stop != nil {
			r.Store(ssa.ConstInt(ssa.I32, 1), r.unfinished.address).Atomic = &ssa.Atomic{Ordering: ssa.Monotonic}
		}
	}
	r.Br(r.end)
}
