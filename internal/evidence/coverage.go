package evidence

import (
	"cmp"
	"reflect"
	"strings"

	"sandpaper/internal/cell"
)

// Topic is a question about what was latest, which a source can answer only as far as it reaches.
type Topic string

// The topics. A pin, a source and a product's advisories are a subject's; the others are an engine's.
const (
	OnAdvisories Topic = "advisories"
	OnProduct    Topic = "product-advisories" // those against a subject's own code
	OnReleases   Topic = "releases"
	OnPin        Topic = "pin"
	OnFuzzing    Topic = "fuzzing"  // every signal in the engine's own repository
	OnOSSFuzz    Topic = "oss-fuzz" // membership, which another repository shows
	OnCredits    Topic = "credits"  // the commits that speak of fuzzing
	OnUpkeep     Topic = "upkeep"   // whether the engine's repository is still kept up
	OnSource     Topic = "source"   // the same of a product's, and what its tree says besides the pin
)

// UnmarshalText accepts only the known words.
func (t *Topic) UnmarshalText(text []byte) error {
	return cell.ParseWord(t, text, OnAdvisories, OnProduct, OnReleases, OnPin, OnFuzzing, OnOSSFuzz, OnCredits, OnUpkeep, OnSource)
}

// IsSnapshot reports whether the topic's rows show one day's tree, and so say nothing of an earlier day.
func (t Topic) IsSnapshot() bool {
	return t == OnFuzzing || t == OnOSSFuzz || t == OnUpkeep || t == OnSource
}

// IsAdvisories reports whether advisories answer the topic, and not a repository.
func (t Topic) IsAdvisories() bool { return t == OnAdvisories || t == OnProduct }

// IsFromGit reports whether a repository answers on the topic.
func (t Topic) IsFromGit() bool { return t != "" && !t.IsAdvisories() }

// Answers reports whether a row of a set is a part of the answer on the topic for a subject or an engine.
func (t Topic) Answers(name cell.Name, row Row) bool {
	topic := layoutByRow[reflect.TypeOf(row)].topic
	if shared, ok := row.(interface{ topic() Topic }); ok { // its table serves several
		topic = shared.topic()
	}
	return topic == t && cmp.Or(about(row)) == name
}

// Extent is how much of a topic a source gave.
type Extent string

// The extents.
const (
	Whole   Extent = "complete" // everything between From and Through
	Partial Extent = "partial"  // a folder of advisories: what it holds is true, but there may be more
	Nothing Extent = "failed"   // missing, shallow, unreachable or broken; the note says which
)

// UnmarshalText accepts only the known words.
func (e *Extent) UnmarshalText(text []byte) error {
	return cell.ParseWord(e, text, Whole, Partial, Nothing)
}

// Coverage says how far one source answers one topic. Without such a row that
// reaches the as-of date, finding nothing means nothing. A topic may have
// several channels, and is answered only if none of them failed.
type Coverage struct {
	Topic   Topic                 `csv:"topic" row:"key"`
	Name    cell.Name             `csv:"name" row:"key"`         // the subject or engine
	Channel string                `csv:"channel" row:"key,need"` // the repository, the service, or "folder"
	Extent  Extent                `csv:"extent"`
	From    cell.Maybe[cell.Date] `csv:"from"`    // unknown: from the beginning
	Through cell.Maybe[cell.Date] `csv:"through"` // at most the as-of date
	Origin
}

// Validate asks for the reason of a failure.
func (c Coverage) Validate() error {
	if c.Extent == Nothing && c.Note == "" {
		return errNoReason
	}
	return nil
}

// VouchedFor ends the source of a row that was read from a copy, but reaches as far as it does only because the user said so.
const VouchedFor = ", a copy that the user vouched for"

// Vouched reports whether the row is such a one.
func (c Coverage) Vouched() bool {
	return c.Provenance == Labelled && strings.HasSuffix(c.Source, VouchedFor)
}

func (c Coverage) topic() Topic { return c.Topic }

func (c Coverage) about() (subject, engine cell.Name) {
	if c.Topic == OnPin || c.Topic == OnProduct || c.Topic == OnSource {
		return c.Name, ""
	}
	return "", c.Name
}

// Reported is a result that the published study prints without its inputs.
// Analysis uses it only where the inputs are missing.
type Reported struct {
	Key   string `csv:"key" row:"key,need"`
	Value string `csv:"value" row:"need"`
	Origin
}
