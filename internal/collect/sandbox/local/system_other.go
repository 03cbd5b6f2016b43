//go:build !linux

package local

import (
	"errors"
	"os/exec"
)

func ownGroup(*exec.Cmd) {}

func unmount(string) error { return errors.ErrUnsupported }

func groupOf(string) (int, bool) { return 0, false }
