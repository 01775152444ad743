// Package rewrite replaces the keywords of Cilk, in preprocessed C or C++, with calls of the markers
// that cilk/weft_markers.h declares.
//
// It knows brackets and statements, but neither types nor expressions: those it leaves to clang,
// through __auto_type and __typeof__. It parses only the functions that hold a keyword.
package rewrite

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/weft-compiler/weft/frontend/cilk"
	"github.com/weft-compiler/weft/internal/base/limit"
)

// What the header's macros expand to.
const (
	spawnWord   = "_Cilk_spawn"
	syncWord    = "_Cilk_sync"
	scopeWord   = "_Cilk_scope"
	forWord     = "_Cilk_for"
	reducerWord = "_Hyperobject"
)

// dialectMark starts the name of a type by which the headers tell their language.
const dialectMark = "typedef int __weft_dialect_"

// IsCilk reports whether preprocessed source includes a header of Cilk.
func IsCilk(preprocessed []byte) bool { return bytes.Contains(preprocessed, []byte(dialectMark)) }

// LacksHeader reports whether preprocessed source uses keywords for which it has not included cilk/cilk.h.
func LacksHeader(preprocessed []byte) bool {
	if !bytes.Contains(preprocessed, []byte("ilk_")) && !bytes.Contains(preprocessed, []byte(reducerWord)) {
		return false
	}
	marked := IsCilk(preprocessed)
	return slices.ContainsFunc(lex(preprocessed).tokens, func(t token) bool {
		return t.kind == keyword && !marked || t.kind == word && slices.Contains(cilk.Keywords(), t.text)
	})
}

// DefinesMacros reports whether rewritten source must be preprocessed once more: the first time left
// the macros in its pragmas as they were.
func DefinesMacros(rewritten []byte) bool { return bytes.Contains(rewritten, []byte("\n#define ")) }

// HasReducers reports whether rewritten source declares any.
func HasReducers(rewritten []byte) bool { return bytes.Contains(rewritten, []byte(cilk.Holder)) }

type rewriter struct {
	source
	name          string
	cxx, throwing bool
	keywordsUpTo  []int // by token
	reducers

	edits  map[int]*edit // by token
	pieces []piece
	cursor int // the first token that is neither copied nor dropped yet
	ids    int
	depth  int    // of statements
	scope  *scope // nil outside functions
}

// Source rewrites the output of clang -E -dD. name is that of any text before the first line marker.
// The error is a *cilk.Misuse, or else wraps a *limit.Error.
func Source(name string, preprocessed []byte) (out []byte, err error) {
	if err := limit.Size("preprocessed source", len(preprocessed), limit.CilkSize); err != nil {
		return nil, fmt.Errorf("%s:1:1: error: %w", name, err)
	}
	r := &rewriter{source: lex(preprocessed), name: name, edits: map[int]*edit{}}
	r.throwing = bytes.Contains(preprocessed, []byte(dialectMark+"throwing_cxx"))
	r.cxx = r.throwing || bytes.Contains(preprocessed, []byte(dialectMark+"cxx"))
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case *cilk.Misuse:
			out, err = nil, failure
		case tooDeep:
			out, err = nil, failure.error
		default:
			panic(failure)
		}
	}()
	r.pairBrackets()
	r.rewriteReducers()
	r.countKeywords()
	r.scan(span{0, len(r.tokens)})
	if r.copyTo(len(r.tokens)); r.used {
		r.emit(len(r.tokens)-1, "%s}", r.holder(0, "void"))
	}
	return render(r.source, r.pieces, r.edits), nil
}

// failf abandons the rewrite.
func (r *rewriter) failf(at int, format string, args ...any) {
	file, line, col := r.position(at)
	panic(&cilk.Misuse{File: file, Line: line, Column: col, Message: fmt.Sprintf(format, args...)})
}

// tooDeep is what limitDepth panics with.
type tooDeep struct{ error }

