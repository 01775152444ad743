package random

// The same nests can be written in C++, and can call helpers that are in another file. This file has the
// helpers, which both have in common, and gen_cxx_test.go has the rest of C++.

import (
	"fmt"
	"strings"
)

// A dialect says how a program is written.
type dialect struct {
	name          string
	cxx, twoFiles bool
}

var (
	plainC   = dialect{name: "nests"}
	mixed    = dialect{name: "mixed", cxx: true, twoFiles: true}
	dialects = []dialect{{name: "cxx", cxx: true}, {name: "files", twoFiles: true}, mixed}
)

// kernelCount is large for plain C because starting compilers and linkers costs as much as three kernels do.
// The other dialects take longer to build, and are to have a smaller share of a long run.
func (d dialect) kernelCount() uint64 {
	if d == plainC {
		return 32
	}
	return 8
}

func (d dialect) extension() string {
	if d.cxx {
		return ".cpp"
	}
	return ".c"
}

// include is the first line of each file.
func (d dialect) include() string {
	if d.cxx {
		return "#include \"harness/containers.h\"\n"
	}
	return "#include \"harness/harness.h\"\n"
}

// flags are for both compilers. Every other program in C++ gets libc++.
func (d dialect) flags(seed uint64) []string {
	if !d.cxx {
		return nil
	}
	return []string{"--driver-mode=g++", "-std=c++17", "-stdlib=" + []string{"libc++", "libstdc++"}[seed%2]}
}

// A helper is a function that holds no marked nest, and uses nothing of its kernel's file.
type helper struct{ result, name, params, body string }

func (h helper) head() string { return fmt.Sprintf("%s %s(%s)", h.result, h.name, h.params) }

// defineHelper defines h in any way that the dialect has, and returns what to call.
func (k *kernel) defineHelper(h helper) string {
	switch {
	case k.sendsAway(h):
	case k.cxx && k.chance(80):
		return k.cxxHelper(h)
	default:
		k.definitions = append(k.definitions, block(k.linkage()+h.head(), h.body))
	}
	return h.name
}

// sendsAway mostly defines h in the second file, if there is one, and reports whether it has.
func (k *kernel) sendsAway(h helper) bool {
	if !k.twoFiles || k.chance(15) {
		return false
	}
	k.definitions = append(k.definitions, h.head()+";")
	if k.chance(25) { // the work is done by a function that only the second file can see
		inner, names := h, []string{}
		for param := range strings.SplitSeq(h.params, ",") {
			names = append(names, param[strings.LastIndexAny(param, " *&")+1:])
		}
		inner.name += "_inner"
		k.elsewhere = append(k.elsewhere, block("static "+inner.head(), inner.body))
		h.body = fmt.Sprintf("return %s(%s);", inner.name, strings.Join(names, ", "))
	}
	k.elsewhere = append(k.elsewhere, block(h.head(), h.body))
	return true
}

// callsHelper decides whether to write an operation as a call.
func (k *kernel) callsHelper() bool { return k.dialect != plainC && k.chance(14) }

// call defines a helper that takes alpha and beta last, and calls it. A $ stands for the element type.
func (k *kernel) call(result, params, body string, args ...string) string {
	spell := strings.NewReplacer("$", k.element).Replace
	callee := k.defineHelper(helper{spell(result), k.freshGlobal("h"), spell(params + ", $ alpha, $ beta"), spell(body)})
	return fmt.Sprintf("%s(%s, alpha, beta)", callee, strings.Join(args, ", "))
}

// helperValue gives a call whose result has at most the given level. Some helpers must keep their order.
func (k *kernel) helperValue(s scope, level int) string {
	x, i := k.read(s, level), pick(k, s.indices...).name
	switch roll := k.IntN(100); {
	case roll < 40:
		return k.call("$", "$ x, $ y", "return "+pick(k, k.blend("x", "y"), "MIN(x, y)", "x < y ? x / 2 : y")+";", x, k.read(s, level))
	case roll < 55:
		return k.call("$", "$ x, const int *key, int i", "return key[i] % 3 ? x : x / 2;", x, "key", i)
	case roll < 72:
		first := k.arrays[0]
		body := lines("for (int at = 0; at < count; at++) x = "+k.blend("x", k.squashed("from[at]"))+";", "return x;")
		return k.call("$", "$ x, const $ *from, int count", body, x, first.start()+" + "+i, pick(k, "p", "3", "key["+i+"] % 4"))
	case roll < 80:
		return k.call("$", "$ x", "static const $ weights[] = {1, 0, 1, 1};\nreturn weights[in.shift] * x;", x)
	case roll < 90:
		return k.call("$", "$ x, int i", "if (i == 33 + 9 * in.shift) fail(i);\nreturn x;", x, i)
	case roll < 95:
		return k.call("$", "$ x, int i", "in.totals[1] = in.totals[1] * 3 + i;\nreturn x;", x, i)
	}
	return k.call("$", "$ x", "static unsigned calls;\nreturn calls++ % 3 ? x : x / 2;", x)
}

// helperAssignment updates an element through its address.
func (k *kernel) helperAssignment(cell, value string) string {
	if k.cxx {
		return k.call("void", "$ &to, const $ &x", "to = "+k.blend("to", "x")+";", cell, value) + ";"
	}
	return k.call("void", "$ *to, $ x", "*to = "+k.blend("*to", "x")+";", "&"+cell, value) + ";"
}
