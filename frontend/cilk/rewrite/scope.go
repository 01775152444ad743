package rewrite

// This file follows the jumps of a function: each one syncs the regions that it leaves, and none may
// leave a task or enter one.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/limit"
)

type scopeKind uint8

const (
	loopScope scopeKind = iota
	switchScope
	operandScope // the expressions of a spawned call, or of the head of a cilk_for
	tryScope
	cilkScope
	functionScope
	spawnScope
	iterationScope
)

func (k scopeKind) hasRegion() bool { return k >= tryScope }
func (k scopeKind) sealed() bool    { return k == operandScope || k >= spawnScope }

func (k scopeKind) String() string {
	return map[scopeKind]string{
		operandScope: "the operands of a cilk_spawn or cilk_for", tryScope: "a try block", cilkScope: "a cilk_scope",
		spawnScope: "a spawned statement", iterationScope: "the body of a cilk_for",
	}[k]
}

type scope struct {
	tasks    int // that it is in, itself included
	kind     scopeKind
	parent   *scope
	function *function
	region   int
	spawns   bool
}

type function struct {
	labels, gotos []site
	items         []*item // the statements around the current one
	spawns        int     // so far
}

// A site is the name in a label or a goto.
type site struct {
	name  int
	scope *scope
	items []*item // around a label
}

// thrown names the variable that keeps the exceptions of the scope's tasks.
func (s *scope) thrown() string { return fmt.Sprint("__weft_thrown", s.region) }

// upTo lists s and the scopes around it, up to the first that is the last.
func (s *scope) upTo(last func(*scope) bool) (left []*scope) {
	for ; s != nil && !last(s); s = s.parent {
		left = append(left, s)
	}
	return left
}

func (s *scope) encloses(inner *scope) bool {
	for inner != nil && inner != s {
		inner = inner.parent
	}
	return inner == s
}

func (r *rewriter) push(kind scopeKind) *scope {
	s := &scope{kind: kind, parent: r.scope, function: &function{}, region: r.newID()}
	if s.parent != nil {
		s.function, s.tasks = s.parent.function, s.parent.tasks
	}
	r.scope = s
	return s
}

func (r *rewriter) pop() { r.scope = r.scope.parent }

// within rewrites the statement at i in a new scope.
func (r *rewriter) within(kind scopeKind, rewrite func(int) int, i int) (end int) {
	s := r.push(kind)
	defer r.pop()
	if kind == iterationScope || kind == spawnScope {
		s.tasks++
		r.limitDepth(i, s.tasks, limit.TaskNesting, "tasks")
	}
	return rewrite(i)
}

// requireFreedom refuses a keyword in a statement expression that another keyword evaluates.
func (r *rewriter) requireFreedom(i int) {
	for s := r.scope; s != nil; s = s.parent {
		if s.kind == operandScope {
			r.failf(i, "%s cannot be in %v; move it to a statement of its own", spelled(r.tokens[i].text), s.kind)
		}
	}
}

// spawnInto returns the scope whose region the spawn at i joins.
func (r *rewriter) spawnInto(i int) *scope {
	r.requireFreedom(i)
	s := r.scope
	for !s.kind.hasRegion() {
		s = s.parent
	}
	s.spawns = true
	s.function.spawns++
	return s
}

// syncs waits for the scopes, which are listed from the inside out, then rethrows in serial order.
func (r *rewriter) syncs(scopes []*scope) string {
	var waits, checks string
	for _, s := range scopes {
		if s.spawns {
			waits += fmt.Sprintf("__weft_sync(%d);", s.region)
		}
		if s.spawns && r.throwing {
			checks = s.thrown() + ".__check();" + checks
		}
	}
	return waits + checks
}

// label notes the label at i, and returns the index after its colon.
func (r *rewriter) label(i int) (end int) {
	if !r.is(i, "case", "default") {
		r.scope.function.labels = append(r.scope.function.labels, site{i, r.scope, slices.Clone(r.scope.function.items)})
		return i + 2
	}
	r.refuseEntry(i, "a switch", r.scope.upTo(func(s *scope) bool { return s.kind == switchScope || s.kind == functionScope }))
	for colons := 1; colons > 0; {
		switch i = r.find(span{i + 1, len(r.tokens)}, ":", "?", ";", "}", ")", "]"); {
		case r.is(i, ":"):
			colons--
		case r.is(i, "?"):
			colons++
		default:
			r.failf(i, "expected ':'")
		}
	}
	return i + 1
}

func (r *rewriter) refuseEntry(at int, jump string, entered []*scope) {
	for _, s := range entered {
		if s.kind > switchScope {
			r.failf(at, "%s cannot jump into %v; jump to the statement before it", jump, s.kind)
		}
	}
}

