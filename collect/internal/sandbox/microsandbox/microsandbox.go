// Package microsandbox drives microsandbox on this host, through its program msb.
package microsandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/prometheus/procfs"

	"sandpaper/collect/internal/sandbox"
	"sandpaper/collect/internal/sandbox/product"
	"sandpaper/internal/study"
)

// install names a release that the driver has been run against.
const install = "npm install --global microsandbox@0.5.7"

// oldest is the first release with "msb copy".
var oldest = semver.MustParse("0.5.3")

// New returns the driver for a subject with an image.
func New(settings study.Driver) (sandbox.Driver, error) {
	if settings.Image == "" || strings.HasPrefix(settings.Image, "-") {
		return nil, errors.New("the microsandbox driver needs image: an OCI image's name, or a root folder's absolute path")
	}
	return product.Driver(func(ctx context.Context, own *product.Identity) (_ product.Instance, err error) {
		v := &vm{program: cmp.Or(settings.Program, "msb"), image: settings.Image, name: own.Name}
		v.version, err = v.release(ctx)
		return v, err
	}), nil
}

type vm struct {
	program, image string
	name, version  string
	service        []string // see Harden
}

// release returns msb's own name for its version, if the driver can work with that one.
func (v *vm) release(ctx context.Context) (string, error) {
	name := filepath.Base(v.program)
	if _, err := exec.LookPath(v.program); err != nil {
		return "", &sandbox.Unusable{Reason: name + " is not installed", Install: install}
	}
	release, err := product.FirstLine(v.msb(ctx, "--version"))
	if err != nil {
		return "", cmp.Or(ctx.Err(), error(&sandbox.Unusable{Reason: name + " does not run", Detail: err.Error(), Install: install}))
	}
	version, err := semver.NewVersion(release[strings.LastIndex(release, " ")+1:])
	if err != nil || version.LessThan(oldest) {
		reason := fmt.Sprintf("the driver needs %s or later of %s", oldest, name)
		return "", &sandbox.Unusable{Reason: reason, Detail: "this is " + product.Excerpt(release), Install: install}
	}
	return release, nil
}

func (v *vm) msb(ctx context.Context, args ...string) ([]byte, error) {
	return run(ctx, append([]string{v.program}, args...))
}

// run insists on the local backend: the user's profile might choose the cloud.
func run(ctx context.Context, argv []string) ([]byte, error) {
	env := product.Environment("MSB_HOME", "MSB_PATH", "MSB_LIBKRUNFW_PATH")
	return sandbox.Exec(ctx, append(env, "MSB_BACKEND=local"), argv...)
}

func (v *vm) Create(ctx context.Context) error {
	_, err := run(ctx, append(v.service, v.program, "create", "--quiet", "--name", v.name, v.image))
	return err
}

// Install relies on msb copy to keep the file's mode.
func (v *vm) Install(ctx context.Context, probePath string) error {
	source, err := filepath.Abs(probePath) // or a colon in it would name a sandbox
	if err != nil {
		return err
	}
	_, err = v.msb(ctx, "copy", "--quiet", source, v.name+":"+product.GuestProbe)
	return err
}

// Run needs no --no-tty, which older releases lack: msb asks for a terminal only if its input is one.
func (v *vm) Run(ctx context.Context, args ...string) ([]byte, error) {
	return v.msb(ctx, append([]string{"exec", "--quiet", v.name, "--", product.GuestProbe}, args...)...)
}

func (v *vm) Processes(context.Context) ([]sandbox.Process, error) {
	return product.FindLocalProcess("VMM", func(process procfs.Proc) bool {
		args := sandbox.Args(process)
		// The VMM is "msb sandbox" up to 0.6, and "msb machine" from 0.7.
		return len(args) > 1 && (args[1] == "sandbox" || args[1] == "machine") && sandbox.Option(args, "--name") == v.name
	})
}

func (v *vm) Version(context.Context) (string, error) { return "libkrun, in " + v.version, nil }

// Destroy is not quiet, because only msb's words tell a missing sandbox from a stuck one.
func (v *vm) Destroy(ctx context.Context) error {
	_, err := v.msb(ctx, "remove", "--force", v.name)
	if err != nil && strings.Contains(err.Error(), "sandbox not found") {
		err = nil
	}
	if v.service != nil {
		_, _ = run(ctx, []string{"systemctl", "stop", v.name}) // one that failed to start is gone already
	}
	return err
}
