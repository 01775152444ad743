package driver

import (
	"context"
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/command/internal/clangjob"
)

// compileRequest puts the IR of a job through weft's passes, or sets it aside for the whole program.
func (u *unit) compileRequest(ctx context.Context, job clangjob.Job, req request) (*weft.Result, *failure) {
	if standIn := u.program.take(ctx, u, job, req); standIn != nil {
		return standIn, nil
	}
	result, failed := req.compile(ctx)
	if failed == nil {
		u.kernels.record(u, result.PTX)
	}
	return result, failed
}

// compileUnits compiles in parallel, and prints what each unit has to say in the command's order.
func (b *build) compileUnits(ctx context.Context, plan clangjob.Plan) error {
	units := plan.Units
	finished := make([]chan *unit, len(units))
	for i := range finished {
		finished[i] = make(chan *unit, 1)
	}
	go func() {
		var workers errgroup.Group
		workers.SetLimit(runtime.GOMAXPROCS(0))
		for i, jobs := range units {
			workers.Go(func() error {
				finished[i] <- b.compileUnit(ctx, jobs)
				return nil
			})
		}
	}()
	var failed error
	for _, next := range finished {
		u := <-next
		if ctx.Err() != nil {
			failed = ctx.Err()
			continue
		}
		if err := u.finish(); err != nil && (failed == nil || errors.Is(failed, errReported)) {
			failed = err
		}
	}
	return failed
}

// finish prints what the unit has held back, less the warnings that another has given.
func (u *unit) finish() error {
	err := u.flush()
	u.kernels.keep(u)
	for _, warning := range u.warnings {
		if !slices.Contains(u.warned, warning) {
			u.warned = append(u.warned, warning)
			warn(warning)
		}
	}
	return err
}
