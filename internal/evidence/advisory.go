package evidence

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sandpaper/internal/cell"
	"sandpaper/internal/method"
)

// ID names an advisory or one of its records.
type ID string

var idPattern = regexp.MustCompile(`^([A-Za-z]{2,10})-([A-Za-z0-9][A-Za-z0-9-]{2,60})$`)

// IsCVE reports whether the id is the CVE Program's.
func (id ID) IsCVE() bool { return strings.HasPrefix(string(id), "CVE-") }

// UnmarshalText restores the usual letter case.
func (id *ID) UnmarshalText(text []byte) error {
	m := idPattern.FindStringSubmatch(string(text))
	if m == nil {
		return fmt.Errorf("%q is not an advisory's id: write it as CVE-YYYY-NNNN or GHSA-xxxx-xxxx-xxxx", text)
	}
	*id = ID(strings.ToUpper(m[1]) + "-" + strings.ToLower(m[2]))
	return nil
}

// Database is where a record is kept.
type Database string

// The databases, in the order in which they win a disagreement on severity.
const (
	CVEOrg Database = "cve.org"
	GitHub Database = "github"
	OSV    Database = "osv"
	NVD    Database = "nvd"
	Study  Database = "study" // the published study names no database
	Label  Database = "label" // a judgement, not a record
)

// Databases lists them in that order.
var Databases = []Database{CVEOrg, GitHub, OSV, NVD, Study, Label}

// UnmarshalText accepts only the known words.
func (d *Database) UnmarshalText(text []byte) error { return cell.ParseWord(d, text, Databases...) }

// Record starts each row that is drawn from an advisory record.
type Record struct {
	Engine   cell.Name `csv:"engine" row:"key"`
	ID       ID        `csv:"id" row:"key"`
	Database Database  `csv:"database" row:"key"`
}

// Of returns the record itself, so that every row that embeds it says which it is about.
func (r Record) Of() Record { return r }

// AsLabel marks the row as a judgement, whichever database its author named.
func (r *Record) AsLabel() { r.Database = Label }

// State is whether a record stands.
type State string

// The states.
const (
	Published State = "published"
	Disputed  State = "disputed" // it stands, but someone contests that it is a flaw
	Rejected  State = "rejected"
	Withdrawn State = "withdrawn"
)

// UnmarshalText accepts only the known words.
func (s *State) UnmarshalText(text []byte) error {
	return cell.ParseWord(s, text, Published, Disputed, Rejected, Withdrawn)
}

// Stands reports whether the record's issuer holds to it.
func (s State) Stands() bool { return s == Published || s == Disputed }

// Relation is how a record names an engine.
type Relation string

// The relations.
const (
	Affects  Relation = "affects"
	Mentions Relation = "mentions" // the record is about another product
	Clears   Relation = "clears"   // it lists the engine as not affected
)

// UnmarshalText accepts only the known words.
func (r *Relation) UnmarshalText(text []byte) error {
	return cell.ParseWord(r, text, Affects, Mentions, Clears)
}

// Advisory is one record that names an engine. Inherited rows are always kept,
// since the earliest date that any source gives is the disclosure.
type Advisory struct {
	Record
	Aliases   cell.List             `csv:"aliases"` // of a rejected CVE: the one that replaces it
	State     State                 `csv:"state"`
	Published cell.Maybe[cell.Date] `csv:"published"`
	Relation  Relation              `csv:"relation"`
	Product   string                `csv:"product"` // what the record says it affects
	Commits   cell.List             `csv:"commits"` // cited in the engine's repository; they need not be the fix
	Origin
}

