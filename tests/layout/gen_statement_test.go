package layout

import "fmt"

var statements = []func(*program){
	(*program).sweep, (*program).sweep, (*program).walk, (*program).scatter, (*program).web, (*program).web,
	(*program).tangle, (*program).maybeNull, (*program).measure, (*program).fieldPointers, (*program).call,
	(*program).call, (*program).copyElement, (*program).copyElement, (*program).copyRange, (*program).resize,
	(*program).renew, (*program).secondArray,
}

func (p *program) sweep() {
	p.line("for (long t = below(3); t < 3; t++) for (%s i = 0; i < @n; i += %d) { %s }",
		p.oneOf("int", "long", "unsigned"), 1+p.IntN(4)/3, p.update("ARRAY[i].", "ARRAY[i].", "t"))
}

func (p *program) walk() {
	header := p.oneOf("w = ARRAY; w != ARRAY + @n; w++", "w = ARRAY; w < &ARRAY[@n]; ++w", "w = ARRAY + @n; w-- > ARRAY + 1;",
		"w = p; w <= q; w++", "w = ARRAY + 1, *end = ARRAY + @n; w < end; w++")
	p.line("for (@T *%s) { %s MIX(%s); }", header, p.update("w->", "w->", "7"), p.read("w->", "@n"))
}

func (p *program) scatter() {
	p.line("for (int t = 0; t < 9; t++) { long i = below(@n); %s %s }", p.update("ARRAY[i].", "ARRAY[i].", "t"), p.update("ARRAY[i].", "p->", "i"))
}

// move returns a statement that aims a pointer at another element.
func (p *program) move() string {
	x, y, z := p.pointer(), p.pointer(), p.pointer()
	return p.oneOf(
		fmt.Sprintf("%s = %s;", x, y),
		fmt.Sprintf("%s = below(2) ? %s : %s;", x, y, z),
		fmt.Sprintf("%s = ARRAY + below(@n);", x),
		fmt.Sprintf("if (++%s == ARRAY + @n) %[1]s = ARRAY;", x),
		fmt.Sprintf("%s = %s > ARRAY ? %[2]s - 1 : &ARRAY[@n - 1];", x, y),
		fmt.Sprintf("if (%s < %s) %s = %s;", p.read(y+"->", "1"), p.read(z+"->", "2"), x, z),
		fmt.Sprintf("{ @T *kept = %s; %[1]s = %s; %[2]s = kept; }", x, y))
}

func (p *program) touch(n string) string {
	return fmt.Sprintf("%s MIX(%s);", p.update(p.pointer()+"->", p.pointer()+"->", n), p.read(p.pointer()+"->", n))
}

func (p *program) web() {
	p.line("for (long t = below(5); t < 12; t++) {")
	p.line("  switch (below(4)) { case 0: %s case 1: %s break; case 2: %s continue; }", p.move(), p.move(), p.move())
	p.line("  while (below(2)) { %s %s }", p.move(), p.touch("t"))
	p.line("  %s %s", p.move(), p.touch("t"))
	p.line("}")
}

// tangle is a cycle with two entries.
func (p *program) tangle() {
	one, other := p.fresh("label"), p.fresh("label")
	p.line("if (below(2)) goto %s;", other)
	p.line("%s: %s %s", one, p.move(), p.touch("3"))
	p.line("%s: %s %s if (below(4)) goto %s;", other, p.move(), p.touch("4"), one)
}

func (p *program) maybeNull() {
	p.line("{ @T *found = NULL; for (long i = 0; i < @n; i++) if (%s %% 23 == 0) found = ARRAY + i;", p.read("ARRAY[i].", "i"))
	p.line("  MIX(found == %s); if (found) %s = found; }", p.pointer(), p.pointer())
}

