// Package llvm writes modules for stock LLVM.
package llvm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/ssa"
)

// Write verifies a module and returns its text. A target must have lowered all fork-join IR.
func Write(m *ssa.Module) ([]byte, error) {
	if err := m.Verify(); err != nil {
		return nil, err
	}
	for in := range m.Instrs() {
		if f := in.Block().Func(); needsLowering(in) {
			return nil, fmt.Errorf("LLVM cannot compile fork-join IR; lower it for a target first (in %s, at: %s)", f.Spell(f), in)
		}
	}
	return m.Print(), nil
}

// forkJoinIntrinsics start the names of those that weft and Tapir add to LLVM's.
var forkJoinIntrinsics = []string{
	"weft.", ssa.SyncRegionStart, "llvm.taskframe.", "llvm.tapir.", "llvm.detached.rethrow", "llvm.sync.unwind", "llvm.task.frameaddress",
}

func needsLowering(in *ssa.Instr) bool {
	callee := in.CalledFunc()
	return in.Op.Form() == ssa.FormForkJoin ||
		callee != nil && slices.ContainsFunc(forkJoinIntrinsics, func(prefix string) bool { return strings.HasPrefix(callee.Name, prefix) })
}
