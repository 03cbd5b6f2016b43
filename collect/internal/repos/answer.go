package repos

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
	"sandpaper/internal/fault"
	"sandpaper/internal/plain"
)

// answer is what came of a question.
type answer struct {
	question
	source *source
	from   cell.Maybe[cell.Date] // if it does not go back to the beginning
	rows   evidence.Set
	err    error // why there is no answer
	gaps   []gap
}

// A gap is something that an answer lacks, though the rest of it stands.
type gap struct {
	text  string
	minor bool // no verdict of the as-of date waits for it, so the collection is complete without it
	// filledBy reports whether another answer to the question has what this one lacks.
	filledBy func(*evidence.Set) bool
}

// grave returns the texts of the gaps that leave the collection incomplete.
func (a *answer) grave() []string {
	var texts []string
	for _, g := range a.gaps {
		if !g.minor && !slices.Contains(texts, g.text) {
			texts = append(texts, g.text)
		}
	}
	return texts
}

// poorerThan names the first thing that the answer lacks and another has.
func (a *answer) poorerThan(other *evidence.Set) (lack string, ok bool) {
	for _, g := range a.gaps {
		if g.filledBy(other) {
			return g.text, true
		}
	}
	return "", false
}

func (a *answer) coverage(asOf cell.Date) evidence.Coverage {
	row := evidence.Coverage{Topic: a.topic, Name: a.name, Channel: a.repository}
	if a.err != nil {
		row.Extent = evidence.Nothing
		row.Origin = evidence.Origin{Provenance: evidence.Collected, Source: row.Channel, Observed: asOf, Note: joinNotes(a.err.Error())}
		return row
	}
	row.Extent, row.From, row.Through = evidence.Whole, a.from, cell.Known(a.source.through)
	row.Origin = a.source.origin(a.source.tip, "", append(a.source.caveats(asOf), a.grave()...)...)
	if a.source.vouched() {
		row.Provenance, row.Source = evidence.Labelled, row.Source+evidence.VouchedFor
	}
	return row
}

// collected picks the rows with which one body of evidence answers a question, without those that a user added.
func collected(topic evidence.Topic, name cell.Name, body string) func(evidence.Row) bool {
	return func(row evidence.Row) bool {
		return topic.Answers(name, row) && row.Where().InheritedFrom == body && !byHand(row.Where())
	}
}

var citation = regexp.MustCompile(`^[\w.-]+/[\w.-]+(?:@[0-9a-f]{40}|$)`)

// byHand reports whether a user wrote the row into the run. The collector's own rows
// cite a repository, or are copies of labels and say so.
func byHand(origin evidence.Origin) bool {
	if origin.Provenance == evidence.Collected {
		return !citation.MatchString(origin.Source)
	}
	return !strings.HasSuffix(origin.Note, copiedLabel) && !strings.HasSuffix(origin.Source, evidence.VouchedFor)
}

// store puts the answer among a run's rows, unless the run has a better one
// from before, and adds what the user must be told to found.
func (a *answer) store(rows *evidence.Set, s *sources, found *problems) error {
	var complaints []string
	repository := fmt.Sprintf("%s (%s)", a.repository, s.place(a.repository))
	if a.err != nil {
		complaints = append(complaints, fmt.Sprintf("%s: %v", repository, a.err))
	} else if a.source.through.Before(s.asOf) {
		complaints = append(complaints, fmt.Sprintf("%s is stale: it ends on %s, before %s: fetch it again, or pass --current-through if it lacks nothing", repository, a.source.through, s.asOf))
	}
	complaints = append(complaints, a.grave()...)

	var kept string
	before := rows.Where(collected(a.topic, a.name, ""))
	if through, ok := a.betterEarlier(before, s); ok {
		kept = through.String()
		if lack, poorer := a.poorerThan(before); poorer && !slices.Contains(complaints, lack) {
			complaints = append(complaints, lack)
		}
	} else if err := a.checkPlaces(rows); err != nil {
		return err
	} else {
		// Inherited rows outlast the user's word, so that nothing is lost if it is withdrawn.
		a.replace(rows, s, complaints == nil && !a.source.vouched())
	}
	for _, complaint := range complaints {
		found.add(a.question, complaint, kept)
	}
	return nil
}

// replace puts the answer in the place of what was collected before, and of inherited rows too if it is whole.
func (a *answer) replace(rows *evidence.Set, s *sources, whole bool) {
	a.rows.Coverage = []evidence.Coverage{a.coverage(s.asOf)}
	rows.Replace(func(row evidence.Row) bool {
		if fix, ok := row.(*evidence.Fix); ok && fix.Inherited() && !slices.ContainsFunc(a.rows.Fixes, func(fresh evidence.Fix) bool { return fresh.ID == fix.ID }) {
			return false // git cannot show that a flaw has no fix
		}
		return collected(a.topic, a.name, "")(row) || whole && row.Where().Inherited() && a.topic.Answers(a.name, row)
	}, &a.rows)
	for origin := range rows.Where(func(row evidence.Row) bool { return a.topic.Answers(a.name, row) }).Origins() {
		if !origin.Inherited() && byHand(*origin) {
			s.progress.Printf("%s: keeps the row that was added by hand (%s)", origin.File, plain.Line(clip(origin.Source)))
		}
	}
}

// betterEarlier returns how far the run's present answer reaches, if replacing it would lose evidence.
func (a *answer) betterEarlier(before *evidence.Set, s *sources) (through cell.Date, ok bool) {
	for _, row := range before.Coverage {
		through, known := row.Through.Get()
		if row.Extent != evidence.Whole || !known {
			continue
		}
		if word, given := s.CurrentThrough.Get(); row.Vouched() && (!given || word.Before(through)) {
			continue // withdrawn
		}
		if a.err != nil || through.After(a.source.through) {
			return through, true
		}
		if _, poorer := a.poorerThan(before); through == a.source.through && (poorer || a.source.vouched() && !row.Vouched()) {
			return through, true
		}
	}
	return through, false
}

// checkPlaces refuses to let a user's pin hide another that git shows at the same place in the history.
// One with the same date or value is a correction, and stands in for it.
func (a *answer) checkPlaces(rows *evidence.Set) error {
	for _, own := range rows.Pins {
		for _, fresh := range a.rows.Pins {
			if own.Subject == fresh.Subject && own.Sequence == fresh.Sequence && !own.Inherited() && byHand(own.Origin) && own.Since != fresh.Since && own.Value != fresh.Value {
				return fault.At(own.File, own.Line, "was added by hand, but %s shows another pin of %s with the sequence %s, out of %d: renumber or delete the row, and collect again",
					a.repository, own.Subject, own.Sequence, len(a.rows.Pins))
			}
		}
	}
	return nil
}

// groupByName puts the tables in an order that does not depend on which answers were replaced.
func groupByName(rows *evidence.Set) {
	slices.SortStableFunc(rows.Fuzzing, func(a, b evidence.Fuzzing) int { return cmp.Compare(a.Signal, b.Signal) })
	for _, t := range rows.Tables() {
		if t.Topic().IsFromGit() {
			t.Group()
		}
	}
}
