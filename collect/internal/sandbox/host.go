package sandbox

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"
)

// Host is the control: it runs the probe with no sandbox at all, so every check
// that can fail should.
type Host struct{}

// Check implements [Driver].
func (Host) Check(context.Context) error {
	if runtime.GOOS != "linux" {
		return &Unusable{Reason: "the probes need Linux"}
	}
	return nil
}

// Start implements [Driver].
func (Host) Start(ctx context.Context, options Options) (Sandbox, error) {
	if len(options.Layers) > 0 {
		return nil, fmt.Errorf("%w: the control has no engine", ErrNoLayer)
	}
	resident, err := StartResident(ctx, exec.Command(options.Probe, "serve"))
	if err != nil {
		return nil, err
	}
	return unconfined{resident}, nil
}

type unconfined struct{ *Resident }

func (u unconfined) Processes(context.Context) ([]Process, error) {
	return []Process{{PID: u.PID(), Role: "the probe itself"}}, nil
}

func (unconfined) Version(context.Context) (string, error) { return "no engine", nil }

func (u unconfined) Stop() error {
	u.Close()
	return nil
}

func (unconfined) Describe(context.Context) Description {
	return Description{Configuration: "no sandbox"}
}
