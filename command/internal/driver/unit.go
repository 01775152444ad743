package driver

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/frontend/hpvm"
	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/internal/base/limit"
)

// A unit takes one input through its jobs, and holds back what they print until its turn.
type unit struct {
	*build
	stdin          []byte
	stdout, stderr bytes.Buffer
	warnings       []string
	told           []byte // what clang has already said about the same sources
	err            error
	kernels        []byte     // as PTX
	cilk           bool       // the source includes a header of Cilk
	graphs         bool       // it includes hpvm.h
	paused         *pausedRun // the front end, while it can still finish the job
}

func (b *build) compileUnit(ctx context.Context, jobs []clangjob.Job) *unit {
	u := &unit{build: b}
	jobs = slices.Clone(jobs)
	jobs[0], u.err = u.keepStream(ctx, jobs[0])
	for i := 0; i < len(jobs) && u.err == nil && ctx.Err() == nil; i++ {
		u.trace(&u.stderr, jobs[i])
		if u.err = u.compile(ctx, jobs[i], i == 0); u.err != nil {
			u.clearUp(ctx, jobs[i])
		}
	}
	return u
}

// keepStream reads an input that can be read only once, since a job may be run several times. The job
// then takes it from standard input.
func (u *unit) keepStream(ctx context.Context, job clangjob.Job) (_ clangjob.Job, err error) {
	last := len(job) - 1 // clang puts the input there
	input := job[last]
	if !isStream(input) {
		return job, nil
	}
	if isStandardInput(input) {
		input = "-"
	}
	u.stdin, err = readInput(ctx, input, math.MaxInt64)
	return job[:last].With("-"), err
}

func isStandardInput(path string) bool {
	return slices.Contains([]string{"-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"}, path)
}

func isStream(path string) bool {
	info, err := os.Stat(path)
	return isStandardInput(path) || err == nil && info.Mode()&os.ModeNamedPipe != 0
}

// compile carries out one job. first says that its input is the user's own.
func (u *unit) compile(ctx context.Context, job clangjob.Job, first bool) error {
	language, _ := job.Input()
	if done, err := u.preprocessedCilk(ctx, job); done {
		return err
	}
	if u.concerns(job) {
		return u.transform(ctx, job, language == "ir" && first)
	}
	probed := u.execute(ctx, u.probing(job))
	if leftGraphs(job, probed) {
		return u.compileGraphs(ctx, job)
	}
	return u.acceptUnlessExplicit(ctx, job, probed)
}

func (u *unit) execute(ctx context.Context, job clangjob.Job) outcome {
	return capture(command(ctx, job...), u.stdin)
}

// accept makes the outcome of a job part of the unit's.
func (u *unit) accept(job clangjob.Job, done outcome) error {
	u.stdout.Write(done.stdout)
	u.stderr.Write(done.stderr)
	return childError(job[0], done.err)
}

// transform does the work of job with weft between its two halves. userIR says that the user
// supplied the IR, and so answers for the errors in it.
func (u *unit) transform(ctx context.Context, job clangjob.Job, userIR bool) error {
	language, _ := job.Input()
	req := u.request(job)
	req.Options.StripDebug = language != "ir" && (u.graphs || u.wantsLocations()) && !job.NeedsLocations()
	req.Options.Reassociate = userIR && u.associative // it has no pragmas, and clang sets no flags in it

	var front outcome
	if u.paused = u.pauseJob(ctx, job); u.paused != nil {
		front.stdout, req.Options.OmitUnchanged = u.paused.ir, true
	} else {
		front = u.frontEnd(ctx, u.probing(u.reassociating(ctx, job, &req)), req.Options.StripDebug)
	}
	req.IR, front.stdout = front.stdout, nil
	if front.err != nil {
		return u.acceptUnlessExplicit(ctx, job, front)
	}
	if language != "ir" && !u.graphs && hpvm.Mentions(req.IR) {
		u.paused.abandon()
		return u.compileGraphs(ctx, job)
	}
	req.Options.Summarize = u.mayEmbed(job, req.IR)
	failed, err := u.attempt(ctx, job, req, front.stderr)
	if failed == nil || ctx.Err() != nil {
		return cmp.Or(err, ctx.Err())
	}
	failed.ownText = userIR
	if _, ok := failed.inputError(); ok && userIR && !failed.refused || failed.misuse {
		return u.misuse(job, front, failed.summary)
	}
	return u.fallBack(ctx, job, failed, nil)
}

