package llvm

import (
	"github.com/weft-compiler/weft/internal/base/limit"
	"github.com/weft-compiler/weft/ssa"
)

// A symbol is a global or a function, which is an empty shell until its definition is read.
type symbol struct {
	*ssa.Symbol
	value ssa.Value
	pos   int
	typed bool // its address space is settled, by a use or by the definition
	read  bool // its definition has been reached
}

// survey makes a shell for each named type and symbol, then reads the types and attribute groups.
func (p *parser) survey() {
	var types, aliases, groups []int
	inHeader, depth, funcs := false, 0, 0
	var typedPointers, opaquePointers bool
	for p.seek(0); p.tok.kind != endOfFile; {
		t := p.take()
		switch depth = max(depth+t.nesting(), 0); {
		case t.kind == globalName && (inHeader || p.is("=")):
			p.declareSymbol(t, inHeader)
			inHeader = false
		case t.kind == keyword && (t.text == "define" || t.text == "declare"):
			if inHeader, funcs = true, funcs+1; funcs > limit.Functions {
				exceed(t.pos, "split the file", "the module has more than %d functions", limit.Functions)
			}
		case t.kind == keyword && t.text == "attributes" && p.tok.kind == hashName:
			groups = append(groups, t.pos)
		case t.kind == localName && depth == 0 && p.is("=") && p.peek().text == "type":
			if p.declareType(t) {
				types = append(types, t.pos)
			} else {
				aliases = append(aliases, t.pos)
			}
		case t.text == "*":
			typedPointers = true
		case t.kind == keyword && t.text == "ptr":
			opaquePointers = true
		}
	}
	p.legacy = typedPointers || !opaquePointers
	p.readAhead(aliases, p.aliasDefinition)
	p.readAhead(types, p.structDefinition)
	p.limitStructs(types)
	p.readAhead(groups, p.attributeGroup)
}

func (p *parser) readAhead(starts []int, read func()) {
	for _, start := range starts {
		p.seek(start)
		read()
		p.parsed[start] = p.prevEnd
	}
}

func (p *parser) declareSymbol(t token, isFunc bool) {
	n := t.name()
	if p.symbols[n] != nil {
		failAt(t.pos, "%s is defined twice", t.text)
	}
	if isFunc {
		// Intrinsics that differed only in the types of their pointers become one.
		current := intrinsicName(n.kept())
		f, merged := p.module.Lookup(current).(*ssa.Func)
		if !merged {
			f = p.module.NewFunc(current, ssa.FuncType(ssa.Void, false))
			p.module.AddFunc(f)
		}
		p.symbols[n] = &symbol{Symbol: &f.Symbol, value: f, pos: t.pos}
	} else {
		g := &ssa.Global{Symbol: ssa.Symbol{Name: n.kept()}}
		p.module.AddGlobal(g)
		p.symbols[n] = &symbol{Symbol: &g.Symbol, value: g, pos: t.pos}
	}
}

func (p *parser) symbol() *symbol {
	t := p.takeKind(globalName, "a name that starts with '@'")
	s := p.symbols[t.name()]
	if s == nil {
		failAt(t.pos, "%s is not defined", t.text)
	}
	return s
}

// definedSymbol reads the name in a definition, which the survey has seen at the same place.
func (p *parser) definedSymbol() *symbol {
	t := p.tok
	s := p.symbol()
	if s.pos != t.pos {
		failAt(t.pos, "%s is defined twice", t.text)
	}
	s.read = true
	return s
}

// settle records the address space that the source at pos gives the symbol.
func (s *symbol) settle(addrSpace, pos int) {
	if s.typed && s.AddrSpace != addrSpace {
		failAt(pos, "the symbol has type %s elsewhere, but %s here", s.Type(), ssa.PtrType(addrSpace))
	}
	s.AddrSpace, s.typed = addrSpace, true
}
