package advisories

import (
	"errors"
	"slices"

	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
	"sandpaper/internal/fault"
	"sandpaper/internal/study"
)

// copies returns the labels that apply, as a run holds them.
func copies[T row](labels []T, applies func(evidence.Record) bool) []T {
	var rows []T
	for _, label := range labels {
		if r, ok := any(&label).(interface{ AsLabel() }); ok {
			r.AsLabel()
		}
		if applies(label.Of()) {
			rows = append(rows, evidence.CopyOf(label))
		}
	}
	return rows
}

// checkLabels refuses a label that was meant for the run and missed it by its
// engine's name, and names the user's others that it passed over. It refuses no
// more, since a study may keep the labels of an engine that it dropped.
func (c *Collector) checkLabels(raw *evidence.Set) error {
	var errs []error
	engines := c.config.Scope().EngineNames()
	for _, label := range slices.Concat(asRows(c.labels.Classes), asRows(c.labels.Ranges), asRows(c.labels.Weaknesses), asRows(c.labels.Discoveries)) {
		r, at := label.Of(), label.Where()
		named := evidence.Filter(raw.Advisories, func(a evidence.Advisory) bool { return slices.Contains(a.Names(), r.ID) })
		affected := slices.IndexFunc(named, func(a evidence.Advisory) bool { return a.Relation == evidence.Affects })
		unknown := !slices.Contains(engines, r.Engine)
		switch {
		case unknown && affected >= 0:
			errs = append(errs, fault.At(at.File, at.Line, "%s has no engine %q: the run has %s for %s", study.ConfigFile, r.Engine, r.ID, named[affected].Engine))
		case at.Provenance != evidence.Labelled:
		case unknown:
			c.notify("note: %s:%d: passed over, since %s has no engine %q%s", at.File, at.Line, study.ConfigFile, r.Engine, fault.Hint(string(r.Engine), engines))
		case slices.Contains(c.run.EngineNames(), r.Engine) && !slices.ContainsFunc(named, func(a evidence.Advisory) bool { return a.Engine == r.Engine }):
			c.notify("note: %s:%d: passed over, since the run has no advisory %s for %s", at.File, at.Line, r.ID, r.Engine)
		}
	}
	for _, label := range c.labels.ProductAdvisories {
		if subject, _ := c.config.Subject(label.Subject); subject.Advisories == nil && label.Provenance == evidence.Labelled {
			errs = append(errs, fault.At(label.File, label.Line, "%s has no subject %q with [subject.advisories]: add that, or correct the row", study.ConfigFile, label.Subject))
		}
	}
	return errors.Join(errs...)
}

func asRows[T row](labels []T) []row {
	rows := make([]row, len(labels))
	for i, label := range labels {
		rows[i] = label
	}
	return rows
}

// unlabelled returns a row to fill in for each flaw that stands, affects the
// engine, may be public by the as-of date, and has no class under any of its ids.
func (c *Collector) unlabelled(engine cell.Name, flaws []evidence.Flaw, classes []evidence.Class) []evidence.Class {
	var blanks []evidence.Class
	for _, f := range flaws {
		stands, rejected, dated, public := false, false, false, false
		for _, row := range f.Records {
			stands = stands || row.Relation == evidence.Affects && row.State.Stands()
			rejected = rejected || row.State == evidence.Rejected
			if day, ok := row.Published.Get(); ok {
				dated, public = true, public || !day.After(c.run.AsOf)
			}
		}
		labelled := slices.ContainsFunc(classes, func(row evidence.Class) bool { return row.Engine == engine && f.Has(row.ID) })
		if stands && !rejected && (public || !dated) && !labelled {
			blanks = append(blanks, evidence.BlankClass(engine, f.ID, c.run.AsOf))
		}
	}
	return blanks
}
