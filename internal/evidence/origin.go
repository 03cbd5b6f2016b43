// Package evidence defines the raw rows of a run: what collectors write and
// what analysis reads. A row holds an observation and its origin, never a verdict.
//
// A run starts with copies of its base run's rows, marked InheritedFrom. Rows
// that share that mark are one body of evidence, and analysis answers each
// question from one body: the run's own if it suffices, else an inherited one.
// So a collector replaces the run's own rows for what it looked at, and drops
// inherited rows only where its own now answer the whole question.
package evidence

import (
	"cmp"
	"errors"
	"regexp"

	"sandpaper/internal/cell"
)

// Provenance says how a row was obtained.
type Provenance string

// The provenances. Each comment says what Origin.Source then holds.
const (
	Transcribed   Provenance = "transcribed"    // the study's section: "§2.2.3"
	Collected     Provenance = "collected"      // "owner/name@commit:path", or "RECORD-ID sha256:digest"
	Measured      Provenance = "measured"       // host, engine version and replay
	ModelLabelled Provenance = "model-labelled" // the reason for a judgement by the developers, who are models
	Labelled      Provenance = "labelled"       // the reason for a judgement by a user
	Supplied      Provenance = "supplied"       // the file of an author's own table
)

// UnmarshalText accepts only the known words.
func (p *Provenance) UnmarshalText(text []byte) error {
	return cell.ParseWord(p, text, Transcribed, Collected, Measured, ModelLabelled, Labelled, Supplied)
}

// IsLabel reports whether the row is a judgement that code could not make.
func (p Provenance) IsLabel() bool { return p == ModelLabelled || p == Labelled }

// Origin ends every raw row.
type Origin struct {
	Provenance Provenance `csv:"provenance"`
	Source     string     `csv:"source" row:"need"`
	// Observed is the day that the row speaks for. For a collected row that is
	// the run's as-of date, or the end of its source if earlier: never the clock.
	Observed      cell.Date `csv:"observed"`
	InheritedFrom string    `csv:"inherited_from" row:"key,lower"` // the run that first held the row; empty in that run
	Note          string    `csv:"note"`

	File string `csv:"-"` // set on reading, relative to the study's root
	Line int    `csv:"-"`
}

// A Row is any raw row.
type Row interface{ Where() Origin }

// Where returns the origin itself, so that every type that embeds it is a Row.
func (o Origin) Where() Origin { return o }

// Inherited reports whether the row was copied from another run.
func (o Origin) Inherited() bool { return o.InheritedFrom != "" }

// Locate records where the row was read.
func (o *Origin) Locate(file string, line int) { o.File, o.Line = file, line }

func (o *Origin) origin() *Origin { return o }

const studyURL, osvPage = "https://arxiv.org/abs/2606.08433", "https://osv.dev/vulnerability/"

var (
	commitSource = regexp.MustCompile(`^([\w.-]+/[\w.-]+)@([0-9a-f]{7,64})(?::([\w./+@-]+))?`)
	recordSource = regexp.MustCompile(`^([A-Z]+)-[\w-]+`)
	recordPages  = map[string]string{"CVE": "https://www.cve.org/CVERecord?id=", "GHSA": "https://github.com/advisories/", "GO": osvPage, "RUSTSEC": osvPage}
)

// Commit returns the commit that the row was read from, if it cites one.
func (o Origin) Commit() (cell.Hash, bool) {
	if m := commitSource.FindStringSubmatch(o.Source); m != nil {
		return cell.Hash(m[2]), true
	}
	return "", false
}

// Citation returns the commit or the record that a collected row was read from, in short.
func (o Origin) Citation() string {
	if m := commitSource.FindStringSubmatch(o.Source); m != nil {
		return m[1] + "@" + cell.Hash(m[2]).Short()
	}
	return cmp.Or(recordSource.FindString(o.Source), o.Source)
}

// Link returns the public page that shows the row's source, if there is one.
func (o Origin) Link() string {
	if o.Provenance == Transcribed {
		return studyURL
	}
	if o.Provenance != Collected {
		return ""
	}
	if m := commitSource.FindStringSubmatch(o.Source); m != nil {
		if m[3] == "" || m[3] == "." {
			return "https://github.com/" + m[1] + "/commit/" + m[2]
		}
		return "https://github.com/" + m[1] + "/blob/" + m[2] + "/" + m[3]
	}
	if m := recordSource.FindStringSubmatch(o.Source); m != nil && recordPages[m[1]] != "" {
		return recordPages[m[1]] + m[0]
	}
	return ""
}

var errNoReason = errors.New("column note: the cell is empty: say why there is no result")
