package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/weft-compiler/weft/internal/driver"
)

func graphCommand() *cobra.Command {
	const summary = "Draw a program, as DOT or SVG"
	long := summary + ". FILE is C, C++ or IR, and FLAGS are clang's. The kinds are:\n"
	for _, p := range driver.Pictures {
		long += fmt.Sprintf("\n  %-10s %s", p.Name, p.Summary)
	}
	var graph driver.Graph
	cmd := &cobra.Command{
		Use:   "graph [flags] KIND FILE [-- FLAGS]",
		Short: summary,
		Long:  long,
		RunE: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				args, graph.Flags = args[:dash], args[dash:]
			}
			if len(args) != 2 {
				return errors.New("weft graph takes a kind of picture and one file, as in: weft graph dataflow prog.c")
			}
			graph.Kind, graph.Input = args[0], args[1]
			return graph.Run(cmd.Context())
		},
	}
	cmd.Flags().StringVarP(&graph.Output, "output", "o", "-", "write the picture to `FILE`")
	cmd.Flags().StringVar(&graph.Format, "format", "", "write `FORMAT`, dot or svg; the default is svg if the output ends in .svg")
	return cmd
}
