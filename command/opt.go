package command

import (
	"errors"
	"fmt"
	"os"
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
