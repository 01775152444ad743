package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/internal/driver"
)

func optCommand() *cobra.Command {
	var opt driver.Opt
	var list bool
	var gpuMemory string
	o := &opt.Options
	cmd := &cobra.Command{
		Use:   "opt [flags] IN.ll",
		Short: "Transform LLVM IR; with no passes, read, verify and print it",
		RunE: func(cmd *cobra.Command, args []string) error {
			if list {
				return listPasses()
			}
			if len(args) != 1 {
				return errors.New("weft opt takes one input: a .ll or .bc file, or - for standard input")
			}
			opt.Input = args[0]
			if err := driver.SetGPUMemory(o, gpuMemory); err != nil {
				return err
			}
			if slices.Contains(o.Passes, driver.DefaultPasses) {
				if len(o.Passes) > 1 {
					return errors.New("--passes default stands alone; leave passes out of it with --disable")
				}
				o.Optimize, o.Passes = true, nil
			}
			return opt.Run(cmd.Context())
		},
	}
	f := cmd.Flags()
	f.StringVarP(&opt.Output, "output", "o", "-", "write the IR to `FILE`")
	f.StringSliceVar(&o.Passes, "passes", nil, "run these `PASSES` in order, or \"default\" for the standard pipeline")
	f.StringSliceVar(&o.Disable, "disable", nil, "leave these `PASSES` out of the standard pipeline")
	f.BoolVar(&list, "list", false, "name the passes")
	f.StringVar(&o.Target, "target", "", "lower fork-join for `TARGET`: "+strings.Join(weft.Targets(), ", "))
	f.StringVar(&gpuMemory, "gpu-memory", "copy", "give kernels their data by `MODE`: copy or managed")
	f.BoolVar(&o.WholeProgram, "whole-program", false, "presume that no other module names what this one defines, but for main")
	f.Int64SliceVar(&o.Tile, "tile", nil, "use tiles of these `SIZES`, from the outside in")
	f.BoolVar(&o.Reassociate, "reassociate", false, "let floating-point sums be regrouped, as -fassociative-math does")
	f.BoolVar(&o.NoCostModel, "no-cost-model", false, "apply whatever is legal, however small")
	f.BoolVar(&o.StripDebug, "strip-debug", false, "drop debug information from the output")
	f.BoolVar(&o.VerifyEach, "verify-each", false, "verify the module after every pass")
	f.StringSliceVar(&o.PrintBefore, "print-before", nil, "print the IR before these `PASSES`, or \"all\"")
	f.StringSliceVar(&o.PrintAfter, "print-after", nil, "print the IR after these `PASSES`, or \"all\"")
	f.BoolVar(&opt.Time, "time", false, "print the time of each step")
	f.BoolVar(&opt.Remarks, "remarks", false, "print what each pass did, and why it declined")
	return cmd
}

func listPasses() error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, pass := range weft.Passes() {
		fmt.Fprintf(table, "%s\t%s\n", pass.Name, pass.Summary)
	}
	return table.Flush()
}
