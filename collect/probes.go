package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sandpaper/collect/internal/probes"
	"sandpaper/collect/internal/sandbox"
	"sandpaper/collect/internal/sandbox/registry"
	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
	"sandpaper/internal/fault"
	"sandpaper/internal/method"
	"sandpaper/internal/progress"
	"sandpaper/internal/store"
	"sandpaper/internal/study"
)

// ProbeOptions say what [Probes] measures.
type ProbeOptions struct {
	// Subjects are all of the run's, if none. The study may be a stranger's, so
	// the commands that it gives for a subject run only if that is named, here or in Trusted.
	Subjects, Trusted []cell.Name

	Setup   string            // the path of a file that says how the one subject named is deployed here
	Axes    []method.AxisName // all the live axes, if none
	Timeout time.Duration     // for a sandbox to start, or to answer

	// Resume measures only what the run has not yet measured itself, and records
	// a skip only where nothing else would explain the empty cells.
	Resume bool

	// Offline skips the subjects that are on another host.
	Offline bool
}

// Probes measures the live axes in fresh sandboxes. Each subject's rows are stored
// as soon as it is done, so an interruption loses at most one subject's. A subject
// that is absent or fails is no error: see [Measurement.Err].
func Probes(ctx context.Context, run *store.Run, options ProbeOptions, reporter *progress.Reporter) (Measurement, error) {
	subjects, err := options.subjects(run)
	if err != nil {
		return nil, err
	}
	labels, err := run.Study.Labels()
	if err != nil {
		return nil, err
	}
	before, err := run.Evidence() // a fault in the run's files shows before the long work
	if err != nil {
		return nil, err
	}
	for _, subject := range subjects {
		if err := probes.Replaceable(before, subject.Name, options.axes(run, before, subject.Name)); err != nil {
			return nil, err
		}
	}
	task := reporter.Start("probes")
	session, err := probes.Open(ctx, probes.Plan{
		Subjects: subjects, Checks: run.Checks, Replays: run.Rules.Replay.Count, Workloads: run.Study.Config.Workloads, Timeout: options.Timeout,
		Progress: func(step string) { task.Step("%s", step) },
		Log:      func(text string) { reporter.Printf("warning: %s", text) },
	})
	if unusable, ok := errors.AsType[*sandbox.Unusable](err); ok && options.Resume {
		return allSkipped(ctx, subjects, unusable), nil
	} else if err != nil {
		return nil, fault.Unmetf("%s", readiness("", err).advice())
	}
	for _, aid := range aids() {
		if !aid.Ready {
			reporter.Printf("warning: %s", aid.advice())
		}
	}

	var measurement Measurement
	for _, subject := range subjects {
		fresh, err := session.Measure(ctx, subject, options.axes(run, before, subject.Name))
		if err != nil {
			return measurement, err
		}
		measured := Measured{Name: subject.Name, Replays: fresh.Replays, fault: subject.Fault}
		explained := subject.Assumed || slices.ContainsFunc(before.Replays, func(r evidence.Replay) bool { return r.Subject == subject.Name && !r.Beside() })
		if options.Resume && explained && !measured.started() {
			fresh = &evidence.Set{}
		}
		if err := run.Update(func(raw *evidence.Set) error {
			for _, row := range probes.Merge(raw, fresh) {
				reporter.Printf("warning: %s:%d: a row entered by hand is kept in place of the new reading", row.File, row.Line)
			}
			probes.Relabel(raw, subject.Name, labels.Efforts, run.Rules.Replay.Count)
			return nil
		}); err != nil {
			return measurement, err
		}
		measurement = append(measurement, measured)
	}
	return measurement, nil
}

func (o ProbeOptions) subjects(run *store.Run) (subjects []probes.Subject, err error) {
	all := run.SubjectNames()
	for _, name := range slices.Concat(o.Subjects, o.Trusted) {
		if _, err := run.Study.Config.Subject(name); err != nil {
			return nil, err
		}
		if !slices.Contains(all, name) {
			return nil, fmt.Errorf("run %s has no subject %s: start a run that has, with `sandpaper new NAME --as-of DATE --subject %[2]s`", run.Name, name)
		}
	}
	var setup *study.Setup
	if o.Setup != "" {
		if len(o.Subjects) != 1 {
			return nil, errors.New("--setup describes one subject: name it, and no other, with --subject")
		}
		if setup, err = study.ReadSetup(o.Setup, registry.Check); err != nil {
			return nil, err
		}
	}
	for _, name := range all {
		named := slices.Contains(o.Subjects, name)
		if !named && len(o.Subjects) > 0 {
			continue
		}
		subject, err := probes.NewSubject(run.Study.Config, name, named || slices.Contains(o.Trusted, name), setup)
		if err != nil {
			return nil, err
		}
		if o.Offline && subject.Elsewhere {
			subject.Unusable = &sandbox.Unusable{Reason: "it is on another host, and --mirror with --from keeps the rerun off the network"}
		}
		subjects = append(subjects, subject)
	}
	return subjects, nil
}

func (o ProbeOptions) axes(run *store.Run, rows *evidence.Set, subject cell.Name) []method.AxisName {
	return evidence.Filter(method.LiveAxes, func(axis method.AxisName) bool {
		wanted := len(o.Axes) == 0 || slices.Contains(o.Axes, axis)
		return wanted && (!o.Resume || probes.Completed(rows, subject, axis) < run.Rules.Replay.Count)
	})
}

// allSkipped is the measurement of a host that cannot run the probe. As in doctor, a subject's own lack comes first.
func allSkipped(ctx context.Context, subjects []probes.Subject, why error) Measurement {
	var measurement Measurement
	for _, subject := range subjects {
		skip := evidence.Replay{Attempt: evidence.NotStarted, Origin: evidence.Origin{Note: cmp.Or(subject.Check(ctx, checkDeadline), why).Error()}}
		measurement = append(measurement, Measured{Name: subject.Name, Replays: []evidence.Replay{skip}})
	}
	return measurement
}
