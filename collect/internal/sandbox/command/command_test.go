//go:build linux

package command

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/pelletier/go-toml/v2"
	"github.com/prometheus/procfs"

	"sandpaper/collect/guest"
	"sandpaper/collect/internal/sandbox"
	"sandpaper/dev/probetest"
	"sandpaper/dev/testkit"
	"sandpaper/internal/cell"
	"sandpaper/internal/method"
	"sandpaper/internal/study"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

// documented appends the manual's examples to the shipped study, as a reader would.
func documented(t *testing.T, name cell.Name, bundle string) sandbox.Driver {
	config, err := os.ReadFile(filepath.Join(testkit.Root(), study.ConfigFile))
	must(t, err)
	manual, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "drivers.md"))
	must(t, err)
	_, section, _ := strings.Cut(string(manual), "## Any other sandbox")
	for _, block := range strings.Split(section, "```toml")[1:] {
		example, _, _ := strings.Cut(block, "```")
		config = append(config, strings.ReplaceAll(example, "/srv/bundle", bundle)...)
	}
	read, err := study.ReadConfig(fstest.MapFS{study.ConfigFile: {Data: config}})
	must(t, err)
	subject, err := read.Subject(name)
	must(t, err)
	driver, err := New(subject.Driver)
	must(t, err)
	return driver
}

func fromTOML(t *testing.T, text string) (sandbox.Driver, error) {
	var subject study.Subject
	must(t, toml.Unmarshal([]byte(text), &subject.Driver))
	return New(subject.Driver)
}

// exercise runs the probe in a real container, and returns its first process.
func exercise(t *testing.T, driver sandbox.Driver, options sandbox.Options, engine string) (sandbox.Process, procfs.ProcStatus) {
	box, err := driver.Start(t.Context(), options)
	must(t, err)
	defer func() { _ = box.Stop() }()
	output, err := box.Run(t.Context(), "hello")
	must(t, err)
	must(t, guest.Decode(output, new(guest.Hello)))
	if version, err := box.Version(t.Context()); err != nil || !strings.HasPrefix(version, engine) {
		t.Errorf("got the version %q, %v; want that of %s", version, err, engine)
	}

	processes, err := box.Processes(t.Context())
	must(t, err)
	process, err := procfs.NewProc(processes[0].PID)
	must(t, err)
	status, err := process.NewStatus()
	must(t, err)
	if len(status.NSpids) < 2 || status.NSpids[len(status.NSpids)-1] != 1 {
		t.Errorf("the engine's process has the ids %v, and is not first in a PID namespace", status.NSpids)
	}
	must(t, box.Stop())
	if args, _ := process.CmdLine(); len(args) > 0 {
		t.Errorf("%q outlived the sandbox", args)
	}
	return processes[0], status
}

func TestBubblewrapExample(t *testing.T) {
	testkit.Need(t, "bwrap", "root")
	driver, options := documented(t, "my-bwrap", ""), sandbox.Options{Probe: probetest.Build(t)}
	if _, status := exercise(t, driver, options, "bubblewrap"); status.CapEff == 0 {
		t.Error("root's sandbox has no capabilities, though none was dropped")
	}
	options.Layers = []method.Layer{method.CapDrop}
	if _, status := exercise(t, driver, options, "bubblewrap"); status.CapEff != 0 {
		t.Errorf("with cap-drop the capabilities are %x", status.CapEff)
	}
	options.Layers = []method.Layer{method.PidsMax}
	if _, err := driver.Start(t.Context(), options); !errors.Is(err, sandbox.ErrNoLayer) {
		t.Errorf("a layer without arguments gave %v", err)
	}
}

func TestRuncExample(t *testing.T) {
	testkit.Need(t, "runc", "root")
	type object = map[string]any
	bundle := t.TempDir()
	mounts := []object{{"destination": "/proc", "type": "proc", "source": "proc"}}
	for _, dir := range []string{"/usr", "/bin", "/lib", "/lib64"} {
		if _, err := os.Stat(dir); err == nil {
			mounts = append(mounts, object{"destination": dir, "source": dir, "options": []string{"rbind", "ro"}})
		}
	}
	config, err := json.Marshal(object{
		"ociVersion": "1.0.2", "root": object{"path": "rootfs"}, "mounts": mounts,
		"process": object{"cwd": "/", "args": []string{"/bin/sleep", "120"}},
		"linux":   object{"namespaces": []object{{"type": "pid"}, {"type": "mount"}, {"type": "network"}}},
	})
	must(t, errors.Join(err, os.Mkdir(filepath.Join(bundle, "rootfs"), 0o755), os.WriteFile(filepath.Join(bundle, "config.json"), config, 0o644)))

	if process, _ := exercise(t, documented(t, "my-runc", bundle), sandbox.Options{Probe: probetest.Build(t)}, "runc"); !process.Apart {
		t.Error("the workload of runc exec is not marked as apart")
	}
	if listed, err := exec.Command("runc", "list").Output(); err != nil || strings.Contains(string(listed), bundle) {
		t.Errorf("runc list: %v\n%s", err, listed)
	}
}

