// Package isl binds the parts of the Integer Set Library that weft uses. It loads the library at
// run time, so building needs neither cgo nor headers.
//
// Ownership is handled here, once: every object belongs to its Ctx and lives until Close, and each
// call copies what isl would consume. After a failure, such as a spent budget, calls return empty
// objects and false, and Ctx.Err tells why; so callers check once, before they act on a result.
package isl

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

const soname = "libisl.so.23"

var library = sync.OnceValues(func() (uintptr, error) {
	return purego.Dlopen(soname, purego.RTLD_NOW|purego.RTLD_LOCAL)
})

// Available reports why isl cannot be used, or nil.
func Available() error {
	if _, err := library(); err != nil {
		return fmt.Errorf("cannot load %s: %w", soname, err)
	}
	return nil
}

var symbols sync.Map // name → address

// call runs the C function isl_<name>.
func call(name string, args ...uintptr) uintptr {
	address, ok := symbols.Load(name)
	if !ok {
		lib, _ := library()
		found, err := purego.Dlsym(lib, "isl_"+name)
		if err != nil {
			panic(err)
		}
		address, _ = symbols.LoadOrStore(name, found)
	}
	result, _, _ := purego.SyscallN(address.(uintptr), args...)
	return result
}

// callInt is call for a function that returns an int, an enum or an isl_bool.
func callInt(name string, args ...uintptr) int { return int(int32(call(name, args...))) }

// goString copies a C string.
func goString(address uintptr) string {
	start := *(**byte)(unsafe.Pointer(&address))
	if start == nil {
		return ""
	}
	n := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(start), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(start, n))
}

// ErrBudget is the failure of a Ctx that has done as many operations as it was allowed.
var ErrBudget = errors.New("isl has spent its budget")

// A Ctx owns isl objects. It is for one goroutine.
type Ctx struct {
	ptr   uintptr
	owned []object
	err   error
}

// An object is an isl_<class>.
type object struct {
	ctx   *Ctx
	class string
	ptr   uintptr
}

// NewCtx returns a context that fails after budget operations. isl must be Available.
func NewCtx(budget int) *Ctx {
	const onErrorContinue = 1
	c := &Ctx{ptr: call("ctx_alloc")}
	c.SetOption("on_error", onErrorContinue)
	c.Allow(budget)
	return c
}

// Allow starts a new budget.
func (c *Ctx) Allow(operations int) {
	call("ctx_reset_operations", c.ptr)
	call("ctx_set_max_operations", c.ptr, uintptr(operations))
}

// SetOption sets one of isl's integer options, such as "schedule_serialize_sccs".
func (c *Ctx) SetOption(name string, value int) { call("options_set_"+name, c.ptr, uintptr(value)) }

// Close frees the context and all its objects.
func (c *Ctx) Close() {
	for _, o := range c.owned {
		call(o.class+"_free", o.ptr)
	}
	call("ctx_free", c.ptr)
	c.owned = nil
}

// Err returns the first failure.
func (c *Ctx) Err() error { return c.err }

func (c *Ctx) fail() {
	const errorQuota = 6
	switch {
	case c.err != nil:
	case callInt("ctx_last_error", c.ptr) == errorQuota:
		c.err = ErrBudget
	default:
		c.err = errors.New("isl: " + goString(call("ctx_last_error_msg", c.ptr)))
	}
}

func (c *Ctx) failWith(err error) { c.err = cmp.Or(c.err, err) }

// make calls a function that returns a new object of a class.
func (c *Ctx) make(class, name string, args ...uintptr) object {
	if c.err != nil {
		return object{ctx: c, class: class}
	}
	o := object{c, class, call(name, args...)}
	if o.ptr == 0 {
		c.fail()
	} else {
		c.owned = append(c.owned, o)
	}
	return o
}

// parse reads an object in isl's notation.
func (c *Ctx) parse(class, text string) object {
	bytes := append([]byte(text), 0)
	var pin runtime.Pinner
	pin.Pin(&bytes[0])
	defer pin.Unpin()
	failed := c.err != nil
	o := c.make(class, class+"_read_from_str", c.ptr, uintptr(unsafe.Pointer(&bytes[0])))
	if o.ptr == 0 && !failed {
		// The parser reports a spent budget as a syntax error, so see whether anything still works.
		if probe := call("val_zero", c.ptr); probe != 0 {
			call("val_free", probe)
		} else {
			c.err = ErrBudget
		}
	}
	return o
}

// take returns a reference for isl to consume.
func (o object) take() uintptr {
	if o.ctx.err != nil {
		return 0
	}
	return call(o.class+"_copy", o.ptr)
}

// derive calls a method that consumes o and others, and returns an object of a class.
func (o object) derive(class, method string, others ...object) object {
	args := []uintptr{o.take()}
	for _, other := range others {
		args = append(args, other.take())
	}
	return o.ctx.make(class, o.class+"_"+method, args...)
}

// same is derive for a result of o's class.
func (o object) same(method string, others ...object) object {
	return o.derive(o.class, method, others...)
}

// get calls a method that leaves o alone and returns an object of a class.
func (o object) get(class, method string, args ...uintptr) object {
	return o.ctx.make(class, o.class+"_"+method, append([]uintptr{o.ptr}, args...)...)
}

// number calls a method that returns a count, an enum or a truth value, or fails with -1.
func (o object) number(method string, args ...uintptr) int {
	if o.ctx.err != nil {
		return 0
	}
	n := callInt(o.class+"_"+method, append([]uintptr{o.ptr}, args...)...)
	if n < 0 {
		o.ctx.fail()
	}
	return max(n, 0)
}

func (o object) holds(method string, args ...uintptr) bool { return o.number(method, args...) == 1 }

func (o object) String() string {
	if o.ctx.err != nil {
		return ""
	}
	text := call(o.class+"_to_str", o.ptr)
	defer freeString(text)
	return goString(text)
}

func freeString(text uintptr) {
	if free, err := purego.Dlsym(purego.RTLD_DEFAULT, "free"); err == nil {
		purego.SyscallN(free, text)
	}
}
