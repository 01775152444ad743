package rewrite

// This file reads as much of declarations and expressions as reducers need: where a type starts, what a
// declarator makes of it, what kind of scope it is in, and where an operand ends.

import (
	"fmt"
	"slices"
	"strings"
)

var (
	attributeWords = []string{"__attribute__", "__attribute", "alignas", "_Alignas", "__asm__", "__asm", "asm"}
	typeofWords    = []string{"typeof", "__typeof", "__typeof__", "typeof_unqual", "decltype"}
	qualifierWords = []string{"const", "volatile", "restrict", "__restrict", "__restrict__", "_Nonnull", "_Nullable"}
	threadWords    = []string{"_Thread_local", "thread_local", "__thread"}
	storageWords   = slices.Concat(threadWords, []string{
		"typedef", "static", "extern", "register", "inline", "__inline", "__inline__", "mutable", "constexpr", "constinit", "friend",
		"virtual", "__extension__",
	})
	classWords = []string{"struct", "class", "union"}
	// leadingWords are those that an expression or a statement may follow.
	leadingWords = slices.Concat(operatorWords, []string{"else", "do", "case", "using", "co_return", "co_yield"})
)

// findParents notes the bracket that encloses each token, or -1.
func (r *rewriter) findParents() {
	r.parents = make([]int, len(r.tokens))
	open := -1
	for i, t := range r.tokens {
		if t.partner < i {
			open = r.parents[t.partner]
		}
		if r.parents[i] = open; t.partner > i {
			open = i
		}
	}
}

// enclosure returns all that the bracket around token i holds, which may be the whole file.
func (r *rewriter) enclosure(i int) span {
	if r.parents[i] < 0 {
		return span{0, len(r.tokens)}
	}
	return r.inside(r.parents[i])
}

// A context is the kind of scope that a declaration is in.
type context uint8

const (
	inFile context = iota // or in a namespace
	inClass
	inBlock
	inHead // of a for, if, while or switch
	inParentheses
)

func (r *rewriter) contextOf(i int) context {
	switch open := r.parents[i]; {
	case open < 0, r.is(open, "{") && r.isNamespace(open):
		return inFile
	case !r.is(open, "{") && r.is(open-1, "for", "if", "while", "switch", forWord):
		return inHead
	case !r.is(open, "{"):
		return inParentheses
	case r.classKey(open) >= 0:
		return inClass
	}
	return inBlock
}

func (r *rewriter) isNamespace(open int) bool {
	return r.cxx && (r.has(span{r.declarationStart(open), open}, "namespace") || r.is(open-2, "extern"))
}

// classKey returns the struct, class or union whose body opens here, or -1.
func (r *rewriter) classKey(open int) int {
	key := -1
	for i := r.declarationStart(open); i < open && (key < 0 || !r.is(i, ":")); i = r.after(r.skipTemplate(span{i, open})) {
		switch {
		case r.is(i, classWords...):
			key = i
		case r.is(i, "="), r.is(i, "(") && !r.is(i-1, attributeWords...):
			return -1
		}
	}
	return key
}

// scopeName returns the name of the class or namespace whose body opens here, or "".
func (r *rewriter) scopeName(open int) (name string) {
	for i := max(r.classKey(open)+1, r.declarationStart(open)); i < open && !r.is(i, ":"); i = r.after(r.skipTemplate(span{i, open})) {
		if r.isKind(i, word) && !r.is(i, attributeWords...) && !r.is(i, "final") {
			name = r.tokens[i].text
		}
	}
	return name
}

// tag returns the name of the class whose body opens here. One without gets the same name in every file.
func (r *rewriter) tag(open int) string {
	if name := r.scopeName(open); name != "" {
		return name
	}
	declared := r.tokens[r.after(open)].text
	if !r.isKind(r.after(open), word) {
		declared = ""
	}
	name := fmt.Sprintf("__weft_%s_%d_%d", declared, r.tokens[open].line, r.tokens[open].col)
	r.edit(open).before = name
	return name
}

// attributeEnd steps over the attribute at i, if there is one.
func (r *rewriter) attributeEnd(i int) int {
	switch {
	case r.is(i, attributeWords...) && r.is(i+1, "("):
		return r.after(i + 1)
	case r.is(i, "[") && r.is(i+1, "["):
		return r.after(i)
	}
	return i
}

// qualifiedStart goes back over the scopes that qualify the name at i.
func (r *rewriter) qualifiedStart(i int) int {
	for {
		if r.is(i-1, "template") && r.is(i-2, "::") {
			i--
		}
		if !r.is(i-1, "::") {
			return i
		}
		scope := i - 2
		if r.is(scope, ">", ">>") {
			scope = r.templateStart(span{r.enclosure(i).first, scope + 1}) - 1
		}
		if !r.isKind(scope, word) || r.is(scope, slices.Concat(leadingWords, storageWords, qualifierWords, []string{"typename"})...) {
			return i - 1
		}
		i = scope
	}
}

// specifiersStart goes back from token i over the words of a type. Only a cilk_reducer can follow a * or a body.
func (r *rewriter) specifiersStart(i int) int {
	for at, afterType := i, r.is(i, reducerWord); ; {
		switch last := i - 1; {
		case r.isKind(last, word) && !r.is(last, leadingWords...), r.is(last, "::"), r.is(last, "*") && afterType,
			r.is(last-1, "extern") && r.isKind(last, literal):
			i = last
		case r.is(last, ")") && r.is(r.before(last), slices.Concat(attributeWords, typeofWords, []string{"_Atomic", "_BitInt"})...):
			i = r.before(last)
		case r.is(last, "]") && r.is(r.tokens[last].partner+1, "["), r.is(last, "}") && afterType && (i == at || r.is(i, "*")):
			i = r.tokens[last].partner
		case r.cxx && afterType && r.is(last, ">", ">>"):
			open := r.templateStart(span{r.enclosure(i).first, i})
			if open == last || r.is(open-1, "template") {
				return i
			}
			i = open
		default:
			return i
		}
	}
}

