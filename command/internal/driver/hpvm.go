package driver

// A file with dataflow graphs goes through weft at every level, and with the locations that its errors
// need. The stand-in for hpvm.h shows that a file is one. So does the output for a file that has its own
// copy of the header, or is preprocessed: it names HPVM's functions, which no library defines.

import (
	"bytes"
	"context"
	"os"

	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/frontend/hpvm"
)

// stoppedAtGraphs reports whether it is the stand-in that made a job fail.
func stoppedAtGraphs(probed outcome) bool {
	return probed.err != nil && bytes.Contains(probed.stderr, []byte(hpvm.ProbeMessage))
}

// leftGraphs reports whether clang, having compiled a source by itself, left calls of HPVM in its output.
func leftGraphs(job clangjob.Job, done outcome) bool {
	if done.err != nil || !job.Splits() {
		return false
	}
	output := done.stdout
	if info, err := os.Stat(job.Output()); err == nil && info.Mode().IsRegular() && job.Output() != "-" {
		output, _ = os.ReadFile(job.Output())
	}
	return hpvm.Mentions(output)
}

// compileGraphs starts the job again, now that its source is known to have graphs.
func (u *unit) compileGraphs(ctx context.Context, job clangjob.Job) error {
	u.graphs = true
	removeOutput(job)
	if !job.Splits() {
		return u.acceptUnlessExplicit(ctx, job, u.execute(ctx, u.probing(job)))
	}
	return u.transform(ctx, job, false)
}
