package driver

// A build of a project can be asked, through the environment, to list its commands, and to build in another way.

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/command/internal/compdb"
	"github.com/weft-compiler/weft/internal/base/seq"
)

const (
	// recordVariable names the folder whose compile_commands.json each command adds itself to.
	recordVariable = "WEFT_RECORD"
	// modeVariable is what weft run sets for the builds of a project.
	modeVariable         = "WEFT_BUILD_MODE"
	asClang, withProfile = "clang", "profile"
)

// record adds a command that has succeeded. Its arguments are as the user gave them, and clangArgs as they were before the link added any.
func (b *build) record(ctx context.Context, folder string, args, clangArgs []string) error {
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	b.clangArgs = clangArgs
	plan, ok := b.plan(ctx)
	if !ok {
		return nil
	}
	compiler := "weft-clang"
	if slices.Contains(args, CXXMode) {
		compiler, args = "weft-clang++", seq.Keep(args, func(arg string) bool { return arg != CXXMode })
	}
	jobs := seq.Keep(slices.Concat(plan.Units...), func(job clangjob.Job) bool { return job.ReadsSource() && job.GeneratesCode() })
	sources := seq.Map(jobs, func(job clangjob.Job) string {
		_, input := job.Input()
		return input
	})
	var entries []compdb.Entry
	for i, source := range sources {
		own := seq.Keep(args, func(arg string) bool { return b.whole || arg == source || !slices.Contains(sources, arg) })
		e := compdb.Entry{Directory: here, File: source, Arguments: append([]string{compiler}, own...), Output: jobs[i].Output()}
		if plan.Link != nil {
			e.Output = plan.Link.Output()
		}
		if !isStream(source) {
			entries = append(entries, e)
		}
	}
	if len(entries) > 0 {
		if err := compdb.Add(folder, entries); err != nil {
			return err
		}
	}
	if plan.Link == nil || plan.Link.Has("-r") {
		return nil
	}
	files := seq.Keep(args, func(arg string) bool { return !isStream(arg) && filepath.Ext(arg) != "" && arg[0] != '-' })
	at := compdb.Entry{Directory: here}
	return compdb.AddLink(folder, compdb.Link{Output: at.Path(plan.Link.Output()), Shared: plan.Link.Has("-shared")}, seq.Map(files, at.Path))
}

// buildInMode is run, in the way that the environment asks for.
func (b *build) buildInMode(ctx context.Context) error {
	if os.Getenv(modeVariable) != asClang || b.printLink {
		return b.run(ctx)
	}
	b.actAsClang()
	return b.clangAlone(ctx, nil)
}

// actAsClang gives the command what weft's build would have had without asking, and the serial elision of any Cilk.
func (b *build) actAsClang() {
	b.clangArgs = appendOptions(b.clangArgs, b.elisionOptions())
	if b.openCilk {
		b.clangArgs = appendOptions(b.clangArgs, []string{"-D__cilk=300"})
	}
	if !clangjob.Job(b.clangArgs).Has("-c", "-S", "-E", "-M", "-MM", "-v", "-r", "-nostdlib", "-fsyntax-only") {
		b.clangArgs = appendOptions(b.clangArgs, []string{"-Qunused-arguments", "-Wl,--as-needed,-lm,-lpthread,-ldl"})
	}
}