// templateHead returns the "template <...>" that ends before token i, which is empty if there is none.
func (r *rewriter) templateHead(i int) span {
	if r.cxx && r.is(i-1, ">", ">>") {
		if open := r.templateStart(span{r.enclosure(i).first, i}); r.is(open-1, "template") {
			return span{open - 1, i}
		}
	}
	return span{i, i}
}

// openAngle returns the < of the template arguments of which one starts at token i, or -1.
func (r *rewriter) openAngle(i int) int {
	for at, depth := i-1, 0; r.cxx && r.is(i-1, "<", ",") && at > r.parents[i] && !r.is(at, ";"); at = r.before(at) {
		if depth += angles[r.tokens[at].text]; depth > 0 {
			return at
		}
	}
	return -1
}

// spell returns the text of s, less any cilk_reducer.
func (r *rewriter) spell(s span) string {
	var words []string
	for i := s.first; i < s.end; i++ {
		if r.is(i, reducerWord) {
			i = r.tokens[i+1].partner
		} else if r.tokens[i].text[0] != '#' {
			words = append(words, r.tokens[i].text)
		}
	}
	return strings.Join(words, " ")
}

// A declarator is what follows a type. Its shape is read from the name outwards: "[*" is an array of pointers.
type declarator struct {
	shape     string // of * & [ and (, for a function
	name      int    // -1 if it has none
	qualified bool
	end       int // before any initialiser
}

func (r *rewriter) declarator(i int, where context) declarator {
	d, pointers := declarator{name: -1}, ""
	for r.is(i, "*", "&", "&&", "...") || r.is(i, qualifierWords...) || r.attributeEnd(i) > i {
		if r.is(i, "*", "&", "&&") {
			pointers = r.tokens[i].text[:1] + pointers
		}
		i = max(i+1, r.attributeEnd(i))
	}
	nested := r.is(i, "(") && r.is(i+1, "*", "&")
	switch {
	case nested:
		d, i = r.declarator(i+1, where), r.after(i)
	case r.is(i, "operator"):
		d.name, i = i, r.find(span{r.after(i + 1), len(r.tokens)}, "(")
	case r.isKind(i, word):
		for d.name = i; r.is(r.skipTemplate(span{i + 1, len(r.tokens)})+1, "::") && r.is(i+1, "<") || r.is(i+1, "::"); d.name = i {
			i, d.qualified = r.find(span{i, len(r.tokens)}, "::")+1, true
		}
		if i++; r.is(d.name, "operator") {
			i = r.find(span{r.after(i), len(r.tokens)}, "(")
		}
	}
	for ; r.is(i, "[") && !r.is(i+1, "[") || r.is(i, "(") && (nested || r.holdsParameters(i, where, pointers != "")); i = r.after(i) {
		d.shape += r.tokens[i].text
	}
	d.shape, d.end = d.shape+pointers, i
	return d
}

// holdsParameters tells a function from a variable with an initialiser in parentheses.
func (r *rewriter) holdsParameters(open int, where context, indirect bool) bool {
	switch first := open + 1; {
	case !r.cxx, where == inClass, r.is(first, ")"), r.is(r.after(open), "{"):
		return true
	case r.is(first+1, "(") || r.is(first, "&", "new", "nullptr") || r.is(first+2, "addressof") || r.isKind(first, literal):
		return false
	default:
		return r.is(first, typeWords...) || where == inFile && indirect
	}
}

// nextDeclarator returns the start of the declarator after the one that ends at i, or -1.
func (r *rewriter) nextDeclarator(i int) int {
	for end := r.find(span{i, r.enclosure(i).end}, ";"); i < end; i = r.after(r.skipTemplate(span{i, end})) {
		if r.is(i, ",") {
			return i + 1
		}
	}
	return -1
}

// startsOperand reports whether the operand of a cast could start at token i.
func (r *rewriter) startsOperand(i int) bool {
	return r.is(i, "(", "*", "&", "::", "++", "--") || r.isKind(i, literal) ||
		r.isKind(i, word) && !r.is(i, attributeWords...) && !r.is(i, "const", "noexcept", "override", "final", "mutable", "throw")
}

// operandEnd returns the end of the operand of a unary operator or a cast.
func (r *rewriter) operandEnd(i int) int {
	isCast := func(open int) bool {
		return r.is(open, "(") && (r.isKind(r.after(open), word) || r.is(r.after(open)-2, "*") || r.is(open+1, typeWords...))
	}
	for r.is(i, "*", "&", "++", "--", "+", "-", "!", "~") || isCast(i) {
		i = r.after(i)
	}
	for first := i; i < len(r.tokens); i = r.after(i) {
		switch {
		case r.is(i, "(", "[", ".", "->", "::", "++", "--"), i == first, r.is(i-1, ".", "->", "::", "template"):
		case r.is(i, "<") && r.is(r.skipTemplate(span{i, r.enclosure(i).end})+1, "(", "::") && r.skipTemplate(span{i, r.enclosure(i).end}) > i:
			i = r.skipTemplate(span{i, r.enclosure(i).end})
		default:
			return i
		}
	}
	return i
}
