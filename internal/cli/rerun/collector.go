package rerun

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"sandpaper/collect"
	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
	"sandpaper/internal/store"
	"sandpaper/internal/study"
)

// A collector is a step, with all that it reads and writes in a study. While none of
// that changes, a collection that succeeded need not be done again.
type collector struct {
	name    string
	collect func() error
	source  string   // where it is told to look
	follows []string // the files that it reads, besides those that it fills and their labels
	asks    func(evidence.Topic) bool
}

func (c Collection) collectors(ctx context.Context, run *store.Run) []collector {
	mirror := c.Repos.Mirror
	if day, vouched := c.Repos.CurrentThrough.Get(); vouched {
		mirror += " through " + day.String()
	}
	return []collector{{
		name: "advisories", source: listing(c.From),
		collect: func() error {
			return collect.Advisories(ctx, run, collect.AdvisoryOptions{Folder: c.From}, io.Discard, c.Progress)
		},
		asks: evidence.Topic.IsAdvisories,
	}, {
		name: "repos", source: mirror,
		collect: func() error { return collect.Repos(ctx, run, c.Repos, io.Discard, c.Progress) },
		follows: []string{"advisories.csv", "ranges.csv", "fix-commits.csv"},
		asks:    evidence.Topic.IsFromGit,
	}}
}

func (c collector) finished(run *store.Run, j journal) bool {
	if j.Finished[c.name] == "" {
		return false
	}
	now, err := c.fingerprint(run)
	return err == nil && now == j.Finished[c.name]
}

func (c collector) fingerprint(run *store.Run) (string, error) {
	rows, err := run.Evidence()
	if err != nil {
		return "", err
	}
	names := c.follows
	for _, t := range rows.Tables() {
		if c.asks(t.Topic()) {
			names = append(names, t.File())
		}
	}
	lines, files := []string{c.source}, []string{study.ConfigFile, run.File()}
	for _, name := range names {
		files = append(files, path.Join(labelsDir, name), path.Join(run.RawDir(), name))
	}
	for _, name := range files {
		if _, err := fs.Stat(run.Study.FS, name); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		data, err := cell.ReadBytes(run.Study.FS, name)
		if err != nil {
			return "", err
		}
		lines = append(lines, fmt.Sprintf("%s %x", name, sha256.Sum256(data)))
	}
	for _, row := range rows.Coverage {
		if c.asks(row.Topic) {
			lines = append(lines, fmt.Sprint(row.Topic, row.Name, row.Channel, row.Extent, row.Through, row.InheritedFrom))
		}
	}
	slices.Sort(lines) // one collector may reorder another's coverage
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", lines))), nil
}

// listing digests the names, sizes and times of the files below dir, following
// links as the collector does. What cannot be read is for the collector to report.
func listing(dir string) string {
	if dir == "" {
		return ""
	}
	digest := sha256.New()
	list(digest, dir, map[string]bool{})
	return fmt.Sprintf("%x", digest.Sum(nil))
}

func list(w io.Writer, dir string, seen map[string]bool) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil || seen[dir] {
		return
	}
	seen[dir] = true
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		switch info, err := os.Stat(name); {
		case err != nil:
			fmt.Fprintf(w, "%q\n", entry.Name())
		case info.IsDir():
			list(w, name, seen)
		default:
			fmt.Fprintf(w, "%q %d %d\n", entry.Name(), info.Size(), info.ModTime().UnixNano())
		}
	}
}
