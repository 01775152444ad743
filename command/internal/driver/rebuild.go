package driver

// weft run --build has a project's own command build it. Its compiler is weft both times, since CMake keeps the one that it was
// first given. For the reference, the environment has weft hand every command to clang.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/command/internal/compare"
	"github.com/weft-compiler/weft/command/internal/compdb"
	"github.com/weft-compiler/weft/internal/base/seq"
)

func (e errand) runProject(ctx context.Context) error {
	if e.compare {
		return e.compareProject(ctx)
	}
	mode := ""
	if e.profile {
		mode = withProfile
	}
	if _, err := e.buildProject(ctx, "weft", mode); err != nil {
		return err
	}
	return e.runProgram(ctx, e.programArgs, explanation{project: filepath.Join(e.dir, "weft")})
}

// compareProject has weft's build come second, so that it is the one that stays.
func (e errand) compareProject(ctx context.Context) error {
	var byClang []string
	reference := compare.Entrant{Name: "clang", Cmd: command(ctx, e.programArgs...), Build: func() (err error) {
		byClang, err = e.buildProject(ctx, "clang", asClang)
		return err
	}}
	challenger := compare.Entrant{Name: "weft", Cmd: command(ctx, e.programArgs...), Build: func() error {
		byWeft, err := e.buildProject(ctx, "weft", "")
		if i := slices.IndexFunc(byClang, func(file string) bool { return !slices.Contains(byWeft, file) }); err == nil && i >= 0 {
			return fmt.Errorf("the second build has not compiled %s again; %s", byClang[i], adviseRebuilding)
		}
		return err
	}}
	return e.compareRuns(ctx, reference, challenger)
}

const adviseRebuilding = "the command must build everything anew, as make clean && make and cmake --build DIR --clean-first do"

// buildProject returns the sources that were compiled. It records them in a folder with the builder's name.
func (e errand) buildProject(ctx context.Context, builder, mode string) (sources []string, err error) {
	fmt.Fprintf(os.Stderr, "weft: building with %s\n", builder)
	record := filepath.Join(e.dir, builder)
	compilers, err := compilerVariables()
	if err != nil {
		return nil, err
	}
	cmd := command(ctx, "/bin/sh", "-c", e.build)
	cmd.Env = slices.Concat(cmd.Environ(), compilers, []string{recordVariable + "=" + record, modeVariable + "=" + mode})
	if done := capture(cmd, nil); done.err != nil {
		fmt.Fprintf(os.Stderr, "%s%s", done.stdout, done.stderr)
		return nil, errors.Join(ctx.Err(), fmt.Errorf("the build with %s has failed: %w", builder, done.err))
	}
	entries, err := compdb.Read(record)
	if err != nil {
		return nil, fmt.Errorf("the build has not had weft compile anything; %s, and take its compiler from $CC and $CXX, "+
			"as in: make CC=$CC CXX=$CXX", adviseRebuilding)
	}
	return seq.Keep(seq.Map(entries, func(e compdb.Entry) string { return e.Path(e.File) }), func(file string) bool {
		_, err := os.Stat(file) // a probe of the compiler is gone
		return err == nil
	}), nil
}

// compilerVariables names weft as the compiler, also to the wrappers of MPI, unless a variable already does.
func compilerVariables() (settings []string, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	for _, c := range []struct{ variable, link, command string }{{"CC", "weft-clang", "cc"}, {"CXX", "weft-clang++", "c++"}} {
		compiler := filepath.Join(filepath.Dir(self), c.link)
		if _, err := os.Stat(compiler); err != nil {
			compiler = self + " " + c.command
		}
		for _, name := range []string{c.variable, "OMPI_" + c.variable, "MPICH_" + c.variable} {
			if now := os.Getenv(name); !strings.Contains(now, "weft") && !strings.Contains(now, "mpi") {
				settings = append(settings, name+"="+compiler)
			}
		}
	}
	return settings, nil
}
