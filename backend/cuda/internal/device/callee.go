package device

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/ssa"
)

// The driver reserves a kernel's stack for every thread that can be resident: a few hundred thousand.
const maxStack = 8 << 10

// A callee is what is known of a function that a kernel calls.
type callee struct {
	obstacle error
	stack    int64 // in bytes, with the deepest chain of its own callees
}

var errRecursive = errors.New("is recursive")

func (c *Compiler) examine(f *ssa.Func) *callee {
	known := c.callees[f]
	if known == nil {
		known = &callee{obstacle: errRecursive} // for whoever meets f while it is being examined
		c.callees[f] = known
		callsItself := func(in *ssa.Instr) bool { return in.CalledFunc() == f }
		if known.obstacle = c.calleeObstacle(f); known.obstacle != nil && seq.Any(f.Instrs(), callsItself) {
			known.obstacle = errRecursive
		}
		if known.obstacle == nil {
			if known.stack = c.stackOf(f); known.stack > maxStack {
				known.obstacle = fmt.Errorf("needs %d bytes of stack, where a GPU thread gets %d", known.stack, maxStack)
			}
		}
	}
	return known
}

func (c *Compiler) calleeObstacle(f *ssa.Func) error {
	switch {
	case c.host.Interposable(&f.Symbol):
		return errors.New("the linker may replace")
	case f.Sig.Variadic:
		return errVariadic
	}
	if err := cmp.Or(c.instrumentation(f), typeObstacle(f.Sig.Elem), typeObstacle(ssa.StructType(false, f.Sig.Fields...))); err != nil {
		return err
	}
	for in := range f.Instrs() {
		if err := cmp.Or(frameObstacle(in), c.symbolObstacle(in)); err != nil {
			return err
		}
		if err := c.instrObstacle(in); err != nil {
			return err
		}
	}
	return nil
}

func frameObstacle(in *ssa.Instr) error {
	switch {
	case isForkJoin(in):
		return errors.New("spawns tasks")
	case in.Op != ssa.OpAlloca:
		return nil
	}
	switch n, known := stackvar.Count(in); {
	case in.Block() != in.Block().Func().Entry() || !known || n < 0:
		return errDynamic
	case anyUse(in, func(use ssa.Use) bool { return use.User.Atomic != nil }, map[ssa.Value]bool{}):
		return errors.New("has an atomic operation on a local variable")
	}
	return nil
}

func (c *Compiler) stackOf(f *ssa.Func) int64 {
	var own, deepest int64
	for _, p := range f.Params {
		if copied, ok := p.Attrs.Get("byval"); ok {
			own += c.host.Layout.Size(copied.Type)
		}
	}
	for in := range f.Instrs() {
		if in.Op == ssa.OpAlloca {
			bytes, _ := stackvar.Size(in)
			own += bytes
		} else if known := c.callees[in.CalledFunc()]; known != nil {
			deepest = max(deepest, known.stack)
		}
	}
	return own + deepest
}

// symbolObstacle allows a callee to name only constants, and only to read them: the device has copies,
// at other addresses.
func (c *Compiler) symbolObstacle(in *ssa.Instr) (err error) {
	for i, arg := range in.Operands() {
		ssa.VisitSymbols(arg, func(symbol ssa.Value) {
			g, ok := symbol.(*ssa.Global)
			if !ok {
				err = errors.New("takes the address of a function or a label")
				return
			}
			err = cmp.Or(err, c.globalObstacle(g))
			if use := (ssa.Use{User: in, Index: i}); err == nil && g.AddrSpace == 0 &&
				(!arg.Type().IsPtr() || leadsTo(use, revealsAddress, map[ssa.Value]bool{})) {
				err = fmt.Errorf("uses the address of %s", describe(g))
			}
		})
	}
	return err
}

func (c *Compiler) globalObstacle(g *ssa.Global) error {
	switch {
	case g.AddrSpace == SharedSpace:
		return nil
	case g.ThreadLocal != "":
		return errThreadLocal
	case g.Kind != ssa.Constant:
		return fmt.Errorf("uses the global variable '%s'", g.Name)
	case g.Init == nil || g.ExternallyInitialized || c.host.Interposable(&g.Symbol):
		return fmt.Errorf("reads %s, whose value is not known in this file", describe(g))
	case !sameLayout(c.host.Layout, g.ValueType):
		return fmt.Errorf("reads %s, which the GPU lays out differently", describe(g))
	}
	err := typeObstacle(g.ValueType)
	ssa.VisitSymbols(g.Init, func(ssa.Value) { err = fmt.Errorf("reads addresses from %s", describe(g)) })
	return err
}

func describe(g *ssa.Global) string {
	if g.Linkage == "private" {
		return "a constant"
	}
	return "'" + g.Name + "'"
}

// revealsAddress reports whether a use of a pointer does more than read through it. A call of another
// file's function is an obstacle in itself, with a better message.
func revealsAddress(use ssa.Use) bool {
	return use.User.Op != ssa.OpLoad && (use.User.Op != ssa.OpCall || use.User.Calls("llvm.ptrmask"))
}

// leadsTo reports whether a use of a pointer ends in one that satisfies found, by way of address
// arithmetic and of the parameters of callees.
func leadsTo(use ssa.Use, found func(ssa.Use) bool, seen map[ssa.Value]bool) bool {
	in := use.User
	if f := in.CalledFunc(); f != nil && !f.IsDeclaration() && use.Index < len(f.Params) {
		return anyUse(f.Params[use.Index], found, seen)
	}
	if in.Op == ssa.OpGEP || in.Op == ssa.OpPhi || in.Op == ssa.OpSelect {
		return anyUse(in, found, seen)
	}
	return found(use)
}

func anyUse(v ssa.Value, found func(ssa.Use) bool, seen map[ssa.Value]bool) bool {
	if seen[v] {
		return false
	}
	seen[v] = true
	return slices.ContainsFunc(ssa.UsesOf(v), func(use ssa.Use) bool { return leadsTo(use, found, seen) })
}
