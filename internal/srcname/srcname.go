// Package srcname finds what the programmer calls a value, for remarks.
package srcname

import (
	"cmp"
	"fmt"

	"github.com/weft-compiler/weft/ssa"
)

// Of returns the quoted name of the variable that holds v, or that v is an address in. Without
// debug information only globals have names, and the rest get the description otherwise.
func Of(v ssa.Value, otherwise string) string {
	in, _ := v.(*ssa.Instr)
	if in != nil && in.Op == ssa.OpPhi {
		in = in.Block().Terminator()
	}
	return At(v, in, otherwise)
}

// At is Of, and prefers a variable that is in scope at user, which may be nil.
func At(v ssa.Value, user *ssa.Instr, otherwise string) string {
	const maxSteps = 12
	elsewhere := ""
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
			if v.Op == ssa.OpSelect && v.Type().IsPtr() {
				from = v.Args()[1:]
			} else if v.Op == ssa.OpGEP || v.Op == ssa.OpLoad || v.Calls("llvm.threadlocal.address") {
				from = v.Args()
			}
		}
		if r := inScope(records, user); r != nil {
			return nameOf(r)
		}
		if elsewhere == "" && len(records) > 0 {
			elsewhere = nameOf(records[0])
		}
		if len(from) == 0 {
			break
		}
		v = from[0]
	}
	return cmp.Or(elsewhere, otherwise)
}

func nameOf(r *ssa.Record) string { return "'" + r.Variable.Text("name") + "'" }

// inScope returns the record of the variable that is declared last before user, in the innermost
// scope that has one. After those of an inlined function come those of its caller.
func inScope(records []*ssa.Record, user *ssa.Instr) *ssa.Record {
	if user == nil {
		return nil
	}
	for loc := inOwnFile(user.Loc); loc != nil; loc = loc.Node("inlinedAt") {
		for scope := loc.Node("scope"); scope != nil; scope = scope.Node("scope") {
			var last *ssa.Record
			for _, r := range records {
				line := r.Variable.Int("line")
				visible := r.Variable.Node("scope") == scope && r.Loc.Node("inlinedAt") == loc.Node("inlinedAt") && line <= loc.Int("line")
				if visible && (last == nil || line > last.Variable.Int("line")) {
					last = r
				}
			}
			if last != nil {
				return last
			}
		}
	}
	return nil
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
	if _, line, _ := ssa.Position(inOwnFile(in.Loc)); line > 0 {
		return fmt.Sprintf(" on line %d", line)
	}
	return ""
}

// inOwnFile leads from code that was inlined from another file to its call. A bare line number means
// the file of the remark, and the names inside a library's header mean nothing to its user.
func inOwnFile(loc *ssa.Node) *ssa.Node {
	caller := loc.Node("inlinedAt")
	if caller == nil {
		return loc
	}
	own := inOwnFile(caller)
	file, _, _ := ssa.Position(loc)
	if ownFile, _, _ := ssa.Position(own); file == ownFile {
		return loc
	}
	return own
}
