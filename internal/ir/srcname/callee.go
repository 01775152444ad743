package srcname

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/weft-compiler/weft/ssa"
)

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
