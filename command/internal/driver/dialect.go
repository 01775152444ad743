package driver

// Every source is first compiled with stand-ins for the headers of Cilk and HPVM, which stop clang at
// once. So a file without them costs nothing more, and one with them takes a route in this file.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/frontend/cilk"
	"github.com/weft-compiler/weft/frontend/cilk/rewrite"
	"github.com/weft-compiler/weft/frontend/hpvm"
	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/internal/base/limit"
	"github.com/weft-compiler/weft/internal/system/cache"
)

// cilkHeaders keeps the headers in the cache, since dependency files and debug information name them.
func cilkHeaders() (string, error) {
	graphs, err := cache.Name(hpvmDir, hpvm.Headers)
	if err != nil {
		return "", err
	}
	folder, err := cache.Name("headers", cilk.Headers, graphs)
	if err != nil {
		return "", err
	}
	return cache.Folder(context.Background(), folder, func(dir string) error {
		return errors.Join(os.CopyFS(dir, cilk.Headers), os.CopyFS(filepath.Join(dir, hpvmDir), hpvm.Headers))
	})
}

// hpvmDir is where the folders for hpvm.h are, among those of Cilk.
const hpvmDir = "hpvm"

func searchOptions(dir, cilkFolder, hpvmFolder string) []string {
	return []string{"-idirafter", filepath.Join(dir, cilkFolder), "-idirafter", filepath.Join(dir, hpvmDir, hpvmFolder)}
}

// including lets a job find one folder of each dialect's headers, after all others.
func (b *build) including(job clangjob.Job, cilkFolder, hpvmFolder string) clangjob.Job {
	if !job.ReadsSource() {
		return job
	}
	return job.With(b.dialectOptions(cilkFolder, hpvmFolder)...)
}

func (b *build) dialectOptions(cilkFolder, hpvmFolder string) (options []string) {
	if b.openCilk {
		options = []string{"-D", "__cilk=300"}
	}
	if dir, err := b.headers(); err == nil { // acceptUnlessExplicit reports the error, if it matters
		options = append(options, searchOptions(dir, cilkFolder, hpvmFolder)...)
	}
	return options
}

func elisionMacros() (options []string) {
	for _, macro := range cilk.Elision() {
		options = append(options, "-D", macro)
	}
	return options
}

// elisionOptions let clang's own driver build the serial elision of any Cilk in the command.
func (b *build) elisionOptions() []string {
	dir, err := b.headers()
	if err != nil {
		return nil
	}
	options := slices.Concat([]string{"--start-no-unused-arguments"}, searchOptions(dir, cilk.IncludeDir, cilk.IncludeDir), elisionMacros())
	if b.openCilk {
		options = append(options, "-imacros", keywordHeader, "-D__weft_callbacks(...)=0")
	}
	return append(options, "--end-no-unused-arguments")
}

// keywordHeader has only the macros of the keywords.
const keywordHeader = "cilk/weft_keywords.h"

// withKeywords has a job include cilk/cilk.h before all else.
func withKeywords(job clangjob.Job) clangjob.Job {
	const program = 2 // clang -cc1
	return job[:program].With("-include", "cilk/cilk.h").With(job[program:]...)
}

// probing is the job with stand-ins for the headers that its source is not yet known to include.
func (u *unit) probing(job clangjob.Job) clangjob.Job {
	switch {
	case !job.Parses():
		return u.including(job, cilk.IncludeDir, cilk.IncludeDir)
	case u.graphs:
		return u.including(job, cilk.ProbeDir, cilk.IncludeDir)
	}
	return u.including(job, cilk.ProbeDir, cilk.ProbeDir)
}

// acceptUnlessExplicit accepts the outcome of probing, unless it failed because the file is Cilk or has graphs.
func (u *unit) acceptUnlessExplicit(ctx context.Context, job clangjob.Job, probed outcome) error {
	if !u.graphs && stoppedAtGraphs(probed) {
		return u.compileGraphs(ctx, job)
	}
	if u.openCilk && job.ReadsSource() && !job.ReadsPreprocessed() && !job.Parses() && lacksKeywords(job, probed) {
		return u.accept(job, u.execute(ctx, withKeywords(u.probing(job))))
	}
	// With a precompiled header or -fopencilk, it is a keyword that stops clang.
	suspect := probed.err != nil && job.ReadsSource() && (u.openCilk || bytes.Contains(bytes.ToLower(probed.stderr), []byte("cilk")))
	if !suspect || !job.Parses() || job.ReadsPreprocessed() {
		return u.accept(job, probed)
	}
	if _, err := u.headers(); err != nil {
		u.warnings = append(u.warnings, "the headers of Cilk are not available: "+firstLine(err.Error()))
		return u.accept(job, probed)
	}
	job = u.including(job, cilk.IncludeDir, cilk.IncludeDir)
	preprocessed := u.execute(ctx, job.Preprocess().With("-dD"))
	if u.openCilk && rewrite.LacksHeader(preprocessed.stdout) {
		job = withKeywords(job)
		preprocessed = u.execute(ctx, job.Preprocess().With("-dD"))
	}
	if preprocessed.err == nil && !rewrite.IsCilk(preprocessed.stdout) {
		return u.accept(job, probed)
	}
	return u.compileCilk(ctx, job, preprocessed)
}

// lacksKeywords reports whether a job that preprocesses or precompiles has met keywords that nothing defined.
func lacksKeywords(job clangjob.Job, done outcome) bool {
	if job.Has("-E") {
		return done.err == nil && rewrite.LacksHeader(outputOf(job, done))
	}
	return done.err != nil && job.Has("-emit-pch")
}

