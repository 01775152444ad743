package dataflow

// Nodes hand pointers and sizes down their edges. Such an output is the same in all instances, so the
// parent computes it once: it needs no array, and is there even if no instance runs.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dataflow"
	"github.com/weft-compiler/weft/internal/ir/hpvmir"
	"github.com/weft-compiler/weft/ssa"
)

// shareCommonOutputs makes all-to-all each one-to-one edge that carries a common output.
func shareCommonOutputs(parent *dataflow.Function) {
	for _, n := range parent.Children {
		for i, l := range n.Inputs {
			if perInstance(l) && commonOutput(l.From, l.Port) != nil {
				n.Inputs[i].OneToOne = false
			}
		}
	}
}

// commonOutput returns the value of an output in the node's function, if it can be computed without
// the instances, and else nil.
func commonOutput(n *dataflow.Node, port int) ssa.Value {
	values := slices.CompactFunc(hpvmir.Returned(n.Func, port), hpvmir.SameValue)
	if len(values) != 1 || !followsFromInputs(n, values[0], maxRecomputed) {
		return nil
	}
	return values[0]
}

func followsFromInputs(n *dataflow.Node, v ssa.Value, depth int) bool {
	switch v := v.(type) {
	case *ssa.Param:
		return !perInstance(n.Inputs[v.Index()])
	case *ssa.Instr:
		return depth > 0 && v.Op.IsPure() && v.Op != ssa.OpPhi && !v.Op.MayTrap() &&
			!slices.ContainsFunc(v.Args(), func(arg ssa.Value) bool { return !followsFromInputs(n, arg, depth-1) })
	}
	return v != nil
}
