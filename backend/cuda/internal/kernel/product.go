package kernel

// This file recognises a product: two parallel loops around a sequential one, in which each value that
// comes from memory is the same for a whole row of the results, or for a whole column. A matrix product
// is one, in any layout, and so are all-pairs distances and a min-plus product.
//
// No alias analysis is needed. What a whole row reads, no iteration writes, since they are independent.
// That argument needs two iterations on each axis, which the host tests before it picks this kernel.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/ssa"
)

// A product is a nest of straight-line code. Its x and y are the axes of the results.
type product struct {
	axes       Chain       // x, y, and z if there is a batch of products
	guards     []ssa.Value // unless all hold, the nest does nothing
	inX, inY   *slopes
	sum        *loops.Loop
	counter    *ssa.Instr // the phi that counts the steps of sum
	test       *ssa.Instr
	inductions map[*ssa.Instr]int64 // the phis of sum that move by a constant

	before, step, after []*ssa.Instr // for one result
	varies              map[ssa.Value]bool
	carried             []*ssa.Instr // phis of sum
	cells               []*cell
	operands            []*ssa.Instr // shared by a row or a column, and so worth staging
}

// A cell is memory that one result is accumulated in.
type cell struct{ load, store *ssa.Instr }

const (
	maxOperands    = 4
	maxResultBytes = 32
	maxProductSize = 80
)

func recognise(grid, axes Chain) *product {
	last := grid.Last()
	inner := Natural(last).Children
	if len(axes) < 2 || len(last.Task.Children) > 0 || len(inner) != 1 || len(inner[0].Children) > 0 {
		return nil
	}
	p := &product{axes: axes, inX: newSlopes(axes[0].Index), inY: newSlopes(axes[1].Index), sum: inner[0]}
	if !p.rectangular(grid) || !p.split(last) || !p.counted() || !p.classify() {
		return nil
	}
	return p
}

// shared reports whether a value is the same along x or along y.
func (p *product) shared(v ssa.Value) bool { return !p.inX.dependent[v] || !p.inY.dependent[v] }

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

// line lists the instructions from a block on, while there is only one way, and returns the block
// that ends that.
func line(b *ssa.Block, until *ssa.Block) (list []*ssa.Instr, end *ssa.Block) {
	for ; b != until && len(b.Preds()) == 1; b = b.Succs()[0] {
		for in := range b.Instrs() {
			if !in.Op.IsTerminator() {
				list = append(list, in)
			}
		}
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

// classify sorts what a step does into operands, cells and the arithmetic of one result.
func (p *product) classify() bool {
	p.varies = map[ssa.Value]bool{}
	own, fetched := map[ssa.Value]bool{}, map[ssa.Value]bool{}
	for phi := range p.sum.Header.Phis() {
		p.varies[phi], own[phi] = true, slices.Contains(p.carried, phi)
	}
	some := func(in *ssa.Instr, set map[ssa.Value]bool) bool {
		return slices.ContainsFunc(in.Args(), func(v ssa.Value) bool { return set[v] })
	}
	for _, in := range p.step {
		p.varies[in], own[in], fetched[in] = some(in, p.varies), some(in, own) || !p.shared(in), some(in, fetched) || in.Op == ssa.OpLoad
		switch {
		case in.Op == ssa.OpStore && !p.closeCell(in):
			return false
		case in.Op == ssa.OpLoad && own[in]:
			if p.varies[in] || len(p.cells) > 0 {
				return false
			}
			p.varies[in], p.cells = true, append(p.cells, &cell{load: in})
		}
	}
	if len(p.cells) > 0 && p.cells[0].store == nil {
		return false
	}
	for _, in := range p.step {
		feedsResult := func(u ssa.Use) bool { return own[u.User] || u.User.Op == ssa.OpStore }
		if p.varies[in] && fetched[in] && !own[in] && in.Op != ssa.OpStore && slices.ContainsFunc(in.Uses(), feedsResult) {
			p.operands = append(p.operands, in)
		}
	}
	return p.worthTiling() && p.leavesSharedAlone() && !p.followsOwnLoad()
}

// closeCell accepts the one store of a step, if it is to the address that the cell was loaded from.
// Two cells might be the same memory.
func (p *product) closeCell(store *ssa.Instr) bool {
	if len(p.cells) == 0 || p.cells[0].store != nil {
		return false
	}
	c := p.cells[0]
	c.store = store
	return store.AccessType() == c.load.Type() && sameValue(store.Address(), c.load.Address())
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
	loads := slices.DeleteFunc(slices.Concat(p.before, p.step, p.after), func(in *ssa.Instr) bool { return in.Op != ssa.OpLoad })
	return slices.ContainsFunc(loads, func(own *ssa.Instr) bool {
		from := newSlopes(own).dependent
		return !p.shared(own) && slices.ContainsFunc(loads, func(load *ssa.Instr) bool { return from[load.Address()] })
	})
}

func (p *product) size(t *ssa.Type) int64 { return p.sum.Header.Func().Module().Layout.Size(t) }

// resultBytes is what one result keeps in registers.
func (p *product) resultBytes() (bytes int64) {
	for _, phi := range p.carried {
		bytes += max(p.size(phi.Type()), 4)
	}
	for _, c := range p.cells {
		bytes += max(p.size(c.load.Type()), 4)
	}
	return bytes
}

func (p *product) worthTiling() bool {
	along := func(s *slopes) bool {
		return slices.ContainsFunc(p.operands, func(in *ssa.Instr) bool { return s.dependent[in] })
	}
	odd := func(in *ssa.Instr) bool { return !Passable(in.Type()) || in.Type() == ssa.I1 }
	return along(p.inX) && along(p.inY) && len(p.operands) <= maxOperands && !slices.ContainsFunc(p.operands, odd) &&
		p.resultBytes() > 0 && p.resultBytes() <= maxResultBytes && len(p.step) <= maxProductSize
}
