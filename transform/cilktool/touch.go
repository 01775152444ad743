package cilktool

// The bytes that the C library's functions read and write through their arguments.

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// An extent computes a number of bytes from a call.
type extent func(w *code.Writer, call *ssa.Instr) ssa.Value

// A touch is an access through an argument.
type touch struct {
	arg      int
	kind     int64
	size     extent
	offset   extent // nil for 0
	returned bool   // the size is known only after the call
}

func reading(arg int, size extent) touch { return touch{arg: arg, kind: reads, size: size} }
func writing(arg int, size extent) touch { return touch{arg: arg, kind: writes, size: size} }

func (t touch) afterwards() touch {
	t.returned = true
	return t
}

func fixed(n int64) extent { return func(*code.Writer, *ssa.Instr) ssa.Value { return code.I64(n) } }

var unlimited = fixed(-1)

// count is 0 if the call has no such integer, and so is not the library's.
func count(arg int) extent {
	return func(w *code.Writer, call *ssa.Instr) ssa.Value {
		if !isIntegerArg(call, arg) {
			return code.I64(0)
		}
		return w.Resize(call.Arg(arg), ssa.I64, false)
	}
}

// result is 0 if the call has failed.
func result(w *code.Writer, call *ssa.Instr) ssa.Value {
	if !call.Type().IsInt() {
		return code.I64(0)
	}
	return w.Max(w.Resize(call, ssa.I64, true), code.I64(0))
}

func combined(op func(*code.Writer, ssa.Value, ssa.Value) ssa.Value) func(x, y extent) extent {
	return func(x, y extent) extent {
		return func(w *code.Writer, call *ssa.Instr) ssa.Value { return op(w, x(w, call), y(w, call)) }
	}
}

var (
	plus  = combined((*code.Writer).Add)
	times = combined((*code.Writer).Mul)
	least = combined(func(w *code.Writer, x, y ssa.Value) ssa.Value { return w.Math("llvm.umin", x, y) })
)

// text is the size of a string with its terminator, up to a limit.
func text(arg int, limit extent) extent {
	return func(w *code.Writer, call *ssa.Instr) ssa.Value {
		if !isPointerArg(call, arg) {
			return code.I64(0)
		}
		return code.CallRuntime(w.Builder, "weft_rt_race_string_size", ssa.I64, call.Arg(arg), limit(w, call))
	}
}

func whole(arg int) extent { return text(arg, unlimited) }

// compared reads the first two arguments up to where they differ.
func compared(limit extent) []touch {
	size := func(w *code.Writer, call *ssa.Instr) ssa.Value {
		if !isPointerArg(call, 0) || !isPointerArg(call, 1) {
			return code.I64(0)
		}
		return code.CallRuntime(w.Builder, "weft_rt_race_compared_size", ssa.I64, call.Arg(0), call.Arg(1), limit(w, call))
	}
	return []touch{reading(0, size), reading(1, size)}
}

// ifFound is one extent for a call that returns a pointer, and another for one that returns null.
func ifFound(found, missing extent) extent {
	return func(w *code.Writer, call *ssa.Instr) ssa.Value {
		if call.Type() != ssa.Ptr {
			return code.I64(0)
		}
		return w.Choose(w.Compare(ssa.NE, call, null),
			func() []ssa.Value { return []ssa.Value{found(w, call)} }, func() []ssa.Value { return []ssa.Value{missing(w, call)} })[0]
	}
}

// searched reads the first argument up to the byte that the call returns, or else all of it.
func searched(all extent) touch {
	distance := func(w *code.Writer, call *ssa.Instr) ssa.Value {
		return w.Sub(w.Emit(ssa.OpPtrToInt, ssa.I64, call), w.Emit(ssa.OpPtrToInt, ssa.I64, call.Arg(0)))
	}
	return reading(0, ifFound(plus(distance, fixed(1)), all)).afterwards()
}

func appended(size extent) []touch {
	return []touch{reading(0, whole(0)), reading(1, size), {arg: 0, kind: writes, size: size, offset: plus(whole(0), fixed(-1))}}
}

