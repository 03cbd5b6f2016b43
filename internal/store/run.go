package store

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
	"sandpaper/internal/fault"
	"sandpaper/internal/result"
	"sandpaper/internal/study"
)

const (
	runFile   = "run.toml"
	rawDir    = "raw"
	tablesDir = "tables"
)

// Run is one dated body of evidence, in data/<name>.
type Run struct {
	*study.Run
	Study *Study
}

// Dir returns the run's folder. Like the other folders, it is relative to the study's root.
func (r *Run) Dir() string { return path.Join(dataDir, string(r.Name)) }

// File returns the path of run.toml.
func (r *Run) File() string { return path.Join(r.Dir(), runFile) }

// RawDir holds the evidence.
func (r *Run) RawDir() string { return path.Join(r.Dir(), rawDir) }

// TablesDir holds facts.csv and the verdict tables.
func (r *Run) TablesDir() string { return path.Join(r.Dir(), tablesDir) }

// FiguresDir holds the SVG figures.
func (r *Run) FiguresDir() string { return path.Join(figuresDir, string(r.Name)) }

// BuildDir holds the editions of the paper.
func (r *Run) BuildDir() string { return path.Join(buildDir, string(r.Name)) }

// OpenBase opens the run that this one began from, or returns nil if there is none.
func (r *Run) OpenBase() (*Run, error) {
	var base *Run
	chain := []cell.Name{r.Name}
	for link := r; link.Base != ""; {
		if slices.Contains(chain, link.Base) {
			return nil, fault.At(link.File(), link.BaseLine, "the base runs form a cycle, %v: remove one base", append(chain, link.Base))
		}
		chain = append(chain, link.Base)
		next, err := r.Study.Run(string(link.Base))
		if err != nil {
			return nil, fault.At(link.File(), link.BaseLine, "cannot open its base: %w", err)
		}
		if link = next; base == nil {
			base = next
		}
	}
	return base, nil
}

// Results reads the tables that analysis last wrote.
func (r *Run) Results() (*result.Set, error) {
	return readWhole(r.Study.FS, r.TablesDir(), func(place string) (*result.Set, error) {
		if _, err := fs.Stat(r.Study.FS, path.Join(place, result.FactsFile)); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("run %s has no tables yet: run `sandpaper analyze --run %[1]s`", r.Name)
		}
		return result.Read(r.Study.FS, place)
	})
}

// NewRun creates a run with the rows that it inherits from its base.
func (s *Study) NewRun(info *study.Run) (*Run, error) {
	run := &Run{Run: info, Study: s}
	if exists(s.FS, run.Dir()) {
		return nil, fmt.Errorf("%s already exists: choose another name, or delete it", run.Dir())
	}
	rows, err := run.inheritance()
	if err != nil {
		return nil, err
	}
	raw, err := encode(rows)
	if err != nil {
		return nil, err
	}
	files := Files{}
	for name, data := range raw {
		files[path.Join(rawDir, name)] = data
	}
	if files[runFile], err = info.Encode(); err != nil {
		return nil, err
	}
	files[DigestsFile] = digestsOf(files).Encode()
	return run, s.Write(Change{Folders: map[string]Files{run.Dir(): files}})
}

func (r *Run) inheritance() (*evidence.Set, error) {
	base, err := r.OpenBase()
	if base == nil {
		return &evidence.Set{}, err
	}
	rows, err := base.Evidence()
	if err != nil {
		return nil, err
	}
	rows.Inherit(string(base.Name))
	_ = rows.Restrict(r.SubjectNames(), r.EngineNames()) // the base may well have more subjects
	return rows, nil
}
