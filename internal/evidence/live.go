package evidence

import (
	"fmt"
	"reflect"

	"sandpaper/internal/cell"
	"sandpaper/internal/method"
)

// Scope is one live axis of one subject: what a measurement replaces as a whole.
type Scope struct {
	Subject cell.Name       `csv:"subject" row:"key"`
	Axis    method.AxisName `csv:"axis" row:"key"`
}

// Within returns the scope itself, so that every row that embeds it says which it is of.
func (s Scope) Within() Scope { return s }

// ScopeOf returns the measurement that wrote a row of a set, if one did.
func ScopeOf(row Row) (_ Scope, live bool) {
	switch row := row.(type) {
	case interface{ Within() Scope }:
		return row.Within(), true
	case interface{ Of() Sample }:
		return Scope{row.Of().Subject, layoutByRow[reflect.TypeOf(row)].axis}, true
	}
	return Scope{}, false
}

// Within is for the tables that all live axes share.
func (r Replay) Within() Scope      { return Scope{r.Subject, r.Axis} }
func (r Identity) Within() Scope    { return Scope{r.Subject, r.Axis} }
func (u Uncorrected) Within() Scope { return Scope{u.Subject, u.Axis} }

// Uncorrected is the reading that the study's own method gives, for a check that
// this program makes differently.
type Uncorrected struct {
	Sample
	Axis    method.AxisName `csv:"axis" row:"key"`
	Check   string          `csv:"check" row:"key,need,lower"`
	Reading string          `csv:"reading" row:"need,lower"` // in the words of the axis's own table
	Origin
}

// Validate holds the check and the reading to the axis's words.
func (u Uncorrected) Validate() error {
	check, reading := []byte(u.Check), []byte(u.Reading)
	var checkErr, readingErr error
	switch u.Axis {
	case method.Leakage:
		checkErr, readingErr = new(method.Probe).UnmarshalText(check), new(Reading).UnmarshalText(reading)
	case method.Stack:
		checkErr, readingErr = new(method.Layer).UnmarshalText(check), new(Application).UnmarshalText(reading)
	default:
		return fmt.Errorf("column axis: no check of %s is corrected in this table: remove the row", u.Axis)
	}
	if checkErr != nil {
		return fmt.Errorf("column check: %w", checkErr)
	}
	if readingErr != nil {
		return fmt.Errorf("column reading: %w", readingErr)
	}
	return nil
}
