package pointsto

import (
	"regexp"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/ssa"
)

// An invocation is a direct call of a declared function, or all the calls through its address.
type invocation struct {
	callee *ssa.Func
	site   ssa.Value
	arg    func(int) node
	result node
}

// A model adds the flows of an invocation. No function that has one frees what it is given, or
// keeps it, but for the malloc family and the functions that call back.
type model func(f *Flow, c invocation)

var (
	allocators   = strings.Fields("malloc calloc aligned_alloc memalign valloc pvalloc posix_memalign")
	reallocators = strings.Fields("realloc reallocarray")
	// Deallocators are the rest of the malloc family.
	Deallocators = strings.Fields("free malloc_usable_size")
)

// Allocator reports whether the function of that name is one of the malloc family that return memory.
func Allocator(name string) bool { return slices.Contains(allocators, name) || Reallocator(name) }

// Reallocator reports whether it is an Allocator that also takes memory.
func Reallocator(name string) bool { return slices.Contains(reallocators, name) }

var models = libraryModels()

func libraryModels() map[string]model {
	table := map[string]model{}
	add := func(m model, names ...string) {
		for name := range strings.FieldsSeq(strings.Join(names, " ")) {
			table[name] = m
		}
	}
	add((*Flow).allocates, slices.Concat(allocators, reallocators)...)
	add((*Flow).borrows, Deallocators...)
	add((*Flow).borrows, `printf fprintf dprintf sprintf snprintf puts fputs putc fputc getc fgetc ungetc perror fflush
		fopen fclose feof ferror fileno fseek ftell rewind remove open open64 fopen64 stat fstat getenv assert_fail
		strlen strnlen strcmp strncmp strcasecmp strncasecmp strspn strcspn memcmp bcmp bzero atoi atol atoll atof
		labs llabs rand_r random srand48 lrand48 lround llround lrint llrint frexp frexpf modf modff sincos sincosf remquo
		time clock gettimeofday clock_gettime getrusage nanosleep sysconf madvise mlock munlock pthread_self
		pthread_mutex_init pthread_mutex_lock pthread_mutex_trylock pthread_mutex_unlock pthread_mutex_destroy
		pthread_cond_init pthread_cond_wait pthread_cond_signal pthread_cond_broadcast pthread_cond_destroy
		pthread_barrier_init pthread_barrier_wait pthread_barrier_destroy
		_ZdlPv _ZdaPv _ZdlPvm _ZdaPvm weft_rt_release weft_rt_apart
		llvm.lifetime llvm.memset llvm.assume llvm.prefetch llvm.objectsize llvm.is llvm.invariant llvm.stackrestore`)
	add((*Flow).allocatesElsewhere, "strdup strndup _Znwm _Znam weft_rt_scratch")
	add((*Flow).returnsFirst, "memset strcpy stpcpy strncpy strcat strncat strchr strrchr strstr strpbrk memchr fgets")
	add((*Flow).masked, "llvm.masked")
	add((*Flow).copies, "memcpy memmove mempcpy llvm.memcpy llvm.memmove")
	add(func(f *Flow, c invocation) { f.flow(c.arg(0), f.contents(c.arg(1))) }, "strtod strtof strtold strtol strtoll strtoul strtoull")
	// Bytes that leave may be addresses, and so may bytes that arrive.
	add(func(f *Flow, c invocation) { f.flow(f.contents(c.arg(0)), outside) }, "fwrite")
	add(func(f *Flow, c invocation) { f.flow(f.contents(c.arg(1)), outside) }, "write pwrite")
	add(func(f *Flow, c invocation) { f.flow(outside, f.contents(c.arg(0))) }, "fread")
	add(func(f *Flow, c invocation) { f.flow(outside, f.contents(c.arg(1))) }, "read pread")
	add(func(f *Flow, c invocation) { f.callsBack(c.arg(3), c.arg(0), c.arg(0)) }, "qsort")
	add(func(f *Flow, c invocation) {
		f.callsBack(c.arg(4), c.arg(0), c.arg(1))
		f.flow(c.arg(1), c.result)
	}, "bsearch")
	add(func(f *Flow, c invocation) {
		f.callsBack(c.arg(2), c.arg(3))
		f.flow(f.slot(c.arg(2), resultSlot), outside)
	}, "pthread_create")
	return table
}

