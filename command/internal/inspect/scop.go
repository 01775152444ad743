package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/region"
	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/system/isl"
	"github.com/weft-compiler/weft/ssa"
)

// islBudget is ample for one nest, and ends the work on a hopeless one within seconds.
const islBudget = 5_000_000

func printScops(r report) { r.scopsIn(region.Of(r.Func), alias.Of(r.Func, r.Calls)) }

// scopsIn models each outermost nest that is a scop, and says why the loops around them are not.
func (r report) scopsIn(parent *region.Region, aa *alias.Analysis) {
	for _, child := range parent.Children() {
		if child.Loop == nil {
			r.scopsIn(child, aa)
			continue
		}
		r.under(r.loop(child.Loop), func() {
			if s, err := scop.New([]*region.Region{child}, aa); err != nil {
				r.line("not a SCoP: %v", err)
				r.scopsIn(child, aa)
			} else {
				r.scop(s)
			}
		})
	}
}

func (r report) scop(s *scop.Scop) {
	var names []string
	for i, p := range s.Params {
		names = append(names, fmt.Sprintf("p%d = %s", i, r.poly(p)))
	}
	r.field("parameters", strings.Join(names, ", "))
	names = nil
	for i, a := range s.Arrays {
		if a.Written() {
			names = append(names, fmt.Sprintf("A%d = %s", i, a.Name()))
		}
	}
	r.field("written arrays", strings.Join(names, ", "))
	r.field("statements", list(s.Statements, func(st *scop.Statement) string { return st.Tuple("i") + onLine(placeOf(st)) }))
	r.model(s.Model())
	r.checks(s.Checks)
}

func placeOf(st *scop.Statement) *ssa.Node {
	if len(st.Accesses) == 0 {
		return nil
	}
	return st.Accesses[len(st.Accesses)-1].Instr.Loc
}

// model lets isl simplify the relations, if it is there and able.
func (r report) model(m scop.Model) {
	texts, err := []string{m.Domain, m.Order, m.Reads, m.Writes, ""}, isl.Available()
	if err == nil {
		c := isl.NewCtx(islBudget)
		defer c.Close()
		domain, dependences := c.Dependences(isl.Model(m))
		simple := []string{domain.String(), c.Map(m.Order).String(), c.Map(m.Reads).String(), c.Map(m.Writes).String(), dependences.String()}
		if err = c.Err(); err == nil {
			texts = simple
		}
	}
	for i, name := range []string{"domain", "order", "reads", "writes", "dependences"} {
		r.section(name, pieces(texts[i]))
	}
	if err != nil {
		r.line("dependences: unknown, as %v", err)
	}
}

// pieces splits a union in isl's notation, and drops the declaration of its parameters.
func pieces(union string) []string {
	_, body, _ := strings.Cut(strings.TrimSuffix(union, "}"), "{")
	all := seq.Map(strings.Split(body, ";"), strings.TrimSpace)
	slices.Sort(all)
	return seq.Keep(all, func(piece string) bool { return piece != "" })
}
