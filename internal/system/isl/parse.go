package isl

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"unsafe"
)

// isl's parser is not to be trusted to fail. It prints its complaints on C's stderr whatever the
// options say, may return an object all the same, and stops quietly at the end of what it understands.

// parse reads an object in isl's notation. Any complaint, and any text left over, is a failure.
func (c *Ctx) parse(class, text string) object {
	if c.err != nil {
		return object{ctx: c, class: class}
	}
	var pin runtime.Pinner
	defer pin.Unpin()
	var o object
	complaint := captureStderr(func() {
		stream := call("stream_new_str", c.ptr, cString(&pin, text))
		if stream == 0 {
			o = c.adopt(class, 0)
			return
		}
		defer call("stream_free", stream)
		if o = c.make(class, "stream_read_"+class, stream); c.err == nil && callInt("stream_is_empty", stream) != 1 {
			c.err = fmt.Errorf("isl: text is left over after a %s", class)
		}
	})
	switch {
	case complaint == "" && c.err == nil:
	case c.spent(): // the parser takes that for a syntax error
		c.err = ErrBudget
	case complaint != "":
		c.err = fmt.Errorf("isl: %s", strings.Join(strings.Fields(complaint), " "))
	}
	return o
}

// spent reports whether the budget allows no more operations.
func (c *Ctx) spent() bool {
	probe := call("val_zero", c.ptr)
	call("val_free", probe)
	return probe == 0
}

var stderrLock sync.Mutex

// captureStderr returns what C code prints during run. Go does not use C's stream, so it loses nothing.
func captureStderr(run func()) string {
	var pin runtime.Pinner
	defer pin.Unpin()
	buffer := new(struct{ text, size uintptr })
	pin.Pin(buffer)
	memory := callC("open_memstream", uintptr(unsafe.Pointer(&buffer.text)), uintptr(unsafe.Pointer(&buffer.size)))
	func() {
		stderrLock.Lock()
		defer stderrLock.Unlock()
		stderr := pointer[uintptr](symbol("stderr"))
		defer func(original uintptr) { *stderr = original }(*stderr)
		*stderr = memory
		run()
	}()
	callC("fclose", memory)
	return takeString(buffer.text)
}
