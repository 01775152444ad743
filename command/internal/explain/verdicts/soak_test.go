//go:build soak

package verdicts

import (
	"flag"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

var folders = flag.String("folders", "../../../../bench/everyday ../../../../bench/unseen ../../../../bench/kernels",
	"the folders of the programs whose verdicts are held against their profiles")

func TestSoak(t *testing.T) {
	for folder := range strings.FieldsSeq(*folders) {
		for _, source := range cprog.FilesAndFolders(t, folder) {
			t.Run(cprog.Name(source), func(t *testing.T) { holdAgainstProfile(t, source, nil) })
		}
	}
}
