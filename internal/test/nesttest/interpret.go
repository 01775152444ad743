package nesttest

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/scalar"
)

// A Machine runs the integer and pointer arithmetic of a nest. What it loads depends on the address
// alone. Integers are held with their sign extended.
type Machine struct {
	// Iteration counts the back edges taken since each loop was last entered.
	Iteration map[*loops.Loop]int64

	f      *ssa.Func
	values map[ssa.Value]int64
}

// Start returns a machine at the entry of the nest's function.
func (n Nest) Start(args []int64) *Machine {
	m := &Machine{Iteration: map[*loops.Loop]int64{}, f: n.Loop.Header.Func(), values: map[ssa.Value]int64{}}
	for i, param := range m.f.Params {
		m.values[param] = args[i]
	}
	return m
}

// Run calls visit after each instruction, and reports whether the function returned in good time.
func (m *Machine) Run(visit func(in *ssa.Instr)) bool {
	const maxBlocks = 3000
	var from *ssa.Block
	b := m.f.Entry()
	for range maxBlocks {
		m.enter(from, b)
		for in := range b.Instrs() {
			if in.Op != ssa.OpPhi && scev.Analyzable(in.Type()) {
				m.values[in] = m.compute(in)
			}
			visit(in)
		}
		switch term := b.Terminator(); {
		case term.Op == ssa.OpRet:
			return true
		case term.Op == ssa.OpCondBr && m.Value(term.Arg(0)) == 0:
			from, b = b, term.Targets()[1]
		default:
			from, b = b, term.Targets()[0]
		}
	}
	return false
}

func (m *Machine) enter(from, b *ssa.Block) {
	if l := loops.Of(m.f).Innermost(b); l != nil && l.Header == b {
		if m.Iteration[l]++; !l.Contains(from) {
			m.Iteration[l] = 0
		}
	}
	phis := slices.Collect(b.Phis())
	for i, v := range seq.Map(phis, func(phi *ssa.Instr) int64 { return m.Value(phi.ValueFrom(from)) }) {
		m.values[phis[i]] = v
	}
}

// Value returns the latest value of v. An instruction that has not run is computed on the spot.
func (m *Machine) Value(v ssa.Value) int64 {
	if n, ok := m.values[v]; ok {
		return n
	}
	if c, ok := v.(ssa.Int); ok {
		return c.Int64()
	}
	if in, ok := v.(*ssa.Instr); ok && scev.Analyzable(in.Type()) {
		return m.compute(in)
	}
	return 0
}

func (m *Machine) compute(in *ssa.Instr) int64 {
	if address, ok := m.f.Module().Layout.AddressOf(in); ok {
		sum := m.Value(address.Base) + address.Offset
		for _, term := range address.Terms {
			sum += m.Value(term.Index) * term.Scale
		}
		return sum
	}
	switch in.Op {
	case ssa.OpLoad:
		return int64(uint64(m.Value(in.Arg(0)))*0x9e3779b97f4a7c15>>60) - 3
	case ssa.OpAShr: // a nest may shift too far, which Evaluate leaves alone
		return m.Value(in.Arg(0)) >> uint64(m.Value(in.Arg(1)))
	case ssa.OpSelect:
		return m.Value(in.Arg(2 + int(m.Value(in.Arg(0))))) // true is -1
	}
	result, ok := scalar.Evaluate(in, m.constant).(ssa.Int) // which its own test holds against LLVM
	if !ok {
		panic("nesttest: cannot interpret " + in.String())
	}
	return result.Int64()
}

// constant returns the latest value of an integer or a pointer.
func (m *Machine) constant(v ssa.Value) ssa.Value {
	if v.Type().IsPtr() {
		return ssa.ConstInt(ssa.I64, m.Value(v))
	}
	return ssa.ConstInt(v.Type(), m.Value(v))
}

// Poly returns the present value of p.
func (m *Machine) Poly(p scev.Poly) int64 {
	var sum int64
	for _, t := range p.Terms() {
		product := t.Coef
		for _, a := range t.Atoms {
			product *= m.atom(a)
		}
		sum += product
	}
	return sum
}

func (m *Machine) atom(a *scev.Atom) int64 {
	switch x, y := m.Poly(a.X), m.Poly(a.Y); a.Kind {
	case scev.Counter:
		return m.Iteration[a.Loop]
	case scev.Div:
		return scev.FloorDiv(x, max(y, 1))
	case scev.Mod:
		return x - max(y, 1)*scev.FloorDiv(x, max(y, 1))
	case scev.Min:
		return min(x, y)
	case scev.Max:
		return max(x, y)
	}
	return m.Value(a.Value)
}

// Holds reports whether no condition is negative.
func (m *Machine) Holds(conditions []scev.Poly) bool {
	return !slices.ContainsFunc(conditions, func(c scev.Poly) bool { return m.Poly(c) < 0 })
}

// Passes reports whether the clauses of some checks hold.
func (m *Machine) Passes(checks depend.Checks) bool {
	return !slices.ContainsFunc(checks.Clauses, func(c depend.Clause) bool { return !slices.ContainsFunc(c, m.Holds) })
}
