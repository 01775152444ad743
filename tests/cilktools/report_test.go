// Package cilktools tests the race detector and the scalability analyser. To add a test of the detector, put a program
// in testdata/races, with "// race" on each line that it must name, and "// report: PATTERN" for what else it must say.
package cilktools

import (
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

const raceStatus = 66

// A place is a line of a file, which is named without its folder.
type place struct {
	file string
	line int
}

// A race is two accesses, in serial order.
type race [2]place

var accessLine = regexp.MustCompile(`(?m)^  (?:parallel )?(?:atomic )?(?:read|write)(?: by .+?)? at .*\n(?:      called from .*\n)*`)

// ownPlace matches a frame that is not in a header of the system.
var ownPlace = regexp.MustCompile(`(?:at|from) (\S+\.c(?:pp)?):(\d+)`)

// reportedRaces also checks the exit status.
func reportedRaces(t *testing.T, r cprog.Result) (races []race) {
	t.Helper()
	for i, access := range accessLine.FindAllString(r.Stderr, -1) {
		if i%2 == 0 {
			races = append(races, race{})
		}
		if at := ownPlace.FindStringSubmatch(access); at != nil {
			line, _ := strconv.Atoi(at[2])
			races[i/2][i%2] = place{filepath.Base(at[1]), line}
		}
	}
	if want := min(len(races), 1) * raceStatus; r.Code != want {
		t.Fatalf("%s after %d reports, want status %d:\n%s", r.Status, len(races), want, r.Stderr)
	}
	return races
}
