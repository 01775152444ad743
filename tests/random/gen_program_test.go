package random

// The generator writes programs of many small kernels, with no undefined behaviour by construction:
//
//   - Every index lies in [0, size) for one of the sizes n, m and p, and every array has room for
//     the largest size plus a margin, so any index may subscript any array.
//   - Integer data is unsigned, and floating-point data never becomes an integer.
//   - Floating-point data has a level. Values of level 0 lie in [-1, 1], and only a sum raises the
//     level, so each level is at most the number of operations times the one below: nothing overflows.
//     One of the harness's runs breaks this on purpose, with infinities, NaNs and huge values.
//   - Nothing looks at the sign or the payload of a NaN.

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
)

// pad is the harness's PAD.
const pad = 4

var obstacleShare = flag.Int("obstacles", 20, "the percentage of nests that have the obstacles of real loops")

// generateKernels returns the kernels of a seed. None depends on the others.
func generateKernels(d dialect, seed uint64) []*kernel {
	var kernels []*kernel
	for i := range d.kernelCount() {
		k := newKernel(d, fmt.Sprint("kernel", i), rand.New(rand.NewPCG(seed, i)))
		k.define()
		kernels = append(kernels, k)
	}
	return kernels
}

// A nestProgram is a generated file, or two, to be linked with testdata/nests/harness.c.
type nestProgram struct {
	dialect
	source string
	// helpers is the second file, in the dialects that have one.
	helpers string
	kernels []*kernel
	nests   []nest
}

// A nest is one loop nest, or a few loops that belong together, in the lines [first, last] of the source.
type nest struct {
	kernel, kind string
	first, last  int
}

// These comments enclose each nest. The first is followed by its kind.
const (
	nestBegins = "// nest: "
	nestEnds   = "// end of nest"
)

func programOf(kernels []*kernel) nestProgram {
	d := kernels[0].dialect
	p := nestProgram{dialect: d, source: d.include(), helpers: d.include(), kernels: kernels}
	var table []string
	for _, k := range kernels {
		p.add(k)
		table = append(table, fmt.Sprintf("{%q, %d, %s, call_%[1]s},", k.name, k.inputSeed, strings.ToUpper(k.element)))
	}
	p.source += "\n" + block("const struct kernel kernels[] =", lines(append(table, "{0}")...)) + ";\n"
	return p
}

// add appends a kernel's definitions, and notes where its nests are.
func (p *nestProgram) add(k *kernel) {
	text, number := "\n"+lines(k.definitions...)+"\n", strings.Count(p.source, "\n")
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimSpace(line)
		if kind, ok := strings.CutPrefix(line, nestBegins); ok {
			p.nests = append(p.nests, nest{kernel: k.name, kind: kind, first: number})
		} else if line == nestEnds {
			p.nests[len(p.nests)-1].last = number
		}
	}
	p.source += text
	p.helpers += "\n" + lines(k.elsewhere...) + "\n"
}

// A kernel is one function, with its helpers and its caller.
type kernel struct {
	*rand.Rand
	dialect
	name       string
	inputSeed  uint32
	element    string
	sizeType   string
	indexTypes []string
	// signed says that sizes and indices are all signed once promoted, so that n - 1 may be negative.
	signed bool
	// sizes names the sizes of the large loops.
	sizes    []string
	restrict bool
	arrays   []*array
	// callsLibm lets expressions call functions of libm.
	callsLibm bool
	// foldable says that the results may depend on what the optimiser knows, as those of pow(x, 2) do.
	foldable bool
	// definitions holds what is at file scope, and elsewhere what is in the second file.
	definitions, elsewhere []string
	// hoisted declares the temporaries that live outside the loops that use them.
	hoisted []string
	// constants holds what the current nest may use of them.
	constants constants
	names     int
}

