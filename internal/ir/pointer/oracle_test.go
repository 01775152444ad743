package pointer_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/internal/test/irtest"
	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/ssa"
)

// An address is a word of one of the objects of a random program, which are its first values.
type address struct{ object, word int }

// A program is straight-line code that is run as it is written.
type program struct {
	*rand.Rand
	text   strings.Builder
	values []address
	memory map[address]address
}

func (p *program) define(at address, format string, args ...any) {
	fmt.Fprintf(&p.text, "%%v%d = %s\n", len(p.values), fmt.Sprintf(format, args...))
	p.values = append(p.values, at)
}

func (p *program) step() {
	i, j, by := p.IntN(len(p.values)), p.IntN(len(p.values)), p.IntN(7)-3
	x, y := p.values[i], p.values[j]
	switch held, stored := p.memory[x]; p.IntN(16) {
	case 0:
		p.define(address{x.object, x.word + 3*by}, "getelementptr [3 x ptr], ptr %%v%d, i64 %%n", i)
	case 1:
		p.define(x, "select i1 %%c, ptr %%v%d, ptr %%v%d", i, j)
	case 2:
		fmt.Fprintf(&p.text, "call void @llvm.memmove.p0.p0.i64(ptr %%v%d, ptr %%v%d, i64 16, i1 false)\n", i, j)
		var words [2]*address
		for k := range words {
			if word, ok := p.memory[address{y.object, y.word + k}]; ok {
				words[k] = &word
			}
		}
		for k, word := range words {
			if delete(p.memory, address{x.object, x.word + k}); word != nil {
				p.memory[address{x.object, x.word + k}] = *word
			}
		}
	case 3, 4, 5, 6:
		p.define(address{x.object, x.word + by}, "getelementptr ptr, ptr %%v%d, i64 %d", i, by)
	case 7, 8, 9:
		fmt.Fprintf(&p.text, "store ptr %%v%d, ptr %%v%d\n", j, i)
		p.memory[x] = y
	default:
		if stored {
			p.define(held, "load ptr, ptr %%v%d", i)
		}
	}
}

func TestFlowHasEveryTargetOfARun(t *testing.T) {
	const objects, steps = 4, 60
	for seed := range uint64(500) {
		p := &program{Rand: rand.New(rand.NewPCG(seed, 0)), memory: map[address]address{}}
		for object := range objects {
			p.define(address{object, 0}, "alloca [64 x ptr]")
		}
		for range steps {
			p.step()
		}
		ir := "declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)\ndefine void @f(i64 %n, i1 %c) {\n" + p.text.String() + "ret void\n}"
		f := passtest.Read(t, "random.ll", []byte(ir)).Lookup("f").(*ssa.Func)
		flow := pointer.FlowOf(f.Module())
		value := func(i int) ssa.Value { return irtest.Instr(f, fmt.Sprint("v", i)) }
		for i, at := range p.values {
			if !flow.Targets([]ssa.Value{value(i)})(value(at.object)) {
				t.Fatalf("%%v%d points to %%v%d in\n%s", i, at.object, ir)
			}
		}
	}
}
