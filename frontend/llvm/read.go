// Package llvm reads LLVM IR in text form, as clang 16 and later write it, and with Tapir's
// fork-join terminators. The typed-pointer IR of LLVM 5 to 14 is upgraded as it is read.
//
// The text is read twice. A survey of the top level finds the types, the attribute groups and the
// symbols, which may all be used before they are defined. Recursive descent then reads the rest.
package llvm

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/limit"
	"github.com/weft-compiler/weft/ssa"
)

// Read parses and verifies a module. An error reads "name:line:col: error: ...". A module that is
// far larger or deeper than any real one is an error too; see docs/limits.md.
func Read(name string, src []byte) (*ssa.Module, error) {
	if err := limit.Size("IR", len(src), limit.FileSize); err != nil {
		return nil, fmt.Errorf("%s:1:1: error: %w", name, err)
	}
	p := newParser(strings.TrimPrefix(string(src), "\uFEFF"))
	fault := p.parse()
	if fault == nil {
		fault = p.verify()
	}
	if fault != nil {
		before := p.src[:fault.pos]
		line, col := 1+strings.Count(before, "\n"), fault.pos-strings.LastIndexByte(before, '\n')
		return nil, fmt.Errorf("%s:%d:%d: error: %w", name, line, col, fault.err)
	}
	return p.module, nil
}

// A fault is an error at an offset in the source. The parser panics with it, and parse recovers.
type fault struct {
	pos int
	err error
}

func failAt(pos int, format string, args ...any) { panic(&fault{pos, fmt.Errorf(format, args...)}) }

func (p *parser) parse() (f *fault) {
	defer func() {
		if r := recover(); r != nil {
			var ok bool
			if f, ok = r.(*fault); !ok {
				panic(r)
			}
		}
	}()
	p.requireText()
	p.survey()
	for p.seek(0); p.tok.kind != endOfFile; {
		p.topLevel()
	}
	p.requireDefinitions()
	p.limitChains()
	p.limitNests()
	if p.legacy {
		p.upgrade()
	}
	return nil
}

// requireText also keeps the bytes that mark the holes of templates out of them.
func (p *parser) requireText() {
	if strings.HasPrefix(p.src, "BC\xC0\xDE") {
		failAt(0, "this is LLVM bitcode; turn it into text with clang -S -emit-llvm")
	}
	for _, hole := range []string{ssa.ValueHole, ssa.BlockHole} {
		if i := strings.Index(p.src, hole); i >= 0 {
			failAt(i, "the file holds a control character, so it is not LLVM IR in text form")
		}
	}
}

// requireDefinitions checks what may be defined after its use. The survey may also have taken for the
// definition of a symbol what lay in text that is kept unread.
func (p *parser) requireDefinitions() {
	var symbols, nodes, blocks []token
	for _, s := range p.symbols {
		if !s.read {
			symbols = append(symbols, p.tokenAt(s.pos))
		}
	}
	for _, page := range p.nodes {
		for i := range page {
			if n := &page[i]; n.mentioned && !n.defined {
				nodes = append(nodes, p.tokenAt(n.mention))
			}
		}
	}
	for _, named := range p.blocks {
		for _, b := range named {
			if !b.defined {
				blocks = append(blocks, b.mention)
			}
		}
	}
	failAtFirst(symbols, "%s cannot be defined here")
	failAtFirst(nodes, "%s is not defined")
	failAtFirst(blocks, "block %s is not defined")
}

// failAtFirst fails at the earliest of the tokens, if there are any.
func failAtFirst(tokens []token, format string) {
	if len(tokens) > 0 {
		first := slices.MinFunc(tokens, func(a, b token) int { return a.pos - b.pos })
		failAt(first.pos, format, first.text)
	}
}

func (p *parser) verify() *fault {
	err := p.module.Verify()
	if errors.Is(err, ssa.ErrSharedBlock) {
		p.unshare()
		err = p.module.Verify()
	}
	if err == nil {
		return nil
	}
	f := &fault{err: err}
	if broken, ok := errors.AsType[*ssa.VerifyError](err); ok {
		f.pos = p.locate(broken)
	}
	return f
}

func (p *parser) locate(broken *ssa.VerifyError) int {
	if broken.Instr != nil {
		return p.position(broken.Func, broken.Instr)
	}
	first := len(p.src)
	for _, s := range p.symbols {
		if s.value == ssa.Value(broken.Func) || s.value == ssa.Value(broken.Global) {
			first = min(first, s.pos)
		}
	}
	return first
}

// position returns the offset of an instruction, or of its function if the reader made it up.
func (p *parser) position(f *ssa.Func, in *ssa.Instr) int {
	if known := p.positions[f]; in.ID() < len(known) && known[in.ID()] != 0 {
		return known[in.ID()]
	}
	return p.locate(&ssa.VerifyError{Func: f})
}
