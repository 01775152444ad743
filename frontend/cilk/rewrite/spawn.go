package rewrite

import "fmt"

var (
	statementWords = []string{"{", "if", "for", "while", "do", "switch", "try", forWord, scopeWord}
	operatorWords  = []string{"sizeof", "_Alignof", "alignof", "__alignof__", "new", "delete", "throw", "return", "co_await", "typeid"}
	typeWords      = []string{
		"void", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "_Bool", "bool", "_Complex", "__int128",
		"struct", "union", "enum", "const", "volatile", "_Atomic", "auto", "__auto_type", "register", "static", "extern",
		"typeof", "__typeof", "__typeof__", "typeof_unqual", "decltype", "typename", "__attribute__", "_Alignas", "alignas", "_BitInt",
	}
)

func (r *rewriter) misplacedSpawn(i int) {
	r.failf(i, "the value of a cilk_spawn is not there until the next sync, so it can only be assigned with '=' or initialise a local variable; "+
		"write 'x = cilk_spawn f(...);' and use x after cilk_sync")
}

// openTask starts the block that holds a task, and declares its anchor.
func (r *rewriter) openTask(at int) {
	anchor := "char"
	if r.throwing {
		anchor = "__weft::anchor"
	}
	r.emit(at, "{{ %s %s __weft_anchor;", hidden, anchor)
}

func (r *rewriter) closeTask(at, id int) { r.emit(at, "} __weft_end(%d, 0); }", id) }

// catching is the operand, with its comma, that sends the exceptions of a task to its scope.
func (r *rewriter) catching(id int, s *scope) string {
	if !r.throwing {
		return ""
	}
	return fmt.Sprintf("__weft_catch(%d, &%s, %[2]s.__spawns++, __weft::thrown::__keep),", id, s.thrown())
}

// spawnStatement rewrites a statement that starts with cilk_spawn.
func (r *rewriter) spawnStatement(i int) (end int) {
	if !r.is(i+1, statementWords...) {
		end = r.semicolon(i)
		r.spawnAssignment(span{i, end}, i)
		return end + 1
	}
	id, into := r.newID(), r.spawnInto(i)
	r.drop(i, i+1)
	r.openTask(i)
	r.emit(i, "if (%s __weft_spawn_block(%d, &__weft_anchor, %d)) {", r.catching(id, into), id, into.region)
	end = r.within(spawnScope, r.owner, i+1)
	r.emit(end-1, "}")
	r.closeTask(end-1, id)
	return end
}

// spawnAssignment rewrites "target = cilk_spawn call", or the same without a target.
func (r *rewriter) spawnAssignment(s span, spawn int) {
	target := span{s.first, spawn - 1}
	if spawn > s.first && (!r.is(spawn-1, "=") || !r.isTarget(target)) {
		r.misplacedSpawn(spawn)
	}
	id, into := r.newID(), r.spawnInto(spawn)
	r.copyTo(s.first)
	r.openTask(spawn)
	r.emit(spawn, "%s __weft_spawn_call(%d, &__weft_anchor, %d);", r.catching(id, into), id, into.region)
	r.push(operandScope)
	if !target.empty() {
		r.assignTo(target)
	}
	r.call(span{spawn + 1, s.end}, id, !target.empty())
	r.pop()
	r.emit(spawn, ";")
	r.closeTask(spawn, id)
	r.cursor = s.end + 1
}

// isTarget reports whether all of s would be the left operand of an assignment.
func (r *rewriter) isTarget(s span) bool {
	for i := s.first; i < s.end; i = r.after(r.skipTemplate(span{i, s.end})) {
		if r.is(i, "=", ",", "?", "+=", "-=", "*=", "/=", "&&", "||") {
			return false
		}
	}
	return !s.empty()
}

// assignTo evaluates the target before the call, so that the parent does. Members stay out of the
// address that it takes, as they may be packed or bit-fields.
func (r *rewriter) assignTo(target span) {
	object := target
	if !r.is(target.first, "*", "++", "--", "__real__", "__imag__") {
		for object.end-2 > object.first && r.is(object.end-2, ".", "->") && !r.is(object.end, "->") {
			object.end -= 2
		}
	}
	arrow := r.is(object.end, "->")
	if object.end == object.first+1 && !arrow {
		r.quote(span{target.first, target.end + 1})
		return
	}
	declaration, use := "__auto_type __weft_target = &(", "(*__weft_target)"
	switch {
	case r.cxx && arrow:
		declaration, use = "auto &&__weft_target = *(", "__builtin_addressof(__weft_target)"
	case r.cxx:
		declaration, use = "auto &&__weft_target = (", "static_cast<decltype(__weft_target)>(__weft_target)"
	case arrow:
		declaration, use = "__auto_type __weft_target = (", "__weft_target"
	}
	r.emit(target.first, "%s %s", hidden, declaration)
	r.quote(object)
	r.emit(target.first, "); %s", use)
	r.copyTo(target.end + 1)
}

