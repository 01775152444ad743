package rewrite

// The IR has no casts between pointers, does not tell p from &*p, and does not say which types were deduced. This
// file marks those places. A marker does nothing to what is not a reducer, so a name may be mistaken for one.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/frontend/cilk"
)

// cast marks the operand of a cast to a pointer.
func (r *rewriter) cast(operand span, t reducerType) {
	constant := !slices.ContainsFunc(r.tokens[operand.first:operand.end], func(t token) bool {
		return t.kind == word && !slices.Contains([]string{"void", "nullptr", "__null"}, t.text)
	})
	if strings.HasPrefix(t.shape, "*") && !constant && r.isRun(operand.first) {
		r.used = true
		r.wrap(operand, "__weft_typed((const volatile void *)(", "), "+t.operands()+")")
	}
}

// isRun reports whether the expression at i may call a marker, and need not be a constant.
func (r *rewriter) isRun(i int) bool {
	for ; i >= 0; i = r.parents[i] {
		if r.is(r.parents[i], "{") && r.has(r.enclosure(i), ";") && r.contextOf(i) == inBlock {
			return r.cxx || !r.has(span{r.declarationStart(i), i}, "static")
		}
	}
	return r.cxx
}

// allocation marks the new-expression whose type has these specifiers.
func (r *rewriter) allocation(specifiers span, t reducerType) {
	whole := span{r.before(specifiers.first - 1), specifiers.end}
	if r.is(specifiers.first-1, "new") {
		whole.first = specifiers.first - 1
	}
	if r.is(whole.first-1, "::") {
		whole.first--
	}
	if r.is(whole.first-1, "(", "{") && r.isForContainer(whole.first-1) {
		r.hyperobject(specifiers, t)
		return
	}
	for ; r.is(whole.end, "*"); whole.end++ {
		t.shape = "*" + t.shape
	}
	for r.is(whole.end, "[", "(", "{") {
		whole.end = r.after(whole.end)
	}
	r.used, t.shape = true, "*"+t.shape
	r.wrap(whole, "__weft::typed(", ", "+t.operands()+")")
}

// isForContainer reports whether the arguments that open at i are those of a container, or of its member function.
func (r *rewriter) isForContainer(open int) bool {
	return r.is(open-1, ">", ">>") && r.edits[open-2] != nil || r.containers[r.tokens[open-1].text] ||
		r.is(open-2, ".") && r.containers[r.tokens[open-3].text]
}

func (r *rewriter) markOperands() {
	for i, t := range r.tokens {
		switch {
		case t.system:
		case r.is(i+1, "(") && (t.text == "__builtin_addressof" || t.text == "addressof" && r.isCalled(i)):
			r.identity("leftmost", span{r.qualifiedStart(i), r.after(i + 1)})
		case t.text == "*" && (r.is(i-1, "&") || r.is(i-1, "(") && r.is(i-2, "&") || r.cxx && r.is(i-1, "=", "?", "{")) && !r.is(i+1, "this"):
			r.identity("pointee", span{i + 1, r.operandEnd(i + 1)})
		case t.text == "&" && r.is(i+2, "::") && r.isMember(r.tokens[i+1].text, r.tokens[min(i+3, len(r.tokens)-1)].text) && !r.isKind(i-1, word):
			r.failf(i, "a pointer to a member cannot lead to a reducer; use a function that returns a reference to it")
		case r.wrapped && strings.HasSuffix(t.text, "printf") && r.is(i+1, "("):
			r.unwrapArguments(r.inside(i + 1))
		case r.wrapped && r.is(i, ".", "->"):
			r.unwrapObject(i)
		}
	}
}

// isCalled reports whether the name at i, which parentheses follow, is not a member or being declared.
func (r *rewriter) isCalled(i int) bool {
	return !r.is(i-1, ".", "->", "*") && (!r.isKind(i-1, word) || r.is(i-1, leadingWords...))
}

// identity passes a pointer through a marker, if it may have to do with a reducer.
func (r *rewriter) identity(marker string, pointer span) {
	tokens := r.tokens[pointer.first:pointer.end]
	switch {
	case !slices.ContainsFunc(tokens, func(t token) bool { return r.names[t.text] || r.aliases[t.text] != nil || t.text == reducerWord }):
	case r.cxx:
		r.wrap(pointer, "__weft::"+marker+"(", ")")
	case r.isRun(pointer.first):
		r.wrap(pointer, fmt.Sprintf("((__typeof__(&*%s))__weft_%s((const volatile void *)", r.spell(pointer), marker), "))")
	}
}

