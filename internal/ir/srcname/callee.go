package srcname

import (
	"cmp"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/ssa"
)

// Callee names the function that a call calls.
func Callee(call *ssa.Instr) string { return Func(call.CalledFunc()) }

// Func names a function, which may be nil, without its scope and its template's arguments.
func Func(f *ssa.Func) string {
	switch {
	case f == nil:
		return "an unknown function"
	case f.Subprogram() != nil:
		return "'" + Plain(f.Subprogram().Text("name")) + "'"
	case f.IsIntrinsic():
		return cmp.Or(builtins[strings.Split(f.Name, ".")[1]], "a built-in function")
	case isMangled(f.Name):
		return "'" + unqualified(Demangled(f.Name)) + "'"
	}
	return "'" + libcAlias().ReplaceAllString(f.Name, "$1$2") + "'"
}

// builtins names, as the source does, the intrinsics that a reason may speak of.
var builtins = map[string]string{
	"memcpy": "'memcpy'", "memmove": "'memmove'", "memset": "'memset'", "maxnum": "'fmax'", "minnum": "'fmin'", "trap": "'__builtin_trap'",
}

// libcAlias matches the names that glibc's headers put in place of scanf or printf.
var libcAlias = lazy.Regexp(`^__isoc\d+_(\w+)$|^__(\w+)_chk$`)

func isMangled(name string) bool { return strings.HasPrefix(name, "_Z") }

// Demangled returns a symbol's name as C++ spells it, without parameters and the arguments of templates.
func Demangled(symbol string) string {
	return demangle.Filter(symbol, demangle.NoParams, demangle.NoTemplateParams, demangle.NoClones)
}

func unqualified(name string) string {
	parts := strings.Split(name, "::")
	return parts[len(parts)-1]
}

// Plain drops the arguments of a template from a name that the debug information gives.
func Plain(name string) string {
	if operator := operatorName().FindString(name); operator != "" {
		return operator
	}
	name, _, _ = strings.Cut(name, "<")
	return name
}

var operatorName = lazy.Regexp(`^operator(<=>|<<=?|<=?|[^<]+)`)

// IsCXX reports whether a function is written in C++.
func IsCXX(f *ssa.Func) bool {
	language, _ := f.Subprogram().Node("unit").Get("language").(ssa.MDWord)
	return isMangled(f.Name) || strings.Contains(string(language), "C_plus_plus")
}
