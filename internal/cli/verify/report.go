package verify

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"sandpaper/internal/cell"
	"sandpaper/internal/cli/stage"
	"sandpaper/internal/evidence"
	"sandpaper/internal/fault"
	"sandpaper/internal/plain"
	"sandpaper/internal/store"
	"sandpaper/render"
)

// Report is the outcome of verifying one run.
type Report struct {
	Run      cell.Name `json:"run"`
	Verified bool      `json:"verified"`
	Checks   []*Check  `json:"checks"`

	// What was computed again. In a run that does not verify, any of it may be nil.
	Analyzed *stage.Analyzed `json:"-"`
	Tables   store.Files     `json:"-"`
	Output   *render.Output  `json:"-"`
}

// Check is one question about a run.
type Check struct {
	Name     string    `json:"name"`
	Status   Status    `json:"status"`
	Summary  string    `json:"summary"`
	Findings []Finding `json:"findings"`
}

// Status is how a check ended.
type Status string

// The statuses.
const (
	Passed  Status = "pass"
	Failed  Status = "fail"
	Partial Status = "partial" // what could be checked held, and the rest is listed
	Skipped Status = "skipped"
)

// Finding is one thing that a check saw. Fields that do not apply are zero.
type Finding struct {
	Kind     Kind   `json:"kind"`
	Fails    bool   `json:"fails"`
	File     string `json:"file"` // relative to the study's root
	Line     int    `json:"line"`
	Row      string `json:"row"` // its first cells
	Column   string `json:"column"`
	Expected string `json:"expected"`
	Found    string `json:"found"`
	Message  string `json:"message"`
}

// Kind is what a finding is.
type Kind string

// The first four kinds fail a check.
const (
	Changed   Kind = "changed"
	Added     Kind = "added"
	Removed   Kind = "removed"
	Broken    Kind = "broken" // a claim, or a rule for the manuscript or for renders
	Resaved   Kind = "saved-again"
	Unchecked Kind = "unchecked"
	Note      Kind = "note"
)

func finding(kind Kind, file string, line int, format string, args ...any) Finding {
	fails := slices.Contains([]Kind{Changed, Added, Removed, Broken}, kind)
	return Finding{Kind: kind, Fails: fails, File: file, Line: line, Message: fmt.Sprintf(format, args...)}
}

func (f Finding) String() string {
	switch {
	case f.File == "":
		return f.Message
	case f.Line == 0:
		return f.File + ": " + f.Message
	}
	return fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Message)
}

// checked sums up the findings of a check that ran.
func checked(name string, findings []Finding, summary string, args ...any) *Check {
	c := &Check{name, Passed, fmt.Sprintf(summary, args...), append([]Finding{}, findings...)}
	if slices.ContainsFunc(findings, func(f Finding) bool { return f.Fails }) {
		c.Status = Failed
	} else if slices.ContainsFunc(findings, func(f Finding) bool { return f.Kind == Unchecked }) {
		c.Status = Partial
	}
	return c
}

func skipped(name, reason string) *Check { return &Check{name, Skipped, reason, []Finding{}} }

func (r *Report) add(checks ...*Check) { r.Checks = append(r.Checks, checks...) }

// stop fails a check with err, and skips those that come after it.
func (r *Report) stop(check string, err error, summary, reason string) {
	r.add(checked(check, []Finding{finding(Broken, "", 0, "%v", err)}, "%s", summary))
	for _, name := range always[slices.Index(always, check)+1:] {
		r.add(skipped(name, reason))
	}
}

// Failures lists the findings that keep the run from verifying.
func (r *Report) Failures() []Finding {
	var all []Finding
	for _, c := range r.Checks {
		all = append(all, failures(c.Findings)...)
	}
	return all
}

func failures(findings []Finding) []Finding {
	return evidence.Filter(findings, func(f Finding) bool { return f.Fails })
}

// Err returns a fault.Unmet that quotes the first failure, or nil if the run verifies.
func (r *Report) Err() error {
	failures := r.Failures()
	if failures == nil {
		return nil
	}
	first, _, _ := strings.Cut(failures[0].String(), "\n")
	if len(failures) > 1 {
		first += fmt.Sprintf(" (the first of %d failures)", len(failures))
	}
	return fault.Unmetf("run %s does not verify: %s", r.Run, plain.Line(first))
}

// resavedShown keeps a checkout in which every file has other line ends from burying a failure.
const resavedShown = 3

// Print writes the report for people.
func (r *Report) Print(w io.Writer) error {
	const indent = "\n           "
	var out strings.Builder
	for _, c := range r.Checks {
		fmt.Fprintf(&out, "%-8s %-8s %s", strings.Replace(string(c.Status), "fail", "FAIL", 1), c.Name, c.Summary)
		resaved := 0
		for _, f := range c.Findings {
			if f.Kind == Resaved {
				if resaved++; resaved > resavedShown {
					continue
				}
			}
			var lines []string
			for line := range strings.FieldsFuncSeq(f.String(), func(r rune) bool { return r == '\n' }) {
				lines = append(lines, plain.Line(line))
			}
			text := strings.Join(lines, indent+"  ")
			if !f.Fails {
				text = "notice: " + text
			}
			out.WriteString(indent + text)
		}
		if resaved > resavedShown {
			fmt.Fprintf(&out, "%snotice: %d more were only saved again; --json lists them", indent, resaved-resavedShown)
		}
		out.WriteString("\n")
	}
	if r.Verified {
		fmt.Fprintf(&out, "run %s verifies\n", r.Run)
	}
	_, err := io.WriteString(w, out.String())
	return err
}
