package evidence

import (
	"cmp"
	"fmt"
	"strings"
)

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
