package rewrite

// cilk_reducer is part of a type, but clang sees only the type of the view. So each declaration that has a reducer
// in its type says so, in a way that reaches the IR, where package cilk follows the addresses:
//
//	long cilk_reducer(zero, plus) sum, *p;      long sum, *p __attribute__((annotate("weft.reducer*", 8, zero, plus)));
//	                                            __weft_reducer(&sum, 8, zero, plus);
//
// All of this is edits of single tokens, which are made before the statements are read.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/frontend/cilk"
)

// A reducerType is a reducer, or what declarators have made of one.
type reducerType struct {
	shape           string // as a declarator's
	size, callbacks string // of the view; the identity and reduce
	monoid          string // in C++, a class that has all three as constants
	typename        string // the same where a type must be known to be one
}

// byValue reports whether an object of the type is made of reducers, and does not just lead to some.
func (t reducerType) byValue() bool { return strings.Trim(t.shape, "[") == "" }

func (t reducerType) annotation() string {
	if t.monoid != "" {
		t.size, t.callbacks = t.monoid+"::size", t.monoid+"::identity, "+t.monoid+"::reduce"
	}
	return fmt.Sprintf("__attribute__((__annotate__(%q, %s, %s)))", cilk.ReducerAnnotation+t.shape, t.size, t.callbacks)
}

// operands are those of a marker, after the address.
func (t reducerType) operands() string {
	return fmt.Sprintf("%s, %s, %q", t.size, t.callbacks, cilk.ReducerAnnotation+t.shape)
}

// reducers is what the rewrite knows of them.
type reducers struct {
	parents    []int // by token
	aliases    map[string][]alias
	defining   map[int]bool    // the tokens that declare aliases
	names      map[string]bool // of all that is, or leads to, a reducer
	members    map[int][]member
	wrappings  []wrapping
	used       bool            // the file has more than aliases
	containers map[string]bool // the variables that have reducers as template arguments
	wrapped    bool            // one is a template argument
}

func (r *rewriter) rewriteReducers() {
	if !slices.ContainsFunc(r.tokens, func(t token) bool { return t.text == reducerWord }) {
		return
	}
	r.reducers = reducers{
		aliases: map[string][]alias{}, defining: map[int]bool{}, names: map[string]bool{},
		containers: map[string]bool{}, members: map[int][]member{},
	}
	// Whatever is read ends at this semicolon, if not before. It has no text in the output.
	last := r.tokens[len(r.tokens)-1]
	r.tokens = append(r.tokens, token{place: last.place, text: ";", start: last.end, end: last.end, partner: len(r.tokens)})
	r.findParents()
	for i, t := range r.tokens {
		if t.text == reducerWord {
			r.keywordUse(i)
		} else if t.kind == word {
			r.aliasUse(i)
		}
	}
	if r.used {
		r.completeClasses()
		r.markDeduced()
		r.markOperands()
		r.nestWrappings()
	}
}

// holder opens a function that is there only for its markers.
func (r *rewriter) holder(id int, parameters string) string {
	linkage := ""
	if r.cxx {
		linkage = `extern "C" `
	}
	return fmt.Sprintf("%s__attribute__((__weak__)) void %s%d(%s) {", linkage, cilk.Holder, id, parameters)
}

func (r *rewriter) keywordUse(i int) {
	if !r.is(i+1, "(") || !r.has(r.inside(i+1), ",") {
		r.failf(i, "expected 'cilk_reducer(identity, reduce)'")
	}
	specifiers := span{r.specifiersStart(i), r.after(i + 1)}
	view := r.viewType(span{specifiers.first, i})
	t := reducerType{size: "sizeof(" + view + ")", callbacks: r.spell(r.inside(i + 1))}
	if r.cxx {
		t.monoid = fmt.Sprintf("__weft::monoid<%s, %s>", view, t.callbacks)
		t.typename = t.monoid
	}
	r.tokens[i].kind = word
	r.omit(span{i, specifiers.end})
	r.typeUse(specifiers, t)
}

