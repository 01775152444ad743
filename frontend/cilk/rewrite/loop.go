package rewrite

// A cilk_for becomes one iteration between two markers. The first takes the distance to the bound
// and the stride, and returns this iteration's offset from the first value:
//
//	{ int i = 0; bound = n; if (i < bound) { first = i; offset = __weft_for(...); int i = first + offset; body; __weft_end() } }

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/lazy"
)

// A head is what the parentheses of a cilk_for say.
type head struct {
	init, bound, stride span // the stride is empty for ++ and --
	variable            string
	relation            string // with the variable on its left
	down                bool   // the stride is subtracted
	terms               bool   // the stride is several terms, of which the first has its sign
}

var (
	relations = []string{"<", "<=", ">", ">=", "!="}
	mirrored  = map[string]string{"<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!="}
	// looser are the operators that bind no more tightly than a relation.
	looser = []string{"==", "!=", "<=", ">=", "&&", "||", "|", "^", "?", ",", "=", "+=", "-=", "and", "or"}

	grainPragma = lazy.Regexp(`^#\s*pragma\s+cilk\s+grainsize\b\s*=?\s*([^=\s].*)`)
)

// pragmas rewrites a statement that starts with some. Those for clang's loops do not apply to a cilk_for.
func (r *rewriter) pragmas(i int) (end int) {
	grain, next := -1, i
	for ; next < len(r.tokens) && r.tokens[next].text[0] == '#'; next++ {
		if r.isKind(next, keyword) {
			if grain >= 0 || !grainPragma().MatchString(r.tokens[next].text) {
				r.failf(next, "expected one '#pragma cilk grainsize N' before a cilk_for")
			}
			grain = next
		}
	}
	if !r.is(next, forWord) {
		elided := r.is(next, "for") && r.macro(forWord, next) != "" // by cilk_stub.h
		if grain >= 0 && !elided {
			r.stray(grain)
		}
		return r.labelled(next)
	}
	for ; i < next; i++ {
		if i == grain || loopPragma().MatchString(r.tokens[i].text) {
			r.drop(i, i+1)
		}
	}
	return r.loop(next, grain)
}

var loopPragma = lazy.Regexp(`^#\s*pragma\s+(clang\s+loop|(GCC\s+)?(no)?unroll)`)

// macro returns the #define that holds for name at token i, or "".
func (r *rewriter) macro(name string, i int) string {
	for _, m := range slices.Backward(r.macros) {
		if m.macro == name && m.start < r.tokens[i].start {
			if strings.HasPrefix(strings.TrimLeft(m.text, "# \t"), "undef") {
				return ""
			}
			return m.text
		}
	}
	return ""
}

// grainsize defines again, for one line, the macros that the preprocessor left in the pragma.
func (r *rewriter) grainsize(pragma, id int) {
	value := grainPragma().FindStringSubmatch(r.tokens[pragma].text)[1]
	var names []string
	var defines, undefines string
	for texts := []string{value}; len(texts) > 0; texts = texts[1:] {
		for _, t := range lex([]byte(texts[0])).tokens {
			if text := r.macro(t.text, pragma); text != "" && !slices.Contains(names, t.text) {
				names, texts = append(names, t.text), append(texts, text[1:])
				defines, undefines = defines+"\n"+text, undefines+"\n#undef "+t.text
			}
		}
	}
	r.emit(pragma, "%s", defines)
	r.emit(pragma, "__weft_grainsize(%d, (%s\n));%s", id, value, undefines)
}

// loop rewrites the cilk_for at i. grain is its pragma, or -1.
func (r *rewriter) loop(i, grain int) (end int) {
	r.requireFreedom(i)
	if !r.is(i+1, "(") {
		r.failf(i, "expected '(' after cilk_for")
	}
	id, parts := r.newID(), r.inside(i+1)
	thrown := r.push(operandScope)
	r.copyTo(i)
	r.emit(i, "{")
	if grain >= 0 {
		r.grainsize(grain, id)
	}
	if r.throwing {
		r.emit(i, "%s __weft::thrown %s; %s (void)0;", hidden, thrown.thrown(), r.catching(id, thrown))
	}
	if colon := r.find(parts, ":"); r.cxx && colon < parts.end && !r.has(parts, ";") {
		r.rangeHead(i, id, span{parts.first, colon}, span{colon + 1, parts.end})
	} else {
		r.countedHead(i, id, r.parseHead(i, parts))
	}
	r.pop()
	r.cursor = parts.end + 1
	r.emit(i, "do")
	end = r.within(iterationScope, r.owner, parts.end+1)
	r.emit(end-1, "while (0); }")
	r.closeTask(end-1, id)
	if r.throwing {
		r.emit(end-1, "%s.__check();", thrown.thrown())
	}
	r.emit(end-1, "}")
	return end
}

