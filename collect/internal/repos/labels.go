package repos

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
	"sandpaper/internal/fault"
	"sandpaper/internal/store"
)

const fixLabelsFile = "data/labels/fix-commits.csv"

// copiedLabel ends the note of a label in a run, and tells it from a row that a user wrote there.
const copiedLabel = "copied from data/labels"

// claim marks some labelled fixes as copies.
func claim(fixes []evidence.Fix, copied func(evidence.Fix) bool) {
	for i, fix := range fixes {
		if fix.Provenance.IsLabel() && byHand(fix.Origin) && copied(fix) {
			fixes[i].Note = joinNotes(fix.Note, copiedLabel)
		}
	}
}

// hasFix reports whether a row, whatever its note, says what a label says.
func (l labels) hasFix(row evidence.Fix) bool {
	return !row.Inherited() && slices.ContainsFunc(l.fixes, func(label fixLabel) bool {
		return label.Reason == row.Source && strings.HasPrefix(row.Commit.String(), string(label.Commit))
	})
}

// fixLabel names the commit that completes a fix on one branch.
type fixLabel struct {
	Engine     cell.Name           `csv:"engine" row:"key"`
	ID         evidence.ID         `csv:"id" row:"key"`
	Commit     cell.Hash           `csv:"commit" row:"key"`
	Provenance evidence.Provenance `csv:"provenance"`
	Reason     string              `csv:"reason" row:"need"`

	Line int `csv:"-"`
	note string
}

func (l *fixLabel) Locate(_ string, line int) { l.Line, l.note = line, copiedLabel }

func (l *fixLabel) Validate() error {
	if !l.Provenance.IsLabel() {
		return fmt.Errorf("column provenance: a label is %s or %s", evidence.Labelled, evidence.ModelLabelled)
	}
	return evidence.FilledIn("reason", l.Reason)
}

// labels are the judgements that git cannot make.
type labels struct {
	fixes   []fixLabel
	fuzzing []evidence.Fuzzing
}

func readLabels(s *store.Study) (labels, error) {
	rows, err := s.Labels()
	if err != nil {
		return labels{}, err
	}
	l, engines := labels{fuzzing: rows.Fuzzing}, s.Config.Scope().EngineNames()
	noEngine := func(file string, line int, name cell.Name) error {
		return fault.At(file, line, "study.toml has no engine %q: correct the row%s", name, fault.Hint(string(name), engines))
	}
	for _, label := range l.fuzzing {
		if label.Provenance == evidence.Labelled && !slices.Contains(engines, label.Engine) {
			return l, noEngine(label.File, label.Line, label.Engine)
		}
	}
	if _, err := fs.Stat(s.FS, fixLabelsFile); errors.Is(err, fs.ErrNotExist) {
		return l, nil
	}
	data, err := cell.ReadBytes(s.FS, fixLabelsFile)
	if err != nil {
		return l, err
	}
	if l.fixes, err = cell.Decode[fixLabel](fixLabelsFile, data); err != nil {
		return l, err
	}
	for _, label := range l.fixes {
		if !slices.Contains(engines, label.Engine) {
			return l, noEngine(fixLabelsFile, label.Line, label.Engine)
		}
	}
	return l, nil
}

// passedOver returns the user's labels of an engine's fixes whose advisory the run lacks, perhaps since its id is misspelt.
func passedOver(engine cell.Name, rows *evidence.Set, labels []fixLabel) []fixLabel {
	return evidence.Filter(labels, func(l fixLabel) bool {
		return l.Engine == engine && l.Provenance == evidence.Labelled &&
			!slices.ContainsFunc(rows.Advisories, func(r evidence.Advisory) bool { return r.Engine == engine && slices.Contains(r.Names(), l.ID) })
	})
}

// storeFuzzing copies in the labelled signs, such as a public dashboard. A label takes
// the place of any row about the same sign, but for one that a user wrote into the run.
func (l labels) storeFuzzing(rows *evidence.Set, engines []cell.Name) {
	fresh := evidence.Set{Fuzzing: evidence.Filter(l.fuzzing, func(r evidence.Fuzzing) bool { return slices.Contains(engines, r.Engine) })}
	rows.Fuzzing = slices.DeleteFunc(rows.Fuzzing, func(r evidence.Fuzzing) bool {
		users := !r.Inherited() && r.Provenance.IsLabel() && byHand(r.Origin)
		return !r.Inherited() && r.Provenance.IsLabel() && !users || slices.ContainsFunc(fresh.Fuzzing, func(label evidence.Fuzzing) bool {
			return label.Engine == r.Engine && label.Signal == r.Signal && (r.Inherited() || label.Name == r.Name && (!users || label.Source == r.Source))
		})
	})
	for i, label := range fresh.Fuzzing {
		if label.Provenance.IsLabel() {
			fresh.Fuzzing[i].Note = joinNotes(label.Note, copiedLabel)
		}
	}
	rows.Add(&fresh)
}
