package driver

// Each command of a project has a folder of its own to run in, and so gets a process of its own.

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/command/internal/compdb"
	"github.com/weft-compiler/weft/command/internal/explain"
)

// SurveyCommand is the hidden subcommand that must call Survey.
const SurveyCommand = "survey-worker"

// Survey answers for one command of a project.
func Survey(ctx context.Context, args []string, out io.Writer) error {
	s, err := surveyCommand(ctx, clangjob.WithoutOutputs(clangjob.Expand(args)))
	if reason, ok := errors.AsType[unsuited](err); ok {
		s, err = &survey{Program: explain.Program{Skipped: []explain.Skipped{{Reason: reason.Error()}}}}, nil
	}
	if err != nil {
		return err
	}
	return gob.NewEncoder(out).Encode(s)
}

// surveyProject adds some flags to each command. If some sources cannot be compiled, failed says so.
func surveyProject(ctx context.Context, folder string, flags []string) (surveys []*survey, failed, err error) {
	listed, err := compdb.Read(folder)
	if err != nil {
		return nil, nil, err
	}
	if i := slices.IndexFunc(flags, isSource); i >= 0 {
		return nil, nil, fmt.Errorf("-p explains all sources of a project; to see one, use --file %s", flags[i])
	}
	entries := distinctCommands(listed)
	if len(entries) == 0 {
		return nil, nil, fmt.Errorf("%s lists no source in C or C++ that exists", folder)
	}
	surveys = make([]*survey, len(entries))
	var mu sync.Mutex
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	done := 0
	for i, e := range entries {
		workers.Go(func() error {
			s, complaints := surveyEntry(ctx, e, flags)
			mu.Lock()
			defer mu.Unlock()
			if done++; ctx.Err() == nil {
				fmt.Fprintf(os.Stderr, "[%d/%d] %s\n%s", done, len(entries), explain.Shortened(e.Path(e.File)), complaints)
			}
			if complaints != nil {
				failed = errReported
			}
			surveys[i] = s
			return nil
		})
	}
	if err := cmp.Or(workers.Wait(), ctx.Err()); err != nil {
		return nil, nil, err
	}
	if !slices.ContainsFunc(surveys, func(s *survey) bool { return len(s.Modules) > 0 }) {
		first := surveys[0].Skipped[0]
		return nil, nil, fmt.Errorf("no source has verdicts; %s: %s", first.File, first.Reason)
	}
	return surveys, failed, nil
}

// distinctCommands makes one entry of those that differ only in their outputs, or in which source of a command they name. A
// source that is gone was most likely a probe of the compiler.
func distinctCommands(listed []compdb.Entry) (entries []compdb.Entry) {
	seen := map[string]int{}
	for _, e := range listed {
		if _, err := os.Stat(e.Path(e.File)); err != nil || !slices.Contains(sourceExtensions, filepath.Ext(e.File)) {
			continue
		}
		command := fmt.Sprint(e.Directory, clangjob.WithoutOutputs(e.Arguments))
		if i, ok := seen[command]; ok {
			entries[i].Links = append(entries[i].Links, e.Links...)
		} else {
			seen[command], entries = len(entries), append(entries, e)
		}
	}
	return entries
}

// surveyEntry also returns what the compiler has said, if it has failed.
func surveyEntry(ctx context.Context, e compdb.Entry, flags []string) (s *survey, complaints []byte) {
	args, cxx := e.Flags()
	if slices.Contains(args, "-c") { // such a command ignores it
		args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "-fweft-whole-program" })
	}
	if cxx {
		args = append([]string{CXXMode}, args...)
	}
	self, err := os.Executable()
	cmd := command(ctx, slices.Concat([]string{self, SurveyCommand}, appendOptions(args, append(slices.Clone(flags), "-w")))...)
	cmd.Dir = e.Directory
	done := capture(cmd, nil)
	s = &survey{}
	if err = cmp.Or(err, done.err); err == nil {
		err = gob.NewDecoder(bytes.NewReader(done.stdout)).Decode(s)
	}
	if err != nil {
		s.Skipped, complaints = []explain.Skipped{{Reason: "it could not be compiled"}}, done.stderr
		if len(complaints) == 0 {
			complaints = fmt.Appendln(nil, "weft: error:", err)
		}
	}
	for i := range s.Skipped {
		s.Skipped[i].File = explain.Shortened(e.Path(e.File))
	}
	if e.Links != nil {
		s.Links = e.Links
	}
	return s, complaints
}
