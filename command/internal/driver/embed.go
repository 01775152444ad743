package driver

// An object whose loops call into other files, or whose functions other files' loops might call, keeps its IR for
// the link. See relink.go for what that does with it.

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"sync"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/backend/cuda"
	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/command/internal/summary"
	"github.com/weft-compiler/weft/transform"
)

// mayEmbed reports whether a link could compile the job again from its IR.
func (u *unit) mayEmbed(job clangjob.Job, ir []byte) bool {
	return job.ReadsSource() && job.Portable() != nil && len(ir) <= summary.MaxIR &&
		!u.graphs && u.parts == nil && u.options.Target != cuda.Name
}

// embed adds the summary to the object that a job has written. The object is as good without, so it never fails.
func embed(job clangjob.Job, req request, result *weft.Result) {
	if result.Summary.Empty() {
		return
	}
	maker := makerOf(clangVersionIn(req.IR))
	if info, err := os.Lstat(job.Output()); maker == "" || job.Output() == "-" || err != nil || !info.Mode().IsRegular() {
		return
	}
	o := req.Options
	record := summary.Record{
		Summary: result.Summary, Maker: maker, Name: filepath.Base(req.Name), Job: job.Portable(), Gains: gainsOf(result.Remarks),
		Settings: summary.Settings{
			Target: o.Target, Disable: o.Disable, Skip: req.Sites.Skip, StopAt: req.Sites.StopAt, Tile: o.Tile,
			NoCostModel: o.NoCostModel, StripDebug: o.StripDebug, StripReassoc: o.StripReassoc, Sample: o.Sample,
		},
	}
	object, err := os.ReadFile(job.Output())
	if err == nil {
		object, err = summary.Embed(object, record, req.IR)
	}
	if err == nil {
		_ = writeOutput(job.Output(), object)
	}
}

// clangVersionIn finds the first line of clang --version in the IR, which lacks it under -fno-ident.
func clangVersionIn(ir []byte) string {
	_, metadata, _ := bytes.Cut(ir, []byte("\n!llvm.ident = !{"))
	id, _, _ := bytes.Cut(metadata, []byte("}"))
	_, rest, _ := bytes.Cut(metadata, fmt.Appendf(nil, "\n%s = !{!\"", id))
	version, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(version)
}

// makerOf names this build of weft together with a clang, or returns "" if either is unknown.
func makerOf(clangVersion string) string {
	if clangVersion == "" || buildID() == "" {
		return ""
	}
	return buildID() + " " + clangVersion
}

// buildID returns the hash that Go's linker has made of this program.
var buildID = sync.OnceValue(func() string {
	self, err := elf.Open("/proc/self/exe")
	if err != nil {
		return ""
	}
	defer self.Close()
	section := cmp.Or(self.Section(".note.go.buildid"), self.Section(".note.gnu.build-id"))
	if section == nil {
		return ""
	}
	const noteHeader = 16
	note, err := section.Data()
	if err != nil || len(note) <= noteHeader {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(note))[:24]
})

// gainsOf returns a digest of each change to a loop. It leaves out their places, which only some builds know.
func gainsOf(remarks []transform.Remark) (gains []uint32) {
	for _, r := range remarks {
		if !r.Missed && r.Finding.Subject == finding.Loop {
			gains = append(gains, crc32.ChecksumIEEE(fmt.Append(nil, r.Func, r.Pass, r.Message, r.Finding.Conditions)))
		}
	}
	return gains
}
