//go:build linux

package product_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"sandpaper/collect/internal/sandbox"
	"sandpaper/collect/internal/sandbox/microsandbox"
	"sandpaper/collect/internal/sandbox/product"
	"sandpaper/internal/method"
	"sandpaper/internal/study"
)

// msb stands in for that program. Each sandbox is a folder of $MSB_HOME/sandboxes,
// a file $MSB_HOME/SUBCOMMAND names a fault, and $MSB_HOME/release the version.
func msb(args []string) error {
	if os.Getenv("MSB_BACKEND") != "local" || os.Getenv(keyVariable) != "" {
		return errors.New("the environment is not the one that msb should get")
	}
	home := os.Getenv("MSB_HOME")
	args = slices.DeleteFunc(args, func(arg string) bool { return arg == "--quiet" })
	folder := func(name string) string { return filepath.Join(home, "sandboxes", name) }
	fault, _ := os.ReadFile(filepath.Join(home, args[0]))
	if string(fault) == "refuse" {
		return errors.New("KVM is not available")
	}

	release, err := os.ReadFile(filepath.Join(home, "release"))
	vmmCommand := "sandbox"
	if string(release) >= "0.7" {
		vmmCommand = "machine"
	}
	switch line := strings.Join(args, " "); {
	case line == "--version":
		fmt.Printf("msb %s\n", release)
	case args[0] == vmmCommand: // the VMM, which lives as long as its folder
		for err == nil {
			time.Sleep(10 * time.Millisecond)
			_, err = os.Stat(folder(args[2]))
		}
		return nil
	case strings.HasPrefix(line, "create --name ") && len(args) == 4:
		vmm := exec.Command(os.Args[0], vmmCommand, "--name", args[2], "--sandbox-id", "1")
		if err := errors.Join(os.Mkdir(folder(args[2]), 0o755), vmm.Start()); err != nil {
			return err
		}
		err = os.WriteFile(filepath.Join(home, "pid"), []byte(strconv.Itoa(vmm.Process.Pid)), 0o644)
	case args[0] == "copy" && strings.HasSuffix(line, ":"+product.GuestProbe):
		name, _, _ := strings.Cut(args[2], ":")
		err = exec.Command("cp", "-p", args[1], filepath.Join(folder(name), "sandprobe")).Run()
	case args[0] == "exec" && args[2] == "--" && args[3] == product.GuestProbe:
		if len(fault) == 0 {
			err = syscall.Exec(filepath.Join(folder(args[1]), "sandprobe"), args[3:], nil)
		}
	case strings.HasPrefix(line, "remove --force ") && len(args) == 3:
		if _, err = os.Stat(folder(args[2])); err == nil {
			err = os.RemoveAll(folder(args[2]))
		}
	default:
		return fmt.Errorf("unexpected arguments %q", args)
	}
	if errors.Is(err, os.ErrNotExist) {
		return errors.New("sandbox not found")
	}

	switch string(fault) {
	case "fail late":
		return errors.New("KVM_EXIT_INTERNAL_ERROR")
	case "hang":
		time.Sleep(time.Minute)
	case "cut":
		fmt.Print("@sandprobe1:eyJLZX")
	case "flood":
		for {
			fmt.Println(strings.Repeat("x", 4096))
		}
	}
	return err
}

type msbHome struct {
	t      *testing.T
	dir    string
	driver sandbox.Driver
}

func newMSB(t *testing.T) msbHome {
	home := t.TempDir()
	self, err := os.Executable()
	must(t, err)
	must(t, os.Symlink(self, filepath.Join(home, "msb")))
	must(t, os.MkdirAll(filepath.Join(home, "sandboxes", bystander), 0o755))
	t.Setenv("MSB_HOME", home)
	t.Setenv("MSB_BACKEND", "cloud")
	t.Setenv(keyVariable, apiKey)
	driver, err := microsandbox.New(study.Driver{Program: filepath.Join(home, "msb"), Image: "alpine"})
	must(t, err)
	h := msbHome{t, home, driver}
	h.on("release", "0.5.5")
	return h
}

