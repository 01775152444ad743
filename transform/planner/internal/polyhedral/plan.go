package polyhedral

import (
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/internal/system/isl"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
)

// A plan is a scop with its new order.
type plan struct {
	*scop.Scop
	facts *planning.Facts
	work  []cost.Work // of each nest
	// paths holds the new loops around each statement, from the outside in.
	paths    map[*scop.Statement][]*loop
	sections []section
	slabs    []*loops.Loop // that are cut so that the variables stay small
	products map[*scop.Statement]*product
	// scratchRows holds the arrays that are expanded, by their indices.
	scratchRows map[int]scratchRow
	machine     machine.Machine
	tile        []int64 // the user's sizes, if any
	budget      int     // for each step of isl's work
	always      bool    // run in parallel whatever can
	gpu         bool    // the order is for a GPU, and the original stays open to be optimised for the CPU
}

// A section is a step of the new code: loops, or one product, or loops for each block of the values of
// a row, each followed by the trailing updates of products.
type section struct {
	tree     string // the schedule of its loops, in isl's notation
	code     isl.Node
	products []*product
	row      isl.Row
	frame    frame // if set, the loops around those of the tree
}

// A node orders statements by its loop, if it has one, and then by its children.
type node struct {
	statements []*scop.Statement
	loop       *loop
	children   []*node
}

// A loop counts the values of a row, or the tiles along it.
type loop struct {
	row       isl.Row
	tile      int64 // 0 for a loop over points
	parallel  bool  // it runs on several workers
	wavefront bool  // it and the next loop over tiles are swept along antidiagonals, each in parallel
	time      bool  // it is the outermost over tiles, and carries a dependence, as do all the others
	vector    bool  // it is innermost, and no iteration depends on another
	jam       int   // if over 1, so many iterations go through the innermost loop together
	banded    bool  // its iterations go through the one loop inside in the lanes of vectors
	lag       int64 // each so many steps behind the one before
	moved     bool  // it is innermost, and cheaper than the loop that was
}

// schedule finds the order.
func (p *plan) schedule() error {
	c := isl.NewCtx(p.budget)
	defer c.Close()
	// Small coefficients keep the search short and the loop bounds simple. Nests are fused only where
	// that costs neither a tileable loop nor a parallel one.
	c.SetOption("schedule_max_coefficient", 8)
	c.SetOption("schedule_max_constant_term", 16)
	c.SetOption("schedule_whole_component", 0)
	c.SetOption("schedule_maximize_band_depth", 1)
	c.SetOption("schedule_maximize_coincidence", 1)
	if p.gpu {
		c.SetOption("schedule_outer_coincidence", 1)
	}
	p.findSlabs()
	o := &orderer{plan: p, isl: c}
	domain, dependences := o.skew()
	if o.known == nil {
		c.Allow(p.budget)
		domain, dependences = c.Dependences(isl.Model(p.Expanded(func(array int) bool { _, ok := p.scratchRows[array]; return ok })))
	}
	p.paths = map[*scop.Statement][]*loop{}
	for _, part := range o.parts(o.start(dependences)) {
		if p.sections = append(p.sections, o.orderPart(part, domain, dependences)); c.Err() != nil {
			break
		}
	}
	return p.tooHard(c.Err())
}

// generate has isl write the loops of the order.
func (p *plan) generate() error {
	c := isl.NewCtx(p.loopBudget())
	defer c.Close()
	for i, s := range p.sections {
		if s.tree != "" && c.Err() == nil {
			p.sections[i].code = c.Generate(s.tree)
		}
		if s.frame != nil && c.Err() == nil {
			p.sections[i].code = s.frame.around(p.sections[i].code, p.heavy()[0])
		}
	}
	if c.Err() != nil {
		return p.tooHard(c.Err())
	}
	return p.fit()
}

// parts cuts the statements into a sequence in which each product stands alone, if it can.
func (o *orderer) parts(all level) []level {
	if len(o.products) == 0 {
		return []level{all}
	}
	var parts []level
	plain := func(statements []*scop.Statement) bool { return len(o.productsIn(statements)) == 0 }
	for _, statements := range components(all) {
		part := all.among(statements)
		for _, p := range o.productsIn(statements) {
			if p.trailing = len(statements) > 1 || !o.isFree(p, part); p.trailing && !p.trails() {
				delete(o.products, p.Statement)
			}
		}
		if n := len(parts) - 1; n >= 0 && plain(parts[n].statements) && plain(statements) {
			parts[n] = all.among(slices.Concat(parts[n].statements, statements))
		} else {
			parts = append(parts, part)
		}
	}
	return parts
}

func (p *plan) productsIn(statements []*scop.Statement) []*product {
	products := seq.Map(statements, func(st *scop.Statement) *product { return p.products[st] })
	return seq.Keep(products, func(found *product) bool { return found != nil })
}

// orderPart finds the loops around a part's statements.
func (o *orderer) orderPart(part level, domain isl.Set, dependences isl.Map) section {
	c, s := o.isl, section{products: o.productsIn(part.statements)}
	if len(s.products) > 0 && !s.products[0].trailing {
		o.paths[part.statements[0]] = []*loop{{parallel: true}}
		return s
	}
	if len(part.statements) < len(o.Statements) {
		tuples := seq.Map(part.statements, func(st *scop.Statement) string { return st.Tuple("i") })
		domain = domain.Intersect(c.Set(o.Notation(tuples...)))
		dependences = dependences.From(domain).To(domain)
	}
	c.Allow(o.loopBudget())
	bands := o.known
	if bands == nil {
		loose := dependences.Uniform()
		c.Allow(o.schedulingBudget(loose))
		bands = c.Schedule(domain, loose)
	}
	if c.Err() != nil {
		return s
	}
	c.Allow(o.loopBudget())
	order := o.subtree
	if o.gpu {
		order = o.onHost
	}
	var root *node
	if strips := o.inStrips(part); strips != nil {
		root = &node{statements: part.statements, loop: strips, children: []*node{order(bands, o.inside(part, strips).in(bands))}}
	} else {
		root = order(bands, part.in(bands))
	}
	o.trace(root, nil)
	if len(s.products) > 0 {
		domain = o.blockSection(&s, part, bands, domain)
	}
	if len(o.slabs) > 0 {
		domain = o.inSlab(domain)
	}
	if o.known != nil && len(o.slabs) == 0 {
		s.frame, root, domain = o.frameOf(root, domain)
	}
	s.tree = fmt.Sprintf("{ domain: %q%s }", domain, o.spellChild(root))
	return s
}

// blockSection returns what is left for a section's loops to do. It forgets the section's products if
// they cannot be trailing updates.
func (o *orderer) blockSection(s *section, part level, bands *isl.Schedule, domain isl.Set) isl.Set {
	if s.row = blockRow(bands, s.products); s.row != nil {
		if rest, ok := o.thinPart(part, s.products, s.row, domain); ok {
			return rest
		}
	}
	for _, p := range s.products {
		delete(o.products, p.Statement)
	}
	*s = section{}
	return domain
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
