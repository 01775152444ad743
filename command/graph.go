package command

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/weft-compiler/weft/command/internal/driver"
	"github.com/weft-compiler/weft/command/internal/inspect"
)

func graphCommand() *cobra.Command {
	const summary = "Draw a program, as DOT or SVG"
	var graph driver.Graph
	cmd := &cobra.Command{
		Use:   "graph [flags] KIND FILE [-- FLAGS]",
		Short: summary,
		Long:  summary + ". FILE is C, C++ or IR, and FLAGS are clang's. The kinds are:\n" + viewTable(inspect.Pictures),
		Example: `  weft graph cfg --function main prog.c -o main.svg
  weft graph tasks --passes default prog.c -o tasks.svg     # after the passes
  weft graph calls prog.c -- -Iinclude | dot -Tpdf > calls.pdf`,
		ValidArgsFunction: func(cmd *cobra.Command, args []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			return oneOf(viewChoices(inspect.Pictures))(cmd, args, word)
		},
	}
	finish := studyFlags(cmd, &graph.Study)
	cmd.Flags().StringVar(&graph.Format, "format", "", "write `FORMAT`, dot or svg; the default is svg if the output ends in .svg")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"format": oneOf([]string{"dot", "svg"})})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		args, err := finish(args)
		if err != nil {
			return err
		}
		if len(args) != 2 {
			return errors.New("weft graph takes a kind of picture and one file, as in: weft graph cfg prog.c")
		}
		graph.Kind, graph.Input = args[0], args[1]
		return graph.Run(cmd.Context())
	}
	return cmd
}
