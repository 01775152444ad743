package command

// The commands that take clang's command line, and so leave their flags for the driver to read.

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/weft-compiler/weft/command/internal/driver"
)

func compilerCommand(name, summary string, mode ...string) *cobra.Command {
	extension, variable, link := "c", "CC", "weft-clang"
	if len(mode) > 0 {
		extension, variable, link = "cpp", "CXX", "weft-clang++"
	}
	return &cobra.Command{
		Use:   name + " ARGS...",
		Short: summary,
		Long:  summary + ". -O2 and above transform loops. ARGS are clang's, and these:\n\n" + driver.FlagHelp(),
		Example: fmt.Sprintf(`  weft %[1]s -O3 -march=native main.%[2]s kernel.%[2]s -o prog
  weft %[1]s -O3 -Rpass=weft -Rpass-missed=weft -c kernel.%[2]s
  make %[3]s=%[4]s
  %[3]s=%[4]s cmake -B build`, name, extension, variable, link),
		DisableFlagParsing:    true,
		DisableFlagsInUseLine: true,
		ValidArgsFunction:     completeCompilerFlags(driver.FlagHelp()),
		RunE: func(cmd *cobra.Command, args []string) error {
			if asksForHelp(args) { // build systems search this for clang's options, so those follow
				fmt.Printf("%s\nExamples:\n%s\n\nclang's own help:\n\n", cmd.Long, cmd.Example)
				args = []string{"--help"}
			}
			return driver.CC(cmd.Context(), slices.Concat(mode, args))
		},
	}
}

func runCommand() *cobra.Command {
	const summary = "Build a program with -O3 -march=native and run it"
	flags := driver.RunHelp + driver.FlagHelp()
	return &cobra.Command{
		Use:   "run [FLAGS] FILE... [-- ARGS]",
		Short: summary,
		Long:  summary + ". FLAGS are clang's, and these:\n\n" + flags,
		Example: `  weft run prog.c -- 1000
  weft run --compare prog.c -- 1000 < input.txt
  weft run --profile prog.c -- 1000
  weft run --compare --build 'make clean && make CC=$CC' -- ./prog 1000
  weft run -Rpass=weft -fweft-target=openmp main.c kernel.c`,
		DisableFlagParsing:    true,
		DisableFlagsInUseLine: true,
		ValidArgsFunction:     completeCompilerFlags(flags),
		RunE: func(cmd *cobra.Command, args []string) error {
			if asksForHelp(args) {
				return cmd.Help()
			}
			return driver.Run(cmd.Context(), args)
		},
	}
}

func asksForHelp(args []string) bool {
	return len(args) == 1 && (args[0] == "--help" || args[0] == "-h")
}

func explainCommand() *cobra.Command {
	const summary = "Say of each loop what weft does with it, or why nothing"
	return &cobra.Command{
		Use:   "explain [OPTIONS] [FLAGS] FILE... | -p FOLDER",
		Short: summary,
		Long: summary + ". Tasks and heap arrays of structs get a verdict too.\n\n" +
			driver.ExplainHelp + "\n" +
			"FLAGS are as for weft run: clang's, after -O3 -march=native, and these:\n\n" + driver.FlagHelp(),
		Example: `  weft explain prog.c
  weft explain -p build --profile run.prof -o report/
  weft explain -fassociative-math -fweft-target=cuda prog.c
  weft explain -fweft-whole-program -o report.html main.c solver.c`,
		DisableFlagParsing:    true,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 || asksForHelp(args) {
				return cmd.Help()
			}
			return driver.Explain(cmd.Context(), args)
		},
	}
}
