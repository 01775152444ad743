package driver

// Only clang knows where a pragma forbids regrouping, so weft goes by the flag reassoc on each
// instruction. But clang sets none for -fassociative-math unless signed zeros are off too. Then the
// front end alone is told to set it, and weft takes it off again, so LLVM gets what it would have got.

import (
	"context"

	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/frontend/cilk"
	"github.com/weft-compiler/weft/internal/base/lazy"
)

const reassociateFlag = "-mreassociate" // of cc1

// noteAssociative follows the flags that turn -fassociative-math on and off.
func (f *flags) noteAssociative(arg string) {
	switch arg {
	case "-fassociative-math":
		f.associative = true
	case "-fno-associative-math", "-fno-fast-math", "-fno-unsafe-math-optimizations", "-ffp-model=precise", "-ffp-model=strict":
		f.associative = false
	}
}

var relaxingPragma = lazy.Regexp(`(?m)^\s*#\s*pragma\b.*(reassociate\s*\(\s*on|float_control\s*\(\s*precise\s*,\s*off)`)

// reassociating returns the job to run the front end with, and prepares the request to match.
func (u *unit) reassociating(ctx context.Context, job clangjob.Job, req *request) clangjob.Job {
	if !u.associative || !req.Options.Optimize || !job.ReadsSource() || job.Has(reassociateFlag) {
		return job
	}
	// The flags that a pragma sets are meant for LLVM too, and cannot be told from the others.
	text := u.execute(ctx, u.including(job, cilk.IncludeDir, cilk.IncludeDir).Expanding().Preprocess()).stdout
	req.Options.StripReassoc = !relaxingPragma().Match(text)
	return job.With(reassociateFlag)
}
