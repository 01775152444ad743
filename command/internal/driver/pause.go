package driver

// Most files gain nothing, and starting clang takes as long as compiling a small one. So the front end is an
// ordinary run of clang, which shows its IR and waits. If weft changes nothing, that run goes on to write the
// object. For a command that compiles one source, the same run also tells its job, in place of clang -###.

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/frontend/cilk"
	"github.com/weft-compiler/weft/internal/base/limit"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/system/toolchain"
)

// A pausedRun is a clang that waits before its optimiser. One of resume and abandon ends it.
type pausedRun struct {
	ir      []byte
	process *os.Process
	gate    *os.File
	ended   chan outcome
}

// mayPause reports whether the front end needs no options of weft's, and each source goes its own way.
func (b *build) mayPause() bool {
	return !b.cannotPause && !b.associative && !b.whole && !b.wantsLocations() && b.options.Tool == "" &&
		(b.clang.Major == 0 || b.clang.Major >= clangjob.PauseMajor)
}

// pause starts the command that prepare makes of some cc1 options. It returns nil if that ends without pausing.
func (b *build) pause(ctx context.Context, prepare func(dir string, options []string) *exec.Cmd, stdin []byte) *pausedRun {
	dir, err := b.tempDir()
	dumps, gate := filepath.Join(dir, "ir"), filepath.Join(dir, "gate")
	if err != nil || syscall.Mkfifo(gate, 0o600) != nil {
		return nil
	}
	cmd, ended, opened := prepare(dir, clangjob.Pause(dumps, gate)), make(chan outcome, 1), make(chan *os.File)
	started := make(chan *os.Process, 1)
	go func() { ended <- captureTied(cmd, bytes.NewReader(stdin), func() { started <- cmd.Process }) }()
	run := &pausedRun{process: <-started, ended: ended}
	go func() {
		file, _ := os.OpenFile(gate, os.O_WRONLY, 0) // this waits for a reader
		opened <- file
	}()
	select {
	case run.gate = <-opened:
	case <-run.ended:
		if reader, err := os.OpenFile(gate, os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
			(<-opened).Close()
			reader.Close()
		}
		return nil
	}
	// An empty file takes the gate's place, for a pipeline that reads it twice.
	files, _ := os.ReadDir(dumps)
	if run.gate != nil && os.Remove(gate) == nil && os.WriteFile(gate, nil, 0o600) == nil && len(files) == 1 {
		run.ir, _ = readInput(ctx, filepath.Join(dumps, files[0].Name()), limit.FileSize+1)
	}
	os.RemoveAll(dumps)
	if len(run.ir) == 0 {
		run.abandon()
		return nil
	}
	return run
}

func (r *pausedRun) resume() outcome {
	r.gate.Close()
	r.process = nil
	return <-r.ended
}

// abandon returns what clang has printed so far. Its handler of the signal removes what it had begun to write.
func (r *pausedRun) abandon() (stderr []byte) {
	if r == nil || r.process == nil {
		return nil
	}
	_ = r.process.Signal(syscall.SIGTERM) // it may have ended
	return r.resume().stderr
}

// pauseJob runs a job up to its optimiser, if it can.
func (u *unit) pauseJob(ctx context.Context, job clangjob.Job) *pausedRun {
	if run := u.early; run != nil {
		u.early = nil
		return run
	}
	if !u.mayPause() || u.graphs || !job.CanPause() || !toolchain.IsCompiler(job[0]) || isStream(job.Output()) {
		return nil
	}
	return u.pause(ctx, func(_ string, options []string) *exec.Cmd { return command(ctx, u.probing(job).With(options...)...) }, u.stdin)
}

var sourceExtensions = strings.Fields(".c .C .cc .cp .cpp .cxx .c++")

// loneObject guesses the output of a command that just compiles one source, with files that can be read and
// written twice. For any other it returns "". A wrong guess only costs time.
func (b *build) loneObject() string {
	args := clangjob.Job(b.clangArgs)
	sources := seq.Keep(args, func(arg string) bool { return slices.Contains(sourceExtensions, filepath.Ext(arg)) })
	if len(sources) != 1 || !args.Has("-c") || !optimizes(args) || slices.ContainsFunc(args, isStream) || b.verbose() ||
		args.HasPrefix("-###", "-x", "-mllvm", "-MJ", "-gen-cdb", "-save-temps", "--save-temps", "-fno-integrated") {
		return ""
	}
	usual := strings.TrimSuffix(filepath.Base(sources[0]), filepath.Ext(sources[0])) + ".o"
	return cmp.Or(clangjob.Job{b.clang.Path}.With(args...).Output(), usual)
}

// startEarly runs the user's own command up to its optimiser, and returns its plan if that is one job for weft.
func (b *build) startEarly(ctx context.Context) (plan clangjob.Plan, ok bool) {
	object := b.loneObject()
	if object == "" || !b.mayPause() || b.printLink || !toolchain.IsCompiler(b.clang.Path) || os.Getenv("CC_PRINT_OPTIONS") != "" {
		return plan, false
	}
	defer safeguard(object)() // the driver removes it after an error
	var log string
	var passed []string
	run := b.pause(ctx, func(dir string, options []string) *exec.Cmd {
		log, passed = filepath.Join(dir, "jobs"), slices.Concat(b.dialectOptions(cilk.ProbeDir, cilk.ProbeDir), options)
		cmd := toolchain.Mark(command(ctx, b.clangCommand(slices.Concat(colourOptions(), clangjob.Passed(passed))...)...))
		cmd.Env = append(cmd.Env, clangjob.LogVariables(log)...)
		b.confine(cmd)
		return cmd
	}, nil)
	text, _ := os.ReadFile(log)
	job, ok := clangjob.OnlyJob(string(text), passed)
	if run == nil || !ok || !concernsWeft(job) || !job.CanPause() || !strings.Contains(job.Triple(), "linux") {
		run.abandon()
		b.cannotPause = ok // a second try would end the same way
		return plan, false
	}
	b.early = run
	return clangjob.Plan{Triple: job.Triple(), Units: [][]clangjob.Job{{job}}}, true
}

// endFrontEnd gives up a paused run, and returns the diagnostics that a whole front end would have printed.
func (u *unit) endFrontEnd(ctx context.Context, job clangjob.Job, run *pausedRun) []byte {
	said := run.abandon()
	remainder := u.probing(job).Remainder(len(said) > 0)
	if remainder == nil {
		return said
	}
	again := u.execute(ctx, remainder).stderr
	repeated, _ := cutCount(again)
	if byDriver, ok := bytes.CutSuffix(said, repeated); ok {
		return slices.Concat(byDriver, again)
	}
	return said
}
