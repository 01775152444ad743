package openmp

// This file judges the copies, once clean-up and inlining have made values of their variables.

import (
	"cmp"
	"slices"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/scalar"
)

type finisher struct {
	*transform.Context
	mode
	*team
	module *ssa.Module
}

func originalOf(f *ssa.Func) *ssa.Func {
	original, _ := f.Module().Lookup(f.Attrs.Value(ssa.RaisedAttr)).(*ssa.Func)
	return cmp.Or(original, f)
}

func (x *finisher) finish() {
	copies := map[*ssa.Func]*ssa.Func{}
	for _, f := range seq.Keep(x.module.Funcs(), isCopy) {
		copies[originalOf(f)] = f
		x.prepare(f)
	}
	regions := seq.Keep(regionsOf(x.module), func(r *region) bool { return copies[r.body] != nil })
	plans, refused := map[*ssa.Func]*plan{}, map[*ssa.Func]error{}
	regions = slices.DeleteFunc(regions, func(r *region) bool {
		err := x.checkForks(r)
		for _, f := range copiesUnder(copies[r.body]) {
			if _, judged := refused[f]; !judged {
				plans[f], refused[f] = x.judge(f, f == copies[r.body])
			}
			err = cmp.Or(err, refused[f])
		}
		if err = cmp.Or(err, x.checkGain(copiesUnder(copies[r.body]), plans)); err != nil {
			r.stays(x.Context, err)
		}
		return err != nil
	})
	roots := seq.Map(regions, func(r *region) *ssa.Func { return copies[r.body] })
	for _, f := range copiesUnder(roots...) {
		plans[f].rewrite()
	}
	for _, r := range regions {
		x.describeCaptures(r, copies[r.body])
	}
	for _, r := range regions {
		x.enter(r, copies[r.body])
	}
	dropCopies(x.module, roots)
	x.module.RemoveFuncs(func(f *ssa.Func) bool { return f.Name == once })
	for _, f := range seq.Keep(x.module.Funcs(), isCopy) {
		f.Attrs, f.Linkage, f.Visibility = f.Attrs.Without(ssa.RaisedAttr), "internal", ""
		x.Improved(f)
	}
}

func (x *finisher) prepare(f *ssa.Func) {
	scalar.Loops.Func(x.Context, f)
	for _, header := range worksharingHeaders(f) {
		ownFailures(header)
	}
}

func (x *finisher) checkGain(family []*ssa.Func, plans map[*ssa.Func]*plan) error {
	if !slices.ContainsFunc(family, func(f *ssa.Func) bool { return task.Spawns(f) || plans[f] != nil && len(plans[f].loops) > 0 }) {
		return finding.New("it has no loop or task to share")
	}
	return nil
}

// checkRounding refuses a function whose bits depend on what LLVM sees, as that differs between it and its copy.
func checkRounding(f *ssa.Func) error {
	helpers := func(f *ssa.Func) []*ssa.Func {
		return seq.Keep(functionsIn(f), func(named *ssa.Func) bool { return isHelper(named) || isTaskEntry(named) })
	}
	for _, body := range append(flood.From(helpers, originalOf(f)), f) {
		if in := seq.Find(body.Instrs(), (*ssa.Instr).IsFoldable); in != nil {
			return foldable(in)
		}
	}
	return nil
}
