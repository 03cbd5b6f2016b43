package probes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sandpaper/collect/internal/sandbox"
	"sandpaper/collect/internal/sandbox/systemd"
	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
	"sandpaper/internal/method"
)

// A unit is a product's service, whose settings its engine inherits.
type unit interface {
	Configure(ctx context.Context, properties []string) error
	Restart(ctx context.Context) error
	Down(ctx context.Context) bool
}

// A request is the layers of one trial, by the way in which each is asked for.
type request struct{ ofDriver, ofUnit []method.Layer }

func (q request) layers() []method.Layer { return slices.Concat(q.ofDriver, q.ofUnit) }

// A trial is one start of the engine with layers on.
type trial struct {
	name method.Layer
	request
	outcome      evidence.Outcome
	reading      string
	changed, ran cell.Maybe[cell.Flag]
	err          error
}

// A bench holds what the trials of one replay share.
type bench struct {
	*Session
	*replay
	byDefault confinement
	altered   bool // the unit is not as it was found
}

// trials tries each layer by the driver's own option or else by the product's unit, and then all that worked together.
func (s *Session) trials(ctx context.Context, r *replay, byDefault confinement) {
	b := &bench{Session: s, replay: r, byDefault: byDefault}
	var trials, working []trial
	for _, layer := range s.layers() {
		t := b.try(ctx, layer, request{ofDriver: []method.Layer{layer}})
		if errors.Is(t.err, sandbox.ErrNoLayer) && r.subject.unit != nil {
			t = b.try(ctx, layer, request{ofUnit: []method.Layer{layer}})
		}
		if !errors.Is(t.err, sandbox.ErrNoLayer) {
			trials = append(trials, t)
		}
		if t.outcome == evidence.Works {
			working = append(working, t)
		}
	}
	if len(working) > 0 {
		trials = append(trials, b.together(ctx, working))
	}
	b.conclude(ctx, trials)
	for _, t := range trials {
		b.record(t)
	}
}

func (b *bench) together(ctx context.Context, working []trial) trial {
	if only := working[0]; len(working) == 1 {
		only.name = method.AllLayers
		return only
	}
	var all request
	for _, t := range working {
		all.ofDriver, all.ofUnit = append(all.ofDriver, t.ofDriver...), append(all.ofUnit, t.ofUnit...)
	}
	return b.try(ctx, method.AllLayers, all)
}

// try believes /proc, never the engine.
func (b *bench) try(ctx context.Context, name method.Layer, q request) trial {
	t := trial{name: name, request: q}
	if slices.ContainsFunc(q.layers(), b.machine.lacks) {
		t.outcome, t.reading = evidence.Lacking, "the host does not have this layer"
		return t
	}
	if slices.Contains(q.layers(), method.AppArmor) && sandbox.AppArmorProfile() == "" {
		t.outcome, t.err = evidence.Undecided, failure("no AppArmor profile to try is loaded, or it needs root to tell")
		return t
	}
	step := fmt.Sprintf("%s, replay %d: trying %s", b.sample.Subject, b.sample.Replay, name)
	if len(q.ofUnit) > 0 {
		step += " through its unit"
	}
	b.Progress(step)
	started, err := b.launch(ctx, q)
	if err != nil {
		return b.failed(t, err)
	}
	defer b.stop(b.subject, started.box)
	if started.unfound != nil {
		t.outcome, t.err = evidence.Undecided, started.unfound
		return t
	}
	workErr := b.work(ctx, started.box, trialWorkload)
	now, err := b.confinementOf(ctx, started, q.layers())
	if err == nil {
		t.outcome, t.reading, t.err = b.judge(q.layers(), now)
		if t.outcome != evidence.Undecided {
			t.changed = flag(t.outcome == evidence.Works)
		}
	} else {
		t.outcome, t.err = evidence.Undecided, err
	}
	if workErr != nil {
		return b.failed(t, workErr)
	}
	t.ran = flag(true)
	return t
}

// judge lets a trial work only if it changed the reading of each of its layers.
func (b *bench) judge(layers []method.Layer, now confinement) (evidence.Outcome, string, error) {
	var readings []string
	for _, layer := range layers {
		before, after := b.byDefault[layer], now[layer]
		reading := after.reading
		if len(layers) > 1 {
			reading = fmt.Sprintf("%s: %s", layer, reading)
		}
		switch changed := after.state != before.state; {
		case after.applied == evidence.Unread:
			return evidence.Undecided, "", failure(reading)
		case after.applied == evidence.HostLacks:
			return evidence.Lacking, reading, nil
		case after.applied == evidence.NotApplied && changed:
			return evidence.Undecided, reading, failure("the reading changed, but too little for the layer to count")
		case after.applied == evidence.NotApplied, after.limit > sandbox.PidsLimit:
			return evidence.Ignored, reading, nil
		case before.applied == evidence.Unread:
			return evidence.Undecided, reading, failure("there is no default reading to set it against")
		case !changed:
			return evidence.Lacking, reading, failure("it is on by default, and asking for it changed nothing")
		}
		readings = append(readings, reading)
	}
	return evidence.Works, strings.Join(readings, "; "), nil
}

