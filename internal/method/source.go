package method

import (
	"slices"

	"sandpaper/internal/cell"
)

// sourceFacts are what repositories say of themselves, beside the axes. They enter no verdict and no ordering.
func sourceFacts() []Fact {
	upkeep := func(prefix string) []Fact {
		return []Fact{
			date(prefix+".archived|unmaintained|emptied", No),
			verdict(prefix+".upkeep", append(words(Endings...), NoNotice)...),
			date(prefix+".upkeep_since", NotApplicable),
		}
	}
	return slices.Concat(upkeep("source.<subject>"), upkeep("upstream.<engine>"), []Fact{
		count("source.<subject>.seccomp_allowed", Unbounded),
		version("source.<subject>.guest_kernel"),
		version("source.<subject>.last_base|last_base_pin"),

		name("component.<subject>.<advisory>.name|commit"),
		count("component.<subject>.<advisory>.files"),

		version("hindsight.<subject>.version|engine_version"),
		date("hindsight.<subject>.since"),
		days("hindsight.<subject>.days"),
		name("hindsight.<subject>.commit"),
		list("hindsight.<subject>.gains|lacks"),
	})
}

// Ending is a way in which a repository shows that it is no longer kept up.
type Ending string

// The endings.
const (
	Archived     Ending = "archived"
	Unmaintained Ending = "unmaintained"
	Emptied      Ending = "emptied" // it had code, and has none
)

// Endings lists them, the most explicit first.
var Endings = []Ending{Archived, Unmaintained, Emptied}

// UnmarshalText accepts only the known words.
func (e *Ending) UnmarshalText(text []byte) error { return cell.ParseWord(e, text, Endings...) }

// NoNotice is what a repository shows that has no ending. It does not say that it is well kept.
const NoNotice Word = "no-notice"