// wantsLocations reports whether errors, remarks, the names of sites or reports of races need debug information.
func (f *flags) wantsLocations() bool {
	return f.remarks.onlyWeft() || f.sites.Active() || f.inTrial || f.checksRaces()
}

func (u *unit) request(job clangjob.Job) request {
	req := requestFor(job, u.options)
	req.Sites, req.Record = u.sites, u.inTrial
	return req
}

// requestFor adds to the options what follows from a job.
func requestFor(job clangjob.Job, options weft.Options) request {
	_, input := job.Input()
	req := request{Name: displayName(input), Options: options}
	req.Options.Optimize, req.Options.LinkTime = optimizes(job), job.HasPrefix("-flto")
	req.Options.VectorLibrary, req.Options.Optimizer = job.HasPrefix("-fveclib="), job.Optimizer()
	return req
}

func displayName(input string) string {
	if input == "-" {
		return "<stdin>"
	}
	return input
}

// frontEnd gives the job's input as IR text.
func (u *unit) frontEnd(ctx context.Context, job clangjob.Job, debugInfo bool) outcome {
	if language, input := job.Input(); language == "ir" {
		text, err := u.stdin, error(nil)
		if input != "-" {
			text, err = readInput(ctx, input, limit.FileSize+1)
		}
		if err == nil && !isBitcode(text) {
			return outcome{stdout: text}
		}
	}
	return u.execute(ctx, job.FrontEnd(debugInfo))
}

func isBitcode(data []byte) bool {
	return bytes.HasPrefix(data, []byte("BC\xc0\xde")) || bytes.HasPrefix(data, []byte("\xde\xc0\x17\x0b"))
}

// misplacedWarning matches the back end's warnings that carry an offset into the source, which the
// second run would take for an offset into the IR.
var misplacedWarning = lazy.Regexp(`\[-W(attribute-warning|inline-asm)\]`)

// attempt compiles the request and hands the result to clang. It prints nothing, not even the
// front end's diagnostics, unless it succeeds: whatever is tried next will print them.
func (u *unit) attempt(ctx context.Context, job clangjob.Job, req request, diagnostics []byte) (*failure, error) {
	result, failed := u.compileRequest(ctx, job, req)
	paused := u.paused
	if u.paused = nil; failed != nil {
		paused.abandon()
		return failed, nil
	}
	if paused != nil && result.IR == nil {
		return nil, u.conclude(job, req, result, nil, paused.resume())
	} else if paused != nil {
		diagnostics = u.endFrontEnd(ctx, job, paused)
	}
	back, err := u.backEnd(ctx, job, result)
	if language, _ := job.Input(); language != "ir" && refusal(back) == "" && misplacedWarning().Match(back.stderr) {
		// Borrow the diagnostics of clang alone, then write weft's output over its files again.
		diagnostics = u.execute(ctx, job).stderr
		back, err = u.backEnd(ctx, job, result)
		if back.err == nil {
			back.stderr = nil
		}
	}
	if interrupted(ctx, back.err) {
		return nil, ctx.Err()
	}
	if err != nil {
		return req.refuse(fmt.Errorf("weft has no room for its temporary files (%w)", err)), nil
	}
	if summary := refusal(back); summary != "" {
		if back.err == nil {
			removeOutput(job)
		}
		removeDrafts(job.Output())
		return &failure{request: req, summary: summary, log: string(back.stderr), output: result.IR}, nil
	}
	diagnostics, back.stderr = joinDiagnostics(diagnostics, back.stderr, u.told)
	return nil, u.conclude(job, req, result, diagnostics, back)
}

