package heapsra

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

// A variable is a pointer in a global or on the stack, be it a member of a struct there.
type variable struct {
	object ssa.Value
	offset int64
}

// An object is the accesses of a global or an alloca.
type object struct {
	accesses []objectAccess
	exposed  bool       // it has some other use, which may reach any part of it
	exposure *ssa.Instr // that use, if it is known
}

type objectAccess struct {
	in     *ssa.Instr
	offset int64
}

const wholeProgramAdvice = "make it static, or use -fweft-whole-program"

// variableAt returns what an address names, if it is a fixed part of a global or an alloca.
func (p *program) variableAt(address ssa.Value) (variable, bool) {
	const maxSteps = 16 // in unreachable code, arithmetic may go round
	v := variable{object: address}
	for range maxSteps {
		step, ok := p.Layout.AddressOf(v.object)
		if !ok || len(step.Terms) > 0 {
			break
		}
		v = variable{step.Base, v.offset + step.Offset}
	}
	_, global := v.object.(*ssa.Global)
	return v, global || match(v.object, ssa.OpAlloca) != nil
}

// accessesOf lists the loads and stores of a variable, and says why there may be others.
func (p *program) accessesOf(v variable, at *ssa.Instr) ([]*ssa.Instr, *obstacle) {
	var list []*ssa.Instr
	name := srcname.At(v.object, at, "a variable")
	why := p.whyExposed(v, name, at)
	for _, a := range p.objectOf(v.object).accesses {
		t := a.in.AccessType()
		switch {
		case a.offset >= v.offset+p.Layout.Size(ssa.Ptr) || a.offset+p.Layout.StoreSize(t) <= v.offset:
		case !a.in.IsPlainAccess():
			why = cmp.Or(why, because(a.in, "%s has a volatile or atomic access", name))
		case a.offset != v.offset || t != ssa.Ptr:
			why = cmp.Or(why, because(a.in, "%s is accessed as another type", name))
		default:
			list = append(list, a.in)
		}
	}
	return list, why
}

func (p *program) whyExposed(v variable, name string, at *ssa.Instr) *obstacle {
	g, global := v.object.(*ssa.Global)
	switch {
	case global && !g.IsLocal():
		return because(at, "other files can see %s, which holds it", name).advise(wholeProgramAdvice)
	case global && (g.Kind != ssa.Variable || g.ThreadLocal != "" || g.ExternallyInitialized || inSection(g) || !p.nullAt(g.Init, v.offset)):
		return because(at, "%s is no plain pointer that starts as null, and holds it", name)
	case p.taken[v.object]:
		return because(at, "%s, whose address is in a constant, holds it", name)
	}
	if o := p.objectOf(v.object); o.exposed {
		if o.exposure != nil && o.exposure.Block() != nil {
			at = o.exposure
		}
		return because(at, "the address of %s, which holds it, is taken", name)
	}
	return nil
}

func (p *program) objectOf(base ssa.Value) *object {
	o := p.objects[base]
	if o == nil {
		o = &object{}
		p.objects[base] = o
		p.gather(o, base, p.mentions[base])
		p.gather(o, base, ssa.UsesOf(base))
	}
	return o
}

func (p *program) gather(o *object, base ssa.Value, uses []ssa.Use) {
	for _, u := range uses {
		in := u.User
		if in.Block() == nil { // a call or a copy, which an earlier split has replaced
			o.exposed = true
			continue
		}
		v, _ := p.variableAt(in.Arg(u.Index))
		switch {
		case v.object != base:
			o.exposed, o.exposure = true, in
		case in.Address() != nil && u.Index == len(in.Args())-1 && p.Layout.Sized(in.AccessType()):
			o.accesses = append(o.accesses, objectAccess{in, v.offset})
		case in.Op == ssa.OpGEP && u.Index == 0:
			p.gather(o, base, in.Uses())
		case in.LifetimeObject() == nil:
			o.exposed, o.exposure = true, in
		}
	}
}

// nullAt reports whether a constant has a null pointer at that offset.
func (p *program) nullAt(c ssa.Value, offset int64) bool {
	whole, ok := c.(*ssa.Aggregate)
	if !ok || whole.Typ.Kind != ssa.StructKind {
		return c != nil && (c == ssa.Zero(c.Type()) || ssa.IsUndef(c)) && offset >= 0 &&
			offset+p.Layout.Size(ssa.Ptr) <= p.Layout.Size(c.Type())
	}
	for i, member := range whole.Elems {
		if p.nullAt(member, offset-p.Layout.FieldOffset(whole.Typ, i)) {
			return true
		}
	}
	return false
}

func inSection(g *ssa.Global) bool {
	return slices.ContainsFunc(g.Placement, func(p string) bool { return strings.HasPrefix(p, "section") })
}
