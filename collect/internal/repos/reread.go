package repos

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"sandpaper/internal/evidence"
	"sandpaper/internal/plain"
	"sandpaper/internal/progress"
	"sandpaper/internal/store"
)

// A Rereading is one question that a run has answered, asked again at the commit that the answer cites.
type Rereading struct {
	Repository string
	// Recorded and Fresh hold only rows that were read from git. Fresh is empty if Err is set.
	Recorded, Fresh evidence.Set
	Err             error
	// Doubt, if set, is why a difference may come from the mirror and not from the run.
	Doubt string
}

// Reread asks again, of local copies, each question to which rows hold a collected answer. It changes nothing.
func Reread(ctx context.Context, run *store.Run, rows *evidence.Set, mirror string) ([]*Rereading, error) {
	// A label only names the commit of a fix. Git gives the rest, whoever wrote the row.
	own := *rows
	own.Fixes = slices.Clone(rows.Fixes)
	rows = &own
	claim(rows.Fixes, func(fix evidence.Fix) bool { return fix.Commit.Known() })

	bodies := map[string][]evidence.Coverage{}
	var order []string
	for _, c := range rows.Coverage {
		if (c.Provenance == evidence.Collected || c.Vouched()) && !byHand(c.Origin) && !c.Topic.IsAdvisories() && c.Extent == evidence.Whole {
			if bodies[c.InheritedFrom] = append(bodies[c.InheritedFrom], c); len(bodies[c.InheritedFrom]) == 1 {
				order = append(order, c.InheritedFrom)
			}
		}
	}
	var all []*Rereading
	for _, body := range order {
		readings, err := rereadBody(ctx, run, rows, bodies[body], mirror)
		if err != nil {
			return nil, err
		}
		all = append(all, readings...)
	}
	return all, ctx.Err()
}

// rereadBody asks the questions that one run answered, as of that run's date.
func rereadBody(ctx context.Context, run *store.Run, rows *evidence.Set, covered []evidence.Coverage, mirror string) ([]*Rereading, error) {
	asOf := run.AsOf
	if covered[0].Inherited() {
		first, err := run.Study.Run(covered[0].InheritedFrom)
		if err != nil {
			return nil, err
		}
		asOf = first.AsOf
	}
	labels, err := labelsFor(run.Study, rows)
	if err != nil {
		return nil, err
	}
	report := progress.New(io.Discard)
	defer report.Close()
	sources, err := newSources(ctx, Options{Mirror: mirror}, "", asOf, report)
	if err != nil {
		return nil, err
	}
	defer sources.close()
	for _, coverage := range covered {
		if coverage.Topic == evidence.OnReleases {
			sources.entry(coverage.Channel).dated = sync.OnceValues(func() (*source, error) { return sources.cited(coverage) })
		}
	}
	c := newCollector(run, sources)
	questions, err := c.questions(run, rows, labels)
	if err != nil {
		return nil, err
	}
	readings := make([]*Rereading, len(covered))
	c.inTurn(len(covered), func(i int) string { return covered[i].Channel }, func(i int) { readings[i] = c.reread(questions, rows, covered[i]) })
	return readings, nil
}

func (c *collector) reread(questions []question, rows *evidence.Set, coverage evidence.Coverage) *Rereading {
	recorded := collected(coverage.Topic, coverage.Name, coverage.InheritedFrom)
	r := &Rereading{Repository: coverage.Channel, Recorded: *rows.Where(recorded)}
	i := slices.IndexFunc(questions, func(q question) bool {
		return q.topic == coverage.Topic && q.name == coverage.Name && q.repository == coverage.Channel
	})
	if i < 0 {
		r.Err = errors.New("study.toml no longer asks this of it")
		return r
	}
	a := &answer{question: questions[i]}
	if a.source, r.Err = c.sources.cited(coverage); r.Err == nil {
		r.Err = a.ask(a.source, a)
	}
	if r.Err != nil {
		return r
	}
	// As in a collection, a fresh row gives way to a user's or a label.
	a.rows.Inherit(coverage.InheritedFrom)
	again := rows.Where(func(row evidence.Row) bool { return !recorded(row) })
	again.Add(&a.rows)
	r.Fresh = *again.Where(recorded)
	// The rest of the coverage speaks of the copy that was read then, and no other copy can confirm it.
	r.Fresh.Coverage = r.Recorded.Coverage
	r.Doubt = doubt(a, &r.Recorded)
	if r.Recorded.NextPins == nil { // the recorded copy may have ended before there was one
		r.Fresh.NextPins = nil
	}
	// A newer copy may hold releases from after the day that the recorded one reached.
	r.Fresh.Releases = slices.DeleteFunc(r.Fresh.Releases, func(release evidence.Release) bool {
		committed, _ := release.Committed.Get()
		return committed.After(a.source.through)
	})
	return r
}

// doubt names what the mirror lacks, if the recorded copy had it or lacked it for another reason.
func doubt(a *answer, recorded *evidence.Set) string {
	if lack, ok := a.poorerThan(recorded); ok {
		return plain.Line(lack)
	}
	if recorded.NextPins != nil && a.rows.NextPins == nil {
		return "the copy does not show the pin that came after the as-of date"
	}
	for _, fresh := range slices.Concat(a.rows.Pins, a.rows.NextPins) {
		if fresh.EngineVersion == "" && a.gaps != nil && slices.ContainsFunc(slices.Concat(recorded.Pins, recorded.NextPins), func(was evidence.Pin) bool {
			return was.Sequence == fresh.Sequence && was.Value == fresh.Value && was.Note != fresh.Note
		}) {
			return fresh.Note
		}
	}
	return ""
}

// cited returns a repository with the tip and the reach that a coverage row records.
func (s *sources) cited(coverage evidence.Coverage) (*source, error) {
	repo, err := s.open(coverage.Channel)
	if err != nil {
		return nil, err
	}
	found := &source{Repo: repo, name: coverage.Channel}
	found.through, _ = coverage.Through.Get()
	found.ends = found.through
	if _, hash, ok := strings.Cut(strings.TrimSuffix(coverage.Source, evidence.VouchedFor), "@"); ok {
		found.tip, err = repo.Resolve(hash)
	}
	return found, err
}

// labelsFor returns the fixes that the run holds as labelled, since data/labels
// may have moved on. That folder adds only those too late for the run to hold.
func labelsFor(s *store.Study, rows *evidence.Set) ([]fixLabel, error) {
	current, err := readLabels(s)
	if err != nil {
		return nil, err
	}
	var held []fixLabel
	for _, fix := range rows.Fixes {
		if commit, ok := fix.Commit.Get(); ok && fix.Provenance.IsLabel() {
			held = append(held, fixLabel{Engine: fix.Engine, ID: fix.ID, Commit: commit, Provenance: fix.Provenance, Reason: fix.Source, note: fix.Note})
		}
	}
	return append(held, evidence.Filter(current.fixes, func(l fixLabel) bool {
		return !slices.ContainsFunc(rows.Fixes, func(fix evidence.Fix) bool { return fix.ID == l.ID && fix.Commit.Known() })
	})...), nil
}