func newKernel(d dialect, name string, r *rand.Rand) *kernel {
	k := &kernel{Rand: r, dialect: d, name: name, inputSeed: r.Uint32()}
	k.element = pick(k, "unsigned", "unsigned", "float", "double", "double")
	k.sizes = pick(k, []string{"n"}, []string{"n", "m"})
	k.callsLibm = k.element != "unsigned" && k.chance(35)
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

// freshGlobal makes a name for the scope of the file.
func (k *kernel) freshGlobal(prefix string) string { return k.fresh(k.name + "_" + prefix) }

func (k *kernel) define() {
	for _, a := range k.arrays {
		if a.layout == global {
			k.definitions = append(k.definitions, "static "+k.declaration(a)+";")
		}
	}
	k.function("NOINLINE void "+k.name, nil, func() string {
		var parts []string
		makePart := k.part
		if k.cxx {
			makePart = k.cxxPart
		}
		for range 1 + k.IntN(3) {
			parts = append(parts, makePart())
		}
		return lines(parts...)
	})
	k.definitions = append(k.definitions, k.caller())
}

// part gives a nest of any kind, or calls of a helper that holds some.
func (k *kernel) part() string {
	if k.chance(*obstacleShare) {
		return marked("obstacles", k.obstacles())
	}
	if k.element != "unsigned" && k.chance(33) {
		if k.chance(60) {
			return k.helperCalls()
		}
		return marked("constants", k.localConstants())
	}
	switch roll := k.IntN(100); {
	case roll < 20:
		return marked("scratch", k.scratchAddresses())
	case roll < 36:
		return marked("retyped", k.retyping())
	case roll < 42:
		return marked("repeated", block("for (int step = 0; step < shift; step++)", lines(k.nest(), pick(k, k.nest, k.idiom)())))
	case roll < 71:
		return marked("idiom", k.idiom())
	}
	return marked("plain", k.nest())
}

func marked(kind, text string) string { return lines(nestBegins+kind, text, nestEnds) }

// function defines one that takes all the kernel's inputs, and then the extra parameters.
func (k *kernel) function(head string, extra []string, makeBody func() string) {
	outer := k.hoisted
	k.hoisted = nil
	body := makeBody()
	params := []string{fmt.Sprintf("%[1]s n, %[1]s m, %[1]s p, %[1]s shift, %[1]s width, %[2]s alpha, %[2]s beta", k.sizeType, k.element),
		"const int *key, unsigned *totals, " + k.element + " *out, void *raw, void *twin"}
	for _, a := range k.passedArrays() {
		params = append(params, k.declaration(a))
	}
	k.definitions = append(k.definitions, block(fmt.Sprintf("%s(%s)", head, strings.Join(append(params, extra...), ",\n    ")), lines(
		k.element+" total = alpha, last = beta;",
		"unsigned sum = 0, bits = totals[BINS + 1];",
		"int least = totals[BINS + 2], most = -1;",
		lines(append(k.hoisted, body)...),
		"out[0] += total, out[1] += last;",
		"totals[BINS] += sum, totals[BINS + 1] += bits, totals[BINS + 2] += least, totals[BINS + 3] += most;",
	)))
	k.hoisted = outer
}

// arguments passes on the parameters that all of the kernel's functions have.
func (k *kernel) arguments() string {
	return "n, m, p, shift, width, alpha, beta, key, totals, out, raw, twin" + k.arrayArguments()
}

func (k *kernel) arrayArguments() (args string) {
	for _, a := range k.passedArrays() {
		args += ", " + a.name
	}
	return args
}

// caller gives the function that calls the kernel on the harness's current inputs.
func (k *kernel) caller() string {
	before := []string{
		fmt.Sprintf("%s out[2] = {(%[1]s)-0.0, (%[1]s)-0.0};", k.element),
		"void *raw = raw_memory(), *twin = same_or_raw_memory(raw);",
	}
	after, factors := []string{"absorb(out, 2);"}, "in.alpha, in.beta"
	if k.element == "unsigned" {
		factors = "in.totals[0] | 1, in.totals[1] + 2"
	}
	for _, a := range k.arrays {
		switch {
		case a.layout == global:
			before = append(before, fmt.Sprintf("fill(%s, DIM * DIM);", a.name))
			after = append(after, fmt.Sprintf("absorb(%s, DIM * DIM);", a.name))
		case a.container != "":
			construction, hashing := k.construction(a)
			before, after = append(before, construction), append(after, hashing)
		case k.cxx:
			before = append(before, fmt.Sprintf("%s = (decltype(%s))%s;", k.declaration(a), a.name, k.allocation(a)))
		default:
			before = append(before, fmt.Sprintf("void *%s = %s;", a.name, k.allocation(a)))
		}
	}
	call := fmt.Sprintf("%s(in.n, in.m, in.p, in.shift, in.width, %s, in.key, in.totals, out, raw, twin%s);", k.name, factors, k.arrayArguments())
	head := "static void call_" + k.name + "(void)"
	if k.cxx {
		head, call = "UNOPTIMISED "+head, handled(call)
	}
	return block(head, lines(lines(before...), call, lines(after...)))
}

func lines(statements ...string) string { return strings.Join(statements, "\n") }

func block(head, body string) string {
	return head + " {\n  " + strings.ReplaceAll(body, "\n", "\n  ") + "\n}"
}
