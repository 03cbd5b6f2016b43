// Package systemd hardens a product as an operator would who has no option for it:
// by the settings of its unit, which its engine inherits.
package systemd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"sandpaper/collect/internal/sandbox"
	"sandpaper/internal/method"
	"sandpaper/internal/plain"
)

// Properties returns the settings that turn the layers on, each as "Key=value".
func Properties(layers []method.Layer) []string {
	var properties []string
	for _, layer := range layers {
		properties = append(properties, map[method.Layer][]string{
			// Nothing that an engine could need: the question is whether a filter stacks, not which.
			method.Seccomp:    {"SystemCallFilter=~@obsolete @reboot @swap", "SystemCallErrorNumber=EPERM"},
			method.AppArmor:   {"AppArmorProfile=" + sandbox.AppArmorProfile()},
			method.SELinux:    {"SELinuxContext=" + sandbox.SELinuxLabel},
			method.UserNS:     {"PrivateUsers=yes", "User=nobody", "SupplementaryGroups=kvm"},
			method.CapDrop:    {"CapabilityBoundingSet="},
			method.NoNewPrivs: {"NoNewPrivileges=yes"},
			method.PidsMax:    {"TasksMax=" + strconv.Itoa(sandbox.PidsLimit)},
		}[layer]...)
	}
	return properties
}

// LabMark is the file by which a host says that it is disposable.
const LabMark = "/run/sandpaper-lab"

// A Unit is a product's service on a disposable host.
type Unit struct {
	name    string
	dropIn  string
	control string // systemctl
}

// Open refuses any host but the lab, since no probe may change a real host's settings.
func Open(name string) (*Unit, error) {
	if _, err := os.Stat(LabMark); err != nil {
		return nil, errors.New("a unit is changed only inside the lab: remove the key, or see docs/lab.md")
	}
	return &Unit{name: name, dropIn: filepath.Join("/run/systemd/system", name+".d", "sandpaper.conf"), control: "systemctl"}, nil
}

// Configure writes the properties as a drop-in, or removes it if there are none.
// They take effect with Restart.
func (u *Unit) Configure(ctx context.Context, properties []string) error {
	err := os.RemoveAll(u.dropIn)
	if len(properties) > 0 {
		// A service that fails under a layer must stay down, or it would only seem slow.
		text := "[Service]\nRestart=no\n" + strings.Join(properties, "\n") + "\n"
		err = errors.Join(os.MkdirAll(filepath.Dir(u.dropIn), 0o755), os.WriteFile(u.dropIn, []byte(text), 0o600))
	}
	if err != nil {
		return err
	}
	_ = u.systemctl(ctx, "reset-failed", u.name) // or earlier failures would count against its limit of starts
	return u.systemctl(ctx, "daemon-reload")
}

// Restart returns once the unit has started, or has failed to.
func (u *Unit) Restart(ctx context.Context) error { return u.systemctl(ctx, "restart", u.name) }

// Down reports whether systemd says that the unit is not running.
func (u *Unit) Down(ctx context.Context) bool {
	const notRunning = 3
	exit, ok := errors.AsType[*exec.ExitError](u.systemctl(ctx, "is-active", "--quiet", u.name))
	return ok && exit.ExitCode() == notRunning
}

func (u *Unit) systemctl(ctx context.Context, args ...string) error {
	if output, err := exec.CommandContext(ctx, u.control, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("systemctl %s: %w: %s", args[0], errors.Join(err, ctx.Err()), plain.Squeeze(string(output)))
	}
	return nil
}
