// Package command drives any sandbox from command lines in study.toml.
//
// No command goes through a shell here. One may start a shell itself, as ssh does,
// so every value that is filled in is a word that no shell would read as more.
package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/prometheus/procfs"

	"sandpaper/collect/internal/sandbox"
	"sandpaper/collect/internal/sandbox/product"
	"sandpaper/internal/method"
	"sandpaper/internal/study"
)

// New returns the driver for a subject with a command table.
func New(settings study.Driver) (sandbox.Driver, error) {
	commands := settings.Command
	return product.Driver(func(_ context.Context, own *product.Identity) (_ product.Instance, err error) {
		for _, s := range steps(commands) {
			if _, err := exec.LookPath(s.line[0]); err != nil && !placeholder.MatchString(s.line[0]) {
				return nil, &sandbox.Unusable{Reason: filepath.Base(s.line[0]) + " is not installed"}
			}
		}
		if settings.KeyEnv != "" {
			_, err = own.FromEnv(study.Server{KeyEnv: settings.KeyEnv})
		}
		env := product.Environment(append([]string{settings.KeyEnv}, commands.Env...)...)
		return &box{values: values{name: own.Name, probe: own.Probe}, commands: commands, env: env}, err
	}), validate(commands)
}

type box struct {
	values
	commands study.Command
	env      []string

	scratch  string // holds a copy of the probe, if one was needed
	resident *sandbox.Resident
}

func (b *box) exec(ctx context.Context, line []string, args ...string) ([]byte, error) {
	if len(line) == 0 {
		return nil, nil
	}
	return sandbox.Exec(ctx, b.env, b.expand(line, args...)...)
}

func (b *box) Harden(layers []method.Layer) error {
	for _, layer := range layers {
		args, known := b.commands.Layers[string(layer)]
		if !known {
			return fmt.Errorf("%w: study.toml gives no arguments for %s", sandbox.ErrNoLayer, layer)
		}
		b.layers = append(b.layers, args...)
	}
	return nil
}

func (*box) Means() string { return "the arguments that study.toml gives for it" }

func (b *box) Create(ctx context.Context) error {
	if err := b.givePlainPath(); err != nil {
		_ = os.RemoveAll(b.scratch) // nothing was created, so Destroy will not be called
		return &sandbox.Unusable{Reason: "the probe cannot be copied to a plain path", Detail: err.Error()}
	}
	_, err := b.exec(ctx, b.commands.Create)
	return err
}

var plainPath = regexp.MustCompile(`^[A-Za-z0-9_./-]+$`)

// givePlainPath copies a probe whose path a shell would split or expand.
func (b *box) givePlainPath() (err error) {
	if b.probe, err = filepath.Abs(b.probe); err != nil || plainPath.MatchString(b.probe) {
		return err
	}
	program, err := os.ReadFile(b.probe)
	if err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("/tmp", "sandpaper-"); err != nil { // TMPDIR may be the cause
		return err
	}
	b.probe = filepath.Join(b.scratch, "sandprobe")
	return errors.Join(os.WriteFile(b.probe, program, 0o755), os.Chmod(b.scratch, 0o755))
}

func (b *box) Install(ctx context.Context, _ string) error {
	_, err := b.exec(ctx, b.commands.Upload)
	if err != nil || len(b.commands.Serve) == 0 {
		return err
	}
	argv := b.expand(b.commands.Serve)
	serve := exec.Command(argv[0], argv[1:]...)
	serve.Env = b.env
	b.resident, err = sandbox.StartResident(ctx, serve)
	return err
}

func (b *box) Run(ctx context.Context, args ...string) ([]byte, error) {
	if b.resident != nil {
		return b.resident.Run(ctx, args...)
	}
	return b.exec(ctx, b.commands.Run, args...)
}

func (b *box) Processes(ctx context.Context) ([]sandbox.Process, error) {
	switch {
	case b.commands.Remote:
		return nil, sandbox.ErrRemote
	case b.commands.Process != "":
		found, err := product.FindLocalProcess(b.commands.Process, b.isEngine)
		if err != nil {
			return nil, fmt.Errorf("%w: check process = %q in study.toml, which must name a program that serve starts", err, b.commands.Process)
		}
		return found, nil
	}
	line, err := product.FirstLine(b.exec(ctx, b.commands.PID))
	if err != nil {
		return nil, fmt.Errorf("pid: %w", err)
	}
	pid, err := strconv.Atoi(line)
	if err != nil || pid <= 1 { // 1 is a pid from inside the sandbox, and the host's init here
		return nil, fmt.Errorf("pid printed %q, which is not the id of a sandbox's process on this host", product.Excerpt(line))
	}
	if _, err := procfs.NewProc(pid); err != nil {
		return nil, fmt.Errorf("pid printed %d, but this host has no such process", pid)
	}
	return []sandbox.Process{{PID: pid, Role: "engine", Apart: b.commands.Apart}}, nil
}

// maxAncestors ends a walk that a reused pid has turned into a loop.
const maxAncestors = 64

// isEngine holds for the process of the configured name that is nearest to the
// serve command. Its own children, such as a running workload, may share the name.
func (b *box) isEngine(process procfs.Proc) bool {
	if !b.hasEngineName(process) {
		return false
	}
	for range maxAncestors {
		if process.PID == b.resident.PID() {
			return true
		}
		stat, err := process.Stat()
		if err != nil {
			return false
		}
		if process, err = procfs.NewProc(stat.PPID); err != nil || b.hasEngineName(process) {
			return false
		}
	}
	return false
}

func (b *box) hasEngineName(process procfs.Proc) bool {
	args := sandbox.Args(process)
	return len(args) > 0 && filepath.Base(args[0]) == b.commands.Process
}

func (b *box) Version(ctx context.Context) (string, error) {
	return product.FirstLine(b.exec(ctx, b.commands.Version))
}

func (b *box) Destroy(ctx context.Context) error {
	if b.resident != nil {
		b.resident.Close()
	}
	_, err := b.exec(ctx, b.commands.Destroy)
	return errors.Join(err, os.RemoveAll(b.scratch))
}
