package command

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/command/internal/driver"
	"github.com/weft-compiler/weft/command/internal/inspect"
)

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
