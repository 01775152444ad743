package driver

// -fsanitize=cilk and -fcilktool are OpenCilk's flags, which a stock clang does not know.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/runtime"
	"github.com/weft-compiler/weft/transform/cilktool"
)

const toolFlag = "-fcilktool"

// toolFlags is what those flags have said so far.
type toolFlags struct {
	races bool
	named string
}

// sanitizers notes a flag that lists sanitizers, and returns what is left of it for clang.
func (t *toolFlags) sanitizers(name, list string) []string {
	all := splitList(list)
	others := seq.Keep(all, func(s string) bool { return s != "cilk" })
	if len(others) < len(all) || name == "-fno-sanitize" && slices.Contains(all, "all") {
		t.races = name == "-fsanitize"
	}
	if len(others) == 0 {
		return nil
	}
	return []string{name + "=" + strings.Join(others, ",")}
}

func (t toolFlags) tool() (cilktool.Tool, error) {
	named := cilktool.Tool(t.named)
	switch {
	case t.races && named != "":
		return "", errors.New("-fsanitize=cilk and " + toolFlag + " cannot be combined; build the program once for each")
	case t.races:
		return cilktool.Race, nil
	case named == cilktool.Race || named != "" && !slices.Contains(cilktool.All(), named):
		return "", fmt.Errorf("unknown tool '%s' in %s; the tools are %s, %s and %s, and the race detector is -fsanitize=cilk",
			named, toolFlag, cilktool.Scale, cilktool.Instructions, cilktool.Benchmark)
	}
	return named, nil
}

// useTool sets the options, and defines the macro by which the tool's header knows of it.
func (f *flags) useTool(t toolFlags) error {
	tool, err := t.tool()
	if tool == "" {
		return err
	}
	macro := "-D__cilkscale__"
	if tool == cilktool.Race {
		macro = "-D__cilksan__"
	}
	f.options.Tool, f.whole = string(tool), f.whole && !tool.Serial()
	f.clangArgs = appendOptions(f.clangArgs, []string{"--start-no-unused-arguments", macro, "--end-no-unused-arguments"})
	return nil
}

func (f *flags) checksRaces() bool { return f.options.Tool == string(cilktool.Race) }

// detectorArgs are the arguments for clang that put all of the race detector in a link. Each library may bring its own
// copy, so the program's is exported, and is the one that all use.
func (b *build) detectorArgs(ctx context.Context, link clangjob.Job) ([]string, error) {
	if !b.checksRaces() {
		return nil, nil
	}
	how, more := runtime.BySymbols, []string{"-Wl,--export-dynamic-symbol=weft_rt_*"}
	if link.Has("-shared") || !link.Has("-lc") {
		how, more = runtime.NoInterposition, nil
	} else if link.Has("-static") {
		how, more = runtime.ByWrapping, []string{runtime.WrapFlag}
	}
	archive, err := runtime.RaceArchive(ctx, toolchainOf(b.clang, abiFlags(b.clangArgs)), how)
	return append([]string{"-Wl,--push-state,--whole-archive", "-Xlinker", archive, "-Wl,--pop-state"}, more...), err
}
