package evidence

import (
	"slices"
	"strings"

	"sandpaper/internal/cell"
	"sandpaper/internal/method"
)

// besidePrefix starts the InheritedFrom of a row that was copied only to be shown
// beside the run's own evidence. No verdict rests on such a row.
const besidePrefix = "beside:"

// Beside reports whether the row is only to be shown beside the run's evidence.
func (o Origin) Beside() bool { return strings.HasPrefix(o.InheritedFrom, besidePrefix) }

// SourceRun returns the run that an InheritedFrom names.
func SourceRun(inheritedFrom string) string { return strings.TrimPrefix(inheritedFrom, besidePrefix) }

// SetBeside puts a copy of another run's own live readings in place of any that
// were beside the set's. It returns how many replays it copied.
func (s *Set) SetBeside(other *Set, run cell.Name, subjects []cell.Name) (replays int) {
	copied := other.Where(func(row Row) bool { return !row.Where().Inherited() && isReading(row) })
	copied.Inherit(besidePrefix + string(run))
	_ = copied.Restrict(subjects, nil) // the other run may well have more subjects
	s.Drop(isBeside)
	s.Add(copied)
	return len(copied.Replays)
}

// isReading reports whether the live axes use the row.
func isReading(row Row) bool {
	switch row := row.(type) {
	case *Host, *Effort:
		return true
	case *Reported:
		axis, _, _ := strings.Cut(row.Key, ".")
		return slices.Contains(method.LiveAxes, method.AxisName(axis))
	}
	_, live := ScopeOf(row)
	return live
}

// Split returns the rows on which verdicts rest, and those that are beside them,
// which it marks as plainly inherited.
func (s *Set) Split() (evidence, beside *Set) {
	beside = s.Where(isBeside)
	for origin := range beside.Origins() {
		origin.InheritedFrom = SourceRun(origin.InheritedFrom)
	}
	for i, tally := range beside.Tallies {
		beside.Tallies[i].OfRun = SourceRun(tally.OfRun)
	}
	evidence = s.Where(func(row Row) bool { return !isBeside(row) })
	evidence.Own = s.Own
	return evidence, beside
}

// isBeside also takes the tallies of such rows.
func isBeside(row Row) bool {
	if tally, ok := row.(*Tally); ok {
		return strings.HasPrefix(tally.OfRun, besidePrefix)
	}
	return row.Where().Beside()
}
