package heapsra

// This file tells the user what became of each array, and why.

import (
	"fmt"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// An obstacle is why an array stays as it is.
type obstacle struct {
	at     *ssa.Instr // the cause, or nil if it is the array as a whole
	reason string
	advice string
	// partner is the other side of a long copy, which is no obstacle if both are split alike.
	partner ssa.Value
}

// because returns an obstacle. Its reason is followed by the line of at.
func because(at *ssa.Instr, format string, args ...any) *obstacle {
	return &obstacle{at: at, reason: fmt.Sprintf(format, args...)}
}

func (o *obstacle) advise(advice string) *obstacle {
	o.advice = advice
	return o
}

func (o *obstacle) report(c *transform.Context, f *family) {
	at, line := f.sites[0], finding.Phrase{}
	if o.at != nil && o.at.Loc.Int("line") != 0 {
		at, line = o.at, finding.Line(o.at, "this is what keeps it whole")
	}
	c.Missed(at.Block().Func(), srcname.InOwnFile(at.Loc), "%v", f.verdict(finding.Unsplit, " not split: ", o.reason, line).Advise(o.advice))
}

// verdict is a finding about each allocation of the family.
func (f *family) verdict(outcome finding.Outcome, parts ...any) *finding.Finding {
	found := finding.Of(finding.Array, outcome, append([]any{f.name()}, parts...)...)
	for _, site := range f.sites {
		loc := outsideAllocators(locationOf(site))
		at := finding.SiteOf(site.Block().Func(), loc)
		if len(f.sites) > 1 {
			at.Name = srcname.At(site, &ssa.Instr{Loc: loc}, "")
		}
		found.Sites = append(found.Sites, at)
	}
	return found
}

// locationOf leads from an operator new in a container's header to the line that makes the container.
func locationOf(site *ssa.Instr) *ssa.Node {
	if heapCallOf(site) == operatorNew {
		return srcname.InOwnFile(site.Loc)
	}
	return site.Loc
}

// isInContainer reports whether an allocation is likely to be in the part of a container that was not inlined.
// A remark there would speak of a library's header.
func isInContainer(site *ssa.Instr) bool {
	return heapCallOf(site) == operatorNew && site.Block().Func().IsInline()
}

// outsideAllocators leads from an inlined function that returns a void pointer to its call.
func outsideAllocators(loc *ssa.Node) *ssa.Node {
	result, _ := srcname.Function(loc).Node("type").Node("types").At(0).(*ssa.Node)
	if call := loc.Node("inlinedAt"); call != nil && result != nil && result.Kind == "DIDerivedType" && result.Node("baseType") == nil {
		return outsideAllocators(call)
	}
	return loc
}

// name returns what the source calls the array: the first variable that holds it.
func (f *family) name() string {
	for _, m := range f.members {
		if g, ok := m.variable.Variable.(*ssa.Global); ok && !f.Symbols.Held[g] {
			return srcname.Of(g, "")
		}
	}
	for _, m := range f.members {
		for _, holder := range []ssa.Value{m.value, m.variable.Variable} {
			if name := srcname.Of(holder, ""); name != "" {
				return name
			}
		}
	}
	return "an array"
}

// looksLikeStructs tells the families that are worth a remark from strings, matrices and single objects.
func (f *family) looksLikeStructs() bool {
	indexed, _ := f.structs()
	return len(indexed) > 0
}
