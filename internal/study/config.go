// Package study reads the files that describe a study: study.toml, which a
// researcher edits; run.toml, which fixes a run's part of it for good; and a
// setup file, which says how one subject is deployed on one host.
package study

import (
	"cmp"
	"fmt"
	"io/fs"
	"regexp"
	"slices"

	"sandpaper/internal/cell"
	"sandpaper/internal/fault"
	"sandpaper/internal/method"
)

// ConfigFile marks the root of a study.
const ConfigFile = "paper/study.toml"

// Config is study.toml.
type Config struct {
	Format      int                `toml:"format"`
	DefaultRun  cell.Name          `toml:"default_run"`
	Paper       Paper              `toml:"paper"`
	Rules       method.Rules       `toml:"rules"`
	Sensitivity method.Sensitivity `toml:"sensitivity"`
	Git         Git                `toml:"git"`
	Services    Services           `toml:"services"`
	Workloads   Workloads          `toml:"workloads"`
	Engines     []Engine           `toml:"engine"`
	Subjects    []Subject          `toml:"subject"`
}

// Paper is the title page.
type Paper struct {
	Title    string   `toml:"title"`
	Subtitle string   `toml:"subtitle"`
	Authors  []Author `toml:"authors"`
	URL      string   `toml:"url"` // where the project and its data are published
}

var webAddress = regexp.MustCompile(`^https?://\w[!-~]*$`)

// Author is one name on the title page.
type Author struct {
	Name        string `toml:"name"`
	Affiliation string `toml:"affiliation"`
}

// Workloads are the commands that run in a sandbox while its engine is traced.
type Workloads struct {
	Repeat int      `toml:"repeat"`
	Light  []string `toml:"light"`
	Heavy  []string `toml:"heavy"`
}

// Engine is an engine, and where its evidence is found.
type Engine struct {
	EngineInfo
	Repository Repository      `toml:"repository"`
	Advisories AdvisoryMatcher `toml:"advisories"`
}

// Subject is a product or a bare engine, and how to reach it.
type Subject struct {
	SubjectInfo
	Pin        PinSource       `toml:"pin"`
	Advisories *ProductMatcher `toml:"advisories"` // nil: nobody looks for any against the product itself
	Driver     Driver          `toml:"driver"`
}

// ReadConfig reads study.toml from the root of a study.
func ReadConfig(fsys fs.FS) (*Config, error) {
	c := &Config{Rules: unsetRules()}
	file, err := read(fsys, ConfigFile, c, &c.Format)
	if err != nil {
		return nil, err
	}
	file.require(c.DefaultRun != "", "default_run", "default_run is missing: name a folder of data/")
	file.require(c.Paper.Title != "", "paper.title", "the paper has no title: add one under [paper]")
	for i, author := range c.Paper.Authors {
		file.require(author.Name != "", fmt.Sprint("paper.authors.", i), "an author has no name: add one")
	}
	file.require(c.Paper.URL == "" || webAddress.MatchString(c.Paper.URL), "paper.url", "url is not a web address: write it in full, from https://, in ASCII and without spaces")
	completeRules(&c.Rules, file)
	completeSensitivity(&c.Sensitivity, file)
	c.Scope().validate(file)
	c.Git.validate(file)
	for i, engine := range c.Engines {
		engine.validate(file, fmt.Sprint("engine.", i))
	}
	for i, subject := range c.Subjects {
		subject.validate(file, fmt.Sprint("subject.", i))
	}
	return c, file.complaints()
}

// Scope returns every subject and engine.
func (c *Config) Scope() Scope {
	var s Scope
	for _, subject := range c.Subjects {
		s.Subjects = append(s.Subjects, subject.SubjectInfo)
	}
	for _, engine := range c.Engines {
		s.Engines = append(s.Engines, engine.EngineInfo)
	}
	return s
}

// Subject finds a subject by name.
func (c *Config) Subject(name cell.Name) (Subject, error) {
	i := slices.IndexFunc(c.Subjects, func(s Subject) bool { return s.Name == name })
	if i < 0 {
		return Subject{}, missing("subject", name, c.Scope().SubjectNames())
	}
	return c.Subjects[i], nil
}

// Engine finds an engine by name.
func (c *Config) Engine(name cell.Name) (Engine, error) {
	i := slices.IndexFunc(c.Engines, func(e Engine) bool { return e.Name == name })
	if i < 0 {
		return Engine{}, missing("engine", name, c.Scope().EngineNames())
	}
	return c.Engines[i], nil
}

func missing(kind string, name cell.Name, known []cell.Name) error {
	advice := cmp.Or(fault.Hint(string(name), known), fmt.Sprintf(": add a [[%s]], or choose one of %v", kind, known))
	return fault.At(ConfigFile, 0, "has no %s %q%s", kind, name, advice)
}

// Products names the subjects that a run has by default.
func (c *Config) Products() []cell.Name {
	var names []cell.Name
	for _, s := range c.Subjects {
		if s.Product {
			names = append(names, s.Name)
		}
	}
	return names
}

// NewRun describes a run of the named subjects under the current rules. It adds
// the subjects that those are assumed to match, and the engines of all.
func (c *Config) NewRun(name cell.Name, asOf cell.Date, base cell.Name, subjects []cell.Name) (*Run, error) {
	for _, wanted := range subjects {
		subject, err := c.Subject(wanted)
		if err != nil {
			return nil, err
		}
		if subject.Assume != "" {
			subjects = append(slices.Clip(subjects), subject.Assume)
		}
	}
	scope := c.Scope()
	scope.Subjects = slices.DeleteFunc(scope.Subjects, func(s SubjectInfo) bool { return !slices.Contains(subjects, s.Name) })
	scope.Engines = slices.DeleteFunc(scope.Engines, func(e EngineInfo) bool {
		return !slices.ContainsFunc(scope.Subjects, func(s SubjectInfo) bool { return s.Engine == e.Name })
	})
	return &Run{Name: name, Format: format, AsOf: asOf, Base: base, Rules: c.Rules, Sensitivity: c.Sensitivity, Checks: method.AllChecks(), Scope: scope}, nil
}
