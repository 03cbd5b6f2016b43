package verify

import (
	"slices"

	"sandpaper/collect/guest"
	"sandpaper/internal/evidence"
	"sandpaper/internal/store"
)

// checkEvidence holds raw rows to what they say of themselves, which an edit
// may break even though a build has since recorded its digest.
func checkEvidence(s *store.Snapshot) *Check {
	var findings []Finding
	compared := 0
	for _, row := range s.Rows.Leaks {
		// The bracketed probe is judged by the order of three values, which no digest shows.
		if row.Provenance != evidence.Measured || row.Probe == guest.UptimeBracketed || row.GuestDigest == "" || len(row.HostDigests) == 0 {
			continue
		}
		compared++
		if but := contradiction(row); but != "" {
			findings = append(findings, finding(Broken, row.File, row.Line, "%s of %s reads %s, but %s", row.Probe, row.Subject, row.Reading, but))
		}
	}
	_, strays := s.Heritage()
	inherited := 0
	for origin := range s.Rows.Origins() {
		if origin.Inherited() {
			inherited++
		}
	}
	findings = append(shorten(findings), Altered(strays)...)
	return checked(evidenceCheck, findings, "%d leak readings against their digests, and %d inherited rows against what the run received", compared, inherited)
}

// contradiction says how a reading goes against the digests of both sides, if it does.
func contradiction(row evidence.Leak) string {
	switch same := slices.Contains(row.HostDigests, row.GuestDigest); {
	case row.Reading == evidence.Unreadable:
		return "the guest's value has a digest"
	case row.Reading == evidence.Incomparable && row.Note == "":
		return "both sides gave a value, and no note says why they cannot be compared"
	case same && row.Reading != evidence.Leaked && row.Reading != evidence.Incomparable:
		return "the guest's digest equals the host's"
	case !same && row.Reading == evidence.Leaked:
		return "the guest's digest differs from the host's"
	}
	return ""
}

// Altered reports rows that are marked as inherited, but are not as the run received them.
func Altered(strays []evidence.Origin) []Finding {
	var findings []Finding
	for len(strays) > 0 {
		first, n := strays[0], 1
		for n < len(strays) && strays[n].File == first.File {
			n++
		}
		findings = append(findings, finding(Broken, first.File, first.Line,
			"is marked as inherited from run %s, but is not as that run gave it (%d such in the file): "+
				"restore it, or make it your own, with an empty inherited_from and your own provenance and source", first.InheritedFrom, n))
		strays = strays[n:]
	}
	return findings
}
