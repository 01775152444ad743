package recur

import (
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// A Kind says what a node stands for.
type Kind uint8

// The kinds of nodes.
const (
	Operation Kind = iota // Op on Args. It cannot trap.
	Fixed                 // Value, which is the same throughout the scope
	Before                // Value, which the scope computes before the loop
	Carried               // Value, a phi of the loop's header
	Index                 // Poly
	Element               // what Access finds at the start of the iteration
	Lookup                // what Access finds at the address Args[0], in an array that is only read
)

// A Node is a value in one iteration of a loop. Equal formulas are the same node.
type Node struct {
	Kind Kind
	Type *ssa.Type
	Args []*Node

	Op        ssa.Op
	Pred      ssa.Predicate
	Intrinsic string    // of a call
	elem      *ssa.Type // of a getelementptr

	Value  ssa.Value
	Poly   scev.Poly
	Access *depend.Access

	id int
}

// Nodes makes nodes, each once.
type Nodes struct {
	True, False *Node
	all         map[nodeKey]*Node
}

type nodeKey struct {
	t, elem *ssa.Type
	value   ssa.Value
	rest    string
}

func newNodes() *Nodes {
	ns := &Nodes{all: map[nodeKey]*Node{}}
	ns.True, ns.False = ns.Constant(ssa.True), ns.Constant(ssa.False)
	return ns
}

func (ns *Nodes) intern(n Node) *Node {
	place := n.Poly.String()
	if n.Kind == Element {
		place = placeOf(n.Access)
	}
	ids := seq.Map(n.Args, func(arg *Node) int { return arg.id })
	key := nodeKey{n.Type, n.elem, n.Value, fmt.Sprintln(n.Kind, n.Op, n.Pred, n.Intrinsic, ids, place)}
	return seq.Memo(ns.all, key, func() *Node {
		n.id = len(ns.all)
		return &n
	})
}

func placeOf(a *depend.Access) string {
	if a.Row != nil {
		return placeOf(a.Row) + ", " + a.Poly.String()
	}
	return a.Number().String()
}

// Constant returns the node of a value from outside the scope.
func (ns *Nodes) Constant(v ssa.Value) *Node {
	return ns.intern(Node{Kind: Fixed, Type: v.Type(), Value: v})
}

// Apply returns the node of a binary operation or a cast, whose result has type t.
func (ns *Nodes) Apply(op ssa.Op, t *ssa.Type, args ...*Node) *Node {
	return ns.intern(Node{Type: t, Op: op, Args: args})
}

// Compare returns the node of a comparison.
func (ns *Nodes) Compare(pred ssa.Predicate, x, y *Node) *Node {
	if x.Type.IsFloat() {
		return ns.intern(Node{Type: ssa.I1, Op: ssa.OpFCmp, Pred: pred, Args: []*Node{x, y}})
	}
	if (x.Op == ssa.OpSExt || x.Op == ssa.OpZExt && !pred.Signed()) && x.Op == y.Op && x.Args[0].Type == y.Args[0].Type {
		return ns.Compare(pred, x.Args[0], y.Args[0])
	}
	return ns.intern(Node{Type: ssa.I1, Op: ssa.OpICmp, Pred: pred, Args: []*Node{x, y}})
}

// Select returns the node of cond ? x : y.
func (ns *Nodes) Select(cond, x, y *Node) *Node {
	switch {
	case cond == ns.True, x == y:
		return x
	case cond == ns.False:
		return y
	case x == ns.True && y == ns.False:
		return cond
	case x.Op == ssa.OpSelect && x.Args[0] == cond:
		return ns.Select(cond, x.Args[1], y)
	case y.Op == ssa.OpSelect && y.Args[0] == cond:
		return ns.Select(cond, x, y.Args[2])
	}
	return ns.Apply(ssa.OpSelect, x.Type, cond, x, y)
}

func (ns *Nodes) like(n Node, args []*Node) *Node {
	switch {
	case n.Op == ssa.OpSelect:
		return ns.Select(args[0], args[1], args[2])
	case n.Op == ssa.OpICmp:
		return ns.Compare(n.Pred, args[0], args[1])
	case n.Op == ssa.OpAnd && n.Type == ssa.I1:
		return ns.Select(args[0], args[1], ns.False)
	case n.Op == ssa.OpOr && n.Type == ssa.I1:
		return ns.Select(args[0], ns.True, args[1])
	case n.Op == ssa.OpXor && args[1] == ns.True:
		return ns.Select(args[0], ns.False, ns.True)
	}
	n.Args = args
	return ns.intern(n)
}

// Replace returns a formula in which some nodes stand for others.
func (ns *Nodes) Replace(root *Node, by map[*Node]*Node) *Node {
	done := map[*Node]*Node{}
	var visit func(n *Node) *Node
	visit = func(n *Node) *Node {
		if by[n] != nil {
			return by[n]
		}
		return seq.Memo(done, n, func() *Node { return ns.like(*n, seq.Map(n.Args, visit)) })
	}
	return visit(root)
}

// Parts lists the nodes of some formulas, each after its operands.
func Parts(roots ...*Node) (parts []*Node) {
	seen := map[*Node]bool{}
	var visit func(n *Node)
	visit = func(n *Node) {
		if seen[n] {
			return
		}
		seen[n] = true
		for _, arg := range n.Args {
			visit(arg)
		}
		parts = append(parts, n)
	}
	for _, root := range roots {
		visit(root)
	}
	return parts
}

// Uses reports whether any of some nodes is a part of the formula.
func (n *Node) Uses(some ...*Node) bool {
	return slices.ContainsFunc(Parts(n), func(part *Node) bool { return slices.Contains(some, part) })
}

// IsLoad reports whether the node reads memory.
func (n *Node) IsLoad() bool { return n.Kind == Element || n.Kind == Lookup }

// IsResize reports whether the node only changes the width of an integer.
func (n *Node) IsResize() bool {
	return n.Op == ssa.OpSExt || n.Op == ssa.OpZExt || n.Op == ssa.OpTrunc
}

var winners = map[string]ssa.Predicate{
	"llvm.smin": ssa.SLT, "llvm.smax": ssa.SGT, "llvm.umin": ssa.ULT, "llvm.umax": ssa.UGT, "llvm.minnum": "olt", "llvm.maxnum": "ogt",
}

// Winner returns, for a call that gives the minimum or maximum of two numbers, the relation in which the result stands to the other. For
// any other node it returns "".
func (n *Node) Winner() ssa.Predicate { return winners[n.Intrinsic] }

// IsLess reports whether a relation holds for a first operand that is the smaller one.
func IsLess(pred ssa.Predicate) bool { return len(pred) == len(ssa.SLT) && pred[1] == 'l' }

// IsOrder reports whether a relation tells a smaller operand from a greater one.
func IsOrder(pred ssa.Predicate) bool { return IsLess(pred) || IsLess(pred.Swapped()) }
