package rerun

import (
	"fmt"
	"slices"
	"strings"

	"sandpaper/internal/cell"
	"sandpaper/internal/cli/page"
	"sandpaper/internal/cli/stage"
	"sandpaper/internal/evidence"
	"sandpaper/internal/method"
	"sandpaper/internal/result"
)

// A need is something that only the author can do.
type need struct{ title, detail string }

func (r Report) needs(p page.Page) error {
	var needs []need
	for _, step := range r.Steps {
		if step.Err != nil {
			needs = append(needs, need{"To mend, in " + step.Name + ":", step.Err.Error()})
		}
	}
	if added := lacking(r.Run, r.Run.Study.Config.Products()); len(added) > 0 {
		needs = append(needs, need{"Products that this run began without. Start another, with --run NAME:", cell.Join(added, ", ")})
	}
	if r.Analyzed != nil {
		labels, err := r.toLabel()
		if err != nil {
			return err
		}
		needs = slices.Concat(needs, labels, r.fixesToName())
	}
	if isUnmet(r.Build) {
		needs = append(needs, need{"Sentences that no longer hold:", r.Build.Error()})
	} else if r.Build != nil {
		needs = append(needs, need{"To mend, before the paper can be built:", r.Build.Error()})
	}

	p.Line("\nNeeds you")
	for _, n := range needs {
		p.Line("  %s", n.title)
		p.Block(n.detail)
		p.Line("")
	}
	if needs == nil {
		p.Line("  nothing")
	} else {
		p.Line("  Then run the command again. On a later day, add --run %s to go on with this run.", r.Run.Name)
	}
	return nil
}

// An advisory is one that the analysis counts.
type advisory struct {
	key    string // its part of a fact's key
	id     evidence.ID
	engine cell.Name
}

func (r Report) advisories() []advisory {
	var all []advisory
	for _, fact := range r.Analyzed.Results.Facts {
		if declared, _ := method.Declared(fact.Key); declared.Key == "cve.<advisory>.engine" {
			all = append(all, advisory{declared.Part(method.Advisory), evidence.ID(declared.AdvisoryID()), cell.Name(fact.Value.String())})
		}
	}
	return all
}

func (r Report) toLabel() ([]need, error) {
	var blanks []evidence.Class
	for _, a := range r.advisories() {
		if !stage.Fact(r.Analyzed.Results, "cve", a.key, "class").Value.Known() {
			blanks = append(blanks, evidence.BlankClass(a.engine, a.id, r.Run.AsOf))
		}
	}
	if blanks == nil {
		return nil, nil
	}
	file, err := cell.Encode(blanks)
	_, lines, _ := strings.Cut(string(file), "\n")
	title := fmt.Sprintf("CVEs to label. Add these lines to %s/classes.csv, and fill in the capitals:", labelsDir)
	return []need{{title, lines + "CLASS is one of " + cell.Join(method.Impacts, ", ") + "."}}, err
}

// fixesToName lists the advisories that may be in the window, and of which the
// engine's history was read without a fix being found.
func (r Report) fixesToName() []need {
	rows, results := r.Analyzed.Rows, r.Analyzed.Results
	var lines strings.Builder
	for _, a := range r.advisories() {
		read := slices.ContainsFunc(rows.Coverage, func(c evidence.Coverage) bool {
			return c.Topic == evidence.OnReleases && c.Name == a.engine && c.Extent == evidence.Whole && !c.Inherited()
		})
		// A fix may be under an alias, which only the analysis resolves; or in no release yet, which it passes over.
		found := slices.ContainsFunc(stage.Fact(results, "lag", a.key, "release").Rows, func(ref result.Ref) bool { return ref.File == "raw/fixes.csv" }) ||
			slices.ContainsFunc(rows.Fixes, func(f evidence.Fix) bool { return f.Engine == a.engine && f.ID == a.id })
		if read && !found && !stage.Fact(results, "cve", a.key, "in_window").Value.Is(method.No) {
			fmt.Fprintf(&lines, "%s,%s,COMMIT,%s,REASON\n", a.engine, a.id, evidence.Labelled)
		}
	}
	if lines.Len() == 0 {
		return nil
	}
	return []need{{fmt.Sprintf("Fixes to name. If you know the commit, add its line to %s/fix-commits.csv:", labelsDir), lines.String()}}
}
