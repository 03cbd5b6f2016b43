package repos

import (
	"cmp"
	"fmt"
	"slices"

	"sandpaper/collect/internal/gitdir"
	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
	"sandpaper/internal/plain"
	"sandpaper/internal/study"
)

// history is an engine's releases and fixes. It does not change once it is read.
type history struct {
	*source
	releases []gitdir.Tag // oldest first
	graph    *gitdir.Graph
	fixes    []fix
}

func (c *collector) readHistory(engine study.Engine, flaws []flaw) (*history, error) {
	s, err := c.sources.dated(engine.Repository.Name)
	if err != nil {
		return nil, err
	}
	tags, err := s.Tags(engine.Repository.Releases.MatchString)
	if err != nil {
		return nil, err
	}
	if len(tags) == 0 {
		return nil, fmt.Errorf("no tag matches %s: fetch the tags, or correct releases in study.toml", engine.Repository.Releases)
	}
	h := &history{source: s, graph: gitdir.NewGraph()}
	h.graph.KeepMessage = c.speaksOfFuzzing
	h.releases = slices.DeleteFunc(tags, func(tag gitdir.Tag) bool { return !tag.Commit.Time.Before(c.end()) || !tag.Time.Before(c.end()) })
	slices.SortStableFunc(h.releases, func(a, b gitdir.Tag) int {
		return cmp.Or(a.Commit.Time.Compare(b.Commit.Time), a.Time.Compare(b.Time))
	})
	for _, release := range h.releases {
		if err := h.graph.Add(s.Repo, release.Commit); err != nil {
			return nil, err
		}
	}
	if s.tip != nil {
		if err := h.graph.Add(s.Repo, s.tip); err != nil {
			return nil, err
		}
	}
	for _, flaw := range flaws {
		fix, err := c.findFix(h, flaw)
		if err != nil {
			return nil, err
		}
		h.fixes = append(h.fixes, fix)
	}
	return h, nil
}

// firstRelease returns the tag of the oldest release in which commit is in effect, if there is one.
func (h *history) firstRelease(commit *gitdir.Commit) string {
	having := h.graph.Having(commit)
	for _, release := range h.releases {
		if having.Has(release.Commit) {
			return release.Name
		}
	}
	return ""
}

// releases records an engine's releases, and the fixes that they shipped.
func (c *collector) releases(s *source, a *answer) error {
	h, err := c.histories[a.name]()
	if err != nil {
		return err
	}
	for _, release := range h.releases {
		row := evidence.Release{Engine: a.name, Tag: plain.Line(release.Name), Committed: dayOf(release.Commit), Origin: s.origin(release.Commit, "")}
		if !release.Time.IsZero() {
			row.Tagged = cell.Known(cell.DateOf(release.Time))
		}
		a.rows.Releases = append(a.rows.Releases, row)
	}
	for _, fix := range h.fixes {
		if fix.problem != "" {
			a.gaps = append(a.gaps, gap{text: fix.problem, filledBy: func(other *evidence.Set) bool {
				return slices.ContainsFunc(other.Fixes, func(row evidence.Fix) bool { return row.ID == fix.id })
			}})
		} else if !fix.known && fix.wanted {
			c.progress.Printf("%s: no record names the fix of %s: if you know it, add it to %s", a.name, fix.id, fixLabelsFile)
		}
		for _, commit := range fix.commits {
			a.rows.Fixes = append(a.rows.Fixes, evidence.Fix{
				Engine: a.name, ID: fix.id, Commit: cell.Known(cell.Hash(commit.Hash.String())), Committed: dayOf(commit.Commit),
				Release: plain.Line(h.firstRelease(commit.Commit)), CreditsFuzzer: fix.creditsFuzzer, Origin: commit.origin,
			})
		}
	}
	return nil
}
