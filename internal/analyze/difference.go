package analyze

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sandpaper/internal/evidence"
	"sandpaper/internal/result"
)

// families orders the differences: verdicts first, then what lies under them.
var families = []string{"qualify", "order", "pin", "exposure", "cve", "cvss", "lag", "disclosure", "releases", "fuzz", "signal", "surface", "leak", "stack"}

// differences lists the results that differ from those of the base run, which may be nil.
func (a *analysis) differences(base *analysis) {
	r := a.rule("difference", "A result of this run beside the same result of its base, each computed from its own rows and rules, with the source that shows this run's.")
	before := "base=In " + cmp.Or(string(a.run.Base), "the base")
	changed := a.table("differences", "result", before, "now=In this run", "shown_by")
	gained := a.table("differences-gained", "result", "now=In this run", "shown_by")
	lost := a.table("differences-lost", "result", before, "reason=Why it is inconclusive now")
	if base == nil {
		return
	}
	a.fact("declared", "diff.base.as_of").is(date(base.run.AsOf))
	a.fact("row-count", "diff.base.transcribed").is(flag(base.get("rows.transcribed").Value != "0" && base.run.Base == ""))

	var verdicts []*fact
	for _, now := range a.comparable() {
		was := base.facts[now.Key]
		if was != nil && was.Value == now.Value || !base.has(was) && (!now.known() || now.Value == no && strings.HasSuffix(now.Key, ".in_window")) {
			continue
		}
		name := label(now.title)
		witness := func() *fact {
			return a.fact(r, "diff", now.Key, "shown_by").using(now).is(code(witnessOf(now, base))).unmarked()
		}
		switch {
		case !base.has(was):
			gained.add(name, now, witness())
		case !now.known():
			lost.add(name, a.earlier(r, was, base), a.fact(r, "diff", now.Key, "reason").using(now).is(text(cmp.Or(now.Note, string(now.Value)))).unmarked())
		default:
			changed.add(name, a.earlier(r, was, base), now, witness())
			if strings.HasPrefix(now.Key, "qualify.") {
				verdicts = append(verdicts, now)
			}
		}
	}
	a.formerPins(base)
	for name, t := range map[string]*table{"changed": changed, "gained": gained, "lost": lost} {
		a.fact(r, "diff.all", name).using(each(t.rows, func(row []*fact) *fact { return row[len(row)-1] })...).is(number(len(t.rows))).unmarked()
	}
	a.fact(r, "diff.all.qualifications").using(verdicts...).is(number(len(verdicts))).unmarked()
}

// formerPins looks for the base run's pin in this run's history, to say when it held.
func (a *analysis) formerPins(base *analysis) {
	r := a.rule("former-pin", "The last stretch of this run's pin history in which the pin had the value that the base run gives.")
	for _, s := range a.sandboxes() {
		was := base.get("pin", s.Name, "version")
		if !base.has(was) {
			continue
		}
		history := a.pinHistory(s, a.latest(evidence.OnPin, s.Name))
		for i, pin := range history[:max(0, len(history)-1)] {
			if next := history[i+1]; pin.Value == string(was.Value) {
				a.fact(r, "diff.pin", s.Name, "held_from").from(pin.Origin).is(maybe(pin.Since, date, ""))
				a.fact(r, "diff.pin", s.Name, "held_until").from(next.Origin).is(maybe(next.Since, date, ""))
				a.fact(r, "diff.pin", s.Name, "held_engine_version").from(pin.Origin).is(upstreamOf(pin))
			}
		}
	}
}

func (*analysis) has(f *fact) bool { return f != nil && f.known() }

func (a *analysis) comparable() []*fact {
	facts := evidence.Filter(slices.Collect(maps.Values(a.facts)), func(f *fact) bool { return f.title != "" })
	family := func(f *fact) int {
		name, _, _ := strings.Cut(f.Key, ".")
		return slices.Index(families, name)
	}
	slices.SortFunc(facts, func(x, y *fact) int { return cmp.Or(cmp.Compare(family(x), family(y)), cmp.Compare(x.Key, y.Key)) })
	return facts
}

// earlier copies a fact of the base run, still pointing at that run's rows.
func (a *analysis) earlier(r rule, was *fact, base *analysis) *fact {
	original := was.traced()
	f := a.fact(r, "diff", was.Key, "base").is(was.answer()).marked(original.Mark)
	for _, ref := range original.Rows {
		ref.File = "../" + string(base.run.Name) + "/" + ref.File
		f.Rows = append(f.Rows, ref)
	}
	for _, basis := range original.Evidence {
		basis.InheritedFrom = cmp.Or(basis.InheritedFrom, string(base.run.Name))
		f.Evidence = append(f.Evidence, basis)
	}
	return f
}

var (
	commitSource = regexp.MustCompile(`^[\w.-]+/[\w.-]+@[0-9a-f]{7,9}`)
	recordSource = regexp.MustCompile(`^[A-Z]+-[\w-]+`)
)

// witnessOf names the commit or record behind a changed fact: that of an input
// that changed too, or else its own first fresh row.
func witnessOf(f *fact, base *analysis) string {
	row, ok := decisiveRow(f, base)
	switch {
	case !ok:
		return "run.toml"
	case row.Provenance == evidence.Collected:
		return cmp.Or(commitSource.FindString(row.Source), recordSource.FindString(row.Source), row.Source)
	}
	return result.Ref{File: ref(row).File}.String()
}

func decisiveRow(f *fact, base *analysis) (evidence.Origin, bool) {
	if f.witness != nil && !f.witness.Inherited() {
		return *f.witness, true
	}
	for _, input := range f.inputs {
		if was := base.facts[input.Key]; was == nil || was.Value != input.Value {
			if row, ok := decisiveRow(input, base); ok {
				return row, true
			}
		}
	}
	if fresh := evidence.Filter(f.rows, func(row evidence.Origin) bool { return !row.Inherited() }); len(fresh) > 0 {
		// Coverage rows say only that a source was read, and labels only what was judged.
		return slices.MinFunc(fresh, func(x, y evidence.Origin) int {
			return cmp.Or(falseFirst(strings.HasSuffix(x.File, "coverage.csv"), strings.HasSuffix(y.File, "coverage.csv")),
				falseFirst(x.Provenance != evidence.Collected, y.Provenance != evidence.Collected), cmp.Compare(x.Source, y.Source))
		}), true
	}
	for _, input := range f.inputs {
		if row, ok := decisiveRow(input, base); ok {
			return row, true
		}
	}
	return evidence.Origin{}, false
}
