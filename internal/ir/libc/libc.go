// Package libc is weft's one description of the C library, and of C++'s operators new and delete.
//
// A name alone proves little. ISO C reserves the names of its own functions, and those that start with
// an underscore, "str" or "mem". A program may use any other, such as y1 or random, for a function of
// its own in another file. So such a name counts only if its declaration is nounwind: clang gives a
// plain prototype that attribute only if the dialect makes it a builtin, and otherwise it comes from the
// library's header, by including which the program gives the name up.
package libc

import (
	"regexp"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// A Func is a row of the table. The zero Func, which stands for any other function, has no Name.
type Func struct {
	Name   string // as the source spells it
	Params []Param
	State  State
	// Errors holds the values that it may store in errno, unless -fno-math-errno frees it from that.
	Errors   Errors
	Accuracy Accuracy
	Result   Result
	Heap     Heap

	extension bool // ISO C does not reserve the name
}

// A Param says what a function does with an argument.
type Param byte

// The kinds of parameter, each with its letter in the table.
const (
	Number   Param = 'x'
	Size     Param = 'n' // a factor of the number of bytes that are allocated
	Read     Param = 'r'
	Written  Param = 'w'
	Updated  Param = 'u' // read and written
	Copied   Param = 'y' // read, and its bytes go to the first argument
	Sent     Param = 'o' // read, and its bytes leave the program
	Received Param = 'i' // written with bytes from outside the program
	End      Param = 'e' // the place for a pointer into the first argument
	Block    Param = 'b' // the place for the address of new memory
	Stream   Param = 's'
	Printed  Param = 'p' // a format as for printf, which further arguments follow
	Scanned  Param = 'c' // likewise for scanf
	// Compare is called with pointers into the arrays among the arguments.
	Compare Param = 'k'
	// Start is called in a new thread, with the next argument.
	Start Param = 't'
)

// State is a set of the things besides its arguments that a function depends on or changes.
type State uint16

// The kinds of hidden state. Every function that computes in floating point also heeds the rounding
// mode and raises flags, as instructions do.
const (
	Locale     State = 1 << iota // reads the calling thread's locale
	Thread                       // its result tells which thread called it
	Sequence                     // advances a generator of random numbers
	UserBuffer                   // keeps its state in memory that the program may have supplied
	Signgam                      // writes the global of that name
	IO                           // deals with the world outside the program
	Clock                        // tells the time
	FloatEnv                     // reads or changes the floating-point environment
	SeesFlags                    // lets the program notice a floating-point exception
	SetsMode                     // may change the rounding mode
	Exits                        // ends the program, after its handlers have run
	Throws
	Replaceable // the language lets the program define it
	Forks       // makes a new process
	// Unlisted says that it does more than the row tells. The row is still right about where pointers go.
	Unlisted
)

// Errors is a set of values of errno.
type Errors uint8

// The values of errno.
const (
	EDOM Errors = 1 << iota
	ERANGE
	EINVAL
	ENOMEM
	OtherErrors // several more
)

var errorNames = map[Errors]string{EDOM: "EDOM", ERANGE: "ERANGE", EINVAL: "EINVAL", ENOMEM: "ENOMEM"}

// Only names the value in a set of one, and returns "" for any other set.
func (e Errors) Only() string { return errorNames[e] }

// Accuracy says whether all implementations of a mathematical function give the same bits.
type Accuracy uint8

// The grades of accuracy. A function that is not mathematical has none.
const (
	Exact       Accuracy = iota + 1 // the result is exact or correctly rounded
	EitherZero                      // exact, but given zeros of both signs it may return either
	Approximate                     // the last bits depend on the implementation
)

// Result says where the pointer that a function returns leads.
type Result uint8

// The kinds of result.
const (
	Elsewhere Result = iota // to the library's own memory, if it is a pointer at all
	IntoFirst               // into the first argument, or nowhere
	IntoSecond
	Fresh // to new memory, or nowhere
)

// Heap is a set of the ways in which a function deals with the heap.
type Heap uint8

// The dealings with the heap.
const (
	Allocates Heap = 1 << iota
	Frees          // its first argument
	// Family marks malloc and the functions that have to be replaced along with it.
	Family
)

// Has reports whether the function has any of these kinds of state.
func (f Func) Has(s State) bool { return f.State&s != 0 }

// Does reports whether the function deals with the heap in all of these ways.
func (f Func) Does(h Heap) bool { return f.Heap&h == h }

// Param returns the index of the first parameter of a kind, or -1.
func (f Func) Param(kind Param) int { return slices.Index(f.Params, kind) }

// Sizes returns the arguments of a call whose product is the size of the memory that it returns.
func (f Func) Sizes(call *ssa.Instr) (factors []ssa.Value) {
	for i, p := range f.Params {
		if p == Size && f.Result == Fresh {
			factors = append(factors, call.Arg(i))
		}
	}
	return factors
}

// Named returns the row for a name in the source. It is for callers that know whose function it is.
func Named(name string) Func { return table[name] }

// Reserved reports whether a symbol's name starts as only those of LLVM and of the C and C++ libraries do.
func Reserved(symbol string) bool {
	prefixes := []string{"llvm.", "__", "_ZS", "_ZNS", "_ZNKS", "pthread_"}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(symbol, prefix) })
}

