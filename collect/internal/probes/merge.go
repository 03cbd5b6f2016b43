package probes

import (
	"regexp"
	"slices"

	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
	"sandpaper/internal/fault"
	"sandpaper/internal/method"
)

var ownSource = regexp.MustCompile(`, replay \d+$`)

// entered reports whether a person added a row to the run, as opposed to a measurement.
func entered(o evidence.Origin) bool {
	return !o.Inherited() && (o.Provenance != evidence.Measured || !ownSource.MatchString(o.Source))
}

// Replaceable refuses to measure over replays that a person entered: they would be lost, or mixed with the new.
func Replaceable(run *evidence.Set, subject cell.Name, axes []method.AxisName) error {
	for _, r := range run.Replays {
		if r.Subject == subject && slices.Contains(axes, r.Axis) && entered(r.Origin) {
			return fault.At(r.File, r.Line, "this replay of %s was not measured by sandpaper, which will not replace it: measure in a new run with this one as its --base, or remove its rows", subject)
		}
	}
	return nil
}

// Merge puts fresh measurements into a run's rows. An axis of a subject whose replays
// were all completed replaces what was there. Any other outcome is recorded only where
// the run has nothing better of its own, and leaves inherited rows alone. Rows that a
// person added always stay; Merge returns those that stand in place of a fresh one.
func Merge(run, fresh *evidence.Set) (standing []evidence.Origin) {
	before, now := tally(run.Replays), tally(fresh.Replays)
	taken := &evidence.Set{}
	taken.Add(fresh)
	taken.Drop(func(row evidence.Row) bool {
		scope, live := evidence.ScopeOf(row)
		return live && now[scope].worseThan(before[scope])
	})
	now = tally(taken.Replays)
	run.Drop(func(row evidence.Row) bool {
		scope, _ := evidence.ScopeOf(row)
		outcome, measured := now[scope]
		return measured && !entered(row.Where()) && !row.Where().Beside() && (outcome.whole() || !row.Where().Inherited())
	})
	run.Hosts = slices.DeleteFunc(run.Hosts, func(old evidence.Host) bool {
		return !old.Inherited() && slices.ContainsFunc(taken.Hosts, func(h evidence.Host) bool { return h.Host == old.Host })
	})
	standing = run.Add(taken)
	run.Hosts = evidence.Filter(run.Hosts, func(h evidence.Host) bool {
		return h.Beside() || !h.Inherited() && h.Source != hostSource || slices.ContainsFunc(run.Replays, func(replay evidence.Replay) bool {
			return replay.Host == h.Host && replay.InheritedFrom == h.InheritedFrom
		})
	})
	return standing
}

// An outcome counts a run's own replays of one axis of one subject.
type outcome struct{ tried, completed int }

func (o outcome) whole() bool { return o.completed > 0 && o.completed == o.tried }

func (o outcome) worseThan(old outcome) bool {
	return !o.whole() && (old.whole() || old.completed > o.completed)
}

func tally(replays []evidence.Replay) map[evidence.Scope]outcome {
	outcomes := map[evidence.Scope]outcome{}
	for _, r := range replays {
		if r.Inherited() {
			continue
		}
		o := outcomes[r.Within()]
		if o.tried++; r.Attempt == evidence.Completed {
			o.completed++
		}
		outcomes[r.Within()] = o
	}
	return outcomes
}

// Completed counts the replays of an axis that the run itself has completed.
func Completed(rows *evidence.Set, subject cell.Name, axis method.AxisName) int {
	return tally(rows.Replays)[evidence.Scope{Subject: subject, Axis: axis}].completed
}

// Relabel copies in a subject's labels of effort, if the run itself has read its
// layers. A model's label never displaces what a person entered in the run.
func Relabel(run *evidence.Set, subject cell.Name, labels []evidence.Effort, replays int) {
	if Completed(run, subject, method.Stack) < replays {
		return
	}
	for _, label := range evidence.Filter(labels, func(e evidence.Effort) bool { return e.Subject == subject }) {
		run.Efforts = slices.DeleteFunc(run.Efforts, func(old evidence.Effort) bool {
			return old.Subject == subject && old.Layer == label.Layer && old.Inherited() && !old.Beside()
		})
		switch i := slices.IndexFunc(run.Efforts, func(e evidence.Effort) bool { return e.Subject == subject && e.Layer == label.Layer && !e.Inherited() }); {
		case i < 0:
			run.Efforts = append(run.Efforts, label)
		case run.Efforts[i].Provenance == evidence.ModelLabelled || label.Provenance == evidence.Labelled:
			run.Efforts[i] = label
		}
	}
}
