// Package result holds what analysis derives from a run: facts, and tables of
// facts. It is all that rendering knows of the evidence.
package result

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
)

// Value is a fact's value, as facts.csv spells it.
type Value string

// Values that stand where a number or a name would.
const (
	Inconclusive  Value = "inconclusive" // the evidence cannot support a value
	Unbounded     Value = "unbounded"
	Opaque        Value = "opaque"
	None          Value = "none"
	NotApplicable Value = "n/a"
)

// Known reports whether the evidence supports a value.
func (v Value) Known() bool { return v != Inconclusive }

// Int returns the value if it is a whole number.
func (v Value) Int() (int, bool) {
	n, err := strconv.Atoi(string(v))
	return n, err == nil
}

// Date returns the value if it is an ISO date.
func (v Value) Date() (cell.Date, bool) {
	d, err := cell.ParseDate(string(v))
	return d, err == nil && d.String() == string(v)
}

// Kind says how a value is to be set in print.
type Kind string

// The kinds.
const (
	Number Kind = "number"
	Date   Kind = "date"
	Word   Kind = "word" // from a fixed vocabulary, such as a verdict
	Text   Kind = "text"
	Code   Kind = "code" // a version, a hash or a path
)

// UnmarshalText accepts only the known words.
func (k *Kind) UnmarshalText(text []byte) error {
	return cell.ParseWord(k, text, Number, Date, Word, Text, Code)
}

// Mark qualifies a value that is less than fully established.
type Mark string

// The marks.
const (
	Unmarked    Mark = ""
	LowerBound  Mark = "lower-bound"
	Approximate Mark = "approximate"
	Provisional Mark = "provisional"
	Reported    Mark = "reported"
	Assumed     Mark = "assumed"
	Inferred    Mark = "inferred"
)

var meanings = map[Mark]string{
	LowerBound:  "a lower bound: the evidence shows this many, and does not rule out more",
	Approximate: "approximate in its source",
	Provisional: "provisional: rests on evidence that is incomplete, such as a count that is a lower bound",
	Reported:    "as the published study reports it, without the inputs to recompute it",
	Assumed:     "assumed to match another subject; not measured",
	Inferred:    "inferred from source or documentation; not tried",
}

// Meaning explains the mark to a reader.
func (m Mark) Meaning() string { return meanings[m] }

// Footnoted are the marks whose sign follows the value, in the order of a legend.
var Footnoted = []Mark{Reported, Assumed, Provisional, Inferred}

var signs = map[Mark]string{LowerBound: "≥", Approximate: "≈", Reported: "†", Assumed: "‡", Provisional: "*", Inferred: "°"}

// Sign stands for the mark in tables and figures alike.
func (m Mark) Sign() string { return signs[m] }

// UnmarshalText accepts only the known words.
func (m *Mark) UnmarshalText(text []byte) error {
	return cell.ParseWord(m, text, Unmarked, LowerBound, Approximate, Provisional, Reported, Assumed, Inferred)
}

// Fact is one result, with all that is needed to trace it.
type Fact struct {
	Key      string    `csv:"key" row:"key,need"`
	Value    Value     `csv:"value" row:"need"`
	Kind     Kind      `csv:"kind"`
	Mark     Mark      `csv:"mark"`
	Note     string    `csv:"note"`            // why it is inconclusive, or what else a reader must know
	Rule     string    `csv:"rule" row:"need"` // the name of a Rule
	Facts    cell.List `csv:"facts"`           // the keys of the facts that it is computed from
	Rows     Refs      `csv:"rows"`            // every raw row that it rests on, through those facts too
	Evidence Bases     `csv:"evidence"`
}

// Rule says in a sentence, with the run's thresholds, how facts were computed.
type Rule struct {
	Name     string `csv:"rule" row:"key,need"`
	Sentence string `csv:"sentence" row:"need"`
}

// Basis is a kind of evidence, of one date.
type Basis struct {
	Provenance    evidence.Provenance
	Observed      cell.Date
	InheritedFrom string
}

// Bases is a sorted set, spelt "provenance:date[:run]" with spaces between.
type Bases []Basis

// Sorted returns each basis once, in order.
func (b Bases) Sorted() Bases {
	return slices.Compact(slices.SortedFunc(slices.Values(b), func(x, y Basis) int {
		return cmp.Or(cmp.Compare(x.InheritedFrom, y.InheritedFrom), cmp.Compare(x.Provenance, y.Provenance), x.Observed.Compare(y.Observed))
	}))
}

// String describes the evidence in words: "collected, labelled (2026-08-19);
// transcribed (2026-05-21, inherited from published)".
func (b Bases) String() string {
	var times []string
	provenances := map[string][]string{}
	for b = b.Sorted(); len(b) > 0; {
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
		parts[i] = fmt.Sprintf("%s (%s)", strings.Join(provenances[when], ", "), when)
	}
	return strings.Join(parts, "; ")
}

// MarshalText writes the compact form.
func (b Bases) MarshalText() ([]byte, error) {
	words := make([]string, len(b))
	for i, basis := range b {
		words[i] = strings.TrimSuffix(fmt.Sprintf("%s:%s:%s", basis.Provenance, basis.Observed, basis.InheritedFrom), ":")
	}
	return []byte(strings.Join(words, " ")), nil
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
