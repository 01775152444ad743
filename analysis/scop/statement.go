package scop

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/ssa"
)

// A Statement is what the schedule moves as one. It computes again whatever it can of the values that
// it uses, so that hoisting and value numbering leave no scalar dependences behind.
//
// An instance takes Formulas and Reads, runs Prelude, then Blocks if it has any, and ends with Writes.
type Statement struct {
	Name     string
	Loops    []*loops.Loop // around it, from the outside in
	Formulas []Formula
	Reads    []Transfer
	Prelude  []*ssa.Instr // each after its operands; the last may be a store
	Blocks   []*ssa.Block // less the phis of the first
	Last     *ssa.Block   // the block whose terminator is not part of it; if nil, Blocks end at Next
	Next     *ssa.Block
	Writes   []Transfer
	Accesses []*Access

	scope  *scev.Scope
	domain string
	at     *ssa.Instr // where in the original it takes its operands
	seen   map[*ssa.Instr]bool
}

// A Formula gives the value of an induction.
type Formula struct {
	Phi   *ssa.Instr
	Value scev.Expr
}

// A Transfer moves a value into or out of a variable.
type Transfer struct {
	Value    ssa.Value
	Variable *Variable
}

func (st *Statement) uses(v *Variable) bool {
	return slices.ContainsFunc(slices.Concat(st.Reads, st.Writes), func(t Transfer) bool { return t.Variable == v })
}

// Stride returns how much p grows when the statement's counters grow by step.
func (st *Statement) Stride(p scev.Poly, step []int64) scev.Poly {
	moved := p
	for i, l := range st.Loops {
		if counter := st.scope.Counter(l); step[i] != 0 {
			moved = st.scope.Substitute(moved, counter, counter.Poly().Plus(step[i]))
		}
	}
	return moved.Sub(p)
}

// Unconditional reports whether the statement runs once in each iteration of its loops, each of which is
// tested first or last.
func (st *Statement) Unconditional() bool {
	b := st.at.Block()
	for _, l := range slices.Backward(st.Loops) {
		test := st.scope.Count(l).Exit.From
		if test != l.Latch() && (test != l.Header || b == l.Header) || !st.scope.Dominates(b, l.Latch()) {
			return false
		}
		b = st.start(l)
	}
	// A statement for an edge stands at the branch, which may have another way.
	return st.scope.Dominates(b, st.scope.Blocks[len(st.scope.Blocks)-1]) && st.at.Op != ssa.OpCondBr && st.at.Op != ssa.OpSwitch
}

// start returns a loop's preheader, or the block before it if that only skips a loop without iterations.
func (st *Statement) start(l *loops.Loop) *ssa.Block {
	b, count := l.Preheader(), st.scope.Count(l)
	for len(b.Preds()) == 1 && st.scope.Contains(b.Preds()[0]) && count.Exit.From == l.Latch() {
		before := b.Preds()[0]
		if before.Terminator().Op == ssa.OpBr {
			b = before
			continue
		}
		if cond := st.scope.Branch(before, b); cond.Op == scev.NonNeg && cond.Poly.Equal(count.Trips) {
			return before
		}
		break
	}
	return l.Preheader()
}

// Size counts the instructions of an instance, those that compute addresses aside.
func (st *Statement) Size() int {
	instrs := slices.AppendSeq(slices.Clone(st.Prelude), ssa.InstrsOf(st.Blocks))
	return len(st.Reads) + len(st.Writes) + len(slices.DeleteFunc(instrs, func(in *ssa.Instr) bool {
		return in.Op == ssa.OpGEP || in.Op == ssa.OpSExt || in.Op == ssa.OpPhi || in.Op.IsTerminator()
	}))
}

// findStatements repeats until no more values turn out to need saving.
func (s *Scop) findStatements() error {
	if err := s.findVariables(); err != nil {
		return err
	}
	s.findResults()
	for saved := -1; saved != len(s.saved); {
		saved, s.Statements = len(s.saved), nil
		s.addEdge(s.Nests[0].Preheader(), s.Nests[0].Header, "true")
		for _, u := range s.units {
			s.addStatements(u)
		}
		s.LiveOut = s.newStatement(s.Exit().To.First(), "")
		for _, result := range s.Results {
			s.take(s.LiveOut, result)
		}
	}
	for i, st := range s.Statements {
		st.Name = fmt.Sprint("S", i)
	}
	if len(s.Statements) == 0 {
		return errors.New("it has no effect")
	}
	return nil
}

// findResults counts as used what a used integer or address is computed from. The analysis of later
// code sees through such arithmetic, so what is made of that code may use the operands instead.
func (s *Scop) findResults() {
	var add func(v ssa.Value)
	add = func(v ssa.Value) {
		in, _ := v.(*ssa.Instr)
		if !s.Scope.Defines(v) || slices.Contains(s.Results, in) {
			return
		}
		if s.Results = append(s.Results, in); in.Op.IsPure() && in.Op != ssa.OpPhi {
			for _, arg := range in.Args() {
				if scev.Analyzable(arg.Type()) {
					add(arg)
				}
			}
		}
	}
	for in := range ssa.InstrsOf(s.Scope.Blocks) {
		if slices.ContainsFunc(in.Uses(), func(u ssa.Use) bool { return !s.Scope.Defines(u.User) }) {
			add(in)
		}
	}
}

