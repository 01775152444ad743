package managed

import (
	"github.com/weft-compiler/weft/internal/unwind"
	"github.com/weft-compiler/weft/ssa"
)

// catchUnwinding makes every exception that leaves instrs, and with them f, pass through a resume.
// It returns the one that it adds, if any.
func catchUnwinding(f *ssa.Func, instrs []*ssa.Instr) []*ssa.Instr {
	var throwing []*ssa.Instr
	for _, in := range instrs {
		switch {
		case in.Block() == nil:
		case in.Op == ssa.OpLandingPad:
			unwind.EnterAlways(in)
		case in.Op == ssa.OpCall && unwind.MayThrow(in):
			throwing = append(throwing, in)
		}
	}
	if len(throwing) == 0 {
		return nil
	}
	return []*ssa.Instr{unwind.Through(f, throwing)}
}
