package driver

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/command/internal/bisect"
)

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