// Declared returns the row for a function, if the module shows that it is the library's.
func Declared(f *ssa.Func) Func {
	if f == nil || !f.IsDeclaration() && f.Linkage != "available_externally" {
		return Func{}
	}
	row := table[sourceName(f.Name)]
	if row.Name == "" || !row.fits(f.Sig) || row.extension && !f.Attrs.Has("nounwind") {
		return Func{}
	}
	return row
}

// Called is Declared for the callee of an instruction, unless -fno-builtin or its like says that
// nothing may be presumed of the call.
func Called(in *ssa.Instr) Func {
	if row := Declared(in.CalledFunc()); row.Name != "" && isBuiltin(in) {
		return row
	}
	return Func{}
}

// Computed is Called, but also gives an intrinsic or an frem the row of the function that it stands for,
// in its version for double and with no Errors.
func Computed(in *ssa.Instr) Func {
	name := "fmod"
	if f := in.CalledFunc(); f != nil && f.IsIntrinsic() {
		name, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(f.Name, "llvm."), "vector.reduce."), ".")
	} else if in.Op != ssa.OpFRem {
		return Called(in)
	}
	if spelled, differs := intrinsicNames[name]; differs {
		name = spelled
	}
	row := table[name]
	if row.Accuracy == 0 {
		return Func{}
	}
	row.Errors = 0
	return row
}

var intrinsicNames = map[string]string{"minnum": "fmin", "maxnum": "fmax"}

// Mentioned names the first function that a module declares with some of this state, or returns "".
// It goes by names alone, so it is for finding reasons to hold back.
func Mentioned(m *ssa.Module, s State) string {
	return seq.Find(slices.Values(namesWithState), func(name string) bool { return table[name].Has(s) && m.Lookup(name) != nil })
}

// OwnAllocator reports whether a module defines a function that the library calls for its memory.
func OwnAllocator(m *ssa.Module) bool {
	return slices.ContainsFunc(m.Funcs(), func(f *ssa.Func) bool {
		row := table[f.Name]
		return (row.Does(Family) || row.Has(Replaceable)) && !f.IsDeclaration() && !f.IsLocal() && f.Linkage != "available_externally"
	})
}

// sourceName undoes the renaming by which glibc's headers pick a version of a function.
func sourceName(symbol string) string {
	return strings.TrimPrefix(strings.TrimPrefix(symbol, "__isoc99_"), "__isoc23_")
}

func (f Func) fits(sig *ssa.Type) bool {
	variadic := f.Param(Printed) >= 0 || f.Param(Scanned) >= 0
	if len(sig.Fields) != len(f.Params) || sig.Variadic != variadic || f.Result != Elsewhere && !sig.Elem.IsPtr() {
		return false
	}
	for i, t := range sig.Fields {
		if p := f.Params[i]; t.IsPtr() == (p == Number || p == Size) || p == Size && !t.IsInt() {
			return false
		}
	}
	return true
}

func isBuiltin(in *ssa.Instr) bool {
	if in.Call.Attrs.Has("builtin") {
		return true
	}
	if b := in.Block(); b != nil {
		if attrs := b.Func().Attrs; attrs.Has(`"no-builtins"`) || attrs.Has(`"no-builtin-`+in.CalledFunc().Name+`"`) {
			return false
		}
	}
	return !in.HasCallAttr("nobuiltin")
}

// The conversions of a format that do more than print or scan a value.
var (
	PrintsCount   = regexp.MustCompile(`%[-+ #0-9.*$'hljztLqZI]*n`)
	PrintsPointer = regexp.MustCompile(`%[-+ #0-9.*$']*p`)
	ScansPointer  = regexp.MustCompile(`%[0-9$*'hljztLq]*[pma]`)
)

// MayConvert reports whether a format has the conversion, or is not known.
func MayConvert(format ssa.Value, conversion *regexp.Regexp) bool {
	g, ok := format.(*ssa.Global)
	if !ok || g.Kind != ssa.Constant || !g.IsLocal() {
		return true
	}
	text, ok := g.Init.(ssa.Literal)
	return !ok || conversion.MatchString(text.Text)
}
