package rewrite

// A reducer is declared as a plain variable, and a marker after the declaration names its functions.

func (r *rewriter) isReducer(i int) bool {
	_, named := r.reducerTypes[r.tokens[i].text]
	return r.isKind(i, keyword) && (named || r.is(i, reducerWord))
}

// callbacks returns the two functions that follow the cilk_reducer at i.
func (r *rewriter) callbacks(i int) span {
	if !r.is(i+1, "(") || !r.has(r.inside(i+1), ",") {
		r.failf(i, "expected 'cilk_reducer(identity, reduce)'")
	}
	return r.inside(i + 1)
}

// findReducerTypes makes keywords of the uses of "typedef T cilk_reducer(identity, reduce) name;".
func (r *rewriter) findReducerTypes() {
	for i := 0; i < len(r.tokens); i++ {
		if _, named := r.reducerTypes[r.tokens[i].text]; named && !r.is(i-1, ".", "->", "struct", "union") {
			r.tokens[i].kind = keyword
		}
		if r.is(i, reducerWord) && r.has(span{r.declarationStart(i), i}, "typedef") {
			callbacks := r.callbacks(i)
			if name := callbacks.end + 1; r.isKind(name, word) && r.is(name+1, ";") {
				r.reducerTypes[r.tokens[name].text], i = callbacks, name
			}
		}
	}
}

// reducerDeclaration rewrites a declaration whose type has the keyword, or a reducer type, at token at.
func (r *rewriter) reducerDeclaration(s span, at int) {
	specifiers, declarators := span{s.first, at}, span{at + 1, s.end}
	callbacks, named := r.reducerTypes[r.tokens[at].text]
	r.scan(specifiers, false)
	if !named {
		callbacks = r.callbacks(at)
		declarators.first = callbacks.end + 1
		r.drop(at, declarators.first)
	}
	if r.has(specifiers, "typedef") && !named && declarators.end == declarators.first+1 {
		return
	}
	if r.has(specifiers, "typedef", "using", "template", "_Thread_local", "thread_local", "__thread", "register", "=", "return") ||
		!r.is(s.end, ";") {
		r.stray(at)
	}
	names := r.reducerNames(declarators, r.is(at-1, "*"))
	r.scan(declarators, false)
	r.copyTo(s.end + 1)
	for _, name := range names {
		r.announce(name, callbacks, r.has(specifiers, "static", "extern"))
	}
	r.cursor = s.end + 1
}

func (r *rewriter) reducerNames(declarators span, pointer bool) (names []int) {
	for i := declarators.first; i <= declarators.end; {
		direct := r.cxx && r.is(i+1, "(", "{") && r.is(r.after(i+1), ",", ";")
		if !r.isKind(i, word) || !direct && !r.is(i+1, "=", ",", ";", "__attribute__") || pointer && len(names) > 0 {
			r.failf(i, "expected the name of a variable: arrays of reducers, and pointers and references to them, are not supported; "+
				"make the reducer a struct, or pass the address of its view")
		}
		names = append(names, i)
		for i = r.after(i); i < declarators.end && !r.is(i, ","); i = r.after(i) {
			i = r.skipTemplate(span{i, declarators.end})
		}
		i++
	}
	if len(names) == 0 {
		r.failf(declarators.end, "expected the name of the reducer")
	}
	return names
}

// announce adds the marker of one reducer. That of a global is in a function that goes away with it.
func (r *rewriter) announce(at int, callbacks span, static bool) {
	name := r.tokens[at].text
	switch {
	case r.scope == nil && r.cxx:
		r.emit(at, `extern "C" void __weft_globals%d(void) {`, r.newID())
	case r.scope == nil:
		r.emit(at, "void __weft_globals%d(void) {", r.newID())
	case !static:
		r.scope.function.reducers = append(r.scope.function.reducers, name)
		r.emit(at, "%s __attribute__((__cleanup__(__weft_reducer_cleanup))) const volatile void *__weft_life%d = %s;", hidden, r.newID(),
			r.address(name))
	}
	r.emit(at, "__weft_reducer(%s, sizeof %s,", r.address(name), name)
	r.cursor = callbacks.first
	r.copyTo(callbacks.end)
	r.emit(at, ");")
	if r.scope == nil {
		r.emit(at, "}")
	}
}

// refuseCaptures keeps local reducers out of the body of a lambda, which would hold on to one view.
func (r *rewriter) refuseCaptures(body span) {
	if r.scope == nil {
		return
	}
	for _, name := range r.scope.function.reducers {
		if use := r.mention(body, name); use < body.end {
			r.failf(use, "a lambda cannot capture the reducer '%s'; make the reducer static, or pass its view as an argument", name)
		}
	}
}
