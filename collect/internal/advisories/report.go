package advisories

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
	"sandpaper/internal/method"
)

// A Report is what the user should know of a collection.
type Report struct {
	Failures []string // each names its source

	tallies    []tally
	unlabelled []evidence.Class
}

// A tally counts the records that the run holds of its own for a target.
type tally struct {
	target            target
	affects, mentions int
	extent            evidence.Extent
}

func (r *Report) tally(of target, rows []evidence.Advisory, sources []evidence.Coverage) {
	t := tally{target: of, extent: sources[0].Extent}
	if slices.ContainsFunc(sources, func(c evidence.Coverage) bool { return c.Extent == evidence.Nothing }) {
		t.extent = evidence.Nothing
	}
	for _, row := range rows {
		switch {
		case row.Inherited():
		case row.Relation == evidence.Affects:
			t.affects++
		default:
			t.mentions++
		}
	}
	r.tallies = append(r.tallies, t)
}

func (r *Report) fail(source string, errs []error) {
	for _, reason := range reasons(errs) {
		if line := source + ": " + reason; !slices.Contains(r.Failures, line) {
			r.Failures = append(r.Failures, line)
		}
	}
}

// Print writes the tallies, and a line to fill in for each advisory that has no class.
func (r *Report) Print(w io.Writer) error {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for i, t := range r.tallies {
		if i == 0 || t.target.product != r.tallies[i-1].target.product {
			fmt.Fprintf(table, "%s\trecords\tmentions\tcoverage\n", t.target.noun())
		}
		fmt.Fprintf(table, "%s\t%d\t%d\t%s\n", t.target.name, t.affects, t.mentions, t.extent)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	if len(r.unlabelled) > 0 {
		lines, err := cell.Encode(r.unlabelled)
		if err != nil {
			return err
		}
		fmt.Fprintf(&text, `
These advisories have no class. Each counts in the total, and leaves the counts by class
inconclusive. Add their lines to data/labels/classes.csv, fill in the capitals, and collect
again. CLASS is one of %s.

%s`, cell.Join(method.Impacts, ", "), lines)
	}
	_, err := io.WriteString(w, text.String())
	return err
}
