package openmp

// For collapse, clang has one loop, and each iteration divides its number to find the program's counters. That hides
// all strides, so the nest is written out again.
//
//	for (k = 0; k < n*m; k++)                    for (i = 0; i < n; i++)
//	  i = k / m, j = k - k / m * m, body;   →      for (j = 0; j < m; j++) body;

import (
	"slices"

	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// levels is that arithmetic. It is empty for a loop that is not collapsed.
type levels struct {
	// sizes has, for each level but the last, the number of iterations of the body in one of its own.
	sizes []ssa.Value
	// quotients and remainders map each instruction that gives one to the number of divisions before it.
	quotients, remainders map[*ssa.Instr]int
}

// findLevels computes the sizes where the writer is. The program cannot name the counter, so whatever
// divides that directly is clang's.
func (n *nest) findLevels() *levels {
	l := &levels{quotients: map[*ssa.Instr]int{}, remainders: map[*ssa.Instr]int{}}
	var divisors []ssa.Value
	inBody := func(v ssa.Value) bool {
		in, ok := v.(*ssa.Instr)
		return ok && slices.Contains(n.body, in.Block())
	}
	for in := range n.test.Succs()[0].Instrs() {
		if isLoadOf(in, n.counter) {
			l.remainders[in] = 0
		}
		if in.Op != ssa.OpSDiv && in.Op != ssa.OpUDiv && in.Op != ssa.OpSub {
			continue
		}
		switch level, follows := l.remainders[ssa.Match(in.Arg(0), ssa.OpLoad, ssa.OpSub)]; {
		case !follows:
		case in.Op != ssa.OpSub:
			if l.quotients[in] = level; level == len(divisors) {
				divisors = append(divisors, in.Arg(1))
			}
		case l.isMultiple(in.Arg(1), level):
			l.remainders[in] = level + 1
		}
	}
	c := ssa.NewCloner()
	for _, divisor := range divisors {
		l.sizes = append(l.sizes, n.Resize(code.Recompute(n.Builder, c, divisor, inBody), ssa.I64, n.signed))
	}
	return l
}

func (l *levels) isMultiple(v ssa.Value, level int) bool {
	product := ssa.Match(v, ssa.OpMul)
	if product == nil {
		return false
	}
	own, ok := l.quotients[ssa.Match(product.Arg(0), ssa.OpSDiv, ssa.OpUDiv)]
	return ok && own == level
}

// replace gives a value to the instructions of some level.
func replace(instrs map[*ssa.Instr]int, level int, v ssa.Value) {
	for in, own := range instrs {
		if own == level {
			in.ReplaceUses(v)
		}
	}
}

// nested writes a worksharing loop for each level.
func (l *levels) nested(n *nest, count ssa.Value) {
	var counts []ssa.Value
	for _, size := range l.sizes {
		counts, count = append(counts, n.Binary(ssa.OpUDiv, ssa.Exact, count, size)), size
	}
	var write func(level int, number ssa.Value)
	write = func(level int, number ssa.Value) {
		if level < len(counts) {
			repeat(n.Writer, counts[level], n.loopID(worksharing), func(index ssa.Value) {
				replace(l.quotients, level, n.narrow(index))
				write(level+1, n.Add(number, n.Mul(index, l.sizes[level])))
			})
			return
		}
		repeat(n.Writer, count, n.loopID(worksharing), func(index ssa.Value) {
			if level > 0 {
				replace(l.remainders, level, n.narrow(index))
			}
			n.iteration(n.Add(number, index))
		})
	}
	write(0, code.I64(0))
}

// inRows writes plain loops for count iterations from the first. The innermost level has one of its own, and only
// the start of each of its rows divides.
func (l *levels) inRows(n *nest, first, count ssa.Value) {
	if len(l.sizes) == 0 {
		repeat(n.Writer, count, n.loopID(chunk), func(index ssa.Value) { n.iteration(n.Binary(ssa.OpAdd, ssa.NUW|ssa.NSW, first, index)) })
		return
	}
	length, end := l.sizes[len(l.sizes)-1], n.Add(first, count)
	rowOf := func(number ssa.Value) ssa.Value { return n.Binary(ssa.OpUDiv, 0, number, length) }
	firstRow := rowOf(first)
	rows := n.Add(n.Sub(rowOf(n.Sub(end, code.I64(1))), firstRow), code.I64(1))
	repeat(n.Writer, rows, n.loopID(chunk), func(row ssa.Value) {
		start := n.Mul(n.Add(firstRow, row), length)
		from, to := n.Max(n.Sub(first, start), code.I64(0)), n.Min(n.Sub(end, start), length)
		l.divideOnly(n.narrow(start))
		repeat(n.Writer, n.Sub(to, from), n.loopID(chunk), func(index ssa.Value) {
			column := n.Binary(ssa.OpAdd, ssa.NUW|ssa.NSW, from, index)
			replace(l.remainders, len(l.sizes), n.narrow(column))
			n.iteration(n.Add(start, column))
		})
	})
}

// divideOnly has the quotients computed from another number of the same row.
func (l *levels) divideOnly(number ssa.Value) {
	for load, level := range l.remainders {
		for _, use := range slices.Clone(load.Uses()) {
			_, divides := l.quotients[use.User]
			if _, subtracts := l.remainders[use.User]; level == 0 && (divides || subtracts) {
				use.User.SetArg(use.Index, number)
			}
		}
	}
}
