package study

import (
	"fmt"
	"slices"

	"sandpaper/internal/cell"
	"sandpaper/internal/fault"
	"sandpaper/internal/method"
)

// PinPolicy is how a subject comes by its engine's version.
type PinPolicy string

// The policies.
const (
	Pinned    = PinPolicy(method.Pinned)    // its repository names one
	Rolling   = PinPolicy(method.Rolling)   // it is the engine's own release channel
	Opaque    = PinPolicy(method.Opaque)    // a service that does not say
	Installed = PinPolicy(method.Installed) // whatever the operator installed
)

// UnmarshalText accepts only the known words.
func (p *PinPolicy) UnmarshalText(text []byte) error {
	return cell.ParseWord(p, text, Pinned, Rolling, Opaque, Installed)
}

// EngineInfo is what analysis knows of an engine.
type EngineInfo struct {
	Name     cell.Name    `toml:"name"`
	Title    string       `toml:"title"`
	Class    method.Class `toml:"class"`
	Language string       `toml:"language"`
}

// SubjectInfo is what analysis knows of a subject.
type SubjectInfo struct {
	Name      cell.Name `toml:"name"`
	Engine    cell.Name `toml:"engine,omitempty"` // none for the control
	Product   bool      `toml:"product,omitempty"`
	PinPolicy PinPolicy `toml:"pin_policy,omitempty"`
	Assume    cell.Name `toml:"assume,omitempty"` // whose live results stand in for those that it lacks
}

// IsControl reports whether the subject is the bare host, which is measured but never ranked.
func (s SubjectInfo) IsControl() bool { return s.Engine == "" }

// Scope is a list of subjects, and their engines.
type Scope struct {
	Engines  []EngineInfo  `toml:"engine,omitempty"`
	Subjects []SubjectInfo `toml:"subject"`
}

// SubjectNames lists the subjects in order.
func (s Scope) SubjectNames() []cell.Name {
	var names []cell.Name
	for _, subject := range s.Subjects {
		names = append(names, subject.Name)
	}
	return names
}

// EngineNames lists the engines in order.
func (s Scope) EngineNames() []cell.Name {
	var names []cell.Name
	for _, engine := range s.Engines {
		names = append(names, engine.Name)
	}
	return names
}

// reserved names would collide with the totals among the facts, or with a table's first column.
var reserved = []cell.Name{"all", "probe", "primitive", "layer"}

func (s Scope) validate(file *source) {
	complain := func(kind string, i int, key, format string, args ...any) {
		file.complain(fmt.Sprintf("%s.%d.%s", kind, i, key), format, args...)
	}
	engines, subjects := s.EngineNames(), s.SubjectNames()
	checkNames := func(kind string, names []cell.Name) {
		for i, name := range names {
			switch {
			case name == "":
				complain(kind, i, "name", "%s number %d has no name: add one", kind, i+1)
			case slices.Contains(reserved, name):
				complain(kind, i, "name", "%q is reserved: give the %s another name", name, kind)
			case slices.Contains(names[:i], name):
				complain(kind, i, "name", "%s %q is declared twice: keep one", kind, name)
			}
		}
	}
	checkNames("engine", engines)
	checkNames("subject", subjects)
	if len(subjects) == 0 {
		complain("subject", 0, "name", "declares no subject: add a [[subject]]")
	}
	for i, e := range s.Engines {
		for _, field := range [][2]string{{"title", e.Title}, {"class", string(e.Class)}, {"language", e.Language}} {
			if field[1] == "" {
				complain("engine", i, field[0], "engine %q has no %s: add one", e.Name, field[0])
			}
		}
	}
	for i, subject := range s.Subjects {
		assumed := slices.Index(subjects, subject.Assume)
		switch {
		case file.isFull():
		case subject.IsControl() && (subject.Product || subject.PinPolicy != "" || subject.Assume != ""):
			complain("subject", i, "engine", "subject %q has no engine: add one", subject.Name)
		case subject.IsControl():
		case !slices.Contains(engines, subject.Engine):
			complain("subject", i, "engine", "subject %q runs on %q, which no [[engine]] declares%s", subject.Name, subject.Engine, fault.Hint(string(subject.Engine), engines))
		case subject.PinPolicy == "":
			complain("subject", i, "pin_policy", "subject %q needs a pin_policy: %s, %s, %s or %s", subject.Name, Pinned, Rolling, Opaque, Installed)
		case subject.Assume != "" && (assumed < 0 || s.Subjects[assumed].Assume != ""):
			complain("subject", i, "assume", "subject %q assumes %q, which must be a subject that is itself measured", subject.Name, subject.Assume)
		}
	}
}
