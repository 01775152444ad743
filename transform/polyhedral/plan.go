package polyhedral

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
"time"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/isl"
	"github.com/weft-compiler/weft/transform/internal/cost"
)

// A plan is a scop with its new order.
type plan struct {
	*scop.Scop
	work []cost.Work // of each nest
	// paths holds the new loops around each statement, from the outside in.
	paths map[*scop.Statement][]*loop
	code  isl.Node
}

// A node orders statements by its loop, if it has one, and then by its children.
type node struct {
	statements []*scop.Statement
	loop       *loop
	children   []*node
}

// A loop counts the values of a row, or the sum of the numbers of the tiles along some rows.
type loop struct {
	rows     []isl.Row
	tiles    []int64 // one size for each row; nil for a loop over points
	parallel bool    // it runs on several workers
	vector   bool    // it is innermost, and no iteration depends on another
	jam      int     // if over 1, so many iterations go through the innermost loop together
	moved    bool    // it is innermost, and has better strides than the loop that was
}

func knob(name string, def int) int {
	if n, err := strconv.Atoi(os.Getenv(name)); err == nil {
		return n
	}
	return def
}

// budget bounds each step of isl's work on a scop, in its own operations, so that builds are
// reproducible. It comes to a second or two.
const budget = 1_500_000

// schedulingBudget allows for the scheduler's operations being pivots, which take time in proportion
// to the size of its linear programs.
func (p *plan) schedulingBudget(dependences isl.Map) int {
	const ordinarySize = 100
	unknowns := 0
	for _, st := range p.Statements {
		unknowns += 2*len(st.Loops) + len(p.Params) + 1
	}
	if knob("W_DEBUG", 0) > 1 { fmt.Fprintln(os.Stderr, "size", unknowns, dependences.Pieces()) }
	return budget * ordinarySize / max(unknowns*dependences.Pieces(), ordinarySize)
}

// schedule finds the order and, if it pays, its code.
func (p *plan) schedule(always bool, pays func() bool) error {
	c := isl.NewCtx(knob("W_B", budget))
	defer c.Close()
	for option, value := range map[string]int{
		"schedule_max_coefficient":      8,
		"schedule_max_constant_term":    16,
		"schedule_maximize_band_depth":  1,
		"schedule_maximize_coincidence": 1,
		"schedule_whole_component":      0,
		"schedule_treat_coalescing":     knob("W_COAL", 1),
		"schedule_serialize_sccs":       knob("W_SER", 0),
	} {
		c.SetOption(option, value)
	}
	t0 := time.Now()
	dbg := func(s string) {
 if knob("W_DEBUG",0)>1 {fmt.Fprintln(os.Stderr, s, time.Since(t0))}}
	dbg(fmt.Sprint(p.Model()))
	domain, dependences := p.Model().Dependences(c)
	dbg("deps")
	defer dbg("done")
	c.Allow(p.schedulingBudget(dependences))
	bands := c.Schedule(domain, dependences)
	c.Allow(budget)
	dbg("sched")
	if c.Err() != nil {
		return tooHard(c.Err())
	}
	o := &orderer{plan: p, isl: c, always: always}
	root := o.subtree(bands, o.start(bands, dependences))
	p.paths = map[*scop.Statement][]*loop{}
	p.trace(root, nil)
	if knob("W_DEBUG", 0) > 0 {
		for _, st := range p.Statements {
			fmt.Fprint(os.Stderr, st.Tuple("i"), ":")
			for _, l := range p.paths[st] {
				fmt.Fprint(os.Stderr, " ", strings.ReplaceAll(strings.ReplaceAll(l.spell(st), "1*", ""), "0 + ", ""), map[bool]string{true: "P"}[l.parallel], map[bool]string{true: "V"}[l.vector], strings.Repeat("J", l.jam))
			}
			fmt.Fprintln(os.Stderr)
		}
	}
	if c.Err() == nil && !pays() {
		return errNoGain
	}
	dbg(p.spellChild(root)); dbg(dependences.String())
	p.code = c.Generate(fmt.Sprintf("{ domain: %q%s }", domain, p.spellChild(root)))
	return tooHard(c.Err())
}

