package ssa

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/weft-compiler/weft/internal/base/seq"
)

// A Module is one translation unit.
type Module struct {
	SourceFile string
	Triple     string
	Layout     *Layout
	Types      []*Type  // the named structs
	Verbatim   []string // top-level lines that mention no numbered entity: module asm, comdats
	NamedMeta  []NamedMetadata
	DebugCalls bool // debug records are spelled as calls, as before LLVM 19

	globals []*Global
	funcs   []*Func

	mu       sync.Mutex // function passes declare concurrently
	symbols  map[string]Value
	declared []*Func // sorted by name, so that their order does not depend on timing
}

// NamedMetadata is a top-level list such as !llvm.module.flags.
type NamedMetadata struct {
	Name  string // as spelled, without the "!"
	Nodes []*Node
}

// A Symbol is what globals and functions share.
type Symbol struct {
	Name        string // without quotes or escapes; empty for one that LLVM numbers
	Linkage     string // as spelled; empty for an external definition, and for an external function
	Visibility  string // the words that follow the linkage, such as "dso_local hidden"
	UnnamedAddr string // "unnamed_addr", "local_unnamed_addr" or empty
	AddrSpace   int
	Placement   []string // section, comdat, align and the like, each as spelled
	Attrs       Attrs
	Meta        Attachments
}

// Type returns the type of the symbol's address.
func (s *Symbol) Type() *Type {
	if s.AddrSpace == 0 {
		return Ptr
	}
	return PtrType(s.AddrSpace)
}

func (*Symbol) isValue() {}

// IsLocal reports whether other modules cannot name the symbol.
func (s *Symbol) IsLocal() bool { return s.Linkage == "internal" || s.Linkage == "private" }

// Align returns the stated alignment, or 0.
func (s *Symbol) Align() int64 {
	for _, p := range s.Placement {
		if n, ok := strings.CutPrefix(p, "align "); ok {
			align, _ := strconv.ParseInt(n, 10, 64)
			return align
		}
	}
	return 0
}

// Section returns the clause that puts the symbol in a named section, where the linker lets others find it, or "".
func (s *Symbol) Section() string {
	return seq.Find(slices.Values(s.Placement), func(p string) bool { return strings.HasPrefix(p, "section") })
}

// Interposable reports whether the linker may choose a definition that means something else.
func (m *Module) Interposable(s *Symbol) bool {
	switch s.Linkage {
	case "weak", "linkonce", "common", "extern_weak":
		return true
	}
	bound := s.IsLocal() || s.Visibility != "" && s.Visibility != "dso_preemptable" && s.Visibility != "default"
	return !bound && m.Flag("SemanticInterposition") == MDValue{ConstInt(I32, 1)}
}

// IsInline reports whether other modules may have a copy of a definition, as of an inline function or a template.
func (s *Symbol) IsInline() bool {
	return s.Linkage == "linkonce_odr" || s.Linkage == "weak_odr" || s.Linkage == "available_externally"
}

// HasCoverage reports whether LLVM will add gcov's counters to the module's code.
func (m *Module) HasCoverage() bool {
	return slices.ContainsFunc(m.NamedMeta, func(list NamedMetadata) bool { return list.Name == "llvm.gcov" })
}

// Flag returns the value of a module flag, or nil.
func (m *Module) Flag(name string) Metadata {
	for _, list := range m.NamedMeta {
		if list.Name != "llvm.module.flags" {
			continue
		}
		for _, flag := range list.Nodes {
			if flag.At(1) == MDString(name) {
				return flag.At(2)
			}
		}
	}
	return nil
}

// GlobalKind is the keyword that defines a global.
type GlobalKind string

// The kinds of globals.
const (
	Variable GlobalKind = "global"
	Constant GlobalKind = "constant"
	Alias    GlobalKind = "alias"
	IFunc    GlobalKind = "ifunc"
)

// A Global is a variable, a constant, an alias or an ifunc. As a value it is its address.
type Global struct {
	Symbol
	Kind                  GlobalKind
	ValueType             *Type
	Init                  Value  // nil for a declaration; the aliasee; the resolver
	ThreadLocal           string // as spelled, such as "thread_local(initialexec)", or empty
	ExternallyInitialized bool
}

// NewModule returns an empty module with LLVM's default layout.
func NewModule() *Module {
	layout, _ := ParseLayout("")
	return &Module{Layout: layout, symbols: map[string]Value{}}
}

// Globals lists the globals. The slice is read-only.
func (m *Module) Globals() []*Global { return m.globals }

// Funcs lists the functions, declarations included, in a slice of the caller's own.
func (m *Module) Funcs() []*Func {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Concat(m.funcs, m.declared)
}

// Instrs yields the instructions of all functions, as Block.Instrs does.
func (m *Module) Instrs() iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) {
		for _, f := range m.Funcs() {
			for in := range f.Instrs() {
				if !yield(in) {
					return
				}
			}
		}
	}
}

// Lookup returns the *Global or *Func of that name, or nil.
func (m *Module) Lookup(name string) Value {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.symbols[name]
}

// AddGlobal adds g, with a suffix on its name if that is taken. It is not for function passes.
func (m *Module) AddGlobal(g *Global) {
	m.register(&g.Symbol, g)
	m.globals = append(m.globals, g)
}

// AddFunc adds f, with a suffix on its name if that is taken. It is not for function passes.
func (m *Module) AddFunc(f *Func) {
	m.register(&f.Symbol, f)
	m.funcs = append(m.funcs, f)
}

func (m *Module) register(s *Symbol, v Value) {
	if s.Name == "" {
		return
	}
	for base, n := s.Name, 1; m.symbols[s.Name] != nil; n++ {
		s.Name = base + "." + strconv.Itoa(n)
	}
	m.symbols[s.Name] = v
}

// RemoveFuncs removes the functions that unused picks. Nothing else may refer to them.
func (m *Module) RemoveFuncs(unused func(*Func) bool) {
	remove := func(f *Func) bool {
		if !unused(f) {
			return false
		}
		delete(m.symbols, f.Name)
		return true
	}
	m.funcs, m.declared = slices.DeleteFunc(m.funcs, remove), slices.DeleteFunc(m.declared, remove)
}

// RemoveGlobals is RemoveFuncs for globals.
func (m *Module) RemoveGlobals(unused func(*Global) bool) {
	for _, g := range seq.Keep(m.globals, unused) {
		delete(m.symbols, g.Name)
	}
	m.globals = slices.DeleteFunc(m.globals, unused)
}

// Declare returns the function of that name, which it first declares if the module has none.
// Function passes may call it.
func (m *Module) Declare(name string, sig *Type, attrs Attrs) *Func {
	m.mu.Lock()
	defer m.mu.Unlock()
	if f, ok := m.symbols[name].(*Func); ok {
		return f
	}
	f := m.NewFunc(name, sig)
	f.Attrs = attrs
	m.register(&f.Symbol, f)
	at, _ := slices.BinarySearchFunc(m.declared, f.Name, func(g *Func, name string) int { return strings.Compare(g.Name, name) })
	m.declared = slices.Insert(m.declared, at, f)
	return f
}
