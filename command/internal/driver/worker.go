package driver

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"syscall"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/analysis/dataflow"
	"github.com/weft-compiler/weft/command/internal/bisect"
	"github.com/weft-compiler/weft/frontend/cilk"
	"github.com/weft-compiler/weft/internal/base/limit"
	"github.com/weft-compiler/weft/internal/system/cache"
	"github.com/weft-compiler/weft/transform"
)

// WorkerCommand is the hidden subcommand that must call Worker. weft.Compile runs in a child
// process, because a fault in isl or a stack overflow cannot be recovered from in Go.
const WorkerCommand = "compile-worker"

type request struct {
	Name    string
	IR      []byte
	Options weft.Options
	Sites   bisect.Filter
	Record  bool // list the sites that are admitted
	Trace   bool // take one function at a time, and name each step on standard error
}

type response struct {
	Result weft.Result
	Sites  []transform.Site
	Error  string
	Misuse bool // the error is in a Cilk program or a dataflow graph
	Limit  bool // it is that the input is past a limit
	Crash  bool // it names a pass that failed
}

// Worker answers one request. Dumps go to descriptor 3, as standard error is kept for crashes.
func Worker(in io.Reader, out io.Writer) error {
	// Collections find little, as much stays alive until the end. The first waits for some 120 MiB.
	debug.SetGCPercent(3000)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, 300)
	debug.SetMaxStack(1 << 30) // stacks double, so the default stops at half of this
	var req request
	var err error
	if req.IR, err = decode(in, &req); err != nil {
		return err
	}
	var resp response
	req.Options.Dump, req.Options.Admits = os.NewFile(3, "dump"), req.admits(&resp.Sites)
	if req.Trace {
		runtime.GOMAXPROCS(1)
	}
	if result, err := weft.Compile(req.Name, req.IR, req.Options); err != nil {
		resp.describe(err)
	} else {
		resp.Result = *result
	}
	ir := resp.Result.IR
	resp.Result.IR = nil
	message, err := encode(resp, ir)
	if err == nil {
		_, err = io.Copy(out, message)
	}
	return err
}

// encode puts the IR after the rest of a message. It may be huge, and gob would copy it several times.
func encode[T request | response](rest T, ir []byte) (io.Reader, error) {
	var head bytes.Buffer
	encoder := gob.NewEncoder(&head)
	return io.MultiReader(&head, bytes.NewReader(ir)), errors.Join(encoder.Encode(rest), encoder.Encode(len(ir)))
}

func decode[T request | response](message io.Reader, rest *T) (ir []byte, err error) {
	var size int
	in := bufio.NewReader(message) // gob reads no further than it must from such a reader
	decoder := gob.NewDecoder(in)
	if err := cmp.Or(decoder.Decode(rest), decoder.Decode(&size)); err != nil || size == 0 {
		return nil, err
	}
	ir = make([]byte, size)
	_, err = io.ReadFull(in, ir)
	return ir, err
}

func (resp *response) describe(err error) {
	_, inCilk := errors.AsType[*cilk.Misuse](err)
	_, inGraph := errors.AsType[*dataflow.Error](err)
	_, resp.Limit = errors.AsType[*limit.Error](err)
	resp.Error, resp.Misuse = err.Error(), inCilk || inGraph
	if crash, ok := errors.AsType[*transform.Crash](err); ok {
		resp.Error, resp.Crash = resp.Error+"\n"+string(crash.Stack), true
	}
}

// admits returns the request's filter of sites, which adds to admitted if they are to be recorded.
func (r request) admits(admitted *[]transform.Site) func(transform.Site) bool {
	if !r.Sites.Active() && !r.Record && !r.Trace {
		return nil
	}
	var mu sync.Mutex
	filter := r.Sites.Admits()
	return func(site transform.Site) bool {
		if !filter(site) {
			return false
		}
		if r.Trace {
			traceStep(site)
		}
		if r.Record {
			mu.Lock()
			defer mu.Unlock()
			*admitted = append(*admitted, site)
		}
		return true
	}
}

const stepMark = "weft-step: "

func traceStep(site transform.Site) {
	switch {
	case site.Pass == transform.Restore:
		fmt.Fprintf(os.Stderr, "%safter the optional passes\n", stepMark)
	case site.Func == "":
		fmt.Fprintf(os.Stderr, "%sin pass %s\n", stepMark, site.Pass)
	default:
		fmt.Fprintf(os.Stderr, "%sin pass %s on function %s\n", stepMark, site.Pass, site.Func)
	}
}

func lastStep(trace string) string {
	if i := strings.LastIndex(trace, stepMark); i >= 0 {
		return firstLine(trace[i+len(stepMark):])
	}
	return ""
}

// compile takes its sites from the environment, unless it has its own.
func (r request) compile(ctx context.Context) (*weft.Result, *failure) {
	if err := limit.Size("IR", len(r.IR), limit.FileSize); err != nil {
		return nil, r.refuse(fmt.Errorf("%s:1:1: error: %w", r.Name, err))
	}
	if !r.Sites.Active() {
		r.Sites = sitesFromEnvironment()
	}
	resp, stderr, err := r.send(ctx)
	failed := &failure{request: r, summary: firstLine(resp.Error), log: resp.Error + "\n" + string(stderr), misuse: resp.Misuse, refused: resp.Limit}
	switch {
	case err != nil:
		failed.summary = fmt.Sprintf("the compiler crashed (%v)", err)
		cache.Sweep() // it may have been building a library for the GPU
	case resp.Error == "" && r.Record:
		if err := trialFolder().Record(resp.Sites); err != nil {
			return nil, r.refuse(err)
		}
		fallthrough
	case resp.Error == "":
		return &resp.Result, nil
	}
	outOfMemory := endingSignal(err) == syscall.SIGKILL
	if _, located := failed.inputError(); !interrupted(ctx, err) && !located && !resp.Crash && !outOfMemory {
		failed.diagnose(ctx)
	}
	return nil, failed
}

func (r request) send(ctx context.Context) (resp response, stderr []byte, err error) {
	self, err := os.Executable()
	if err != nil {
		return resp, nil, err
	}
	ir := r.IR
	r.IR = nil
	message, err := encode(r, ir)
	if err != nil {
		return resp, nil, err
	}
	cmd := command(ctx, self, WorkerCommand)
	cmd.ExtraFiles = []*os.File{os.Stderr}
	done := captureTied(cmd, message, func() {})
	if done.err != nil {
		return resp, done.stderr, done.err
	}
	resp.Result.IR, err = decode(bytes.NewReader(done.stdout), &resp)
	return resp, done.stderr, err
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}
