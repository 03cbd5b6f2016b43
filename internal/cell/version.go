package cell

import (
	"fmt"
	"regexp"
)

// What spreadsheets, in one locale or another, make of 1.2.8, 30.1 and 1234e56.
// No project numbers its releases in these ways.
var (
	madeDate = regexp.MustCompile(`(?i)^(?:\d+/\d+/\d+|\d\d\.\d\d\.\d{4}|0\d\.\d\d\.\d\d|` +
		`\d\d?(?:\. ?|[-/ ])` + month + `|` + month + `[-/ ]\d\d?)$`)
	madeNumber = regexp.MustCompile(`(?i)^(?:\d+(?:,\d+)+(?:\.\d+)?|\d+(?:[.,]\d+)?e[+-]\d+)$`)
)

const month = `(?:jan|feb|mar|mrz|apr|may|mai|jun|jul|aug|sep|oct|okt|nov|dec|dez)[a-z]*\.?`

// CheckVersion refuses a version or a pin that a spreadsheet has visibly
// converted. It cannot tell that 1.1 once was 1.10.
func CheckVersion(text string) error {
	const damaged = "%q looks like a version that a spreadsheet turned into a %s: restore it, and import the column as text"
	switch {
	case madeDate.MatchString(text):
		return fmt.Errorf(damaged, text, "date")
	case madeNumber.MatchString(text):
		return fmt.Errorf(damaged, text, "number")
	}
	return nil
}
