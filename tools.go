package weft

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/backend/serial"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/cilktool"
	"github.com/weft-compiler/weft/transform/openmp"
)

// Tools lists the values of Options.Tool.
func Tools() []string {
	return seq.Map(cilktool.All(), func(t cilktool.Tool) string { return string(t) })
}

func (o Options) checkTool() error {
	if o.Tool != "" && !slices.Contains(Tools(), o.Tool) {
		return fmt.Errorf("unknown tool %q; the tools are %s", o.Tool, strings.Join(Tools(), ", "))
	}
	return nil
}

// forTool returns the options less those that the tool overrides.
func (o Options) forTool() Options {
	if o.Tool != "" {
		o.OmitUnchanged, o.Summarize = false, false
	}
	if cilktool.Tool(o.Tool).Serial() {
		o.Optimize, o.Passes, o.Imports, o.Target = false, nil, nil, serial.Target.Name()
	}
	return o
}

// instrument runs the tool's passes. Their remarks are about no optimisation, so none is kept.
func instrument(m *ssa.Module, opts Options, result *Result) error {
	tool, own := cilktool.Tool(opts.Tool), &Result{}
	if tool.Serial() {
		if err := result.run(opts.manager(), m, openmp.ForTool); err != nil {
			return err
		}
	}
	err := own.run(opts.manager(), m, tool.Passes())
	result.Warnings, result.Timings = append(result.Warnings, own.Warnings...), append(result.Timings, own.Timings...)
	return err
}