func (s *Scop) newStatement(at *ssa.Instr, domain string) *Statement {
	st := &Statement{scope: s.Scope, at: at, domain: domain, seen: map[*ssa.Instr]bool{}}
	if s.Scope.Contains(at.Block()) {
		st.Loops = s.Scope.LoopsAround(at.Block())
	}
	return st
}

// addStatements makes one statement of each store in a unit if they are independent enough, else one
// of the whole. The writes on an edge are one more, since they happen at once.
func (s *Scop) addStatements(u *unit) {
	entry := u.blocks[0]
	var edges []*ssa.Block
	if u.last != nil {
		edges = u.last.Succs()
	}
	if s.splits(u) {
		for in := range entry.Instrs() {
			if in.Op == ssa.OpStore || s.saved[in] != nil {
				s.addRoot(in)
			}
		}
	} else {
		st := s.whole(u)
		if len(edges) == 1 {
			s.write(st, s.edgeWrites(u.last, edges[0]))
			edges = nil
		}
		if len(st.Writes) > 0 || slices.ContainsFunc(st.Accesses, func(a *Access) bool { return a.Write }) || s.anyIn(u, s.setsErrno) {
			s.Statements = append(s.Statements, st)
		}
	}
	for _, to := range edges {
		s.addEdge(u.last, to, s.edgeDomain(u.last, to))
	}
}

func (s *Scop) addEdge(from, to *ssa.Block, domain string) {
	if writes := s.edgeWrites(from, to); len(writes) > 0 {
		st := s.newStatement(from.Terminator(), domain)
		s.write(st, writes)
		s.Statements = append(s.Statements, st)
	}
}

func (s *Scop) anyIn(u *unit, match func(*ssa.Instr) bool) bool {
	return slices.ContainsFunc(slices.Collect(ssa.InstrsOf(u.blocks)), match)
}

// splits reports whether each store of a unit, and the edge out of it, can compute its own operands,
// without repeating arithmetic on loaded values.
func (s *Scop) splits(u *unit) bool {
	if len(u.blocks) > 1 || s.anyIn(u, func(in *ssa.Instr) bool { return s.setsErrno(in) || in.Op == ssa.OpFreeze }) {
		return false
	}
	block, owner := u.blocks[0], map[*ssa.Instr]*ssa.Instr{}
	var alone func(v ssa.Value, root *ssa.Instr) bool
	alone = func(v ssa.Value, root *ssa.Instr) bool {
		in, ok := v.(*ssa.Instr)
		if !ok || in.Block() != block || owner[in] == root {
			return true
		}
		shared := owner[in] != nil && in.Type().Scalar().IsFloat() && in.Op != ssa.OpLoad && in.Op != ssa.OpPhi
		owner[in] = root
		return !shared && !s.overwritten(in, root) &&
			(in.Op == ssa.OpPhi || !slices.ContainsFunc(in.Args(), func(arg ssa.Value) bool { return !alone(arg, root) }))
	}
	for in := range block.Instrs() {
		if (in.Op == ssa.OpStore || s.saved[in] != nil) && !alone(in, in) {
			return false
		}
	}
	return !slices.ContainsFunc(block.Succs(), func(to *ssa.Block) bool {
		return slices.ContainsFunc(s.edgeWrites(block, to), func(t Transfer) bool { return !alone(t.Value, block.Terminator()) })
	})
}

// addRoot adds the statement for a store, or for saving a value.
func (s *Scop) addRoot(in *ssa.Instr) {
	st := s.newStatement(in, s.domains[in.Block()])
	s.compute(st, in)
	if v := s.saved[in]; v != nil {
		st.Writes = []Transfer{{in, v}}
	}
	s.Statements = append(s.Statements, st)
}

func (s *Scop) whole(u *unit) *Statement {
	st := s.newStatement(u.blocks[0].InsertionPoint(), s.domains[u.blocks[0]])
	st.Blocks, st.Last, st.Next = u.blocks, u.last, u.next
	for phi := range u.blocks[0].Phis() {
		s.compute(st, phi)
	}
	var own []*ssa.Instr
	for in := range ssa.InstrsOf(u.blocks) {
		if !st.seen[in] {
			own, st.seen[in] = append(own, in), true
		}
		if v := s.saved[in]; v != nil {
			st.Writes = append(st.Writes, Transfer{in, v})
		}
	}
	for _, in := range own {
		if a := s.accesses[in]; a != nil {
			st.Accesses = append(st.Accesses, a)
		}
		for _, arg := range in.Args() {
			s.take(st, arg)
		}
	}
	return st
}

// edgeWrites lists what an edge gives to the variables of the phis that it leads to.
func (s *Scop) edgeWrites(from, to *ssa.Block) []Transfer {
	var writes []Transfer
	for phi := range to.Phis() {
		v, value := s.variable[phi], phi.ValueFrom(from)
		source, _ := value.(*ssa.Instr)
		there := v != nil && s.variable[source] == v && !s.overwritten(source, from.Terminator())
		if v != nil && !there && !ssa.IsUndef(value) {
			writes = append(writes, Transfer{value, v})
		}
	}
	return writes
}

func (s *Scop) write(st *Statement, writes []Transfer) {
	for _, t := range writes {
		s.take(st, t.Value)
	}
	st.Writes = append(st.Writes, writes...)
}
