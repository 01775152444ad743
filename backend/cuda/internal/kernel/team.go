package kernel

// In a team every thread runs the code between the phases, and so all take the same branches. That
// holds because memory is written there by one thread only, between barriers.

import (
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/backend/cuda/internal/device"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// SharedAlign is what each variable of unknown size in shared memory is aligned, and padded, to.
const SharedAlign = 64

func (d *draft) team(grid Chain) {
	var phases []Chain
	var firsts Chain
	for _, phase := range d.source.Phases {
		phases, firsts = append(phases, d.copyOf(phase.ByAxis())), append(firsts, d.copyOf(phase[:1])...)
	}
	between := own(d.copyOf(d.source.Grid).Last().Task)
	reads := slices.ContainsFunc(between, func(in *ssa.Instr) bool {
		return in.Op == ssa.OpLoad || in.Call != nil && !in.CalledFunc().IsIntrinsic()
	})

	for _, l := range firsts {
		if reads { // some thread may not yet have read what the phase overwrites
			entry := ssa.SplitEdge(l.Preheader, slices.Index(l.Preheader.Succs(), l.Header))
			barrier(ssa.Before(entry.Terminator()))
			for _, other := range slices.Concat(phases...) {
				if other.Header == l.Header {
					other.Preheader = entry
				}
			}
		}
		barrier(ssa.Before(ssa.SplitEdge(l.Exit, 0).Terminator()))
	}
	for _, phase := range phases {
		spread(phase, threadsOfBlock)
	}
	spread(grid, blocksOfGrid)

	for _, in := range slices.Backward(between) {
		switch {
		case managesStack(in):
			in.ReplaceUses(ssa.Zero(in.Type()))
			in.Erase()
		case in.Op.MayWrite() && forOneThread(in) && !in.Calls("llvm.assume") && !in.Calls("llvm.experimental.noalias.scope.decl"):
			byLeader(in)
		}
	}
	d.share()
}

func byLeader(in *ssa.Instr) {
	b, rest := code.CutBefore(in)
	w := code.At(b)
	barrier(b)
	w.If(leads(w, threadsOfBlock, 0), func() { w.Insert(ssa.NewCloner().CloneInstr(in, w.Func())) }, nil)
	barrier(b)
	w.Br(rest)
	in.Erase()
}

// share moves the team's variables to shared memory. Those of unknown size lie one after another.
func (d *draft) share() {
	pool, used := sharedVariable(d.Name+"_pool", ssa.ArrayType(0, ssa.I8), SharedAlign), code.I64(0)
	pool.Linkage, pool.Init = "external", nil
	for i, original := range d.source.Shared {
		alloca := d.Value(original).(*ssa.Instr)
		w := code.At(ssa.Before(alloca))
		var place ssa.Value
		if bytes, fixed := stackvar.Size(alloca); fixed {
			place = sharedVariable(fmt.Sprint(d.Name, "_shared", i), ssa.ArrayType(max(bytes, 1), ssa.I8), max(alloca.Align, 1))
		} else {
			bytes := w.Mul(w.Resize(alloca.Arg(0), ssa.I64, false), code.I64(d.Module().Layout.Size(alloca.ElemType)))
			place = w.Offset(pool, used)
			used = w.Add(used, w.Binary(ssa.OpAnd, 0, w.Add(bytes, code.I64(SharedAlign-1)), code.I64(-SharedAlign)))
		}
		stackvar.DropLifetime(alloca)
		alloca.ReplaceWith(w.Emit(ssa.OpAddrSpaceCast, ssa.Ptr, place))
	}
}

func sharedVariable(name string, t *ssa.Type, align int64) *ssa.Global {
	symbol := ssa.Symbol{Name: name, Linkage: "internal", AddrSpace: device.SharedSpace, Placement: []string{fmt.Sprint("align ", align)}}
	return &ssa.Global{Symbol: symbol, Kind: ssa.Variable, ValueType: t, Init: ssa.Undef(t)}
}