// unwrapObject has the . or -> at i select from the view, if what precedes it may be a hyperobject.
func (r *rewriter) unwrapObject(i int) {
	object := span{r.objectStart(i), i}
	known := slices.ContainsFunc(r.tokens[object.first:i], func(t token) bool { return r.containers[t.text] || r.names[t.text] })
	// Other calls may return temporaries, whose lives must not be cut short.
	isCall := r.is(i-1, ")") && !r.is(r.before(i-1), "at", "front", "back")
	switch {
	case !known, isCall && r.after(object.first) != i, r.is(object.first, leadingWords...), r.is(object.first, statementWords...):
	case r.is(i, "."):
		r.wrap(object, "__weft::viewed(", ")")
	default:
		r.wrap(object, "__weft::viewing(__weft::pointee(", "), 0)")
	}
}

// objectStart returns the name or the (*p) with which the postfix expression before token i starts, or else i.
func (r *rewriter) objectStart(i int) int {
	for at := i - 1; at > r.parents[i]; at = r.before(at) {
		switch first := r.before(at) + 1; {
		case r.isKind(at, word) && !r.is(at-1, ".", "->", "::"), r.is(at, ")") && r.is(first+1, "*") && !r.isKind(first-1, word):
			return first
		case !r.isKind(at, word) && !r.is(at, ".", "->", "::", "]", ")"):
			return i
		}
	}
	return i
}

// unwrapArguments has printf and its like take the views of hyperobjects, to which "..." would not convert them.
func (r *rewriter) unwrapArguments(s span) {
	format := s.first
	for format < s.end && !strings.HasSuffix(r.tokens[format].text, `"`) {
		format = r.after(format)
	}
	for comma := r.find(span{format, s.end}, ","); comma < s.end; {
		argument := span{comma + 1, r.nextDeclarator(comma+1) - 1}
		if argument.end < 0 {
			argument.end = s.end
		}
		r.wrap(argument, "__weft::unwrapped(", ")")
		comma = argument.end
	}
}

// deduced is the annotation of a variable that takes its type from its initialiser or argument.
func (r *rewriter) deduced(shape string) string {
	if !r.used {
		return ""
	}
	return fmt.Sprintf("__attribute__((__annotate__(%q)))", cilk.ReducerAnnotation+shape)
}

func (r *rewriter) markDeduced() {
	for i, t := range r.tokens {
		switch {
		case r.cxx && t.text == "template" && r.is(i+1, "<"):
			r.markParameters(span{i + 2, r.templateEnd(span{i + 1, r.enclosure(i).end})})
		case t.system || t.kind != word:
		case r.is(i, "auto", "__auto_type"):
			r.markVariable(span{i, i + 1})
		case r.is(i, typeofWords...) && r.is(i+1, "("):
			r.markVariable(span{i, r.after(i + 1)})
		}
	}
}

// markParameters is for a function template with this list, and those of its parameters whose types are just T.
func (r *rewriter) markParameters(list span) {
	var names []string
	for i := list.first; i < list.end; i = r.after(i) {
		if r.is(i-1, "class", "typename", "...") && r.isKind(i, word) || r.is(i+1, ",", ">") && r.isKind(i, word) {
			names = append(names, r.tokens[i].text)
		}
	}
	for i := list.end + 1; i < len(r.tokens) && !r.is(i, "{", ";", "}", ")") && !r.is(i, classWords...); i = r.after(i) {
		if !r.is(i, "(") || r.is(i-1, "requires", "noexcept") || r.is(i-1, typeofWords...) {
			continue
		}
		for at := i + 1; at < r.tokens[i].partner; at = r.after(at) {
			// The standard library gets views, but for what it forwards.
			if r.is(at-1, "(", ",") && r.is(at, names...) && (!r.tokens[at].system || r.is(at+1, "&&")) {
				r.markVariable(span{at, at + 1})
			}
		}
	}
}

// markVariable annotates the local variable or parameter that has this type. One that is const only reads a view.
func (r *rewriter) markVariable(specifier span) {
	name, shape := specifier.end, "*"
	if r.is(name, "&", "&&") {
		shape = "&"
	}
	for r.is(name, "*", "&", "&&", "...") || r.is(name, "const") && r.is(name-1, "*") {
		name++
	}
	if !r.isKind(name, word) || !r.is(name+1, "=", ":", ",", ")", "{") || r.is(specifier.first-1, "const", "static", "->", "constexpr") ||
		r.contextOf(name) <= inClass {
		return
	}
	if !r.tokens[name].system {
		r.names[r.tokens[name].text] = true
	}
	r.insertBefore(specifier.first, "%s", r.deduced(shape))
}
