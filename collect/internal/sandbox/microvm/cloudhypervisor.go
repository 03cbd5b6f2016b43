package microvm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/creack/pty"
	"golang.org/x/term"

	"sandpaper/collect/internal/sandbox"
	"sandpaper/collect/internal/sandbox/local"
	"sandpaper/internal/study"
)

const installCloudHypervisor = "https://github.com/cloud-hypervisor/cloud-hypervisor/releases"

// NewCloudHypervisor returns a driver that boots a guest from the command line, with no API socket.
func NewCloudHypervisor(settings study.Driver) (sandbox.Driver, error) {
	return findCloudHypervisor(settings, kvmDevice), nil
}

func findCloudHypervisor(settings study.Driver, kvm string) local.Driver {
	return local.Once(func(ctx context.Context) (local.Engine, error) {
		m, err := find(ctx, "cloud-hypervisor", cmp.Or(settings.Program, "cloud-hypervisor"), installCloudHypervisor, settings.Kernel)
		return cloudHypervisor{m}, cmp.Or(err, checkKVM(kvm))
	})
}

// A cloudHypervisor always has its own seccomp filters on.
type cloudHypervisor struct{ monitor }

func (c cloudHypervisor) Prepare(_ context.Context, site *local.Site, options sandbox.Options) (local.Launch, error) {
	launch, err := c.prepare(site, options,
		"--kernel", site.Path(kernelFile), "--initramfs", site.Path(initramfsFile),
		"--cmdline", commandLine("reboot=k")+" poweroff", // a reboot would start the guest again
		"--cpus", fmt.Sprintf("boot=%d", cpus), "--memory", fmt.Sprintf("size=%dM", memoryMiB),
		"--serial", "tty", "--console", "off")
	if err == nil {
		launch.Command, err = onTerminal(site, launch.Command.Args)
	}
	return launch, err
}

// onTerminal passes standard input through a terminal, because Cloud Hypervisor
// takes serial input from nothing else.
func onTerminal(site *local.Site, program local.Program) (*exec.Cmd, error) {
	keyboard, terminal, err := pty.Open()
	if err != nil {
		return nil, err
	}
	site.Defer(func(context.Context) error { return errors.Join(keyboard.Close(), terminal.Close()) })
	if _, err := term.MakeRaw(int(terminal.Fd())); err != nil {
		return nil, err
	}
	const relay = `exec 5<&0; cat <&5 >&3 2>&- & exec "$@" <&4 3>&- 4<&- 5<&-`
	cmd := local.Program{"sh", "-c", relay, "sh"}.With(program...).Command()
	cmd.ExtraFiles = []*os.File{keyboard, terminal}
	return cmd, nil
}
