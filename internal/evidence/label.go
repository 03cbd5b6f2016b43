package evidence

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"sandpaper/internal/cell"
)

var copyMark = regexp.MustCompile(`(?:^|; )copy of label [0-9a-f]{8}$`)

// CopyOf returns a label as a run holds it. Its note ends in a digest of the
// row, by which a later collection tells it from a row that a user added or
// edited. A row that is such a copy, and untouched, comes back as it was.
func CopyOf[T Row](label T) T {
	origin := any(&label).(interface{ origin() *Origin }).origin()
	origin.Note, origin.File, origin.Line = copyMark.ReplaceAllString(origin.Note, ""), "", 0
	cells, _ := cell.Encode([]T{label}) // it was read from such cells
	origin.Note = strings.TrimPrefix(fmt.Sprintf("%s; copy of label %.4x", origin.Note, sha256.Sum256(cells)), "; ")
	return label
}

// BlankClass is a label with capitals where the user's words go.
func BlankClass(engine cell.Name, id ID, day cell.Date) Class {
	return Class{Engine: engine, ID: id, Class: "CLASS", Summary: "SUMMARY", Origin: Origin{Provenance: Labelled, Source: "REASON", Observed: day}}
}

// Validate refuses a line that was pasted from a message and not filled in.
func (c Class) Validate() error {
	return cmp.Or(FilledIn("summary", c.Summary), FilledIn("source", c.Source))
}

// FilledIn refuses the capitals that messages print where a label needs the user's words.
func FilledIn(column, text string) error {
	if text = strings.TrimSpace(text); text == "SUMMARY" || text == "REASON" {
		return fmt.Errorf("column %s: %s is a placeholder: put your own words in its place", column, text)
	}
	return nil
}