func (r *rewriter) refuseExit(at int, left []*scope) {
	for _, s := range left {
		if s.kind.sealed() {
			r.failf(at, "'%s' cannot leave %v, which runs in parallel with what follows; skip the rest of it with a condition",
				r.tokens[at].text, s.kind)
		}
	}
}

// jump rewrites a break, continue, goto or return.
func (r *rewriter) jump(i int) (end int) {
	from, operand := r.scope, span{i + 1, r.semicolon(i)}
	left := func() []*scope { return r.leftBy(i, from) }
	if r.is(i, "goto") && r.isKind(i+1, word) {
		from.function.gotos = append(from.function.gotos, site{name: i + 1, scope: from})
	} else {
		r.refuseExit(i, left())
	}
	wrap := func() (string, string) { return r.syncBefore(left()) }
	if r.is(i, "return") && r.has(operand, "(") {
		// The calls in the result run in parallel with the tasks.
		wrap = func() (string, string) { return r.syncAfter(left()) }
	}
	if r.is(i, "goto") {
		label := ""
		if r.isKind(i+1, word) {
			label = r.tokens[i+1].text
		}
		renewal := r.renewal(i, label)
		wrap = func() (string, string) { return "{" + r.syncs(left()) + renewal(), "}" }
	}
	r.copyTo(i)
	r.later(i, func() string { opening, _ := wrap(); return opening })
	r.scan(operand)
	r.copyTo(operand.end + 1)
	r.later(operand.end, func() string { _, closing := wrap(); return closing })
	return operand.end + 1
}

// leftBy lists the scopes that the jump at i leaves, from the inside out.
func (r *rewriter) leftBy(i int, from *scope) []*scope {
	switch r.tokens[i].text {
	case "break":
		return from.upTo(func(s *scope) bool { return s.kind == loopScope || s.kind == switchScope })
	case "continue":
		// An iteration ends here: the jump stays in its task, but leaves its region.
		left := from.upTo(func(s *scope) bool { return s.kind == loopScope || s.kind == iterationScope })
		if n := len(left); n > 0 {
			from = left[n-1].parent
		}
		if from != nil && from.kind == iterationScope {
			left = append(left, &scope{kind: cilkScope, region: from.region, spawns: from.spawns})
		}
		return left
	case "goto":
		if to := r.target(site{name: i + 1, scope: from}); to != nil {
			return from.upTo(func(s *scope) bool { return s.encloses(to) })
		}
		return from.upTo(func(s *scope) bool { return s.kind == functionScope })
	}
	return from.upTo(func(*scope) bool { return false })
}

// target returns the scope of a goto's label, or nil. Of local labels that share a name, it picks the nearest.
func (r *rewriter) target(jump site) (to *scope) {
	nearest := len(r.tokens)
	for _, l := range jump.scope.function.labels {
		if distance := max(l.name-jump.name, jump.name-l.name); r.is(l.name, r.tokens[jump.name].text) && distance < nearest {
			to, nearest = l.scope, distance
		}
	}
	return to
}

func (r *rewriter) checkGotos(f *function) {
	for _, jump := range f.gotos {
		r.refuseExit(jump.name-1, r.leftBy(jump.name-1, jump.scope))
		r.refuseEntry(jump.name-1, "a goto", r.target(jump).upTo(func(s *scope) bool { return s.encloses(jump.scope) }))
	}
}

func (r *rewriter) syncBefore(left []*scope) (opening, closing string) {
	if syncs := r.syncs(left); syncs != "" {
		return "{" + syncs, "}"
	}
	return "", ""
}

// syncAfter syncs in the cleanups of variables, which run between a return's operand and all other cleanups.
func (r *rewriter) syncAfter(left []*scope) (opening, closing string) {
	var checks, disarms, waits strings.Builder
	for _, s := range left {
		if s.spawns && r.throwing {
			fmt.Fprintf(&checks, "%s __weft::check_on_return __weft_check%d = {&%s};", hidden, s.region, s.thrown())
			fmt.Fprintf(&disarms, "__weft_check%d.__pending = nullptr;", s.region)
		}
	}
	for _, s := range slices.Backward(left) {
		if s.spawns {
			fmt.Fprintf(&waits, "%s __attribute__((__cleanup__(__weft_sync_cleanup))) int __weft_wait%d = %[2]d;", hidden, s.region)
		}
	}
	switch {
	case waits.Len() == 0:
		return "", ""
	case r.throwing:
		return "{" + checks.String() + "try {" + waits.String(), "} catch (...) {" + disarms.String() + "throw; } }"
	}
	return "{" + waits.String(), "}"
}
