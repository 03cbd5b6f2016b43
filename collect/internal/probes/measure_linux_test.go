package probes

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/sys/unix"

	"sandpaper/collect/guest"
	"sandpaper/collect/internal/sandbox"
	"sandpaper/collect/internal/sandbox/local"
	"sandpaper/dev/probetest"
	"sandpaper/dev/testkit"
	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
	"sandpaper/internal/method"
	"sandpaper/internal/study"
)

// standIn is the control with some of its behaviour replaced.
type standIn struct {
	sandbox.Host
	start     func(sandbox.Options) error // layers are accepted and ignored, unless this fails
	run       func(ctx context.Context, box sandbox.Sandbox, args []string) ([]byte, error)
	processes func(own []sandbox.Process) ([]sandbox.Process, error)

	started, stopped int
}

func (d *standIn) Start(ctx context.Context, options sandbox.Options) (sandbox.Sandbox, error) {
	if d.start != nil {
		if err := d.start(options); err != nil {
			return nil, err
		}
	}
	box, err := d.Host.Start(ctx, sandbox.Options{Probe: options.Probe})
	if err != nil {
		return nil, err
	}
	d.started++
	return standInBox{box, d}, nil
}

type standInBox struct {
	sandbox.Sandbox
	driver *standIn
}

func (b standInBox) Run(ctx context.Context, args ...string) ([]byte, error) {
	if b.driver.run != nil {
		return b.driver.run(ctx, b.Sandbox, args)
	}
	return b.Sandbox.Run(ctx, args...)
}

func (b standInBox) Processes(ctx context.Context) ([]sandbox.Process, error) {
	own, err := b.Sandbox.Processes(ctx)
	if b.driver.processes != nil {
		return b.driver.processes(own)
	}
	return own, err
}

func (b standInBox) Stop() error {
	b.driver.stopped++
	return b.Sandbox.Stop()
}

// A job is a plan, and the axes to measure by it.
type job struct {
	Plan
	axes []method.AxisName
}

func (j job) measure(ctx context.Context) (*evidence.Set, error) {
	session, err := Open(ctx, j.Plan)
	if err != nil {
		return nil, err
	}
	rows := &evidence.Set{}
	for _, subject := range j.Subjects {
		fresh, err := session.Measure(ctx, subject, j.axes)
		if err != nil {
			return nil, err
		}
		Merge(rows, fresh)
	}
	return rows, nil
}

func planFor(t *testing.T, driver sandbox.Driver, axes ...method.AxisName) job {
	t.Parallel()
	return job{axes: axes, Plan: Plan{
		Subjects: []Subject{box("box", driver)}, Checks: method.AllChecks(), Replays: 1,
		Probe: probetest.Build(t), Timeout: time.Minute,
		Progress: func(string) {}, Log: func(text string) { t.Log(text) },
	}}
}

func box(name cell.Name, driver sandbox.Driver) Subject {
	return Subject{Name: name, Driver: driver, Setup: study.Setup{Deployment: method.EngineAlone}}
}

