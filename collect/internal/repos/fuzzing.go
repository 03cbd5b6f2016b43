package repos

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"sandpaper/collect/internal/gitdir"
	"sandpaper/collect/internal/harness"
	"sandpaper/collect/internal/pinfile"
	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
	"sandpaper/internal/plain"
	"sandpaper/internal/study"
)

// fuzzing records the signs of fuzzing in an engine's own tree. Targets are known by their code,
// and study.toml's searches add to them. Another signal without a search gets no row, and so stays unknown.
func (c *collector) fuzzing(s *source, a *answer, engine study.Engine) error {
	if s.tip == nil {
		return nil
	}
	globs := harness.Globs()
	sought := map[evidence.Signal]cell.Maybe[cell.Flag]{evidence.FuzzTarget: {}} // what finding none would mean
	var paths []*gitdir.Globs                                                    // of each search
	for _, search := range c.git.Fuzzing {
		paths = append(paths, gitdir.Compile(texts(search.Paths)))
		if globs = append(globs, texts(search.Paths)...); search.Signal != evidence.FuzzTarget {
			sought[search.Signal] = no
		}
	}
	if harness.Knows(engine.Language) {
		sought[evidence.FuzzTarget] = no
	}
	files, err := s.Finder(globs, c.git.SkipFolders).Find(s.tip.Tree)
	if err != nil {
		return err
	}
	found := map[evidence.Signal]map[string]string{} // the file of each name
	for _, file := range files {
		content, err := s.Read(file)
		if errors.Is(err, gitdir.ErrTooLarge) {
			continue // nobody writes a harness of that size
		} else if err != nil {
			return err
		}
		add := func(signal evidence.Signal, names []string) {
			for _, name := range names {
				if found[signal] == nil {
					found[signal] = map[string]string{}
				}
				found[signal][plain.Line(name)] = file.Path
			}
		}
		add(evidence.FuzzTarget, harness.Targets(file.Path, content))
		for i, search := range c.git.Fuzzing {
			if paths[i].Match(file.Path) {
				sought[search.Signal] = no
				add(search.Signal, signsIn(file.Path, content, search))
			}
		}
	}
	for _, signal := range slices.Sorted(maps.Keys(sought)) {
		for _, name := range slices.Sorted(maps.Keys(found[signal])) {
			a.rows.Fuzzing = append(a.rows.Fuzzing, sign(a.name, signal, name, true, s.origin(s.tip, found[signal][name])))
		}
		if found[signal] == nil {
			row := evidence.Fuzzing{Engine: a.name, Signal: signal, Present: sought[signal], Origin: s.origin(s.tip, ".")}
			if !row.Present.Known() {
				row.Note = plain.Line("study.toml does not say what a target in " + engine.Language + " looks like")
			}
			a.rows.Fuzzing = append(a.rows.Fuzzing, row)
		}
	}
	return nil
}

func sign(engine cell.Name, signal evidence.Signal, name string, present cell.Flag, origin evidence.Origin) evidence.Fuzzing {
	return evidence.Fuzzing{Engine: engine, Signal: signal, Name: name, Present: cell.Known(present), Origin: origin}
}

// signsIn names each sign by its file, and by what the pattern's group matched if it has one.
func signsIn(file string, content []byte, search study.FuzzSearch) []string {
	if !search.Pattern.Given() {
		return []string{file}
	}
	if search.Signal == evidence.Proof {
		return proofsIn(file, content, search.Pattern)
	}
	var names []string
	for _, match := range pinfile.Matches(search.Pattern.Regexp, content) {
		if len(match) > 1 {
			names = append(names, file+":"+clip(match[1]))
		} else {
			names = append(names, file)
		}
	}
	return names
}

// proofsIn counts every match, since two modules of a file may use one name. A line that starts with # is no comment here.
func proofsIn(file string, content []byte, pattern study.Pattern) (names []string) {
	if !pattern.Match(content) {
		return nil
	}
	seen := map[string]int{}
	for _, match := range pattern.FindAllSubmatch(harness.Code(content), -1) {
		name := file
		if len(match) > 1 {
			name += ":" + clip(string(match[1]))
		}
		if seen[name]++; seen[name] > 1 {
			name = fmt.Sprintf("%s#%d", name, seen[name])
		}
		names = append(names, name)
	}
	return names
}

var disabledProject = regexp.MustCompile(`(?mi)^disabled:\s*true\b`)

// membership records whether OSS-Fuzz has a project for the engine.
func (c *collector) membership(s *source, a *answer, engine study.Engine) error {
	if s.tip == nil {
		return nil
	}
	project := cmp.Or(engine.Repository.OSSFuzzProject, string(engine.Name))
	files, err := s.Finder([]string{"projects/" + gitdir.Quote(project) + "/project.yaml"}, nil).Find(s.tip.Tree)
	if err != nil {
		return err
	}
	row := sign(a.name, evidence.OSSFuzz, "", false, s.origin(s.tip, "projects", "has no project "+project))
	for _, file := range files {
		content, err := s.Read(file)
		if err != nil {
			return err
		}
		row = sign(a.name, evidence.OSSFuzz, project, true, s.origin(s.tip, file.Path))
		if disabledProject.Match(content) {
			row = sign(a.name, evidence.OSSFuzz, project, false, s.origin(s.tip, file.Path, "the project is disabled"))
		}
	}
	a.rows.Fuzzing = append(a.rows.Fuzzing, row)
	return nil
}
