package compare

import (
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
)

func TestTheFirstDifferenceIsShown(t *testing.T) {
	long := strings.Repeat("x", 5000)
	for _, c := range []struct {
		a, b, showsA, showsB string
		line, caret          int
	}{
		{"one\né2\n", "one\né3\n", "é2", "é3", 2, 1},
		{"", "a\n", "<end of output>", "a", 1, 0},
		{"a", "a\n", "a<end of output>", "a<end of line>", 1, 1},
		{"\t\x00\n", "\t\x1b\r\n", `\t\x00`, `\t\x1b\r`, 1, 2},
		{long + "a" + long, long + "b\n", "..." + long[:40] + "a" + long[:39] + "...", "..." + long[:40] + "b", 1, 43},
	} {
		a, b := section(c.a), section(c.b)
		at, differ, err := firstDifference(a, b)
		showsA, caret := at.show(a)
		showsB, _ := at.show(b)
		if err != nil || !differ || at.line != c.line || caret != c.caret || showsA != c.showsA || showsB != c.showsB {
			t.Errorf("%.20q and %.20q: line %d, %q and %q, caret %d, error %v", c.a, c.b, at.line, showsA, showsB, caret, err)
		}
		if _, differ, _ := firstDifference(a, section(c.a)); differ {
			t.Errorf("%.20q differs from itself", c.a)
		}
	}
}

func section(text string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
}

func TestAStreamThatStaysOpenHoldsUpNoRun(t *testing.T) {
	source, producer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer producer.Close()
	in, sofar := newInput(source), ""
	for _, more := range []string{"first\n", "second\n"} { // the second run reads further than the first
		if _, err := producer.WriteString(more); err != nil {
			t.Fatal(err)
		}
		sofar += more
		cmd := exec.Command("head", "-n", strconv.Itoa(strings.Count(sofar, "\n")))
		disconnect, err := in.connect(cmd)
		if err != nil {
			t.Fatal(err)
		}
		got, err := cmd.Output()
		if disconnect(); err != nil || string(got) != sofar {
			t.Errorf("got %q and %v, want %q", got, err, sofar)
		}
	}
}
