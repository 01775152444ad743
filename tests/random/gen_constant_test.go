package random

// LLVM changes a result when it sees constants: it rounds a*b + c twice where the machine would fuse it,
// or once where the machine cannot, makes x*x of pow(x, 2), and picks a zero for fmax. These nests get
// their constants by routes that weft and clang may follow to different lengths: inlining, propagation
// between functions, tables, and loops that are unrolled.

import (
	"fmt"
	"slices"
	"strings"
)

// constants names values of the element type that an optimiser may come to know.
type constants struct {
	// factors lie in [-1, 1], exponents in [0, 4], and limits are zeros or lie in [-1, 1].
	factors, exponents, limits []string
	// tables hold tableSize factors each.
	tables []string
}

const tableSize = 4

func (c constants) some() bool { return len(c.factors) > 0 }

func (k *kernel) factorLiteral() string {
	if k.chance(10) {
		return pick(k, "1.0", "-1.0", "0.5", "0.0", "-0.0") + k.suffix()
	}
	return fmt.Sprintf("%.2f%s", float64(k.IntN(199)-99)/100, k.suffix())
}

func (k *kernel) exponentLiteral() string {
	return pick(k, "2.0", "2.0", "2.0", "0.5", "0.5", "1.0", "0.0", "3.0", "1.5") + k.suffix()
}

func (k *kernel) limitLiteral() string { return pick(k, "0.0", "0.0", "-0.0", "0.25") + k.suffix() }

// literals gives two factors, an exponent and a limit.
func (k *kernel) literals() []string {
	return []string{k.factorLiteral(), k.factorLiteral(), k.exponentLiteral(), k.limitLiteral()}
}

// literalNames names what literals gives.
var literalNames = []string{"c0", "c1", "power", "limit"}

// constantsOf sorts values that are in the order of literals.
func constantsOf(values []string) constants {
	return constants{factors: values[:2:2], exponents: values[2:3], limits: values[3:]}
}

// literalParameters declares literalNames.
func (k *kernel) literalParameters() string {
	return k.element + " " + strings.Join(literalNames, ", "+k.element+" ")
}

// withConstants makes text whose expressions use c.
func (k *kernel) withConstants(c constants, makeText func() string) string {
	outer := k.constants
	k.constants, k.foldable = c, true
	defer func() { k.constants = outer }()
	return makeText()
}

// foldableForms keep level 0. A and B are factors, E is an exponent and L a limit.
var foldableForms = []string{
	"((A * B + X) / 2)", "((A * B + X) / 2)", "((X - A * B) / 2)", "((A * X + B * Y) / 2)", "((A * X + B) / 2)",
	"((A * B + A) * X / 2)", "((A * B - B) / 2)", "(X / (2 + A))", "(fma$(A, B, X) / 2)", "(sin$(A) * X)", "(exp$(A) * X / 3)",
	"pow$(fabs$(X), E)", "pow$(fabs$(X), E)", "(pow$(2 + X, E) / 81)", "pow$(2 + X, -E)", "(pow$(1 + E, X) / 5)",
	"fmax$(X, L)", "fmin$(L, X)", "(X > L ? X : L)", "((X + L) / 2)",
}

// foldableExpression gives a value of level 0, from operands of that level.
func (k *kernel) foldableExpression(c constants, x, y string) string {
	form := strings.NewReplacer("A", pick(k, c.factors...), "B", pick(k, c.factors...), "E", "("+pick(k, c.exponents...)+")",
		"L", pick(k, c.limits...), "X", x, "Y", y, "$", k.suffix())
	return form.Replace(pick(k, foldableForms...))
}

// foldableValue uses the constants in place, or passes them to a helper that has no loop.
func (k *kernel) foldableValue(s scope) string {
	c, x, y := k.constants, k.read(s, 0), k.read(s, 0)
	if k.chance(75) {
		return k.foldableExpression(c, x, y)
	}
	return fmt.Sprintf("%s(%s, %s, %s, %s, %s, %s)", k.scalarHelper(), x, y,
		pick(k, c.factors...), pick(k, c.factors...), pick(k, c.exponents...), pick(k, c.limits...))
}

// scalarHelper defines a function, at times too long for clang to inline, and returns its name.
func (k *kernel) scalarHelper() string {
	name := k.freshGlobal("f")
	var steps []string
	for range pick(k, 1, 1, 2, 4, 9) {
		steps = append(steps, "x = "+k.foldableExpression(constantsOf(literalNames), "x", "y")+";",
			"y = "+k.fillIn(pick(k, "X", "Y", pick(k, libmForms[:unaryForms]...)), "y", "x")+";")
	}
	params := fmt.Sprintf("%s x, %[1]s y, %s", k.element, k.literalParameters())
	return k.defineHelper(helper{k.element, name, params, lines(lines(steps...), "return (x + y) / 2;")})
}