func (r *rewriter) countedHead(at, id int, h head) {
	r.quote(span{h.init.first, h.init.end + 1})
	distance := r.limits(at, h)
	r.emit(at, "if (__weft_first %s __weft_bound)", h.relation)
	r.openTask(at)
	r.emit(at, "%s __weft_i64 __weft_offset =", hidden)
	r.emit(at, "__weft_for(%d, &__weft_anchor, %s, %s(__weft_i64)((", id, distance, map[bool]string{true: "-"}[h.down])
	switch {
	case h.stride.empty():
		r.emit(at, "1")
	case h.terms:
		r.emit(at, "(__weft_i64)0")
		r.quote(h.stride)
	default:
		r.quote(h.stride)
	}
	direction, inclusive := map[byte]int{'<': 1, '>': -1}[h.relation[0]], map[string]int{"<=": 1, ">=": 1}[h.relation]
	// The | refuses a stride that is no integer.
	r.emit(at, ") | 0), %d, %d, sizeof __weft_first, __weft_llvm_major);", direction, inclusive)
	r.emit(at, "{ %s __typeof__(__weft_first) %s = (__typeof__(__weft_first))(__weft_first + __weft_offset);", r.deduced("*"), h.variable)
	r.emit(at, "if (__weft_control(%d, %s))", id, r.address(h.variable))
}

// limits evaluates the first value and the bound, checks their types, and returns the expression of their difference.
func (r *rewriter) limits(at int, h head) (distance string) {
	deduced, decay, assert := "__auto_type", "0 +", "_Static_assert"
	if r.cxx {
		deduced, decay, assert = "auto", "", "static_assert"
	}
	r.emit(at, "%s %s __weft_first = %s; %[1]s %[2]s __weft_bound = %[4]s (", hidden, deduced, h.variable, decay)
	r.quote(h.bound)
	r.emit(at, ");")
	for _, name := range []string{"__weft_first", "__weft_bound"} {
		r.emit(at, `%s(__weft_record_class == __builtin_classify_type(%s) || __weft_pointer_class >= __builtin_classify_type(%[2]s) && `+
			`sizeof %[2]s <= 8, `+
			`"a cilk_for must compare integers of at most 64 bits, pointers or iterators");`, assert, name)
	}
	if r.cxx {
		return "__weft::distance(__weft_first, __weft_bound)"
	}
	// A conditional converts its arms as a comparison does.
	return "__builtin_choose_expr(__builtin_classify_type(__weft_first) == __weft_pointer_class, __weft_bound - __weft_first, " +
		"(__weft_u64)(1 ? __weft_bound : __weft_first) - (__weft_u64)(1 ? __weft_first : __weft_bound))"
}

func (r *rewriter) address(name string) string {
	if r.cxx {
		return "__builtin_addressof(" + name + ")"
	}
	return "&" + name
}

func (r *rewriter) rangeHead(at, id int, declaration, elements span) {
	r.emit(at, "%s auto &&__weft_range =", hidden)
	r.quote(elements)
	r.emit(at, "; %s auto __weft_first = __weft::begin(__weft_range);", hidden)
	r.emit(at, "%s __weft_i64 __weft_count = __weft::end(__weft_range) - __weft_first; if (__weft_count > 0)", hidden)
	r.openTask(at)
	r.emit(at, "%s __weft_i64 __weft_offset =", hidden)
	r.emit(at, "__weft_for(%d, &__weft_anchor, __weft_count, 1, 1, 0, 8, __weft_llvm_major);", id)
	r.emit(at, "{ %s auto __weft_element = __weft_first + __weft_offset;", hidden)
	r.quote(declaration)
	r.emit(at, "= *__weft_element; if (__weft_control(%d, 0))", id)
}