// touchesOf knows a function by its name in the source.
func touchesOf(name string) []touch {
	switch name {
	case "memcpy", "memmove", "mempcpy":
		return []touch{reading(1, count(2)), writing(0, count(2))}
	case "bcopy":
		return []touch{reading(0, count(2)), writing(1, count(2))}
	case "memset":
		return []touch{writing(0, count(2))}
	case "bzero", "explicit_bzero":
		return []touch{writing(0, count(1))}
	case "memcmp", "bcmp":
		return []touch{reading(0, count(2)), reading(1, count(2))}
	case "memchr":
		return []touch{searched(count(2))}
	case "strlen", "strrchr", "strdup", "puts", "fputs":
		return []touch{reading(0, whole(0))}
	case "strnlen", "strndup":
		return []touch{reading(0, text(0, count(1)))}
	case "strcmp", "strcasecmp", "strcoll":
		return compared(unlimited)
	case "strncmp", "strncasecmp":
		return compared(count(2))
	case "strchr":
		return []touch{searched(whole(0))}
	case "strstr", "strpbrk":
		return []touch{searched(whole(0)), reading(1, whole(1))}
	case "strspn", "strcspn":
		return []touch{reading(0, plus(result, fixed(1))).afterwards(), reading(1, whole(1))}
	case "strcpy", "stpcpy":
		return []touch{reading(1, whole(1)), writing(0, whole(1))}
	case "strncpy", "stpncpy":
		return []touch{reading(1, text(1, count(2))), writing(0, count(2))}
	case "strcat":
		return appended(whole(1))
	case "strncat":
		return appended(text(1, count(2)))
	case "sprintf", "vsprintf":
		return []touch{writing(0, plus(result, fixed(1))).afterwards()}
	case "snprintf", "vsnprintf":
		return []touch{writing(0, least(plus(result, fixed(1)), count(1))).afterwards()}
	case "fgets":
		return []touch{writing(0, ifFound(whole(0), fixed(0))).afterwards()}
	case "fread":
		return []touch{writing(0, times(result, count(1))).afterwards()}
	case "fwrite":
		return []touch{reading(0, times(result, count(1))).afterwards()}
	case "read", "pread", "pread64":
		return []touch{writing(1, result).afterwards()}
	case "write", "pwrite", "pwrite64":
		return []touch{reading(1, result).afterwards()}
	case "__atomic_load":
		return []touch{{arg: 1, kind: atomic, size: count(0)}}
	case "__atomic_store", "__atomic_exchange", "__atomic_compare_exchange":
		return []touch{{arg: 1, kind: atomic | writes, size: count(0)}}
	case "qsort", "qsort_r":
		return []touch{writing(0, times(count(1), count(2)))}
	}
	return nil
}

// firstBytes stands in for any other function of the library: it touches at least the first byte of each argument.
func firstBytes(row libc.Func, call *ssa.Instr) (list []touch) {
	if row.Heap != 0 || strings.HasPrefix(row.Name, "pthread_") || row.Has(libc.Unlisted) {
		return nil
	}
	for i, p := range row.Params {
		switch p {
		case libc.Read:
			list = append(list, reading(i, fixed(1)))
		case libc.Written, libc.Updated, libc.End:
			list = append(list, writing(i, fixed(1)))
		case libc.Scanned:
			for i++; i < len(call.CallArgs()); i++ {
				list = append(list, writing(i, fixed(1)))
			}
		}
	}
	return list
}

var conversion = lazy.Regexp(`%[^a-zA-Z%]*[hljztLq]*[a-zA-Z%]`)

// printedStrings reads what a constant format prints with %s, as far as the arguments come in order.
func printedStrings(row libc.Func, call *ssa.Instr) (list []touch) {
	arg := row.Param(libc.Printed)
	if arg < 0 {
		return nil
	}
	format, _ := call.Arg(arg).(*ssa.Global)
	if format == nil || format.Kind != ssa.Constant {
		return nil
	}
	literal, _ := format.Init.(ssa.Literal)
	for _, spec := range conversion().FindAllString(literal.Text, -1) {
		if strings.Contains(spec, "$") {
			break
		} else if strings.HasSuffix(spec, "%") || strings.HasSuffix(spec, "m") {
			continue
		}
		if arg += 1 + strings.Count(spec, "*"); strings.HasSuffix(spec, "s") && !strings.ContainsAny(spec, ".l") {
			list = append(list, reading(arg, whole(arg)))
		}
	}
	return list
}

// fortified matches the versions that _FORTIFY_SOURCE calls, where they start with the same arguments.
var fortified = lazy.Regexp(`^__((?:mem|st[rp]|v?sn?printf|explicit_bzero|p?read|fgets)\w*)_chk$`)

func (c *checker) markTouches(call *ssa.Instr) {
	name, row := fortified().ReplaceAllString(libraryName(call), "$1"), libc.Declared(call.CalledFunc())
	if name == "" || c.f.Attrs.Has("disable_sanitizer_instrumentation") {
		return
	}
	touches := touchesOf(name)
	if members := objectTouches(call); members != nil {
		name, touches = srcname.Demangled(name), members
	} else if touches == nil {
		name, touches = row.Name, firstBytes(row, call)
	}
	for _, t := range slices.Concat(touches, printedStrings(row, call)) {
		if !isPointerArg(call, t.arg) || !mayRace(call.Arg(t.arg), nil) {
			continue
		}
		at := call
		if t.returned {
			at = after(call)
		}
		b, rest := code.CutBefore(at)
		b.Loc = call.Loc
		w, a := code.At(b), &access{instr: call, address: call.Arg(t.arg), kind: t.kind, by: name}
		if a.size = t.size(w, call); t.offset != nil {
			a.address = w.Offset(a.address, t.offset(w, call))
		}
		c.checkRange(b, a)
		b.Br(rest)
	}
}
