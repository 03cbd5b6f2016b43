package probes

import (
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"sandpaper/collect/internal/sandbox"
)

const installProbe = "CGO_ENABLED=0 go install ./cmd/... # in the checkout"

// FindProbe returns the path of sandprobe, which it looks for beside this program
// and then on PATH. Its error is a [*sandbox.Unusable].
func FindProbe(ctx context.Context) (string, error) {
	if err := (sandbox.Host{}).Check(ctx); err != nil {
		return "", err
	}
	path, err := lookProbe()
	if err != nil {
		return "", &sandbox.Unusable{Reason: "sandprobe is neither beside sandpaper nor on PATH", Install: installProbe}
	}
	if err := checkStatic(path); err != nil {
		return "", &sandbox.Unusable{Reason: fmt.Sprintf("%s cannot run in an empty sandbox: %v", path, err), Install: installProbe}
	}
	return path, nil
}

func lookProbe() (string, error) {
	if self, err := os.Executable(); err == nil {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), "sandprobe")); err == nil {
			return path, nil
		}
	}
	return exec.LookPath("sandprobe")
}

func checkStatic(path string) error {
	program, err := elf.Open(path)
	if err != nil {
		return errors.New("it is not a Linux program")
	}
	defer program.Close()
	if slices.ContainsFunc(program.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return errors.New("it is dynamically linked")
	}
	return nil
}
