package driver

import (
	"bytes"
	"os"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/backend/cuda"
	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/runtime"
)

// systemLibraries are those that clang adds to a link, and their usual company.
var systemLibraries = strings.Fields("c m mvec dl rt pthread resolv atomic gcc gcc_s gcc_eh stdc++ c++ c++abi unwind omp gomp")

// mayCallGPU reports whether a link may need the runtime's part for the GPU, which is otherwise not worth
// building. It says yes whenever it cannot tell at a glance.
func (b *build) mayCallGPU(plan clangjob.Plan) bool {
	jobs := slices.Concat(plan.Units...)
	if b.printLink || b.options.Target == cuda.Name || slices.ContainsFunc(jobs, func(job clangjob.Job) bool { return !job.ReadsSource() }) ||
		plan.Link.HasPrefix("@", "-T", "--script", "--library") ||
		slices.ContainsFunc(plan.Link.Joined("-l"), func(name string) bool { return !slices.Contains(systemLibraries, name) }) {
		return true
	}
	budget := int64(16 << 20) // of bytes to read
	return slices.ContainsFunc(plan.Link[1:], func(word string) bool {
		info, err := os.Stat(word)
		if err != nil || !info.Mode().IsRegular() || word == plan.Link.Output() {
			return false
		}
		if budget -= info.Size(); budget < 0 {
			return true
		}
		data, _ := os.ReadFile(word)
		known := len(data) == 0 || bytes.HasPrefix(data, []byte("\x7fELF")) || bytes.HasPrefix(data, []byte("!<arch>\n"))
		return !known || runtime.CallsGPU(data)
	})
}
