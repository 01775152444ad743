// Package srcname finds what the programmer calls a value, for remarks.
package srcname

import (
	"fmt"

	"github.com/weft-compiler/weft/ssa"
)

// Of returns the quoted name of the variable that holds v, or that v is an address in. Without
// debug information only globals have names, and the rest get the description otherwise.
func Of(v ssa.Value, otherwise string) string {
	const maxSteps = 12
	for range maxSteps {
		var records []*ssa.Record
		var from []ssa.Value
		switch v := v.(type) {
		case *ssa.Global:
			if name := v.Meta.Get("dbg").Node("var").Text("name"); name != "" {
				return "'" + name + "'"
			}
			return "'" + v.Name + "'"
		case *ssa.ConstExpr:
			from = v.Args
		case *ssa.Param:
			records = v.Records()
		case *ssa.Instr:
			records = v.Records()
			if v.Op == ssa.OpGEP || v.Op == ssa.OpLoad || v.Calls("llvm.threadlocal.address") {
				from = v.Args()
			}
		}
		if len(records) > 0 {
			// After inlining, the last one is the name in the innermost function.
			return "'" + records[len(records)-1].Variable.Text("name") + "'"
		}
		if len(from) == 0 {
			break
		}
		v = from[0]
	}
	return otherwise
}

// Callee names the function that a call calls.
func Callee(call *ssa.Instr) string {
	f := call.CalledFunc()
	switch {
	case f == nil:
		return "an unknown function"
	case f.Subprogram() != nil:
		return "'" + f.Subprogram().Text("name") + "'"
	}
	return "'" + f.Name + "'"
}

// OnLine returns " on line N" for an instruction, or "" if its line is not known.
func OnLine(in *ssa.Instr) string {
	if _, line, _ := ssa.Position(in.Loc); line > 0 {
		return fmt.Sprintf(" on line %d", line)
	}
	return ""
}