// Names returns the record's own id, then its aliases.
func (a Advisory) Names() []ID {
	ids := []ID{a.ID}
	for _, alias := range a.Aliases {
		var id ID
		if id.UnmarshalText([]byte(alias)) == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

// ReplacedBy returns the CVE of which a rejected record is a duplicate, if it says.
func (a Advisory) ReplacedBy() ID {
	if a.State != Rejected {
		return ""
	}
	aliases := a.Names()[1:]
	if i := slices.IndexFunc(aliases, ID.IsCVE); i >= 0 {
		return aliases[i]
	}
	return ""
}

// Validate refuses an alias that is no id, since the flaw would then count twice.
func (a Advisory) Validate() error {
	for _, alias := range a.Aliases {
		if err := new(ID).UnmarshalText([]byte(alias)); err != nil {
			return fmt.Errorf("column aliases: %w", err)
		}
	}
	return nil
}

// Score is one CVSS rating in a record.
type Score struct {
	Record
	Assigner string                 `csv:"assigner" row:"key"`
	ByCNA    cell.Flag              `csv:"by_cna"`
	Version  string                 `csv:"version" row:"key"` // "CVSS:3.1"; empty if the source does not say
	Vector   string                 `csv:"vector" row:"key"`
	Stated   cell.Maybe[cell.Score] `csv:"stated"`
	Origin
}

// Range is a span of affected versions. Labelled ranges overrule those of records.
type Range struct {
	Record
	Introduced   string    `csv:"introduced" row:"key,version"` // "0" for the beginning; empty if not given
	Fixed        string    `csv:"fixed" row:"key,version"`
	LastAffected string    `csv:"last_affected" row:"key,version"` // or [Below] and a version
	Text         string    `csv:"text" row:"key"`                  // as the record wrote it, if free text
	Malformed    cell.Flag `csv:"malformed"`
	Origin
}

// Below starts a last_affected such as "<2.0": all versions before that one, which is not said to be a fix.
const Below = "<"

// Validate refuses bounds that no version could lie between, since they would clear every pin.
func (r Range) Validate() error {
	if r.Malformed {
		return nil
	}
	last, below := strings.CutPrefix(r.LastAffected, Below)
	for _, pair := range []struct {
		low, high, columns string
		mayEqual           bool
	}{
		{r.Introduced, r.Fixed, "introduced and fixed", false},
		{r.Introduced, last, "introduced and last_affected", !below},
		{last, r.Fixed, "last_affected and fixed", below},
	} {
		low, hasLow := ParseBound(pair.low)
		high, hasHigh := ParseBound(pair.high)
		if order := CompareBounds(low, high); hasLow && hasHigh && (order > 0 || order == 0 && !pair.mayEqual) {
			return fmt.Errorf("columns %s: %s does not come before %s: correct them, or set malformed to yes", pair.columns, pair.low, pair.high)
		}
	}
	return nil
}

// Class labels an advisory, under any of its ids.
type Class struct {
	Engine    cell.Name     `csv:"engine" row:"key"`
	ID        ID            `csv:"id" row:"key"`
	Class     method.Impact `csv:"class"`
	Qualifier string        `csv:"qualifier"` // such as "potential" or "limited"
	Summary   string        `csv:"summary"`
	Origin
}

// Of returns the advisory that is labelled.
func (c Class) Of() Record { return Record{c.Engine, c.ID, Label} }

// Baseline counts the Linux kernel's CVEs in a window.
type Baseline struct {
	From        cell.Date  `csv:"from" row:"key"`
	Through     cell.Date  `csv:"through" row:"key"`
	Count       cell.Count `csv:"count"`
	Approximate cell.Flag  `csv:"approximate"`
	Origin
}

// Stance is what a distribution has done about a flaw.
type Stance string

// The stances.
const (
	WontFix = Stance(method.WontFix)
	Open    = Stance(method.Open)
	Patched = Stance(method.Fixed)
)

// UnmarshalText accepts only the known words.
func (s *Stance) UnmarshalText(text []byte) error {
	return cell.ParseWord(s, text, WontFix, Open, Patched)
}

// Package is the state of one flaw in a distribution's own build of an engine.
type Package struct {
	Engine       cell.Name `csv:"engine" row:"key"`
	Distribution string    `csv:"distribution" row:"key,need"`
	Package      cell.Name `csv:"package" row:"key"`
	ID           ID        `csv:"id" row:"key"`
	Status       Stance    `csv:"status"`
	Origin
}
