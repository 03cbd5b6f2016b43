package registry

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"sandpaper/collect/guest"
	"sandpaper/collect/internal/sandbox"
	"sandpaper/collect/internal/sandbox/local"
	"sandpaper/dev/dockertest"
	"sandpaper/dev/probetest"
	"sandpaper/dev/testkit"
	"sandpaper/internal/method"
	"sandpaper/internal/study"
)

// probeVariable hands the probe to a copy of the test, which runs one engine. The deaf one lies beside it.
const probeVariable = "SANDPAPER_TEST_PROBE"

type engine struct {
	name      string
	settings  study.Driver
	version   string // a pattern
	roles     []string
	ownKernel bool
}

var engines = []engine{
	{"runc", study.Driver{Kind: "oci", Runtime: "runc"}, `^runc \d`, []string{"container init"}, false},
	{"runsc", study.Driver{Kind: "oci", Runtime: "runsc"}, `^runsc \d.*, \w+ platform`, []string{"Sentry", "Gofer"}, true},
	{"bwrap", study.Driver{Kind: "bwrap"}, `^bubblewrap \d`, []string{"container init"}, false},
	{"qemu", study.Driver{Kind: "qemu"}, `^qemu \d.*, (TCG|KVM), guest Linux \d`, []string{"VMM"}, true},
	{"podman", study.Driver{Kind: "podman"}, `^podman \d.*, runc \d`, []string{"container init"}, false},
	{"docker", study.Driver{Kind: "docker"}, `^docker \d.*, runc \d`, []string{"container init"}, false},
	{"gvisor", study.Driver{Kind: "docker", Runtime: "runsc"}, `^docker \d.*, runsc \d`, []string{"Sentry", "Gofer"}, true},
}

// A trial is one real engine under test.
type trial struct {
	engine
	driver sandbox.Driver
	probe  string
}

func TestEngines(t *testing.T) {
	realProbe := os.Getenv(probeVariable)
	isCopy := realProbe != ""
	if !isCopy { // a copy sets TMPDIR, which a parallel test may not
		t.Parallel()
		realProbe = probetest.Build(t)
		build := exec.CommandContext(t.Context(), "go", "run", "-exec", "install", "./testdata/deaf", realProbe+"-deaf") // linked once, as in probetest
		if output, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	for _, e := range engines {
		t.Run(e.name, func(t *testing.T) {
			if !isCopy {
				apart(t, realProbe)
				return
			}
			if e.settings.Kind == "docker" {
				e.settings.Endpoint = dockertest.Need(t)
			}
			tr := trial{e, usable(t, e.settings), realProbe}
			t.Run("runs", tr.runs)
			t.Run("hardened", tr.hardened)
			t.Run("cannot start", tr.cannotStart)
			t.Run("interrupted", tr.interrupted)
			if e.settings.Kind == "docker" {
				tr.daemonIsEmpty(t)
			} else {
				t.Run("without root", tr.withoutRoot)
			}
		})
	}
}

// apart runs the test again in a process of its own. Engines can then wait side by side, while [watch] sees only one.
func apart(t *testing.T, realProbe string) {
	t.Helper()
	t.Parallel()
	only := "^" + strings.ReplaceAll(t.Name(), "/", "$/^") + "$"
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.timeout=5m", "-test.run="+only)
	cmd.Env = append(os.Environ(), probeVariable+"="+realProbe)
	output, err := cmd.CombinedOutput()
	switch {
	case err != nil:
		t.Errorf("%v\n%s", err, output)
	case strings.Contains(string(output), "--- PASS: "+t.Name()+" "):
		t.Logf("%s", output)
	default:
		testkit.Lack(t, "what the engine needs:\n%s", output)
	}
}

func usable(t *testing.T, settings study.Driver) sandbox.Driver {
	t.Helper()
	driver, err := New(study.Subject{Driver: settings})
	if err != nil {
		t.Fatal(err)
	}
	if err := driver.Check(t.Context()); err != nil {
		testkit.Lack(t, "a usable engine: %v", err)
	}
	return driver
}

func (tr trial) start(t *testing.T, layers ...method.Layer) (sandbox.Sandbox, []sandbox.Process) {
	t.Helper()
	seen := watch(t)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	box, err := tr.driver.Start(ctx, sandbox.Options{Probe: tr.probe, Layers: layers})
	cancel() // the sandbox must outlive this
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := box.Stop(); err != nil {
			t.Error(err)
		}
	})
	processes, err := box.Processes(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range processes {
		seen(p.PID)
	}
	return box, processes
}

func hello(t *testing.T, box sandbox.Sandbox) guest.Hello {
	t.Helper()
	output, err := box.Run(t.Context(), "hello")
	if err != nil {
		t.Fatal(err)
	}
	var reply guest.Hello
	if err := guest.Decode(output, &reply); err != nil {
		t.Fatal(err)
	}
	return reply
}

