package analyze

import (
	"cmp"
	"slices"
	"strings"

	"sandpaper/internal/evidence"
)

// witnessOf names the commit or record behind a changed fact: that of an input
// that changed too, or else its own first fresh row.
func witnessOf(f *fact, base *analysis) string {
	row, ok := decisiveRow(f, base)
	switch {
	case !ok:
		return "run.toml"
	case row.Provenance == evidence.Collected:
		return row.Citation()
	}
	return ref(row).File
}

func decisiveRow(f *fact, base *analysis) (evidence.Origin, bool) {
	if f.witness != nil && !f.witness.Inherited() {
		return *f.witness, true
	}
	for _, input := range f.inputs {
		if was := base.facts[input.Key]; input.known() && (was == nil || was.Value != input.Value) {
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