func (h msbHome) on(subcommand, fault string) {
	must(h.t, os.WriteFile(filepath.Join(h.dir, subcommand), []byte(fault), 0o644))
}

func (h msbHome) wantOnlyBystander() {
	h.t.Helper()
	if left, _ := os.ReadDir(filepath.Join(h.dir, "sandboxes")); len(left) != 1 || left[0].Name() != bystander {
		h.t.Errorf("the sandboxes left are %v, want only the bystander", left)
	}
}

func TestMicrosandboxLifeCycle(t *testing.T) {
	for _, release := range []string{"0.5.3", "0.6.18", "0.7.2"} {
		t.Run(release, func(t *testing.T) { liveAndEnd(t, release) })
	}
}

func liveAndEnd(t *testing.T, release string) {
	h := newMSB(t)
	h.on("release", release)
	box := start(t, h.driver)
	greet(t, box)
	pid, err := os.ReadFile(filepath.Join(h.dir, "pid"))
	must(t, err)
	if processes, err := box.Processes(t.Context()); err != nil || strconv.Itoa(processes[0].PID) != string(pid) {
		t.Errorf("got %v, %v; want the process %s", processes, err, pid)
	}
	if version, err := box.Version(t.Context()); err != nil || version != "libkrun, in msb "+release {
		t.Errorf("got the version %q, %v", version, err)
	}
	must(t, box.Stop())
	h.wantOnlyBystander()
}

func TestMicrosandboxFailsToStart(t *testing.T) {
	for _, c := range []struct{ subcommand, fault, want string }{
		{"create", "refuse", "KVM is not available"},
		{"create", "fail late", "KVM_EXIT_INTERNAL_ERROR"},
		{"copy", "refuse", "installing the probe"},
		{"exec", "cut", "cut short"},
		{"exec", "flood", "more than"},
	} {
		h := newMSB(t)
		h.on(c.subcommand, c.fault)
		_, err := h.driver.Start(t.Context(), withProbe(t))
		if wantError(t, err, c.want); strings.Contains(err.Error(), "left behind") {
			t.Errorf("a false alarm: %v", err)
		}
		h.wantOnlyBystander()
	}
}

func TestMicrosandboxHangsAndExpires(t *testing.T) {
	h := newMSB(t)
	box := start(t, h.driver)
	h.on("exec", "hang")
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := box.Run(ctx, "hello"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a run that hangs gave %v", err)
	}

	h.on("exec", "")
	ours, _ := filepath.Glob(filepath.Join(h.dir, "sandboxes", "sandpaper-*"))
	must(t, os.RemoveAll(ours[0]))
	_, err := box.Run(t.Context(), "hello")
	wantError(t, err, "sandbox not found")
	must(t, box.Stop())
}

func TestMicrosandboxIsNotInstalled(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	driver, err := microsandbox.New(study.Driver{Image: "alpine"})
	must(t, err)
	_, err = driver.Start(t.Context(), sandbox.Options{})
	if wantError(t, err, "msb is not installed"); !isUnusable(err) {
		t.Errorf("%v is not an Unusable", err)
	}
}

func TestMicrosandboxIsTooOld(t *testing.T) {
	for _, release := range []string{"0.4.6", "0.5.2", "unknown"} {
		h := newMSB(t)
		h.on("release", release)
		err := h.driver.Check(t.Context())
		if wantError(t, err, "needs 0.5.3 or later"); !isUnusable(err) {
			t.Errorf("%v is not an Unusable", err)
		}
	}
}

func TestMicrosandboxIsMadeNoServiceOutsideTheLab(t *testing.T) {
	h := newMSB(t)
	if _, err := h.driver.Start(t.Context(), sandbox.Options{Layers: []method.Layer{method.CapDrop}}); !errors.Is(err, sandbox.ErrNoLayer) {
		t.Errorf("got %v, want ErrNoLayer", err)
	}
	h.wantOnlyBystander()
}