// failed puts a failure down to the layer only if nothing else explains it.
func (b *bench) failed(t trial, err error) trial {
	t.outcome, t.err = evidence.Undecided, err
	switch {
	case sandbox.IsUnusable(err), errors.Is(err, context.DeadlineExceeded), errors.Is(err, errUninspected), errors.Is(err, sandbox.ErrNoLayer):
	case !b.machine.privileged():
		t.ran, t.err = flag(false), failure("it failed, but this may need root").because(err)
	case slices.Contains(t.layers(), method.AppArmor) && sandbox.AppArmorProfile() == sandbox.ContainerProfile:
		t.ran, t.err = flag(false), failure("it failed, but under a profile that was written for containers").because(err)
	default:
		t.ran, t.outcome = flag(false), evidence.Breaks
	}
	return t
}

func (b *bench) launch(ctx context.Context, q request) (running, error) {
	options := sandbox.Options{Layers: q.ofDriver}
	if len(q.ofUnit) == 0 {
		// A driver that has no option says so at once, which spares a restart.
		if r, err := b.start(ctx, b.subject, options); !b.altered || errors.Is(err, sandbox.ErrNoLayer) {
			return r, err
		} else if err == nil {
			b.stop(b.subject, r.box)
		}
	}
	return b.relaunch(ctx, q)
}

// relaunch restarts the unit with the request's properties, and starts a sandbox once the product answers.
func (b *bench) relaunch(ctx context.Context, q request) (running, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*b.Timeout)
	defer cancel()
	unit := b.subject.unit
	b.altered = len(q.ofUnit) > 0
	if err := unit.Configure(ctx, b.properties(q.ofUnit)); err != nil {
		return running{}, &sandbox.Unusable{Reason: "the product's unit could not be changed", Detail: err.Error()}
	}
	if err := unit.Restart(ctx); err != nil {
		return running{}, errUnitDown.because(err)
	}
	alive, died := context.WithCancelCause(ctx)
	defer died(nil)
	go func() {
		for sandbox.Pause(alive, sandbox.Patience(250*time.Millisecond)) == nil {
			if unit.Down(alive) {
				died(errUnitDown)
			}
		}
	}()
	for {
		r, err := b.start(alive, b.subject, sandbox.Options{Layers: q.ofDriver})
		if sandbox.IsUnusable(err) && sandbox.Pause(alive, time.Second) == nil {
			continue
		}
		if err != nil && errors.Is(context.Cause(alive), errUnitDown) {
			return running{}, errUnitDown
		}
		return r, err
	}
}

func (b *bench) properties(layers []method.Layer) (properties []string) {
	for _, layer := range layers {
		own, given := b.subject.Setup.Layers[layer]
		if !given {
			own = systemd.Properties([]method.Layer{layer})
		}
		properties = append(properties, own...)
	}
	return properties
}

// conclude puts the unit back, even after Ctrl-C. If the product then fails with no
// layer on, the failures of its trials may be of restarting, and blame no layer.
func (b *bench) conclude(ctx context.Context, trials []trial) {
	if !slices.ContainsFunc(trials, func(t trial) bool { return len(t.ofUnit) > 0 }) {
		return
	}
	if ctx.Err() != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), b.Timeout)
		defer cancel()
		if err := errors.Join(b.subject.unit.Configure(ctx, nil), b.subject.unit.Restart(ctx)); err != nil {
			b.Log(fmt.Sprintf("%s: its unit may be left changed: %s", b.subject.Name, Reason(err)))
		}
		return
	}
	control, err := b.relaunch(ctx, request{})
	if err == nil {
		err = b.work(ctx, control.box, trialWorkload)
		b.stop(b.subject, control.box)
	}
	for i, t := range trials {
		if err != nil && t.outcome == evidence.Breaks {
			trials[i].outcome, trials[i].err = evidence.Undecided, failure("it failed, but it also fails after a restart with no layer").because(err)
		}
	}
}

func (b *bench) record(t trial) {
	b.rows.Trials = append(b.rows.Trials, evidence.Trial{
		Sample: b.sample, Layer: t.name, Outcome: t.outcome, Reading: t.reading,
		Origin: b.origin(b.note(b.replay, "trying "+string(t.name), t.err)),
	})
	if !t.changed.Known() && !t.ran.Known() {
		return
	}
	var means []string
	if len(t.ofDriver) > 0 {
		means = append(means, b.deployment.Means)
	}
	if len(t.ofUnit) > 0 {
		means = append(means, "a drop-in for its unit: "+strings.Join(b.properties(t.ofUnit), ", "))
	}
	b.rows.TrialSteps = append(b.rows.TrialSteps, evidence.TrialStep{
		Sample: b.sample, Layer: t.name, Means: strings.Join(means, "; "), Changed: t.changed, WorkloadRan: t.ran, Origin: b.origin(""),
	})
}
