// Package passpage turns the dumps of a compilation into a page that shows the IR after each pass.
package passpage

import (
	"strings"

	"github.com/weft-compiler/weft/command/internal/inspect"
	"github.com/weft-compiler/weft/internal/base/lazy"
)

// A Stage is a module's text at one point of a compilation.
type Stage struct {
	Name string // of the pass that has just run
	IR   []byte
}

var dumpHeading = lazy.Regexp(`(?m)^; \*\*\* IR after (.+) \*\*\*\n`)

// Stages splits what a pass manager has dumped after its passes.
func Stages(dump []byte) []Stage {
	headings := dumpHeading().FindAllSubmatchIndex(dump, -1)
	stages := make([]Stage, len(headings))
	for i, at := range headings {
		end := len(dump)
		if i+1 < len(headings) {
			end = headings[i+1][0]
		}
		stages[i] = Stage{string(dump[at[2]:at[3]]), dump[at[1]:end]}
	}
	return stages
}

// A history is the text of one function at each stage, which is empty where it has no definition.
type history struct {
	name  string
	texts []string
}

var definedName = lazy.Regexp(`@(` + inspect.Name + `)\(`)

// histories lists the functions in the order in which they appear.
func histories(stages []Stage) []*history {
	var all []*history
	byName := map[string]*history{}
	for i, stage := range stages {
		for _, text := range strings.Split("\n"+string(stage.IR), "\ndefine ")[1:] {
			text, _, _ = strings.Cut(text, "\n}\n")
			name := strings.Trim(definedName().FindStringSubmatch(text)[1], `"`)
			if byName[name] == nil {
				byName[name] = &history{name, make([]string, len(stages))}
				all = append(all, byName[name])
			}
			byName[name].texts[i] = "define " + text + "\n}\n"
		}
	}
	return all
}
