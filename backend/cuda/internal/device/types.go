package device

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/weft-compiler/weft/ssa"
)

var deviceLayout = sync.OnceValue(func() *ssa.Layout {
	layout, _ := ssa.ParseLayout("e-i64:64-i128:128-v16:16-v32:32-n16:32:64")
	return layout
})

// typeObstacle says why the device cannot hold a value of type t.
func typeObstacle(t *ssa.Type) error {
	switch {
	case t == ssa.X86F80, t == ssa.PPCF128:
		return errors.New("computes with long double")
	case t == ssa.F128:
		return errors.New("computes with 128-bit floating point")
	case t == ssa.Half, t == ssa.BFloat:
		return errors.New("computes with 16-bit floating point")
	case t.IsInt() && t.Bits > 128:
		return fmt.Errorf("computes with %d-bit integers", t.Bits)
	case t.IsPtr() && !slices.Contains([]int{0, GlobalSpace, SharedSpace}, t.AddrSpace):
		return fmt.Errorf("uses address space %d", t.AddrSpace)
	case t.Scalable, t.Kind == ssa.OtherKind && t != ssa.Token && t != ssa.MetadataType:
		return fmt.Errorf("computes with the host's type %s", t)
	case t.Elem != nil:
		return typeObstacle(t.Elem)
	}
	for _, field := range t.Fields {
		if err := typeObstacle(field); err != nil {
			return err
		}
	}
	return nil
}

// sameLayout reports whether the host and the device agree on where each part of a t lies.
func sameLayout(host *ssa.Layout, t *ssa.Type) bool {
	device := deviceLayout()
	if !host.Sized(t) {
		return false
	}
	for i, field := range t.Fields {
		if host.FieldOffset(t, i) != device.FieldOffset(t, i) || !sameLayout(host, field) {
			return false
		}
	}
	return host.Size(t) == device.Size(t) && (t.Elem == nil || sameLayout(host, t.Elem))
}

// valueTypes lists the types of an instruction's result and operands.
func valueTypes(in *ssa.Instr) []*ssa.Type {
	types := []*ssa.Type{in.Type()}
	for _, arg := range in.Args() {
		types = append(types, arg.Type())
	}
	return types
}

func isWideInt(t *ssa.Type) bool { return t.Scalar().IsInt() && t.Scalar().Bits > 64 }
func isFloat(t *ssa.Type) bool   { return t.Scalar().IsFloat() }
