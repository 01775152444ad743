package ssa

import (
	"slices"
	"strconv"
	"strings"
)

// printer writes LLVM's syntax. It numbers metadata nodes and attribute groups as it meets them.
type printer struct {
	out    []byte
	module *Module

	unnamed map[*Symbol]int
	nodeIDs map[*Node]int
	nodes   []*Node
	groupID map[string]int
	groups  []string

	locals     *localNames
	names      map[*Func]*localNames // of functions whose blocks have addresses
	debugCalls map[string]bool       // the kinds of record that were spelled as calls

	bare bool // the names of locals and all debug information are left out
}

func newPrinter(m *Module) *printer {
	p := &printer{
		module: m, unnamed: map[*Symbol]int{}, nodeIDs: map[*Node]int{}, groupID: map[string]int{},
		names: map[*Func]*localNames{}, debugCalls: map[string]bool{},
	}
	number := func(s *Symbol) {
		if s.Name == "" {
			p.unnamed[s] = len(p.unnamed)
		}
	}
	for _, g := range m.globals {
		number(&g.Symbol)
	}
	for _, f := range m.Funcs() {
		number(&f.Symbol)
	}
	return p
}

// put doubles the buffer when it is nearly full. append grows a large one by a quarter at a time.
func (p *printer) put(parts ...string) {
	const slack = 256 // for what is appended directly
	for _, s := range parts {
		if cap(p.out)-len(p.out) < len(s)+slack {
			p.out = slices.Grow(p.out, len(p.out)+len(s)+slack)
		}
		p.out = append(p.out, s...)
	}
}

// words writes each part that is not empty, and a space after it.
func (p *printer) words(parts ...string) {
	for _, s := range parts {
		if s != "" {
			p.put(s, " ")
		}
	}
}

// trailing writes each part that is not empty, after sep.
func (p *printer) trailing(sep string, parts ...string) {
	for _, s := range parts {
		if s != "" {
			p.put(sep, s)
		}
	}
}

func (p *printer) number(n int64) { p.out = strconv.AppendInt(p.out, n, 10) }

// list calls item n times, with commas between.
func (p *printer) list(n int, item func(i int)) {
	for i := range n {
		if i > 0 {
			p.put(", ")
		}
		item(i)
	}
}

// Print returns the module in LLVM's syntax, with Tapir's for fork-join terminators.
func (m *Module) Print() []byte {
	p := newPrinter(m)
	spelled := 0 // room for long tables is made at once, as growing would copy them
	for _, g := range m.globals {
		table, _ := g.Init.(Literal)
		spelled += len(table.Text)
	}
	p.out = make([]byte, 0, spelled+spelled/8)
	p.header()
	for _, g := range m.globals {
		p.global(g)
	}
	for _, f := range m.Funcs() {
		p.put("\n")
		p.function(f)
	}
	p.declareDebugCalls()
	p.put("\n")
	for i, group := range p.groups {
		p.put("attributes #", strconv.Itoa(i), " = { ", group, " }\n")
	}
	p.put("\n")
	p.metadataSection()
	return p.out
}

// Print returns the function in LLVM's syntax, without the metadata and attributes it refers to.
func (f *Func) Print() []byte {
	p := newPrinter(f.module)
	p.function(f)
	return p.out
}

// Fingerprint returns text that two definitions of one module have in common only if they do the same. Their
// names, those of their locals, their linkage and their debug information do not count.
func (f *Func) Fingerprint() string {
	p := newPrinter(f.module)
	p.bare, p.locals = true, numberLocals(f)
	p.words(f.Conv, f.RetAttrs.String(), f.Sig.Elem.spelling, f.Attrs.String())
	p.params(f)
	p.attachments(" ", f.Meta)
	if f.Personality != nil {
		p.typed(f.Personality)
	}
	for b := range f.Blocks() {
		p.put("\n")
		for in := range b.Instrs() {
			p.instr(in)
			p.put(";")
		}
	}
	p.put(strings.Join(p.groups, "\n"))
	p.mentionedNodes()
	return string(p.out)
}

