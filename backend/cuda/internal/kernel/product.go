package kernel

// This file finds the products, as package gemm defines them, that a block of threads can tile: two
// parallel loops around a sequential one. The operands that come from memory are staged.
//
// No alias analysis is needed. What a whole row reads, no iteration writes, since they are independent.
// That argument needs two iterations on each axis, which the host tests before it picks this kernel.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/gemm"
	"github.com/weft-compiler/weft/ssa"
)

// A product is a nest of straight-line code. Its x and y are the axes of the results.
type product struct {
	axes       Chain              // x, y, and z if there is a batch of products
	guards     []ssa.Value        // unless all hold, the nest does nothing
	inX, inY   map[ssa.Value]bool // what changes along each
	sum        *loops.Loop
	counter    *ssa.Instr // the phi that counts the steps of sum
	test       *ssa.Instr
	inductions map[*ssa.Instr]int64 // the phis of sum that move by a constant

	before, step, after []*ssa.Instr       // for one result
	varies, fetched     map[ssa.Value]bool // what changes with the step, and what a step computes from a load
	carried             []*ssa.Instr       // phis of sum
	load, store         *ssa.Instr         // of the memory that one result is accumulated in, if any
	state, updated      []ssa.Value        // the carried phis and then the load, and what a step makes of them
	operands            []*ssa.Instr       // shared by a row or a column, and so worth staging
	fromOwn             map[ssa.Value]bool // what a result computes from memory of its own
}

const (
	maxOperands    = 4
	maxResultBytes = 32
	maxProductSize = 80
)

func recognise(grid, axes Chain) *product {
	last := grid.Last()
	inner := last.Natural().Children
	if len(axes) < 2 || len(last.Task.Children) > 0 || len(inner) != 1 || len(inner[0].Children) > 0 {
		return nil
	}
	p := &product{axes: axes, inX: dependents(axes[0].Index), inY: dependents(axes[1].Index), sum: inner[0]}
	if !p.rectangular(grid) || !p.split(last) || !p.counted() || !p.classify() {
		return nil
	}
	return p
}

// shared reports whether a value is the same along x or along y.
func (p *product) shared(v ssa.Value) bool { return !p.inX[v] || !p.inY[v] }

// rectangular reports whether each loop leads straight to the next, which runs as often each time.
func (p *product) rectangular(grid Chain) bool {
	for i, l := range grid[1:] {
		guard, ok := guardOf(grid[i], l)
		if !ok || !p.computable(guard) || !p.computable(l.Count) {
			return false
		}
		p.guards = append(p.guards, guard)
	}
	return true
}

// computable reports whether a value is known before the nest, or is arithmetic on such values.
func (p *product) computable(v ssa.Value) bool {
	in, ok := v.(*ssa.Instr)
	if !ok || in.Block() == in.Block().Func().Entry() {
		return true
	}
	return recomputable(in) && in.Op != ssa.OpLoad && !slices.ContainsFunc(in.Args(), func(arg ssa.Value) bool { return !p.computable(arg) })
}

func recomputable(in *ssa.Instr) bool {
	if in.Op == ssa.OpCall {
		return in.Type() != ssa.Void && !slices.ContainsFunc(in.CallArgs(), func(v ssa.Value) bool { return v.Type().IsPtr() })
	}
	return in.Op.IsPure() || in.Op == ssa.OpLoad && in.IsPlainAccess()
}

// isRealCall reports whether an instruction may do more than give a value, as sqrt may set errno.
func isRealCall(in *ssa.Instr) bool { return in.Op == ssa.OpCall && !in.CalledFunc().IsIntrinsic() }

// line lists the instructions from a block on, while there is only one way, and returns the block
// that ends that.
func line(b *ssa.Block, until *ssa.Block) (list []*ssa.Instr, end *ssa.Block) {
	for ; b != until && len(b.Preds()) == 1; b = b.Succs()[0] {
		list = append(list, seq.Filter(b.Instrs(), func(in *ssa.Instr) bool { return !in.Op.IsTerminator() })...)
		if op := b.Terminator().Op; op != ssa.OpBr && op != ssa.OpSync {
			break
		}
	}
	return list, b
}

