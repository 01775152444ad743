package driver

import (
	"fmt"
	"os"
)

// checkOverwrite fails if one of the outputs is the input file, by whatever name. "-" is a standard stream.
func checkOverwrite(input string, outputs ...string) error {
	read, err := os.Stat(input)
	if input == "-" {
		read, err = os.Stdin.Stat()
	}
	if err != nil || !read.Mode().IsRegular() {
		return nil //nolint:nilerr // whoever reads the input says what is wrong with it
	}
	for _, output := range outputs {
		if written, err := os.Stat(output); output != "-" && err == nil && os.SameFile(read, written) {
			return fmt.Errorf("writing %s would overwrite the source %s; name another output", output, displayName(input))
		}
	}
	return nil
}
