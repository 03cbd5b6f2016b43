package repos

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"sandpaper/collect/internal/gitdir"
	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
	"sandpaper/internal/fault"
	"sandpaper/internal/plain"
	"sandpaper/internal/progress"
	"sandpaper/internal/study"
)

// sources opens each repository once, when it is first needed.
type sources struct {
	Options
	ctx      context.Context
	baseURL  string
	asOf     cell.Date
	progress *progress.Reporter

	mu      sync.Mutex
	entries map[string]*entry
}

type entry struct {
	opened *gitdir.Repo
	open   func() (*gitdir.Repo, error)
	dated  func() (*source, error)
}

// source is a repository as it stood on the as-of date.
type source struct {
	*gitdir.Repo
	name    string
	branch  gitdir.Branch
	ends    cell.Date      // how far the copy reaches, at most the as-of date
	through cell.Date      // the same, or later if the user vouches for it
	tip     *gitdir.Commit // of the default branch; nil if that had not begun
}

func newSources(ctx context.Context, options Options, baseURL string, asOf cell.Date, report *progress.Reporter) (*sources, error) {
	if options.Mirror == "" {
		server, err := url.Parse(baseURL)
		if err != nil || server.Host == "" {
			return nil, fault.At(study.ConfigFile, 0, "git.base_url names no server: add one, or pass --mirror")
		}
		if options.Cache == "" {
			dir, err := os.UserCacheDir()
			if err != nil {
				return nil, fmt.Errorf("%w: name a folder with --cache", err)
			}
			options.Cache = filepath.Join(dir, "sandpaper", "repos")
		}
		options.Cache = filepath.Join(options.Cache, url.QueryEscape(server.Host))
	} else if err := checkMirror(options.Mirror); err != nil {
		return nil, err
	}
	return &sources{
		Options: options, ctx: ctx, baseURL: strings.TrimSuffix(baseURL, "/"), asOf: asOf, progress: report,
		entries: map[string]*entry{},
	}, nil
}

func (s *sources) entry(name string) *entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e, ok := s.entries[name]; ok {
		return e
	}
	e := &entry{}
	e.open = sync.OnceValues(func() (repo *gitdir.Repo, err error) {
		if s.Mirror == "" {
			if err := s.fetch(name); err != nil {
				return nil, fmt.Errorf("cannot fetch it: %w", err)
			}
		}
		e.opened, err = gitdir.Open(s.folder(name))
		return e.opened, err
	})
	e.dated = sync.OnceValues(func() (*source, error) {
		repo, err := e.open()
		if err != nil {
			return nil, err
		}
		return s.date(name, repo)
	})
	s.entries[name] = e
	return e
}

// open serves to look up a named commit or tag, which needs no coverage.
func (s *sources) open(name string) (*gitdir.Repo, error) { return s.entry(name).open() }

// dated serves the questions about what was latest.
func (s *sources) dated(name string) (*source, error) { return s.entry(name).dated() }

func (s *sources) date(name string, repo *gitdir.Repo) (*source, error) {
	branch, err := repo.Branch()
	if err != nil {
		return nil, err
	}
	tip, err := repo.At(s.asOf.AddDays(1).Time())
	if err != nil {
		return nil, err
	}
	newest := time.Now()
	if s.Mirror != "" {
		if newest, err = repo.Newest(s.asOf.Time()); err != nil {
			return nil, err
		}
	}
	ends := earlier(cell.DateOf(newest), s.asOf)
	through := ends
	if word, given := s.CurrentThrough.Get(); given && word.After(ends) {
		through = earlier(word, s.asOf)
	}
	return &source{repo, name, branch, ends, through, tip}, nil
}

func (s *source) vouched() bool { return s.ends.Before(s.through) }

// caveats says where the copy ends, unless it reaches the as-of date by itself, and which branch was read, if that was a guess.
func (s *source) caveats(asOf cell.Date) (notes []string) {
	switch {
	case s.vouched():
		notes = append(notes, "the copy ends on "+s.ends.String())
	case s.through.Before(asOf):
		notes = append(notes, "the copy ends on "+s.ends.String()+", before the as-of date")
	}
	if s.branch.Guessed {
		notes = append(notes, "the copy names no default branch, so "+s.branch.Name+" was read")
	}
	return notes
}

func earlier(a, b cell.Date) cell.Date {
	if b.Before(a) {
		return b
	}
	return a
}

// checkMirror refuses a mirror whose folder, up to any placeholder, is not there.
func checkMirror(mirror string) error {
	dir := mirror
	if at := placeholder.FindStringIndex(mirror); at != nil {
		dir = filepath.Dir(mirror[:at[0]])
	}
	if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return fmt.Errorf("--mirror: %s: no such folder", dir)
	}
	return nil
}

var placeholder = regexp.MustCompile(`\{(owner|name)\}`)

func (s *sources) fetch(name string) error {
	task := s.progress.Start(name)
	task.Step("fetching")
	if err := gitdir.Fetch(s.ctx, s.place(name), s.folder(name)); err != nil {
		task.Done("failed")
		return errors.New(strings.Join(strings.Fields(clip(err.Error())), " ")) // it may quote a server's whole reply
	}
	task.Done("fetched")
	return nil
}

// place tells the user where a repository was looked for.
func (s *sources) place(name string) string {
	if s.Mirror == "" {
		return s.baseURL + "/" + name + ".git"
	}
	return s.folder(name)
}

func (s *sources) folder(repository string) string {
	owner, name, _ := strings.Cut(repository, "/")
	if s.Mirror == "" {
		return filepath.Join(s.Cache, owner, name+".git")
	}
	dir := strings.NewReplacer("{owner}", owner, "{name}", name).Replace(s.Mirror)
	if dir == s.Mirror {
		dir = filepath.Join(s.Mirror, owner, name)
	}
	if _, err := os.Stat(dir + ".git"); err == nil {
		return dir + ".git"
	}
	return dir
}

func (s *sources) close() {
	for _, e := range s.entries {
		if e.opened != nil {
			e.opened.Close()
		}
	}
}

// origin is that of a row drawn from a file at a commit, or from the commit itself if path is empty.
func (s *source) origin(commit *gitdir.Commit, path string, notes ...string) evidence.Origin {
	return evidence.Origin{Provenance: evidence.Collected, Source: cite(s.name, commit, path), Observed: s.through, Note: joinNotes(notes...)}
}

func cite(repository string, commit *gitdir.Commit, path string) string {
	if commit == nil {
		return repository
	}
	return strings.TrimSuffix(fmt.Sprintf("%s@%s:%s", repository, commit.Hash, plain.Line(path)), ":")
}

func short(commit *gitdir.Commit) string { return cell.Hash(commit.Hash.String()).Short() }

func dayOf(commit *gitdir.Commit) cell.Maybe[cell.Date] { return cell.Known(cell.DateOf(commit.Time)) }
