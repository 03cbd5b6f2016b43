package repos

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"sandpaper/collect/internal/gitdir"
	"sandpaper/internal/evidence"
	"sandpaper/internal/plain"
	"sandpaper/internal/study"
)

// product records what a product's tree says besides its pin.
func (c *collector) product(s *source, a *answer, pin study.PinSource, engine study.Engine) error {
	if s.tip == nil {
		return nil
	}
	if pin.GuestKernel != nil {
		found, err := newLocator(s.Repo, pin.GuestKernel, c.git.SkipFolders).find(s.tip.Tree)
		if err != nil {
			return err
		}
		if !found.found() {
			found.doubt = "no locator finds one"
		}
		a.rows.GuestKernels = []evidence.GuestKernel{{Subject: a.name, Value: found.value, Origin: s.origin(s.tip, cmp.Or(found.path, "."), found.doubt)}}
	}
	for _, component := range engine.Repository.Components {
		if err := c.mentions(s, a, component); err != nil {
			return err
		}
	}
	return c.upkeep(s, a, evidence.OfProduct)
}

// mentions records the files that name a part of the engine, in any letter case.
func (c *collector) mentions(s *source, a *answer, component study.Component) error {
	files, err := s.Finder([]string{"**"}, c.git.SkipFolders).Find(s.tip.Tree)
	if err != nil {
		return err
	}
	var rows []evidence.Mention
	word := []byte(strings.ToLower(component.Name))
	for _, file := range files {
		row := evidence.Mention{Subject: a.name, ID: component.Advisory, Component: component.Name, Path: plain.Line(file.Path)}
		switch content, err := s.Read(file); {
		case errors.Is(err, gitdir.ErrTooLarge), errors.Is(err, gitdir.ErrPartial):
			row.Origin = s.origin(s.tip, file.Path, "the file could not be read")
			a.gaps = append(a.gaps, gap{err.Error(), true, func(other *evidence.Set) bool {
				return other.Mentions != nil && !slices.ContainsFunc(other.Mentions, func(m evidence.Mention) bool { return m.Path == row.Path && !m.Present.Known() })
			}})
		case err != nil:
			return err
		case containsFold(content, word):
			row.Present, row.Origin = yes, s.origin(s.tip, file.Path)
		default:
			continue
		}
		rows = append(rows, row)
	}
	if rows == nil {
		rows = []evidence.Mention{{Subject: a.name, ID: component.Advisory, Component: component.Name, Present: no, Origin: s.origin(s.tip, ".")}}
	}
	a.rows.Mentions = append(a.rows.Mentions, rows...)
	return nil
}

// containsFold looks for a word in lower case without copying the text, of which there is a whole repository.
func containsFold(text, word []byte) bool {
	for _, first := range [][]byte{word[:1], bytes.ToUpper(word[:1])} {
		for rest, found := text, true; found; {
			if _, rest, found = bytes.Cut(rest, first); found && bytes.EqualFold(rest[:min(len(rest), len(word)-1)], word[1:]) {
				return true
			}
		}
	}
	return false
}
