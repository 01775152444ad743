package polyhedral

// This file writes the new order in isl's notation.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/system/isl"
)

// spellChild writes a node as the child in a schedule tree of isl's.
func (p *plan) spellChild(n *node) string {
	pieces := func(of *node, spell func(*scop.Statement) string) []string {
		return seq.Map(of.statements, func(st *scop.Statement) string { return st.Tuple("i") + spell(st) })
	}
	switch {
	case n.loop != nil:
		times := p.Notation(pieces(n, func(st *scop.Statement) string { return " -> [" + n.loop.spell(st) + "]" })...)
		options := ""
		if n.loop.tile != 0 { // one copy of each tile loop; the default splits it wherever a statement starts
			options = `, options: "{ atomic[0] }"`
		}
		return fmt.Sprintf(", child: { schedule: %q%s%s }", strings.Replace(times, "{", "[{", 1)+"]", options, p.spellChild(n.children[0]))
	case len(n.children) == 0:
		return ""
	case len(n.children) == 1:
		return p.spellChild(n.children[0])
	}
	var filters []string
	for _, child := range n.children {
		filter := p.Notation(pieces(child, func(*scop.Statement) string { return "" })...)
		filters = append(filters, fmt.Sprintf("{ filter: %q%s }", filter, p.spellChild(child)))
	}
	return ", child: { sequence: [ " + strings.Join(filters, ", ") + " ] }"
}

func (l *loop) spell(st *scop.Statement) string {
	if l.tile == 0 {
		return spellTime(l.row[st.Name], "i")
	}
	return fmt.Sprintf("(floor(%s/%d))", spellTime(l.row[st.Name], "i"), l.tile)
}

func spellTime(a isl.Affine, prefix string) string {
	parts := []string{fmt.Sprint(a.Const)}
	for i, n := range a.Coefs {
		if n != 0 {
			parts = append(parts, fmt.Sprintf("%d*%s%d", n, prefix, i))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(a.Params)) {
		parts = append(parts, fmt.Sprintf("%d*%s", a.Params[name], name))
	}
	return "(" + strings.Join(parts, " + ") + ")"
}
