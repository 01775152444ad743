package hpvm

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

const example = "../../examples/pipeline/edges.c"

// findEdges does what the example does, in plain loops.
func findEdges() string {
	const width, height, frames, steep = 64, 32, 8, 70
	clamped := func(image func(x, y int) int) func(x, y int) int {
		return func(x, y int) int { return image(max(0, min(x, width-1)), max(0, min(y, height-1))) }
	}
	var counts, picture string
	for t := range frames {
		frame := clamped(func(x, y int) int {
			if dx, dy, radius := x-10-4*t, 2*(y-height/2), 10+2*t; dx*dx+dy*dy < radius*radius {
				return 200
			}
			return 40
		})
		row := func(x, y int) int { return frame(x-1, y) + 2*frame(x, y) + frame(x+1, y) }
		soft := clamped(func(x, y int) int { return (row(x, y-1) + 2*row(x, y) + row(x, y+1)) / 16 })
		var marks []byte
		for y := range height {
			for x := range width {
				mark := byte('.')
				if dx, dy := soft(x+1, y)-soft(x-1, y), soft(x, y+1)-soft(x, y-1); dx*dx+dy*dy > steep*steep {
					mark = '#'
				}
				marks = append(marks, mark)
			}
			marks = append(marks, '\n')
		}
		picture = string(marks)
		counts += fmt.Sprintf("frame %d: %d pixels on an edge\n", t, strings.Count(picture, "#"))
	}
	return counts + picture
}

func TestExample(t *testing.T) {
	program := cprog.Weft(t, "-O3").Build(t, example)
	for _, threads := range []int{1, 3} {
		if got, want := program.Threads(threads).Run(t), findEdges(); !got.Succeeded() || got.Stdout != want {
			t.Errorf("on %d threads: %s\n%s\nwant:\n%s", threads, got.Status, got.Stdout, want)
		}
	}
}

// The tiles pass on a pointer, but not the one that they allocate.
func TestTilesAllocateOnTheStack(t *testing.T) {
	result, err := cprog.Weft(t).Invoke(t, "-S", "-emit-llvm", "-o", "-", example)
	if err != nil || !strings.Contains(result.Stdout, "alloca [1152 x i8]") || strings.Contains(result.Stdout, "@malloc") {
		t.Errorf("want the rows of a tile in an alloca, got %v:\n%s", err, result.Stdout)
	}
}

// Graphviz lays a picture out differently in each version, so only its words are compared.
func TestPictureInTheDocs(t *testing.T) {
	testenv.Tool(t, "dot")
	testenv.Clang(t)
	drawn, err := exec.Command(testenv.Weft(t), "graph", "dataflow", "--format", "svg", example).Output()
	if err != nil {
		t.Fatal(err)
	}
	kept, err := os.ReadFile("../../docs/pipeline.svg")
	if err != nil {
		t.Fatal(err)
	}
	if got, want := words(drawn), words(kept); !strings.Contains(got, "find_edges") || got != want {
		t.Errorf("the example's picture has\n%s\nbut that in the docs has\n%s", got, want)
	}
}

func words(svg []byte) string {
	var list []string
	for _, match := range regexp.MustCompile(`>([^<]*)</text>`).FindAllSubmatch(svg, -1) {
		list = append(list, string(match[1]))
	}
	slices.Sort(list)
	return strings.Join(list, "|")
}
