// Package compare answers an operator: how do these sandboxes stand on the four
// questions, and which fixes does the release that I deploy lack?
//
// It decides nothing itself. Every answer is a fact of the run's analysis, and
// the answers are never added up.
package compare

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sandpaper/analyze"
	"sandpaper/internal/cell"
	"sandpaper/internal/cli/stage"
	"sandpaper/internal/fault"
	"sandpaper/internal/method"
	"sandpaper/internal/result"
	"sandpaper/internal/store"
)

// Report sets some subjects of one run side by side.
type Report struct {
	Run      cell.Name         `json:"run"`
	AsOf     cell.Date         `json:"as_of"`
	Subjects []Subject         `json:"subjects"`
	Required []method.Question `json:"required"`
	Met      bool              `json:"met"` // every subject qualifies outright on all that is required
}

// Subject is one sandbox, as it ships or on a release that the operator names.
type Subject struct {
	Name    cell.Name `json:"name"`
	Engine  cell.Name `json:"engine"`
	Release string    `json:"release"`
	Answers []Answer  `json:"answers"`
	Lacks   []Fix     `json:"lacks"`
	// LacksNote says why Lacks may not be all that it lacks.
	LacksNote string `json:"lacks_note"`

	engineAge result.Value
}

// Answer is how a subject stands on one question.
type Answer struct {
	Question method.Question `json:"question"`
	Key      string          `json:"key"`
	Verdict  result.Value    `json:"verdict"`
	Reason   string          `json:"reason"`
	Mark     result.Marks    `json:"mark"`
	Margin   string          `json:"margin"` // the least change that would make the verdict Then
	Then     string          `json:"then"`
	// Oldest and Newest are the days of the evidence behind it.
	Oldest   string `json:"oldest"`
	Newest   string `json:"newest"`
	Evidence string `json:"evidence"`

	steady bool // no change in one count would alter it
}

// Fix is the fix of an advisory in the window.
type Fix struct {
	ID      string       `json:"id"`
	Class   result.Value `json:"class"`
	Score   result.Value `json:"score"`
	FixedIn result.Value `json:"fixed_in"`
	Days    result.Value `json:"days"` // since it was released
}

// Subjects compares the named subjects, each given as SUBJECT or SUBJECT@RELEASE.
func Subjects(run *store.Run, names []string, required []method.Question) (*Report, error) {
	rows, err := run.Evidence()
	if err != nil {
		return nil, err
	}
	in := analyze.Input{Run: run.Run, Rows: rows}
	shipped, err := analyze.Analyze(in, nil)
	if err != nil {
		return nil, err
	}
	r := &Report{Run: run.Name, AsOf: run.AsOf, Required: append([]method.Question{}, required...)}
	var errs []error
	for _, name := range names {
		subject, err := choose(run, in, shipped, name)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		results := shipped
		if subject.Release != "" {
			deployed := in
			deployed.Deployed = map[cell.Name]string{subject.Name: subject.Release}
			if results, err = analyze.Analyze(deployed, nil); err != nil {
				return nil, err
			}
		}
		subject.read(results)
		r.Subjects = append(r.Subjects, subject)
	}
	r.Met = r.Err() == nil
	return r, errors.Join(errs...)
}

// choose finds the subject and the release that an argument names.
func choose(run *store.Run, in analyze.Input, shipped *result.Set, argument string) (Subject, error) {
	name, release, hasRelease := strings.Cut(argument, "@")
	var known []cell.Name
	subject := Subject{Lacks: []Fix{}}
	for _, s := range run.Subjects {
		if stage.Fact(shipped, "qualify", string(s.Name), string(method.Questions[0])).Key != "" {
			if known = append(known, s.Name); strings.EqualFold(name, string(s.Name)) {
				subject.Name, subject.Engine = s.Name, s.Engine
			}
		}
	}
	if subject.Name == "" {
		hint := fault.Hint(name, known)
		if _, err := run.Study.Config.Subject(cell.Name(name)); err == nil { // no slip, but another run's
			hint = ": choose a run that has it with --run"
		}
		return subject, fmt.Errorf("run %s has no sandbox %q%s\nIt has %s", run.Name, name, hint, cell.Join(known, ", "))
	}
	if !hasRelease {
		return subject, nil
	}
	releases := analyze.Releases(in, subject.Engine)
	if len(releases) == 0 {
		return subject, fmt.Errorf("%s: run %s knows no release of %s: choose a run that has collected them", argument, run.Name, subject.Engine)
	}
	at := slices.IndexFunc(releases, func(tag string) bool { return strings.EqualFold(tag, release) || strings.EqualFold(tag, "v"+release) })
	if at < 0 {
		return subject, fmt.Errorf("%s: run %s knows no release %q of the engine %s%s\nAfter @ comes a release of the engine. Those go from %s to %s, as of %s",
			argument, run.Name, release, subject.Engine, fault.Hint(release, sameLine(release, releases)), releases[0], releases[len(releases)-1], run.AsOf)
	}
	subject.Release = releases[at]
	return subject, nil
}

