package heapsra

import (
	"slices"

	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/scalar"
)

const wholeProgramAdvice = "make it static, or use -fweft-whole-program"

// accessesOf lists the loads and stores of a variable, and says why there may be others.
func (p *program) accessesOf(v pointer.Field, at *ssa.Instr) ([]*ssa.Instr, *obstacle) {
	contents := p.Contents(v)
	accesses, exposure := slices.Clone(contents.Accesses), contents.Exposure
	if i := slices.IndexFunc(accesses, pointer.IsMemalign); i >= 0 {
		exposure = accesses[i]
		accesses = slices.DeleteFunc(accesses, pointer.IsMemalign)
	}
	name := srcname.At(v.Variable, at, "a variable")
	switch g, global := v.Variable.(*ssa.Global); {
	case global && !g.IsLocal():
		return accesses, because(at, "other files can see %s, which holds it", name).advise(wholeProgramAdvice)
	case global && !p.startsAsNull(g, v.Offset):
		return accesses, because(at, "%s is no plain pointer that starts as null, and holds it", name)
	case p.Symbols.Held[v.Variable]:
		return accesses, because(at, "%s, whose address is in a constant, holds it", name)
	case exposure != nil:
		if exposure.Block() != nil { // else an earlier split has replaced it
			at = exposure
		}
		return accesses, because(at, "the address of %s, which holds it, is taken", name)
	case contents.Other == nil:
		return accesses, nil
	case !contents.Other.IsPlainAccess():
		return accesses, because(contents.Other, "%s has a volatile or atomic access", name)
	}
	return accesses, because(contents.Other, "%s is accessed as another type", name)
}

// startsAsNull reports whether a global is an ordinary variable, and has no pointer yet at that offset.
func (p *program) startsAsNull(g *ssa.Global, offset int64) bool {
	if g.Kind != ssa.Variable || g.ThreadLocal != "" || g.ExternallyInitialized || g.Section() != "" || g.Init == nil {
		return false
	}
	return ssa.IsUndef(g.Init) || scalar.ConstantAt(p.Layout, g.Init, offset, ssa.Ptr) == null
}
