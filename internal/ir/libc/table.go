package libc

// An entry reads name:params, with a letter for each Param. A plus sign before it marks a name that
// ISO C 17 does not reserve. Errors are those of POSIX, less a few that Linux's manual rules out.

import (
	"maps"
	"slices"
	"strings"
)

type rows map[string]Func

var (
	table          = newTable()
	namesWithState = slices.DeleteFunc(slices.Sorted(maps.Keys(table)), func(name string) bool { return table[name].State == 0 })
)

func newTable() rows {
	t := rows{}
	t.addMath()
	t.addStrings()
	t.addHeap()
	t.addEnvironment()
	t.addStreams()
	t.addUnlisted()
	return t
}

func (t rows) add(row Func, entries string, suffixes ...string) {
	for entry := range strings.FieldsSeq(entries) {
		entry, row.extension = strings.CutPrefix(entry, "+")
		name, params, _ := strings.Cut(entry, ":")
		row.Params = []Param(params)
		for _, suffix := range append(suffixes, "") {
			row.Name = name + suffix
			t[row.Name] = row
		}
	}
}

func (t rows) addMath() {
	add := func(row Func, entries string) { t.add(row, entries, "f", "l") }
	add(Func{Accuracy: Exact}, `fabs:x floor:x ceil:x trunc:x round:x +roundeven:x rint:x nearbyint:x copysign:xx frexp:xw modf:xw
		logb:x fma:xxx lrint:x llrint:x lround:x llround:x`)
	add(Func{Accuracy: EitherZero}, `fmin:xx fmax:xx`)
	add(Func{Accuracy: Exact, Errors: EDOM}, `sqrt:x fmod:xx remainder:xx remquo:xxw ilogb:x`)
	add(Func{Accuracy: Exact, Errors: ERANGE}, `ldexp:xx scalbn:xx scalbln:xx fdim:xx nextafter:xx`)
	add(Func{Accuracy: Approximate, Errors: EDOM}, `sin:x cos:x +sincos:xww acos:x acosh:x`)
	add(Func{Accuracy: Approximate, Errors: ERANGE}, `exp:x exp2:x +exp10:x expm1:x sinh:x cosh:x tanh:x asinh:x atan:x atan2:xx
		cbrt:x hypot:xx erf:x erfc:x cabs:xx carg:xx`)
	add(Func{Accuracy: Approximate, Errors: EDOM | ERANGE}, `tan:x asin:x atanh:x log:x log2:x log10:x log1p:x pow:xx tgamma:x
		+j0:x +j1:x +jn:xx +y0:x +y1:x +yn:xx cexp:xx clog:xx csqrt:xx csin:xx ccos:xx cpow:xxxx`)
	add(Func{Accuracy: Approximate, Errors: ERANGE, State: Signgam}, `lgamma:x`)
	add(Func{}, `nan:r`)
	t.add(Func{Accuracy: Exact}, `abs:x labs:x llabs:x`)
	t.add(Func{Accuracy: Approximate}, `__muldc3:xxxx __mulsc3:xxxx __divdc3:xxxx __divsc3:xxxx`)
}

func (t rows) addStrings() {
	t.add(Func{}, `strlen:r strnlen:rx strcmp:rr strncmp:rrx memcmp:rrx +bcmp:rrx strspn:rr strcspn:rr +bzero:wx +rand_r:u`)
	t.add(Func{Result: IntoFirst}, `strchr:rx strrchr:rx strstr:rr strpbrk:rr memchr:rxx
		memcpy:wyx memmove:wyx mempcpy:wyx memset:wxx strcpy:wr +stpcpy:wr strncpy:wrx strcat:ur strncat:urx`)
	t.add(Func{State: Locale}, `strcasecmp:rr strncasecmp:rrx`)
	t.add(Func{State: Locale, Errors: ERANGE | EINVAL}, `atoi:r atol:r atoll:r atof:r strtod:re strtof:re strtold:re
		strtol:rex strtoll:rex strtoul:rex strtoull:rex`)
	// The versions that _FORTIFY_SOURCE calls abort if the destination is too small.
	t.add(Func{State: Unlisted, Result: IntoFirst}, `__memcpy_chk:wyxx __memmove_chk:wyxx __mempcpy_chk:wyxx __memset_chk:wxxx
		__strcpy_chk:wrx __stpcpy_chk:wrx __strncpy_chk:wrxx __strcat_chk:urx __strncat_chk:urxx __fgets_chk:wxxs`)
}