// viewType spells the type that some specifiers give.
func (r *rewriter) viewType(s span) string {
	var words []string
	for i := s.first; i < s.end; i = max(r.after(i), r.attributeEnd(i)) {
		part := r.spell(span{i, max(r.after(i), r.attributeEnd(i))})
		switch {
		case r.is(i, storageWords...), r.isKind(i, literal) && r.is(i-1, "extern"), r.attributeEnd(i) > i && !strings.Contains(part, "vector_"):
		case r.is(i, "{") && r.scopeName(i) == "":
			words = append(words, r.tag(i))
		case !r.is(i, "{"):
			words = append(words, part)
		}
	}
	return strings.Join(words, " ")
}

// typeUse rewrites whatever has these specifiers, which give a reducer's type.
func (r *rewriter) typeUse(specifiers span, t reducerType) {
	first, where := specifiers.first, r.contextOf(specifiers.first)
	d := r.declarator(specifiers.end, where)
	derived := t
	derived.shape = d.shape + t.shape
	switch {
	case r.is(specifiers.end, "::"): // a member of the view's class
	case r.is(first-1, "=") && r.is(first-3, "using"):
		r.define(first-2, first-3, derived)
	case r.is(first-1, "new"), r.is(first-1, ")") && r.is(r.before(first-1), "new"):
		r.allocation(specifiers, t)
	case r.is(first-1, "->") && t.shape+d.shape != "":
		r.failf(first, "a reducer cannot be in a trailing return type; put the type before the function's name")
	case r.openAngle(first) >= 0 && d.name < 0:
		r.templateArgument(specifiers, d, derived)
	case where == inParentheses && r.is(first-1, "(", ","):
		r.parenthesised(specifiers, d, derived)
	case d.name >= 0 && where != inParentheses:
		for i := specifiers.end; i >= 0; i = r.nextDeclarator(d.end) {
			d = r.declarator(i, where)
			if derived.shape = d.shape + t.shape; d.name < 0 || !r.declare(specifiers, d, derived) || where == inHead {
				break
			}
		}
	}
}

// declare rewrites one declarator, and reports whether another may follow.
func (r *rewriter) declare(specifiers span, d declarator, t reducerType) bool {
	where, static := r.contextOf(specifiers.first), r.has(specifiers, "static", "extern")
	if r.has(specifiers, "typedef") && (!strings.Contains(t.shape, "(") || strings.HasSuffix(t.shape, "(")) {
		r.define(d.name, specifiers.first, t)
		return true
	}
	r.used, r.names[r.tokens[d.name].text] = true, true
	switch {
	case strings.Contains(t.shape, "("):
		r.declareFunction(specifiers, d, t)
		return false
	case r.has(specifiers, threadWords...), r.has(specifiers, "register") && t.byValue(), where == inHead && t.shape == "":
		r.failf(d.name, "this reducer cannot be thread-local, in a register, or declared in the head of a statement; declare a plain variable")
	case d.qualified: // its class or namespace has declared it
	case !r.templateHead(specifiers.first).empty():
		r.failf(d.name, "a variable template cannot be a reducer; make it a static member of a class template")
	case static || where == inFile:
		r.declareStatic(d, t, where)
	case where == inClass:
		r.declareMember(d, t)
	case t.shape == "":
		name := r.tokens[d.name].text
		r.insertAfter(r.semicolon(d.name), "%s __attribute__((__cleanup__(__weft_reducer_cleanup))) const volatile void *__weft_life%d = %s;"+
			"__weft_reducer(%[3]s, sizeof %s, %s);", hidden, r.newID(), r.address(name), name, t.callbacks)
	default:
		r.insertAfter(d.end-1, "%s", t.annotation())
	}
	return true
}

// declareStatic uses a marker, since clang keeps an annotation only in the file that defines the variable.
func (r *rewriter) declareStatic(d declarator, t reducerType, where context) {
	name := r.tokens[d.name].text
	switch t.shape[:min(1, len(t.shape))] {
	case "&":
		r.failf(d.name, "a reference to a reducer cannot be global or static; use a pointer")
	case "":
		t.size = "sizeof " + name
	}
	marker := fmt.Sprintf("__weft_declare(%s, %s);", r.address(name), t.operands())
	switch where {
	case inFile:
		marker = r.holder(r.newID(), "void") + marker + "}"
	case inClass:
		marker = fmt.Sprintf("__attribute__((__used__)) static void __weft_member_%s() { %s }", name, marker)
	}
	r.insertAfter(r.semicolon(d.name), "%s", marker)
}

