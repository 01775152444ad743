package callgraph

import (
	"regexp"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/internal/pointer"
	"github.com/weft-compiler/weft/ssa"
)

// A libraryFunc is a function of the C or C++ library. Its params have a letter each:
//
//	x  a number
//	r  a pointer that is read; w, written; u, both
//	e  the place for a pointer into the first argument
//	s  a stream
//	p  a format as for printf; c, as for scanf
type libraryFunc struct {
	params  string
	effects Effects
	fresh   bool
}

var library = libraryTable()

func libraryTable() map[string]libraryFunc {
	table := map[string]libraryFunc{}
	// Each entry reads name:params.
	add := func(effects Effects, fresh bool, entries string, suffixes ...string) {
		for entry := range strings.FieldsSeq(entries) {
			name, params, _ := strings.Cut(entry, ":")
			for _, suffix := range append(suffixes, "") {
				table[name+suffix] = libraryFunc{params, effects, fresh}
			}
		}
	}
	errno := Effects{Errno: true}
	add(Effects{}, false, `fabs:x floor:x ceil:x trunc:x round:x rint:x nearbyint:x copysign:xx fmin:xx fmax:xx
		frexp:xw modf:xw nan:r`, "f", "l")
	add(errno, false, `acos:x asin:x atan:x atan2:xx cos:x sin:x tan:x acosh:x asinh:x atanh:x cosh:x sinh:x tanh:x
		exp:x exp2:x exp10:x expm1:x log:x log2:x log10:x log1p:x logb:x ilogb:x ldexp:xx scalbn:xx scalbln:xx
		cbrt:x sqrt:x hypot:xx pow:xx erf:x erfc:x tgamma:x lgamma:x fmod:xx remainder:xx remquo:xxw fdim:xx fma:xxx
		nextafter:xx lrint:x llrint:x lround:x llround:x sincos:xww j0:x j1:x jn:xx y0:x y1:x yn:xx
		cabs:xx carg:xx cexp:xx clog:xx csqrt:xx csin:xx ccos:xx cpow:xxxx`, "f", "l")
	add(Effects{}, false, `abs:x labs:x llabs:x __muldc3:xxxx __mulsc3:xxxx __divdc3:xxxx __divsc3:xxxx
		strlen:r strnlen:rx strcmp:rr strncmp:rrx memcmp:rrx bcmp:rrx strspn:rr strcspn:rr
		strchr:rx strrchr:rx strstr:rr strpbrk:rr memchr:rxx
		memcpy:wrx memmove:wrx memset:wxx strcpy:wr strncpy:wrx strcat:ur strncat:urx rand_r:u`)
	add(errno, false, `atoi:r atol:r atoll:r atof:r strtod:re strtof:re strtol:rex strtoll:rex strtoul:rex strtoull:rex`)
	add(Effects{ThreadLocal: true}, false, `__errno_location: pthread_self:`)

	heap := Effects{Allocates: true, Errno: true}
	add(heap, true, `malloc:x calloc:xx realloc:ux aligned_alloc:xx memalign:xx valloc:x strdup:r strndup:rx`)
	add(heap, false, `posix_memalign:wxx`)
	add(Effects{Allocates: true, Errno: true, MayExit: true}, true, `_Znwm:x _Znam:x _ZnwmSt11align_val_t:xx _ZnamSt11align_val_t:xx`)
	add(Effects{Allocates: true}, false, `free:w _ZdlPv:w _ZdaPv:w _ZdlPvm:wx _ZdaPvm:wx`)

	add(Effects{Ordered: true, FloatEnv: true}, false, `fegetround: fesetround:x feclearexcept:x feraiseexcept:x
		fetestexcept:x fegetenv:w fesetenv:r feholdexcept:w feupdateenv:r fegetexceptflag:wx fesetexceptflag:rx`)
	add(Effects{Ordered: true}, false, `rand: srand:x random: srandom:x drand48: lrand48: srand48:x`)
	add(Effects{Ordered: true, Errno: true}, false, `clock: time:w gettimeofday:ww clock_gettime:xw omp_get_wtime:
		printf:p __printf_chk:xp puts:r putchar:x getchar: scanf:c perror:r
		fprintf:sp __fprintf_chk:sxp fputs:rs fputc:xs putc:xs fwrite:rxxs fflush:s
		fscanf:sc fgetc:s getc:s fgets:wxs fread:wxxs sprintf:wp snprintf:wxp sscanf:rc`)
	add(Effects{Ordered: true, MayExit: true, Other: Ref, Opaque: true}, false, `exit:x _Exit:x abort: __assert_fail:rrxr`)
	return table
}

