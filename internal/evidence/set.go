package evidence

import (
	"errors"
	"iter"
	"reflect"
	"slices"

	"sandpaper/internal/cell"
	"sandpaper/internal/fault"
)

// Set is all the raw rows of a run, or the labels that collectors copy from.
// Collectors must add rows in a fixed order: files keep the order of the slices.
//
// A field's tags name its file in raw/, say if its rows are a list, whose length a [Tally] records,
// and give the [Topic] on which a collector fills it.
// A row type embeds [Origin]. Its field Subject or Engine, if it has one, must name one of the run's.
type Set struct {
	Hosts       []Host        `file:"hosts.csv"`
	Replays     []Replay      `file:"replays.csv,list"`
	Traces      []Trace       `file:"traces.csv"`
	Threads     []Threads     `file:"threads.csv,list"`
	Guests      []Guest       `file:"guests.csv"`
	Ioctls      []Ioctl       `file:"ioctls.csv"`
	Calls       []Call        `file:"primitives.csv"`
	Leaks       []Leak        `file:"leaks.csv"`
	Prechecks   []Precheck    `file:"prechecks.csv"`
	Postures    []Posture     `file:"layers.csv"`
	Efforts     []Effort      `file:"efforts.csv"`
	Trials      []Trial       `file:"trials.csv,list"`
	Retries     []Retry       `file:"retries.csv,list"`
	Companions  []Companion   `file:"companions.csv"`
	TrialSteps  []TrialStep   `file:"trial-steps.csv"`
	Uncorrected []Uncorrected `file:"uncorrected.csv"`
	Identities  []Identity    `file:"identities.csv,list"`
	Deployments []Deployment  `file:"deployments.csv"`
	Replaced    []Replaced    `file:"replaced.csv,list"`
	Programs    []Program     `file:"programs.csv"`

	Coverage          []Coverage        `file:"coverage.csv"`
	Advisories        []Advisory        `file:"advisories.csv,list" topic:"advisories"`
	Scores            []Score           `file:"scores.csv" topic:"advisories"`
	Ranges            []Range           `file:"ranges.csv,list" topic:"advisories"`
	Classes           []Class           `file:"classes.csv" topic:"advisories"`
	Weaknesses        []Weakness        `file:"weaknesses.csv" topic:"advisories"`
	Discoveries       []Discovery       `file:"discoveries.csv" topic:"advisories"`
	ProductAdvisories []ProductAdvisory `file:"product-advisories.csv,list" topic:"product-advisories"`
	Baselines         []Baseline        `file:"kernel-baseline.csv" topic:"advisories"`
	Packages          []Package         `file:"packages.csv,list"`
	Releases          []Release         `file:"releases.csv,list" topic:"releases"`
	Fixes             []Fix             `file:"fixes.csv,list" topic:"releases"`
	Pins              []Pin             `file:"pins.csv,list" topic:"pin"`
	Ancestry          []Ancestry        `file:"ancestry.csv" topic:"pin"`
	Fuzzing           []Fuzzing         `file:"fuzzing.csv,list" topic:"fuzzing"`
	Credits           []Credit          `file:"credits.csv,list" topic:"credits"`
	NextPins          []Pin             `file:"next-pins.csv" topic:"pin"` // what came after the as-of date, which no verdict may use
	Policies          []Policy          `file:"policies.csv,list" topic:"pin"`
	GuestKernels      []GuestKernel     `file:"guest-kernels.csv" topic:"source"`
	Mentions          []Mention         `file:"mentions.csv,list" topic:"source"`
	Notices           []Notice          `file:"notices.csv" topic:"upkeep"`

	Reported   []Reported  `file:"reported.csv"`
	Tallies    []Tally     `file:"tallies.csv"`
	OwnOrigins []OwnOrigin `file:"own-origins.csv"`

	Own []*OwnTable // each is a file of its own, and none of Tables
}

// Tables returns a view of each table of the set.
func (s *Set) Tables() []*Table {
	tables := make([]*Table, len(layouts))
	for i, l := range layouts {
		tables[i] = &Table{l, reflect.ValueOf(s).Elem().Field(l.field)}
	}
	return tables
}

// Origins yields the origin of every row.
func (s *Set) Origins() iter.Seq[*Origin] {
	return func(yield func(*Origin) bool) {
		for _, t := range s.Tables() {
			for _, row := range t.all() {
				if !yield(row.origin()) {
					return
				}
			}
		}
	}
}

// Inherit marks the set's own rows as coming from the run named base.
func (s *Set) Inherit(base string) {
	for origin := range s.Origins() {
		if !origin.Inherited() {
			origin.InheritedFrom = base
		}
	}
}

// Restrict drops the rows about other subjects and engines. It returns an error
// for the first such row of each file, for callers to whom they are mistakes.
func (s *Set) Restrict(subjects, engines []cell.Name) error {
	subjects, engines = slices.Sorted(slices.Values(subjects)), slices.Sorted(slices.Values(engines))
	var errs []error
	for _, t := range s.Tables() {
		var first error
		t.drop(func(row Row) bool {
			name, engine := about(row)
			kind, known := "subject", subjects
			if name == "" {
				kind, name, known = "engine", engine, engines
			}
			_, found := slices.BinarySearch(known, name)
			found = found || name == ""
			if !found && first == nil {
				at := row.Where()
				first = fault.At(at.File, at.Line, "run.toml has no %s %q: correct the row, or add the %[1]s there%[3]s", kind, name, fault.Hint(string(name), known))
			}
			return !found
		})
		errs = append(errs, first)
	}
	return errors.Join(errs...)
}

// Filter returns a copy of the rows that are wanted, or nil if none is.
func Filter[T any](rows []T, wanted func(T) bool) []T {
	found := make([]int, 0, 64) // rows are large, so the copy is made once, at its full size
	for i := range rows {
		if wanted(rows[i]) {
			found = append(found, i)
		}
	}
	kept := slices.Grow([]T(nil), len(found))
	for _, i := range found {
		kept = append(kept, rows[i])
	}
	return kept
}

// Where copies the rows that are wanted.
func (s *Set) Where(wanted func(Row) bool) *Set {
	copied := &Set{}
	into := copied.Tables()
	for i, t := range s.Tables() {
		into[i].take(t, t.find(wanted))
	}
	return copied
}

// Drop removes the rows that are unwanted.
func (s *Set) Drop(unwanted func(Row) bool) {
	for _, t := range s.Tables() {
		t.drop(unwanted)
	}
}

// Add appends the rows of another set, but for those whose key is taken. It
// returns the origins of the rows that stood in their way.
func (s *Set) Add(other *Set) (standing []Origin) {
	return s.Replace(func(Row) bool { return false }, other)
}

// Replace drops the outdated rows, and adds the fresh ones as Add does. They go
// where the outdated ones began, so that collecting again moves nothing.
func (s *Set) Replace(outdated func(Row) bool, fresh *Set) (standing []Origin) {
	from := fresh.Tables()
	for i, t := range s.Tables() {
		at := append(t.find(outdated), t.Len())[0]
		t.drop(outdated)
		kept := t.Len()
		if standing = append(standing, t.add(from[i])...); at < kept {
			before, after, added := t.rows.Slice3(0, at, at), t.rows.Slice(at, kept), t.rows.Slice(kept, t.Len())
			t.rows.Set(reflect.AppendSlice(reflect.AppendSlice(before, added), after))
		}
	}
	return standing
}
