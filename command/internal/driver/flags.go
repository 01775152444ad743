package driver

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/command/internal/bisect"
	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/internal/base/seq"
)

// flags is a command line, less what only weft understands, and what that part said.
type flags struct {
	clangArgs []string
	options   weft.Options
	ptxFile   string
	whole     bool // options.WholeProgram is set only once the sources are one module
	strict    bool
	openCilk  bool
	printLink bool
	remarks   remarkFilter
	sites     bisect.Filter
	bisect    bool
	test      string // the command of -fweft-bisect, if it has one
	inTrial   bool   // the command is one of those that a search runs

	associative bool // -fassociative-math is in force
}

// FlagHelp describes the flags that weft adds to clang's.
func FlagHelp() string {
	return `  -fweft-target=TARGET     what runs parallel code: ` + strings.Join(weft.Targets(), ", ") + `; the first is the default
  -fweft-gpu-memory=MODE   how kernels get their data: copy, the default, or managed
  -fweft-emit-ptx=FILE     save the PTX of the kernels
  -fweft-whole-program     these sources are the whole program; optimise them as one module
  -fweft-disable=PASS,...  leave passes out; weft opt --list names them
  -fweft-tile=SIZE,...     the sizes of tiles, from the outside in, in place of weft's choice
  -fweft-no-cost-model     apply, and run in parallel, whatever is legal, however small
  -fweft-profile           under WEFT_PROFILE=FILE, also time the loops that weft leaves alone
  -fweft-strict            fail where weft would warn and fall back on clang
  -fweft-bisect[=COMMAND]  find the transform after which COMMAND fails, or the output is not that of clang's build
  -fweft-skip=SITE,...     leave out the transforms at these sites, each PASS:FUNCTION:FILE:LINE:COLUMN or its first fields
  -fweft-stop-at=SITE      of that site's pass apply just that site, and run no pass after it
  -fopencilk               define __cilk, and take Cilk's keywords without <cilk/cilk.h>; so does -fcilkplus
  -fsanitize=cilk          run the tasks one by one, and report their races
  -fcilktool=TOOL          measure work and span: cilkscale, cilkscale-instructions or cilkscale-benchmark
  --print-link-flags       print what another compiler needs to link weft's objects
  -Rpass=weft              say what was transformed
  -Rpass-missed=weft       say what was not, and why
`
}

func parseFlags(args []string) (flags, error) {
	f := flags{options: weft.Options{Target: weft.Targets()[0], VerifyEach: os.Getenv("WEFT_VERIFY_EACH") == "1"}}
	f.sites = sitesFromEnvironment()
	var tools toolFlags
	for _, arg := range args {
		switch name, value, _ := strings.Cut(arg, "="); {
		case (name == "-fsanitize" || name == "-fno-sanitize") && value != "":
			f.clangArgs = append(f.clangArgs, tools.sanitizers(name, value)...)
		case name == toolFlag && value != "":
			tools.named = value
		case arg == "-fweft-strict":
			f.strict = true
		case arg == profileFlag:
			f.options.Sample = true
		case arg == "--print-link-flags":
			f.printLink = true
		case arg == "-fopencilk", arg == "-fcilkplus":
			f.openCilk = true
		case arg == "-lcilkrts", arg == "-lopencilk": // weft's runtime takes their place
		case arg == "-fweft-no-cost-model":
			f.options.NoCostModel = true
		case arg == "-fweft-whole-program":
			f.whole = true
		case name == "-fweft-gpu-memory" && value != "":
			if err := SetGPUMemory(&f.options, value); err != nil {
				return f, err
			}
		case name == "-fweft-emit-ptx" && value != "":
			f.ptxFile = value
		case name == "-fweft-tile" && value != "":
			if err := setTile(&f.options, value); err != nil {
				return f, err
			}
		case name == "-fweft-target" && value != "":
			f.options.Target = value
		case name == "-fweft-disable" && value != "":
			f.options.Disable = slices.AppendSeq(f.options.Disable, strings.SplitSeq(value, ","))
		case arg == bisectFlag || name == bisectFlag && value != "":
			f.bisect, f.test = true, value
		case name == skipFlag && value != "":
			f.sites.Skip = append(f.sites.Skip, splitList(value)...)
		case name == stopFlag && value != "":
			f.sites.StopAt = value
		case strings.HasPrefix(arg, "-fweft") || strings.HasPrefix(arg, "-fno-weft"):
			return f, fmt.Errorf("unknown flag '%s'; use one of these:\n%s", arg, strings.TrimRight(FlagHelp(), "\n"))
		case f.remarks.claim(arg):
		default:
			f.noteAssociative(arg)
			f.clangArgs = append(f.clangArgs, arg)
		}
	}
	if f.options.Sample = f.options.Sample || os.Getenv(modeVariable) == withProfile; f.options.Sample {
		f.keepLines()
	}
	err := cmp.Or(f.useTool(tools), f.options.Check(), checkSites(f.sites), f.joinTrial())
	return f, err
}

