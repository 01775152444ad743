package driver

// weft explain compiles each source as its build does, with a survey, and then does what the link would: it compiles
// again those that gain by the functions of others.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/backend/serial"
	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/command/internal/compdb"
	"github.com/weft-compiler/weft/command/internal/explain"
	"github.com/weft-compiler/weft/command/internal/summary"
	"github.com/weft-compiler/weft/frontend/cilk"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/system/toolchain"
)

// A survey is what came of one command.
type survey struct {
	explain.Program
	Inputs  []string // the sources, as absolute paths
	Objects [][]byte // of the Modules, not optimised; empty where a link could not compile one again
	// Links are those that are known to take them.
	Links []compdb.Link
}

// An unsuited is the error that weft would leave a source to clang.
type unsuited struct{ error }

// surveyCommand compiles into a folder that it then removes.
func surveyCommand(ctx context.Context, args []string) (*survey, error) {
	b, err := newBuild(ctx, args, toolchain.Find)
	if err != nil {
		return nil, err
	}
	defer b.close()
	here, err := os.Getwd()
	if err = cmp.Or(b.noScratch, err); err != nil {
		return nil, err
	}
	s := &survey{}
	var mu sync.Mutex
	b.remarks = remarkFilter{collect: func(path string, result *weft.Result) {
		object, _ := os.ReadFile(path) // without it, the module only takes no part in the link
		mu.Lock()
		defer mu.Unlock()
		s.Objects, s.Modules = append(s.Objects, object), append(s.Modules, explain.Module{
			Folder: here, Remarks: result.Remarks, Unit: result.Unit, Stamp: result.Unit.Stamp(result.Versions), Versions: result.Versions,
		})
	}}
	b.strict = true // after a fall back on clang, no verdict would be true
	b.options.Survey, s.OneThread = true, b.options.Target == serial.Target.Name()
	// The survey needs the names and types of variables, whatever -g the user has given.
	b.clangArgs = append(b.clangArgs, "-g0", "-o", filepath.Join(b.scratch, programName))
	plan, ok := b.plan(ctx)
	if !ok {
		return nil, cmp.Or(foreground(ctx, b.clangCommand("-fsyntax-only", "-Qunused-arguments")...), errors.New("clang refuses these flags"))
	}
	sources, err := sourcesOf(plan)
	if err != nil {
		return nil, err
	}
	if plan.Link.Has("-shared") {
		s.Links = []compdb.Link{{Shared: true}}
	}
	if err := b.compileAll(ctx, plan); err != nil {
		return nil, err
	}
	for _, job := range sources {
		done := capture(command(ctx, b.including(job, cilk.IncludeDir, cilk.IncludeDir).Expanding().Preprocess()...), nil)
		if done.err != nil {
			return nil, childError(job[0], done.err)
		}
		_, input := job.Input()
		s.Sources, s.Inputs = append(s.Sources, explain.Source{Folder: here, Text: done.stdout}), append(s.Inputs, input)
		if !filepath.IsAbs(input) {
			s.Inputs[len(s.Inputs)-1] = filepath.Join(here, input)
		}
	}
	return s, nil
}

// sourcesOf returns the jobs that read C or C++, or says why there would be nothing to explain.
func sourcesOf(plan clangjob.Plan) ([]clangjob.Job, error) {
	sources := slices.DeleteFunc(slices.Concat(plan.Units...), func(job clangjob.Job) bool { return !job.ReadsSource() || !job.Parses() })
	if len(sources) == 0 {
		return nil, unsuited{errors.New("there is no C or C++ to explain; name a source, as in: weft explain prog.c")}
	}
	for _, job := range sources {
		_, input := job.Input()
		switch info, err := os.Stat(input); {
		case err != nil || !info.Mode().IsRegular():
			return nil, fmt.Errorf("%s is not a file, and weft explain must read its source again to quote it", displayName(input))
		case !strings.Contains(plan.Triple, "linux"):
			return nil, unsuited{fmt.Errorf("weft transforms code only for Linux, not for %s", plan.Triple)}
		case !optimizes(job):
			return nil, unsuited{errors.New("weft transforms loops only at -O2 and above, and not with -ffreestanding")}
		case !job.Splits():
			return nil, unsuited{fmt.Errorf("with these flags %s is compiled by clang alone", input)}
		}
	}
	return sources, nil
}

