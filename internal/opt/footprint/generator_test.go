package footprint

// This file writes random integer code in loops and branches, for testdata/oracle.c to run.

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A generator writes one function of three integers. Every value is passed to @see with a number, and
// every condition under which an operation would be undefined is passed to @undefined first.
type generator struct {
	*rand.Rand
	text   strings.Builder
	typ    string
	bits   int
	block  string
	scope  []string
	names  int
	probes int
}

func generate(name string, seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), scope: []string{"%a", "%b", "%c"}}
	g.bits = pick(g, 8, 8, 32, 64)
	g.typ = fmt.Sprint("i", g.bits)
	fmt.Fprintf(&g.text, "define void @%s(%[2]s %%a, %[2]s %%b, %[2]s %%c) {\n", name, g.typ)
	g.enter("entry")
	g.loop(2)
	g.line("ret void\n}")
	return g.text.String()
}

func declarations() string {
	text := "@table = external global [0 x i64]\ndeclare void @see(i32, i64) memory(inaccessiblemem: readwrite)\n" +
		"declare void @undefined(i1 zeroext)\n"
	for _, t := range []string{"i8", "i32", "i64"} {
		for _, op := range []string{"smin", "smax", "umin", "umax"} {
			text += fmt.Sprintf("declare %[1]s @llvm.%[2]s.%[1]s(%[1]s, %[1]s)\n", t, op)
		}
		for _, op := range []string{"add", "sub", "mul"} {
			text += fmt.Sprintf("declare {%[1]s, i1} @llvm.s%[2]s.with.overflow.%[1]s(%[1]s, %[1]s)\n", t, op)
		}
		text += fmt.Sprintf("declare %[1]s @llvm.abs.%[1]s(%[1]s, i1)\n", t)
	}
	return text
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// line writes words, in which T stands for the function's integer type.
func (g *generator) line(words ...string) {
	g.text.WriteString(strings.ReplaceAll(strings.Join(words, " "), "T", g.typ) + "\n")
}

func (g *generator) name() string {
	g.names++
	return fmt.Sprint("v", g.names)
}

func (g *generator) enter(block string) {
	g.block = block
	g.line(block + ":")
}

func (g *generator) let(words ...string) string {
	v := "%" + g.name()
	g.line(append([]string{v, "="}, words...)...)
	return v
}

// see has v checked here, and lets later code use it.
func (g *generator) see(v string) {
	wide := v
	if g.bits < 64 {
		wide = g.let("sext T", v, "to i64")
	}
	g.line(fmt.Sprintf("call void @see(i32 %d, i64 %s)", g.probes, wide))
	g.probes++
	g.scope = append(g.scope, v)
}

func (g *generator) undefinedIf(cond string) { g.line("call void @undefined(i1 zeroext", cond, ")") }

func (g *generator) variable() string {
	return g.scope[len(g.scope)-1-g.IntN(1+g.IntN(len(g.scope)))]
}

func (g *generator) operand() string {
	if g.IntN(3) == 0 {
		return fmt.Sprint(pick(g, -128, -3, -1, 0, 1, 2, 3, 7, 20, 127))
	}
	return g.variable()
}

func (g *generator) compare(x, y string) string {
	return g.let("icmp", pick(g, "eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"), "T", x, ",", y)
}

func (g *generator) condition() string {
	cond := g.compare(g.variable(), g.operand())
	if g.IntN(4) == 0 {
		cond = g.let(pick(g, "and", "or"), "i1", cond, ",", g.compare(g.variable(), g.operand()))
	}
	return cond
}

// wrapping returns the words of an addition, subtraction or multiplication that may promise not to overflow.
func (g *generator) wrapping(op, x, y string) []string {
	if g.IntN(2) == 0 {
		checked := g.let("call {T, i1} @llvm.s"+op+".with.overflow.T(T", x, ", T", y, ")")
		g.undefinedIf(g.let("extractvalue {T, i1}", checked, ", 1"))
		op += " nsw"
	}
	return []string{op, "T", x, ",", y}
}

func (g *generator) expression() string {
	x, y := g.variable(), g.operand()
	switch g.IntN(11) {
	case 0:
		least := g.let("icmp eq T", x, ",", fmt.Sprint(int64(-1)<<(g.bits-1)))
		g.undefinedIf(g.let("or i1", g.let("icmp eq T", y, ", 0"), ",", g.let("and i1", least, ",", g.let("icmp eq T", y, ", -1"))))
		return g.let(pick(g, "sdiv", "srem", "udiv", "urem"), "T", x, ",", y)
	case 1:
		y = pick(g, y, "0", "1", "2", fmt.Sprint(g.bits-1))
		g.undefinedIf(g.let("icmp uge T", y, ",", fmt.Sprint(g.bits)))
		return g.let(pick(g, "shl", "ashr", "lshr"), "T", x, ",", y)
	case 2:
		return g.let(pick(g, "and", "or", "xor"), "T", x, ",", y)
	case 3:
		return g.let("call T @llvm."+pick(g, "smin", "smax", "umin", "umax")+".T(T", x, ", T", y, ")")
	case 4:
		return g.let("select i1", g.condition(), ", T", x, ", T", y)
	case 5:
		narrow := pick(g, "i4", "i7")
		return g.let(pick(g, "sext", "zext"), narrow, g.let("trunc T", x, "to", narrow), "to T")
	case 6:
		if g.IntN(2) == 0 {
			return g.let("call T @llvm.abs.T(T", x, ", i1 false)")
		}
		return g.let("xor T", g.let("ashr T", x, ",", fmt.Sprint(g.bits-1)), ",", pick(g, x, y))
	case 7:
		return g.load(pick(g, x, g.let("and T", x, ", 15"), g.let("mul T", g.let("and T", x, ", 7"), ",", pick(g, "2", "3"))))
	}
	return g.let(g.wrapping(pick(g, "add", "sub", "mul"), x, y)...)
}

// load reads a field of one of the table's first 32 records, which have up to three.
func (g *generator) load(index string) string {
	g.undefinedIf(g.let("icmp uge T", index, ", 32"))
	fields := 1 + g.IntN(3)
	address := g.let(fmt.Sprintf("getelementptr inbounds [%d x T], ptr @table, T %s, i64 %d", fields, index, g.IntN(fields)))
	return g.let("load T, ptr", address, fmt.Sprint(", align ", g.bits/8))
}

func (g *generator) statements(depth int) {
	for range 1 + g.IntN(3) {
		switch kind := g.IntN(5); {
		case kind == 0 && depth > 0:
			g.loop(depth - 1)
		case kind == 1 && depth > 0:
			g.branch(depth - 1)
		default:
			g.see(g.expression())
		}
	}
}

func (g *generator) branch(depth int) {
	outer, join, arms := slices.Clone(g.scope), g.name(), []string{g.name(), g.name()}
	g.line("br i1", g.condition(), ", label %"+arms[0], ", label %"+arms[1])
	var incoming []string
	for _, arm := range arms {
		g.enter(arm)
		g.see(g.variable())
		g.statements(depth)
		incoming = append(incoming, fmt.Sprintf("[%s, %%%s]", g.operand(), g.block))
		g.line("br label %" + join)
		g.scope = slices.Clone(outer)
	}
	g.enter(join)
	g.see(g.let("phi T", strings.Join(incoming, ", ")))
}

// loop writes a loop with two counters, which tests the first at its top or its bottom, and may break.
func (g *generator) loop(depth int) {
	header, body, latch, exit := g.name(), g.name(), g.name(), g.name()
	bound, testsFirst := g.operand(), g.IntN(2) == 0
	g.line("br label %" + header)
	preheader := g.block
	g.enter(header)
	var counters, strides, next [2]string
	for i := range counters {
		next[i], strides[i] = "%"+g.name(), pick(g, "1", "1", "-1", "2", "-3", g.operand())
		counters[i] = g.let(fmt.Sprintf("phi T [%s, %%%s], [%s, %%%s]", g.operand(), preheader, next[i], latch))
	}
	g.see(counters[1])
	g.see(counters[0])
	after := slices.Clone(g.scope)
	leaveUnless := func(stay, to string) { g.line("br i1", stay, ", label %"+to, ", label %"+exit) }
	if testsFirst {
		leaveUnless(g.compare(counters[0], bound), body)
	} else {
		g.line("br label %" + body)
	}
	g.enter(body)
	g.statements(depth)
	if g.IntN(4) == 0 {
		leaveUnless(g.condition(), latch)
	} else {
		g.line("br label %" + latch)
	}
	g.enter(latch)
	for i := range counters {
		step := g.wrapping(pick(g, "add", "add", "sub"), counters[i], pick(g, strides[i], strides[i], g.operand()))
		g.line(append([]string{next[i], "="}, step...)...)
	}
	if testsFirst {
		g.line("br label %" + header)
	} else {
		leaveUnless(g.compare(pick(g, next[0], counters[0]), bound), header)
	}
	g.enter(exit)
	g.scope = after
	g.see(counters[g.IntN(2)])
}