// sameLine returns the releases that begin as a number does, the newest first. Any two
// versions are spelt much alike, so a product's own would else be taken for a slip of its engine's.
func sameLine(number string, releases []string) (near []string) {
	parts := strings.SplitN(strings.TrimPrefix(number, "v"), ".", 3)
	line := strings.Join(parts[:min(2, len(parts))], ".") + "."
	for _, tag := range slices.Backward(releases) {
		if strings.HasPrefix(strings.TrimPrefix(tag, "v")+".", line) {
			near = append(near, tag)
		}
	}
	return near
}

func (s *Subject) read(results *result.Set) {
	get := func(parts ...string) *result.Fact { return stage.Fact(results, parts...) }
	name := string(s.Name)
	for _, q := range method.Questions {
		fact := get("qualify", name, string(q))
		answer := Answer{Question: q, Key: fact.Key, Verdict: fact.Value, Reason: fact.Reason, Mark: fact.Marks(), Evidence: fact.Evidence.String()}
		margin := get("margin", name, string(q)).Value
		if answer.steady = margin.Is(method.None) && q != method.OnPatching; margin.Kind() == method.Text {
			answer.Margin, answer.Then = margin.String(), get("margin", name, string(q), "verdict").Value.String()
		}
		if s.Release != "" && q == method.OnPatching { // its earlier days are those of the pin, and not of this release
			answer.Mark = answer.Mark.Without(result.Fragile)
		}
		if len(fact.Evidence) > 0 {
			byDay := func(a, b result.Basis) int { return a.Observed.Compare(b.Observed) }
			answer.Oldest, answer.Newest = slices.MinFunc(fact.Evidence, byDay).Observed.String(), slices.MaxFunc(fact.Evidence, byDay).Observed.String()
		}
		s.Answers = append(s.Answers, answer)
	}
	s.engineAge = get("pin", name, "engine_age_days").Value
	lacks := get("pin", name, "lacks")
	for _, id := range lacks.Value.Items() {
		s.Lacks = append(s.Lacks, Fix{
			ID: id, Class: get("cve", id, "class").Value, Score: get("cvss", id, "score").Value,
			FixedIn: get("lag", id, "release").Value, Days: get("exposure", name, id, "days").Value,
		})
	}
	switch {
	case lacks.Key == "":
		s.LacksNote = "the run does not say which release it runs: name one, as in " + name + "@RELEASE"
	case !lacks.Value.Known() || len(lacks.Marks()) > 0:
		s.LacksNote = cmp.Or(lacks.Reason, "the evidence is incomplete")
	}
}

// Title is the subject as the operator named it.
func (s Subject) Title() string { return strings.TrimSuffix(string(s.Name)+"@"+s.Release, "@") }

// Err names each required answer that is not an outright qualification. An inconclusive one is none.
func (r *Report) Err() error {
	var unmet []string
	for _, s := range r.Subjects {
		for _, answer := range s.Answers {
			if slices.Contains(r.Required, answer.Question) && !answer.Verdict.Is(method.Qualifies) {
				unmet = append(unmet, fmt.Sprintf("%s on %s (%s)", s.Title(), answer.Question, answer.Verdict))
			}
		}
	}
	if unmet == nil {
		return nil
	}
	return fault.Unmetf("required, but not an outright qualification: %s", strings.Join(unmet, ", "))
}
