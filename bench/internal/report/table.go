package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Table gives the first build's times and the others' speed-ups, with the notes that they need.
func (s Suite) Table() string {
	rows := [][]string{slices.Concat([]string{"Program", s.Builds[0] + ", s"}, s.Builds[1:])}
	for _, p := range s.Programs {
		row := []string{p.Name}
		for build := range s.Builds {
			row = append(row, p.cell(build))
		}
		rows = append(rows, row)
	}
	return Markdown(append(rows, s.meanRow(), s.buildRow())) + s.notes()
}

func (p Program) cell(build int) string {
	sample := p.Samples[build]
	if sample.Failed() {
		return "fails"
	}
	text := Figure(sample.Median())
	if build > 0 {
		text = Figure(p.Speedup(build))
	}
	if len(sample.Runs) > 1 {
		text += fmt.Sprintf(" ±%.0f%%", 100*sample.spread())
	}
	if sample.Differs {
		text += " †"
	}
	return text
}

func (s Suite) meanRow() []string {
	row := make([]string, 1+len(s.Builds))
	row[0] = "**geometric mean**"
	for build := 1; build < len(s.Builds); build++ {
		if mean, ok := s.Mean(build); ok {
			row[1+build] = "**" + Figure(mean) + "**"
		}
	}
	return row
}

func (s Suite) buildRow() []string {
	row := []string{"building them all, s"}
	for build := range s.Builds {
		total := 0.0
		for _, p := range s.Programs {
			total += p.Samples[build].BuildSeconds
		}
		row = append(row, fmt.Sprintf("%.1f", total))
	}
	return row
}

func (s Suite) notes() string {
	var notes []string
	if s.has(func(sample Sample) bool { return sample.Differs }) {
		notes = append(notes, fmt.Sprintf("† The output differs from %s's.", s.Builds[0]))
	}
	if s.has(Sample.Failed) {
		notes = append(notes, "A build that fails counts as 1 in the mean.")
	}
	if slices.ContainsFunc(s.Programs, func(p Program) bool { return !p.counts() }) {
		notes = append(notes, "The mean leaves out `"+noGain+"*`.")
	}
	if notes == nil {
		return ""
	}
	return "\n" + strings.Join(notes, " ") + "\n"
}

func (s Suite) has(match func(Sample) bool) bool {
	return slices.ContainsFunc(s.Programs, func(p Program) bool { return slices.ContainsFunc(p.Samples, match) })
}

// Figure prints a positive number to three digits, or to the unit, and never with an exponent.
func Figure(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64)
	return strconv.FormatFloat(x, 'f', max(0, 2-int(math.Floor(math.Log10(rounded)))), 64)
}

// Markdown lays out a table whose first row is its head, and whose first column alone is text.
func Markdown(rows [][]string) string {
	var table strings.Builder
	for i, row := range rows {
		fmt.Fprintf(&table, "| %s |\n", strings.Join(row, " | "))
		if i == 0 {
			fmt.Fprintf(&table, "|---|%s\n", strings.Repeat("--:|", len(row)-1))
		}
	}
	return table.String()
}
