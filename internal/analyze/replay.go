package analyze

import (
	"slices"
	"strings"

	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
	"sandpaper/internal/result"
)

// replays reports how far the replays of each session agreed.
func (a *analysis) replays() {
	rules := a.run.Rules.Replay
	agreement := a.rule("replay", "At least %d replays on one host within %d minutes must give the same verdicts. A check that differs is inconclusive.", rules.Count, rules.MaxMinutes)
	summary := a.table("replays", "subject", "axis", "replays", "compared=Checks compared", "differing", "verdict")
	detail := a.table("replay-differences", "check", "readings")
	absent := a.table("not-measured", "subject", "axes", "reason")

	var all []*fact
	for _, subject := range a.run.Subjects {
		axesByReason := map[string][]evidence.Axis{}
		for _, axis := range evidence.Axes {
			s, ok := a.sessions[sessionKey{subject.Name, axis}]
			if !ok || len(s.tried) == 0 || s.tried[0].Provenance == evidence.Transcribed {
				continue
			}
			state := func(name string) *fact {
				return a.fact(agreement, "replay", s.subject, axis, name).from(origins(s.tried)...)
			}
			verdict := state("verdict").is(s.verdict())
			if !s.counts() {
				axesByReason[s.reason] = append(axesByReason[s.reason], axis)
				continue
			}
			differing := state("differing").using(s.differing...).is(number(len(s.differing)))
			if verdict.using(differing).is(word(pass)); len(s.differing) > 0 {
				verdict.is(word(fail))
			}
			summary.add(label(s.subject), label(axis), state("replays").is(number(len(s.replays))), state("compared").is(number(s.compared)), differing, verdict)
			for _, f := range s.differing {
				_, readings, _ := strings.Cut(f.Note, ": ")
				detail.add(label(f.Key), a.fact(agreement, "replay.readings", f.Key).using(f).is(text(readings)))
			}
			all = append(all, s.differing...)
		}
		for _, axis := range evidence.Axes {
			if s, ok := a.sessions[sessionKey{subject.Name, axis}]; ok && slices.Index(axesByReason[s.reason], axis) == 0 {
				reason := a.fact(agreement, "replay", s.subject, axis, "reason").from(origins(s.tried)...).is(text(s.reason))
				absent.add(label(s.subject), label(cell.Join(axesByReason[s.reason], ", ")), reason)
			}
		}
	}
	a.fact(agreement, "replay.all.differing").using(all...).is(number(len(all)))
}

// hosts describes the machines of the replays that count, and the engines' versions there.
func (a *analysis) hosts() {
	described := a.rule("host", "As recorded with the replays that count.")
	var hosts []evidence.Host
	versions := a.table("versions", "subject", "version=Engine as measured")
	for _, subject := range a.run.Subjects {
		var replays []evidence.Replay
		for _, axis := range evidence.Axes {
			if s, ok := a.sessions[sessionKey{subject.Name, axis}]; ok && s.counts() {
				replays = append(replays, s.replays...)
				hosts = append(hosts, a.hostOf(s)...)
			}
		}
		if replays = evidence.Filter(replays, func(r evidence.Replay) bool { return r.EngineVersion != "" }); len(replays) > 0 {
			version := cell.Join(distinct(each(replays, func(r evidence.Replay) string { return r.EngineVersion })), "; ")
			versions.add(label(subject.Name), a.fact(described, "subject", subject.Name, "version").from(origins(replays)...).is(text(version)))
		}
	}

	t := a.table("hosts", "host", "kernel", "distribution", "security_modules", "cgroups", "bare_metal")
	var metal []*fact
	for _, name := range distinct(each(hosts, func(h evidence.Host) cell.Name { return h.Host })) {
		h := hosts[slices.IndexFunc(hosts, func(h evidence.Host) bool { return h.Host == name })]
		state := func(field string, an answer) *fact {
			return a.fact(described, "host", name, field).from(h.Origin).is(an)
		}
		metal = append(metal, state("bare_metal", maybe(h.BareMetal, flag, "the host gave no sign either way")))
		t.add(label(name), state("kernel", code(h.Kernel)), state("distribution", text(h.Distribution)),
			state("security_modules", names(h.SecurityModules)), state("cgroups", text(h.Cgroups)), metal[len(metal)-1])
	}
	all := a.fact(described, "host.all.bare_metal").using(metal...).is(unknown("not every host is known"))
	switch values := distinct(each(metal, func(f *fact) result.Value { return f.Value })); {
	case slices.Contains(values, no):
		all.is(word(no))
	case slices.Equal(values, []result.Value{yes}):
		all.is(word(yes))
	}
}

// hostOf returns the host of a session that counts, if the evidence describes it.
func (a *analysis) hostOf(s *session) []evidence.Host {
	return evidence.Filter(a.rows.Hosts, func(h evidence.Host) bool {
		return h.Host == s.replays[0].Host && h.InheritedFrom == s.replays[0].InheritedFrom
	})
}
