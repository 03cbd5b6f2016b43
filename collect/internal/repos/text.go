package repos

import (
	"slices"
	"strings"

	"sandpaper/internal/plain"
	"sandpaper/internal/study"
)

// maxText is the longest value, in bytes, that is taken from a file or from a server's reply.
const maxText = 300

func clip(text string) string { return strings.ToValidUTF8(plain.Clip(text, maxText), "") }

func joinNotes(notes ...string) string {
	return plain.Line(strings.Join(slices.DeleteFunc(slices.Clone(notes), func(note string) bool { return note == "" }), "; "))
}

func texts(globs []study.Glob) []string {
	converted := make([]string, len(globs))
	for i, glob := range globs {
		converted[i] = string(glob)
	}
	return converted
}
