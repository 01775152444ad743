package llvm

import (
	"maps"
	"strconv"

	"github.com/weft-compiler/weft/ssa"
)

type parser struct {
	lexer
	module *ssa.Module
	depth  int
	gauge  typeGauge // of aliases, which are read before any struct has a body

	// What the survey finds.
	structs map[name]*ssa.Type
	groups  map[string]ssa.Attrs
	aliases map[name]int // a name for a type other than a struct → the offset of that type
	symbols map[name]*symbol
	parsed  map[int]int // the start of an entity that the survey has read → its end
	legacy  bool        // the module may be from LLVM 14 or earlier

	pointees map[int]*ssa.Type // the end of a typed pointer in the source → what it points to

	simpleTypes map[string]*ssa.Type
	attrLists   map[string]ssa.Attrs // by spelling
	constants   constantPool
	nodes       map[int]*nodePage
	expressions map[string]*ssa.Node // by spelling
	fields      []ssa.Field          // a stack, shared by the nodes being read

	body      *body                         // nil outside a function
	blocks    map[*ssa.Func]map[name]*block // of all functions, because of blockaddress
	positions map[*ssa.Func][]int           // by instruction id
}

func newParser(src string) *parser {
	return &parser{
		lexer: lexer{src: src}, module: ssa.NewModule(), gauge: typeGauge{},
		structs: map[name]*ssa.Type{}, groups: map[string]ssa.Attrs{}, symbols: map[name]*symbol{}, parsed: map[int]int{},
		aliases: map[name]int{}, pointees: map[int]*ssa.Type{},
		simpleTypes: maps.Clone(keywordTypes), attrLists: map[string]ssa.Attrs{}, constants: newConstantPool(),
		nodes: map[int]*nodePage{}, expressions: map[string]*ssa.Node{},
		blocks: map[*ssa.Func]map[name]*block{}, positions: map[*ssa.Func][]int{},
	}
}

func (p *parser) failf(format string, args ...any) { failAt(p.pos(), format, args...) }

func (p *parser) expected(what string) {
	if p.tok.kind == endOfFile {
		p.failf("expected %s, but the file ends here", what)
	}
	p.failf("expected %s, found %.40q", what, p.tok.text)
}

// is reports whether the token is the given keyword or punctuation.
func (p *parser) is(text string) bool { return p.tok.text == text && p.tok.kind != label }

func (p *parser) accept(text string) bool {
	ok := p.is(text)
	if ok {
		p.advance()
	}
	return ok
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.expected("'" + text + "'")
	}
}

// oneOf consumes and returns the token if it is one of the keywords, and else returns "".
func (p *parser) oneOf(keywords ...string) string {
	for _, k := range keywords {
		if p.accept(k) {
			return k
		}
	}
	return ""
}

func (p *parser) take() token {
	t := p.tok
	p.advance()
	return t
}

func (p *parser) takeKind(kind tokenKind, what string) token {
	if p.tok.kind != kind {
		p.expected(what)
	}
	return p.take()
}

func (p *parser) text() string { return unquote(p.takeKind(quoted, "a string").text) }

// natural reads a number from 0 to limit.
func (p *parser) natural(limit int64) int64 {
	n, err := strconv.ParseInt(p.tok.text, 10, 64)
	if err != nil || p.tok.kind != number || n < 0 || n > limit {
		p.expected("a number from 0 to " + strconv.FormatInt(limit, 10))
	}
	p.advance()
	return n
}

// list reads items with commas between them, and the bracket that closes the list.
func (p *parser) list(closing string, item func()) {
	if p.accept(closing) {
		return
	}
	for item(); p.accept(","); {
		item()
	}
	p.expect(closing)
}

// since returns the source from start to the end of the last token that was consumed.
func (p *parser) since(start int) string { return p.src[start:max(start, p.prevEnd)] }

// nesting says whether the token opens (1) or closes (-1) a bracket.
func (t token) nesting() int {
	if t.kind == punctuation {
		switch t.text[0] {
		case '(', '[', '{':
			return 1
		case ')', ']', '}':
			return -1
		}
	}
	return 0
}

// skipParens passes over a parenthesised argument, if there is one.
func (p *parser) skipParens() {
	if !p.is("(") {
		return
	}
	open := p.take()
	for depth := 1; depth > 0; depth += p.take().nesting() {
		if p.tok.kind == endOfFile {
			failAt(open.pos, "the parenthesis is never closed")
		}
	}
}

func (p *parser) skipLine() {
	for p.advance(); !p.tok.startsLine; {
		p.advance()
	}
}

// pos returns the offset of the token. As a call, it is evaluated in order with those that advance.
func (p *parser) pos() int { return p.tok.pos }
