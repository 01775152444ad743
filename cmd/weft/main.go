// Command weft is a parallelising C and C++ compiler that stands in front of clang.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/weft-compiler/weft/internal/driver"
)

func main() {
	ctx, root := context.Background(), rootCommand()
	if len(os.Args) < 2 || os.Args[1] != driver.WorkerCommand { // a worker has nothing to clear up
		ctx = untilSignal()
		root.SetArgs(slices.Concat(impliedCommand(os.Args[0]), os.Args[1:]))
	}
	err := root.ExecuteContext(ctx)
	if status, ok := errors.AsType[driver.ExitStatus](context.Cause(ctx)); ok {
		os.Exit(int(status))
	}
	if status, ok := errors.AsType[driver.ExitStatus](err); ok {
		os.Exit(int(status))
	}
	if errors.Is(err, syscall.EPIPE) {
		os.Exit(128 + int(syscall.SIGPIPE))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "weft: error:", err)
		os.Exit(1)
	}
}

// impliedCommand lets a link called weft-cc or weft-c++ serve tools that want a compiler in one word.
func impliedCommand(program string) []string {
	for _, name := range []string{"cc", "c++"} {
		if strings.HasSuffix(program, "weft-"+name) {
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
		Use:               "weft",
		Short:             "weft makes ordinary C run on every core, and print the same bits",
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{HiddenDefaultCmd: true},
	}
	root.AddCommand(
		compilerCommand("cc", "Compile and link C, as clang does"),
		compilerCommand("c++", "Compile and link C++, as clang++ does", driver.CXXMode),
		runCommand(),
		optCommand(),
		graphCommand(),
		doctorCommand(),
		gpusimCommand(),
		&cobra.Command{
			Use:    driver.WorkerCommand,
			Hidden: true,
			RunE:   func(*cobra.Command, []string) error { return driver.Worker(os.Stdin, os.Stdout) },
		},
	)
	return root
}

func compilerCommand(name, summary string, mode ...string) *cobra.Command {
	return &cobra.Command{
		Use:                name + " ARGS...",
		Short:              summary,
		Long:               summary + ". -O2 and above transform loops.\n\n" + driver.FlagHelp(),
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if asksForHelp(args) {
				fmt.Printf("%s\nAll other options are clang's:\n\n", cmd.Long)
			}
			return driver.CC(cmd.Context(), slices.Concat(mode, args))
		},
	}
}

func runCommand() *cobra.Command {
	const summary = "Build a program with -O3 -march=native and run it"
	return &cobra.Command{
		Use:                   "run [FLAGS] FILE... [-- ARGS]",
		Short:                 summary,
		Long:                  summary + ". FLAGS are clang's, and these:\n\n" + driver.FlagHelp(),
		DisableFlagParsing:    true,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if asksForHelp(args) {
				return cmd.Help()
			}
			return driver.Run(cmd.Context(), args)
		},
	}
}

func asksForHelp(args []string) bool { return len(args) == 1 && args[0] == "--help" }
