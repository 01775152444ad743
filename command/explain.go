package command

import (
	"github.com/spf13/cobra"

	"github.com/weft-compiler/weft/command/internal/driver"
)

func explainCommand() *cobra.Command {
	const summary = "Say of each loop what weft does with it, or why nothing"
	return &cobra.Command{
		Use:   "explain [--format FORMAT] [-o FILE] [FLAGS] FILE...",
		Short: summary,
		Long: summary + ". Tasks and heap arrays of structs get a verdict too.\n\n" +
			"  --format FORMAT          text, json or html; the default follows the name of the output, or is text\n" +
			"  -o FILE                  write the verdicts to FILE\n\n" +
			"FLAGS are as for weft run: clang's, after -O3 -march=native, and these:\n\n" + driver.FlagHelp(),
		Example: `  weft explain prog.c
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
