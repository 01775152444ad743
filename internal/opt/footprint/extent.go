package footprint

// This file says how large areas are.

// Written returns the addresses that may be written through the area's pointer.
func (a *Area) Written() Range { return a.written }

// Reach returns all the addresses of an area.
func (p *Program) Reach(a *Area) Range { return p.Hull(a.read, a.written) }

// Length returns how many integers a range has, which is none if it is empty.
func (p *Program) Length(r Range) Range {
	return p.Greatest(p.Hull(p.Plus(p.Sub(p.Greatest(r), p.least(r)), 1), p.Const(0)))
}
