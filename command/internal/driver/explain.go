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

	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/command/internal/explain"
	"github.com/weft-compiler/weft/command/internal/profile"
)

// An explanation is one weft explain command.
type explanation struct {
	format, output   string
	profile, project string
	filter           explain.Filter
	args             []string // for the compiler
}

// ExplainHelp describes the options that weft explain adds to the compiler's.
const ExplainHelp = `  -p FOLDER                explain the compilations that compile_commands.json in FOLDER lists
  --profile FILE           rank the loops by what a run under WEFT_PROFILE=FILE has recorded
  --file PATTERN           show only the verdicts in such files
  --function PATTERN       show only those in such functions
  --line N[-M]             show only those on such lines
  --all                    fold no verdict, however short or cold its loop
  --format FORMAT          text, json or html; the default follows the name of the output, or is text
  -o FILE                  write the verdicts to FILE; a folder gets an overview and a page for each source
`

// Explain compiles as Run or a project's build does, and writes a verdict for each loop, task and heap array.
func Explain(ctx context.Context, args []string) error {
	x, err := parseExplanation(clangjob.Expand(args))
	if err != nil {
		return err
	}
	return x.carryOut(ctx)
}

func (x explanation) carryOut(ctx context.Context) (err error) {
	var measured *profile.Profile
	if x.profile != "" {
		if measured, err = profile.Read(x.profile); err != nil {
			return err
		}
	}
	var surveys []*survey
	var failed error // of some of a project's sources, which leaves the others their verdicts
	if x.project != "" {
		surveys, failed, err = surveyProject(ctx, x.project, x.args)
	} else {
		surveys = make([]*survey, 1)
		surveys[0], err = surveyCommand(ctx, slices.Concat(runDefaults(x.args), x.args))
	}
	if err != nil {
		return err
	}
	program, err := x.link(ctx, surveys)
	if err != nil {
		return err
	}
	report, err := explain.New(program, measured)
	if err != nil {
		return err
	}
	if err := report.Narrow(x.filter); err != nil {
		return err
	}
	return cmp.Or(x.write(report), failed)
}

func (x explanation) wantsPages() bool {
	info, err := os.Stat(x.output)
	return strings.HasSuffix(x.output, "/") || x.output != "-" && err == nil && info.IsDir()
}

func (x explanation) write(report *explain.Report) error {
	if !x.wantsPages() {
		text, err := explain.Formats[x.format](report)
		if err != nil {
			return err
		}
		return save(x.output, text)
	}
	pages, err := report.Pages()
	if err = cmp.Or(err, os.MkdirAll(x.output, 0o777)); err != nil {
		return err
	}
	for name, text := range pages {
		if err := save(filepath.Join(x.output, name), text); err != nil {
			return err
		}
	}
	return nil
}

func parseExplanation(args []string) (explanation, error) {
	x := explanation{output: "-"}
	set := func(field *string) func(string) { return func(value string) { *field = value } }
	add := func(list *[]string) func(string) { return func(value string) { *list = append(*list, value) } }
	if i := slices.Index(args, "--"); i >= 0 { // what follows is for a program that is not run
		args = args[:i]
	}
	rest, err := takeOptions(args, map[string]func(string){
		"--format": set(&x.format), "--output": set(&x.output), "-o": set(&x.output), profileOption: set(&x.profile), "-p": set(&x.project),
		"--file": add(&x.filter.Files), "--function": add(&x.filter.Functions), "--line": add(&x.filter.Lines),
	})
	if err != nil {
		return x, err
	}
	x.filter.All = slices.Contains(rest, "--all")
	x.args = slices.DeleteFunc(rest, func(arg string) bool { return arg == "--all" || arg == "-c" || arg == "-S" }) // nothing is kept anyway
	if named := strings.TrimPrefix(filepath.Ext(x.output), "."); x.format == "" && explain.Formats[named] != nil {
		x.format = named
	}
	if x.wantsPages() && cmp.Or(x.format, "html") != "html" {
		return x, fmt.Errorf("%s is a folder, and only html has several pages", x.output)
	}
	if x.format = cmp.Or(x.format, "text"); explain.Formats[x.format] == nil {
		return x, fmt.Errorf("unknown format %q; the formats are text, json and html", x.format)
	}
	if x.project == "" && len(x.args) == 0 {
		return x, errors.New("name the sources with the flags of their build, or the build's folder with -p")
	}
	return x, cmp.Or(x.filter.Check(), checkOverwrite(x.profile, x.output))
}

// takeOptions gives each option its value, which follows it or its "=", and returns the other arguments.
func takeOptions(args []string, options map[string]func(value string)) (rest []string, err error) {
	for i := 0; i < len(args); i++ {
		name, value, joined := strings.Cut(args[i], "=")
		switch take := options[name]; {
		case take == nil:
			rest = append(rest, args[i])
		case joined:
			take(value)
		case i+1 == len(args):
			return nil, fmt.Errorf("%s needs a value", name)
		default:
			i++
			take(args[i])
		}
	}
	return rest, nil
}
