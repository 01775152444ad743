// Package srcname finds what the programmer calls a value, for remarks.
package srcname

import (
	"cmp"
	"fmt"
	"regexp"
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
func memberLoaded(v ssa.Value, user *ssa.Instr) string {
	load, ok := v.(*ssa.Instr)
	if !ok || load.Op != ssa.OpLoad || !load.Type().IsPtr() || load.Block() == nil {
		return ""
	}
	if d := objectAt(load.Address(), load.Block().Func().Module().Layout, user, maxSteps).scalar(); !d.through && isPointer(bare(d.typ)) {
		return d.Name
	}
	return ""
}

// recordOf returns that of a variable which is, or is at, v. With a user it must be in scope there.
func recordOf(v ssa.Value, user *ssa.Instr) *ssa.Record {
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
	case f.IsIntrinsic():
		return cmp.Or(builtins[strings.Split(f.Name, ".")[1]], "a built-in function")
	case isMangled(f.Name):
		return demangled(f.Name)
	}
	return "'" + libcAlias.ReplaceAllString(f.Name, "$1$2") + "'"
}

// builtins names, as the source does, the intrinsics that a reason may speak of.
var builtins = map[string]string{
	"memcpy": "'memcpy'", "memmove": "'memmove'", "memset": "'memset'", "maxnum": "'fmax'", "minnum": "'fmin'", "trap": "'__builtin_trap'",
}

// libcAlias matches the names that glibc's headers put in place of scanf or printf.
var libcAlias = regexp.MustCompile(`^__isoc\d+_(\w+)$|^__(\w+)_chk$`)

func isMangled(name string) bool { return strings.HasPrefix(name, "_Z") }

var (
	qualifiers = regexp.MustCompile(`^_ZL?(N[KV]*)?(S[a-z])?`)
	identifier = regexp.MustCompile(`^\d+`)
	operators  = map[string]string{"nw": "new", "na": "new[]", "dl": "delete", "da": "delete[]", "ls": "operator<<", "rs": "operator>>"}
)

// demangled reads the simplest names of C++, for the few declarations that clang does not describe.
func demangled(name string) string {
	start := qualifiers.FindStringSubmatch(name)
	rest, last := name[len(start[0]):], ""
	for nested := true; nested; nested = start[1] != "" {
		digits := identifier.FindString(rest)
		length, _ := strconv.Atoi(digits)
		if length == 0 || len(digits)+length > len(rest) {
			if !strings.HasPrefix(rest, "E") { // the name goes on, with an operator or a template
				last = operators[rest[:min(2, len(rest))]]
			}
			break
		}
		last, rest = rest[len(digits):][:length], rest[len(digits)+length:]
	}
	if last == "" {
		return "a function of a library"
	}
	return "'" + last + "'"
}

// Function returns the DISubprogram that a location lies in, or nil.
func Function(loc *ssa.Node) *ssa.Node {
	scope := loc.Node("scope")
	for scope != nil && scope.Kind != "DISubprogram" {
		scope = scope.Node("scope")
	}
	return scope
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
