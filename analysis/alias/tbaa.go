package alias

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// This file reads clang's struct-path type information. A scalar type is !{name, parent, 0}, and a
// struct !{name, member, offset, ...}, so that a parent reads as a member at offset 0. An access
// says which scalar it touches, at which offset of which outermost type. Two accesses can overlap
// only if the path of one, from its outermost type down, runs into the other's.

type access struct {
	outer, scalar *ssa.Node
	offset        int64
}

// maxTypeDepth stops at a cycle in made-up metadata.
const maxTypeDepth = 100

// accessOf fails on any format but the one that clang emits by default.
func accessOf(tag *ssa.Node) (access, bool) {
	outer, _ := tag.At(0).(*ssa.Node)
	scalar, _ := tag.At(1).(*ssa.Node)
	offset, ok := tag.IntAt(2)
	_, named := outer.At(0).(ssa.MDString)
	return access{outer, scalar, offset}, ok && named && scalar != nil
}

func (a *Analysis) typesDiffer(x, y *ssa.Node) bool {
	if x == nil || y == nil || x == y {
		return false
	}
	return seq.Memo(a.types, [2]*ssa.Node{x, y}, func() bool { return tagsDiffer(x, y) })
}

func tagsDiffer(xTag, yTag *ssa.Node) bool {
	x, xOK := accessOf(xTag)
	y, yOK := accessOf(yTag)
	if !xOK || !yOK {
		return false
	}
	common := commonAncestor(x.scalar, y.scalar)
	if common == nil { // different languages
		return false
	}
	for _, pair := range [][2]access{{x, y}, {y, x}} {
		if met, overlap := pair[0].meets(pair[1], common); met {
			return !overlap
		}
	}
	return true
}

// meets follows the path of x, and reports whether it comes to the outermost type of y.
func (x access) meets(y access, common *ssa.Node) (met, overlap bool) {
	if x.outer == x.scalar && x.scalar == common {
		return true, true
	}
	t, offset := x.outer, x.offset
	for range maxTypeDepth {
		if t == y.outer {
			return true, offset == y.offset || t == x.scalar || y.outer == y.scalar
		}
		if t, offset = member(t, offset); t == nil {
			return false, false
		}
	}
	return true, true
}

// member returns the last member of t that starts at or before offset, and the offset within it.
func member(t *ssa.Node, offset int64) (found *ssa.Node, rest int64) {
	for i := 1; i < len(t.Fields); i += 2 {
		if start, _ := t.IntAt(i + 1); start <= offset {
			found, _ = t.At(i).(*ssa.Node)
			rest = offset - start
		}
	}
	return found, rest
}

func commonAncestor(x, y *ssa.Node) *ssa.Node {
	above := ancestors(y)
	return seq.Find(slices.Values(ancestors(x)), func(t *ssa.Node) bool { return slices.Contains(above, t) })
}

func ancestors(t *ssa.Node) []*ssa.Node {
	var path []*ssa.Node
	for t != nil && len(path) < maxTypeDepth {
		path = append(path, t)
		t, _ = t.At(1).(*ssa.Node)
	}
	return path
}

// mayBeInt reports whether an access with this tag can touch an int that is no member of anything.
func mayBeInt(tag *ssa.Node) bool {
	x, ok := accessOf(tag)
	if !ok {
		return true
	}
	// Only the root and char, which aliases everything, lie above the other types.
	return len(ancestors(x.scalar)) <= 2 || x.outer == x.scalar && x.scalar.At(0) == ssa.MDString("int")
}

// sameStruct reports whether two tags that differ name members of one type of struct.
func sameStruct(xTag, yTag *ssa.Node) bool {
	x, _ := accessOf(xTag)
	y, _ := accessOf(yTag)
	within, _ := x.meets(y, nil)
	around, _ := y.meets(x, nil)
	return within || around
}

// keepsType reports whether a location with a tag lies in a variable whose type no store can change. In
// C that is any but a union or a pool of bytes. C++ can make a new object in the storage of any variable.
func (a *Analysis) keepsType(loc Location) bool {
	access, _ := accessOf(loc.Tag)
	path := ancestors(access.scalar)
	if path[len(path)-1].At(0) != ssa.MDString("Simple C/C++ TBAA") {
		return false
	}
	return a.all(loc.Ptr, func(o object) bool {
		if alloca := ssa.Match(o.value, ssa.OpAlloca); alloca != nil {
			return !isStorage(alloca.ElemType)
		}
		return o.kind == global && !isStorage(o.global.ValueType)
	})
}

// isStorage reports whether t has a part that is meant to hold values of several types.
func isStorage(t *ssa.Type) bool {
	return t == ssa.I8 || strings.HasPrefix(t.String(), "%union.") ||
		t.Elem != nil && isStorage(t.Elem) || slices.ContainsFunc(t.Fields, isStorage)
}
