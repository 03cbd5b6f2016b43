package microvm

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sandpaper/collect/guest"
	"sandpaper/collect/internal/sandbox"
	"sandpaper/dev/probetest"
	"sandpaper/dev/testkit"
	"sandpaper/internal/method"
)

const standInScript = `#!/bin/sh
set -eu
[ "$1" != --version ] || { echo '%s'; exit; }
%s
exec qemu-system-x86_64 -machine microvm -accel tcg -m 256 -nodefaults -display none -nic none -serial stdio \
	-no-reboot -kernel "$kernel" -initrd "$initramfs" -append "tsc_early_khz=4000000 no_timer_check cryptomgr.notests $cmdline"
`

// standIn returns a program that prints version, or else runs a shell script
// that sets kernel, initramfs and cmdline, and boots them.
func standIn(t *testing.T, version, script string) string {
	t.Helper()
	if _, err := find(t.Context(), "qemu", "qemu-system-x86_64", "", ""); err != nil {
		testkit.Lack(t, "QEMU and a guest kernel: %v", err)
	}
	path := filepath.Join(t.TempDir(), "monitor")
	if err := os.WriteFile(path, fmt.Appendf(nil, standInScript, version, script), 0o700); err != nil { //nolint:gosec // it is a program
		t.Fatal(err)
	}
	return path
}

// bootAndGreet checks that the driver reaches the probe in the guest, and names the monitor.
func bootAndGreet(t *testing.T, driver sandbox.Driver, wantVersion string) {
	t.Helper()
	box, err := driver.Start(t.Context(), sandbox.Options{Probe: probetest.Build(t), Layers: []method.Layer{method.NoNewPrivs}})
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := box.Stop(); err != nil {
			t.Error(err)
		}
	}()
	output, err := box.Run(t.Context(), "hello")
	if err != nil {
		t.Fatal(err)
	}
	var hello guest.Hello
	if err := guest.Decode(output, &hello); err != nil {
		t.Fatal(err)
	}
	if version, _ := box.Version(t.Context()); version != wantVersion+", guest Linux "+hello.Kernel {
		t.Errorf("the version is %q, and the guest runs %s", version, hello.Kernel)
	}
	processes, err := box.Processes(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", processes[0].PID))
	if !strings.HasPrefix(string(status), "Name:\tqemu") || !strings.Contains(string(status), "NoNewPrivs:\t1") {
		t.Errorf("the process is not the hardened monitor:\n%s", status)
	}
}