// alias matches the names that glibc's headers put in place of the standard ones, and an intrinsic's
// suffixes. Those that _FORTIFY_SOURCE gives a size in the middle of their arguments keep it after
// every pointer that a model looks at.
var alias = regexp.MustCompile(`^(llvm\.\w+)\..*|^__isoc\d\d_(.*)|^__(.*)_chk$|^__(assert_fail)$`)

// library adds the flows of an invocation, and reports whether they are known.
func (f *Flow) library(c invocation) bool {
	name := alias.ReplaceAllString(c.callee.Name, "$1$2$3$4")
	call, _ := c.site.(*ssa.Instr)
	switch {
	case models[name] != nil:
		models[name](f, c)
	case call == nil:
		return false
	case c.callee.IsIntrinsic() && c.callee.Attrs.Value("memory") == "none", name == "llvm.threadlocal":
		f.flowAll(call.CallArgs(), c.result)
		if call.Type().IsPtr() && (len(call.CallArgs()) == 0 || !call.Arg(0).Type().IsPtr()) { // such as the address of the frame
			f.flow(outside, c.result)
		}
	default:
		return name == "scanf" && scansNoPointer(call, 0) || (name == "fscanf" || name == "sscanf") && scansNoPointer(call, 1)
	}
	return true
}

var pointerConversion = regexp.MustCompile(`%[0-9$*'hljztLq]*[pma]`)

func scansNoPointer(call *ssa.Instr, format int) bool {
	if format >= len(call.CallArgs()) {
		return false
	}
	g, ok := call.Arg(format).(*ssa.Global)
	if !ok || g.Kind != ssa.Constant || !g.IsLocal() {
		return false
	}
	text, ok := g.Init.(ssa.Literal)
	return ok && !pointerConversion.MatchString(text.Text)
}

func (f *Flow) allocates(c invocation) {
	object := f.add()
	f.objects[c.site], f.sites = object, append(f.sites, c.site)
	if c.callee.Name == "posix_memalign" {
		f.flow(object, f.contents(c.arg(0)))
		return
	}
	f.flow(object, c.result)
	if Reallocator(c.callee.Name) {
		f.flow(c.arg(0), c.result)
	}
}

func (f *Flow) allocatesElsewhere(c invocation) { f.foreign = append(f.foreign, c.result) }

func (f *Flow) borrows(c invocation) {
	if c.callee.Sig.Elem.IsPtr() {
		f.flow(outside, c.result)
	}
}

func (f *Flow) returnsFirst(c invocation) { f.flow(c.arg(0), c.result) }

func (f *Flow) copies(c invocation) {
	f.flow(f.contents(c.arg(1)), f.contents(c.arg(0)))
	f.returnsFirst(c)
}

// masked is for the loads and stores of some lanes of a vector. Those that give a value take the address
// first, and the value of the other lanes last.
func (f *Flow) masked(c invocation) {
	sig := c.callee.Sig
	switch {
	case sig.Elem == ssa.Void && f.holdsAddress(sig.Fields[0].Scalar()):
		f.flow(c.arg(0), f.contents(c.arg(1)))
	case f.holdsAddress(sig.Elem.Scalar()):
		f.flow(f.contents(c.arg(0)), c.result)
		f.flow(c.arg(len(sig.Fields)-1), c.result)
	}
}

func (f *Flow) callsBack(function node, args ...node) {
	for i, arg := range args {
		f.flow(arg, f.slot(function, firstParamSlot+i))
	}
}
