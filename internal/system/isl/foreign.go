package isl

import (
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

var symbols sync.Map // name → address

// symbol finds a name as isl itself would: in the program and its C library, and else in isl.
func symbol(name string) uintptr {
	if address, ok := symbols.Load(name); ok {
		return address.(uintptr)
	}
	address, err := purego.Dlsym(purego.RTLD_DEFAULT, name)
	if err != nil {
		lib, _ := library()
		if address, err = purego.Dlsym(lib.handle, name); err != nil {
			panic(err)
		}
	}
	symbols.Store(name, address)
	return address
}

// callC runs a C function.
func callC(name string, args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(symbol(name), args...)
	return result
}

// call runs the C function isl_<name>.
func call(name string, args ...uintptr) uintptr { return callC("isl_"+name, args...) }

// callInt is call for a function that returns an int, an enum or an isl_bool.
func callInt(name string, args ...uintptr) int { return int(int32(call(name, args...))) }

// pointer gives a type to an address in C's memory.
func pointer[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }

// cString returns a C string that lasts until pin is released.
func cString(pin *runtime.Pinner, text string) uintptr {
	bytes := append([]byte(text), 0)
	pin.Pin(&bytes[0])
	return uintptr(unsafe.Pointer(&bytes[0]))
}

// goString copies a C string.
func goString(address uintptr) string {
	if address == 0 {
		return ""
	}
	return string(unsafe.Slice(pointer[byte](address), callC("strlen", address)))
}

// takeString copies a C string, and frees it.
func takeString(address uintptr) string {
	defer callC("free", address)
	return goString(address)
}
