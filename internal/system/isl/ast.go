package isl

// A Node is a piece of the code that scans a schedule: a *For, an *If, a Block or a *Call.
type Node interface{ isNode() }

// For runs Body with Iterator going from Init, by Step, while Cond holds. The iterator of the n-th
// row of a schedule is called cn; other loops have numbers beyond those of all rows.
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
