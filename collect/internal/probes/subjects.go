package probes

import (
	"cmp"
	"context"
	"errors"
	"time"

	"sandpaper/collect/internal/sandbox"
	"sandpaper/collect/internal/sandbox/registry"
	"sandpaper/collect/internal/sandbox/systemd"
	"sandpaper/internal/cell"
	"sandpaper/internal/method"
	"sandpaper/internal/study"
)

// A Subject is something to measure.
type Subject struct {
	Name   cell.Name
	Driver sandbox.Driver
	Setup  study.Setup

	Unusable *sandbox.Unusable // if set, it stands in for a driver that could not be made or may not be used
	Fault    error             // what is wrong with the subject's settings; it is Unusable then

	Settings       study.Driver
	Assumed        bool // the study takes its readings to be another subject's
	Elsewhere      bool // measuring it would reach beyond this host
	VirtualMachine bool // the workload has a kernel of its own, in which no layer on the engine's process can show
	Unconfined     bool // it is the control, and the user has not asked for the study's commands to run on the host

	unit unit // if the setup names one
}

// Check returns nil if the subject can be measured here, and otherwise why not.
func (s Subject) Check(ctx context.Context, limit time.Duration) error {
	if s.Unusable != nil {
		return s.Unusable
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return s.Driver.Check(ctx)
}

// NewSubject gives a subject of the study its driver. A fault in the driver's settings
// is kept in the subject, so that it does not stop the others. The study may be a
// stranger's, so the programs that it names run only if the user has named the subject.
func NewSubject(config *study.Config, name cell.Name, named bool, setup *study.Setup) (Subject, error) {
	described, err := config.Subject(name)
	if err != nil {
		return Subject{}, err
	}
	subject := Subject{Name: name, Setup: *cmp.Or(setup, &study.Setup{}), Assumed: described.Assume != ""}
	described.Driver = *cmp.Or(subject.Setup.Driver, &described.Driver)
	subject.Settings, subject.Elsewhere = described.Driver, registry.IsElsewhere(described.Driver)
	subject.Unconfined = described.Driver.Kind == "host" && !named
	if engine, err := config.Engine(described.Engine); err == nil { // the control has none
		subject.VirtualMachine = engine.Class == method.MicroVM
	}
	if setup == nil {
		subject.Setup.Deployment = method.EngineAlone
		if described.Product && !registry.IsBare(described.Driver) {
			subject.Setup.Deployment = method.WholeProduct
		}
	} else if setup.Unit != "" {
		if subject.unit, err = systemd.Open(setup.Unit); err != nil {
			return Subject{}, err
		}
	}
	switch subject.Driver, err = registry.New(described); {
	case err != nil && !errors.As(err, &subject.Unusable):
		subject.Fault, subject.Unusable = err, &sandbox.Unusable{Reason: Reason(err)}
	case err == nil && !named && registry.NeedsConsent(described.Driver):
		subject.Unusable = &sandbox.Unusable{Reason: "study.toml chooses its programs or its server: read them, then name it with --subject " + string(name)}
	}
	return subject, nil
}
