package hpvm

import (
	"strings"

	"github.com/weft-compiler/weft/ssa"
)

// hoistDestructors copies to the end of a block the destructors that run next. Clang shares them among
// the ways out of a scope, and tells those apart by a number, which is a phi of constants by now.
func hoistDestructors(end *ssa.Block) {
	c, seen := ssa.NewCloner(), map[*ssa.Block]bool{end: true}
	for from, b := end, soleTarget(end, c); b != nil && !seen[b]; from, b = b, soleTarget(b, c) {
		seen[b] = true
		for in := range b.Instrs() {
			switch {
			case in.Op == ssa.OpPhi:
				c.Values[in] = c.Value(in.ValueFrom(from))
			case isDestructor(in):
				c.CloneInstr(in, end.Func()).MoveBefore(end.Terminator())
			case in.LifetimeObject() == nil && !in.Op.IsTerminator():
				return
			}
		}
	}
}

// soleTarget returns where a block is sure to go, given the values that are known, or nil.
func soleTarget(b *ssa.Block, known *ssa.Cloner) *ssa.Block {
	switch term := b.Terminator(); term.Op {
	case ssa.OpBr:
		return term.Targets()[0]
	case ssa.OpSwitch:
		if way, ok := known.Value(term.Arg(0)).(ssa.Int); ok {
			for i, label := range term.Args()[1:] {
				if label == ssa.Value(way) {
					return term.Targets()[1+i]
				}
			}
			return term.Targets()[0]
		}
	}
	return nil
}

func isDestructor(in *ssa.Instr) bool {
	f := in.CalledFunc()
	return in.Op == ssa.OpCall && f != nil && strings.HasPrefix(f.Name, "_Z") &&
		(strings.HasSuffix(f.Name, "D1Ev") || strings.HasSuffix(f.Name, "D2Ev"))
}