func mustMeasure(t *testing.T, plan job) *evidence.Set {
	t.Helper()
	rows, err := plan.measure(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, table := range rows.Tables() {
		data, err := table.Encode()
		if err = errors.Join(err, table.Decode(table.File(), data)); err != nil {
			t.Fatalf("the rows do not read back: %v", err)
		}
	}
	return rows
}

func TestEveryProbeHasAPositiveControl(t *testing.T) {
	plan := planFor(t, sandbox.Host{}, method.Leakage)
	rows, again := mustMeasure(t, plan), mustMeasure(t, plan)
	if len(rows.Leaks) != len(method.StudyProbes)+len(method.ExtraProbes) {
		t.Fatalf("%d probes; replays: %v", len(rows.Leaks), rows.Replays)
	}
	everywhere := []method.Probe{"meminfo-total", "kernel-version", "boot-id", "uptime", "self-mountinfo", "uptime-bracketed"}
	for i, leak := range rows.Leaks {
		if (leak.Reading != evidence.Incomparable || slices.Contains(everywhere, leak.Probe)) && leak.Reading != evidence.Leaked {
			t.Errorf("%s is %s: %s", leak.Probe, leak.Reading, leak.Note)
		}
		if leak.GuestDigest != "" && leak.GuestDigest == again.Leaks[i].GuestDigest {
			t.Errorf("%s has the same digest in two collections, so the key was not discarded", leak.Probe)
		}
	}
	if i := slices.IndexFunc(rows.Uncorrected, func(u evidence.Uncorrected) bool { return u.Check == "uptime" }); i < 0 || rows.Uncorrected[i].Reading != "virtualized" {
		t.Errorf("the study's method cannot see a shared uptime, yet gave %+v", rows.Uncorrected)
	}
}

func TestOnlyTheRunsChecksAreRecorded(t *testing.T) {
	plan := planFor(t, sandbox.Host{}, method.Leakage)
	plan.Checks[method.ExtraProbeChecks.Name] = []string{"boot-id"}
	if got := len(mustMeasure(t, plan).Leaks); got != len(method.StudyProbes)+1 {
		t.Errorf("%d probes", got)
	}
}

func TestTheSurfaceIsAlsoReadWithoutPrivilege(t *testing.T) {
	testkit.Need(t, "root")
	rows := mustMeasure(t, planFor(t, sandbox.Host{}, method.Surface))
	who := each(rows.Identities, func(i evidence.Identity) string {
		return fmt.Sprint(i.User, " ", i.UID, " ", i.Capabilities == "0x0000000000000000")
	})
	if want := []string{"ordinary 65534 true", "collector 0 false", "default 0 false"}; !slices.Equal(who, want) {
		t.Errorf("got %v", who)
	}
	got := map[string]evidence.Response{}
	for _, r := range rows.Retries {
		got[fmt.Sprint(r.Primitive, " ", r.User, " ", r.Route)] = r.Response
	}
	if got["proc_sys_kernel_printk_w ordinary direct"] != evidence.Denied || got["mount_tmpfs ordinary direct"] != evidence.Denied {
		t.Errorf("the ordinary user has root's reach: %v", got)
	}
	if nested := got["mount_tmpfs ordinary user-namespace"]; nested == "" || nested == evidence.Reached && got["unprivileged_userns_clone ordinary direct"] != evidence.Reached {
		t.Errorf("the second try at mounting: %v", got)
	}
}

func TestBothReadingsOfAFlakyProbeAreKept(t *testing.T) {
	driver := &standIn{}
	driver.run = func(ctx context.Context, box sandbox.Sandbox, args []string) ([]byte, error) {
		output, err := box.Run(ctx, args...)
		var readings []guest.Reading
		if err != nil || driver.started == 1 || guest.Decode(output, &readings) != nil {
			return output, err
		}
		readings[slices.IndexFunc(readings, func(r guest.Reading) bool { return r.Name == "meminfo-total" })].Digest = "other"
		var changed bytes.Buffer
		err = guest.Write(&changed, readings)
		return changed.Bytes(), err
	}
	plan := planFor(t, driver, method.Leakage)
	plan.Replays = 2
	memory := evidence.Filter(mustMeasure(t, plan).Leaks, func(l evidence.Leak) bool { return l.Probe == "meminfo-total" })
	if got := each(memory, func(l evidence.Leak) string { return string(l.Reading) }); !slices.Equal(got, []string{"leak", "virtualized"}) {
		t.Errorf("got %v from %d sandboxes", got, driver.started)
	}
}

func TestAFailingEngineSparesTheOthers(t *testing.T) {
	onLeaks := func(fault func(context.Context) ([]byte, error)) *standIn {
		return &standIn{run: func(ctx context.Context, box sandbox.Sandbox, args []string) ([]byte, error) {
			if args[0] == "leaks" {
				return fault(ctx)
			}
			return box.Run(ctx, args...)
		}}
	}
	failing := func(err error) *standIn { return &standIn{start: func(sandbox.Options) error { return err }} }
	cases := []struct {
		driver *standIn
		want   string
	}{
		{onLeaks(func(ctx context.Context) ([]byte, error) { <-ctx.Done(); return nil, errors.New("gave up") }), "failed: no usable reply (deadline exceeded)"},
		{onLeaks(func(context.Context) ([]byte, error) { return []byte("\x00\x1b[2Jjunk"), nil }), "failed: no usable reply"},
		{failing(errors.New("build7.corp.example: Permission denied")), "failed: the sandbox did not start (permission denied)"},
		{failing(&sandbox.Unusable{Reason: "no KVM", Detail: "on build7"}), "skipped: no KVM"},
		{&standIn{}, "completed: "},
	}
	plan := planFor(t, nil, method.Leakage)
	plan.Subjects, plan.Timeout = nil, 3*time.Second
	for _, c := range cases {
		plan.Subjects = append(plan.Subjects, box(cell.Name(fmt.Sprint("box", len(plan.Subjects))), c.driver))
	}
	rows := mustMeasure(t, plan)
	for i, c := range cases {
		if got := fmt.Sprintf("%s: %s", rows.Replays[i].Attempt, rows.Replays[i].Note); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
		if c.driver.started != c.driver.stopped {
			t.Errorf("%s: started %d, stopped %d", c.want, c.driver.started, c.driver.stopped)
		}
	}
	if len(rows.Leaks) != len(method.StudyProbes)+len(method.ExtraProbes) {
		t.Errorf("want one subject's rows; got %d rows", len(rows.Leaks))
	}
}

func TestAnInterruptStopsTheSandbox(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	driver := &standIn{run: func(ctx context.Context, box sandbox.Sandbox, args []string) ([]byte, error) {
		if args[0] == "primitives" {
			interrupt()
		}
		return box.Run(ctx, args...)
	}}
	rows, err := planFor(t, driver, method.LiveAxes...).measure(ctx)
	if rows != nil || !errors.Is(err, context.Canceled) || driver.started != 1 || driver.stopped != 1 {
		t.Errorf("got %v, with %d started and %d stopped", err, driver.started, driver.stopped)
	}
}

func TestARemoteSandboxHasNoHostSide(t *testing.T) {
	driver := &standIn{processes: func([]sandbox.Process) ([]sandbox.Process, error) { return nil, sandbox.ErrRemote }}
	rows := mustMeasure(t, planFor(t, driver, method.LiveAxes...))
	attempts := each(rows.Replays, func(r evidence.Replay) string { return string(r.Attempt) })
	if !slices.Equal(attempts, []string{"completed", "skipped", "skipped"}) {
		t.Fatalf("got %v", rows.Replays)
	}
	if len(rows.Threads)+len(rows.Leaks)+len(rows.Postures) > 0 || rows.Traces[0].Distinct.Known() || rows.Calls[0].HostResponse != evidence.Untried {
		t.Errorf("something was compared with this host: %+v", rows)
	}
}

func TestWithoutRootADenialSaysSo(t *testing.T) {
	plan := planFor(t, nil)
	denying := standInBox{driver: &standIn{run: func(context.Context, sandbox.Sandbox, []string) ([]byte, error) {
		var reply bytes.Buffer
		err := guest.Write(&reply, []guest.Attempt{{Name: "bpf", Errno: "EPERM"}, {Name: "io_uring_setup"}})
		return reply.Bytes(), err
	}}}
	for uid, want := range map[uint64]string{0: "", 1000: lackedRoot} {
		s, r := Session{Plan: plan.Plan, control: denying, machine: machine{self: thread{uid: uid}}}, replay{running: running{box: denying}}
		if err := s.primitives(t.Context(), &r); err != nil || r.rows.Calls[0].Note != want || r.rows.Calls[1].Note != "" {
			t.Errorf("as user %d: %v, %+v", uid, err, r.rows.Calls)
		}
	}
}

func TestLayersAreBelievedOnlyFromProc(t *testing.T) {
	testkit.Need(t, "root")
	driver := &standIn{start: func(options sandbox.Options) error {
		switch {
		case slices.Contains(options.Layers, method.UserNS):
			return errors.New("cannot open /dev/kvm")
		case slices.Contains(options.Layers, method.PidsMax):
			return sandbox.ErrNoLayer
		}
		return nil
	}}
	outcomes := map[method.Layer]evidence.Outcome{}
	for _, trial := range mustMeasure(t, planFor(t, driver, method.Stack)).Trials {
		if outcomes[trial.Layer] = trial.Outcome; trial.Outcome == evidence.Works {
			t.Errorf("an engine that applies nothing: %+v", trial)
		}
	}
	if outcomes[method.CapDrop] != evidence.Ignored || outcomes[method.UserNS] != evidence.Breaks || outcomes[method.PidsMax] != "" || outcomes[method.AllLayers] != "" {
		t.Errorf("got %v", outcomes)
	}
}

// service is a unit whose engine inherits what setpriv can give, and which dies under anything else.
type service struct {
	sandbox.Host
	configured, running []string
	restarts            int
	fragile             bool // it never comes back from a restart
}

func (s *service) Configure(_ context.Context, properties []string) error {
	s.configured = properties
	return nil
}

func (s *service) Restart(context.Context) error {
	s.running, s.restarts = s.configured, s.restarts+1
	if s.fragile || slices.Contains(s.running, "PrivateUsers=yes") {
		return errors.New("exit status 1")
	}
	return nil
}

func (*service) Down(context.Context) bool { return false }

func (s *service) Start(ctx context.Context, options sandbox.Options) (sandbox.Sandbox, error) {
	if len(options.Layers) > 0 || !slices.Contains(s.running, "NoNewPrivileges=yes") {
		return s.Host.Start(ctx, options)
	}
	return local.Start(ctx, s, options)
}

func (*service) Prepare(_ context.Context, _ *local.Site, options sandbox.Options) (local.Launch, error) {
	return local.Launch{
		Command:   local.Program{"setpriv", "--no-new-privs", options.Probe, "serve"}.Command(),
		Processes: func(_ context.Context, pid int) ([]sandbox.Process, error) { return []sandbox.Process{{PID: pid}}, nil },
	}, nil
}

func TestLayersThroughAUnit(t *testing.T) {
	testkit.Need(t, "root", "setpriv")
	plan := planFor(t, nil, method.Stack)
	plan.Checks[method.LayerChecks.Name] = []string{"user-ns", "cap-drop", "no-new-privs"}
	for fragile, want := range map[bool]string{
		false: "[user-ns engine-blocks cap-drop ignored no-new-privs works all works] [unknown no no yes yes yes yes yes]",
		true:  "[user-ns inconclusive cap-drop inconclusive no-new-privs inconclusive] [unknown no unknown no unknown no]",
	} {
		unit := &service{fragile: fragile}
		plan.Subjects[0].Driver, plan.Subjects[0].unit = unit, unit
		rows := mustMeasure(t, plan)
		got := fmt.Sprint(each(rows.Trials, func(r evidence.Trial) string { return fmt.Sprint(r.Layer, " ", r.Outcome) }),
			each(rows.TrialSteps, func(r evidence.TrialStep) string { return fmt.Sprint(r.Changed, r.WorkloadRan) }))
		if got != want || len(unit.running) > 0 {
			t.Errorf("got %s, and the unit is left with %v; want %s", got, unit.running, want)
		}
	}
}

func TestTraces(t *testing.T) {
	testkit.Need(t, "root", "strace")
	apart := func(own []sandbox.Process) ([]sandbox.Process, error) {
		own[0].Apart = true
		return own, nil
	}
	succeedsOnce := func(t *testing.T) []string { return []string{"mkdir", t.TempDir() + "/once"} }
	for name, c := range map[string]struct {
		driver   *standIn
		heavy    []string
		workload string
		syscall  string // in the heavy trace; none if that must not count
	}{
		"no Python":             {&standIn{}, []string{"no-such-python"}, "built-in", "socketpair"},
		"the study's":           {&standIn{}, []string{"uname"}, "study", "uname"},
		"a workload that fails": {&standIn{}, succeedsOnce(t), "study", ""},
		"not the engine's child": {&standIn{processes: apart, run: func(ctx context.Context, box sandbox.Sandbox, args []string) ([]byte, error) {
			own, _ := box.Processes(ctx)
			return direct(fmt.Sprintf("/proc/%d/exe", own[0].PID)).Run(ctx, args...)
		}}, nil, "built-in", "socketpair"},
	} {
		t.Run(name, func(t *testing.T) {
			plan := planFor(t, c.driver, method.Surface)
			plan.Workloads = study.Workloads{Repeat: 2, Light: []string{"true"}, Heavy: c.heavy}
			rows := mustMeasure(t, plan)
			if len(rows.Traces) != 2 {
				t.Fatal(rows.Replays)
			}
			light, heavy := rows.Traces[0], rows.Traces[1]
			if light.Workload != c.workload || heavy.Workload != c.workload || !slices.Contains(light.Syscalls, "execve") || slices.Contains(light.Syscalls, "socketpair") {
				t.Errorf("light: %+v", light)
			}
			if counts := c.syscall != ""; heavy.Total.Known() != counts || counts && !slices.Contains(heavy.Syscalls, c.syscall) {
				t.Errorf("heavy: %+v", heavy)
			}
		})
	}
}

const confineVariable = "SANDPAPER_TEST_CONFINE"

var allowList = []string{"exit_group", "futex", "read", "rt_sigreturn", "write"}

func TestMain(m *testing.M) {
	if os.Getenv(confineVariable) != "" {
		confineOneThread()
	}
	os.Exit(m.Run())
}

// confineOneThread says when its filter is on, and exits when its input ends.
func confineOneThread() {
	runtime.LockOSThread()
	abi, err := arch.GetInfo("")
	if err != nil {
		panic(err)
	}
	program := listed(abi, allow, refuse, allowList...)
	filter := unix.SockFprog{Len: uint16(len(program) / instructionSize), Filter: (*unix.SockFilter)(unsafe.Pointer(&program[0]))}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&filter))); errno != 0 {
		panic(errno)
	}
	_, _ = unix.Write(1, []byte{'\n'})
	_, _ = unix.Read(0, program)
	unix.Exit(0)
}