// limitDepth abandons the rewrite if token at is too many levels down.
func (r *rewriter) limitDepth(at, depth, most int, what string) {
	if depth > most {
		file, line, col := r.position(at)
		err := limit.Exceeded("%s are nested deeper than %d levels, which is weft's limit for Cilk; flatten them", what, most)
		panic(tooDeep{fmt.Errorf("%s:%d:%d: error: %w", file, line, col, err)})
	}
}

func (r *rewriter) position(at int) (file string, line, col int) {
	t := r.tokens[min(at, len(r.tokens)-1)]
	file, _ = strconv.Unquote(t.file)
	return cmp.Or(file, r.name), t.line, t.col
}

func (r *rewriter) newID() int {
	r.ids++
	return r.ids
}

// scan goes through tokens that are not statements, to reach the statements nested in them.
func (r *rewriter) scan(s span) {
	for i := s.first; i < s.end; i = max(r.after(i), r.cursor) {
		switch {
		case r.isKind(i, keyword):
			r.stray(i)
		case r.tokens[i].partner <= i || r.scope == nil && !r.hasKeyword(r.inside(i)):
		case r.is(i, "{"):
			r.braces(i)
		default:
			r.scan(r.inside(i))
			r.annotateCleanup(i)
		}
	}
}

// braces handles a group that is not itself a statement.
func (r *rewriter) braces(open int) {
	head := span{r.declarationStart(open), open}
	switch {
	case r.is(open-1, "(") && r.is(r.after(open), ")") && r.scope != nil && r.holdsStatements(open):
		r.block(open)
	case !r.isNamespace(open) && r.isFunctionHead(head):
		r.function(open)
	default:
		r.scan(r.inside(open))
	}
}

// holdsStatements tells a statement expression from a braced argument, as in f({1, 2}).
func (r *rewriter) holdsStatements(open int) bool {
	s := r.inside(open)
	if r.has(s, ";") {
		return true
	}
	if r.is(s.first, "{") {
		return r.holdsStatements(s.first)
	}
	return r.is(s.first, statementWords...) || r.isKind(s.first, keyword) || r.is(s.first+1, ":") || r.isKind(s.first, pragma)
}

// declarationStart goes back from token i to the end of the previous declaration or statement.
func (r *rewriter) declarationStart(i int) int {
	at := i - 1
	for at >= 0 && !r.is(at, ";", "{", "}", "(", "[") {
		at = r.before(at)
	}
	return at + 1
}

// isFunctionHead tells the body of a function or lambda from that of a class, and from an initialiser.
func (r *rewriter) isFunctionHead(head span) bool {
	if head.empty() { // after old-style parameters, or a constructor's last initialiser
		return r.is(head.end-1, ";", "}")
	}
	if !r.cxx {
		return r.scope == nil && r.is(head.end-1, ")", "]") && !r.has(head, "=")
	}
	for i := head.end - 1; i >= head.first; i = r.before(i) {
		switch {
		case r.is(i, ">", ">>"):
			i = r.templateStart(span{head.first, i + 1})
		case r.is(i, "=", ",", "return", "struct", "class", "union", "enum") && !r.is(i-1, "->", "const"):
			return false
		case r.is(i, "]") && !r.is(r.tokens[i].partner+1, "["), r.is(i, "try"):
			return true
		case r.is(i, ")") && !r.is(r.before(i), "__attribute__", "alignas", "decltype"):
			return true
		}
	}
	return false
}

func (r *rewriter) stray(i int) {
	switch text := r.tokens[i].text; {
	case text[0] == '#':
		r.failf(i, "#pragma cilk must come right before a cilk_for")
	case r.scope == nil:
		r.failf(i, "%s must be in the body of a function", spelled(text))
	case text == spawnWord:
		r.misplacedSpawn(i)
	default:
		r.failf(i, "%s is a statement, and cannot be part of an expression or a declaration", spelled(text))
	}
}

// spelled returns a keyword as the user writes it.
func spelled(keyword string) string { return "c" + keyword[len("_C"):] }
