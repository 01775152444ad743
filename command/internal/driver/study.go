package driver

// What weft opt and weft graph share: they take one file to some point of the pipeline, and look at it.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/analysis/dataflow"
	"github.com/weft-compiler/weft/command/internal/inspect"
	"github.com/weft-compiler/weft/command/internal/passpage"
	reader "github.com/weft-compiler/weft/frontend/llvm"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/scalar"
	"github.com/weft-compiler/weft/transform/tapir"
)

// A Study is a file, and how far to take it. "-" names the standard streams.
type Study struct {
	Input, Output string
	// Flags are for clang, if the input is source.
	Flags   []string
	Options weft.Options
	// After names a pass. The module is taken as its last run leaves it.
	After string
	// Functions chooses what is shown; see inspect.Select.
	Functions     []string
	Remarks, Time bool
}

func (s *Study) hasPasses() bool { return s.Options.Optimize || len(s.Options.Passes) > 0 }

// needPasses chooses the standard pipeline, unless passes are chosen already.
func (s *Study) needPasses() { s.Options.Optimize = len(s.Options.Passes) == 0 }

// load checks the options, and reads the input.
func (s *Study) load(ctx context.Context) (req request, err error) {
	if s.After != "" {
		s.needPasses()
		if err := (weft.Options{Passes: []string{s.After}}).Check(); err != nil {
			return req, err
		}
	}
	req = request{Name: displayName(s.Input), Options: s.Options}
	switch err = cmp.Or(s.Options.Check(), checkOverwrite(s.Input, s.Output)); {
	case err != nil:
	case isSource(s.Input):
		var addedDebug bool
		req.IR, addedDebug, err = unoptimizedIR(ctx, s.Input, s.Flags)
		req.Options.StripDebug = req.Options.StripDebug || addedDebug
	case len(s.Flags) > 0:
		err = fmt.Errorf("the flags after -- are for compiling C or C++, and %s is taken for IR", req.Name)
	default:
		req.IR, err = readIR(ctx, s.Input)
	}
	return req, err
}

// apply runs the passes, and prints what they have to say.
func (s *Study) apply(ctx context.Context, req request) ([]byte, error) {
	if s.After == "" {
		result, failed := req.compile(ctx)
		if err := s.tell(ctx, result, failed); err != nil {
			return nil, err
		}
		return result.IR, nil
	}
	_, stages, err := s.trace(ctx, req, s.After)
	if err != nil {
		return nil, err
	}
	if len(stages) == 0 {
		return nil, fmt.Errorf("the pass %s does not run with this input and these flags, so nothing comes after it", s.After)
	}
	return reprint(req.Name, stages[len(stages)-1].IR, req.Options.StripDebug)
}

// reprint gives the module as the passes get it, or as they leave it, with none of them run.
func reprint(name string, ir []byte, stripDebug bool) ([]byte, error) {
	result, err := weft.Compile(name, ir, weft.Options{StripDebug: stripDebug})
	if err != nil {
		return nil, err
	}
	return result.IR, nil
}

// trace returns the module after each run of a pass, or of "all". A worker's dumps go straight to the
// user, so once it has shown that the compilation is safe, that is repeated here.
func (s *Study) trace(ctx context.Context, req request, pass string) (*weft.Result, []passpage.Stage, error) {
	result, failed := req.compile(ctx)
	if err := s.tell(ctx, result, failed); err != nil {
		return nil, nil, err
	}
	var dump bytes.Buffer
	req.Options.PrintBefore, req.Options.PrintAfter, req.Options.Dump = nil, []string{pass}, &dump
	_, err := weft.Compile(req.Name, req.IR, req.Options)
	return result, passpage.Stages(dump.Bytes()), cmp.Or(ctx.Err(), err)
}

func (s *Study) tell(ctx context.Context, result *weft.Result, failed *failure) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if failed != nil {
		if _, ok := failed.inputError(); ok {
			fmt.Fprintln(os.Stderr, failed.summary)
		} else {
			failed.report(os.Stderr, "error", "this is a bug in weft")
		}
		return errReported
	}
	for _, warning := range result.Warnings {
		warn(warning)
	}
	if s.Remarks {
		printRemarks(os.Stderr, displayName(s.Input), result.Remarks, true)
	}
	if s.Time {
		printTimings(os.Stderr, result.Timings)
	}
	return nil
}

// show returns the views of the input, one after another.
func (s *Study) show(ctx context.Context, views ...inspect.View) ([]byte, error) {
	needsValues := slices.ContainsFunc(views, func(v inspect.View) bool { return v.NeedsValues })
	if needsValues && !s.hasPasses() {
		s.After = cmp.Or(s.After, tapir.Loops.Name) // the last before the loop optimisers
	}
	req, err := s.load(ctx)
	if err != nil {
		return nil, err
	}
	req.Options.StripDebug = s.Options.StripDebug // it names the lines and the variables
	ir, err := s.apply(ctx, req)
	if err != nil {
		return nil, err
	}
	subject := inspect.Subject{Reassociate: s.Options.Reassociate}
	if slices.ContainsFunc(views, func(v inspect.View) bool { return v.NeedsGraphs }) {
		if subject.Graphs, err = s.graphs(req.Name, ir); err != nil {
			return nil, err
		}
	}
	m, err := reader.Read(req.Name, ir)
	if err != nil {
		return nil, err
	}
	if subject.Funcs, err = inspect.Select(m, s.Functions); err != nil {
		return nil, s.withInliningHint(err)
	}
	var out []byte
	passes := []transform.Pass{{Name: "print", Module: func(c *transform.Context, _ *ssa.Module) {
		subject.Calls = c.Calls
		for _, v := range views {
			out = append(out, v.Show(subject)...)
		}
	}}}
	if needsValues {
		passes = slices.Insert(passes, 0, scalar.Loops)
	}
	err = new(transform.Manager).Run(m, passes...)
	return out, err
}

func (s *Study) withInliningHint(err error) error {
	if s.Options.Optimize && !slices.Contains(s.Options.Disable, "inline") {
		return fmt.Errorf("%w; if it was inlined, add --disable inline", err)
	}
	return err
}

func (s *Study) graphs(name string, ir []byte) (*dataflow.Graphs, error) {
	graphs, err := weft.Graphs(name, ir)
	switch _, located := errors.AsType[*dataflow.Error](err); {
	case located:
		fmt.Fprintln(os.Stderr, err)
	case err != nil || len(graphs.Launches) > 0:
		return graphs, err
	case s.hasPasses() || s.Options.Target != "":
		return nil, errors.New("no dataflow graph is left after these passes; give none, or --passes graph-fuse")
	default:
		fmt.Fprintf(os.Stderr, "%s: error: this file launches no dataflow graph; name the one that calls __hpvm__launch\n", name)
	}
	return nil, errReported
}