const profileFlag = "-fweft-profile"

var debugLevel = lazy.Regexp(`^-g(gdb|lldb)?[0-3]?$|^-g(dwarf|line-tables-only|mlt)`)

// keepLines makes sure of what the sampler needs: the lines of the program's addresses, and tables to unwind its stack by.
func (f *flags) keepLines() {
	options := []string{"--start-no-unused-arguments", "-fasynchronous-unwind-tables"}
	if levels := seq.Keep(f.clangArgs, debugLevel().MatchString); len(levels) == 0 || strings.HasSuffix(levels[len(levels)-1], "0") {
		options = append(options, "-gline-tables-only")
	}
	f.clangArgs = appendOptions(f.clangArgs, append(options, "-gno-split-dwarf", "--end-no-unused-arguments"))
}

func setTile(o *weft.Options, sizes string) error {
	o.Tile = nil
	for word := range strings.SplitSeq(sizes, ",") {
		size, err := strconv.ParseInt(word, 10, 64)
		if err != nil {
			return fmt.Errorf("'%s' is not the size of a tile; give numbers, as in -fweft-tile=32,256", word)
		}
		o.Tile = append(o.Tile, size)
	}
	return nil
}

// SetGPUMemory applies the value of -fweft-gpu-memory.
func SetGPUMemory(o *weft.Options, mode string) error {
	if mode != "copy" && mode != "managed" {
		return fmt.Errorf("unknown GPU memory mode %q; the modes are copy, managed", mode)
	}
	o.ManagedMemory = mode == "managed"
	return nil
}

// The flags that select sites, and the variables that do the same in a build whose flags are fixed.
const (
	skipFlag, skipVariable = "-fweft-skip", "WEFT_SKIP"
	stopFlag, stopVariable = "-fweft-stop-at", "WEFT_STOP_AT"
)

// trialVariable names the folder of a search, in the commands of its trials.
const trialVariable = "WEFT_BISECT_TRIAL"

func trialFolder() bisect.Folder { return bisect.Folder(os.Getenv(trialVariable)) }

func splitList(list string) []string {
	return strings.FieldsFunc(list, func(c rune) bool { return c == ',' })
}

func sitesFromEnvironment() bisect.Filter {
	return bisect.Filter{Skip: splitList(os.Getenv(skipVariable)), StopAt: os.Getenv(stopVariable)}
}

func checkSites(f bisect.Filter) error {
	var passes []string
	for _, pass := range weft.Passes() {
		passes = append(passes, pass.Name)
	}
	for _, pattern := range slices.Concat(f.Skip, splitList(f.StopAt)) {
		if err := bisect.CheckPattern(pattern, passes); err != nil {
			return err
		}
	}
	if strings.Contains(f.StopAt, ",") {
		return fmt.Errorf("%s takes one site", stopFlag)
	}
	return nil
}

// joinTrial narrows the command's sites to those of the trial that it is part of, if there is one.
func (f *flags) joinTrial() error {
	if trialFolder() == "" {
		return nil
	}
	trial, err := trialFolder().Filter()
	if err != nil {
		return fmt.Errorf("%s is set, but no search is running; unset it", trialVariable)
	}
	trial.Skip, trial.StopAt = slices.Concat(f.sites.Skip, trial.Skip), cmp.Or(trial.StopAt, f.sites.StopAt)
	f.sites, f.inTrial, f.bisect = trial, true, false
	return nil
}

// spellFilter gives the flags that select the same sites.
func spellFilter(f bisect.Filter) string {
	var words []string
	if len(f.Skip) > 0 {
		words = append(words, skipFlag+"="+strings.Join(f.Skip, ","))
	}
	if f.StopAt != "" {
		words = append(words, stopFlag+"="+f.StopAt)
	}
	return strings.Join(words, " ")
}