func (tr trial) runs(t *testing.T) {
	box, processes := tr.start(t)
	if inside, host := hello(t, box).Kernel, read(t, "/proc/sys/kernel/osrelease"); (inside != host) != tr.ownKernel {
		t.Errorf("the kernel is %s inside and %s on the host", inside, host)
	}
	version, _ := box.Version(t.Context())
	if !regexp.MustCompile(tr.version).MatchString(version) {
		t.Errorf("the version is %q, want %s", version, tr.version)
	}
	if tr.settings.Kind == "qemu" { // it was left to find an accelerator that boots
		args := strings.Split(read(t, fmt.Sprintf("/proc/%d/cmdline", processes[0].PID)), "\x00")
		if used := args[slices.Index(args, "-accel")+1]; !strings.Contains(version, strings.ToUpper(used)) {
			t.Errorf("the version is %q, but the guest runs under %s", version, used)
		}
	}
	var roles []string
	for _, p := range processes {
		roles = append(roles, p.Role)
	}
	if !slices.Equal(roles, tr.roles) {
		t.Errorf("the processes are %v, want %v", roles, tr.roles)
	}
	defer isSilentAfter(t, syscall.SIGSTOP, box, processes[0])
	if !local.Root() {
		return
	}
	if limit := pidsMax(t, processes[0].PID); limit == strconv.Itoa(sandbox.PidsLimit) {
		t.Errorf("pids.max is %s though nobody asked", limit)
	}
	network, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/net", processes[0].PID))
	if own, _ := os.Readlink("/proc/self/ns/net"); roles[0] != "VMM" && (err != nil || network == own) {
		t.Errorf("the sandbox is on the host's network: %v", err)
	}
}

func (tr trial) hardened(t *testing.T) {
	testkit.Need(t, "root")
	layers := []method.Layer{method.Seccomp, method.CapDrop, method.NoNewPrivs, method.PidsMax}
	if tr.settings.Kind == "docker" {
		_, err := tr.driver.Start(t.Context(), sandbox.Options{Probe: tr.probe, Layers: []method.Layer{method.UserNS}})
		if !errors.Is(err, sandbox.ErrNoLayer) {
			t.Errorf("asking a container for a user namespace: %v", err)
		}
	} else {
		layers = append(layers, method.UserNS)
	}
	box, processes := tr.start(t, layers...)
	hello(t, box)

	pid := processes[0].PID
	status := read(t, fmt.Sprintf("/proc/%d/status", pid))
	want := []string{"Seccomp:\t2", "NoNewPrivs:\t1"}
	if processes[0].Role != "Sentry" { // which chooses its own capabilities and user
		want = append(want, "CapEff:\t0000000000000000")
		if slices.Contains(layers, method.UserNS) {
			want = append(want, fmt.Sprintf("Uid:\t%d", local.UnprivilegedID))
		}
	}
	for _, line := range want {
		if !strings.Contains(status, line) {
			t.Errorf("no %q in\n%s", line, status)
		}
	}
	if limit := pidsMax(t, pid); limit != strconv.Itoa(sandbox.PidsLimit) {
		t.Errorf("pids.max is %q", limit)
	}
	isSilentAfter(t, syscall.SIGKILL, box, processes[0])
}

// isSilentAfter hangs or crashes a sandbox that a test has finished with, which spares starting another.
func isSilentAfter(t *testing.T, signal syscall.Signal, box sandbox.Sandbox, process sandbox.Process) {
	if err := syscall.Kill(process.PID, signal); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := box.Run(ctx, "hello"); err == nil {
		t.Error("the probe answered")
	}
}

func (tr trial) cannotStart(t *testing.T) {
	garbage := filepath.Join(t.TempDir(), "garbage")
	if err := os.WriteFile(garbage, []byte("not a program"), 0o600); err != nil {
		t.Fatal(err)
	}
	watch(t)
	_, err := tr.driver.Start(t.Context(), sandbox.Options{Probe: garbage})
	if err == nil || !strings.Contains(err.Error(), "the engine ended") {
		t.Errorf("got %v, want the engine's failure", err)
	}
}

// interrupted ends the context at moments spread over the whole of a start.
func (tr trial) interrupted(t *testing.T) {
	watch(t)
	for delay := 10 * time.Millisecond; delay < time.Second; delay *= 2 {
		ctx, cancel := context.WithTimeout(t.Context(), delay)
		_, err := tr.driver.Start(ctx, sandbox.Options{Probe: tr.probe + "-deaf"})
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) || strings.Contains(err.Error(), "\n") {
			t.Errorf("after %v: got %v, want only the deadline", delay, err)
		}
	}
}