// libraryCall summarises a direct call, if it is one of the library's.
func (g *Graph) libraryCall(in *ssa.Instr) (summary, bool) {
	f := in.CalledFunc()
	name := strings.TrimPrefix(strings.TrimPrefix(f.Name, "__isoc99_"), "__isoc23_")
	known, ok := library[name]
	if !ok || !known.fits(f.Sig) || !isBuiltin(in) || g.openStreams && known.isIO() {
		return summary{}, false
	}
	n := len(known.params)
	s := summary{Effects: known.effects, fresh: known.fresh, sharing: make([]sharing, n)}
	s.Args = make([]ModRef, n)
	for i, letter := range known.params {
		s.addParam(i, letter, in.Arg(i))
	}
	if n > 0 && in.Type().IsPtr() && !known.fresh && len(in.Uses()) > 0 {
		s.sharing[0] = kept // the result points into it
	}
	if strings.HasPrefix(name, "lgamma") {
		g.setsSigngam(&s)
	} else if memoryOf(in.Call.Attrs) == (memory{}) || in.Call.Attrs.Has("nounwind") && g.node(f).summary.Repeatable() {
		s.Errno = false
	}
	return s, true
}

func (l libraryFunc) fits(sig *ssa.Type) bool {
	if len(sig.Fields) != len(l.params) || sig.Variadic != strings.ContainsAny(l.params, "pc") {
		return false
	}
	for i, t := range sig.Fields {
		if t.IsPtr() == (l.params[i] == 'x') {
			return false
		}
	}
	return true
}

func (l libraryFunc) isIO() bool { return l.effects.Ordered && l.effects.Errno }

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

func (s *summary) addParam(i int, letter rune, arg ssa.Value) {
	switch letter {
	case 'r':
		s.Args[i] = Ref
	case 'w':
		s.Args[i] = Mod
	case 'u':
		s.Args[i] = readWrite
	case 'e':
		s.Args[i] = Mod
		if !pointer.IsNothing(arg) {
			s.sharing[0] = kept
		}
	case 's':
		if !isStandardStream(arg) { // it may lead to the program's memory, or to its code
			s.Args[i] = readWrite
			s.include(Effects{Other: readWrite, Opaque: true})
		}
	case 'p':
		s.Args[i], s.rest.access = Ref, Ref
		if mayConvert(arg, countConversion) {
			s.rest.access = readWrite
		}
		if mayConvert(arg, pointerConversion) {
			s.rest.sharing = kept
		}
	case 'c':
		s.Args[i], s.rest.access = Ref, Mod
	}
}

var (
	countConversion   = regexp.MustCompile(`%[-+ #0-9.*$'hljztLqZI]*n`)
	pointerConversion = regexp.MustCompile(`%[-+ #0-9.*$']*p`)
)

// mayConvert reports whether a format has the conversion, or is not known.
func mayConvert(format ssa.Value, conversion *regexp.Regexp) bool {
	g, ok := format.(*ssa.Global)
	if !ok || g.Kind != ssa.Constant || !g.IsLocal() {
		return true
	}
	text, ok := g.Init.(ssa.Literal)
	return !ok || conversion.MatchString(text.Text)
}

func isStandardStream(v ssa.Value) bool {
	load, ok := v.(*ssa.Instr)
	if !ok || load.Op != ssa.OpLoad {
		return false
	}
	g, ok := load.Address().(*ssa.Global)
	return ok && g.Init == nil && (g.Name == "stdin" || g.Name == "stdout" || g.Name == "stderr")
}

// exposesStreams reports whether the module looks into a FILE, as the inline putc_unlocked does, or
// makes one that leads back to the program.
func exposesStreams(m *ssa.Module) bool {
	return slices.ContainsFunc(m.Types, func(t *ssa.Type) bool { return t.String() == "%struct._IO_FILE" }) ||
		slices.ContainsFunc([]string{
			"__overflow", "__uflow", "fmemopen", "open_memstream", "fopencookie", "setbuf", "setvbuf",
			"register_printf_specifier", "register_printf_function",
		}, func(name string) bool { return m.Lookup(name) != nil })
}

// setsSigngam adds the global in which lgamma leaves a sign. Who reads it sees the last call's.
func (g *Graph) setsSigngam(s *summary) {
	if signgam, ok := g.module.Lookup("signgam").(*ssa.Global); ok {
		s.addGlobal(signgam, Mod)
	} else {
		s.Ordered = true
	}
}
