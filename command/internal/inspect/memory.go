package inspect

import (
	"fmt"
	"iter"
	"strings"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

func printAliasSets(r report) {
	aa := alias.Of(r.Func, r.Calls)
	for _, l := range loops.Of(r.Func).Roots {
		r.aliasSets(r.loop(l), aa, l.Instrs())
	}
	r.aliasSets("the whole function", aa, r.Instrs())
}

func (r report) aliasSets(heading string, aa *alias.Analysis, instrs iter.Seq[*ssa.Instr]) {
	sets := alias.NewSets(aa)
	for in := range instrs {
		sets.Add(in)
	}
	if len(sets.All()) == 0 {
		return
	}
	r.under(heading, func() {
		if sets.Saturated() {
			r.line("too many accesses to tell apart")
		}
		for i, set := range sets.All() {
			r.section(fmt.Sprintf("set %d %s", i+1, verbs[set.Access]), seq.Map(set.Instrs, func(in *ssa.Instr) string {
				if origin := strings.TrimSpace(srcname.At(in.Address(), in, "") + onLine(in.Loc)); origin != "" {
					return r.text(in) + "  ; " + origin
				}
				return r.text(in)
			}))
		}
	})
}

func printDependences(r report) {
	aa := alias.Of(r.Func, r.Calls)
	r.eachLoop(loops.Of(r.Func).Roots, func(l *loops.Loop) {
		found, err := depend.Deferring(l, aa, r.Reassociate)
		switch {
		case err != nil:
			r.line("not independent: %v", err)
			return
		case len(found.Deferred.Phis) > 0:
			r.line("independent but for %s: %v", list(found.Deferred.Phis, r.variable), found.Deferred.Reason)
		default:
			r.line("independent")
		}
		r.field("inductions", list(found.Inductions, func(i depend.Induction) string { return r.variable(i.Phi) }))
		r.field("accumulators", list(found.Accumulators, func(a depend.Accumulator) string {
			return r.variable(a.Phi) + " " + folding(a.Operator, "overwritten")
		}))
		r.field("private arrays", list(found.Copies, func(c *depend.Copy) string { return c.Name() + " " + folding(c.Operator, "as scratch space") }))
		r.field("private variables", list(seq.Keep(found.Locals, func(in *ssa.Instr) bool { return in.Op == ssa.OpAlloca }), r.variable))
		r.checks(found.Checks)
	})
}

// variable spells a value, and adds the source's name for it if that is another.
func (r report) variable(in *ssa.Instr) string {
	if name := strings.Trim(srcname.Of(in, ""), "'"); name != "" && "%"+name != r.value(in) {
		return fmt.Sprintf("%s (%s)", r.value(in), name)
	}
	return r.value(in)
}

func folding(o *depend.Operator, otherwise string) string {
	switch {
	case o == nil:
		return otherwise
	case o.Intrinsic != "":
		return "by " + o.Intrinsic
	}
	return fmt.Sprint("by ", o.Op)
}

func (r report) checks(c depend.Checks) {
	r.section("if, at run time", distinct(seq.Map(c.Clauses, func(clause depend.Clause) string {
		return strings.Join(distinct(seq.Map(clause, r.conditions)), ", or ")
	})))
	for _, check := range c.Others {
		if spans, ok := check.(*depend.Spans); ok {
			r.spans(*spans)
		} else {
			r.field("if", check.Condition())
		}
	}
}

func (r report) spans(spans []depend.Span) {
	r.section("if nothing written overlaps among", seq.Map(spans, func(s depend.Span) string {
		text := fmt.Sprintf("bytes %s after %s", r.interval(s.Range), r.atom(s.Base))
		if s.Stride != 0 {
			text = fmt.Sprintf("bytes %s after each pointer in bytes %s after %s", r.interval(s.Range), r.interval(s.Table), r.atom(s.Base))
		}
		if s.Written {
			text += ", written"
		}
		return text
	}))
}

func (r report) interval(bytes depend.Range) string {
	return fmt.Sprintf("[%s, %s)", r.poly(bytes.Lo), r.poly(bytes.Hi))
}

func distinct(words []string) (kept []string) {
	for _, word := range words {
		kept = seq.Add(kept, word)
	}
	return kept
}
