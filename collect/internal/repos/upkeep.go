package repos

import (
	"regexp"
	"slices"

	"sandpaper/collect/internal/gitdir"
	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
	"sandpaper/internal/method"
	"sandpaper/internal/study"
)

// upkeep records whether a repository shows that it is no longer kept up: by a notice, or by having lost its code.
func (c *collector) upkeep(s *source, a *answer, role evidence.Role) error {
	if s.tip == nil || c.git.Notices == nil {
		return nil
	}
	for _, ending := range method.Endings {
		searches := evidence.Filter(c.git.Notices, func(n study.NoticeSearch) bool { return n.Says == ending })
		shows := func(tree gitdir.Hash) (string, error) { return noticeIn(s.Repo, tree, searches) }
		if ending == method.Emptied {
			shows = func(tree gitdir.Hash) (string, error) { return withoutCode(s.Repo, tree) }
		} else if searches == nil {
			continue
		}
		first, path, err := since(s, shows)
		if err != nil {
			return err
		}
		row := evidence.Notice{Role: role, Name: a.name, Ending: ending, Origin: s.origin(s.tip, ".")}
		if first != nil && (ending != method.Emptied || first.Parents != nil) { // else it never had any code
			row.Present, row.Since, row.Origin = true, dayOf(first), s.origin(first, path)
		}
		a.rows.Notices = append(a.rows.Notices, row)
	}
	return nil
}

// since returns the commit from which every tree up to the tip shows something, and the path that shows it there.
func since(s *source, shows func(tree gitdir.Hash) (path string, err error)) (first *gitdir.Commit, where string, _ error) {
	for commit := s.tip; commit != nil; {
		path, err := shows(commit.Tree)
		if path == "" || err != nil {
			return first, where, err
		}
		first, where = commit, path
		if commit, err = s.FirstParent(commit); err != nil {
			return nil, "", err
		}
	}
	return first, where, nil
}

func noticeIn(repo *gitdir.Repo, tree gitdir.Hash, searches []study.NoticeSearch) (path string, _ error) {
	// A notice about the whole stands at the top. Further down, the same words speak of a part, or of another project.
	const top = 2000
	for _, search := range searches {
		files, err := repo.Finder(texts(search.Paths), nil).Find(tree)
		if err != nil {
			return "", err
		}
		for _, file := range files {
			if content, err := repo.Read(file); err != nil || search.Pattern.Match(content[:min(len(content), top)]) {
				return file.Path, err
			}
		}
	}
	return "", nil
}

// housekeeping is what a repository keeps, besides prose, when its code has gone.
var housekeeping = regexp.MustCompile(`(?i)(?:^|/)(?:\.|(?:licen[cs]e|copying|notice|authors|codeowners)[^/]*$)`)

// withoutCode returns the root's path if the tree has no code.
func withoutCode(repo *gitdir.Repo, tree gitdir.Hash) (string, error) {
	for _, glob := range []string{"*", "**"} { // the root alone nearly always settles it
		files, err := repo.Finder([]string{glob}, nil).Find(tree)
		if err != nil || slices.ContainsFunc(files, func(f gitdir.File) bool { return !prose.MatchString(f.Path) && !housekeeping.MatchString(f.Path) }) {
			return "", err
		}
	}
	return ".", nil
}

var (
	yes = cell.Known(cell.Flag(true))
	no  = cell.Known(cell.Flag(false))
)