// TestThroughAShell makes each sandbox a folder, with commands that quote nothing.
func TestThroughAShell(t *testing.T) {
	const key = "k3y-5f1c9a7e2d84b6"
	dir := t.TempDir()
	awkward := filepath.Join(t.TempDir(), "a b; $(false) {name}")
	must(t, os.Rename(probetest.Build(t), awkward))
	t.Setenv("DIR", dir)
	t.Setenv("MY_KEY", key)
	t.Setenv("OTHER_KEY", "not for this sandbox")
	start := func(t *testing.T, afterCreate, engine string) (sandbox.Sandbox, error) {
		driver, err := fromTOML(t, fmt.Sprintf(`key_env = "MY_KEY"
			[command]
			env = ["DIR"]
			create = ["sh", "-c", 'test -z "${OTHER_KEY}" && mkdir "$DIR"/{name} && %s']
			upload = ["sh", "-c", 'cp {probe} "$DIR"/{name}/probe && echo {probe} > "$DIR"/{name}/source']
			run = ["sh", "-c", '"$DIR"/{name}/probe $*', "sh", "{args}"]
			destroy = ["sh", "-c", 'rm -rf "$DIR"/{name}']
			version = ["sh", "-c", 'echo shell $MY_KEY; echo more']
			%s`, afterCreate, engine))
		must(t, err)
		t.Cleanup(func() {
			if left, _ := os.ReadDir(dir); len(left) > 0 {
				t.Errorf("%v was left behind", left)
			}
		})
		return driver.Start(t.Context(), sandbox.Options{Probe: awkward})
	}

	t.Run("remote", func(t *testing.T) {
		box, err := start(t, "true", "remote = true")
		must(t, err)
		if _, err := box.Processes(t.Context()); !errors.Is(err, sandbox.ErrRemote) {
			t.Errorf("got %v, want ErrRemote", err)
		}
		if version, err := box.Version(t.Context()); version != "shell [key]" {
			t.Errorf("got the version %q, %v", version, err)
		}
		notes, _ := filepath.Glob(filepath.Join(dir, "*", "source"))
		source, err := os.ReadFile(notes[0])
		must(t, errors.Join(err, box.Stop()))
		if _, err := os.Stat(strings.TrimSpace(string(source))); err == nil {
			t.Error("the copy of the probe was left behind")
		}
	})
	t.Run("half-finished create", func(t *testing.T) {
		_, err := start(t, `echo "bad key $MY_KEY" >&2 && false`, "remote = true")
		wantError(t, err, "sh: exit status 1: bad key [key]")
	})
	for _, printed := range []string{"1", "-1", "none", "99999999"} {
		t.Run("pid "+printed, func(t *testing.T) {
			box, err := start(t, "true", `pid = ["echo", "`+printed+`"]`)
			must(t, err)
			defer func() { _ = box.Stop() }()
			_, err = box.Processes(t.Context())
			wantError(t, err, "pid printed")
		})
	}
}

func TestBadSettings(t *testing.T) {
	const rest = "\nremote = true\nversion = ['v']"
	for text, want := range map[string]string{
		``:                        "give either serve or run",
		`serve = ['s']`:           "give version",
		`run = ['r']` + rest:      `run needs the argument "{args}"`,
		`run = ['{args}']` + rest: "run must start with a program",
		`run = ['r', '{args}', '-{args}']` + rest:                     "an argument by itself",
		`serve = ['s', '{args}']` + rest:                              "belongs in run",
		`serve = ['s', '{porbe}']` + rest:                             "unknown placeholder {porbe}",
		"serve = ['s']\nprocess = 'p'" + rest:                         "exactly one of",
		"serve = ['s']\napart = true" + rest:                          "apart goes with pid",
		"run = ['r', '{args}']\nprocess = 'p'":                        "process goes with serve",
		"serve = ['s']\ncreate = ['c', '{name}']" + rest:              "create needs a destroy",
		"serve = ['s']\ndestroy = ['d', '--all']" + rest:              "destroy must name its one sandbox",
		"serve = ['s']\ndestroy = ['d', '${name}']" + rest:            "destroy must name its one sandbox",
		"serve = ['s']\nlayers = { seccomp = ['x'] }" + rest:          `layers needs the argument "{layers}"`,
		"serve = ['s', '{layers}']\nlayers = { caps = ['x'] }" + rest: `unknown layer "caps"`,
	} {
		_, err := fromTOML(t, "[command]\n"+text)
		wantError(t, err, want)
	}

	driver, err := fromTOML(t, "[command]\nserve = ['/no/such/engine']"+rest)
	must(t, err)
	wantError(t, driver.Check(t.Context()), "engine is not installed")
}

func FuzzExpand(f *testing.F) {
	for _, seed := range []string{"{name}:{probe}", "${name} {{name}} {{.State.Pid}}", "{args}", "{", "{layers}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, arg string) {
		line := []string{"program", arg}
		argv := values{name: "N", probe: "/P"}.expand(line)
		if argv[0] != "program" || len(argv) > 2 || mentions(argv, nameMark) || mentions(argv, probeMark) {
			t.Errorf("%q became %q", line, argv)
		}
		if !strings.Contains(arg, "{") && !slices.Equal(argv, line) {
			t.Errorf("%q has no placeholder, yet became %q", line, argv)
		}
	})
}
