package vectorize

// A small array that the body declares becomes an array of vectors, so that each lane has its own:
//
//	for (x...) { int sum[3]; ... sum[c] += f(x); }   →   for (x...; x += 4) { int sum[3][4]; ... sum[c][0:4] += f(x:4); }
//
// An index on which the lanes disagree is compared with that of each element.

import (
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// mostElements is the length of the longest such array.
const mostElements = 64

type local struct {
	alloca       *ssa.Instr
	size, length int64 // of an element, and in those
}

// findLocals notes the variable of each instruction that declares or accesses one.
func (p *plan) findLocals(l *loops.Loop) error {
	p.locals = map[*ssa.Instr]*local{}
	for in := range l.Instrs() {
		alloca, _ := in.LifetimeObject().(*ssa.Instr)
		if in.LifetimeObject() == nil || p.locals[in] != nil {
			continue
		}
		if alloca == nil || alloca.Op != ssa.OpAlloca || len(alloca.Args()) > 0 || !p.addLocal(l, alloca) {
			return keptInMemory(in.LifetimeObject())
		}
	}
	return nil
}

func keptInMemory(variable ssa.Value) error {
	return fmt.Errorf("each iteration keeps %s in memory of its own", srcname.Of(variable, "a variable"))
}

// addLocal reports whether the loop only clears a variable, and loads and stores whole elements.
func (p *plan) addLocal(l *loops.Loop, alloca *ssa.Instr) bool {
	v := &local{alloca: alloca}
	bytes, _ := stackvar.Size(alloca)
	p.locals[alloca] = v
	addresses := flood.From(func(in *ssa.Instr) []*ssa.Instr {
		return slices.DeleteFunc(slices.Clone(in.Users()), func(user *ssa.Instr) bool { return user.Op != ssa.OpGEP })
	}, alloca)
	for _, address := range addresses {
		for _, use := range address.Uses() {
			switch in := use.User; {
			case in.Op == ssa.OpGEP:
				continue
			case in.LifetimeObject() != nil:
			case in.Calls("llvm.memset") && address == alloca && in.Arg(1) == ssa.Zero(ssa.I8) && in.Arg(2) == emit.I64(bytes):
			case !in.IsPlainAccess() || in.Op == ssa.OpStore && use.Index == 0 || !fitsLane(in.AccessType()) || in.AccessType() == ssa.I1:
				return false
			default:
				size := l.Header.Func().Module().Layout.Size(in.AccessType())
				if v.size != 0 && v.size != size || in.Align < size || alloca.Align < size {
					return false
				}
				v.size, v.length = size, bytes/size
			}
			if l.Defines(use.User) {
				p.locals[use.User] = v
			}
		}
	}
	return v.size > 0 && v.length <= mostElements && v.size*v.length == bytes
}

// checkLocals makes sure that no iteration needs what another has left in a variable, and that none is taken for invariant.
func (p *plan) checkLocals() error {
	starts, ends := map[*local]*ssa.Instr{}, map[*local]bool{}
	for in := range p.Instrs() {
		ends[p.locals[in]] = ends[p.locals[in]] || in.Calls("llvm.lifetime.end")
	}
	for in := range p.Instrs() {
		switch v := p.locals[in]; {
		case v == nil || in == v.alloca || in.Calls("llvm.lifetime.end"):
		case in.Calls("llvm.lifetime.start"):
			starts[v] = in
		case !ends[v] || starts[v] == nil || !p.tree.Available(starts[v], in) || p.Scope.IsEarly(in):
			return keptInMemory(v.alloca)
		}
	}
	return nil
}

// widestForLocals is the most lanes whose variables fit the stack.
func (p *plan) widestForLocals() int64 {
	var bytes int64
	for in, v := range p.locals {
		if in == v.alloca {
			bytes += v.size * v.length
		}
	}
	return depend.StackBytes / max(bytes, 1)
}

func (p *plan) localCycles(in *ssa.Instr, width int64) float64 {
	registers := p.model.Fills(in.AccessType(), width)
	if p.uniformAt(in.Address(), in.Block()) {
		return 0.5 * registers
	}
	return float64(p.locals[in].length) * (registers + p.model.Fills(ssa.I8, width))
}

// useLocal writes an instruction that has a variable.
func (w *widener) useLocal(in *ssa.Instr) ssa.Value {
	e, v := w.e, w.locals[in]
	t := ssa.IntType(int(8 * v.size))
	if in.Call == nil {
		t = in.AccessType()
	}
	element := func(offset ssa.Value) row {
		return row{w, e.Offset(w.memoryOf(v), e.Mul(offset, emit.I64(w.width))), t}
	}
	put := func(at row, mask, x ssa.Value) {
		if mask != nil {
			x = e.Select(mask, x, at.frozen())
		}
		at.set(x)
	}
	eachElement := func(body func(offset ssa.Value)) {
		e.For(emit.I64(0), emit.I64(v.size*v.length), v.size, body, emit.Settled.Property(), emit.NoVectors())
	}
	if in.Call != nil {
		eachElement(func(offset ssa.Value) { put(element(offset), w.mask, ssa.Zero(w.vectorOf(t))) })
		return nil
	}
	offset := w.offsetIn(v, in.Address())
	switch {
	case !isVector(offset) && in.Op == ssa.OpLoad:
		return element(offset).frozen()
	case !isVector(offset):
		put(element(offset), w.mask, w.vector(in.Arg(0)))
		return nil
	}
	indices := e.Emit(ssa.OpTrunc, w.vectorOf(ssa.I8), e.Binary(ssa.OpUDiv, 0, offset, w.splat(emit.I64(v.size))))
	result := w.newVariable(ssa.Zero(w.vectorOf(t)))
	eachElement(func(at ssa.Value) {
		index := e.Resize(e.Binary(ssa.OpUDiv, 0, at, emit.I64(v.size)), ssa.I8, false)
		if here := w.both(w.mask, e.Compare(ssa.EQ, indices, w.splat(index))); in.Op == ssa.OpLoad {
			result.set(e.Select(here, element(at).frozen(), result.get()))
		} else {
			put(element(at), here, w.vector(in.Arg(0)))
		}
	})
	return result.get()
}

func (w *widener) memoryOf(v *local) ssa.Value {
	if w.arrays[v] == nil {
		w.arrays[v] = w.e.Local(ssa.ArrayType(v.length, w.vectorOf(ssa.IntType(int(8*v.size)))))
	}
	return w.arrays[v]
}

// placeInLane returns the address in lane k's variable for a scalar access to the original.
func (w *widener) placeInLane(v *local, access *ssa.Instr, k ssa.Value) ssa.Value {
	at := code.At(ssa.Before(access))
	offset := at.Sub(at.Emit(ssa.OpPtrToInt, ssa.I64, access.Address()), at.Emit(ssa.OpPtrToInt, ssa.I64, v.alloca))
	return at.Offset(w.memoryOf(v), at.Add(at.Mul(offset, emit.I64(w.width)), at.Mul(k, emit.I64(v.size))))
}

// offsetIn returns the bytes from the start of a variable to an address in it.
func (w *widener) offsetIn(v *local, address ssa.Value) ssa.Value {
	number := func(v ssa.Value) ssa.Value { return w.e.Emit(ssa.OpPtrToInt, v.Type().WithScalar(ssa.I64), v) }
	at, start := number(w.value(address)), number(w.value(v.alloca))
	if isVector(at) {
		start = w.splat(start)
	}
	return w.e.Binary(ssa.OpSub, 0, at, start)
}

// localLength returns the length of a variable that a loop walks through, or 0.
func (p *plan) localLength(l *loops.Loop) float64 {
	for in := range l.Instrs() {
		if v := p.locals[in]; v != nil && in.Address() != nil && len(l.Children) == 0 && l.Moves(in.Address()) &&
			!slices.ContainsFunc(l.Sources(in.Address()), func(source *ssa.Instr) bool { return source.Op == ssa.OpLoad }) {
			return float64(v.length)
		}
	}
	return 0
}
