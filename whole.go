package weft

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/ssa"
)

// internalize hides from other modules what none of them will name.
func internalize(m *ssa.Module) {
	named := namedElsewhere(m)
	all := definitions(m)
	// The linker takes or drops a comdat as a whole, so its members are hidden together or not at all.
	pinned := map[string]bool{}
	for _, s := range all {
		if group := comdat(s); group != "" && !s.IsLocal() && !mayHide(s, named) {
			pinned[group] = true
		}
	}
	for _, s := range all {
		if pinned[comdat(s)] {
			continue
		}
		s.Placement = slices.DeleteFunc(slices.Clone(s.Placement), isComdat)
		if mayHide(s, named) {
			s.Linkage, s.Visibility, s.Attrs = "internal", "", s.Attrs.With(ssa.Attr{Name: ssa.HiddenAttr})
		}
	}
}

func definitions(m *ssa.Module) (all []*ssa.Symbol) {
	for _, g := range m.Globals() {
		if g.Init != nil {
			all = append(all, &g.Symbol)
		}
	}
	for _, f := range m.Funcs() {
		if !f.IsDeclaration() {
			all = append(all, &f.Symbol)
		}
	}
	return all
}

func mayHide(s *ssa.Symbol, named map[string]bool) bool {
	switch s.Linkage {
	case "", "external", "common", "weak", "weak_odr", "linkonce", "linkonce_odr":
		return s.Section() == "" && !named[s.Name] && !systemName().MatchString(s.Name)
	}
	return false
}

func isComdat(placement string) bool { return strings.HasPrefix(placement, "comdat") }

// comdat returns the name of the symbol's group, or "".
func comdat(s *ssa.Symbol) string {
	i := slices.IndexFunc(s.Placement, isComdat)
	if i < 0 {
		return ""
	}
	if group, ok := strings.CutPrefix(s.Placement[i], "comdat($"); ok {
		return strings.Trim(group, `")`)
	}
	return s.Name
}

// systemName matches what start-up code, libc or a sanitizer may look for in a program, and what
// LLVM may call in code that does not. The driver also reads the libraries of each link.
var systemName = lazy.Regexp(`^(main|llvm\..*|weft_rt_.*|\x01.*|.*@.*|_([^Z].*)?|_Z(nw|na|dl|da).*|` +
	`(m|c|re|v|pv|aligned_)alloc|reallocarray|c?free|free_(aligned_)?sized|(posix_)?memalign|malloc_.*|` +
	`environ|opt(arg|ind|err|opt)|std(in|out|err)|program_invocation_.*|argp_.*|error_print_progname|matherr|` +
	`mem(cpy|pcpy|move|set|cmp|chr)|bcmp|bzero|st[rp]n?cpy|strn?(len|cmp)|strr?chr|f?puts|f?putc|putchar|fwrite|mcount|` +
	`(sin|cos|tan|sincos|sqrt|cbrt|exp|exp2|exp10|ldexp|log|log2|log10|pow|fma|fmod|fmin|fmax|floor|ceil|trunc|l*round|l*rint|nearbyint)[fl]?)$`)

var assemblyWord = lazy.Regexp(`\\[0-9A-Fa-f]{2}|[\w.]+`)

// namedElsewhere finds the symbols that are marked as used, and the words in inline assembly.
func namedElsewhere(m *ssa.Module) map[string]bool {
	named := map[string]bool{}
	scan := func(assembly string) {
		for _, word := range assemblyWord().FindAllString(assembly, -1) {
			named[word] = true
		}
	}
	for _, line := range m.Verbatim {
		if !strings.HasPrefix(line, "$") {
			scan(line)
		}
	}
	for in := range m.Instrs() {
		if in.CallsAssembly() {
			scan(in.Callee().(ssa.Literal).Text)
		}
	}
	for _, name := range []string{"llvm.used", "llvm.compiler.used"} {
		if list, ok := m.Lookup(name).(*ssa.Global); ok {
			ssa.VisitSymbols(list.Init, func(v ssa.Value) {
				switch s := v.(type) {
				case *ssa.Global:
					named[s.Name] = true
				case *ssa.Func:
					named[s.Name] = true
				}
			})
		}
	}
	return named
}
