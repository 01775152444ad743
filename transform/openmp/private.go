package openmp

// This file finds a place for the private variables that are still in memory.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

// placeVariables gives each iteration its own copy of a variable that only its loop uses. Any other stays where
// it is, which is right if all threads would have the same in it.
func (p *plan) placeVariables() error {
	for _, v := range seq.Filter(p.f.Instrs(), func(in *ssa.Instr) bool { return in.Op == ssa.OpAlloca }) {
		if b := v.Block(); v.Meta.Get(partials) != nil || p.loopAt(b) != nil || p.singles[b] != nil || task.At(b).Parent != nil {
			continue
		}
		users := seq.Keep(v.Users(), func(in *ssa.Instr) bool { return in.LifetimeObject() == nil })
		allIn := func(inside func(*ssa.Block) bool) bool {
			return !slices.ContainsFunc(users, func(in *ssa.Instr) bool { return !inside(in.Block()) })
		}
		if len(users) == 0 || allIn(func(b *ssa.Block) bool { return p.singles[b] != nil && p.singles[b] == p.singles[users[0].Block()] }) {
			continue
		}
		var home *loop
		for _, l := range p.loops {
			if allIn(func(b *ssa.Block) bool { return l.own[b] }) {
				home = l
			}
		}
		if home != nil && len(v.Args()) == 0 && p.diesWithLoop(v, home) {
			home.variables = append(home.variables, v)
		} else if write := p.divergentWrite(v); write != nil {
			return finding.New("each thread keeps something in its own ", srcname.Of(v, "copy of a variable"), finding.Line(write, "used here"))
		}
	}
	return nil
}

// diesWithLoop reports whether a thread cannot find in a variable what it left there in an earlier run of the loop.
func (p *plan) diesWithLoop(v *ssa.Instr, l *loop) bool {
	around := l.Parent
	for around != nil && around.Property(worksharing) != nil {
		around = around.Parent
	}
	return around == nil || slices.ContainsFunc(v.Users(), func(in *ssa.Instr) bool {
		return in.Calls("llvm.lifetime.start") && around.Encloses(loops.Of(p.f).Innermost(in.Block()))
	})
}

// divergentWrite returns an instruction by which only some threads would change a variable, or nil.
func (p *plan) divergentWrite(v *ssa.Instr) *ssa.Instr {
	derives := func(in *ssa.Instr) bool { return in == v || ssa.Match(in, ssa.OpGEP, ssa.OpPhi, ssa.OpSelect) != nil }
	addresses := flood.From(func(in *ssa.Instr) []*ssa.Instr { return seq.Keep(in.Users(), derives) }, v)
	for _, use := range seq.Flat(addresses, (*ssa.Instr).Uses) {
		in := use.User
		replicated := p.loopAt(in.Block()) == nil && p.singles[in.Block()] == nil
		switch {
		case derives(in), in.Op == ssa.OpLoad, in.Op == ssa.OpICmp, in.LifetimeObject() != nil:
		case in.Op == ssa.OpStore && use.Index == 1 && replicated:
		case in.Call != nil && use.Index < len(in.CallArgs()) && !p.aa.Calls().Captures(in, use.Index) &&
			(replicated || p.aa.Effects(in).Args[use.Index]&callgraph.Mod == 0):
		default:
			return in
		}
	}
	return nil
}