func (tr trial) withoutRoot(t *testing.T) {
	testkit.Need(t, "root", "setpriv")
	home := tempDir(t)
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for name, from := range map[string]string{"test": self, "probe": tr.probe} {
		if _, err := (local.Program{"install", "-m755"}).Output(t.Context(), from, filepath.Join(home, name)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Chown(home, 65534, 65534); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups",
		"./test", "-test.v", "-test.run=^TestEngines$/^"+tr.name+"$/^runs$")
	cmd.Dir = home
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, probeVariable + "=" + filepath.Join(home, "probe")}
	output, err := cmd.CombinedOutput()
	switch {
	case err != nil:
		t.Errorf("%v\n%s", err, output)
	case !strings.Contains(string(output), "--- PASS: TestEngines/"+tr.name+"/runs"):
		testkit.Lack(t, "an engine that others than root can use:\n%s", output)
	}
}

func (tr trial) daemonIsEmpty(t *testing.T) {
	t.Helper()
	for _, kind := range []string{"container", "image"} {
		left, err := local.Program{"docker", "--host", tr.settings.Endpoint}.Output(t.Context(), kind, "ls", "--all", "--quiet")
		if err != nil || left != "" {
			t.Errorf("%ss left in the daemon: %q, %v", kind, left, err)
		}
	}
}

func TestCrunRunsOrSaysWhyNot(t *testing.T) {
	testkit.Need(t, "crun")
	settings := study.Driver{Kind: "oci", Runtime: "crun"}
	if !local.HybridCgroups() {
		trial{engine{version: `^crun \d`, roles: []string{"container init"}}, usable(t, settings), probetest.Build(t)}.runs(t)
	} else if reason := unusable(t, settings).Reason; !strings.Contains(reason, "hybrid cgroups") {
		t.Errorf("the reason is %q", reason)
	}
}

// tempDir is short enough for a site, and open to other users.
func tempDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "t") //nolint:usetesting // see above
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	if err := os.Chmod(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	return dir
}

// watch notes the sites and processes that appear, and at the test's end fails
// it if anything is left of them. It returns a way to note another process.
func watch(t *testing.T) (note func(pid int)) {
	t.Helper()
	tmp := tempDir(t)
	t.Setenv("TMPDIR", tmp)
	before := local.Descendants(os.Getpid())
	sites, noted := map[string]bool{}, []int{}
	noteNew := func(processes []procfs.Proc) {
		for _, p := range processes {
			if !slices.ContainsFunc(before, func(old procfs.Proc) bool { return old.PID == p.PID }) {
				noted = append(noted, p.PID)
			}
		}
	}
	var started []procfs.Proc
	done := make(chan struct{})
	go func() {
		defer close(done)
		var nextLook time.Time
		for t.Context().Err() == nil {
			entries, _ := os.ReadDir(tmp)
			for _, entry := range entries {
				sites[entry.Name()] = true
			}
			// Reading all of /proc is slow on a busy host, so it gets a twentieth of the time at most.
			if began := time.Now(); began.After(nextLook) {
				started = append(started, local.Descendants(os.Getpid())...)
				nextLook = time.Now().Add(20 * time.Since(began))
			}
			time.Sleep(20 * time.Millisecond)
		}
	}()
	t.Cleanup(func() {
		<-done
		if entries, _ := os.ReadDir(tmp); len(entries) > 0 {
			t.Errorf("files left: %v", entries)
		}
		if strings.Contains(read(t, "/proc/self/mountinfo"), tmp) {
			t.Errorf("mounts left in %s", tmp)
		}
		for site := range sites {
			if left := local.Cgroups(site); len(left) > 0 {
				t.Errorf("cgroups left: %v", left)
			}
		}
		noteNew(append(started, local.Descendants(os.Getpid())...))
		slices.Sort(noted)
		for _, pid := range slices.Compact(noted) {
			if args, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)); len(args) > 0 {
				t.Errorf("process %d left: %q", pid, args)
			}
		}
	})
	return func(pid int) {
		noted = append(noted, pid)
		noteNew(local.Descendants(os.Getpid()))
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(text))
}

func pidsMax(t *testing.T, pid int) string {
	t.Helper()
	cgroups := read(t, fmt.Sprintf("/proc/%d/cgroup", pid))
	match := regexp.MustCompile(`(?m):(pids):(.*)$`).FindStringSubmatch(cgroups)
	if match == nil {
		match = regexp.MustCompile(`(?m)^0:():(.*)$`).FindStringSubmatch(cgroups)
	}
	limit, _ := os.ReadFile(filepath.Join("/sys/fs/cgroup", match[1], match[2], "pids.max")) // the root has none
	return strings.TrimSpace(string(limit))
}
