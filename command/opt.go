package command

// The commands that take one file to some point of the pipeline, and show it.

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/command/internal/driver"
	"github.com/weft-compiler/weft/command/internal/inspect"
)

func optCommand() *cobra.Command {
	const summary = "Run passes on a program's IR, and show the IR or its analyses"
	var opt driver.Opt
	cmd := &cobra.Command{
		Use:   "opt [flags] FILE [-- FLAGS]",
		Short: summary,
		Long: summary + ".\nFILE is IR, C or C++, and FLAGS are clang's. With no passes it reads, verifies and prints. The analyses are:\n" +
			viewTable(inspect.Analyses),
		Example: `  weft opt --passes default --target cilk kernel.ll -o out.ll
  weft opt --print scev,deps --function main prog.c
  weft opt --html passes.html prog.c -- -march=native`,
	}
	finish, list := studyFlags(cmd, &opt.Study), optFlags(cmd, &opt)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		args, err := finish(args)
		switch {
		case err != nil:
			return err
		case *list:
			return listPasses()
		case len(args) != 1:
			return errors.New("weft opt takes one input: a .ll, .bc, C or C++ file, or - for IR on standard input")
		}
		opt.Input = args[0]
		return opt.Run(cmd.Context())
	}
	return cmd
}

func optFlags(cmd *cobra.Command, opt *driver.Opt) (list *bool) {
	f, o := cmd.Flags(), &opt.Options
	f.StringSliceVar(&opt.Print, "print", nil, "print these `ANALYSES` in place of the IR")
	f.StringVar(&opt.HTML, "html", "", "write a `PAGE` with the IR after each pass, in place of the IR")
	f.BoolVar(&o.StripDebug, "strip-debug", false, "drop debug information from the output")
	f.StringVar(&o.Tool, "tool", "", "instrument for `TOOL`: "+strings.Join(weft.Tools(), ", "))
	f.BoolVar(&o.VerifyEach, "verify-each", false, "verify the module after every pass")
	f.StringSliceVar(&o.PrintBefore, "print-before", nil, "print the IR before these `PASSES`, or \"all\"")
	f.StringSliceVar(&o.PrintAfter, "print-after", nil, "print the IR after these `PASSES`, or \"all\"")
	f.BoolVar(&opt.Time, "time", false, "print the time of each step")
	f.BoolVar(&opt.Remarks, "remarks", false, "print what each pass did, and why it declined")
	for _, other := range []string{"print", "after", "output"} {
		cmd.MarkFlagsMutuallyExclusive("html", other)
	}
	completeFlags(cmd, map[string]cobra.CompletionFunc{
		"print": someOf(viewChoices(inspect.Analyses)), "print-before": someOf(passChoices("all")), "print-after": someOf(passChoices("all")),
	})
	return f.Bool("list", false, "name the passes")
}

func listPasses() error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, pass := range weft.Passes() {
		fmt.Fprintf(table, "%s\t%s\n", pass.Name, pass.Summary)
	}
	return table.Flush()
}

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

// studyFlags gives cmd the flags that weft opt and weft graph share. Once they are parsed, finish
// completes s, and returns the arguments before "--".
func studyFlags(cmd *cobra.Command, s *driver.Study) (finish func(args []string) ([]string, error)) {
	var gpuMemory string
	f, o := cmd.Flags(), &s.Options
	f.StringVarP(&s.Output, "output", "o", "-", "write to `FILE`")
	f.StringSliceVarP(&s.Functions, "function", "f", nil, "show only the functions of these `NAMES`")
	f.StringSliceVar(&o.Passes, "passes", nil, "run these `PASSES` in order, or \"default\" for the standard pipeline")
	f.StringSliceVar(&o.Disable, "disable", nil, "leave these `PASSES` out of the standard pipeline")
	f.StringVar(&s.After, "after", "", "take the IR as the last run of `PASS` leaves it")
	f.StringVar(&o.Target, "target", "", "lower fork-join for `TARGET`: "+strings.Join(weft.Targets(), ", "))
	f.StringVar(&gpuMemory, "gpu-memory", gpuMemoryModes[0], "give kernels their data by `MODE`: "+strings.Join(gpuMemoryModes, " or "))
	f.BoolVar(&o.WholeProgram, "whole-program", false, "presume that no other module names what this one defines, but for main")
	f.Int64SliceVar(&o.Tile, "tile", nil, "use tiles of these `SIZES`, from the outside in")
	f.BoolVar(&o.Reassociate, "reassociate", false, "let floating-point sums be regrouped, as -fassociative-math does")
	f.BoolVar(&o.NoCostModel, "no-cost-model", false, "apply whatever is legal, however small")
	completeFlags(cmd, map[string]cobra.CompletionFunc{
		"passes": someOf(passChoices(driver.DefaultPasses)), "disable": someOf(passChoices()), "after": oneOf(passChoices()),
		"target": oneOf(weft.Targets()), "gpu-memory": oneOf(gpuMemoryModes),
		"function": cobra.NoFileCompletions, "tile": cobra.NoFileCompletions,
	})
	return func(args []string) ([]string, error) {
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			args, s.Flags = args[:dash], args[dash:]
		}
		if slices.Contains(o.Passes, driver.DefaultPasses) {
			if len(o.Passes) > 1 {
				return nil, errors.New("--passes default stands alone; leave passes out of it with --disable")
			}
			o.Optimize, o.Passes = true, nil
		}
		return args, driver.SetGPUMemory(o, gpuMemory)
	}
}

var gpuMemoryModes = []string{"copy", "managed"}

func viewTable(views []inspect.View) (table string) {
	for _, v := range views {
		table += fmt.Sprintf("\n  %-10s %s", v.Name, v.Summary)
	}
	return table
}
