// Package pinfile reads the version that a file names: a Dockerfile and a lock
// file by their own parsers, a Go constant by Go's, and anything else by a pattern.
//
// A reader returns each distinct value that it finds, and none if the file names
// no such thing. Its error completes a sentence that starts with the file's name.
package pinfile

import (
	"slices"

	"sandpaper/internal/plain"
)

const (
	// maxHops is how many names in a row may stand for another name.
	maxHops = 16
	// maxText bounds a value in bytes, which expansion could otherwise double at every hop.
	maxText = 300
)

func clip(text string) string { return plain.Clip(text, maxText) }

func distinct(values []string) []string {
	slices.Sort(values)
	return slices.DeleteFunc(slices.Compact(values), func(value string) bool { return value == "" })
}
