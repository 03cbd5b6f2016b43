package analyze

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
	"sandpaper/internal/method"
	"sandpaper/internal/result"
)

// described returns the rows that describe a session that counts.
func described[T interface {
	evidence.Row
	Within() evidence.Scope
}](s *session, rows []T) []T {
	return view(rows, func(row T) bool {
		return s.counts() && row.Within().Axis == s.axis && row.Where().InheritedFrom == s.replays[0].InheritedFrom
	})
}

// deployments says what stood for each subject, and when and where it was measured.
func (a *analysis) deployments() {
	r := a.rule("deployment", "As recorded with the replays that count. If a subject's axes were measured in different deployments, it has the least whole of them.")
	t := a.table("deployments", "subject", "deployment", "replaced=Replaced parts", "configuration", "host", "measured_on")
	parts := a.table("replaced", "subject", "part", "with=Replaced by", "cells=Cells that describe the substitute")
	programs := a.table("programs", "subject", "program", "version", "digest")

	var all []*session
	var emulated []*fact
	for _, subject := range a.run.Subjects {
		sessions := a.counting(subject.Name)
		if len(sessions) == 0 {
			continue
		}
		all = append(all, sessions...)
		replays := ofAll(sessions, func(s *session) []evidence.Replay { return s.replays })
		rows := ofAll(sessions, func(s *session) []evidence.Deployment { return described(s, s.rows.Deployments) })
		state := func(field string) *fact {
			return a.fact(r, "subject", subject.Name, field).from(origins(replays)...).is(unknown("it was not recorded"))
		}
		form, configuration, replaced, isEmulated := state("deployment"), state("configuration"), state("replaced"), state("emulated")
		if len(rows) == len(sessions) {
			for _, f := range []*fact{form, configuration, isEmulated} {
				f.from(origins(rows)...)
			}
			form.is(word(method.Forms[slices.Max(each(rows, func(d evidence.Deployment) int { return slices.Index(method.Forms, d.Form) }))]))
			configuration.is(orNone(text(cell.Join(distinct(each(rows, func(d evidence.Deployment) string { return d.Configuration })), "; "))))
			isEmulated.is(a.emulated(sessions, rows))
			a.replacedParts(replaced, sessions, parts)
			a.programs(sessions, programs)
		} else if !subject.Product {
			form.is(word(method.EngineAlone))
		}
		emulated = append(emulated, isEmulated)
		if roots := distinct(each(sessions, (*session).privilege)); len(roots) == 1 && roots[0] != "" {
			state("by_root").is(flag(roots[0] == asRoot))
		}
		host, on := state("host").is(names(hostsOf(replays))), state("measured_on").is(date(lastDay(replays)))
		if form.known() {
			t.add(label(subject.Name), form, replaced, configuration, host, on)
		}
	}
	a.body(all, emulated)
}

func (a *analysis) emulated(sessions []*session, rows []evidence.Deployment) answer {
	truth := result.False
	for i, row := range rows {
		said, known := row.Emulated.Get()
		hosts := a.hostOf(sessions[i])
		switch {
		case known:
			truth = truth.Or(result.TruthOf(said))
		case len(hosts) == 0 || hosts[0].BareMetal != cell.Known(cell.Flag(true)):
			truth = truth.Or(result.Undecided)
		}
	}
	return whether(truth, "it was not recorded")
}

func (a *analysis) replacedParts(f *fact, sessions []*session, t *table) {
	rows := ofAll(sessions, func(s *session) []evidence.Replaced { return described(s, s.rows.Replaced) })
	byPart := group(rows, func(r evidence.Replaced) cell.Name { return r.Part })
	parts := slices.Sorted(maps.Keys(byPart))
	f.from(origins(rows)...).is(names(parts))
	for _, part := range parts {
		state := func(field string) *fact {
			return a.fact(rule(f.Rule), "replaced", sessions[0].subject, part, field).from(origins(byPart[part])...)
		}
		with := distinct(each(byPart[part], func(r evidence.Replaced) string { return r.With }))
		cells := distinct(slices.Concat(each(byPart[part], func(r evidence.Replaced) []string { return r.Cells })...))
		t.add(label(sessions[0].subject), label(part), state("with").is(text(cell.Join(with, "; "))), state("cells").is(names(cells)))
	}
}

func (a *analysis) programs(sessions []*session, t *table) {
	rows := ofAll(sessions, func(s *session) []evidence.Program { return described(s, s.rows.Programs) })
	byFile := group(rows, func(p evidence.Program) string { return p.Name + " " + p.Digest })
	seen := map[string]int{}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		program := byFile[file][0]
		id := program.Name
		if seen[id]++; seen[id] > 1 { // two files of one name
			id += "-" + strconv.Itoa(seen[id])
		}
		state := func(field string) *fact {
			return a.fact("deployment", "program", program.Subject, id, field).from(origins(byFile[file])...)
		}
		t.add(label(program.Subject), label(program.Name), state("version").is(text(program.Version)), state("digest").is(name(program.Digest)))
	}
}

