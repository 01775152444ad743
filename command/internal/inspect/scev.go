package inspect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

func printEvolution(r report) {
	aa, forest := alias.Of(r.Func, r.Calls), loops.Of(r.Func)
	for _, nest := range forest.Roots {
		if r.Module().Layout.IntPtr() != ssa.I64 {
			r.line("%s: %v", r.loop(nest), depend.Shape(nest))
			continue
		}
		scope := scev.New(nest.Blocks, aa)
		r.eachLoop([]*loops.Loop{nest}, func(l *loops.Loop) {
			r.line("counter: %s", r.atom(scope.Counter(l)))
			if count := scope.Count(l); count != nil {
				r.line("back edges taken: %s%s", r.poly(count.Trips), r.provided(count.Needs))
			} else {
				r.line("back edges taken: unknown")
			}
			for in := range l.Instrs() {
				if forest.Innermost(in.Block()) == l {
					r.evolution(scope, in, l)
				}
			}
		})
	}
}

// evolution describes the variables of a loop, and the addresses that it accesses.
func (r report) evolution(scope *scev.Scope, in *ssa.Instr, l *loops.Loop) {
	switch address := in.Address(); {
	case address != nil && scev.Analyzable(address.Type()):
		r.line("%v%s at %s", in.Op, onLine(in.Loc), r.expr(scope.Signed(address, in.Block())))
	case in.Op == ssa.OpPhi && in.Block() == l.Header && scev.Analyzable(in.Type()):
		if x := scope.Signed(in, in.Block()); x.Number().Mentions(func(a *scev.Atom) bool { return a.Value == in }) {
			r.line("%s is unknown", r.variable(in))
		} else {
			r.line("%s = %s", r.variable(in), r.expr(x))
		}
	}
}

func (r report) expr(x scev.Expr) string {
	text := r.poly(x.Poly)
	switch {
	case x.Base != nil && x.Poly.IsZero():
		text = r.atom(x.Base)
	case x.Base != nil:
		text = strings.Replace(r.atom(x.Base)+" + "+text, "+ -", "- ", 1)
	}
	return text + r.provided(x.Needs)
}

func (r report) provided(needs []scev.Need) string {
	if len(needs) == 0 {
		return ""
	}
	all := seq.Map(needs, func(n scev.Need) scev.Poly { return n.Poly })
	return ", if " + r.conditions(all)
}

func (r report) conditions(all []scev.Poly) string {
	return strings.Join(distinct(seq.Map(all, r.condition)), " and ")
}

// condition spells p >= 0 in lowest terms, with the negative ones on the right.
func (r report) condition(p scev.Poly) string {
	if common := p.Content(); common > 1 {
		p, _ = p.DivMod(scev.Const(common))
	}
	var right scev.Poly
	for _, t := range p.Terms() {
		if t.Coef < 0 {
			right = right.Sub(t.Poly())
		}
	}
	return r.poly(p.Add(right)) + " >= " + r.poly(right)
}

func (r report) poly(p scev.Poly) string {
	if !p.Valid() {
		return "?"
	}
	if p.IsZero() {
		return "0"
	}
	terms := seq.Map(p.Terms(), r.term)
	slices.Reverse(terms)
	return strings.ReplaceAll(strings.Join(terms, " + "), "+ -", "- ")
}

func (r report) term(t scev.Term) string {
	number, product := strconv.FormatInt(t.Coef, 10), strings.Join(seq.Map(t.Atoms, r.atom), "*")
	switch {
	case product == "":
		return number
	case t.Coef == 1 || t.Coef == -1:
		return strings.TrimSuffix(number, "1") + product
	}
	return number + "*" + product
}

// atom calls a counter by the depth of its loop, as isl's notation does.
func (r report) atom(a *scev.Atom) string {
	switch a.Kind {
	case scev.Param, scev.Varying:
		return r.value(a.Value)
	case scev.Counter:
		return fmt.Sprint("i", a.Loop.Depth-1)
	}
	operator := [...]string{scev.Div: "div", scev.Mod: "mod", scev.Min: "min", scev.Max: "max"}[a.Kind]
	return fmt.Sprintf("%s(%s, %s)", operator, r.poly(a.X), r.poly(a.Y))
}