// link makes one program of some surveys.
func (x explanation) link(ctx context.Context, surveys []*survey) (program explain.Program, err error) {
	b, err := newBuild(ctx, nil, toolchain.Find)
	if err != nil {
		return program, err
	}
	defer b.close()
	modules, objects := map[string]int{}, map[*survey][]string{}
	for _, s := range surveys {
		for _, input := range s.Inputs {
			if err := checkOverwrite(input, x.output); err != nil {
				return program, err
			}
		}
		for i, object := range s.Objects {
			number := len(program.Modules) + i
			path := filepath.Join(b.scratch, fmt.Sprint(number, ".o"))
			if err := cmp.Or(b.noScratch, os.WriteFile(path, object, 0o600)); err != nil {
				return program, err
			}
			objects[s], modules[path] = append(objects[s], path), number
		}
		program.Sources, program.Modules = append(program.Sources, s.Sources...), append(program.Modules, s.Modules...)
		program.Skipped, program.OneThread = append(program.Skipped, s.Skipped...), program.OneThread || s.OneThread
	}
	links := linksOf(surveys, objects)
	maker := func() string { return makerOf(b.clang.Version) }
	each := func(scan func(clangjob.Job, func() string) *summary.Link, do func(context.Context, summary.Task, *explain.Module) error) error {
		var workers errgroup.Group
		workers.SetLimit(runtime.GOMAXPROCS(0))
		taken := map[string]bool{} // an object of several links gets the verdicts of the first
		for _, job := range links {
			if link := scan(job, maker); link != nil {
				for _, task := range link.Tasks() {
					if path := task.File.Path; !taken[path] {
						taken[path] = true
						workers.Go(func() error { return do(ctx, task, &program.Modules[modules[path]]) })
					}
				}
			}
		}
		return cmp.Or(workers.Wait(), ctx.Err())
	}
	if err := each(summary.Scan, b.surveyAgain); err != nil {
		return program, err
	}
	err = each(summary.Inquire, b.inquire)
	return program, err
}

// linksOf returns a job for each link that is known. An object of none may be in a static library, and so joins every executable.
func linksOf(surveys []*survey, objects map[*survey][]string) (jobs []clangjob.Job) {
	var links []compdb.Link
	for _, s := range surveys {
		for _, l := range s.Links {
			links = seq.Add(links, l)
		}
	}
	for _, l := range append(links, compdb.Link{}) {
		job := clangjob.Job{"ld"}
		if l.Shared {
			job = append(job, "-shared")
		}
		for _, s := range surveys {
			if slices.Contains(s.Links, l) || len(s.Links) == 0 && !l.Shared {
				job = append(job, objects[s]...)
			}
		}
		jobs = append(jobs, job)
	}
	return jobs
}

func (b *build) surveyTask(ctx context.Context, task summary.Task) (*weft.Result, *failure) {
	req, err := b.importRequest(task, task.Job.Resume(b.clang.Path, os.DevNull))
	if req.Options.Survey = true; err != nil {
		return nil, req.refuse(err)
	}
	return req.compile(ctx)
}

// inquire serves the loops for which a link imports nothing, as they have other obstacles too. To blame the functions
// that it would import once those were gone would be untrue, so their reasons come from a compilation that sees them.
func (b *build) inquire(ctx context.Context, task summary.Task, m *explain.Module) error {
	if !m.BlamesUnseenCode() {
		return nil
	}
	if result, failed := b.surveyTask(ctx, task); failed == nil { // else the reasons stay as they are
		m.TakeReasons(result.Remarks)
	}
	return nil
}

// surveyAgain puts the remarks of a task in place of its module's.
func (b *build) surveyAgain(ctx context.Context, task summary.Task, m *explain.Module) error {
	result, failed := b.surveyTask(ctx, task)
	if failed != nil {
		failed.report(os.Stderr, "error", "a link would take its object as it is")
		return errReported
	}
	if result.IR != nil {
		m.Remarks, m.Versions = result.Remarks, append(m.Versions, result.Versions...)
	}
	return nil
}
