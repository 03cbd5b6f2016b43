// Package method declares the study, once: its axes, what each reads and
// checks, the facts that it may state, and how it orders the subjects. It
// imports no stage and does no work. The stages range over [Axes].
//
// Each axis is one file here. A new check is one line in that file's [Battery]
// and a reader in collect. A new axis is a file here, listed in [Axes], and one
// file in each stage; docs/architecture.md walks through both.
//
// What belongs to no axis is beside them: the operator's [Questions], the
// thresholds in [Rules], and the facts about the run itself. Together the
// declared facts are the grammar of keys, which [Declared] and [Names.Check] read.
package method

import (
	"slices"
	"strings"

	"sandpaper/internal/cell"
)

// Axes lists the axes in the study's order. Analysis takes them in this order
// too, so an axis may use the facts of those before it.
var Axes = []*Axis{&surface, &leakage, &stackability, &cveHistory, &patching, &fuzzing}

// An Axis is one view of the subjects. Axes are never added up.
type Axis struct {
	Name AxisName
	Noun string // as it stands in a sentence
	Live bool   // it is measured in running sandboxes

	Tables    []string // the raw files that only this axis reads
	Batteries []*Battery
	Facts     []Fact
	Summary   string // the result table whose evidence the paper names as the axis's
	Fallback  string // another, for when that one rests on nothing
	Order     Ordering
}

// Title is the axis's name in a heading.
func (a *Axis) Title() string { return capitalised(a.Noun) }

func capitalised(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// AxisName is an axis as keys and the command line spell it.
type AxisName string

// AxisNamed returns the axis of that name, or nil.
func AxisNamed(name AxisName) *Axis {
	for _, axis := range Axes {
		if axis.Name == name {
			return axis
		}
	}
	return nil
}

// AxisReading names the axis that alone reads a raw file, if one does.
func AxisReading(file string) AxisName {
	for _, axis := range Axes {
		if slices.Contains(axis.Tables, file) {
			return axis.Name
		}
	}
	return ""
}

// LiveAxes names the axes that are measured in running sandboxes.
var LiveAxes = liveAxes()

func liveAxes() (names []AxisName) {
	for _, axis := range Axes {
		if axis.Live {
			names = append(names, axis.Name)
		}
	}
	return names
}

// UnmarshalText accepts only a live axis, since only those are named in raw rows and flags.
func (n *AxisName) UnmarshalText(text []byte) error { return cell.ParseWord(n, text, LiveAxes...) }

// An Ordering places subjects as best, middle or worst. With neither Cutoffs nor
// Places it is relative: the least are best and the greatest worst.
type Ordering struct {
	Rule func(Rules) string
	// By holds the keys of the facts that decide, with <subject> or <engine> in
	// them. Less is better, and later facts break ties.
	By      []string
	Cutoffs func(Rules) (bestMax, worstMin int)
	Places  map[Word]Word // for a fact that is a verdict
	// Unless is the key of a fact that keeps a subject out of the ordering when it is not Measured.
	Unless string
}

// says is a rule that has no threshold in it.
func says(sentence string) func(Rules) string { return func(Rules) string { return sentence } }
