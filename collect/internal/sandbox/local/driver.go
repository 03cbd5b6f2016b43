package local

import (
	"context"
	"errors"
	"os/exec"
	"sync"

	"github.com/prometheus/procfs"

	"sandpaper/collect/internal/sandbox"
)

// An Engine is installed on this host, and can work there.
type Engine interface {
	sandbox.Describer

	// Prepare furnishes a site for one sandbox. The host admits its layers.
	Prepare(ctx context.Context, site *Site, options sandbox.Options) (Launch, error)
}

// A Driver finds an engine, or returns a [*sandbox.Unusable].
type Driver func(context.Context) (Engine, error)

// Once returns a driver that looks no further once it has found its engine. It is not for a daemon, which may go away.
func Once(find Driver) Driver {
	var found Engine
	return func(ctx context.Context) (Engine, error) {
		if found == nil {
			engine, err := find(ctx)
			if err != nil {
				return nil, err
			}
			found = engine
		}
		return found, nil
	}
}

// Check implements [sandbox.Driver].
func (find Driver) Check(ctx context.Context) error {
	_, err := find(ctx)
	return err
}

// Start implements [sandbox.Driver].
func (find Driver) Start(ctx context.Context, options sandbox.Options) (sandbox.Sandbox, error) {
	engine, err := find(ctx)
	if err != nil {
		return nil, err
	}
	return Start(ctx, engine, options)
}

// A Launch says how to start an engine at a site.
type Launch struct {
	// Command stays in the foreground, and its standard streams lead to the probe.
	Command *exec.Cmd

	Version string

	// Processes finds the engine's processes, given the one that Command started.
	Processes func(ctx context.Context, launcher int) ([]sandbox.Process, error)
}

// Start makes a site, and launches the engine there.
func Start(ctx context.Context, engine Engine, options sandbox.Options) (sandbox.Sandbox, error) {
	site, err := newSite()
	if err != nil {
		return nil, err
	}
	if err := site.admit(options.Layers); err != nil {
		return nil, errors.Join(err, site.remove())
	}
	launch, err := engine.Prepare(ctx, site, options)
	if err != nil {
		return nil, errors.Join(err, site.remove())
	}
	resident, err := sandbox.StartResident(ctx, launch.Command)
	if err != nil {
		return nil, errors.Join(err, site.remove())
	}
	box := &running{Resident: resident, Describer: engine, version: launch.Version}
	box.parts, box.unfound = launch.Processes(ctx, resident.PID())
	// Listed now, because a launcher that has died has no descendants, and killed
	// first, because a daemon waits for ever on an engine that has hung.
	started := Descendants(resident.PID())
	for _, part := range box.parts {
		if p, err := procfs.NewProc(part.PID); err == nil {
			started = append(started, p)
		}
	}
	pins := pin(started)
	site.Defer(func(ctx context.Context) error { return kill(ctx, pins) })
	box.stop = sync.OnceValue(func() error {
		resident.Close()
		return site.remove()
	})
	return box, nil
}

type running struct {
	*sandbox.Resident
	sandbox.Describer
	version string
	parts   []sandbox.Process
	unfound error
	stop    func() error
}

func (r *running) Processes(context.Context) ([]sandbox.Process, error) { return r.parts, r.unfound }

func (r *running) Version(context.Context) (string, error) { return r.version, nil }

func (r *running) Stop() error { return r.stop() }