// A Speller prints the parts of a function, with the names that they had when it was made.
type Speller struct{ p *printer }

// Speller names all of the function, once.
func (f *Func) Speller() Speller {
	p := newPrinter(f.module)
	p.locals = nameLocals(f)
	return Speller{p}
}

func (s Speller) take() (text string) {
	text, s.p.out = string(s.p.out), s.p.out[:0]
	return text
}

// Value returns v as an operand is printed.
func (s Speller) Value(v Value) string {
	s.p.value(v)
	return s.take()
}

// Instr returns an instruction as it is printed.
func (s Speller) Instr(in *Instr) string {
	s.p.instr(in)
	return s.take()
}

// Block returns b as an operand is printed.
func (s Speller) Block(b *Block) string { return "%" + s.p.locals.blocks[b.id] }

// String returns the instruction as it is printed. It is slow, and meant for messages.
func (in *Instr) String() string {
	if in.block == nil {
		return in.Op.String() + " (in no block)"
	}
	return in.block.fn.Speller().Instr(in)
}

// String returns the block as an operand is printed. It is slow, and meant for messages.
func (b *Block) String() string {
	if b.fn == nil {
		return "%erased"
	}
	return "%" + nameLocals(b.fn).blocks[b.id]
}

// Spell returns v as an operand in f is printed. It is slow, and meant for messages.
func (f *Func) Spell(v Value) string { return f.Speller().Value(v) }

func (p *printer) header() {
	m := p.module
	for _, line := range [][2]string{
		{"source_filename", m.SourceFile}, {"target datalayout", m.Layout.text}, {"target triple", m.Triple},
	} {
		if line[1] != "" {
			p.put(line[0], " = ", quote(line[1]), "\n")
		}
	}
	p.put("\n")
	for _, t := range m.Types {
		body := "opaque"
		if !t.Opaque {
			body = structBody(t.Packed, t.Fields)
		}
		p.put(t.spelling, " = type ", body, "\n")
	}
	for _, line := range m.Verbatim {
		p.put(line, "\n")
	}
}

func addrSpace(n int) string {
	if n == 0 {
		return ""
	}
	return "addrspace(" + strconv.Itoa(n) + ")"
}

func (p *printer) global(g *Global) {
	p.symbol(&g.Symbol)
	p.put(" = ")
	p.words(g.Linkage, g.Visibility, g.ThreadLocal, g.UnnamedAddr)
	if g.Kind == Alias || g.Kind == IFunc {
		p.put(string(g.Kind), " ", g.ValueType.spelling, ", ")
		p.aliasee(g.Init)
	} else {
		p.words(addrSpace(g.AddrSpace))
		if g.ExternallyInitialized {
			p.words("externally_initialized")
		}
		p.put(string(g.Kind), " ", g.ValueType.spelling)
		if g.Init != nil {
			p.put(" ")
			p.value(g.Init)
		}
	}
	p.trailing(", ", g.Placement...)
	p.attachments(", ", g.Meta)
	p.group(g.Attrs)
	p.put("\n")
}

// aliasee writes the target of an alias, which has no type before it if it is an expression.
func (p *printer) aliasee(v Value) {
	if _, expr := v.(*ConstExpr); expr {
		p.value(v)
	} else {
		p.typed(v)
	}
}

