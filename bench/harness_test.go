package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/bench/internal/report"
	"github.com/weft-compiler/weft/internal/test/cprog"
)

// standIn is clang, building a program that prints what the macros say.
func standIn(rival bool, macros ...string) contender {
	return contender{title: "stand-in", rival: rival, compiler: func(t testing.TB, flags ...string) cprog.Compiler {
		return cprog.Clang(t, flags...).With(macros...)
	}}
}

func standInSource(t *testing.T) string {
	const text = `int printf(const char *, ...);
int main(void) { return printf("result %d\n%f\n", RESULT, (double)SECONDS) < 0 || STATUS; }
`
	path := filepath.Join(t.TempDir(), "program.c")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

var baseline = standIn(false, "-DRESULT=1", "-DSECONDS=6", "-DSTATUS=0")

func TestTrialNotesWhatRivalsDo(t *testing.T) {
	tr := newTrial(t, standInSource(t), []contender{
		baseline,
		standIn(false, "-DRESULT=1", "-DSECONDS=2", "-DSTATUS=0"),
		standIn(true, "-DRESULT=2", "-DSECONDS=3", "-DSTATUS=0"),
		standIn(true, "-DRESULT=1", "-DSECONDS=1", "-DSTATUS=1"),
		standIn(true),
	}, printedTime)
	tr.round(t)
	tr.round(t)
	table := report.Suite{Builds: titles(tr.field), Programs: []report.Program{tr.Program}}.Table()
	if want := "| program | 6.00 ±0% | 3.00 ±0% | 2.00 ±0% † | fails | fails |"; !strings.Contains(table, want) {
		t.Errorf("no row %s in:\n%s", want, table)
	}
}

// A verdict takes the failure that would have ended the test.
type verdict struct {
	testing.TB
	message chan string
}

func (v verdict) Fatalf(format string, args ...any) {
	v.message <- fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func TestTrialEndsWhenWeftDiffers(t *testing.T) {
	for _, c := range lineUp(t, "weft weft-1")[1:] {
		c.compiler = standIn(false, "-DRESULT=2", "-DSECONDS=2", "-DSTATUS=0").compiler
		tr, v := newTrial(t, standInSource(t), []contender{baseline, c}, printedTime), verdict{t, make(chan string)}
		go func() {
			defer close(v.message)
			tr.round(v)
		}()
		if message := <-v.message; !strings.Contains(message, "output differs") {
			t.Errorf("%s: the round ended with %q", c.name, message)
		}
	}
}

func TestPageHasASectionForEachSuite(t *testing.T) {
	for _, name := range strings.Fields(*suites) {
		if err := (report.Section{Page: "../docs/performance.md", Name: name}).Check(); err != nil {
			t.Error(err)
		}
	}
}

func TestRateTable(t *testing.T) {
	got := rateTable("Rate", []column{{"small", []string{"ceiling", "own"}, []float64{50, 40}}}, true)
	if want := "| Rate | small |\n|---|--:|\n| `ceiling` | 50.0 |\n| `own` | 40.0 (80%) |\n"; got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}
