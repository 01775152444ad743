// Package profile reads what a program has recorded under WEFT_PROFILE. runtime/src/system/profile.c and sample.c
// write it.
package profile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/weft-compiler/weft/internal/base/lazy"
)

// An Outcome is how a run of a nest went, as the runtime's enum weft_ran has it.
type Outcome int

// The outcomes. A run that fails the test at stage n, from 1, has Failed + n.
const (
	Parallel Outcome = iota
	Alone            // the new code ran, on one thread
	Small
	Lost   // the chooser took the original
	Inside // a parallel region
	Failed
)

// A Tally counts the runs of one version that have had one outcome.
type Tally struct {
	Unit    uint32
	Key     uint64
	Outcome Outcome
	Runs    int64
	Time    time.Duration `json:"ns"`
}

// A Profile sums up the processes of one run.
type Profile struct {
	Name               string
	Processes, Workers int
	// Time is that of all processes together, and Parallel the part of it in which threads shared work.
	Time, Parallel time.Duration
	Tallies        []Tally
	// Capped says that the counts of Small and Inside may be too low.
	Capped bool

	// Only a program that was built with -fweft-profile has these.
	Sampled bool
	Samples []Sample
	Stamps  map[Stamp]bool
}

// A Stamp names one build of one unit.
type Stamp struct{ Unit, Hash uint64 }

// A process is the contents of one file.
type process struct {
	Version   int           `json:"weft_profile"`
	Began     int64         // in nanoseconds since 1970
	Time      time.Duration `json:"ns"`
	Parallel  time.Duration `json:"parallel_ns"`
	Workers   int
	Pid, Rank int
	Capped    bool
	Tallies   []Tally

	Sampled  bool
	Segments []segment
	Samples  []stack
}

// Read takes in a file, and those that the other ranks and the children of the same run have put beside it.
func Read(path string) (*Profile, error) {
	first, err := readProcess(path)
	if err != nil {
		return nil, err
	}
	p, objects := &Profile{Name: path, Stamps: map[Stamp]bool{}}, objects{}
	all := []*process{first}
	for _, sibling := range siblings(path, time.Unix(0, first.Began)) {
		other, err := readProcess(sibling)
		if err != nil {
			return nil, err
		}
		if other.Began+int64(other.Time) >= first.Began {
			all = append(all, other)
		}
	}
	times := map[[2]int]time.Duration{} // libraries that a process has opened may each write a file
	for _, one := range all {
		id := [2]int{one.Rank, one.Pid}
		p.Time, times[id] = p.Time+max(one.Time-times[id], 0), max(times[id], one.Time)
		p.Processes, p.Workers = len(times), max(p.Workers, one.Workers)
		p.Parallel += min(max(one.Parallel, 0), one.Time)
		p.Tallies, p.Capped, p.Sampled = append(p.Tallies, one.Tallies...), p.Capped || one.Capped, p.Sampled || one.Sampled
	}
	if err := objects.resolve(p, all); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

var siblingSuffix = lazy.Regexp(`^\.(rank|pid)\d+$`)

// siblings leaves out the files of earlier runs.
func siblings(path string, began time.Time) (paths []string) {
	const slack = time.Second // the times of files are coarse
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		suffix, ok := strings.CutPrefix(entry.Name(), filepath.Base(path))
		if info, err := entry.Info(); ok && siblingSuffix().MatchString(suffix) && err == nil && info.ModTime().Add(slack).After(began) {
			paths = append(paths, path+suffix)
		}
	}
	return paths
}

const opening = `{"weft_profile":`

func readProcess(path string) (*process, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the profile %s: %w", path, errors.Unwrap(err))
	}
	if len(text) == 0 {
		return nil, fmt.Errorf("the profile %s is empty: its program is still running, or was ended by a signal or by _exit", path)
	}
	if n := min(len(text), len(opening)); string(text[:n]) != opening[:n] {
		return nil, fmt.Errorf("%s is not a profile; run a program that weft has built with WEFT_PROFILE=FILE to get one", path)
	}
	var p process
	decoder := json.NewDecoder(bytes.NewReader(text))
	switch err := decoder.Decode(&p); {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("the profile %s is truncated, after %d bytes; run the program again", path, len(text))
	case err != nil:
		return nil, fmt.Errorf("the profile %s is damaged (%w); run the program again", path, err)
	case p.Version != 1:
		return nil, fmt.Errorf("the profile %s is from another version of weft; build and run the program again", path)
	case decoder.More() || p.Time <= 0:
		return nil, fmt.Errorf("the profile %s is damaged; run the program again", path)
	}
	return &p, nil
}