func (p *product) split(last *task.Loop) bool {
	header, test := p.sum.Header, p.sum.Header.Terminator()
	if test.Op != ssa.OpCondBr || len(p.sum.Exits()) != 1 || !p.sum.Contains(test.Targets()[0]) || p.sum.Contains(test.Targets()[1]) ||
		len(header.Preds()) != 2 {
		return false
	}
	var start, again, end *ssa.Block
	p.before, start = line(last.Task.Entry, header)
	p.step, again = line(test.Targets()[0], header)
	p.after, end = line(test.Targets()[1], nil)
	if start != header || again != header || end.Terminator().Op != ssa.OpReattach || len(end.Preds()) != 1 {
		return false
	}
	inHeader := slices.DeleteFunc(slices.Collect(header.Instrs()), func(in *ssa.Instr) bool { return in.Op == ssa.OpPhi || in == test })
	if slices.ContainsFunc(inHeader, func(in *ssa.Instr) bool { return !in.Op.IsPure() || p.usedAfter(in) }) {
		return false
	}
	p.step = append(inHeader, p.step...)
	if slices.ContainsFunc(p.step, func(in *ssa.Instr) bool { return isRealCall(in) && len(in.Uses()) == 0 }) {
		return false // a step computes only what its results need
	}
	all := slices.Concat(p.before, p.step, p.after)
	return len(all) <= 2*maxProductSize && !slices.ContainsFunc(all, func(in *ssa.Instr) bool {
		return !recomputable(in) && (in.Op != ssa.OpStore || !in.IsPlainAccess())
	})
}

func (p *product) usedAfter(in *ssa.Instr) bool {
	return slices.ContainsFunc(in.Uses(), func(u ssa.Use) bool { return !p.sum.Defines(u.User) })
}

func (p *product) initial(phi *ssa.Instr) ssa.Value {
	return phi.Arg(1 - slices.Index(phi.Incoming(), p.sum.Latch()))
}

// counted finds the inductions, and the one that goes up by 1 to a bound that all results share.
func (p *product) counted() bool {
	p.inductions = map[*ssa.Instr]int64{}
	for phi := range p.sum.Header.Phis() {
		next, _ := phi.ValueFrom(p.sum.Latch()).(*ssa.Instr)
		if next != nil && next.Op == ssa.OpAdd && next.Arg(0) == ssa.Value(phi) {
			if stride, ok := next.Arg(1).(ssa.Int); ok && phi.Type().Bits <= 64 {
				p.inductions[phi] = stride.Int64()
				continue
			}
		}
		p.carried = append(p.carried, phi)
	}
	p.test, _ = p.sum.Header.Terminator().Arg(0).(*ssa.Instr)
	if p.test == nil || p.test.Op != ssa.OpICmp || p.test.Pred != ssa.SLT && p.test.Pred != ssa.ULT {
		return false
	}
	p.counter, _ = p.test.Arg(0).(*ssa.Instr)
	return p.inductions[p.counter] == 1 && p.computable(p.initial(p.counter)) && p.computable(p.test.Arg(1))
}

// classify finds the operands to stage, if the nest is a product.
func (p *product) classify() bool {
	body := gemm.Body{Instrs: p.step}
	body.Along[gemm.Column] = dependents(append(slices.Clone(p.carried), p.axes[0].Index)...)
	body.Along[gemm.Row] = dependents(append(slices.Clone(p.carried), p.axes[1].Index)...)
	if !p.findState(body.PerElement) {
		return false
	}
	p.fetched = dependents(slices.DeleteFunc(slices.Clone(p.step), func(in *ssa.Instr) bool { return in.Op != ssa.OpLoad })...)
	body.State, body.Along[gemm.Step] = p.state, p.varies
	form := body.Split(p.updated...)
	for axis, operands := range form.Operands { // each thread computes the others for itself
		form.Operands[axis] = slices.DeleteFunc(operands, func(v ssa.Value) bool { return !p.varies[v] || !p.fetched[v] })
	}
	shared := slices.Concat(form.Operands[:]...)
	p.operands = slices.DeleteFunc(slices.Clone(p.step), func(in *ssa.Instr) bool { return !slices.Contains(shared, ssa.Value(in)) })
	p.fromOwn = dependents(slices.DeleteFunc(p.loads(), func(in *ssa.Instr) bool { return p.shared(in) })...)
	return body.IsProduct(form) && p.fits() && p.leavesSharedAlone() && !p.followsOwnLoad()
}

