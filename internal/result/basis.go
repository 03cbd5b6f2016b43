package result

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
)

// Basis is a kind of evidence, of one date.
type Basis struct {
	Provenance    evidence.Provenance
	Observed      cell.Date
	InheritedFrom string
}

// Bases is a sorted set, spelt "provenance:date[:run]" with spaces between.
type Bases []Basis

// With returns the set with more in it. It leaves b as it is, so facts may share one.
func (b Bases) With(more ...Basis) Bases {
	for _, basis := range more {
		if !slices.Contains(b, basis) { // there are many repeats, and few that differ
			b = append(slices.Clip(b), basis)
			slices.SortFunc(b, func(x, y Basis) int {
				return cmp.Or(cmp.Compare(x.InheritedFrom, y.InheritedFrom), cmp.Compare(x.Provenance, y.Provenance), x.Observed.Compare(y.Observed))
			})
		}
	}
	return b
}

// SomeRun stands for the name of any run in [Bases.Unnamed].
const SomeRun = "an earlier run"

// Unnamed returns the bases for a reader who does not know the runs by name, and goes by their dates.
func (b Bases) Unnamed() Bases {
	unnamed := slices.Clone(b)
	for i := range unnamed {
		if unnamed[i].InheritedFrom != "" {
			unnamed[i].InheritedFrom = SomeRun
		}
	}
	return unnamed
}

// String describes the evidence in words: "collected, labelled (2026-08-19);
// transcribed (2026-05-21, inherited from published)".
func (b Bases) String() string {
	var times []string
	provenances := map[string][]string{}
	for b = Bases(nil).With(b...); len(b) > 0; {
		first, n := b[0], 1
		for n < len(b) && b[n].Provenance == first.Provenance && b[n].InheritedFrom == first.InheritedFrom {
			n++
		}
		when := first.Observed.String()
		if n > 1 {
			when += " to " + b[n-1].Observed.String()
		}
		if first.InheritedFrom != "" {
			when += ", inherited from " + first.InheritedFrom
		}
		if provenances[when] == nil {
			times = append(times, when)
		}
		provenances[when] = append(provenances[when], string(first.Provenance))
		b = b[n:]
	}
	parts := make([]string, len(times))
	for i, when := range times {
		parts[i] = strings.Join(provenances[when], ", ") + " (" + when + ")"
	}
	return strings.Join(parts, "; ")
}

// MarshalText writes the compact form.
func (b Bases) MarshalText() ([]byte, error) {
	text := make([]byte, 0, 40*len(b))
	for _, basis := range b {
		text = append(append(append(text, ' '), basis.Provenance...), ':')
		if text = basis.Observed.Time().AppendFormat(text, time.DateOnly); basis.InheritedFrom != "" {
			text = append(append(text, ':'), basis.InheritedFrom...)
		}
	}
	return text[min(1, len(text)):], nil
}

// UnmarshalText reads the compact form.
func (b *Bases) UnmarshalText(text []byte) error {
	*b = nil
	for word := range strings.FieldsSeq(string(text)) {
		provenance, rest, _ := strings.Cut(word, ":")
		observed, run, _ := strings.Cut(rest, ":")
		basis := Basis{InheritedFrom: run}
		if err := cmp.Or(basis.Provenance.UnmarshalText([]byte(provenance)), basis.Observed.UnmarshalText([]byte(observed))); err != nil {
			return err
		}
		*b = append(*b, basis)
	}
	return nil
}
