package study

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"sandpaper/internal/evidence"
	"sandpaper/internal/method"
)

// Git says where repositories are cloned from, and what to look for in all of them.
type Git struct {
	BaseURL      string         `toml:"base_url"`
	SkipFolders  []string       `toml:"skip_folders"`  // other people's code, at any depth
	OSSFuzz      string         `toml:"oss_fuzz"`      // lists the members of OSS-Fuzz
	FuzzerCredit Pattern        `toml:"fuzzer_credit"` // in the message of a commit
	FuzzerWords  []string       `toml:"fuzzer_words"`  // a message without any does not speak of fuzzing
	Fuzzing      []FuzzSearch   `toml:"fuzzing"`
	Notices      []NoticeSearch `toml:"notice"`
}

// NoticeSearch finds a repository's own word that it is no longer kept up.
type NoticeSearch struct {
	Says    method.Ending `toml:"says"`
	Paths   []Glob        `toml:"paths"`
	Pattern Pattern       `toml:"pattern"`
}

// FuzzSearch finds one sign of fuzzing in an engine's tree.
type FuzzSearch struct {
	Signal evidence.Signal `toml:"signal"`
	Paths  []Glob          `toml:"paths"`
	// Without a pattern each file is a sign. With a group in it, so is each name that the group matches.
	Pattern Pattern `toml:"pattern"`
}

// Repository is where an engine is developed.
type Repository struct {
	Name           string      `toml:"name"`             // owner/name, as for every repository
	Releases       Pattern     `toml:"releases"`         // the tags that are releases
	OSSFuzzProject string      `toml:"oss_fuzz_project"` // default: the engine's name
	Seccomp        string      `toml:"seccomp"`          // the path of its policy, if that is data for seccompiler
	Components     []Component `toml:"component"`
}

// Component is an optional part of an engine in which a flaw lies.
type Component struct {
	Advisory evidence.ID `toml:"advisory"`
	Name     string      `toml:"name"` // the word that a product which uses it would have in its source
}

// PinSource is where a product names its engine's version, and how to read that name.
// With none of Commit, Line, Via and OwnNumbering, the value is the engine's release tag.
type PinSource struct {
	Repository string    `toml:"repository"`
	Locators   []Locator `toml:"locator"` // the first that finds a value wins

	Commit       Pattern   `toml:"commit"` // its group takes a commit from the value
	Line         Pattern   `toml:"line"`   // its group takes a release line from a value that names no commit
	Forks        []string  `toml:"forks"`  // where the pinned code may be, besides the engine's repository
	Via          *Via      `toml:"via"`
	OwnNumbering bool      `toml:"own_numbering"` // the value numbers a fork's releases, not the engine's
	Numbering    []Locator `toml:"numbering"`     // where the fork states that number

	GuestKernel   []Locator `toml:"guest_kernel"`   // where the product names its guests' kernel
	HindsightDays int       `toml:"hindsight_days"` // how far past the as-of date the next pin is looked for
}

// Locator finds a value in a tree, by one of Image, Variable, Package, Constant and Pattern.
type Locator struct {
	Paths    []Glob  `toml:"paths"`
	Image    string  `toml:"image"`    // in a Dockerfile; its tag is the value
	Stage    string  `toml:"stage"`    // that is built on the image; default: the last
	Variable string  `toml:"variable"` // an ARG or ENV of a Dockerfile
	Package  string  `toml:"package"`  // in a lock file
	Constant string  `toml:"constant"` // in Go source
	Pattern  Pattern `toml:"pattern"`  // its groups, joined by @, are the value
	Floating bool    `toml:"floating"` // the value is a branch
}

func (l Locator) valid() bool {
	ways := slices.DeleteFunc([]string{l.Image, l.Variable, l.Package, l.Constant}, func(way string) bool { return way == "" })
	byPattern := len(ways) == 0 && l.Pattern.groups() > 0
	return len(l.Paths) > 0 && (byPattern || len(ways) == 1 && !l.Pattern.Given()) && (l.Stage == "" || l.Image != "")
}

// Via is a project that the product pins, and that pins the engine in turn.
type Via struct {
	Repository  string    `toml:"repository"`
	Version     Pattern   `toml:"version"`      // its group takes that project's version from the value
	TagPrefixes []string  `toml:"tag_prefixes"` // what stands before the version in its tags
	Locators    []Locator `toml:"locator"`
}

// Pattern is a regular expression, or nil if it was left out.
type Pattern struct{ *regexp.Regexp }

// UnmarshalText compiles the expression.
func (p *Pattern) UnmarshalText(text []byte) (err error) {
	p.Regexp, err = regexp.Compile(string(text))
	return err
}

// Given reports whether there is an expression.
func (p Pattern) Given() bool { return p.Regexp != nil }

func (p Pattern) groups() int {
	if !p.Given() {
		return 0
	}
	return p.NumSubexp()
}

// Glob is a path in a repository, in which * stands for a part of a name, and ** for any number of folders.
type Glob string

// UnmarshalText refuses a glob that could match nothing.
func (g *Glob) UnmarshalText(text []byte) error {
	for name := range strings.SplitSeq(string(text), "/") {
		if _, err := path.Match(name, ""); err != nil || name == "" || name == "." || name == ".." {
			return fmt.Errorf("%q is not a path in a repository: write it from the root, such as docs/**/*.md", text)
		}
	}
	*g = Glob(text)
	return nil
}

