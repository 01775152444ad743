package parallelize

// On a GPU a small scratch array is a variable of each thread, and so is a small array of variable length. The
// card interleaves those of neighbouring threads, and the loops inside can then be shared out too.
//
//	double line[64];                                kernel (i..., j...) {
//	for (i...) for (j...) { fill(line); use(line); }   →   double line[64]; fill(line); use(line); }

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/internal/base/arith"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// threadBytes bounds all such arrays of a loop together. The driver reserves that for every thread that the card can hold.
const threadBytes = 8 << 10

// findThreadArrays returns the copies that can be variables.
func (p *plan) findThreadArrays() (own []*depend.Copy) {
	room := int64(threadBytes)
	for _, c := range p.Copies {
		variable := ssa.Match(c.Base.Value, ssa.OpAlloca)
		if !c.Dead || variable == nil || len(variable.Args()) > 0 {
			continue
		}
		if bytes, _ := stackvar.Size(variable); bytes <= room {
			own, room = append(own, c), room-bytes
			p.Locals = append(p.Locals, p.addressesIn(variable)...)
		}
	}
	p.sized = seq.Filter(p.Instrs(), func(in *ssa.Instr) bool { return in.Op == ssa.OpAlloca && len(in.Args()) > 0 })
	varies := func(in *ssa.Instr) bool { return !p.Scope.IsInvariant(in.Arg(0)) }
	if len(p.sized) == 0 || slices.ContainsFunc(p.sized, varies) {
		p.sized = nil
	} else {
		p.roomForEach = room / int64(len(p.sized))
	}
	return own
}

// addressesIn lists a variable, and the addresses in it that are computed before the loop.
func (p *plan) addressesIn(variable *ssa.Instr) []*ssa.Instr {
	return flood.From(func(address *ssa.Instr) []*ssa.Instr {
		return seq.Keep(address.Users(), func(user *ssa.Instr) bool {
			return user.Op == ssa.OpGEP && !p.Defines(user) && p.Scope.Dominates(user.Block(), p.Header)
		})
	}, variable)
}

func (p *plan) elementsFor(array *ssa.Instr) int64 {
	return p.roomForEach / max(p.Header.Func().Module().Layout.Size(array.ElemType), 1)
}

// alignmentIn returns what divides the distances between the accesses to an array, and each one's size.
func alignmentIn(scratch *depend.Copy) int64 {
	align := int64(threadAlign)
	for _, a := range scratch.Accesses {
		align = arith.GCD(align, arith.GCD(a.Poly.Content(), a.Size.Content()))
	}
	return align
}

// requireRoom tests that the arrays of variable length fit, and that the copies in scratch memory are aligned.
func (r *rewriter) requireRoom(e *emit.Emitter) {
	for _, c := range r.Copies {
		if r.gpu && c.Operator == nil {
			e.Require(e.Compare(ssa.EQ, e.Binary(ssa.OpAnd, 0, e.Exact(c.Lo), emit.I64(alignmentIn(c)-1)), emit.I64(0)))
		}
	}
	for _, array := range r.sized {
		e.Require(e.Compare(ssa.ULE, e.Resize(e.Invariant(array.Arg(0)), ssa.I64, false), emit.I64(r.elementsFor(array))))
	}
}

// declareSized gives the arrays of variable length their greatest, so that the task leaves its stack pointer alone.
func (r *rewriter) declareSized(c *ssa.Cloner) {
	for _, array := range r.sized {
		fixed := r.e.Alloca(ssa.ArrayType(r.elementsFor(array), array.ElemType))
		fixed.Align, c.Values[array] = max(fixed.Align, array.Align), fixed
	}
	for in := range r.Instrs() {
		if len(r.sized) > 0 && (in.Calls("llvm.stacksave") || in.Calls("llvm.stackrestore")) {
			c.Values[in] = ssa.Poison(ssa.Ptr)
		}
	}
}
