// Package verify checks that a run's tables and figures follow from its raw
// rows, and that those are the rows whose digests were recorded.
//
// It writes nothing, and judges by content alone. It calls a file unchanged,
// or names an earlier value, only on proof: bytes that have the recorded digest.
package verify

import (
	"context"
	"slices"
	"strings"

	"sandpaper/internal/cli/stage"
	"sandpaper/internal/store"
)

// The checks.
const (
	digestsCheck  = "digests"
	tablesCheck   = "tables"
	evidenceCheck = "evidence"
	replaysCheck  = "replays"
	claimsCheck   = "claims"
	typedCheck    = "typed"
	figuresCheck  = "figures"
	rendersCheck  = "renders"
	mirrorCheck   = "mirror"
)

// always lists the checks that every report has, in their order.
var always = []string{digestsCheck, tablesCheck, evidenceCheck, replaysCheck, claimsCheck, typedCheck, figuresCheck, rendersCheck}

// Run verifies a run. What does not hold is in the report; see Report.Err. An
// error is bad input that no failed check accounts for. Unless mirror is empty,
// it holds local repositories, from which collected rows are read again.
func Run(ctx context.Context, run *store.Run, mirror string) (*Report, error) {
	report := &Report{Run: run.Name}
	raw, digests, err := checkDigests(run)
	if err != nil {
		return nil, err
	}
	report.add(digests)
	// An edit may well make the input bad. The edit is then the news.
	giveUp := func(check string, err error) (*Report, error) {
		if report.Failures() == nil {
			return nil, err
		}
		report.stop(check, err, "cannot be checked", "not checked, because of the failure above")
		return report, nil
	}

	analyzed, notes, err := recompute(run, raw)
	if err != nil {
		return giveUp(tablesCheck, err)
	}
	report.Analyzed = analyzed
	if report.Tables, err = analyzed.Results.Files(); err != nil {
		return nil, err
	}
	tables, err := checkTables(analyzed, report.Tables, notes)
	if err != nil {
		return nil, err
	}
	report.add(tables, checkEvidence(analyzed.Snapshot), checkReplays(analyzed.Results))
	if err := report.checkPaper(); err != nil {
		return giveUp(claimsCheck, err)
	}
	if mirror != "" {
		reread, err := checkMirror(ctx, run, analyzed.Rows, mirror)
		if err != nil {
			return nil, err
		}
		report.add(reread)
	}
	report.Verified = report.Failures() == nil
	return report, ctx.Err()
}

// recompute analyzes the given raw files. It reads the base's as they were
// recorded too, since the tables cite their lines.
func recompute(run *store.Run, raw store.Files) (analyzed *stage.Analyzed, notes []Finding, err error) {
	snapshot, err := run.ReadFrom(func(r *store.Run) (store.Files, error) {
		if r == run {
			return raw, nil
		}
		baseRaw, digests, err := checkDigests(r)
		if err == nil && digests.Status == Failed {
			notes = append(notes, finding(Note, r.Dir(), 0, "the base run does not match its digests: see `sandpaper verify --run %s`", r.Name))
		}
		return baseRaw, err
	})
	if err != nil {
		return nil, nil, err
	}
	record := run.Study.Record(run.TablesDir())
	if changed := record.Changed(snapshot); !record.Empty() && snapshot.Before != nil &&
		slices.ContainsFunc(changed, func(name string) bool { return strings.HasPrefix(name, snapshot.Before.Dir()+"/") }) {
		notes = append(notes, finding(Note, snapshot.Before.Dir(), 0, "has changed since these tables listed their differences from it: `sandpaper build` lists them anew"))
	}
	analyzed, err = stage.Analyze(snapshot)
	return analyzed, notes, err
}