// body describes the live readings as a whole.
func (a *analysis) body(sessions []*session, emulated []*fact) {
	r := a.rule("live-body", "Of the replays that count, over all subjects. The date is that of the last.")
	replays := ofAll(sessions, func(s *session) []evidence.Replay { return s.replays })
	subjects := func(replays []evidence.Replay) answer {
		return number(len(distinct(each(replays, func(r evidence.Replay) cell.Name { return r.Subject }))))
	}
	state := func(field string) *fact {
		return a.fact(r, "live", field).from(origins(replays)...).is(unknown("nothing was measured"))
	}
	state("subjects").is(subjects(replays))
	state("measured").is(subjects(evidence.Filter(replays, func(r evidence.Replay) bool { return r.Provenance == evidence.Measured && !r.Inherited() })))
	run, on, hosts, anyEmulated := state("run"), state("date"), state("hosts"), state("emulated")
	if len(replays) == 0 {
		return
	}
	run.is(name(cell.Join(distinct(each(replays, func(r evidence.Replay) string { return cmp.Or(r.InheritedFrom, string(a.run.Name)) })), "+")))
	on.is(date(lastDay(replays)))
	hosts.is(names(hostsOf(replays)))
	truth := result.False
	for _, f := range emulated {
		truth = truth.Or(f.truth(method.Yes))
	}
	if a.get("host.all.bare_metal").says(method.Yes) {
		truth = result.False
	}
	anyEmulated.using(emulated...).is(whether(truth, "it was not recorded"))
}

func hostsOf(replays []evidence.Replay) []cell.Name {
	return distinct(each(replays, func(r evidence.Replay) cell.Name { return r.Host }))
}

func lastDay(replays []evidence.Replay) cell.Date {
	return slices.MaxFunc(each(replays, func(r evidence.Replay) cell.Date { return r.Observed }), cell.Date.Compare)
}

// withhold takes from the product the cells that depend on a replaced part. Each
// becomes inconclusive, so that no count, verdict or claim can use it, and its
// reading goes to a fact of the substitute's, which tables show in its place.
func (a *analysis) withhold(s *session, cellName string, facts ...*fact) {
	parts := evidence.Filter(described(s, s.rows.Replaced), func(r evidence.Replaced) bool { return r.Covers(cellName) })
	a.withholdFor(parts, facts...)
}

func (a *analysis) withholdFor(parts []evidence.Replaced, facts ...*fact) {
	if len(parts) == 0 {
		return
	}
	replaced := strings.Join(distinct(each(parts, func(r evidence.Replaced) string { return string(r.Part) })), " and ")
	for _, f := range evidence.Filter(facts, (*fact).known) {
		reading := *f
		reading.Key, reading.rows = key(method.SubstituteKey, f.Key), slices.Concat(f.rows, origins(parts))
		reading.inputs = each(f.inputs, (*fact).asRead)
		reading.Deciding = nil
		a.facts[reading.Key], f.substitute = reading.marked(result.Substitute), &reading
		f.from(origins(parts)...).is(unknown("its %s was replaced, so the reading (%s) is the substitute's", replaced, f.Value)).moot = false
	}
}

// asRead returns the fact that holds f's reading, whether the product's or a substitute's.
func (f *fact) asRead() *fact { return cmp.Or(f.substitute, f) }

// The collector's privilege.
const (
	asRoot      = "root"
	withoutRoot = "an ordinary user"
)

// privilege says who started the sandboxes, if that was recorded.
func (s *session) privilege() string {
	switch rows := s.identities(evidence.Collector); {
	case rows.empty():
		return ""
	case rows.all(func(i evidence.Identity) bool { return i.UID == 0 }):
		return asRoot
	}
	return withoutRoot
}

func (s *session) identities(user evidence.User) samples[evidence.Identity] {
	return sample(s, s.rows.Identities).where(func(i evidence.Identity) bool { return i.Axis == s.axis && i.User == user })
}

// defaultUser states with what privilege a session's workload ran.
func (a *analysis) defaultUser(s *session) (uid, capabilities *fact) {
	r := a.rule("default-user", "The user that the sandbox gave the probe, and the number of its effective capabilities.")
	rows := s.identities(evidence.DefaultUser)
	uid = rows.first(a.fact(r, s.axis, s.subject, "uid"), func(rows []evidence.Identity) answer { return number(rows[0].UID) })
	return uid, rows.first(a.fact(r, s.axis, s.subject, "capabilities"), func(rows []evidence.Identity) answer {
		mask, err := strconv.ParseUint(rows[0].Capabilities, 0, 64)
		if err != nil {
			return unknown("they were not recorded")
		}
		return number(bits.OnesCount64(mask))
	})
}
