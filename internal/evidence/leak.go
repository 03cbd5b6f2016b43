package evidence

import (
	"sandpaper/internal/cell"
	"sandpaper/internal/method"
)

// Reading is how a guest's value compared with the host's.
type Reading string

// The readings.
const (
	Leaked       = Reading(method.Leak)         // the guest read the host's value
	Virtualized  = Reading(method.Virtualized)  // it read another
	Unreadable   = Reading(method.Unreadable)   // it could read none
	Incomparable = Reading(method.Inconclusive) // the host lacks the value, or a match would say nothing (root on root)
	NoReading    = Reading("failed")            // the probe gave no answer, so a leak cannot be ruled out
)

// UnmarshalText accepts only the known words.
func (r *Reading) UnmarshalText(text []byte) error {
	return cell.ParseWord(r, text, Leaked, Virtualized, Unreadable, Incomparable, NoReading)
}

// Leak is one probe in one sandbox. Values that identify a host are never
// stored: the digests are keyed, and the key is discarded.
type Leak struct {
	Sample
	Probe       method.Probe `csv:"probe" row:"key"`
	Reading     Reading      `csv:"reading"`
	GuestDigest string       `csv:"guest_digest"`
	HostDigests cell.List    `csv:"host_digests"` // just before and just after
	Origin
}