func (p *program) measure() {
	x, y := p.pointer(), p.pointer()
	l, m := p.leafThat(addressable).at(1), p.leafThat(addressable).at(0)
	p.line("%s", p.oneOf(
		fmt.Sprintf("MIX(%s - %s); MIX(%[1]s - ARRAY);", x, y),
		fmt.Sprintf("%s = %s + (%s - %[2]s) / 2;", p.pointer(), x, y),
		fmt.Sprintf("MIX(%s %s %s);", x, p.oneOf("<", "<=", "==", "!="), y),
		fmt.Sprintf("MIX((char *)&%s->%s - (char *)&%s->%s);", x, l, y, m),
		fmt.Sprintf("MIX((char *)&%s->%s %s (char *)&%s->%s);", x, l, p.oneOf("<", ">=", "=="), y, m)))
}

func (p *program) fieldPointers() {
	l := p.leafThat(addressable)
	m := p.leafThat(func(m leaf) bool { return addressable(m) && m.typ == l.typ })
	first, second := p.pointer()+"->"+p.spell(l, "@n"), p.pointer()+"->"+p.spell(m, "@n")
	switch p.IntN(3) {
	case 0:
		p.line("{ %s *f = below(2) ? &%s : &%s; MIX(*f); *f = 9; MIX(f == &%[2]s); }", l.typ, first, second)
	case 1:
		bump := p.helper("void NAME(%s *f) { *f = ((u64)*f + 1) %% 50; }", l.typ)
		p.line("%s(&%s); %[1]s(&%[3]s);", bump, first, second)
	default:
		p.line("{ char *f = (char *)&q->%s; p = (@T *)(f - __builtin_offsetof(@T, %[1]s)); }", l.at(0))
	}
}

func (p *program) call() {
	switch p.IntN(5) {
	case 0:
		sweep := p.helper("void NAME(long n, @T *v) { for (long i = 0; i < n; i++) { %s } }", p.update("v[i].", "v[i].", "i"))
		p.line("for (int t = 0; t < 3; t++) %s(@n - t, ARRAY + t);", sweep)
	case 1:
		greater := p.helper("@T *NAME(@T *x, int n, @T *y) { return %s > %s ? x : y; }", p.read("x->", "n"), p.read("y->", "n"))
		p.line("%s = %s(%s, 1, %s);", p.pointer(), greater, p.pointer(), p.pointer())
	case 2:
		search := p.helper("@T *NAME(@T *lo, @T *hi) { if (hi - lo < 2) return lo; @T *mid = lo + (hi - lo) / 2; "+
			"@T *x = NAME(lo, mid), *y = NAME(mid, hi); return %s < %s ? x : y; }", p.read("x->", "0"), p.read("y->", "1"))
		p.line("%s = %s(ARRAY, ARRAY + @n);", p.pointer(), search)
	case 3:
		p.line("%s(*%s);", p.helper("void NAME(@T v) { %s }", p.readAll("v.")), p.pointer())
	default:
		p.line("*%s = %s(below(9));", p.pointer(), p.helper("@T NAME(long n) { @T v; %s return v; }", p.writeAll("v.", "n")))
	}
}

func (p *program) copyElement() {
	x, y := p.pointer(), p.pointer()
	options := []string{
		fmt.Sprintf("*%s = *%s;", x, y),
		fmt.Sprintf("{ @T v = *%s; *%[1]s = *%s; *%[2]s = v; }", x, y),
		fmt.Sprintf("{ @T v = *%s; %s *%s = v; }", x, p.update("v.", "v.", "5"), y),
		fmt.Sprintf("*%s = (@T){.f0 = 4};", x),
		fmt.Sprintf("{ static @T saved[2]; saved[below(2)] = *%s; *%s = saved[1]; }", x, y),
	}
	if len(p.nested) > 0 {
		options = append(options, fmt.Sprintf("%s->%s = %s->%s;", x, pick(p.Rand, p.nested), y, pick(p.Rand, p.nested)))
	}
	p.line("%s", p.oneOf(options...))
}

