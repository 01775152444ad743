// Package command is weft's command line, for a program that has added passes or targets to weft.
package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/weft-compiler/weft/command/internal/driver"
	"github.com/weft-compiler/weft/internal/system/toolchain"
)

// Main carries out the command in os.Args, and exits. It runs the passes in a child process of the same
// executable, so whatever a program does before Main, it must do on every start.
func Main() { os.Exit(execute(os.Args)) }

// execute carries out a command line, and returns the status to exit with.
func execute(argv []string) int {
	ctx, root := context.Background(), rootCommand()
	if len(argv) < 2 || argv[1] != driver.WorkerCommand { // a worker has nothing to clear up
		ctx = untilSignal()
	}
	root.SetArgs(append(impliedCommand(argv[0]), argv[1:]...))
	err := toolchain.CheckEntry()
	if err == nil {
		err = root.ExecuteContext(ctx)
	}
	if status, ok := errors.AsType[driver.ExitStatus](context.Cause(ctx)); ok {
		return int(status)
	}
	if status, ok := errors.AsType[driver.ExitStatus](err); ok {
		return int(status)
	}
	if errors.Is(err, syscall.EPIPE) {
		return 128 + int(syscall.SIGPIPE)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "weft: error:", err)
		return 1
	}
	return 0
}

// impliedCommand lets a link such as weft-clang serve tools that want a compiler in one word.
func impliedCommand(program string) []string {
	for link, name := range map[string]string{"weft-clang": "cc", "weft-clang++": "c++", "weft-cc": "cc", "weft-c++": "c++"} {
		if strings.HasSuffix(program, link) {
			return []string{name}
		}
	}
	return []string{}
}

// untilSignal turns the first signal to end into a cancellation, whose cause is the status to exit
// with, so that children stop and temporary files go. A second signal ends weft at once.
func untilSignal() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a closed pipe is then an error like any other
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	go func() {
		number, _ := (<-signals).(syscall.Signal)
		signal.Stop(signals)
		cancel(driver.ExitStatus(128 + number))
	}()
	return ctx
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "weft",
		Short: "weft makes ordinary C run on every core, and print the same bits",
		Example: `  weft run --compare prog.c                    # is it faster than clang's build, and the same?
  weft cc -O3 -march=native prog.c -o prog     # build, as with clang
  make CC=weft-clang`,
		SilenceErrors: true,
		SilenceUsage:  true,
		Version:       version(),
	}
	root.AddCommand(
		compilerCommand("cc", "Compile and link C, as clang does"),
		compilerCommand("c++", "Compile and link C++, as clang++ does", driver.CXXMode),
		runCommand(),
		explainCommand(),
		optCommand(),
		graphCommand(),
		doctorCommand(),
		gpusimCommand(),
		versionCommand(),
		completionCommand(),
		&cobra.Command{
			Use:                driver.SurveyCommand,
			Hidden:             true,
			DisableFlagParsing: true,
			RunE:               func(cmd *cobra.Command, args []string) error { return driver.Survey(cmd.Context(), args, os.Stdout) },
		},
		&cobra.Command{
			Use:    driver.WorkerCommand,
			Hidden: true,
			RunE:   func(*cobra.Command, []string) error { return driver.Worker(os.Stdin, os.Stdout) },
		},
	)
	return root
}