func tooHard(err error) error {
	if errors.Is(err, isl.ErrBudget) {
		return errors.New("finding a new order would take too long")
	}
	if err != nil {
		return fmt.Errorf("no new order was found (%w)", err)
	}
	return nil
}

func (p *plan) trace(n *node, path []*loop) {
	if n.loop != nil {
		path = append(slices.Clip(path), n.loop)
	}
	for _, st := range n.statements {
		p.paths[st] = path
	}
	for _, child := range n.children {
		p.trace(child, path)
	}
}

// spellChild writes a node as the child in a schedule tree of isl's.
func (p *plan) spellChild(n *node) string {
	pieces := func(of *node, spell func(*scop.Statement) string) []string {
		var list []string
		for _, st := range of.statements {
			list = append(list, st.Tuple("i")+spell(st))
		}
		return list
	}
	switch {
	case n.loop != nil:
		times := p.Notation(pieces(n, func(st *scop.Statement) string { return " -> [" + n.loop.spell(st) + "]" })...)
		options := ""
		if n.loop.tiles != nil { // one copy of each tile loop; the default splits it wherever a statement starts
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
	if l.tiles == nil {
		return spellTime(l.rows[0][st.Name], "i")
	}
	var parts []string
	for i, row := range l.rows {
		parts = append(parts, fmt.Sprintf("floor(%s/%d)", spellTime(row[st.Name], "i"), l.tiles[i]))
	}
	return "(" + strings.Join(parts, " + ") + ")"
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

// heavy lists the statements that are nested deepest, and so do nearly all the work.
func (p *plan) heavy() []*scop.Statement {
	return slices.DeleteFunc(slices.Clone(p.Statements), func(st *scop.Statement) bool { return len(st.Loops) < p.Depth() })
}

// pays reports whether the new order does more for some heavy statement than running one of its
// loops in parallel as it stands would.
func (p *plan) pays(independent func(*loops.Loop) bool) bool {
	return slices.ContainsFunc(p.heavy(), func(st *scop.Statement) bool {
		path := p.paths[st]
		parallel := slices.IndexFunc(path, isParallel)
		switch {
		case parallel < 0:
			return slices.ContainsFunc(path, func(l *loop) bool { return l.moved || l.jam > 1 }) && !slices.ContainsFunc(st.Loops, independent)
		case slices.ContainsFunc(path, func(l *loop) bool { return l.moved || l.tiles != nil }) || p.fused(st):
			return true
		}
		return !slices.ContainsFunc(st.Loops[:min(parallel+1, len(st.Loops))], independent)
	})
}

func isParallel(l *loop) bool { return l.parallel }

func (p *plan) serial(st *scop.Statement) bool { return !slices.ContainsFunc(p.paths[st], isParallel) }

// fused reports whether a statement now shares a loop with one from another nest.
func (p *plan) fused(st *scop.Statement) bool {
	return len(st.Loops) > 0 && len(p.paths[st]) > 0 && slices.ContainsFunc(p.Statements, func(other *scop.Statement) bool {
		return len(other.Loops) > 0 && other.Loops[0] != st.Loops[0] && slices.Contains(p.paths[other], p.paths[st][0])
	})
}

// describe says what happens to a nest.
func (p *plan) describe(nest *loops.Loop) string {
	var done []string
	note := func(what string, holds func(*scop.Statement, *loop) bool) {
		if slices.ContainsFunc(p.Statements, func(st *scop.Statement) bool {
			return slices.Contains(st.Loops, nest) && slices.ContainsFunc(p.paths[st], func(l *loop) bool { return holds(st, l) })
		}) {
			done = append(done, what)
		}
	}
	note("fused", func(st *scop.Statement, _ *loop) bool { return p.fused(st) })
	note("interchanged", func(_ *scop.Statement, l *loop) bool { return l.moved })
	note("tiled", func(_ *scop.Statement, l *loop) bool { return l.tiles != nil })
	note("unrolled and jammed", func(_ *scop.Statement, l *loop) bool { return l.jam > 1 })
	note("swept in wavefronts", func(_ *scop.Statement, l *loop) bool { return len(l.rows) > 1 })
	note("run in parallel", func(_ *scop.Statement, l *loop) bool { return l.parallel })
	if len(done) == 0 {
		return "rescheduled"
	}
	return strings.Join(done, ", ")
}
