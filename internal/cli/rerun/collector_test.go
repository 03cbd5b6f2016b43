package rerun

import (
	"path"
	"slices"
	"testing"

	"sandpaper/dev/testkit"
	"sandpaper/internal/evidence"
	"sandpaper/internal/store"
)

// A table that no collector owns could be deleted, and a rerun would still say "done before".
func TestEveryCollectedRowIsInAFingerprint(t *testing.T) {
	study := must(store.Open(testkit.Root()))
	asked := func(topic evidence.Topic) bool {
		return slices.ContainsFunc((Collection{}).collectors(t.Context(), nil), func(c collector) bool { return c.asks(topic) })
	}
	tables := []string{"coverage.csv", evidence.TalliesFile} // the collectors share them
	for _, table := range new(evidence.Set).Tables() {
		if asked(table.Topic()) {
			tables = append(tables, table.File())
		}
	}
	rows := must(must(study.Run("replication")).Evidence())
	for origin := range rows.Origins() {
		if table := path.Base(origin.File); origin.Provenance == evidence.Collected && !slices.Contains(tables, table) {
			t.Fatalf("no fingerprint has %s", table)
		}
	}
	for _, row := range rows.Coverage {
		if row.Provenance == evidence.Collected && !asked(row.Topic) {
			t.Fatalf("no fingerprint has the coverage of %s", row.Topic)
		}
	}
}
