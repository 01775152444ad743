package main

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

// matrixProduct returns a program that squares the n by n matrix a[i][j] = i + 2j, and prints the
// sum of the result. Nothing in it mentions threads.
func matrixProduct(n int64) *ir.Module {
	m := ir.NewModule()
	matrix := types.NewArray(uint64(n), types.NewArray(uint64(n), types.I64))
	a := m.NewGlobalDef("a", constant.NewZeroInitializer(matrix))
	square := m.NewGlobalDef("square", constant.NewZeroInitializer(matrix))
	format := m.NewGlobalDef("format", constant.NewCharArrayFromString("%ld\n\x00"))
	printf := m.NewFunc("printf", types.I32, ir.NewParam("", types.I8Ptr))
	printf.Sig.Variadic = true

	g := generator{m.NewFunc("main", types.I32).NewBlock("")}
	at := func(base, i, j value.Value) value.Value { return g.NewGetElementPtr(matrix, base, integer(0), i, j) }
	load := func(address value.Value) value.Value { return g.NewLoad(types.I64, address) }
	addTo := func(address, x value.Value) { g.NewStore(g.NewAdd(load(address), x), address) }
	eachElement := func(body func(i, j value.Value)) {
		g.loop(n, func(i value.Value) { g.loop(n, func(j value.Value) { body(i, j) }) })
	}

	sum := g.NewAlloca(types.I64)
	g.NewStore(integer(0), sum)
	eachElement(func(i, j value.Value) { g.NewStore(g.NewAdd(i, g.NewMul(j, integer(2))), at(a, i, j)) })
	eachElement(func(i, j value.Value) {
		g.loop(n, func(k value.Value) { addTo(at(square, i, j), g.NewMul(load(at(a, i, k)), load(at(a, k, j)))) })
	})
	eachElement(func(i, j value.Value) { addTo(sum, load(at(square, i, j))) })
	g.NewCall(printf, g.NewBitCast(format, types.I8Ptr), load(sum))
	g.NewRet(constant.NewInt(types.I32, 0))
	return m
}

func integer(n int64) *constant.Int { return constant.NewInt(types.I64, n) }

// A generator appends to the block that it has got to.
type generator struct{ *ir.Block }

// loop runs body for each index from 0 up to n.
func (g *generator) loop(n int64, body func(index value.Value)) {
	header, inside, exit := g.Parent.NewBlock(""), g.Parent.NewBlock(""), g.Parent.NewBlock("")
	g.NewBr(header)
	index := header.NewPhi(ir.NewIncoming(integer(0), g.Block))
	header.NewCondBr(header.NewICmp(enum.IPredSLT, index, integer(n)), inside, exit)

	g.Block = inside
	body(index)
	index.Incs = append(index.Incs, ir.NewIncoming(g.NewAdd(index, integer(1)), g.Block))
	g.NewBr(header)
	g.Block = exit
}
