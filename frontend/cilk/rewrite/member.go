package rewrite

// A reducer that is born while other strands run must tell the runtime, or its own strand would get a new view
// of it. A C++ class gets an empty last member whose constructors and destructor do that. In C it is left to the IR.

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A member is one that is not static, and has a reducer in its type.
type member struct {
	name string
	reducerType
}

func (r *rewriter) declareMember(d declarator, t reducerType) {
	open := r.parents[d.name]
	if t.byValue() && (r.is(r.classKey(open), "union") || r.is(d.end, ":") || r.cxx && r.isAnonymous(open)) {
		r.failf(d.name, "a reducer cannot be a bit-field, or a member of a union or of an anonymous class; give it a struct with a name")
	}
	r.insertAfter(d.end-1, "%s", t.annotation())
	r.members[open] = append(r.members[open], member{r.tokens[d.name].text, t})
}

func (r *rewriter) isMember(class, name string) bool {
	for open, members := range r.members {
		if slices.ContainsFunc(members, func(m member) bool { return m.name == name }) && r.scopeName(open) == class {
			return true
		}
	}
	return false
}

func (r *rewriter) isAnonymous(open int) bool {
	return r.scopeName(open) == "" && r.is(r.after(open), ";")
}

// completeClasses adds to each class what its reducers need. A function that mentions a member shows the IR where
// it lies, also in a file that only initialises it.
func (r *rewriter) completeClasses() {
	for _, open := range slices.Sorted(maps.Keys(r.members)) {
		if !r.isAnonymous(open) && r.cxx {
			r.completeClass(open)
		} else if !r.isAnonymous(open) {
			r.describeStruct(open)
		}
	}
}

func (r *rewriter) completeClass(open int) {
	var visits strings.Builder
	closing := r.tokens[open].partner
	for _, m := range r.members[open] {
		if m.byValue() {
			fmt.Fprintf(&visits, "__visit(__life - __builtin_offsetof(%s, __weft_life) + __builtin_offsetof(%[1]s, %s), sizeof(%[1]s::%[2]s), %s);",
				r.tag(open), m.name, m.size)
		} else if m.shape[0] == '&' {
			r.insertBefore(closing, "__attribute__((__used__)) void __weft_member_%s() { (void)__builtin_addressof(%[1]s); }", m.name)
		}
	}
	if visits.Len() > 0 {
		r.insertBefore(closing, "public: struct __weft_members { static void __each(char *__life, __weft::visitor __visit) { %s } };"+
			"[[__no_unique_address__]] __weft::life<__weft_members> __weft_life %s;", &visits, hidden)
	}
}

func (r *rewriter) describeStruct(open int) {
	outermost := open
	for r.contextOf(outermost) == inClass {
		outermost = r.parents[outermost]
	}
	end := r.find(span{outermost, len(r.tokens)}, ";", "(")
	for r.is(end-1, attributeWords...) {
		end = r.find(span{r.after(end), len(r.tokens)}, ";", "(")
	}
	if r.contextOf(outermost) != inFile || !r.is(end, ";") {
		return
	}
	r.insertAfter(end, "%s", r.holder(r.newID(), fmt.Sprintf("%s %s *__object", r.tokens[r.classKey(open)].text, r.tag(open))))
	for _, m := range r.members[open] {
		r.insertAfter(end, "(void)&__object->%s;", m.name)
	}
	r.insertAfter(end, "}")
}
