package analyze

import (
	"slices"

	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
	"sandpaper/internal/method"
	"sandpaper/internal/result"
	"sandpaper/internal/study"
)

type subject = study.SubjectInfo

// scope states what run.toml declares, so that the manuscript need type none of it.
func (a *analysis) scope() {
	declared := a.rule("declared", "Declared in run.toml, which copied it from study.toml when the run began.")
	window := a.rule("window", "The CVE window is the %d months that end the day before the as-of date.", a.run.Rules.CVE.WindowMonths)

	first, last := a.run.Window()
	a.fact(declared, "run.name").is(name(a.run.Name))
	a.fact(declared, "run.base").is(orNone(name(a.run.Base)))
	asOf := a.fact(declared, "run.as_of").is(date(a.run.AsOf))
	a.fact(window, "run.window_start").using(asOf).is(date(first))
	a.fact(window, "run.window_end").using(asOf).is(date(last))
	a.fact(declared, "run.subjects").is(number(len(a.ranked())))
	a.fact(declared, "run.engines").is(number(len(a.run.Engines)))
	a.fact(declared, "run.classes").is(number(len(a.classesPresent())))
	a.fact(declared, "run.products_only").is(flag(!slices.ContainsFunc(a.run.Subjects, func(s study.SubjectInfo) bool { return !s.Product && !s.IsControl() })))
	a.fact(declared, "run.default_rules").is(flag(a.run.Rules == method.DefaultRules()))
	for t := range a.run.Rules.All() {
		a.fact(declared, "rules", t.Key).is(number(*t.Value))
	}

	for _, e := range a.run.Engines {
		a.fact(declared, "engine", e.Name, "title").is(text(e.Title))
		a.fact(declared, "engine", e.Name, "class").is(word(e.Class))
		a.fact(declared, "engine", e.Name, "language").is(text(e.Language))
	}
	t := a.table("subjects", "subject", "engine="+result.Unprinted, "engine_title=Engine", "class", "language", "pin_policy=Version policy")
	for _, s := range a.run.Subjects {
		state := func(field string, an answer) *fact { return a.fact(declared, "subject", s.Name, field).is(orNone(an)) }
		e := a.engine(s.Engine)
		state("assume", text(string(s.Assume)))
		t.add(label(s.Name), state("engine", name(s.Engine)), state("engine_title", text(e.Title)),
			state("class", word(e.Class)), state("language", text(e.Language)), state("pin_policy", word(s.PinPolicy)))
	}
}

func orNone(an answer) answer {
	if !an.known() {
		return word(method.None)
	}
	return an
}

// engine returns the zero value for the control, which has none.
func (a *analysis) engine(name cell.Name) study.EngineInfo {
	for _, e := range a.run.Engines {
		if e.Name == name {
			return e
		}
	}
	return study.EngineInfo{}
}

// sandboxes lists every subject but the control.
func (a *analysis) sandboxes() []study.SubjectInfo {
	return evidence.Filter(a.run.Subjects, func(s study.SubjectInfo) bool { return !s.IsControl() })
}

// ranked lists the sandboxes that stand for themselves, and are not assumed to match another.
func (a *analysis) ranked() []study.SubjectInfo {
	return evidence.Filter(a.sandboxes(), func(s study.SubjectInfo) bool { return s.Assume == "" })
}

func (a *analysis) classesPresent() []method.Class {
	return evidence.Filter(method.Classes, func(class method.Class) bool {
		return slices.ContainsFunc(a.run.Engines, func(e study.EngineInfo) bool { return e.Class == class })
	})
}

// ofRanked returns each ranked subject's fact with the key prefix.subject.suffix.
func (a *analysis) ofRanked(prefix, suffix string) []*fact {
	return each(a.ranked(), func(s study.SubjectInfo) *fact { return a.get(prefix, s.Name, suffix) })
}
