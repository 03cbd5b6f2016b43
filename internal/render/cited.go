package render

import (
	"sandpaper/internal/render/html"
	"sandpaper/internal/result"
	"sandpaper/internal/store"
)

// Cited reads the files that refs point into, as the HTML edition shows them.
// raw is the run's raw files.
func Cited(run *store.Run, raw store.Files, refs result.Refs) (map[string]html.RawFile, error) {
	files := map[string]html.RawFile{}
	for _, ref := range refs {
		if _, done := files[ref.File]; done {
			continue
		}
		file, err := readCited(run, raw, ref.File)
		if err != nil {
			return nil, err
		}
		files[ref.File] = file
	}
	return files, nil
}
