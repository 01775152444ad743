package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/weft-compiler/weft/backend/serial"
	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/command/internal/explain"
	"github.com/weft-compiler/weft/frontend/cilk"
	"github.com/weft-compiler/weft/internal/system/toolchain"
	"github.com/weft-compiler/weft/transform"
)

// An explanation is one weft explain command.
type explanation struct {
	format, output string
	args           []string // for the compiler
}

// Explain compiles as Run does, links nothing, and writes a verdict for each loop, task and heap array.
func Explain(ctx context.Context, args []string) error {
	x, err := parseExplanation(clangjob.Expand(args))
	if err != nil {
		return err
	}
	program, err := x.survey(ctx)
	if err != nil {
		return err
	}
	text, err := explain.Formats[x.format](explain.New(program))
	if err != nil {
		return err
	}
	return save(x.output, text)
}

func parseExplanation(args []string) (explanation, error) {
	x := explanation{output: "-", args: runDefaults(args)}
	valued := map[string]*string{"--format": &x.format, "--output": &x.output, "-o": &x.output}
	for i := 0; i < len(args) && args[i] != "--"; i++ { // what follows is for a program that is not run
		name, value, joined := strings.Cut(args[i], "=")
		switch field := valued[name]; {
		case args[i] == "-c", args[i] == "-S": // nothing is kept anyway
		case field == nil:
			x.args = append(x.args, args[i])
		case joined:
			*field = value
		case i+1 == len(args):
			return x, fmt.Errorf("%s needs a value", name)
		default:
			i++
			*field = args[i]
		}
	}
	if named := strings.TrimPrefix(filepath.Ext(x.output), "."); x.format == "" && explain.Formats[named] != nil {
		x.format = named
	}
	if x.format = cmp.Or(x.format, "text"); explain.Formats[x.format] == nil {
		return x, fmt.Errorf("unknown format %q; the formats are text, json and html", x.format)
	}
	return x, nil
}

// survey compiles into a folder that it then removes.
func (x explanation) survey(ctx context.Context) (program explain.Program, err error) {
	b, err := newBuild(ctx, x.args, toolchain.Find)
	if err != nil {
		return program, err
	}
	defer b.close()
	if b.noScratch != nil {
		return program, b.noScratch
	}

	var mu sync.Mutex
	b.remarks = remarkFilter{collect: func(remarks []transform.Remark) {
		mu.Lock()
		defer mu.Unlock()
		program.Remarks = append(program.Remarks, remarks)
	}}
	b.strict = true // after a fall back on clang, no verdict would be true
	b.options.Survey, program.OneThread = true, b.options.Target == serial.Target.Name()
	// The survey needs the names and types of variables, whatever -g the user has given.
	b.clangArgs = append(b.clangArgs, "-g0", "-o", filepath.Join(b.scratch, programName))
	plan, ok := b.plan(ctx)
	if !ok {
		return program, cmp.Or(foreground(ctx, b.clangCommand("-fsyntax-only", "-Qunused-arguments")...), errors.New("clang refuses these flags"))
	}
	sources, err := x.sourcesOf(plan)
	if err != nil {
		return program, err
	}
	skipCodeGeneration(plan)
	if err := b.compileAll(ctx, plan); err != nil {
		return program, err
	}
	for _, job := range sources {
		done := capture(command(ctx, b.including(job, cilk.IncludeDir, cilk.IncludeDir).Expanding().Preprocess()...), nil)
		if done.err != nil {
			return program, childError(job[0], done.err)
		}
		program.Preprocessed = append(program.Preprocessed, done.stdout)
	}
	return program, nil
}

// skipCodeGeneration spares clang the slowest of its work, none of which bears on a verdict.
func skipCodeGeneration(plan clangjob.Plan) {
	for _, jobs := range plan.Units {
		if i := slices.Index(jobs[0], "-emit-obj"); i >= 0 && isMergeable(jobs) {
			jobs[0][i] = "-emit-llvm-bc"
			jobs[0] = slices.DeleteFunc(jobs[0], func(word string) bool { return word == "-vectorize-loops" || word == "-vectorize-slp" })
		}
	}
}

// sourcesOf returns the jobs that read C or C++, or says why there would be nothing to explain.
func (x explanation) sourcesOf(plan clangjob.Plan) ([]clangjob.Job, error) {
	sources := slices.DeleteFunc(slices.Concat(plan.Units...), func(job clangjob.Job) bool { return !job.ReadsSource() || !job.Parses() })
	if len(sources) == 0 {
		return nil, errors.New("there is no C or C++ to explain; name a source, as in: weft explain prog.c")
	}
	for _, job := range sources {
		_, input := job.Input()
		if err := checkOverwrite(input, x.output); err != nil {
			return nil, err
		}
		switch info, err := os.Stat(input); {
		case err != nil || !info.Mode().IsRegular():
			return nil, fmt.Errorf("%s is not a file, and weft explain must read its source again to quote it", displayName(input))
		case !strings.Contains(plan.Triple, "linux"):
			return nil, fmt.Errorf("weft transforms code only for Linux, not for %s", plan.Triple)
		case !optimizes(job):
			return nil, errors.New("weft transforms loops only at -O2 and above, and not with -ffreestanding")
		case !job.Splits():
			return nil, fmt.Errorf("with these flags %s is compiled by clang alone", input)
		}
	}
	return sources, nil
}
