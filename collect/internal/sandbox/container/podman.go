package container

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/prometheus/procfs"

	"sandpaper/collect/internal/sandbox"
	"sandpaper/collect/internal/sandbox/local"
	"sandpaper/collect/internal/sandbox/oci"
	"sandpaper/internal/method"
	"sandpaper/internal/study"
)

// NewPodman returns a driver that starts containers with Podman's defaults, less the network,
// for which it would change the host's firewall. It never sees the user's own images or containers.
func NewPodman(settings study.Driver) (sandbox.Driver, error) {
	return local.Once(func(ctx context.Context) (local.Engine, error) {
		program, version, err := local.Installed(ctx, cmp.Or(settings.Program, "podman"), local.Apt("podman"))
		if err != nil {
			return nil, err
		}
		runtime, err := oci.FindRuntime(ctx, cmp.Or(settings.Runtime, "runc"))
		return podman{program, version, runtime}, err
	}), nil
}

type podman struct {
	local.Program
	version string
	runtime oci.Runtime
}

func (p podman) Prepare(ctx context.Context, site *local.Site, options sandbox.Options) (local.Launch, error) {
	version := "podman " + p.version + ", " + p.runtime.Version + local.Rootless()
	engine := frontEnd{
		Version: version,
		Client: p.With("--runtime", p.runtime.Program[0],
			"--root", site.Path("storage"), "--runroot", site.Path("run"), "--tmpdir", site.Path("tmp"),
			networksFlag(version), site.Path("networks"),
			"--storage-driver=vfs", "--cgroup-manager=cgroupfs", "--events-backend=none"),
		Flags: append(limits(), "--stop-timeout=0", "--network=none"),
	}
	if local.Root() {
		engine.Flags = append(engine.Flags, "--cgroup-parent=/"+site.ID)
		if slices.Contains(options.Layers, method.UserNS) { // anyone else is in one already
			ids := fmt.Sprintf("0:%d:%d", local.UnprivilegedID, local.IDRange)
			engine.Flags = append(engine.Flags, "--uidmap="+ids, "--gidmap="+ids)
		}
	} else {
		// This process holds the site's user namespace open. Newer versions keep one for the whole user, which is left alone.
		site.Defer(func(ctx context.Context) error { return local.KillListed(ctx, site.Path("tmp/pause.pid")) })
	}
	return engine.prepare(ctx, site, options)
}

// networksFlag names the folder of network settings, as this version spells it.
func networksFlag(version string) string {
	if strings.HasPrefix(version, "podman 3.") {
		return "--cni-config-dir"
	}
	return "--network-config-dir"
}

func (p podman) Describe(context.Context) sandbox.Description {
	return sandbox.Description{
		Configuration: "no network, and the vfs storage driver",
		Means:         "an option of podman create",
		Programs:      []study.Program{{Path: p.Program[0], Version: p.version}, p.runtime.File()},
	}
}

// limits keeps to the caller's limits. Podman would ask for higher ones, which a
// root without CAP_SYS_RESOURCE cannot grant.
func limits() []string {
	self, err := procfs.Self()
	if err != nil {
		return nil
	}
	own, err := self.Limits()
	if err != nil {
		return nil
	}
	const files, processes = 1 << 20, 1 << 15 // it lowers its own limits, but not below these
	return []string{
		fmt.Sprintf("--ulimit=nofile=%d", min(own.OpenFiles, files)),
		fmt.Sprintf("--ulimit=nproc=%d", min(own.Processes, processes)),
	}
}