// findState lets a step load one place that is its result's own, the same each time, and store to that.
// Two such places might be the same memory.
func (p *product) findState(own func(ssa.Value) bool) bool {
	moving := slices.Collect(p.sum.Header.Phis())
	p.varies = dependents(moving...)
	for _, phi := range p.carried {
		p.state, p.updated = append(p.state, phi), append(p.updated, phi.ValueFrom(p.sum.Latch()))
	}
	for _, in := range p.step {
		switch {
		case in.Op == ssa.OpLoad && own(in):
			if p.load != nil || p.varies[in] {
				return false
			}
			p.load, p.state, p.varies = in, append(p.state, in), dependents(append(moving, in)...)
		case in.Op == ssa.OpStore:
			if p.load == nil || p.store != nil || in.AccessType() != p.load.Type() || !sameValue(in.Address(), p.load.Address()) {
				return false
			}
			p.store, p.updated = in, append(p.updated, in.Arg(0))
		}
	}
	return p.load == nil || p.store != nil
}

func sameValue(a, b ssa.Value) bool {
	x, isInstr := a.(*ssa.Instr)
	y, bothInstrs := b.(*ssa.Instr)
	if a == b || !isInstr || !bothInstrs {
		return a == b
	}
	return x.Op.IsPure() && x.Template == "" && x.Op == y.Op && x.Type() == y.Type() && x.ElemType == y.ElemType && x.Pred == y.Pred &&
		slices.Equal(x.Indices, y.Indices) && slices.EqualFunc(x.Args(), y.Args(), sameValue)
}

// leavesSharedAlone reports whether all that a row or column shares can be computed by any thread, at
// any time: it does not pass through a phi between the loops, and nothing is stored to it.
func (p *product) leavesSharedAlone() bool {
	for in := range p.axes[0].Header.Func().Instrs() {
		isIndex := in.Block().Terminator().Op == ssa.OpDetach
		between := !p.sum.Defines(in) && !slices.Contains(p.before, in) && !slices.Contains(p.after, in)
		switch {
		case in.Op == ssa.OpStore && p.shared(in.Address()):
			return false
		case between && len(in.Uses()) > 0 && !isIndex && in.Type() != ssa.Token && !recomputable(in):
			return false
		}
	}
	return true
}

// followsOwnLoad reports whether a result computes an address from memory of its own. A thread that
// repeats a result may find that overwritten already.
func (p *product) followsOwnLoad() bool {
	return slices.ContainsFunc(p.loads(), func(load *ssa.Instr) bool { return p.fromOwn[load.Address()] })
}

func (p *product) loads() []*ssa.Instr {
	return seq.Keep(slices.Concat(p.before, p.step, p.after), func(in *ssa.Instr) bool { return in.Op == ssa.OpLoad })
}

func (p *product) size(t *ssa.Type) int64 { return p.sum.Header.Func().Module().Layout.Size(t) }

// resultBytes is what one result keeps in registers.
func (p *product) resultBytes() (bytes int64) {
	for _, v := range p.state {
		bytes += max(p.size(v.Type()), 4)
	}
	return bytes
}

// fits reports whether the stages and the registers have room for the product.
func (p *product) fits() bool {
	odd := func(in *ssa.Instr) bool { return !Passable(in.Type()) || in.Type() == ssa.I1 }
	return len(p.operands) <= maxOperands && !slices.ContainsFunc(p.operands, odd) &&
		p.resultBytes() <= maxResultBytes && len(p.step) <= maxProductSize
}