func (p *program) copyRange() {
	upTo := fmt.Sprintf("__builtin_offsetof(@T, %s)", p.leafThat(addressable).at(0))
	p.line("%s", p.oneOf(
		"memmove(ARRAY + 1, ARRAY, (@n - 1) * sizeof(@T));",
		"memmove(p, p + 1, (ARRAY + @n - 1 - p) * sizeof(@T));",
		"memmove(ARRAY, ARRAY + 1, 2 * sizeof(@T));",
		"memset(ARRAY, 0, below(@n) * sizeof(@T));",
		"memset(ARRAY, 0, below(@n) * sizeof(@T) + "+upTo+");",
		"memmove((char *)ARRAY + "+upTo+", (char *)(ARRAY + 1) + "+upTo+", below(@n - 1) * sizeof(@T));"))
}

func (p *program) resize() {
	p.line("for (int t = 0; t < 3; t++) { long m = %s;", p.oneOf("3 + below(60)", "@n * 2", "@n + 1", "3 + @n / 2"))
	p.line("  @T *moved = realloc(ARRAY, m * sizeof(@T)); if (!moved) exit(1); ARRAY = moved;")
	p.fill("ARRAY", "@n", "m")
	p.line("  @n = m; }")
	p.resetPointers()
}

// renew runs an allocation again while pointers into the last array are in use.
func (p *program) renew() {
	p.line("for (long t = below(2); t < 3; t++) { @T *old = ARRAY; ARRAY = %s; if (!ARRAY) exit(1);", p.allocation("@n"))
	p.line("  %s", p.oneOf("memcpy(ARRAY, old, @n * sizeof(@T));", "for (long i = 0; i < @n; i++) ARRAY[i] = old[@n - 1 - i];"))
	p.line("  q = below(2) ? q : ARRAY + 1; %s %s MIX(p == q);", p.touch("t"), p.touch("t"))
	p.resetPointers()
	p.line("  free(old); }")
}

func (p *program) secondArray() {
	p.line("{ @T *b = %s; if (!b) exit(1);", p.allocation("@n"))
	p.line("  %s", p.oneOf("memcpy(b, ARRAY, @n * sizeof(@T));", "for (long i = 0; i < @n; i++) b[i] = ARRAY[i];"))
	p.line("  for (long i = 1; i < @n; i++) { %s } *q = b[1]; free(b); }", p.update("ARRAY[i].", "b[i - 1].", "i"))
}

// escape observes the layout, in a way that would change the output if it went unnoticed.
func (p *program) escape() {
	p.escapes = true
	l := p.leafThat(addressable)
	at, offset := l.at(0), fmt.Sprintf("__builtin_offsetof(@T, %s)", l.at(0))
	switch p.IntN(7) {
	case 0:
		order := p.helper("int NAME(const void *x, const void *y) { return ((@T *)x)->%s - ((@T *)y)->%[1]s; }", at)
		p.line("qsort(ARRAY, @n, sizeof(@T), %s);", order)
	case 1:
		p.line("for (u64 b = %s + below(2) * sizeof(@T); b < @n * sizeof(@T); b += sizeof(@T)) MIX(((unsigned char *)ARRAY)[b]);", offset)
	case 2:
		p.line("sink = q; MIX(((@T *)sink)->%s);", at)
	case 3:
		p.line("MIX(*(volatile %s *)&q->%s);", l.typ, at)
	case 4:
		p.line("{ %s v; __atomic_load(&q->%s, &v, __ATOMIC_SEQ_CST); MIX(v); }", l.typ, at)
	case 5:
		p.line("MIX(((@T *)((uintptr_t)ARRAY + below(@n) * sizeof(@T)))->%s);", at)
	default:
		p.line("{ char *text; size_t size; FILE *f = open_memstream(&text, &size); fwrite(ARRAY, sizeof(@T), @n, f); fclose(f);")
		p.line("  MIX(((@T *)text)[2].%s); free(text); }", at)
	}
}
