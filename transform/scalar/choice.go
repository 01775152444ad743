package scalar

// A function that returns a reference to one of its arguments, as std::max does, leaves a load from a choice of
// addresses. That keeps variables in memory, and hides which array is read. So the load moves into the arms,
// where it mostly repeats one that the comparison has made:
//
//	m = *(*a < *b ? b : a);    →    m = *a < *b ? *b : *a;

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
)

// maxChoices bounds the addresses that one load is unfolded into.
const maxChoices = 8

func unfoldLoads(f *ssa.Func) {
	isLoad := func(in *ssa.Instr) bool { return in.Op == ssa.OpLoad && in.IsPlainAccess() && !in.IsFoldable() }
	var headers map[*ssa.Block]bool
	for _, load := range seq.Filter(f.Instrs(), isLoad) {
		if ssa.Match(load.Address(), ssa.OpSelect, ssa.OpPhi) == nil {
			continue
		}
		if headers == nil {
			headers = shapeOf(f).headers
		}
		if load.Block() == nil {
			continue
		}
		if places := choices(load.Address(), headers); len(places) <= maxChoices && !slices.ContainsFunc(places, isUnseen) {
			unfold(load, headers)
		}
	}
}

// choices lists the addresses that v may be, but stops at more than maxChoices.
func choices(v ssa.Value, headers map[*ssa.Block]bool) []ssa.Value {
	places := []ssa.Value{v}
	for i := 0; i < len(places) && len(places) <= maxChoices; {
		if arms := armsOf(places[i], headers); arms != nil {
			places = slices.Replace(places, i, i+1, arms...)
		} else {
			i++
		}
	}
	return places
}

func armsOf(v ssa.Value, headers map[*ssa.Block]bool) []ssa.Value {
	if choice := ssa.Match(v, ssa.OpSelect); choice != nil {
		return choice.Args()[1:]
	}
	if phi := ssa.Match(v, ssa.OpPhi); phi != nil && len(phi.Args()) > 1 && !headers[phi.Block()] && !phi.Block().IsPad() {
		return phi.Args()
	}
	return nil
}

// isUnseen reports whether an address is neither in a local variable nor one that is loaded from anyway.
func isUnseen(address ssa.Value) bool {
	in, ok := address.(*ssa.Instr)
	if ok {
		if base, _ := pointer.Split(in.Block().Func().Module().Layout, in); ssa.Match(base, ssa.OpAlloca) != nil {
			return false
		}
	}
	if _, global := address.(*ssa.Global); global {
		return false
	}
	return ssa.Match(address, ssa.OpPhi) != nil || !slices.ContainsFunc(ssa.UsesOf(address), func(u ssa.Use) bool { return u.User.Op == ssa.OpLoad })
}

func unfold(load *ssa.Instr, headers map[*ssa.Block]bool) {
	if armsOf(load.Address(), headers) == nil {
		return
	}
	choice := load.Address().(*ssa.Instr)
	if choice.Op == ssa.OpPhi && !loadsFirst(choice, load) {
		return
	}
	var loads []*ssa.Instr
	loadFrom := func(address ssa.Value, end *ssa.Block) ssa.Value {
		copied := ssa.Before(end.Terminator()).Insert(ssa.NewCloner().CloneInstr(load, end.Func()))
		copied.SetArg(0, address)
		loads = append(loads, copied)
		return copied
	}
	var merged *ssa.Instr
	if choice.Op == ssa.OpPhi {
		for _, pred := range slices.Clone(choice.Incoming()) {
			if pred.Terminator().Op != ssa.OpBr {
				ssa.SplitEdge(pred, slices.Index(pred.Succs(), choice.Block()))
			}
		}
		merged = ssa.Before(choice).Phi(load.Type())
		for i, pred := range choice.Incoming() {
			merged.AddIncoming(loadFrom(choice.Arg(i), pred), pred)
		}
	} else {
		head, tail := load.Block(), ssa.SplitBefore(load)
		merged = ssa.Before(load).Phi(load.Type())
		var arms [2]*ssa.Block
		for i := range arms {
			arms[i] = head.Func().NewBlockAfter(head, "")
			ssa.AtEnd(arms[i]).Br(tail)
			merged.AddIncoming(loadFrom(choice.Arg(1+i), arms[i]), arms[i])
		}
		head.Terminator().Erase()
		b := ssa.AtEnd(head)
		b.Loc = load.Loc
		b.CondBr(choice.Arg(0), arms[0], arms[1]) // if it is poison, so was the address
	}
	load.ReplaceWith(merged)
	if len(choice.Uses()) == 0 {
		choice.Erase()
	}
	for _, inner := range loads {
		unfold(inner, headers)
	}
}

// loadsFirst reports whether a load can move up to the edges into a phi's block.
func loadsFirst(phi, load *ssa.Instr) bool {
	if load.Block() != phi.Block() || slices.ContainsFunc(phi.Incoming(), func(b *ssa.Block) bool {
		op := b.Terminator().Op
		return op != ssa.OpBr && op != ssa.OpCondBr
	}) {
		return false
	}
	for in := load.Prev(); in.Op != ssa.OpPhi; in = in.Prev() {
		if !isPure(in) && in.Op != ssa.OpLoad && !in.Calls("llvm.lifetime.end") || in.Op == ssa.OpLoad && !in.IsPlainAccess() {
			return false
		}
	}
	return true
}
