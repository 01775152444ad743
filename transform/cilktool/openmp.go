package cilktool

import (
	"fmt"

	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// oneWorker is what the program is told.
var oneWorker = modulePass("cilktool-workers", func(m *ssa.Module) {
	for in := range m.Instrs() {
		if in.Calls(ssa.Workers) {
			in.ReplaceWith(code.I64(1))
		}
	}
})

var serialRun = []transform.Pass{oneWorker, {Name: "cilktool-regions", Required: true, Calls: transform.NoCalls, Module: warnOfRegions}}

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
