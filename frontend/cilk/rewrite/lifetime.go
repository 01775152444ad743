package rewrite

// clang marks no end of life for some variables. This file marks where control goes back in the text,
// after which the variables that are declared from there on get new instances. clang allocates variables
// in the order of the text, so a declaration that serves as an anchor tells which those are.

import (
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/frontend/cilk"
	"github.com/weft-compiler/weft/internal/base/lazy"
)

// An item is a statement of a block. One that a goto leads back into gets an anchor before it.
type item struct {
	id    int
	block span
	used  bool
}

func anchorFor(id int) string { return fmt.Sprintf("%s char __weft_from%d;", hidden, id) }
func renewFrom(id int) string { return fmt.Sprintf("__weft_renew(&__weft_from%d);", id) }

// openingPragma matches those that must come first in their block.
var openingPragma = lazy.Regexp(`^#\s*pragma\s+(STDC|clang\s+fp|float_control|fenv_access)\b`)

// blockItem rewrites the statement at i, which is one of a block's.
func (r *rewriter) blockItem(i int, block span) (end int) {
	fn, it := r.scope.function, &item{id: r.newID(), block: block}
	start := i
	for r.isKind(start, pragma) && openingPragma().MatchString(r.tokens[start].text) {
		start++
	}
	r.copyTo(start)
	r.later(start, func() string {
		if it.used && fn.spawns > 0 {
			return anchorFor(it.id)
		}
		return ""
	})
	fn.items = append(fn.items, it)
	defer func() { fn.items = fn.items[:len(fn.items)-1] }()
	return r.statement(i)
}

// loopBody rewrites the body of a for, while or do.
func (r *rewriter) loopBody(i int) (end int) {
	r.expectStatement(i)
	fn, id, opening := r.scope.function, r.newID(), ""
	before := fn.spawns
	r.copyTo(i)
	r.later(i, func() string { return opening })
	if end = r.within(loopScope, r.statement, i); fn.spawns > before {
		opening = "{" + anchorFor(id) + renewFrom(id)
		r.copyTo(end)
		r.emit(end-1, "}")
	}
	return end
}

// renewal returns the marker for a jump at token i that may lead back to a label, or "" if it cannot.
// An empty name stands for any label. The text is final only at the function's end.
func (r *rewriter) renewal(i int, name string) func() string {
	fn := r.scope.function
	var earliest *item
	for _, label := range fn.labels {
		if name != "" && !r.is(label.name, name) {
			continue
		}
		// The item that has the label, in the innermost block that has the jump too.
		for _, it := range slices.Backward(label.items) {
			if it.block.first <= i && i < it.block.end {
				if earliest == nil || it.id < earliest.id {
					earliest = it
				}
				break
			}
		}
	}
	if earliest != nil {
		earliest.used = true
	}
	return func() string {
		if earliest == nil || fn.spawns == 0 {
			return ""
		}
		return renewFrom(earliest.id)
	}
}

// asmGoto rewrites an assembly statement that may jump.
func (r *rewriter) asmGoto(s span) {
	renewal := r.renewal(s.first, "")
	r.copyTo(s.first)
	r.later(s.first, func() string { return "{" + renewal() })
	r.scan(s)
	r.copyTo(s.end + 1)
	r.emit(s.end, "}")
}

// annotateCleanup adds an annotation to the list of attributes that opens at i, if it names a cleanup
// function. Nothing else in the IR tells the call of one from any other.
func (r *rewriter) annotateCleanup(i int) {
	attribute := "__annotate__"
	if r.is(i, "[") && r.is(i+1, "[") {
		attribute = "_Clang::__annotate__"
	} else if !r.is(i-1, "__attribute__", "__attribute") || !r.is(i+1, "(") {
		return
	}
	if list := r.inside(i + 1); r.scope != nil && r.has(list, "cleanup", "__cleanup__") {
		r.copyTo(list.end)
		r.emit(list.end, ", %s(%q)", attribute, cilk.CleanupAnnotation)
	}
}
