package cilktools

// Each statement of a random program is written as C, with every access on a line of its own, and comes back as an
// action that does the same to the oracle's run.

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// An environment gives the values of indices, and the objects that pointers lead to. The global array is object 0.
type environment map[string]int

func (e environment) with(name string, value int) environment {
	e = maps.Clone(e)
	e[name] = value
	return e
}

type action func(*run, environment)

// A scope is what a statement may use.
type scope struct {
	arrays, indices []string
	locks           []int // those that are held
	depth           int
}

const (
	arraySize  = 96
	iterations = 3 // of any loop, at most
	locks      = 3
)

const prelude = `#include <cilk/cilk.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#define ANYWHERE __attribute__((may_alias, aligned(1)))
typedef uint8_t ANYWHERE u1; typedef uint16_t ANYWHERE u2; typedef uint32_t ANYWHERE u4; typedef uint64_t ANYWHERE u8;
static void zero(void *view) { *(long *)view = 0; }
static void plus(void *left, void *right) { *(long *)left += *(long *)right; }
static long cilk_reducer(zero, plus) sum;
static pthread_rwlock_t locks[3];
static _Alignas(8) char global[96];
int unknown = 0;
`

type generator struct {
	*rand.Rand
	text    bytes.Buffer
	lines   int
	names   int
	callees []func() // that are yet to be written

	// These differ from one program to the next.
	writing int  // how many of ten accesses write
	longest int  // of the statements in a block
	locking bool // most accesses are under locks, and all are to the same few bytes
}

// line writes one, and returns its number.
func (g *generator) line(format string, args ...any) int {
	text := fmt.Appendf(nil, format+"\n", args...)
	g.text.Write(text)
	g.lines += bytes.Count(text, []byte("\n"))
	return g.lines
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) file(count int) (programs []action) {
	g.line(prelude)
	for i := range count {
		g.writing, g.longest, g.locking = 1+g.IntN(5), 3+g.IntN(2), g.IntN(4) == 0
		g.line("static void program%d(void)", i)
		programs = append(programs, g.block(scope{arrays: []string{"global"}}))
		for len(g.callees) > 0 {
			write := g.callees[0]
			g.callees = g.callees[1:]
			write()
		}
	}
	g.line("int main(void) {")
	for i := range count {
		g.line("program%d();", i)
	}
	g.line("}")
	return programs
}

func (g *generator) block(s scope) action {
	g.line("{")
	s.depth++
	var statements []action
	for range 1 + g.IntN(g.longest) {
		statements = append(statements, g.statement(s))
	}
	g.line("}")
	return func(r *run, e environment) {
		for _, statement := range statements {
			statement(r, e)
		}
	}
}

func (g *generator) statement(s scope) action {
	kinds := []func(scope) action{g.access, g.access, g.access, g.access, g.bulk, g.nest, g.sync, g.reduce}
	if g.IntN(5) >= s.depth {
		kinds = []func(scope) action{g.spawn, g.spawn, g.spawn, g.parallelLoop, g.serialLoop, g.scope, g.call, g.call, g.locked, g.locked, g.object}
	}
	if g.locking && len(s.locks) < 2 && s.depth > 1 && g.IntN(3) > len(s.locks) {
		return g.locked(s)
	}
	return kinds[g.IntN(len(kinds))](s)
}

// address returns the text of one that leaves room for so many bytes, and what finds its object and offset.
func (g *generator) address(s scope, size, align int) (string, func(environment) event) {
	array, strides, low, high := s.arrays[g.IntN(len(s.arrays))], map[string]int{}, 0, arraySize-size
	if g.locking {
		high = 8
	}
	terms := ""
	for _, index := range s.indices {
		stride := []int{0, size, size, -size, 2 * size, 3 * size}[g.IntN(6)]
		if reach := stride * (iterations - 1); high-low >= max(reach, -reach) {
			strides[index], low, high = stride, low+max(-reach, 0), high-max(reach, 0)
			terms += fmt.Sprintf(" + %d * %s", stride, index)
		}
	}
	offset := low + g.IntN(high-low+1)/align*align
	return fmt.Sprintf("%s + (%d%s)", array, offset, terms), func(e environment) event {
		from := offset
		for index, stride := range strides {
			from += stride * e[index]
		}
		return event{object: e[array], from: from, to: from + size}
	}
}

func (g *generator) access(s scope) action {
	size, writes, atomic := 1<<g.IntN(4), g.IntN(10) < g.writing, g.IntN(8) == 0
	align := size
	if !atomic && g.IntN(4) == 0 {
		align = 1
	}
	address, find := g.address(s, size, align)
	var line int
	switch {
	case atomic && writes:
		line = g.line("__atomic_fetch_add((uint%d_t *)(uintptr_t)(%s), 1, __ATOMIC_RELAXED);", 8*size, address)
	case atomic:
		line = g.line("__atomic_load_n((uint%d_t *)(uintptr_t)(%s), __ATOMIC_SEQ_CST);", 8*size, address)
	case writes:
		line = g.line("*(u%d *)(%s) = 1;", size, address)
	default:
		line = g.line("(void)*(volatile u%d *)(%s);", size, address)
	}
	return func(r *run, e environment) {
		a := find(e)
		a.line, a.writes, a.atomic = line, writes, atomic
		r.access(a)
	}
}

