package bench

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/bench/internal/report"
	"github.com/weft-compiler/weft/internal/test/cprog"
)

func writeCeilings(t *testing.T, section report.Section) {
	sides, mebibytes, steps := []int{1200, 2585}, 512, 256 // the second side is ten times the work
	if testing.Short() {
		sides, mebibytes, steps = []int{120}, 8, 2
	}
	tries := *rounds + 1 // the first warms up
	product := cprog.Weft(t, optimized...).With("-lopenblas").Build(t, "bench/ceilings/product.c")
	bandwidth := cprog.Clang(t, optimized...).With("-fopenmp").Build(t, "bench/ceilings/bandwidth.c")
	stencils := cprog.Weft(t, optimized...).Build(t, "bench/ceilings/stencils.c")

	var products, streams, sweeps []column
	for _, threads := range slices.Compact([]int{1, allThreads()}) {
		for _, side := range sides {
			products = append(products, measureColumn(t, fmt.Sprintf("side %d, threads: %d", side, threads), onThreads(product, threads),
				side, tries))
		}
		streams = append(streams, measureColumn(t, fmt.Sprint("threads: ", threads), onThreads(bandwidth, threads), mebibytes, tries))
		sweeps = append(sweeps, measureColumn(t, fmt.Sprint("threads: ", threads), onThreads(stencils, threads), steps, tries))
	}
	text := fmt.Sprintf("Best of %d. %s\n\n%s\n%s\n%s", tries, setting(t, contenders[:1]),
		rateTable("Product, GFLOP/s", products, true), rateTable("Memory, GB/s", streams, false),
		rateTable("Stencil, % of arithmetic peak", sweeps, false))
	t.Logf("\n%s", text)
	if err := section.Write(text); err != nil {
		t.Fatal(err)
	}
}

// A column is what one run of a program in ceilings prints: a name and a rate on each line.
type column struct {
	head  string
	names []string
	rates []float64
}

func measureColumn(t testing.TB, head string, p cprog.Program, size, tries int) column {
	c := column{head: head}
	for line := range strings.Lines(reference(t, p, strconv.Itoa(size), strconv.Itoa(tries)).Stdout) {
		var name string
		var rate float64
		if _, err := fmt.Sscan(line, &name, &rate); err != nil {
			t.Fatalf("no name and rate in %q: %v", line, err)
		}
		c.names, c.rates = append(c.names, name), append(c.rates, rate)
	}
	return c
}

// rateTable can also give each rate as a share of the first in its column.
func rateTable(corner string, columns []column, shares bool) string {
	rows := [][]string{{corner}}
	for _, name := range columns[0].names {
		rows = append(rows, []string{"`" + name + "`"})
	}
	for _, c := range columns {
		rows[0] = append(rows[0], c.head)
		for i, rate := range c.rates {
			cell := fmt.Sprintf("%.1f", rate)
			if shares && i > 0 {
				cell += fmt.Sprintf(" (%.0f%%)", 100*rate/c.rates[0])
			}
			rows[1+i] = append(rows[1+i], cell)
		}
	}
	return report.Markdown(rows)
}