// declareFunction is for one whose result has a reducer in its type. Only a direct call shows that in the IR.
func (r *rewriter) declareFunction(specifiers span, d declarator, t reducerType) {
	outer, result, _ := strings.Cut(t.shape, "(")
	if t.shape = result; t.byValue() {
		return // it returns a copy of a view
	}
	rest := span{d.end, r.find(span{d.end, len(r.tokens)}, "{", ";")}
	if outer != "" || r.has(specifiers, "virtual", "typedef") || r.has(rest, "override", "final") {
		r.failf(d.name, "a function that returns a pointer or a reference to a reducer cannot be virtual or be called through a pointer; "+
			"return the object that holds the reducer")
	}
	r.insertAfter(specifiers.end-1, "%s", t.annotation())
	if r.is(rest.end, ";") {
		r.insertAfter(rest.end, `_Static_assert(__weft_llvm_major >= 18, "to declare a function that returns a reducer, weft needs clang 18");`)
	}
}

// parenthesised rewrites a parameter or a cast.
func (r *rewriter) parenthesised(specifiers span, d declarator, t reducerType) {
	open := r.parents[specifiers.first]
	named := r.isKind(open-1, word) && !r.is(open-1, leadingWords...) || r.is(open-2, "operator") || r.is(open-3, "operator")
	switch {
	case r.is(open-1, "sizeof", "_Alignof", "alignof", "__alignof__", "typeid", "_Generic"), r.is(open-1, typeofWords...),
		named && strings.HasPrefix(r.tokens[open-1].text, "__builtin_"):
	case d.name < 0 && !named && specifiers.first == open+1 && r.is(d.end, ")") && r.startsOperand(d.end+1):
		r.cast(span{d.end + 1, r.operandEnd(d.end + 1)}, t)
	case d.name < 0 && (t.shape == "" || !r.is(d.end, ",", ")", "=") || r.is(d.end+1, "{") && !named && !r.is(open-1, "]")): // a temporary
	case t.shape == "":
		r.failf(d.name, "a parameter cannot be a reducer; make it a pointer or a reference to one")
	case strings.Contains(t.shape, "("):
		r.declareFunction(specifiers, declarator{name: specifiers.first, end: d.end}, reducerType{shape: "*" + t.shape})
	case r.isKind(open-1, word) && r.openAngle(r.specifiersStart(open)) >= 0:
		r.refuseArgument(specifiers.first)
	default:
		if t.shape[0] == '[' {
			t.shape = "*" + t.shape[1:]
		}
		if r.used = true; d.name >= 0 {
			r.names[r.tokens[d.name].text] = true
		}
		// A caller sees no annotation. But noescape is part of the function's type, and so shows at every call.
		r.insertBefore(specifiers.first, "__attribute__((__noescape__)) %s", t.annotation())
	}
}

func (r *rewriter) refuseArgument(at int) {
	r.failf(at, "a pointer or a reference to a reducer cannot be in a template argument; make it a member of a struct, and use that")
}

// templateArgument gives a template a class that acts as the reducer, since no annotation would reach its members.
func (r *rewriter) templateArgument(specifiers span, d declarator, t reducerType) {
	switch open := r.openAngle(specifiers.first); {
	case r.is(open-1, "static_cast", "reinterpret_cast") && r.is(d.end+1, "("):
		r.cast(r.inside(d.end+1), t)
	case r.is(open-1, "const_cast"), r.is(d.end, "(", "{"):
	case !t.byValue() || t.shape != d.shape:
		r.refuseArgument(specifiers.first)
	default:
		r.hyperobject(specifiers, t)
		for outer := open; outer >= 0; outer = r.openAngle(r.qualifiedStart(open - 1)) {
			open = outer
		}
		if name := r.declarator(r.templateEnd(span{open, r.enclosure(open).end})+1, inBlock).name; name >= 0 {
			r.containers[r.tokens[name].text] = true
		}
	}
}

// hyperobject replaces the specifiers with that class.
func (r *rewriter) hyperobject(specifiers span, t reducerType) {
	r.used, r.wrapped = true, true
	r.omit(specifiers)
	r.insertBefore(specifiers.first, "__weft::hyperobject<%s", t.typename)
	if r.angleDepth(specifiers) == 0 { // or else half of the >> that follows is spare
		r.insertAfter(specifiers.end-1, ">")
	}
}