func (r *rewriter) parseHead(at int, parts span) (h head) {
	h.init = span{parts.first, r.find(parts, ";")}
	condition := span{h.init.end + 1, r.find(span{h.init.end + 1, parts.end}, ";")}
	if condition.end >= parts.end {
		r.failf(at, "a cilk_for needs a declaration, a condition and a step, as in 'cilk_for (int i = 0; i < n; i++)'")
	}
	step := r.bare(span{condition.end + 1, parts.end})
	r.parseStep(&h, step)
	if !r.declares(span{h.init.first, r.find(h.init, "=", "{")}) || !r.initialises(h.init, h.variable) {
		r.failf(h.init.first, "a cilk_for must declare and initialise its control variable, as in 'cilk_for (int %s = 0; ...)'", h.variable)
	}
	r.parseCondition(&h, r.bare(condition))
	for _, once := range []span{h.bound, h.stride} {
		if use := r.mention(once, h.variable); use < once.end {
			r.failf(use, "the bound and the stride of a cilk_for are evaluated once, so they cannot depend on '%s'", h.variable)
		}
	}
	if h.stride.empty() && h.relation != "!=" && h.down != (h.relation[0] == '>') {
		r.failf(step.first, "this step takes '%s' away from the bound of the cilk_for; reverse the step or the comparison", h.variable)
	}
	return h
}

func (r *rewriter) initialises(init span, name string) bool {
	at := r.find(init, name)
	return at < init.end && r.is(at+1, "=", "(", "{") && !r.has(init, "static", "extern")
}

// nameAt returns the name at i, which a macro may have put in parentheses, or "".
func (r *rewriter) nameAt(s span) string {
	if s = r.bare(s); s.end == s.first+1 && r.isKind(s.first, word) {
		return r.tokens[s.first].text
	}
	return ""
}

func (r *rewriter) parseStep(h *head, step span) {
	op := r.find(step, "++", "--", "+=", "-=", "=")
	left, right := span{step.first, op}, span{op + 1, step.end}
	switch {
	case op == step.end:
	case r.is(op, "="):
		r.parseSum(h, r.nameAt(left), r.bare(right))
	case r.is(op, "+=", "-=") && !right.empty() && !r.has(right, ","):
		h.variable, h.stride = r.nameAt(left), right
	case r.is(op, "++", "--") && left.empty():
		h.variable = r.nameAt(right)
	case r.is(op, "++", "--") && right.empty():
		h.variable = r.nameAt(left)
	}
	if h.variable == "" {
		r.failf(step.first, "the step of a cilk_for must be one ++, --, += or -= of its control variable, or as in 'i = i + stride'; "+
			"compute other sequences from it in the body")
	}
	h.down = h.down || r.is(op, "--", "-=")
}

// parseSum takes the right side of "i = i + s", "i = i - s" or "i = s + i".
func (r *rewriter) parseSum(h *head, name string, sum span) {
	if sum.end-sum.first < 3 || !r.isOperand(sum) || r.has(sum, "<<", ">>") {
		return
	}
	if op := r.after(sum.first); r.is(op, "+", "-") && r.nameAt(span{sum.first, op}) == name {
		h.variable, h.stride = name, span{op, sum.end}
		if h.terms = r.has(span{op + 1, sum.end}, "+", "-"); !h.terms {
			h.stride.first, h.down = op+1, r.is(op, "-")
		}
	} else if op := r.before(sum.end - 1); r.is(op, "+") && r.nameAt(span{op + 1, sum.end}) == name {
		h.variable, h.stride = name, span{sum.first, op}
	}
}

func (r *rewriter) parseCondition(h *head, c span) {
	if !c.empty() {
		if op := r.after(c.first); op < c.end && r.is(op, relations...) && r.nameAt(span{c.first, op}) == h.variable {
			h.relation, h.bound = r.tokens[op].text, span{op + 1, c.end}
		} else if op := r.before(c.end - 1); op > c.first && r.is(op, relations...) && r.nameAt(span{op + 1, c.end}) == h.variable {
			h.relation, h.bound = mirrored[r.tokens[op].text], span{c.first, op}
		}
	}
	if h.bound.empty() || !r.isOperand(h.bound) {
		r.failf(c.first, "the condition of a cilk_for must compare '%s' with a bound by <, <=, >, >= or !=; "+
			"test anything else in the body", h.variable)
	}
}

// isOperand reports whether all of s would be one operand of a relation.
func (r *rewriter) isOperand(s span) bool {
	for i := s.first; i < s.end; i = r.after(i) {
		switch {
		case r.skipTemplate(span{i, s.end}) > i:
			i = r.skipTemplate(span{i, s.end})
		case r.is(i, "<", ">") || r.is(i, looser...):
			return false
		case r.is(i, "&") && i > s.first && (!r.isKind(i-1, punctuation) || r.is(i-1, "]") || r.is(i-1, ")") && !r.is(i-2, "*")):
			return false
		}
	}
	return true
}