func TestAKnownFilterGivesExactlyItsAllowList(t *testing.T) {
	testkit.Need(t, "root")
	if mode, _ := unix.PrctlRetInt(unix.PR_GET_SECCOMP, 0, 0, 0, 0); mode != 0 {
		testkit.Lack(t, "to run without a seccomp filter")
	}
	engine := exec.Command(os.Args[0])
	engine.Env = []string{confineVariable + "=1"}
	input, inErr := engine.StdinPipe()
	output, outErr := engine.StdoutPipe()
	if err := errors.Join(inErr, outErr, engine.Start()); err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := errors.Join(input.Close(), engine.Wait()); err != nil {
			t.Errorf("the engine did not survive the reading: %v", err)
		}
	}()
	if _, err := output.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}

	plan := planFor(t, nil)
	s := Session{Plan: plan.Plan, control: direct(plan.Probe)}
	threads, err := readThreads(os.DirFS("/"), engine.Process.Pid)
	if err != nil {
		t.Fatal(err)
	}
	groups := groupThreads("engine", threads, s.ceilings(t.Context(), threads))
	filtered := evidence.Filter(groups, func(g evidence.Threads) bool { return g.Mode == method.SeccompFilter })
	if len(groups) != 2 || len(filtered) != 1 || filtered[0].Count != 1 || !slices.Equal(filtered[0].Syscalls, allowList) || filtered[0].Allowed != count(len(allowList)) {
		t.Errorf("got %+v", groups)
	}
}

func (*service) Describe(context.Context) sandbox.Description { return sandbox.Description{} }