func (p *printer) function(f *Func) {
	p.locals = nameLocals(f)
	if f.IsDeclaration() {
		p.put("declare")
		p.attachments(" ", f.Meta)
	} else {
		p.put("define")
	}
	p.trailing(" ", f.Linkage, f.Visibility, f.Conv, f.RetAttrs.String(), f.Sig.Elem.spelling)
	p.put(" ")
	p.symbol(&f.Symbol)
	p.params(f)
	p.trailing(" ", f.UnnamedAddr, addrSpace(f.AddrSpace))
	p.group(f.Attrs)
	p.trailing(" ", f.Placement...)
	for i, v := range []Value{f.PrefixData, f.Prologue, f.Personality} {
		if v != nil {
			p.put([]string{" prefix ", " prologue ", " personality "}[i])
			p.typed(v)
		}
	}
	if f.IsDeclaration() {
		p.put("\n")
		return
	}
	p.attachments(" ", f.Meta)
	p.put(" {")
	for b := range f.Blocks() {
		p.block(b)
	}
	p.put("}\n")
}

func (p *printer) params(f *Func) {
	p.put("(")
	p.list(len(f.Params), func(i int) {
		param := f.Params[i]
		p.put(param.typ.spelling)
		p.trailing(" ", param.Attrs.String())
		if !f.IsDeclaration() || param.Name != "" {
			p.put(" %", p.locals.params[i])
		}
	})
	switch {
	case f.Sig.Variadic && len(f.Params) > 0:
		p.put(", ...")
	case f.Sig.Variadic:
		p.put("...")
	}
	p.put(")")
}

func (p *printer) block(b *Block) {
	p.put("\n")
	if b != b.fn.first || b.Name != "" {
		p.put(p.locals.blocks[b.id], ":\n")
	}
	for in := b.first; in != nil; in = in.next {
		for _, r := range in.debug {
			p.record(r)
		}
		p.put("  ")
		p.instr(in)
		p.put("\n")
	}
}

// group writes a reference to the attribute group that holds attrs.
func (p *printer) group(attrs Attrs) {
	if len(attrs) == 0 {
		return
	}
	text := attrs.String()
	id, ok := p.groupID[text]
	if !ok {
		id = len(p.groups)
		p.groupID[text], p.groups = id, append(p.groups, text)
	}
	p.put(" #")
	p.number(int64(id))
}

// localNames holds the spelling, less the "%", of everything in one function.
type localNames struct{ params, blocks, instrs []string }

func nameLocals(f *Func) *localNames { return spellLocals(f, true) }

func numberLocals(f *Func) *localNames { return spellLocals(f, false) }

func spellLocals(f *Func, named bool) *localNames {
	names := &localNames{make([]string, len(f.Params)), make([]string, f.numBlocks), make([]string, f.numInstrs)}
	numbered, taken := 0, map[string]int{}
	unique := func(base string) string {
		if base == "" || !named {
			numbered++
			return strconv.Itoa(numbered - 1)
		}
		name := base
		for taken[name] > 0 {
			name = base + "." + strconv.Itoa(taken[base])
			taken[base]++
		}
		taken[name] = 1
		return spellName(name)
	}
	for i, p := range f.Params {
		names.params[i] = unique(p.Name)
	}
	for b := f.first; b != nil; b = b.next {
		names.blocks[b.id] = unique(b.Name)
		for in := b.first; in != nil; in = in.next {
			if in.typ != Void && in.id < f.numInstrs { // the verifier has to show a misplaced one
				names.instrs[in.id] = unique(in.Name)
			}
		}
	}
	return names
}

func spellName(name string) string {
	special := func(c byte) bool {
		return (c|0x20 < 'a' || c|0x20 > 'z') && (c < '0' || c > '9') && c != '-' && c != '.' && c != '_'
	}
	if name[0] >= '0' && name[0] <= '9' || slices.ContainsFunc([]byte(name), special) {
		return quote(name)
	}
	return name
}

func quote(s string) string {
	const hex = "0123456789ABCDEF"
	var out strings.Builder
	out.WriteByte('"')
	for _, c := range []byte(s) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			out.Write([]byte{'\\', hex[c>>4], hex[c&15]})
		} else {
			out.WriteByte(c)
		}
	}
	out.WriteByte('"')
	return out.String()
}
