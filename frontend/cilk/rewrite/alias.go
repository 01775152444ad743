package rewrite

// A typedef or an alias may name a reducer's type. In C its callbacks are repeated at each use. In C++ they may
// be private, or depend on template arguments, so a twin of the alias names its monoid, and clang looks that up:
//
//	template <class T> using sum = T cilk_reducer(zero<T>, plus<T>);
//	template <class T> using sum__weft = __weft::monoid<T, zero<T>, plus<T>>;

import (
	"slices"
	"strings"
)

const twinSuffix = "__weft"

// An alias is one declaration of a name that some reducer's type has.
type alias struct {
	*reducerType        // nil if this declaration hides the name with something else
	local        bool   // it is in a function, a prototype or a template's head
	scope        span   // where a local one is visible
	path         string // the classes and namespaces around any other
	template     bool
	system       bool
}

// define makes the name at token name stand for a type. The declaration starts at token first.
func (r *rewriter) define(name, first int, t reducerType) {
	head := r.templateHead(first)
	if r.cxx {
		r.insertAfter(r.semicolon(name), "%s using %s = %s;", r.spell(head), r.tokens[name].text+twinSuffix, t.typename)
	}
	r.addAlias(name, alias{reducerType: &t, scope: r.enclosure(first), template: !head.empty()})
}

func (r *rewriter) addAlias(name int, a alias) {
	a.local, a.path = a.scope != r.enclosure(name) || r.contextOf(name) > inClass, r.pathOf(name)
	a.system = r.tokens[name].system
	r.aliases[r.tokens[name].text] = append(r.aliases[r.tokens[name].text], a)
	r.defining[name] = true
}

// aliasUse rewrites the word at i, if it names a reducer's type.
func (r *rewriter) aliasUse(i int) {
	if r.aliases[r.tokens[i].text] == nil || r.defining[i] || r.is(i-1, ".", "->", "goto") || !r.cxx && r.is(i-1, "struct", "union", "enum") {
		return
	}
	name := span{r.qualifiedStart(i), i + 1}
	first := r.specifiersStart(name.first)
	if name.first == i && r.redeclares(span{first, i}) {
		r.hide(i, first)
		return
	}
	a := r.lookUp(name)
	if a.reducerType == nil || r.tokens[i].system && !a.system {
		return
	}
	twin := r.spell(name) + twinSuffix
	if r.is(first-1, "using") && r.is(i+1, ";") {
		r.insertAfter(i+1, "using %s;", twin)
		a.scope = r.enclosure(i)
		r.addAlias(i, a)
		return
	}
	if a.template != r.is(i+1, "<") {
		return
	}
	t, end := *a.reducerType, i+1
	if a.template {
		var arguments string
		arguments, end = r.arguments(i + 1)
		twin += arguments
	}
	if r.cxx {
		t.size, t.callbacks, t.monoid = twin+"::size", twin+"::identity, "+twin+"::reduce", twin
		if t.typename = twin; name.first < i {
			t.typename = "typename " + twin
		}
	}
	r.typeUse(span{first, end}, t)
}

// arguments spells the template arguments that open at i, and returns their end. A >> that also closes
// those of an outer template is left.
func (r *rewriter) arguments(i int) (text string, end int) {
	last := r.templateEnd(span{i, r.enclosure(i).end})
	if r.angleDepth(span{i, min(last+1, len(r.tokens))}) < 0 {
		return r.spell(span{i, last}) + " >", last
	}
	return r.spell(span{i, last + 1}), last + 1
}

// redeclares reports whether the name after these specifiers is being declared, and so is not a type.
func (r *rewriter) redeclares(specifiers span) bool {
	if r.is(specifiers.end-1, "*", "&", "&&", "using", "typename") || r.is(specifiers.end-1, ">", ">>") && r.templateHead(specifiers.end).empty() {
		return true
	}
	for i := specifiers.first; i < specifiers.end; i = max(i+1, r.attributeEnd(i)) {
		if r.isKind(i, word) && !r.is(i, slices.Concat(storageWords, qualifierWords, attributeWords)...) {
			return true
		}
	}
	return false
}

// hide notes that the name at i, whose declaration starts at token first, means something else in its scope.
func (r *rewriter) hide(i, first int) {
	scope := r.enclosure(i)
	switch where := r.contextOf(i); {
	case where == inClass && !r.cxx:
		return
	case where == inHead, where == inParentheses:
		scope.end = r.find(span{scope.end + 1, len(r.tokens)}, "{", ";")
	case r.openAngle(first) >= 0:
		scope.end = r.find(span{i, len(r.tokens)}, "{", ";")
	}
	if r.is(scope.end, "{") {
		scope.end = r.after(scope.end)
	}
	r.addAlias(i, alias{scope: scope})
}

// pathOf spells the classes and namespaces around token i, as in "a::b::".
func (r *rewriter) pathOf(i int) (path string) {
	for ; r.parents[i] >= 0; i = r.parents[i] {
		if name := r.scopeName(r.parents[i]); r.contextOf(i) <= inClass && name != "" && name != "namespace" && name != "extern" {
			path = name + "::" + path
		}
	}
	return path
}

// lookUp resolves a name as C++ would, from the inner scopes outwards.
func (r *rewriter) lookUp(name span) alias {
	at, qualifier := name.end-1, ""
	for i := name.first; i < at; i = r.after(r.skipTemplate(span{i, at})) {
		if r.isKind(i, word) && !r.is(i, "template") {
			qualifier += r.tokens[i].text + "::"
		}
	}
	declared := slices.Clone(r.aliases[r.tokens[at].text])
	slices.Reverse(declared)
	for _, a := range declared {
		if name.first == at && a.local && a.scope.first <= at && at < a.scope.end {
			return a
		}
	}
	declared = slices.DeleteFunc(declared, func(a alias) bool { return a.local })
	scopes := strings.SplitAfter(r.pathOf(at), "::")
	for n := len(scopes) - 1; n >= 0; n-- {
		if i := slices.IndexFunc(declared, func(a alias) bool { return a.path == strings.Join(scopes[:n], "")+qualifier }); i >= 0 {
			return declared[i]
		}
	}
	// It has come through a base class or a using directive. If that is a mistake, clang will not find the twin.
	common := slices.ContainsFunc(declared, func(a alias) bool { return a.reducerType == nil && a.path != "" })
	for _, a := range declared {
		if qualifier != "" && strings.HasSuffix("::"+a.path, "::"+qualifier) ||
			a.reducerType != nil && (qualifier == "" || !common && !r.is(name.first, "std")) {
			return a
		}
	}
	return alias{}
}