// plusHeader matches clang's error for a header of the reducers of Cilk Plus.
var plusHeader = lazy.Regexp(`'cilk/reducer\w*\.h' file not found`)

const noPlusReducers = "$0: weft does not have the reducers of Cilk Plus; use cilk_reducer, or <cilk/opadd_reducer.h>"

// preprocessedCilk compiles the job, and says so, if its input is Cilk that is already preprocessed.
func (u *unit) preprocessedCilk(ctx context.Context, job clangjob.Job) (done bool, err error) {
	if !job.ReadsPreprocessed() || !job.Parses() {
		return false, nil
	}
	text := u.stdin
	if _, input := job.Input(); input != "-" {
		text, _ = os.ReadFile(input) // clang says what is wrong with the file
	}
	if !rewrite.IsCilk(text) {
		return false, nil
	}
	return true, u.compileCilk(ctx, job, outcome{stdout: text})
}

// compileCilk takes its diagnostics from the serial elision, in which clang sees the user's own text
// and macros. The elision is also what is left to build if weft fails.
func (u *unit) compileCilk(ctx context.Context, job clangjob.Job, preprocessed outcome) error {
	u.cilk = true
	elision := job.Expanding().With("-Wno-unknown-pragmas").With(elisionMacros()...)
	checked := u.execute(ctx, elision.Check())
	if checked.err != nil {
		checked.stderr = plusHeader().ReplaceAll(checked.stderr, []byte(noPlusReducers))
		return u.refuse(job, checked)
	}
	if preprocessed.err != nil {
		return u.refuse(job, outcome{stderr: preprocessed.stderr, err: preprocessed.err})
	}
	req := u.request(job)
	source, err := rewrite.Source(req.Name, preprocessed.stdout)
	if _, past := errors.AsType[*limit.Error](err); past {
		failed := req.refuse(err)
		failed.ownText = true
		return u.fallBack(ctx, elision, failed, checked.stderr)
	} else if err != nil {
		return u.misuse(job, checked, err.Error())
	}
	// Errors need locations, whatever the user asked for.
	req.Options.StripDebug = !job.NeedsLocations()
	frontJob := u.reassociating(ctx, job, &req).FromPreprocessed()
	front := rewrittenFrontEnd(ctx, frontJob, source, req.Options.StripDebug)
	if req.IR, front.stdout = front.stdout, nil; front.err != nil {
		u.stderr.Write(checked.stderr)
		return u.refuse(job, front)
	}
	var failed *failure
	if job.GeneratesCode() {
		if failed = u.raiseBeforeMerging(ctx, &req, source); failed == nil {
			failed, err = u.attempt(ctx, elision, req, checked.stderr)
		}
	} else if _, failed = req.compile(ctx); failed == nil || !failed.misuse {
		return u.accept(job, checked)
	}
	switch {
	case failed == nil || ctx.Err() != nil:
		return cmp.Or(err, ctx.Err())
	case failed.misuse:
		return u.misuse(job, checked, failed.summary)
	}
	return u.fallBack(ctx, elision, failed, checked.stderr)
}

// raiseBeforeMerging is for one source of a whole program. LLVM's linker makes one type of all structs that look
// alike, after which no closure or member could be told to hold a reducer.
func (u *unit) raiseBeforeMerging(ctx context.Context, req *request, source []byte) *failure {
	if len(u.parts) < 2 || !rewrite.HasReducers(source) {
		return nil
	}
	raised, failed := request{Name: req.Name, IR: req.IR}.compile(ctx)
	if failed == nil {
		req.IR = raised.IR
	}
	return failed
}

func rewrittenFrontEnd(ctx context.Context, job clangjob.Job, source []byte, debugInfo bool) outcome {
	if rewrite.DefinesMacros(source) {
		expanded := capture(command(ctx, job.Expanding().Preprocess()...), source)
		if source = expanded.stdout; expanded.err != nil {
			return expanded
		}
	}
	return capture(command(ctx, job.Descriptive().FrontEnd(debugInfo)...), source)
}

// refuse ends a job as clang does after an error: with no output, not even an old one.
func (u *unit) refuse(job clangjob.Job, done outcome) error {
	removeOutput(job)
	return u.accept(job, done)
}

func (u *unit) misuse(job clangjob.Job, checked outcome, message string) error {
	removeOutput(job)
	fmt.Fprintf(&u.stderr, "%s%s\n", checked.stderr, message)
	return errReported
}

// A file with dataflow graphs goes through weft at every level, and with the locations that its errors
// need. The stand-in for hpvm.h shows that a file is one. So does the output for a file that has its own
// copy of the header, or is preprocessed: it names HPVM's functions, which no library defines.

// stoppedAtGraphs reports whether it is the stand-in that made a job fail.
func stoppedAtGraphs(probed outcome) bool {
	return probed.err != nil && bytes.Contains(probed.stderr, []byte(hpvm.ProbeMessage))
}

// leftGraphs reports whether clang, having compiled a source by itself, left calls of HPVM in its output.
func leftGraphs(job clangjob.Job, done outcome) bool {
	return done.err == nil && job.Splits() && hpvm.Mentions(outputOf(job, done))
}

// outputOf returns what a job has printed, or has written to its file.
func outputOf(job clangjob.Job, done outcome) []byte {
	output := done.stdout
	if info, err := os.Stat(job.Output()); err == nil && info.Mode().IsRegular() && job.Output() != "-" {
		output, _ = os.ReadFile(job.Output())
	}
	return output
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
