package isl

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
)

// isl names iterators by their depth in a schedule of its own, to which it adds a dimension where it
// interleaves loops with strides. So each band gets a mark with the name that its iterator is to have.

// The kinds of isl_schedule_node_type.
const (
	bandNode     = 0
	sequenceNode = 9
	setNode      = 10
)

// Generate returns the code for a schedule tree in isl's notation, whose bands have one row each. The code is
// read-only. It may take as many operations as the context was last allowed.
func (c *Ctx) Generate(schedule string) Node {
	code, err := knownCode.ask(schedule, c.budget, func(own *Ctx) Node { return own.generate(schedule) })
	c.failWith(err)
	return code
}

var knownCode memo[string, Node]

func (c *Ctx) generate(schedule string) Node {
	root := markBands(c.parse("schedule", schedule).get("schedule_node", "get_root"), 0)
	build := c.make("ast_build", "ast_build_alloc", c.ptr)
	return naming{}.readNode(build.get("ast_node", "node_from_schedule", root.get("schedule", "get_schedule").take()))
}

// markBands also fails on the mistakes in a tree that isl accepts, and that lose loops or statements.
func markBands(node object, depth int) object {
	kind, inner := node.number("get_type"), depth
	switch {
	case node.ctx.err != nil:
		return node
	case kind == bandNode:
		if inner++; node.number("band_n_member") != 1 {
			node.ctx.failWith(errors.New("isl: a band must have one row"))
		}
		timed := node.get("union_map", "band_get_partial_schedule_union_map").derive("union_set", "domain")
		requireAll(node, statementsIn(timed))
	case kind == sequenceNode, kind == setNode:
		var filtered []string
		for i := range uintptr(node.number("n_children")) {
			filtered = append(filtered, statementsIn(node.get("schedule_node", "get_child", i).get("union_set", "filter_get_filter"))...)
		}
		requireAll(node, filtered)
	}
	for i := range uintptr(node.number("n_children")) {
		node = markBands(node.get("schedule_node", "get_child", i), inner).same("parent")
	}
	if kind != bandNode {
		return node
	}
	var pin runtime.Pinner
	defer pin.Unpin()
	return node.same("insert_mark", node.ctx.make("id", "id_alloc", node.ctx.ptr, cString(&pin, fmt.Sprint("c", depth)), 0))
}

// requireAll fails if a statement that reaches a node is not among those that it mentions.
func requireAll(node object, mentioned []string) {
	for _, name := range statementsIn(node.get("union_set", "get_universe_domain")) {
		if !slices.Contains(mentioned, name) {
			node.ctx.failWith(fmt.Errorf("isl: the schedule leaves out %s", name))
		}
	}
}

// A naming renames isl's iterators at one place in its code.
type naming struct {
	next  string // for the next loop, if it scans a band
	names map[string]string
}

func (n naming) readNode(node object) Node {
	const forNode, ifNode, blockNode, markNode, userNode = 1, 2, 3, 4, 5
	switch node.number("get_type") {
	case forNode:
		return n.readFor(node)
	case ifNode:
		branch := &If{Cond: n.expr(node, "if_get_cond"), Then: n.child(node, "if_get_then_node")}
		if node.holds("if_has_else_node") {
			branch.Else = n.child(node, "if_get_else_node")
		}
		return branch
	case blockNode:
		return n.readBlock(node)
	case markNode:
		n.next = node.get("id", "mark_get_id").name("get_name")
		return n.child(node, "mark_get_node")
	case userNode:
		if args := n.expr(node, "user_get_expr").Args; len(args) > 0 {
			return &Call{args[0].Name, args[1:]}
		}
	}
	return Block{}
}

func (n naming) readFor(node object) *For {
	// What scans no row is numbered beyond them all.
	const beyond = 1000
	name := cmp.Or(n.next, fmt.Sprint("c", beyond+len(n.names)))
	inner := naming{names: map[string]string{}}
	maps.Copy(inner.names, n.names)
	inner.names[naming{}.expr(node, "for_get_iterator").Name] = name
	return &For{name, n.expr(node, "for_get_init"), inner.expr(node, "for_get_cond"), n.expr(node, "for_get_inc").Value,
		inner.child(node, "for_get_body")}
}

func (n naming) readBlock(node object) Block {
	var block Block
	for _, element := range node.get("ast_node_list", "block_get_children").elements("ast_node") {
		switch child := n.readNode(element).(type) {
		case Block:
			block = append(block, child...)
		default:
			block = append(block, child)
		}
	}
	return block
}

func (n naming) child(node object, method string) Node {
	return n.readNode(node.get("ast_node", method))
}

func (n naming) expr(node object, method string) *Expr {
	return n.readExpr(node.get("ast_expr", method))
}

func (n naming) readExpr(expr object) *Expr {
	const idExpr, intExpr = 1, 2
	switch expr.number("get_type") {
	case idExpr:
		name := expr.get("id", "id_get_id").name("get_name")
		return &Expr{Op: Name, Name: cmp.Or(n.names[name], name)}
	case intExpr:
		return &Expr{Op: Number, Value: expr.get("val", "int_get_val").integer()}
	}
	e := &Expr{Op: Op(expr.number("op_get_type"))}
	for i := range expr.number("op_get_n_arg") {
		e.Args = append(e.Args, n.readExpr(expr.get("ast_expr", "op_get_arg", uintptr(i))))
	}
	return e
}