func (g *generator) bulk(s scope) action {
	size := 1 + g.IntN(12)
	to, findTo := g.address(s, size, 1)
	from, findFrom := g.address(s, size, 1)
	kind := g.IntN(3)
	line := g.line([]string{"memset(%s, 0, %[3]d);", "memmove(%s, %s, %d);", "if (memcmp(%s, %s, %d) == unknown) sum++;"}[kind], to, from, size)
	return func(r *run, e environment) {
		source, target := findFrom(e), findTo(e)
		if source.line, target.line, target.writes = line, line, kind < 2; kind > 0 {
			r.access(source)
		}
		r.access(target)
	}
}

// loop writes the head of one whose count the compiler does not know, and returns what runs a body for each index.
func (g *generator) loop(keyword string, s *scope) func(e environment, body func(environment)) {
	index, count := g.name("i"), min(g.IntN(2*iterations), iterations)
	s.indices = append(slices.Clone(s.indices), index)
	if keyword == "for" {
		g.line("for (int %s = 0, n%[1]s = unknown + %d; %[1]s < n%[1]s; %[1]s++)", index, count)
	} else {
		g.line("cilk_for (int %s = 0; %[1]s < unknown + %d; %[1]s++)", index, count)
	}
	return func(e environment, body func(environment)) {
		for i := range count {
			body(e.with(index, i))
		}
	}
}

// nest makes loops around one access, which the detector checks all at once.
func (g *generator) nest(s scope) action {
	each, inner := g.loop("for", &s), g.access
	if g.IntN(2) == 0 && len(s.indices) < 4 {
		inner = g.nest
	}
	body := inner(s)
	return func(r *run, e environment) { each(e, func(e environment) { body(r, e) }) }
}

// serialLoop has a call for its body, as a spawned block would race with the loop on its index.
func (g *generator) serialLoop(s scope) action {
	g.line("{")
	declare := g.declare(&s)
	each := g.loop("for", &s)
	body := declare()
	g.line("}")
	return func(r *run, e environment) { each(e, func(e environment) { body(r, e) }) }
}

func (g *generator) call(s scope) action { return g.declare(&s)() }

// declare announces a function that takes all that is in scope, and returns what writes a call of it, perhaps spawned.
func (g *generator) declare(s *scope) func() action {
	name := g.name("f")
	g.line("void %s();", name)
	return func() action {
		var params, args []string
		for _, array := range s.arrays {
			params, args = append(params, "char *"+array), append(args, array)
		}
		for _, index := range s.indices {
			params, args = append(params, "int "+index), append(args, index)
		}
		keyword, start := "", (*run).scope
		if g.IntN(3) > 0 {
			keyword, start = "cilk_spawn", (*run).spawn
		}
		g.line("%s %s(%s);", keyword, name, strings.Join(args, ", "))
		var body action
		g.callees = append(g.callees, func() {
			g.line("void %s(%s)", name, strings.Join(params, ", "))
			body = g.block(*s)
		})
		return func(r *run, e environment) { start(r, func() { body(r, e) }) }
	}
}

func (g *generator) parallelLoop(s scope) action {
	each := g.loop("cilk_for", &s)
	body := g.block(s)
	return func(r *run, e environment) {
		r.scope(func() { each(e, func(e environment) { r.spawn(func() { body(r, e) }) }) })
	}
}

func (g *generator) spawn(s scope) action {
	g.line("cilk_spawn")
	body := g.block(s)
	return func(r *run, e environment) { r.spawn(func() { body(r, e) }) }
}

func (g *generator) scope(s scope) action {
	g.line("cilk_scope")
	body := g.block(s)
	return func(r *run, e environment) { r.scope(func() { body(r, e) }) }
}

func (g *generator) sync(scope) action {
	g.line("cilk_sync;")
	return func(r *run, _ environment) { r.sync() }
}

func (g *generator) reduce(scope) action {
	g.line("sum++;")
	return func(*run, environment) {}
}

func (g *generator) locked(s scope) action {
	lock, shared := g.IntN(locks), g.IntN(4) == 0
	if slices.Contains(s.locks, lock) {
		return g.access(s)
	}
	s.locks = append(slices.Clone(s.locks), lock)
	g.line("pthread_rwlock_%slock(&locks[%d]);", map[bool]string{true: "rd", false: "wr"}[shared], lock)
	body := g.scope(s)
	g.line("pthread_rwlock_unlock(&locks[%d]);", lock)
	return func(r *run, e environment) {
		r.holds = append(r.holds, hold{lock, r.number(), shared})
		body(r, e)
		r.holds = r.holds[:len(r.holds)-1]
	}
}

// object makes an array on the stack or the heap, whose memory other tasks will get too.
func (g *generator) object(s scope) action {
	name, kind := g.name("a"), g.IntN(3)
	s.arrays = append(slices.Clone(s.arrays), name)
	g.line([]string{"{ _Alignas(8) char %s[%d];", "{ _Alignas(8) char %s[unknown + %d];", "{ char *%s = malloc(%d);"}[kind], name, arraySize)
	body := g.scope(s)
	if kind == 2 {
		g.line("free(%s);", name)
	}
	g.line("}")
	return func(r *run, e environment) { body(r, e.with(name, r.number())) }
}
