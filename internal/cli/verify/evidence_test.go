package verify

import (
	"testing"

	"sandpaper/collect/guest"
	"sandpaper/dev/testkit"
	"sandpaper/internal/evidence"
	"sandpaper/internal/method"
	"sandpaper/internal/store"
)

func TestReadingsFollowFromTheirDigests(t *testing.T) {
	run := must(must(store.Open(testkit.Root())).Run("published"))
	for _, test := range []struct {
		probe   method.Probe
		guest   string
		reading evidence.Reading
		note    string
		want    Status
	}{
		{"hostname", "before", evidence.Leaked, "", Passed},
		{"hostname", "after", evidence.Virtualized, "", Failed},
		{"hostname", "before", evidence.Unreadable, "", Failed},
		{"hostname", "before", evidence.Incomparable, "", Failed},
		{"hostname", "before", evidence.Incomparable, "empty on both sides", Passed},
		{"hostname", "other", evidence.Unreadable, "", Failed},
		{"hostname", "other", evidence.Leaked, "", Failed},
		{"hostname", "other", evidence.Virtualized, "", Passed},
		{"hostname", "", evidence.Unreadable, "", Passed},
		{guest.UptimeBracketed, "other", evidence.Leaked, "", Passed},
	} {
		row := evidence.Leak{Probe: test.probe, Reading: test.reading, GuestDigest: test.guest, HostDigests: []string{"before", "after"}}
		row.Provenance, row.Note = evidence.Measured, test.note
		if got := checkEvidence(&store.Snapshot{Run: run, Rows: &evidence.Set{Leaks: []evidence.Leak{row}}}); got.Status != test.want {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}
