package cilktool

import (
	"fmt"

	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// manyWorkers makes a loop with a reduction, which is cut up by the number of workers, as fine as it ever gets.
const manyWorkers = 1024

// BeforeOpenMP returns the passes that precede the raising of OpenMP. The program itself is told of one worker.
func (t Tool) BeforeOpenMP() []transform.Pass {
	if !t.Serial() {
		return nil
	}
	return []transform.Pass{fixWorkers(1)}
}

var afterOpenMP = []transform.Pass{
	fixWorkers(manyWorkers), {Name: "cilktool-regions", Required: true, Calls: transform.NoCalls, Module: warnOfRegions},
}

func fixWorkers(count int64) transform.Pass {
	return modulePass("cilktool-workers", func(m *ssa.Module) {
		for in := range m.Instrs() {
			if in.Calls(ssa.Workers) {
				in.ReplaceWith(code.I64(count))
			}
		}
	})
}

func warnOfRegions(c *transform.Context, m *ssa.Module) {
	for in := range m.Instrs() {
		if libraryName(in) != "__kmpc_fork_call" {
			continue
		}
		place := m.SourceFile
		if file, line, _ := ssa.Position(in.Loc); line > 0 {
			place = fmt.Sprint(file, ":", line)
		}
		c.Warn("an OpenMP region at " + place + " runs on libomp, where its parallelism is not checked or measured; -Rpass-missed=weft says why")
	}
}
