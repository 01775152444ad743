package isl

// A Node is a piece of the code that scans a schedule: a *For, an *If, a Block or a *Call.
type Node interface{ isNode() }

// For runs Body with Iterator going from Init, by Step, while Cond holds. The iterator of the n-th
// row of a schedule is called cn.
type For struct {
	Iterator   string
	Init, Cond *Expr
	Step       int64
	Body       Node
}

// If runs Then or Else, which may be nil.
type If struct {
	Cond       *Expr
	Then, Else Node
}

// Block runs its nodes in order.
type Block []Node

// Call runs one instance of a statement.
type Call struct {
	Statement string
	Args      []*Expr
}

func (*For) isNode()  {}
func (*If) isNode()   {}
func (Block) isNode() {}
func (*Call) isNode() {}

// An Expr is an operation on Args, an iterator or a parameter called Name, or the number Value.
type Expr struct {
	Op    Op
	Args  []*Expr
	Name  string
	Value int64
}

// Op is an isl_ast_expr_op_type, or one of the two kinds of leaves.
type Op int

// The operations, numbered as in isl.
const (
	Number Op = iota - 2
	Name
	And
	AndThen
	Or
	OrElse
	Max
	Min
	Minus
	Add
	Sub
	Mul
	ExactDiv
	FloorDiv
	NonNegDiv // the dividend is not negative
	NonNegRem
	ZeroRem // the result is only compared with zero
	Cond
	Select
	Eq
	Le
	Lt
	Ge
	Gt
)

// Generate returns the code for a schedule tree in isl's notation.
func (c *Ctx) Generate(schedule string) Node {
	build := c.make("ast_build", "ast_build_alloc", c.ptr)
	return readNode(build.get("ast_node", "node_from_schedule", c.parse("schedule", schedule).take()))
}

func readNode(node object) Node {
	const forNode, ifNode, blockNode, userNode = 1, 2, 3, 5
	expr := func(method string) *Expr { return readExpr(node.get("ast_expr", method)) }
	child := func(method string) Node { return readNode(node.get("ast_node", method)) }
	switch node.number("get_type") {
	case forNode:
		return &For{expr("for_get_iterator").Name, expr("for_get_init"), expr("for_get_cond"), expr("for_get_inc").Value, child("for_get_body")}
	case ifNode:
		n := &If{Cond: expr("if_get_cond"), Then: child("if_get_then_node")}
		if node.holds("if_has_else_node") {
			n.Else = child("if_get_else_node")
		}
		return n
	case blockNode:
		var block Block
		for _, element := range node.get("ast_node_list", "block_get_children").elements("ast_node") {
			block = append(block, readNode(element))
		}
		return block
	case userNode:
		if args := expr("user_get_expr").Args; len(args) > 0 {
			return &Call{args[0].Name, args[1:]}
		}
	}
	return Block{}
}

func readExpr(expr object) *Expr {
	const idExpr, intExpr = 1, 2
	switch expr.number("get_type") {
	case idExpr:
		return &Expr{Op: Name, Name: expr.get("id", "id_get_id").name("get_name")}
	case intExpr:
		return &Expr{Op: Number, Value: expr.get("val", "int_get_val").integer()}
	}
	e := &Expr{Op: Op(expr.number("op_get_type"))}
	for i := range expr.number("op_get_n_arg") {
		e.Args = append(e.Args, readExpr(expr.get("ast_expr", "op_get_arg", uintptr(i))))
	}
	return e
}