// conclude accepts the run that has written the job's output, after what the front end and weft have to say.
func (u *unit) conclude(job clangjob.Job, req request, result *weft.Result, diagnostics []byte, back outcome) error {
	if back.err == nil {
		embed(job, req, result)
	}
	if u.remarks.collect != nil {
		u.remarks.collect(job.Output(), result)
	}
	u.stderr.Write(diagnostics)
	printRemarks(&u.stderr, req.Name, u.remarks.apply(req.Name, result.Remarks), !job.Has("-fno-caret-diagnostics"))
	u.warnings = append(u.warnings, result.Warnings...)
	return u.accept(job, back)
}

func (u *unit) backEnd(ctx context.Context, job clangjob.Job, result *weft.Result) (outcome, error) {
	dir, err := u.tempDir()
	if err != nil {
		return outcome{}, err
	}
	defer os.RemoveAll(dir)
	_, input := job.Input()
	irFile, overlayFile := filepath.Join(dir, "module.ll"), filepath.Join(dir, "overlay.json")
	overlay, err := clangjob.Overlay(input, irFile)
	if err = cmp.Or(err, os.WriteFile(irFile, result.IR, 0o600), os.WriteFile(overlayFile, overlay, 0o600)); err != nil {
		return outcome{}, err
	}
	var stdin []byte
	if input == "-" {
		stdin = result.IR
	}
	if u.options.Survey { // only the object's symbols matter
		job = job.Quick()
	}
	return capture(command(ctx, job.BackEnd(overlayFile)...), stdin), nil
}

// refusal says what clang held against weft's IR, if anything.
func refusal(back outcome) string {
	switch {
	case back.err != nil:
		return fmt.Sprintf("clang rejected its output (%s)", cmp.Or(firstLine(string(back.stderr)), back.err.Error()))
	case bytes.Contains(back.stderr, []byte("ignoring invalid debug info")):
		return "clang dropped the debug information in its output as invalid"
	}
	return ""
}

// fallBack builds what clang would have, after weft has failed.
func (u *unit) fallBack(ctx context.Context, job clangjob.Job, failed *failure, diagnostics []byte) error {
	graphs := hpvm.Mentions(failed.IR)
	if language, _ := job.Input(); (language == "ir" || u.cilk || graphs) && failed.Options.Optimize && !u.strict && !failed.refused {
		// clang alone cannot lower fork-join.
		plain := failed.request
		plain.Options.Optimize = false
		if again, err := u.attempt(ctx, job, plain, diagnostics); again == nil {
			failed.report(&u.stderr, "warning", "compiled without the optional transforms")
			return err
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	alone := sync.OnceValue(func() outcome { return u.execute(ctx, job) })
	if failed.output != nil {
		// Bad inline assembly or an unwritable output shows only in the back end, and is not weft's doing.
		if alone().err != nil {
			return u.accept(job, alone())
		}
		if u.strict {
			removeOutput(job)
		}
	}
	if graphs {
		removeOutput(job)
		failed.report(&u.stderr, "error", "clang alone cannot compile dataflow graphs")
		return errReported
	}
	if u.strict {
		failed.report(&u.stderr, "error", "without -fweft-strict, clang would compile this file alone")
		return errReported
	}
	failed.report(&u.stderr, "warning", "compiling with clang alone")
	return u.accept(job, alone())
}

// compileRequest puts the IR of a job through weft's passes, or sets it aside for the whole program.
func (u *unit) compileRequest(ctx context.Context, job clangjob.Job, req request) (*weft.Result, *failure) {
	if standIn := u.setAside(ctx, job, req); standIn != nil {
		return standIn, nil
	}
	result, failed := req.compile(ctx)
	if failed == nil {
		u.kernels = result.PTX
	}
	return result, failed
}

// finish prints what the unit has held back, less the warnings that another has given.
func (u *unit) finish() error {
	fmt.Fprint(os.Stderr, u.stderr.String())
	u.printed = append(u.printed, u.stderr.Bytes()...)
	_, err := u.stdout.WriteTo(os.Stdout)
	if len(u.kernels) > 0 {
		u.ptx = append(u.ptx, u.kernels)
	}
	for _, warning := range u.warnings {
		if !slices.Contains(u.warned, warning) {
			u.warned = append(u.warned, warning)
			warn(warning)
		}
	}
	return cmp.Or(u.err, err)
}
