package driver

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/command/internal/clangjob"
)

const noKernels = "// weft made no GPU kernels; -fweft-target=cuda -Rpass-missed=weft says why.\n"

// savingPTX builds, and then writes what -fweft-emit-ptx asks for. A command that generates no code
// writes nothing, or a link with the same flags would wipe out what its compilations saved.
func (b *build) savingPTX(plan clangjob.Plan, build func() error) error {
	if b.ptxFile == "" || !slices.ContainsFunc(slices.Concat(plan.Units...), clangjob.Job.GeneratesCode) {
		return build()
	}
	for _, jobs := range plan.Units {
		_, input := jobs[0].Input()
		if err := checkOverwrite(input, b.ptxFile); err != nil {
			return err
		}
	}
	if err := build(); err != nil {
		return err
	}
	modules := b.ptx
	if len(modules) == 0 {
		modules = [][]byte{[]byte(noKernels)}
	}
	var written []string
	for i, ptx := range modules {
		path := numbered(b.ptxFile, i)
		if err := save(path, ptx); err != nil {
			discard(plan, written)
			return err
		}
		written = append(written, path)
	}
	return nil
}

// numbered names the file for module i: k.ptx, k.2.ptx, k.3.ptx. Two modules in one file would not
// be PTX, but a stream has no other name to offer.
func numbered(path string, i int) string {
	if info, err := os.Stat(path); i == 0 || path == "-" || err == nil && !info.Mode().IsRegular() {
		return path
	}
	extension := filepath.Ext(path)
	return fmt.Sprint(strings.TrimSuffix(path, extension), ".", i+1, extension)
}

// discard removes what a command that has failed after all has made.
func discard(plan clangjob.Plan, files []string) {
	for _, job := range append(slices.Concat(plan.Units...), plan.Link) {
		removeOutput(job)
	}
	for _, file := range files {
		removeFile(file)
	}
}
