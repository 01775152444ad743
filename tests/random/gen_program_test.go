package random

// The generator writes programs of many small kernels, with no undefined behaviour by construction:
//
//   - Every index lies in [0, size) for one of the sizes n, m and p, and every array has room for
//     the largest size plus a margin, so any index may subscript any array.
//   - Integer data is unsigned, and floating-point data never becomes an integer.
//   - Floating-point data has a level. Values of level 0 lie in [-1, 1], and only a sum raises the
//     level, so each level is at most the number of operations times the one below: nothing overflows.
//
// The only floating-point literals are small dyadic numbers, so the result does not depend on
// whether clang folds a contracted expression.

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"strings"
)

//go:embed testdata/harness.h
var harness string

// pad is the harness's PAD.
const pad = 4

// A nestProgram is a generated program.
type nestProgram struct {
	source string
	// kernelAt names the kernel that each line of a kernel belongs to.
	kernelAt map[int]string
}

func generateProgram(seed uint64) nestProgram {
	p := nestProgram{source: harness, kernelAt: map[int]string{}}
	var checks strings.Builder
	for i := range kernelsPerProgram {
		k := newKernel(fmt.Sprint("kernel", i), rand.New(rand.NewPCG(seed, uint64(i))))
		first := strings.Count(p.source, "\n") + 1
		definition := k.definition()
		for line := range strings.Count(definition, "\n") {
			p.kernelAt[first+line] = k.name
		}
		p.source += definition + k.caller()
		fmt.Fprintf(&checks, "  check(%q, %d, %s, call_%[1]s);\n", k.name, k.Uint32(), strings.ToUpper(k.element))
	}
	p.source += "\nint main(void) {\n" + checks.String() + "}\n"
	return p
}

// A kernel is one function under construction.
type kernel struct {
	*rand.Rand
	name       string
	element    string
	sizeType   string
	indexTypes []string
	// signed says that sizes and indices are all signed once promoted, so that n - 1 may be negative.
	signed bool
	// sizes names the sizes of the large loops.
	sizes    []string
	restrict bool
	arrays   []*array
	// hoisted declares the temporaries that live outside the loops that use them.
	hoisted []string
	names   int
}

func newKernel(name string, r *rand.Rand) *kernel {
	k := &kernel{Rand: r, name: name}
	k.element = pick(k, "unsigned", "unsigned", "float", "double", "double")
	k.sizes = pick(k, []string{"n"}, []string{"n", "m"})
	k.restrict = k.chance(15)
	switch k.IntN(8) {
	case 0:
		k.sizeType = pick(k, "unsigned", "size_t")
		k.indexTypes = []string{k.sizeType}
	case 1:
		k.sizeType = pick(k, "int", "unsigned", "long", "size_t")
		k.indexTypes = []string{"int", "unsigned", "long", "size_t", "unsigned char"}
	case 2:
		k.sizeType, k.signed = "int", true
		k.indexTypes = []string{"int", "long", "short", "signed char", "unsigned char"}
	default:
		k.sizeType, k.signed = pick(k, "int", "int", "long"), true
		k.indexTypes = []string{k.sizeType}
	}
	k.declareArrays()
	return k
}

func pick[T any](k *kernel, options ...T) T { return options[k.IntN(len(options))] }

func (k *kernel) chance(percent int) bool { return k.IntN(100) < percent }

func (k *kernel) fresh(prefix string) string {
	k.names++
	return fmt.Sprint(prefix, k.names)
}

func (k *kernel) definition() string {
	var nests []string
	for range 1 + k.IntN(3) {
		nests = append(nests, pick(k, k.nest, k.idiom)())
	}
	body := lines(nests...)
	if k.chance(15) {
		body = block("for (int step = 0; step < shift; step++)", body)
	}

	globals := "\n"
	params := []string{fmt.Sprintf("%[1]s n, %[1]s m, %[1]s p, %[1]s shift, %[1]s width, %[2]s alpha, %[2]s beta", k.sizeType, k.element),
		"const int *key, unsigned *totals, " + k.element + " *out"}
	for _, a := range k.arrays {
		if a.layout == global {
			globals += "static " + k.declaration(a) + ";\n"
		} else {
			params = append(params, k.declaration(a))
		}
	}
	return globals + block(fmt.Sprintf("NOINLINE void %s(%s)", k.name, strings.Join(params, ",\n    ")), lines(
		k.element+" total = alpha, last = beta;",
		"unsigned sum = totals[BINS], bits = totals[BINS + 1];",
		"int least = totals[BINS + 2], most = -1;",
		lines(append(k.hoisted, body)...),
		"out[0] = total, out[1] = last;",
		"totals[BINS] = sum, totals[BINS + 1] = bits, totals[BINS + 2] = least, totals[BINS + 3] = most;",
	)) + "\n"
}

// caller gives the function that calls the kernel on the harness's current inputs.
func (k *kernel) caller() string {
	before, after := []string{k.element + " out[2];"}, []string{"absorb(out, 2);"}
	args := "in.n, in.m, in.p, in.shift, in.width, in.alpha, in.beta, in.key, in.totals, out"
	if k.element == "unsigned" {
		args = strings.Replace(args, "in.alpha, in.beta", "in.totals[0] | 1, in.totals[1] + 2", 1)
	}
	for _, a := range k.arrays {
		if a.layout == global {
			before = append(before, fmt.Sprintf("fill(%s, DIM * DIM);", a.name))
			after = append(after, fmt.Sprintf("absorb(%s, DIM * DIM);", a.name))
		} else {
			before = append(before, fmt.Sprintf("void *%s = %s;", a.name, k.allocation(a)))
			args += ", " + a.name
		}
	}
	call := fmt.Sprintf("%s(%s);", k.name, args)
	return "\n" + block("static void call_"+k.name+"(void)", lines(lines(before...), call, lines(after...))) + "\n"
}

func lines(statements ...string) string { return strings.Join(statements, "\n") }

func block(head, body string) string {
	return head + " {\n  " + strings.ReplaceAll(body, "\n", "\n  ") + "\n}"
}
