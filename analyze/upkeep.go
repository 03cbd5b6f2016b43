package analyze

import (
	"slices"

	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
	"sandpaper/internal/method"
	"sandpaper/internal/study"
)

// upkeep states which repositories show that they are no longer kept up.
func (a *analysis) upkeep() {
	t := a.table("upkeep", "name=Repository of", "role", "upkeep=Shows", "since")
	add := func(role evidence.Role, prefix string, name cell.Name, rows []evidence.Notice, tree cover) {
		if state, since := a.endings(prefix, name, rows, tree); state.known() {
			t.add(label(name), label(role), state, since)
		}
	}
	for _, s := range a.sandboxes() {
		if s.PinPolicy == study.Pinned {
			add(evidence.OfProduct, "source", s.Name, a.ofSubject.Of(s.Name).Notices, a.latest(evidence.OnSource, s.Name))
		}
	}
	for _, e := range a.run.Engines {
		add(evidence.OfEngine, "upstream", e.Name, a.ofEngine.Of(e.Name).Notices, a.latest(evidence.OnUpkeep, e.Name))
	}
}

func (a *analysis) endings(prefix string, name cell.Name, rows []evidence.Notice, tree cover) (state, since *fact) {
	r := a.rule("upkeep", "The day since which a repository has said that it is archived or unmaintained, or has held no code. Such a finding stands even if the copy ends "+
		"before the as-of date; that there is none needs a copy that reaches it. A host's own mark of an archive is not in git, and is not seen.")
	var endings []*fact
	for _, ending := range method.Endings {
		f := a.fact(r, prefix, name, ending).from(tree.rows...).is(tree.lack())
		if tree.ok {
			f.is(unknown("it was not looked for"))
		}
		for _, row := range freshest(rows, func(n evidence.Notice) bool { return n.Ending == ending }) {
			switch day, dated := row.Since.Get(); {
			case !bool(row.Present) && tree.holds(row):
				f.from(row.Origin).is(word(method.No))
			case bool(row.Present) && dated && !day.After(a.run.AsOf):
				f.shownBy(row.Origin).is(date(day))
			case bool(row.Present):
				f.from(row.Origin).is(unknown("it is not known to have been so by the as-of date"))
			}
		}
		endings = append(endings, f)
	}
	state, since = a.fact(r, prefix, name, "upkeep").using(endings...), a.fact(r, prefix, name, "upkeep_since")
	shown := slices.IndexFunc(endings, func(f *fact) bool { return f.known() && !f.says(method.No) })
	open := slices.IndexFunc(endings, func(f *fact) bool { return !f.known() })
	switch since.using(state); {
	case shown >= 0:
		return state.decidedBy(endings[shown]).is(word(method.Endings[shown])), since.is(endings[shown].answer())
	case open >= 0:
		return state.is(endings[open].lack()), since.is(endings[open].lack())
	}
	return state.is(word(method.NoNotice)), since.is(word(method.NotApplicable))
}
