package repos

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"sandpaper/collect/internal/gitdir"
	"sandpaper/collect/internal/pinfile"
	"sandpaper/internal/plain"
	"sandpaper/internal/study"
)

// sighting is what locators find in one tree. The zero value is nothing.
type sighting struct {
	path  string
	value string
	by    *study.Locator
	doubt string // why the file gives no single value
}

func (s sighting) found() bool { return s.path != "" }

func (s sighting) floating() bool { return s.by != nil && s.by.Floating || s.value == pinfile.Latest }

// locator looks for a pin in any number of trees, and reads each version of a file once.
type locator struct {
	repo   *gitdir.Repo
	skip   []string
	rules  []rule // in the order in which they win
	finder *gitdir.Finder
	seen   map[reading]sighting
}

// rule is a locator of study.toml with one of its paths, or with one that the pin moved to.
type rule struct {
	*study.Locator
	glob  string
	paths *gitdir.Globs
}

type reading struct {
	locator *study.Locator
	file    gitdir.File
}

func newLocator(repo *gitdir.Repo, locators []study.Locator, skip []string) *locator {
	l := &locator{repo: repo, skip: skip, seen: map[reading]sighting{}}
	for i := range locators {
		for _, glob := range locators[i].Paths {
			l.add(&locators[i], string(glob))
		}
	}
	return l
}

func (l *locator) add(by *study.Locator, glob string) {
	l.rules = append(l.rules, rule{by, glob, gitdir.Compile([]string{glob})})
	var globs []string
	for _, r := range l.rules {
		globs = append(globs, r.glob)
	}
	l.finder = l.repo.Finder(globs, l.skip)
}

// find applies the first rule that finds anything.
func (l *locator) find(tree gitdir.Hash) (sighting, error) {
	files, err := l.finder.Find(tree)
	if err != nil {
		return sighting{}, err
	}
	for _, r := range l.rules {
		var first sighting
		for _, file := range files {
			if !r.paths.Match(file.Path) {
				continue
			}
			switch s, err := l.read(r.Locator, tree, file); {
			case err != nil:
				return s, err
			case !first.found():
				first = s
			case s.found() && s.value != first.value:
				return sighting{path: first.path, by: first.by, doubt: fmt.Sprintf("%s and %s give different values", first.path, s.path)}, nil
			}
		}
		if first.found() {
			return first, nil
		}
	}
	return sighting{}, nil
}

func (l *locator) read(by *study.Locator, tree gitdir.Hash, file gitdir.File) (sighting, error) {
	if s, ok := l.seen[reading{by, file}]; ok {
		return s, nil
	}
	content, err := l.repo.Read(file)
	if err != nil {
		return sighting{}, err
	}
	var values []string
	alone := true
	var doubt error
	switch {
	case by.Image != "":
		values, doubt = pinfile.Image(by.Image, by.Stage, content)
	case by.Variable != "":
		values, doubt = pinfile.Variable(by.Variable, content)
	case by.Package != "":
		values, doubt = pinfile.Package(by.Package, file.Path, content)
	case by.Constant != "":
		values, doubt = pinfile.Constant(by.Constant, content, func(name string) (siblings [][]byte) {
			if alone = false; err == nil {
				siblings, err = l.inPackage(name, tree, path.Dir(file.Path))
			}
			return siblings
		})
	default:
		values, doubt = pinfile.Pattern(by.Pattern.Regexp, file.Path, content)
	}
	var s sighting
	switch {
	case doubt != nil:
		s = sighting{path: file.Path, by: by, doubt: fmt.Sprintf("%s %v", file.Path, doubt)}
	case len(values) > 1:
		s = sighting{path: file.Path, by: by, doubt: fmt.Sprintf("%s gives %d different values", file.Path, len(values))}
	case len(values) == 1:
		s = sighting{path: file.Path, by: by, value: plain.Line(clip(values[0]))}
	}
	if alone {
		l.seen[reading{by, file}] = s
	}
	return s, err
}

// inPackage returns those files of a Go package that have a name in them.
func (l *locator) inPackage(name string, tree gitdir.Hash, dir string) (contents [][]byte, _ error) {
	files, err := l.repo.Finder([]string{path.Join(gitdir.Quote(dir), "*.go")}, nil).Find(tree)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		content, err := l.repo.Read(file)
		if err != nil {
			return nil, err
		}
		if !isTest(file.Path) && bytes.Contains(content, []byte(name)) {
			contents = append(contents, content)
		}
	}
	return contents, nil
}

func isTest(file string) bool { return strings.HasSuffix(file, "_test.go") }

// sameType keeps documentation from passing for the pin. A name without an extension, such as Dockerfile, is its own type.
func sameType(a, b string) bool {
	if ext := path.Ext(a); ext != "" && ext == path.Ext(b) {
		return true
	}
	typeOf := func(file, other string) bool {
		return slices.Contains(strings.Split(path.Base(other), "."), path.Base(file))
	}
	return typeOf(a, b) && path.Ext(b) != ".md" || typeOf(b, a) && path.Ext(a) != ".md"
}

// follow is for a commit across which the pin, seen at path in the tree with,
// is lost. If the tree without has a file of the same type that gained the pin,
// the pin has moved: follow adds that path to the rules, and reports true.
func (l *locator) follow(from string, with, without gitdir.Hash) (bool, error) {
	changes, err := l.repo.Changes(without, with, l.skip)
	if err != nil {
		return false, err
	}
	for _, change := range changes {
		if !sameType(change.Path, from) || isTest(change.Path) {
			continue
		}
		for _, r := range l.rules {
			if !r.paths.Match(from) || slices.ContainsFunc(l.rules, func(known rule) bool { return known.Locator == r.Locator && known.paths.Match(change.Path) }) {
				continue
			}
			if gained, err := l.gained(r.Locator, change, with, without); gained || err != nil {
				l.add(r.Locator, gitdir.Quote(change.Path))
				return gained, err
			}
		}
	}
	return false, nil
}

func (l *locator) gained(by *study.Locator, change gitdir.Change, before, after gitdir.Hash) (bool, error) {
	now, err := l.read(by, after, change.File)
	if err != nil || now.value == "" || change.Other.IsZero() {
		return now.value != "", err
	}
	then, err := l.read(by, before, gitdir.File{Path: change.Path, Blob: change.Other})
	return then.value == "", err
}

// trace returns what each commit of a line of first parents shows. A pin that
// appears or vanishes may only have moved, so both are followed, the first backwards.
func (l *locator) trace(line []*gitdir.Commit) ([]sighting, error) {
	sightings := make([]sighting, len(line))
	for i := 0; i < len(line); i++ {
		var err error
		if sightings[i], err = l.find(line[i].Tree); err != nil {
			return nil, err
		}
		if i == 0 || sightings[i].found() == sightings[i-1].found() {
			continue
		}
		with, without := i-1, i
		if sightings[i].found() {
			with, without = i, i-1
		}
		moved, err := l.follow(sightings[with].path, line[with].Tree, line[without].Tree)
		if err != nil {
			return nil, err
		}
		// With the new path, look again from where the pin was last in sight.
		for ; moved && without >= 0 && !sightings[without].found(); without-- {
			i = without - 1
		}
	}
	return sightings, nil
}
