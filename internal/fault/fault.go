// Package fault holds the errors that decide what a user is told and which
// status the program exits with.
package fault

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Input is bad input at a known place. The program exits with status 2.
type Input struct {
	File string // relative to the study's root
	Line int    // 0 when the whole file is at fault
	Err  error
}

// At reports bad input. The message says what is wrong, then what to do.
func At(file string, line int, format string, args ...any) error {
	return &Input{File: file, Line: line, Err: fmt.Errorf(format, args...)}
}

func (e *Input) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

func (e *Input) Unwrap() error { return e.Err }

// Unmet is a check that did not hold: a broken claim, a failed verification or
// an incomplete collection. The program exits with status 1.
type Unmet struct{ Err error }

// Unmetf reports a check that did not hold.
func Unmetf(format string, args ...any) error {
	return &Unmet{Err: fmt.Errorf(format, args...)}
}

func (e *Unmet) Error() string { return e.Err.Error() }

func (e *Unmet) Unwrap() error { return e.Err }

// Cause returns why a file could not be read or written, without the operation
// and the path, which may be those of a temporary copy.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return Cause(pathErr.Err)
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return Cause(linkErr.Err)
	}
	if err.Error() == "path escapes from parent" { // os.Root does not export this error
		return ErrLink
	}
	return err
}

// ErrLink is the Cause when a symbolic link is absolute, or leads out of the study.
var ErrLink = errors.New("path escapes the study's folder through a link: replace the link with a copy of its target")

// Nearest returns the candidate that word is most likely a misspelling of.
func Nearest[S ~string](word string, candidates []S) (nearest S, ok bool) {
	const longestWord = 200 // beyond this it is no typo, and comparing is slow
	if len(word) > longestWord {
		return "", false
	}
	least := len(word)/3 + 2
	for _, candidate := range candidates {
		d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(string(candidate)))
		if d < least {
			nearest, least, ok = candidate, d, true
		}
	}
	return nearest, ok
}

// Hint returns `; did you mean "x"?` for a near miss, and else nothing.
func Hint[S ~string](word string, candidates []S) string {
	if nearest, ok := Nearest(word, candidates); ok {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}
