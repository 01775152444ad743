package rewrite

// This file moves among the tokens, a group in brackets at a time.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/limit"
)

// A span is the tokens from first up to end.
type span struct{ first, end int }

func (s span) empty() bool { return s.first >= s.end }

var closers = map[string]string{"(": ")", "[": "]", "{": "}"}

func (r *rewriter) pairBrackets() {
	var open []int
	for i := range r.tokens {
		r.tokens[i].partner = i
		if r.is(i, "(", "[", "{") {
			open = append(open, i)
			r.limitDepth(i, len(open), limit.CilkNesting, "brackets")
		} else if r.is(i, ")", "]", "}") {
			if len(open) == 0 || !r.is(i, closers[r.tokens[open[len(open)-1]].text]) {
				r.failf(i, "this bracket closes nothing")
			}
			opener := open[len(open)-1]
			r.tokens[i].partner, r.tokens[opener].partner, open = opener, i, open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		r.failf(open[len(open)-1], "this bracket is never closed")
	}
}

func (r *rewriter) countKeywords() {
	r.keywordsUpTo = make([]int, len(r.tokens)+1)
	for i, t := range r.tokens {
		r.keywordsUpTo[i+1] = r.keywordsUpTo[i]
		if t.kind == keyword {
			r.keywordsUpTo[i+1]++
		}
	}
}

func (r *rewriter) hasKeyword(s span) bool { return r.keywordsUpTo[s.end] > r.keywordsUpTo[s.first] }

// is reports whether there is a token i, with one of these spellings.
func (r *rewriter) is(i int, texts ...string) bool {
	return 0 <= i && i < len(r.tokens) && slices.Contains(texts, r.tokens[i].text)
}

func (r *rewriter) isKind(i int, k kind) bool {
	return 0 <= i && i < len(r.tokens) && r.tokens[i].kind == k
}

// after steps over token i, or over the whole group that it opens; before steps the other way.
func (r *rewriter) after(i int) int  { return max(i, r.tokens[i].partner) + 1 }
func (r *rewriter) before(i int) int { return min(i, r.tokens[i].partner) - 1 }

// inside returns what the bracket at open encloses.
func (r *rewriter) inside(open int) span { return span{open + 1, r.tokens[open].partner} }

// find returns the first of the spellings that s has outside brackets, or the end of s.
func (r *rewriter) find(s span, texts ...string) int {
	for i := s.first; i < s.end; i = r.after(i) {
		if r.is(i, texts...) {
			return i
		}
	}
	return s.end
}

func (r *rewriter) has(s span, texts ...string) bool { return r.find(s, texts...) < s.end }

// mention returns the first use of a variable's name in s, at any depth, or the end of s.
func (r *rewriter) mention(s span, name string) int {
	for i := s.first; i < s.end; i++ {
		if r.is(i, name) && !r.is(i-1, ".", "->", "::") {
			return i
		}
	}
	return s.end
}

// bare strips the parentheses around all of s.
func (r *rewriter) bare(s span) span {
	for !s.empty() && r.is(s.first, "(") && r.after(s.first) == s.end {
		s = r.inside(s.first)
	}
	return s
}

// angles says how a token changes the depth of template arguments.
var angles = map[string]int{"<": 1, ">": -1, ">>": -2}

// angleDepth returns how many more lists of template arguments s opens than it closes.
func (r *rewriter) angleDepth(s span) (depth int) {
	for i := s.first; i < s.end; i = r.after(i) {
		depth += angles[r.tokens[i].text]
	}
	return depth
}

// templateEnd returns the token that closes the template arguments at the start of s, or the end of s.
func (r *rewriter) templateEnd(s span) int {
	for i, depth := s.first, 0; i < s.end; i = r.after(i) {
		if depth += angles[r.tokens[i].text]; depth <= 0 {
			return i
		}
	}
	return s.end
}

// skipTemplate returns the last token of the template arguments that s starts with, or else its first.
func (r *rewriter) skipTemplate(s span) int {
	if r.cxx && r.is(s.first, "<") && r.templateEnd(s) < s.end {
		return r.templateEnd(s)
	}
	return s.first
}

// templateStart returns the token that opens the template arguments at the end of s, or the last of s.
func (r *rewriter) templateStart(s span) int {
	for i, depth := s.end-1, 0; i >= s.first; i = r.before(i) {
		if depth += angles[r.tokens[i].text]; depth >= 0 {
			return i
		}
	}
	return s.end - 1
}
