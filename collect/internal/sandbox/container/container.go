// Package container drives Docker and Podman, whose command lines are nearly the same.
package container

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"sandpaper/collect/internal/sandbox"
	"sandpaper/collect/internal/sandbox/local"
	"sandpaper/collect/internal/sandbox/oci"
	"sandpaper/collect/internal/sandbox/rootfs"
	"sandpaper/internal/method"
)

// A frontEnd is a client, with the flags that bind it to one daemon or store.
type frontEnd struct {
	Client  local.Program
	Version string
	Flags   []string // for "create", beside the common ones
	Daemon  bool     // containers are made by another process, which may be elsewhere
}

// prepare imports an image and creates a container, both named after the site
// and removed with it. The caller sees to the user namespace.
func (e frontEnd) prepare(ctx context.Context, site *local.Site, options sandbox.Options) (local.Launch, error) {
	archive, image := site.Path("rootfs.tar"), "localhost/"+site.ID
	if err := rootfs.WriteTar(archive, options.Probe); err != nil {
		return local.Launch{}, err
	}
	// The label keeps two sandboxes from sharing an image that one then removes.
	importing := e.Client.With("import", "--change", "LABEL sandpaper="+site.ID, archive, image)
	if _, err := e.make(ctx, site, importing, "image", image); err != nil {
		return local.Launch{}, err
	}
	creating := e.Client.
		With("create", "--name", site.ID, "--interactive", "--pull=never", "--log-driver=none").
		With(e.Flags...).With(layerFlags(options.Layers)...).With(image, rootfs.Probe, "serve")
	id, err := e.make(ctx, site, creating, "container", site.ID)
	if err != nil {
		return local.Launch{}, err
	}
	return local.Launch{
		Command:   e.Client.With("start", "--attach", "--interactive", site.ID).Command(),
		Version:   e.Version,
		Processes: func(ctx context.Context, _ int) ([]sandbox.Process, error) { return e.processes(ctx, id) },
	}, nil
}

// make runs a command that makes an image or a container, and returns its id.
func (e frontEnd) make(ctx context.Context, site *local.Site, command local.Program, kind, name string) (id string, err error) {
	err = local.Finish(ctx, func(ctx context.Context) (err error) {
		id, err = command.Output(ctx)
		return err
	})
	made := err == nil
	site.Defer(func(ctx context.Context) error {
		// Removal can race with the engine's own cleanup of a container that has just ended.
		return local.Retry(ctx, func() error {
			// A command that failed may have made it all the same.
			if _, err := e.Client.Output(ctx, kind, "rm", "--force", name); err != nil && made {
				return fmt.Errorf("removing the %s %s: %w", kind, name, err)
			}
			return nil
		})
	})
	return id, err
}

func layerFlags(layers []method.Layer) []string {
	var flags []string
	for _, layer := range layers {
		switch layer {
		case method.Seccomp, method.UserNS: // the first is on by default
		case method.AppArmor:
			flags = append(flags, "--security-opt=apparmor="+sandbox.AppArmorProfile())
		case method.SELinux:
			flags = append(flags, "--security-opt=label=type:"+strings.Split(sandbox.SELinuxLabel, ":")[2])
		case method.CapDrop:
			flags = append(flags, "--cap-drop=ALL")
		case method.NoNewPrivs:
			flags = append(flags, "--security-opt=no-new-privileges")
		case method.PidsMax:
			flags = append(flags, "--pids-limit="+strconv.Itoa(sandbox.PidsLimit))
		}
	}
	return flags
}

func (e frontEnd) processes(ctx context.Context, id string) ([]sandbox.Process, error) {
	output, err := e.Client.Output(ctx, "container", "inspect", "--format={{.State.Pid}}", id)
	if err != nil {
		return nil, err
	}
	pid, err := strconv.Atoi(output)
	if err != nil {
		return nil, fmt.Errorf("the container's process is given as %.40q", output)
	}
	if e.Daemon && pid != 0 && !belongsTo(pid, id) {
		return nil, sandbox.ErrRemote
	}
	return oci.Processes(pid)
}

// belongsTo reports whether a process of this host is the container's. The number
// means some other process here if the daemon is in a virtual machine or a
// container of its own.
func belongsTo(pid int, id string) bool {
	for _, file := range []string{"cgroup", "cmdline"} { // gVisor may be told to make no cgroup
		if text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file)); err == nil && strings.Contains(string(text), id) {
			return true
		}
	}
	return false
}
