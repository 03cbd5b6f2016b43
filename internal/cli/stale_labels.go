package cli

import (
	"fmt"
	"slices"

	"sandpaper/internal/evidence"
	"sandpaper/internal/store"
)

// noteStaleLabels says where an edit of data/labels/classes.csv has not reached
// the run, which is built from its own copy.
func (a *app) noteStaleLabels(run *store.Run) error {
	rows, err := run.Evidence()
	if err != nil {
		return err
	}
	labels, err := run.Study.Labels()
	if err != nil {
		fmt.Fprintln(a.stderr, "note: the labels cannot be compared with the run's own copy:", err)
		return nil
	}
	for _, label := range labels.Classes {
		if isStale(rows, label) {
			fmt.Fprintf(a.stderr, "note: %s:%d: run %s does not have this label of %s: to take it in, collect advisories again\n", label.File, label.Line, run.Name, label.ID)
		}
	}
	return nil
}

func isStale(rows *evidence.Set, label evidence.Class) bool {
	copies := evidence.Filter(rows.Classes, func(c evidence.Class) bool { return c.Engine == label.Engine && c.ID == label.ID })
	if copies == nil {
		return slices.ContainsFunc(rows.Advisories, func(r evidence.Advisory) bool {
			return r.Engine == label.Engine && r.ID == label.ID && r.Provenance == evidence.Collected
		})
	}
	// A class that was transcribed from the study is no copy of a label.
	copies = evidence.Filter(copies, func(c evidence.Class) bool { return c.Provenance.IsLabel() })
	return copies != nil && !slices.ContainsFunc(copies, func(c evidence.Class) bool {
		return c.Class == label.Class && c.Qualifier == label.Qualifier && c.Summary == label.Summary && c.Provenance == label.Provenance && c.Source == label.Source
	})
}
