//go:build !unix

package product

import "os/exec"

func ownGroup(*exec.Cmd) {}