// call adds the spawned call in such a way that it can be told from all others in the IR.
func (r *rewriter) call(s span, id int, used bool) {
	spawn := s.first - 1
	if s = r.bare(s); !r.isCall(s) {
		r.failf(spawn, "cilk_spawn needs one function call, with nothing after it; put anything else in a block: 'cilk_spawn { ... }'")
	}
	if r.cxx {
		if r.emit(s.first, "("); !used {
			r.emit(s.first, "(void)")
		}
		r.quote(s)
		r.emit(spawn, ", __weft::__weft_called(%d))", id)
		return
	}
	// Through a comma, a library function is really called, and not expanded in line.
	arguments := r.tokens[s.end-1].partner
	r.emit(s.first, "((void)0,")
	r.quote(span{s.first, arguments})
	r.emit(s.first, ")")
	r.quote(span{arguments, s.end})
}

// isCall reports whether s is a postfix expression that ends in arguments.
func (r *rewriter) isCall(s span) bool {
	if s.empty() || !r.is(s.end-1, ")") || r.tokens[s.end-1].partner == s.first || r.is(s.first, operatorWords...) || r.is(s.first, typeWords...) {
		return false
	}
	if r.cxx && r.is(s.first, "[") { // a lambda
		s.first = r.find(s, "{")
	}
	for i := s.first; i < s.end; i = r.after(i) {
		switch {
		case r.is(i, "(", "[", "{", ".", "->", "::"):
		case r.isKind(i, word) && (i == s.first || r.is(i-1, ".", "->", "::", "template")):
			if r.cxx && r.is(i, "operator") {
				i = r.find(span{i, s.end}, "(") - 1
			}
		case r.cxx && r.is(i, "<"):
			if i = r.templateEnd(span{i, s.end}); i == s.end {
				return false
			}
		default:
			return false
		}
	}
	return !s.empty()
}

// declares reports whether what comes before an "=" is a declaration, and not an lvalue. In a
// declaration, a name follows a type with nothing but * and & between.
func (r *rewriter) declares(s span) bool {
	if r.is(s.first, typeWords...) {
		return true
	}
	if !r.isKind(s.first, word) && !r.is(s.first, "::") {
		return false
	}
	if r.is(s.first+1, "(") && r.is(s.first+2, "*") && r.is(r.after(s.first+1), "(") && !r.cxx { // T (*f)(int)
		return true
	}
	for i := r.after(s.first); i < s.end; i = r.after(i) {
		if r.isKind(i, word) && !r.is(i-1, ".", "->", "::", "template") {
			return true
		}
		if r.is(i, "<") {
			i = min(r.templateEnd(span{i, s.end}), s.end-1)
		}
	}
	return false
}

// spawnDeclaration rewrites a declaration of which some initialisers are spawns.
func (r *rewriter) spawnDeclaration(s span) {
	for rest := s; !rest.empty(); {
		spawn := r.find(rest, spawnWord)
		r.scan(span{rest.first, spawn})
		if spawn == s.end {
			return
		}
		if !r.is(spawn-1, "=") || r.has(span{s.first, spawn}, "static", "extern", "constexpr", "thread_local") {
			r.misplacedSpawn(spawn)
		}
		if !r.startsInitialiser(span{rest.first, spawn - 1}) {
			r.misplacedSpawn(spawn)
		}
		rest.first = r.spawnInitialiser(s, spawn)
	}
}

// startsInitialiser reports whether no other "=" comes between the last comma of s and its end.
func (r *rewriter) startsInitialiser(s span) bool {
	for i := s.end - 1; i >= s.first && !r.is(i, ","); i = r.before(i) {
		if r.is(i, "=") {
			return false
		}
	}
	return true
}

func (r *rewriter) spawnInitialiser(declaration span, spawn int) (end int) {
	end = r.find(span{spawn, declaration.end}, ",")
	for r.cxx && end < declaration.end && !r.isCall(span{spawn + 1, end}) { // a comma of template arguments
		end = r.find(span{end + 1, declaration.end}, ",")
	}
	id, into := r.newID(), r.spawnInto(spawn)
	anchor, constructed := "&(char){0}", "0"
	if r.cxx {
		if r.is(spawn-3, "&", "&&") || !r.isKind(spawn-2, word) {
			r.failf(spawn, "a cilk_spawn can initialise only a plain variable, not a reference or a structured binding; declare an object")
		}
		anchor, constructed = "&static_cast<const char &>(0)", "__builtin_addressof("+r.tokens[spawn-2].text+")"
	}
	if r.throwing {
		anchor = "&static_cast<const __weft::anchor &>(__weft::anchor())"
	}
	r.copyTo(spawn)
	r.emit(spawn, "(%s __weft_spawn_call(%d, %s, %d),", r.catching(id, into), id, anchor, into.region)
	r.push(operandScope)
	r.call(span{spawn + 1, end}, id, true)
	r.pop()
	r.cursor = end
	marker := fmt.Sprintf("__weft_end(%d, %s)", id, constructed)
	switch {
	case end == declaration.end:
		r.emit(spawn, "); %s", marker)
	case r.cxx && r.has(span{declaration.first, spawn}, "auto"):
		r.emit(spawn, "), *__weft_next%d %s = (%s, %s)", id, hidden, marker, constructed)
	case r.cxx:
		r.emit(spawn, "), *__weft_next%d %s = (%s, nullptr)", id, hidden, marker)
	default:
		r.emit(spawn, "), *__weft_next%d %s = (%s, (void *)0)", id, hidden, marker)
	}
	return end
}
