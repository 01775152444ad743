package bisect

import (
	"encoding/gob"
	"errors"
	"os"
	"path/filepath"

	"github.com/weft-compiler/weft/transform"
)

// A Folder is where a search and the compilations of one trial meet, whatever build system is between
// them. It holds the trial's filter, and a file of sites from each compilation.
type Folder string

const (
	filterFile = "filter"
	sitesFiles = "sites-*"
)

// Prepare empties the folder for a trial.
func (d Folder) Prepare(f Filter) error {
	if err := errors.Join(os.RemoveAll(string(d)), os.Mkdir(string(d), 0o700)); err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(string(d), filterFile))
	if err != nil {
		return err
	}
	return errors.Join(gob.NewEncoder(file).Encode(f), file.Close())
}

// Filter returns that of the trial.
func (d Folder) Filter() (Filter, error) { return load[Filter](filepath.Join(string(d), filterFile)) }

// Record adds the sites of one module.
func (d Folder) Record(sites []transform.Site) error {
	file, err := os.CreateTemp(string(d), sitesFiles)
	if err != nil {
		return err
	}
	return errors.Join(gob.NewEncoder(file).Encode(sites), file.Close())
}

// Modules returns all that was recorded.
func (d Folder) Modules() (modules [][]transform.Site, err error) {
	entries, err := os.ReadDir(string(d))
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if entry.Name() != filterFile {
			sites, err := load[[]transform.Site](filepath.Join(string(d), entry.Name()))
			if err != nil {
				return nil, err
			}
			modules = append(modules, sites)
		}
	}
	return modules, nil
}

func load[T Filter | []transform.Site](path string) (value T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return value, err
	}
	defer file.Close()
	err = gob.NewDecoder(file).Decode(&value)
	return value, err
}
