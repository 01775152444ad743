package rounding

import "github.com/weft-compiler/weft/ssa"

// A certainty finds the constants that LLVM is sure to see: arithmetic on literals, and on some parameters.
type certainty struct {
	argument func(*ssa.Param) ssa.Value
	known    map[ssa.Value]ssa.Value
}

func newCertainty(argument func(*ssa.Param) ssa.Value) *certainty {
	return &certainty{argument, map[ssa.Value]ssa.Value{}}
}

// of returns the constant that v is sure to become, or nil.
func (c *certainty) of(v ssa.Value) ssa.Value {
	if isNumber(v) {
		return v
	}
	known, asked := c.known[v]
	if !asked {
		c.known[v] = nil // in case of recursion
		known = c.find(v)
		c.known[v] = known
	}
	return known
}

func (c *certainty) find(v ssa.Value) ssa.Value {
	if param, ok := v.(*ssa.Param); ok {
		return c.argument(param)
	}
	in, ok := v.(*ssa.Instr)
	if !ok || in.IsFoldable() || !in.Op.IsPure() && kindOf(in) != contraction {
		return nil
	}
	operands := make([]ssa.Value, len(in.Operands()))
	for i := range operands {
		if operands[i] = c.of(in.Arg(i)); operands[i] == nil {
			return nil
		}
	}
	return evaluate(in, operands)
}

// write gives a call the constants that it is sure to get, so that no copy of it can lose them to a
// parameter. It folds a contraction as LLVM then does.
func (c *certainty) write(call *ssa.Instr) {
	if folded := c.of(call); folded != nil {
		call.ReplaceWith(folded)
		return
	}
	for i, arg := range call.CallArgs() {
		if constant := c.of(arg); constant != nil && constant != arg {
			call.SetArg(i, constant)
		}
	}
	if t := call.Type(); kindOf(call) == contraction && isNumber(call.Arg(0)) && isNumber(call.Arg(1)) {
		product := ssa.ConstFloat(t, round(t, number(call.Arg(0))*number(call.Arg(1))))
		call.ReplaceWith(ssa.Before(call).Binary(ssa.OpFAdd, call.Flags, call.Arg(2), product))
	}
}
