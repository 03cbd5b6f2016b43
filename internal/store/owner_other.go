//go:build !unix

package store

import "os"

// handOver has nothing to do where there is no sudo.
func handOver(*os.Root, string) {}