func (k *kernel) linkage() string {
	if k.cxx && k.chance(50) {
		return "inline "
	}
	return pick(k, "", "", "", "static ", "static ", "static inline ", "ALWAYS_INLINE static inline ", "NOINLINE static ")
}

// helperCalls defines a function that holds nests, and calls it with literals, once or twice.
func (k *kernel) helperCalls() string {
	name, c := k.freshGlobal("helper"), constantsOf(literalNames)
	c.tables = []string{"table"}
	k.function(k.linkage()+"void "+name, []string{k.literalParameters(), "const " + k.element + " *table"}, func() string {
		var nests []string
		for range pick(k, 1, 1, 1, 2, 3) {
			nests = append(nests, marked("helper", k.withConstants(c, k.constantNest)))
		}
		return lines(nests...)
	})
	var calls []string
	for range pick(k, 1, 1, 2) {
		args := append(k.literals(), k.globalTable())
		if k.chance(15) {
			args[k.IntN(2)] = "alpha"
		}
		calls = append(calls, fmt.Sprintf("%s(%s, %s);", name, k.arguments(), strings.Join(args, ", ")))
	}
	return lines(calls...)
}

// globalTable defines a table that nothing writes, and returns its name.
func (k *kernel) globalTable() string {
	name := k.freshGlobal("table")
	k.definitions = append(k.definitions, pick(k, "static const ", "static const ", "const ", "static ")+k.tableDefinition(name))
	return name
}

func (k *kernel) tableDefinition(name string) string {
	var values []string
	for range tableSize {
		values = append(values, k.factorLiteral())
	}
	return fmt.Sprintf("%s %s[%d] = {%s};", k.element, name, tableSize, strings.Join(values, ", "))
}

// localConstants gives a nest whose constants are in its own function, or in globals.
func (k *kernel) localConstants() string {
	values := k.literals()
	var before []string
	for i, literal := range values {
		switch values[i] = k.freshGlobal("c"); k.IntN(3) {
		case 0:
			k.definitions = append(k.definitions, fmt.Sprintf("static %s %s = %s;", k.element, values[i], literal))
		case 1:
			before = append(before, fmt.Sprintf("%s %s = %s;", k.element, values[i], literal))
		default:
			values[i] = "(" + literal + ")"
		}
	}
	c, table := constantsOf(values), k.fresh("w")
	switch roll := k.IntN(100); {
	case roll < 25:
		table = k.globalTable()
	case roll < 45:
		before = append(before, k.tableDefinition(table))
	default:
		before = append(before, fmt.Sprintf("%s %s[%d];", k.element, table, tableSize),
			fmt.Sprintf("for (int at = 0; at < %d; at++) %s[at] = (%s * at - %s) / %[1]d;", tableSize, table, c.factors[0], c.factors[1]))
	}
	c.tables = []string{table}
	return lines(append(before, k.withConstants(c, k.constantNest))...)
}

// constantNest is mostly a simple one, which is sure to use the constants and small enough to be inlined.
func (k *kernel) constantNest() string {
	c := &k.constants
	c.factors = append(slices.Clip(c.factors), fmt.Sprintf("%s[%d]", pick(k, c.tables...), k.IntN(tableSize)))
	if k.chance(20) {
		return k.nest()
	}
	s := k.elementwise()
	cell := k.ownCell(s, s.target)
	if k.chance(70) {
		return k.sweep(cell+" = "+k.foldableValue(s)+";", s.indices...)
	}
	// Each copy of this loop's body has other constants, once LLVM has unrolled it.
	c.factors = []string{pick(k, c.tables...) + "[k]", pick(k, pick(k, c.factors...), fmt.Sprintf("((%s)k / 7)", k.element))}
	t, inner := k.temporary(""), s.withIndex(index{name: "k", size: "PAD"})
	taps := block(fmt.Sprintf("for (int k = 0; k < %d; k++)", 2+k.IntN(tableSize-1)),
		fmt.Sprintf("%s += %s;", t.use, pick(k, k.foldableValue(inner), c.factors[0]+" * "+c.factors[1], c.factors[0]+" * "+k.read(inner, 0))))
	return k.sweep(lines(t.first+" = "+pick(k, "0", k.read(s, 0))+";", taps, cell+" = "+t.use+" / 8;"), s.indices...)
}
