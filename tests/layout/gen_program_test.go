package layout

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A program has an array ARRAY of @n elements, and pointers p, q and r that always point to one of
// them. Every leaf of every element always holds a small number that is not negative. In its text,
// @ is the prefix that lets many programs share a file.
type program struct {
	*rand.Rand
	shape
	helpers, body strings.Builder
	names         int
	escapes       bool
}

const prelude = `#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
typedef unsigned long u64;
static volatile u64 seed = 1;
static u64 state, h;
static void *volatile sink;
__attribute__((noinline)) static long below(long n) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (state >> 33) % n;
}
#define MIX(x) (h = h * 1099511628211u + (u64)(x))
`

// A batch is one file of programs, each of which prints a line.
type batch struct {
	source   string
	seedAt   []uint64        // by line
	escaping map[uint64]bool // by seed
}

func generateBatch(first, count uint64) batch {
	b := batch{escaping: map[uint64]bool{}}
	var source, main strings.Builder
	add := func(seed uint64, text string) {
		source.WriteString(text)
		b.seedAt = append(b.seedAt, slices.Repeat([]uint64{seed}, strings.Count(text, "\n"))...)
	}
	b.seedAt = []uint64{0}
	add(0, prelude)
	for seed := first; seed < first+count; seed++ {
		text, escapes := generateProgram(seed)
		add(seed, text)
		b.escaping[seed] = escapes
		fmt.Fprintf(&main, "  state = seed + %d, h = 0, s%[1]d_run(), printf(\"seed %[1]d: %%016lx\\n\", h), fflush(stdout);\n", seed)
	}
	add(0, "int main(void) {\n"+main.String()+"}\n")
	b.source = source.String()
	return b
}

func generateProgram(seed uint64) (text string, escapes bool) {
	r := rand.New(rand.NewPCG(seed, 0))
	p := &program{Rand: r, shape: newShape(r)}
	globals, array := "static long @n;\n", "@a"
	switch r.IntN(4) {
	case 0:
		p.line("@T *@a;")
	case 1:
		globals, array = globals+"static struct { int before; @T *items; long after; } @box;\n", "@box.items"
	default:
		globals += "static @T *@a;\n"
	}
	p.line("@n = 3 + below(40);")
	p.line("ARRAY = %s;", p.allocation("@n"))
	p.line("if (!ARRAY) exit(1);")
	p.fill("ARRAY", "0", "@n")
	p.line("%s@T *p, *q, *r;", pick(r, []string{"", "", "", "static "}))
	p.resetPointers()

	count := 3 + r.IntN(8)
	escapeAt := r.IntN(5 * count)
	for i := range count {
		if i == escapeAt {
			p.escape()
		}
		pick(r, statements)(p)
	}
	p.line("for (long i = 0; i < @n; i++) { %s }", p.readAll("ARRAY[i]."))
	p.line("free(ARRAY);")
	text = p.text + globals + p.helpers.String() + "__attribute__((noinline)) static void @run(void) {\n" + p.body.String() + "}\n"
	return strings.ReplaceAll(strings.ReplaceAll(text, "ARRAY", array), "@", fmt.Sprintf("s%d_", seed)), p.escapes
}

func (p *program) line(format string, args ...any) { fmt.Fprintf(&p.body, "  "+format+"\n", args...) }

// helper defines a function, whose name is written NAME, and returns that name.
func (p *program) helper(format string, args ...any) string {
	name := p.fresh("@helper")
	text := strings.ReplaceAll(fmt.Sprintf(format, args...), "NAME", name)
	fmt.Fprintf(&p.helpers, "%sstatic %s\n", p.oneOf("", "__attribute__((noinline)) "), text)
	return name
}

func (p *program) fresh(stem string) string {
	p.names++
	return fmt.Sprint(stem, p.names)
}

func (p *program) oneOf(texts ...string) string { return pick(p.Rand, texts) }

func (p *program) pointer() string { return p.oneOf("p", "q", "r") }

func (p *program) allocation(count string) string {
	return strings.ReplaceAll(p.oneOf("malloc(# * sizeof(@T))", "malloc(sizeof(@T) * #)", "calloc(#, sizeof(@T))",
		"calloc(1, # * sizeof(@T))", "malloc(# * sizeof(@T) + 5)", "realloc(NULL, # * sizeof(@T))"), "#", count)
}

func (p *program) resetPointers() {
	p.line("p = ARRAY, q = ARRAY + @n - 1, r = &ARRAY[below(@n)];")
}

// leafThat returns a random leaf that passes a test, as the first must.
func (p *program) leafThat(passes func(leaf) bool) leaf {
	return pick(p.Rand, slices.DeleteFunc(slices.Clone(p.leaves), func(l leaf) bool { return !passes(l) }))
}

func readable(l leaf) bool    { return !l.unread }
func addressable(l leaf) bool { return !l.unread && !l.bitfield }

// spell gives a leaf a subscript that is constant, or depends on the number n, which is not negative.
func (p *program) spell(l leaf, n string) string {
	if l.length == 0 || p.IntN(2) == 0 {
		return l.at(p.IntN(max(l.length, 1)))
	}
	return l.at(fmt.Sprintf("(%s)%s %% %d", p.oneOf("u64", "long"), n, l.length))
}

// read returns an expression for some leaf of an element, which ends in "." or "->".
func (p *program) read(element, n string) string {
	return "(u64)" + element + p.spell(p.leafThat(readable), n)
}

// update returns a statement that changes one leaf, given another.
func (p *program) update(to, from, n string) string {
	return fmt.Sprintf("%s%s = (%s + %s) %% 101;", to, p.spell(pick(p.Rand, p.leaves), n), p.read(from, n), n)
}

// each applies a format to the leaves that pass a test, in loops where they are arrays.
func (p *program) each(format, element string, passes func(leaf) bool) string {
	var text []string
	for i, l := range p.leaves {
		if !passes(l) {
			continue
		}
		if l.length > 0 {
			text = append(text, fmt.Sprintf("for (int k = 0; k < %d; k++)", l.length))
		}
		text = append(text, strings.ReplaceAll(fmt.Sprintf(format, element+l.at("k")), "$", fmt.Sprint(2*i+3)))
	}
	return strings.Join(text, " ")
}

func (p *program) readAll(element string) string { return p.each("MIX(%s);", element, readable) }

func (p *program) writeAll(element, n string) string {
	return p.each("%s = ("+n+" * $ + $) %% 97;", element, func(leaf) bool { return true })
}

func (p *program) fill(array, from, to string) {
	p.line("for (long i = %s; i < %s; i++) { %s }", from, to, p.writeAll(array+"[i].", "i"))
}
