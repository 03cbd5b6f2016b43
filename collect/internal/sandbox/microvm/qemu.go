package microvm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"sandpaper/collect/internal/sandbox"
	"sandpaper/collect/internal/sandbox/local"
	"sandpaper/internal/method"
	"sandpaper/internal/study"
)

// An accelerator is how the guest's instructions are run.
type accelerator string

const (
	kvm accelerator = "kvm"
	tcg accelerator = "tcg" // emulation
)

// trialTimeout is how long a guest has to show that KVM works. It needs about a second.
const trialTimeout = 5 * time.Second

// emulatedClock spares an emulated guest from timing its processor, which fails
// on a busy host and hangs the boot. The rate is high so that the guest's clock
// errs on the slow side, and no deadline in it comes early.
const emulatedClock = "tsc_early_khz=4000000 tsc=reliable no_timer_check"

// NewQEMU returns a driver that boots a guest with a serial port and no other device.
func NewQEMU(settings study.Driver) (sandbox.Driver, error) {
	chosen := accelerator(settings.Accelerator)
	if chosen != "" && chosen != kvm && chosen != tcg {
		return nil, fmt.Errorf("unknown accelerator %q: write %s or %s, or leave it out", chosen, kvm, tcg)
	}
	return local.Once(func(ctx context.Context) (local.Engine, error) {
		m, err := find(ctx, "qemu", cmp.Or(settings.Program, "qemu-system-x86_64"), local.Apt("qemu-system-x86"), settings.Kernel)
		if err == nil && chosen == kvm {
			err = checkKVM(kvmDevice)
		}
		return qemu{m, &chosen}, err
	}), nil
}

type qemu struct {
	monitor
	accelerator *accelerator // chosen once, if it is empty, so that all of a subject's readings share it
}

// choose boots a guest to find out, because /dev/kvm can answer every ioctl in
// a nested virtual machine that cannot run one.
func (q qemu) choose(ctx context.Context, probe string) error {
	if checkKVM(kvmDevice) == nil {
		trial, cancel := context.WithTimeout(ctx, sandbox.Patience(trialTimeout))
		defer cancel()
		if box, err := local.Start(trial, qemu{q.monitor, new(kvm)}, sandbox.Options{Probe: probe}); err == nil {
			*q.accelerator = kvm
			return box.Stop()
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	*q.accelerator = tcg
	return nil
}

func (q qemu) Prepare(ctx context.Context, site *local.Site, options sandbox.Options) (local.Launch, error) {
	if *q.accelerator == "" {
		if err := q.choose(ctx, options.Probe); err != nil {
			return local.Launch{}, err
		}
	}
	kernelOptions := "reboot=t"
	if *q.accelerator == tcg {
		kernelOptions += " " + emulatedClock + " cryptomgr.notests" // self-tests are slow to emulate
	}
	args := []string{
		"-machine", "microvm", "-accel", string(*q.accelerator), "-smp", strconv.Itoa(cpus), "-m", strconv.Itoa(memoryMiB),
		"-nodefaults", "-no-user-config", "-display", "none", "-nic", "none", "-serial", "stdio", "-no-reboot",
		"-kernel", site.Path(kernelFile), "-initrd", site.Path(initramfsFile), "-append", commandLine(kernelOptions),
	}
	if slices.Contains(options.Layers, method.Seccomp) {
		args = append(args, "-sandbox", "on")
	}
	q.version += ", " + strings.ToUpper(string(*q.accelerator))
	return q.prepare(site, options, args...)
}

func (q qemu) Describe(ctx context.Context) sandbox.Description {
	description := q.monitor.Describe(ctx)
	description.Means = "its option -sandbox on, or " + description.Means
	if *q.accelerator == tcg {
		description.Configuration += "; emulated by TCG"
		description.Means += "; under TCG, which spares it opening /dev/kvm"
	}
	return description
}
