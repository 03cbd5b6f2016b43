package probes

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sandpaper/collect/internal/sandbox"
	"sandpaper/internal/plain"
)

// A failure says in this program's own words what went wrong. What an engine or
// a server said about it may name other machines, so that is logged and never stored.
type failure string

func (f failure) Error() string { return string(f) }

const (
	errStart       failure = "the sandbox did not start"
	errSandbox     failure = "no usable reply" // it hung, crashed or printed garbage; nothing else that it said on that axis is kept
	errUninspected failure = "the engine cannot be inspected"
	errWorkload    failure = "the workload failed" // in a sandbox that still answers
	errUntraced    failure = "the engine could not be traced"
	errNoStrace    failure = "strace is not installed"
	errUnitDown    failure = "the product's unit failed"
)

// because adds foreign text to a failure.
func (f failure) because(err error) error { return fmt.Errorf("%w: %w", f, err) }

// symptoms are the phrases of foreign text that can name nobody.
var symptoms = regexp.MustCompile(`(?i)deadline exceeded|permission denied|operation not permitted|no such file or directory|` +
	`connection refused|no space left on device|cannot allocate memory|read-only file system|/dev/kvm|exit status \d{1,3}\b|signal: killed`)

// cause is all that is stored of an error.
func cause(err error) string {
	if err == nil {
		return ""
	}
	if unusable, ok := errors.AsType[*sandbox.Unusable](err); ok {
		return unusable.Reason
	}
	if errors.Is(err, sandbox.ErrRemote) {
		return sandbox.ErrRemote.Error()
	}
	what, ok := errors.AsType[failure](err)
	if !ok {
		what = "the measurement failed"
	}
	var seen []string
	for _, symptom := range symptoms.FindAllString(err.Error(), -1) {
		if symptom = strings.ToLower(symptom); !slices.Contains(seen, symptom) {
			seen = append(seen, symptom)
		}
	}
	if len(seen) == 0 {
		return string(what)
	}
	return fmt.Sprintf("%s (%s)", what, strings.Join(seen, ", "))
}

// note returns an error's cause, and logs the rest.
func (s *Session) note(r *replay, doing string, err error) string {
	stored := cause(err)
	if text := Reason(err); text != stored {
		s.Log(fmt.Sprintf("%s, replay %d, %s: %s", r.subject.Name, r.sample.Replay, doing, plain.Squeeze(text)))
	}
	return stored
}

// Reason puts joined errors on one line.
func Reason(err error) string {
	if err == nil {
		return ""
	}
	return strings.ReplaceAll(err.Error(), "\n", "; ")
}
