package evidence

import "sandpaper/internal/cell"

// Release is one release tag of an engine. Pre-releases get a row only where
// the engine shipped as such.
type Release struct {
	Engine    cell.Name             `csv:"engine" row:"key"`
	Tag       string                `csv:"tag" row:"key,need,version"`
	Committed cell.Maybe[cell.Date] `csv:"committed"` // the tagged commit's date, which is the release's
	Tagged    cell.Maybe[cell.Date] `csv:"tagged"`    // the tag's own; unknown for a lightweight tag
	Origin
}

// Fix is the commit that completes a fix on one branch.
type Fix struct {
	Engine        cell.Name             `csv:"engine" row:"key"`
	ID            ID                    `csv:"id" row:"key"`
	Commit        cell.Maybe[cell.Hash] `csv:"commit" row:"key"`
	Committed     cell.Maybe[cell.Date] `csv:"committed"`
	Release       string                `csv:"release" row:"key,version"` // the first with the commit; empty if none yet
	CreditsFuzzer cell.Maybe[cell.Flag] `csv:"credits_fuzzer"`
	Origin
}

// PinKind is what a pin's value names.
type PinKind string

// The kinds of pin.
const (
	PinVersion   PinKind = "version"
	PinCommit    PinKind = "commit"
	PinLine      PinKind = "line" // a release line such as v1.14, with no patch release
	PinBranch    PinKind = "branch"
	PinLocalPath PinKind = "local-path" // its text is not recorded
	PinAbsent    PinKind = "absent"     // the pin vanished
	// PinUnreadable is a pin that may well be there, but that no locator could read. The note says why.
	// The value that follows it may be older than its own row.
	PinUnreadable PinKind = "unreadable"
)

// UnmarshalText accepts only the known words.
func (k *PinKind) UnmarshalText(text []byte) error {
	return cell.ParseWord(k, text, PinVersion, PinCommit, PinLine, PinBranch, PinLocalPath, PinAbsent, PinUnreadable)
}

// Pin is one change in the value of a product's pin. A moved file is no change.
type Pin struct {
	Subject       cell.Name             `csv:"subject" row:"key"`
	Sequence      cell.Count            `csv:"sequence" row:"key"` // from 1, in the order of history, since dates can run backwards
	Since         cell.Maybe[cell.Date] `csv:"since"`
	Kind          PinKind               `csv:"kind"`
	Value         string                `csv:"value" row:"version"`
	EngineVersion string                `csv:"engine_version" row:"version"` // the upstream release that it is built on, or the line; empty if unknown
	Origin
}

// Ancestry says whether a pinned commit has a fix. It overrules version numbers.
type Ancestry struct {
	Subject cell.Name             `csv:"subject" row:"key"`
	Pin     string                `csv:"pin" row:"key,need,version"` // Pin.Value
	ID      ID                    `csv:"id" row:"key"`
	HasFix  cell.Maybe[cell.Flag] `csv:"has_fix"`
	Origin
}

// Signal is a kind of public sign that an engine is fuzzed.
type Signal string

// The signals.
const (
	FuzzTarget Signal = "target"
	CIBuilds   Signal = "ci-build"
	CIRuns     Signal = "ci-run"
	OSSFuzz    Signal = "oss-fuzz"
	Syzkaller  Signal = "syzkaller"
	Proof      Signal = "proof"     // a harness for a model checker, which is no fuzzer and enters no tier
	Dashboard  Signal = "dashboard" // labelled: a public page of a continuous fuzzer's findings
)

// UnmarshalText accepts only the known words.
func (s *Signal) UnmarshalText(text []byte) error {
	return cell.ParseWord(s, text, FuzzTarget, CIBuilds, CIRuns, OSSFuzz, Syzkaller, Proof, Dashboard)
}

// Fuzzing is one sign of fuzzing. A search that found none leaves a row with
// present no; a signal without any row is unknown.
type Fuzzing struct {
	Engine  cell.Name             `csv:"engine" row:"key"`
	Signal  Signal                `csv:"signal" row:"key"`
	Name    string                `csv:"name" row:"key"`
	Present cell.Maybe[cell.Flag] `csv:"present"`
	Origin
}

// topic is none for a label, which no repository can confirm or outdate.
func (f Fuzzing) topic() Topic {
	switch {
	case f.Provenance.IsLabel(), f.Signal == Dashboard:
		return ""
	case f.Signal == OSSFuzz:
		return OnOSSFuzz
	}
	return OnFuzzing
}
