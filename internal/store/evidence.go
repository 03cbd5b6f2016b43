package store

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"sandpaper/internal/csvfile"
	"sandpaper/internal/evidence"
	"sandpaper/internal/fault"
)

// RawFiles returns the CSV files of raw/ as they are on disk.
func (r *Run) RawFiles() (Files, error) { return readCSVs(r.Study.FS, r.Study.settled(r.RawDir())) }

// Evidence reads the run's raw rows.
func (r *Run) Evidence() (*evidence.Set, error) {
	files, err := r.RawFiles()
	if err != nil {
		return nil, err
	}
	return r.Decode(files)
}

// Decode turns the files of raw/ into rows. It refuses any file or row that
// analysis would pass over, since that evidence would be lost in silence.
func (r *Run) Decode(files Files) (*evidence.Set, error) {
	rows, err := decode(r.RawDir(), files)
	if err != nil {
		return nil, err
	}
	var known []string
	for _, t := range rows.Tables() {
		known = append(known, t.File())
	}
	for _, name := range files.Names() {
		if !slices.Contains(known, name) {
			return nil, fault.At(path.Join(r.RawDir(), name), 0, "is not a raw table: rename it or move it out of raw/%s", fault.Hint(name, known))
		}
	}
	return rows, rows.Restrict(r.SubjectNames(), r.EngineNames())
}

// Update applies edit to the run's rows and stores the outcome with its
// digests. Files whose rows are unchanged keep their bytes. The caller holds the lock.
func (r *Run) Update(edit func(*evidence.Set) error) error {
	files, err := r.RawFiles()
	if err != nil {
		return err
	}
	rows, err := r.Decode(files)
	if err != nil {
		return err
	}
	before, err := encode(rows)
	if err != nil {
		return err
	}
	if err := edit(rows); err != nil {
		return err
	}
	after, err := encode(rows)
	if err != nil {
		return err
	}
	for _, t := range rows.Tables() {
		name := t.File()
		old, existed := files[name]
		if existed && bytes.Equal(before[name], after[name]) {
			after[name] = old
		} else if existed {
			if err := refuseExtraColumns(path.Join(r.RawDir(), name), old, t.Header()); err != nil {
				return err
			}
		}
	}
	// What cannot be read back must not replace what can.
	if _, err := r.Decode(after); err != nil {
		return errors.Join(errors.New("the new evidence was not stored, because it would not read back"), err)
	}
	digests, err := r.Digest(after)
	if err != nil {
		return err
	}
	return r.Study.Write(Change{
		Folders: map[string]Files{r.RawDir(): after},
		Files:   Files{r.DigestsFile(): digests.Encode()},
	})
}

func refuseExtraColumns(name string, data []byte, header []string) error {
	grid, err := csvfile.ReadGrid(name, data, header)
	if err != nil {
		return err
	}
	for i, column := range grid.Header {
		if !slices.Contains(header, column) && slices.ContainsFunc(grid.Records, func(r csvfile.Record) bool { return r.Cells[i] != "" }) {
			return fault.At(name, grid.HeaderLine, "rewriting this file would lose column %q: move its text to the note column, and delete it", column)
		}
	}
	return nil
}

// readCSVs returns the CSV files at any depth below dir, less the lock files
// and other hidden files that editors leave.
func readCSVs(fsys fs.FS, dir string) (Files, error) {
	files := Files{}
	err := fs.WalkDir(fsys, dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == dir && errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case entry.IsDir(), !strings.EqualFold(path.Ext(name), ".csv"), strings.ContainsAny(entry.Name()[:1], ".~"):
			return nil
		}
		files[strings.TrimPrefix(name, dir+"/")], err = csvfile.ReadBytes(fsys, name)
		return err
	})
	return files, err
}

func decode(dir string, files Files) (*evidence.Set, error) {
	rows := &evidence.Set{}
	var errs []error
	for _, t := range rows.Tables() {
		if data, ok := files[t.File()]; ok {
			errs = append(errs, t.Decode(path.Join(dir, t.File()), data))
		}
	}
	return rows, errors.Join(errs...)
}

// encode returns the canonical file of each table that has rows.
func encode(rows *evidence.Set) (Files, error) {
	files := Files{}
	for _, t := range rows.Tables() {
		if t.Len() == 0 {
			continue
		}
		data, err := t.Encode()
		if err != nil {
			return nil, err
		}
		files[t.File()] = data
	}
	return files, nil
}

// Files is content by slash-separated path.
type Files map[string][]byte

// Names lists the paths in order.
func (f Files) Names() []string { return slices.Sorted(maps.Keys(f)) }
