// Package srcname finds what the programmer calls a value, for remarks.
package srcname

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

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

// maxSteps bounds a walk from an address back to its variable.
const maxSteps = 12

// At is Of, and prefers a variable that is in scope at user, which may be nil.
func At(v ssa.Value, user *ssa.Instr, otherwise string) string {
	if user == nil {
		return Seen(v, nil, otherwise)
	}
	return Seen(v, user.Loc, otherwise)
}

// Seen is Of, and prefers a variable that is in scope at a location, which may be nil.
func Seen(v ssa.Value, user *ssa.Node, otherwise string) string {
	elsewhere := ""
	for range maxSteps {
		var records []*ssa.Record
		var from []ssa.Value
		switch v := v.(type) {
		case *ssa.Global:
			if name := v.Meta.Get("dbg").Node("var").Text("name"); name != "" {
				return "'" + name + "'"
			}
			if v.Linkage == "private" || isMangled(v.Name) { // the compiler made it up
				return otherwise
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
		records = slices.DeleteFunc(slices.Clone(records), isHidden)
		if r := inScope(records, user); r != nil {
			return nameOf(r)
		}
		if elsewhere == "" && len(records) > 0 {
			elsewhere = nameOf(records[0])
		}
		if member := memberLoaded(v, user); member != "" {
			return "'" + member + "'"
		}
		if len(from) == 0 {
			break
		}
		v = from[0]
	}
	return cmp.Or(elsewhere, otherwise)
}

// memberLoaded returns a name such as "m->data" if v is a pointer that is loaded from a struct, or "".
func memberLoaded(v ssa.Value, user *ssa.Node) string {
	load, ok := v.(*ssa.Instr)
	if !ok || load.Op != ssa.OpLoad || !load.Type().IsPtr() || load.Block() == nil {
		return ""
	}
	d := objectAt(load.Address(), load.Block().Func().Module().Layout, user, maxSteps).scalar()
	if d.contained || !d.through && isPointer(bare(d.typ)) {
		return d.Name
	}
	return ""
}

// InContainer reports whether v, which may be nil, is a pointer that a library's container holds.
func InContainer(v ssa.Value) bool {
	load := ssa.Match(v, ssa.OpLoad)
	return load != nil && Declared(load.Address(), load.Block().Func().Module().Layout).contained
}

// IsPlainPointer reports whether the source declares a parameter as a pointer, for all that is known.
func IsPlainPointer(param *ssa.Param) bool {
	r := recordOf(param, nil)
	return r == nil || tag(bare(r.Variable.Node("type"))) == "DW_TAG_pointer_type" && r.Variable.Text("name") != "this"
}

// recordOf returns that of a variable which is, or is at, v. With a user it must be in scope there.
func recordOf(v ssa.Value, user *ssa.Node) *ssa.Record {
	holder, ok := v.(interface{ Records() []*ssa.Record })
	if !ok {
		return nil
	}
	records := slices.DeleteFunc(slices.Clone(holder.Records()), isHidden)
	if user == nil && len(records) > 0 {
		return records[0]
	}
	return inScope(records, user)
}

// isHidden reports whether a variable is a compiler's or a library's own, as those of a range-based for are.
func isHidden(r *ssa.Record) bool {
	name := r.Variable.Text("name")
	return name == "" || strings.HasPrefix(name, "__")
}

// nameOf names the member too, if the record is for a part of a struct.
func nameOf(r *ssa.Record) string {
	d := variable(r.Variable)
	if r.Expr.At(0) == ssa.Metadata(ssa.MDWord("DW_OP_LLVM_fragment")) {
		bits, _ := r.Expr.At(1).(ssa.MDWord)
		offset, _ := strconv.ParseInt(string(bits), 10, 64)
		d.offset = offset / 8
		d = d.scalar()
	}
	return "'" + d.Name + "'"
}

// inScope returns the record of the variable that is declared last before user, in the innermost
// scope that has one. After those of an inlined function come those of its caller.
func inScope(records []*ssa.Record, user *ssa.Node) *ssa.Record {
	if user == nil {
		return nil
	}
	for loc := InOwnFile(user); loc != nil; loc = loc.Node("inlinedAt") {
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
