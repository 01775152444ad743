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
)

// ErrBudget is the failure of a Ctx that has done as many operations as it was allowed.
var ErrBudget = errors.New("isl has spent its budget")

// A Ctx owns isl objects. It is for one goroutine.
type Ctx struct {
	ptr    uintptr
	owned  []object
	err    error
	budget int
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
	c.budget = operations
	call("ctx_reset_operations", c.ptr)
	call("ctx_set_max_operations", c.ptr, uintptr(max(operations, 1))) // to isl, 0 is no limit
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

// check notes the failure of a call. isl may pass over one inside and return something all the same.
func (c *Ctx) check(succeeded bool) {
	const errorNone, errorQuota = 0, 6
	switch last := callInt("ctx_last_error", c.ptr); {
	case last == errorQuota:
		c.failWith(ErrBudget)
	case last != errorNone || !succeeded:
		c.failWith(errors.New("isl: " + cmp.Or(goString(call("ctx_last_error_msg", c.ptr)), "an operation failed")))
	}
}

func (c *Ctx) failWith(err error) { c.err = cmp.Or(c.err, err) }

// make calls a function that returns a new object of a class.
func (c *Ctx) make(class, name string, args ...uintptr) object {
	if c.err != nil {
		return object{ctx: c, class: class}
	}
	return c.adopt(class, call(name, args...))
}

func (c *Ctx) adopt(class string, ptr uintptr) object {
	o := object{c, class, ptr}
	if c.check(ptr != 0); ptr != 0 {
		c.owned = append(c.owned, o)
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
	if o.ctx.check(n >= 0); o.ctx.err != nil {
		return 0
	}
	return n
}

func (o object) holds(method string, args ...uintptr) bool { return o.number(method, args...) == 1 }

func (o object) String() string {
	if o.ctx.err != nil {
		return ""
	}
	text := call(o.class+"_to_str", o.ptr)
	o.ctx.check(text != 0)
	return takeString(text)
}

func (o object) elements(class string) []object {
	list := make([]object, o.number("size"))
	for i := range list {
		list[i] = o.get(class, "get_at", uintptr(i))
	}
	return list
}

// name calls a method that returns a string which o keeps.
func (o object) name(method string, args ...uintptr) string {
	if o.ctx.err != nil {
		return ""
	}
	return goString(call(o.class+"_"+method, append([]uintptr{o.ptr}, args...)...))
}