func (t rows) addHeap() {
	t.add(Func{Heap: Family | Allocates, Result: Fresh, Errors: ENOMEM}, `malloc:n calloc:nn +valloc:n +pvalloc:x`)
	t.add(Func{Heap: Family | Allocates, Result: Fresh, Errors: ENOMEM | EINVAL}, `aligned_alloc:xn memalign:xn`)
	t.add(Func{Heap: Family | Allocates, Errors: ENOMEM}, `+posix_memalign:bxn`)
	t.add(Func{Heap: Family | Allocates | Frees, Result: Fresh, Errors: ENOMEM}, `realloc:un +reallocarray:unn`)
	t.add(Func{Heap: Family | Frees}, `free:w`)
	t.add(Func{Heap: Family, State: Unlisted}, `+malloc_usable_size:r`)
	t.add(Func{Heap: Allocates, Result: Fresh, Errors: ENOMEM}, `strdup:r strndup:rx`)
	t.add(Func{Heap: Allocates, Result: Fresh, Errors: ENOMEM, State: Replaceable | Throws},
		`_Znwm:n _Znam:n _ZnwmSt11align_val_t:nx _ZnamSt11align_val_t:nx`)
	t.add(Func{Heap: Frees, State: Replaceable}, `_ZdlPv:w _ZdaPv:w _ZdlPvm:wx _ZdaPvm:wx
		_ZdlPvSt11align_val_t:wx _ZdaPvSt11align_val_t:wx _ZdlPvmSt11align_val_t:wxx _ZdaPvmSt11align_val_t:wxx`)
}

func (t rows) addEnvironment() {
	t.add(Func{State: Thread}, `__errno_location: +pthread_self:`)
	t.add(Func{State: FloatEnv}, `fegetround: feclearexcept:x feraiseexcept:x fesetexceptflag:rx`)
	t.add(Func{State: FloatEnv | SeesFlags}, `fetestexcept:x fegetexceptflag:wx fegetenv:w feholdexcept:w +feenableexcept:x`)
	t.add(Func{State: FloatEnv | SetsMode}, `fesetround:x fesetenv:r feupdateenv:r +fesetmode:r`)
	t.add(Func{State: SeesFlags | Unlisted}, `llvm.x86.sse.stmxcsr:w llvm.get.fpenv.i256: llvm.aarch64.get.fpsr:`)
	t.add(Func{State: SetsMode | Unlisted}, `llvm.x86.sse.ldmxcsr:r llvm.set.rounding:x llvm.aarch64.set.fpcr:x`)
	t.add(Func{State: Sequence}, `+drand48: +lrand48: +srand48:x`)
	// glibc's rand is its random, whose state initstate moves to an array of the program's.
	t.add(Func{State: Sequence | UserBuffer}, `rand: srand:x +random: +srandom:x`)
	t.add(Func{State: Exits}, `exit:x _Exit:x abort: __assert_fail:rrxr _ZSt9terminatev:`)
}

func (t rows) addStreams() {
	t.add(Func{State: IO | Clock, Errors: OtherErrors}, `clock: time:w timespec_get:wx +times:w +gettimeofday:ww +clock_gettime:xw
		+getrusage:xw +omp_get_wtime:`)
	t.add(Func{State: IO, Errors: OtherErrors}, `puts:r putchar:x getchar: fputs:rs fputc:xs putc:xs fwrite:oxxs fflush:s fgetc:s getc:s fread:ixxs`)
	t.add(Func{State: IO, Errors: OtherErrors, Result: IntoFirst}, `fgets:wxs`)
	t.add(Func{State: IO | Locale, Errors: OtherErrors}, `printf:p __printf_chk:xp fprintf:sp __fprintf_chk:sxp sprintf:wp snprintf:wxp
		perror:r scanf:c fscanf:sc sscanf:rc`)
}

func (t rows) addUnlisted() {
	add := func(row Func, entries string) {
		row.State, row.Errors = row.State|Unlisted, OtherErrors
		t.add(row, entries)
	}
	add(Func{}, `fopen:rr +fopen64:rr fclose:s feof:s ferror:s +fileno:s fseek:sxx ftell:s rewind:s ungetc:xs remove:r getenv:r
		__sprintf_chk:wxxp __snprintf_chk:wxxxp __fread_chk:ixxxs +stat:rw +fstat:xw +sysconf:x
		+madvise:uxx +mlock:rx +munlock:rx qsort:uxxk +pthread_create:wrtu
		+pthread_mutex_init:wr +pthread_mutex_lock:u +pthread_mutex_trylock:u +pthread_mutex_unlock:u +pthread_mutex_destroy:u
		+pthread_cond_init:wr +pthread_cond_signal:u +pthread_cond_broadcast:u +pthread_cond_destroy:u
		+pthread_barrier_init:wrx +pthread_barrier_wait:u +pthread_barrier_destroy:u`)
	add(Func{Result: IntoSecond}, `bsearch:rrxxk`)
	add(Func{State: Forks}, `+fork: +daemon:xx`)
}
