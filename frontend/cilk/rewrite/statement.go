package rewrite

import (
	"fmt"

	"github.com/weft-compiler/weft/internal/base/limit"
)

// function rewrites the body of a function or a lambda.
func (r *rewriter) function(open int) {
	if !r.hasKeyword(r.inside(open)) {
		return
	}
	outer := r.scope
	r.scope = nil
	body := r.push(functionScope)
	r.owner(open)
	r.checkGotos(body.function)
	r.scope = outer
}

// owner rewrites the statement that is the whole of the current scope, which has a sync region. The
// region is synced before the statement's own variables die.
func (r *rewriter) owner(i int) (end int) {
	s := r.scope
	ifSpawns := func(at int, text string) {
		r.later(at, func() string {
			if !s.spawns {
				return ""
			}
			return text
		})
	}
	r.expectStatement(i)
	r.copyTo(i)
	if ifSpawns(i, "{"); r.throwing {
		ifSpawns(i, fmt.Sprintf("%s __weft::thrown %s; try {", hidden, s.thrown()))
	}
	end = r.block(i)
	if r.is(i, "{") {
		r.copyTo(end - 1)
	} else {
		r.copyTo(end)
	}
	r.later(end-1, func() string { return r.syncs([]*scope{s}) })
	r.copyTo(end)
	if r.throwing {
		// What a task threw comes, in serial order, before what its parent threw.
		ifSpawns(end-1, fmt.Sprintf("} catch (...) { %s.__check(); throw; }", s.thrown()))
	}
	ifSpawns(end-1, "}")
	return end
}

// hidden keeps the variables that the rewrite adds from the debugger.
const hidden = "__attribute__((__nodebug__))"

// block rewrites a statement without looking past its last token, which stays uncopied if it is a brace.
func (r *rewriter) block(i int) (end int) {
	if !r.is(i, "{") {
		return r.statement(i)
	}
	for at, body := i+1, r.inside(i); at < body.end; {
		at = r.blockItem(at, body)
	}
	return r.after(i)
}

func (r *rewriter) expectStatement(i int) {
	if i >= len(r.tokens) || r.is(i, "}", ")", "]") {
		r.failf(i, "expected a statement")
	}
}

// parentheses steps over the group that must be at i.
func (r *rewriter) parentheses(i int) (end int) {
	if !r.is(i, "(") {
		r.failf(i, "expected '('")
	}
	r.scan(r.inside(i))
	return r.after(i)
}

// statement rewrites the statement that starts at token i, and returns the index after it.
func (r *rewriter) statement(i int) (end int) {
	r.expectStatement(i)
	r.depth++
	defer func() { r.depth-- }()
	r.limitDepth(i, r.depth, limit.CilkNesting, "statements")
	switch t := r.tokens[i]; {
	case t.kind == pragma || t.kind == keyword && t.text[0] == '#':
		return r.pragmas(i)
	case t.text == "[" && r.is(i+1, "["):
		r.annotateCleanup(i)
		return r.labelled(r.after(i))
	case r.isLabel(i):
		for r.isLabel(i) { // any number in a row are one level
			i = r.label(i)
		}
		return r.labelled(i)
	}
	switch r.tokens[i].text {
	case "{":
		return r.block(i)
	case "if":
		return r.ifStatement(i)
	case "for", "while":
		return r.loopBody(r.parentheses(i + 1))
	case "switch":
		return r.within(switchScope, r.statement, r.parentheses(i+1))
	case "do":
		return r.simple(r.loopBody(i + 1))
	case "break", "continue", "goto", "return":
		return r.jump(i)
	case syncWord:
		return r.syncStatement(i)
	case scopeWord:
		r.requireFreedom(i)
		r.drop(i, i+1)
		return r.within(cilkScope, r.owner, i+1)
	case forWord:
		return r.loop(i, -1)
	case spawnWord:
		return r.spawnStatement(i)
	}
	if r.cxx && r.is(i, "try") {
		return r.tryStatement(i)
	}
	return r.simple(i)
}

func (r *rewriter) isLabel(i int) bool { return r.is(i, "case") || r.isKind(i, word) && r.is(i+1, ":") }

// labelled rewrites what follows a label, an attribute or a pragma, which may be the end of the block.
func (r *rewriter) labelled(i int) (end int) {
	if r.is(i, "}") {
		return i
	}
	return r.statement(i)
}

// ifStatement takes a whole chain of "else if", which is one level however long it is.
func (r *rewriter) ifStatement(i int) (end int) {
	for ; r.is(i, "if"); i = end + 1 {
		for i++; r.is(i, "constexpr", "consteval", "!"); {
			i++
		}
		if !r.is(i-1, "consteval") {
			i = r.parentheses(i)
		}
		if end = r.statement(i); !r.is(end, "else") {
			return end
		}
	}
	return r.statement(i)
}

// tryStatement syncs at the end of a try block, so that its handlers see what its tasks threw, and at
// the end of a handler, where the exception dies.
func (r *rewriter) tryStatement(i int) (end int) {
	end = r.within(tryScope, r.owner, i+1)
	for r.is(end, "catch") {
		end = r.within(tryScope, r.owner, r.parentheses(end+1))
	}
	return end
}

func (r *rewriter) syncStatement(i int) (end int) {
	r.requireFreedom(i)
	if !r.is(i+1, ";") {
		r.failf(i, "cilk_sync is a whole statement; write 'cilk_sync;'")
	}
	var synced []*scope
	for s := r.scope; s != nil; s = s.parent {
		if synced = append(synced, s); s.kind.hasRegion() && s.kind != tryScope {
			break
		}
	}
	r.drop(i, i+2)
	r.later(i, func() string { return "{" + r.syncs(synced) + "}" })
	return i + 2
}

// semicolon returns the end of the expression or declaration that starts at i.
func (r *rewriter) semicolon(i int) int {
	end := r.find(span{i, len(r.tokens)}, ";", "}", ")", "]")
	if !r.is(end, ";") {
		r.failf(end, "expected ';'")
	}
	return end
}

// simple rewrites an expression statement or a declaration.
func (r *rewriter) simple(i int) (end int) {
	s := span{i, r.semicolon(i)}
	switch spawn := r.find(s, spawnWord); {
	case r.is(i, "asm", "__asm", "__asm__") && r.has(s, "goto"):
		r.asmGoto(s)
	case spawn == s.end:
		r.scan(s)
	case r.declares(span{i, r.find(s, "=")}):
		r.spawnDeclaration(s)
	default:
		r.spawnAssignment(s, spawn)
	}
	return s.end + 1
}
