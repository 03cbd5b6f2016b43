package evidence

import (
	"cmp"
	"maps"
	"slices"

	"sandpaper/internal/cell"
)

// TalliesFile holds the tallies, which are about the evidence and no part of it.
const TalliesFile = "tallies.csv"

// Tally records how many rows a collector left in a list. In most tables a
// missing row is an unanswered check. In a list it would pass for one release,
// flaw or thread fewer, and so could improve a verdict.
type Tally struct {
	Table string     `csv:"table" row:"key,need,lower"`
	Name  cell.Name  `csv:"name" row:"key"`         // the subject or engine
	OfRun string     `csv:"of_run" row:"key,lower"` // the inherited_from of the rows; empty for the run's own
	Rows  cell.Count `csv:"rows"`
	Origin
}

func (t Tally) about() (subject, engine cell.Name) {
	if slices.ContainsFunc(layouts, func(l *layout) bool { return l.file == t.Table && l.isList && l.subject != nil }) {
		return t.Name, ""
	}
	return "", t.Name
}

// A List is the rows of one table that are about one name and come from one run.
type List struct {
	Table string
	Name  cell.Name
	Run   string // their InheritedFrom
}

// List returns the list that the tally counts.
func (t Tally) List() List { return List{t.Table, t.Name, cmp.Or(t.OfRun, t.InheritedFrom)} }

// Lengths counts the rows in each list.
func (s *Set) Lengths() map[List]int {
	lengths := map[List]int{}
	for _, t := range s.Tables() {
		if t.isList {
			for _, row := range t.all() {
				lengths[List{t.File(), cmp.Or(about(row)), row.Where().InheritedFrom}]++
			}
		}
	}
	return lengths
}

// Retally counts again the lists that a collector has changed, given their lengths before, and any that have no tally.
func (s *Set) Retally(before map[List]int, day cell.Date) {
	lengths := s.Lengths()
	s.Tallies = slices.DeleteFunc(s.Tallies, func(t Tally) bool { return lengths[t.List()] != before[t.List()] })
	for _, t := range s.Tallies {
		delete(lengths, t.List())
	}
	for _, list := range slices.SortedFunc(maps.Keys(lengths), func(x, y List) int {
		return cmp.Or(cmp.Compare(x.Table, y.Table), cmp.Compare(x.Name, y.Name), cmp.Compare(x.Run, y.Run))
	}) {
		s.Tallies = append(s.Tallies, Tally{list.Table, list.Name, list.Run, cell.Count(lengths[list]), Origin{Provenance: Collected, Source: "counted as stored", Observed: day}})
	}
}