// TreeSignals are the signs of fuzzing that a search of an engine's own tree can find.
var TreeSignals = []evidence.Signal{evidence.FuzzTarget, evidence.CIBuilds, evidence.CIRuns, evidence.Syzkaller, evidence.Proof}

// repositoryName is safe as a part of a path and of a URL.
var repositoryName = regexp.MustCompile(`^\w[\w.-]{0,99}/\w[\w.-]{0,99}$`)

var componentName = regexp.MustCompile(`^[\w-]{3,}$`)

func (s *source) checkRepository(key, name string) {
	s.require(name == "" || repositoryName.MatchString(name), key, "%q is not a repository: write it as owner/name", name)
}

func (g Git) validate(file *source) {
	u, err := url.Parse(g.BaseURL)
	file.require(g.BaseURL == "" || err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.Host != "" && u.User == nil,
		"git.base_url", "git.base_url must start with https:// or http://, and hold no user or password; for local copies use --mirror")
	file.checkRepository("git.oss_fuzz", g.OSSFuzz)
	for i, search := range g.Fuzzing {
		file.require(slices.Contains(TreeSignals, search.Signal) && len(search.Paths) > 0,
			fmt.Sprint("git.fuzzing.", i), "git.fuzzing number %d needs paths, and one of the signals %v", i+1, TreeSignals)
	}
	file.require(g.FuzzerWords == nil || g.FuzzerCredit.Given() && len(g.FuzzerWords) > 0 && !slices.Contains(g.FuzzerWords, ""),
		"git.fuzzer_words", "git.fuzzer_words needs words that are not empty, and fuzzer_credit beside it")
	for i, search := range g.Notices {
		file.require((search.Says == method.Archived || search.Says == method.Unmaintained) && len(search.Paths) > 0 && search.Pattern.Given(),
			fmt.Sprint("git.notice.", i), "git.notice number %d needs paths, a pattern, and says = %q or %q", i+1, method.Archived, method.Unmaintained)
	}
}

func (e Engine) validate(file *source, key string) {
	repo, key := e.Repository, key+".repository"
	file.checkRepository(key+".name", repo.Name)
	file.require((repo.Name != "") == repo.Releases.Given(), key, "the repository of engine %q needs both a name and a releases pattern", e.Name)
	file.require(repo.Seccomp == "" || repo.Name != "", key+".seccomp", "the repository of engine %q needs a name, for its seccomp policy to be read", e.Name)
	for i, part := range repo.Components {
		first := slices.IndexFunc(repo.Components, func(other Component) bool { return other.Advisory == part.Advisory })
		file.require(part.Advisory != "" && first == i && componentName.MatchString(part.Name), fmt.Sprint(key, ".component.", i),
			"each component of engine %q needs an advisory of its own, and a name of at least three letters, digits, - and _", e.Name)
	}
}

func (s Subject) validate(file *source, key string) {
	if err := s.Pin.validate(); err != nil {
		file.complain(key+".pin", "the pin of subject %q %w", s.Name, err)
	}
	file.checkRepository(key+".pin.repository", s.Pin.Repository)
	for i, fork := range s.Pin.Forks {
		file.checkRepository(fmt.Sprint(key, ".pin.forks.", i), fork)
	}
	if s.Pin.Via != nil {
		file.checkRepository(key+".pin.via.repository", s.Pin.Via.Repository)
	}
	switch {
	case s.Advisories == nil:
	case !s.Product:
		file.complain(key+".advisories", "subject %q is no product, so its advisories are its engine's: move them there, or set product = true", s.Name)
	case !repositoryName.MatchString(s.AdvisoryRepository()):
		file.complain(key+".advisories", "the advisories of subject %q need a repository: write it as owner/name", s.Name)
	}
}

func (p PinSource) validate() error {
	const longestHindsight = 366
	locators := slices.Concat(p.Locators, p.Numbering, p.GuestKernel)
	switch {
	case (p.Repository != "") != (len(p.Locators) > 0):
		return errors.New("needs both a repository and a [[subject.pin.locator]]")
	case p.Commit.Given() && p.Commit.groups() != 1:
		return errors.New("needs one group in commit, around the hash")
	case p.HindsightDays < 0 || p.HindsightDays > longestHindsight:
		return fmt.Errorf("needs hindsight_days from 0 to %d", longestHindsight)
	case p.Line.Given() && p.Line.groups() != 1:
		return errors.New("needs one group in line, around the release line")
	case p.Numbering != nil && (!p.OwnNumbering || p.Forks == nil):
		return errors.New("has numbering, which is read in a fork: add forks and own_numbering = true")
	case p.Forks != nil && !p.Commit.Given() && p.Numbering == nil:
		return errors.New("names forks, which are searched only for a commit or a number: add commit or numbering")
	case p.Via != nil && (p.Commit.Given() || p.OwnNumbering):
		return errors.New("has via, which goes with neither commit nor own_numbering: keep one")
	case p.Via != nil && (p.Via.Repository == "" || p.Via.Version.groups() != 1 || len(p.Via.TagPrefixes) == 0 || len(p.Via.Locators) == 0):
		return errors.New("needs in via a repository, a version with one group, tag_prefixes and a locator")
	case p.Via != nil:
		locators = slices.Concat(locators, p.Via.Locators)
	}
	for _, l := range locators {
		if !l.valid() {
			return errors.New("needs in each locator paths, and one of image (with a stage, if you like), variable, package, constant and a pattern with a group")
		}
	}
	return nil
}
