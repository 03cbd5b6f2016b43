package analyze_test

import (
	"bytes"
	"encoding/csv"
	"maps"
	"path"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"sandpaper/analyze"
	"sandpaper/dev/testkit"
	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
	"sandpaper/internal/method"
	"sandpaper/internal/result"
	"sandpaper/internal/store"
	"sandpaper/internal/study"
)

// byHand ends a row that a test adds.
const byHand = ",labelled,a test,2026-05-21,,"

// draft is a run whose raw files a test edits in memory.
type draft struct {
	t    *testing.T
	run  *study.Run
	raw  store.Files
	base *draft    // set by withBase
	from *original // nil if it is invented
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestMain(m *testing.M) {
	debug.SetGCPercent(400) // hundreds of analyses are made and dropped, and little is kept
	m.Run()
}

// original is a shipped run, which is read, decoded and analyzed once for all tests.
type original struct {
	draft
	tables  map[string]*evidence.Set // by file, each with that table alone
	results func() (*result.Set, error)
}

var originals = sync.OnceValue(func() map[string]*original {
	all, shipped := map[string]*original{}, must(store.Open(testkit.Root()))
	for _, name := range must(shipped.Runs()) {
		run := must(shipped.Run(string(name)))
		o := &original{draft: draft{run: run.Run, raw: must(run.RawFiles())}, tables: map[string]*evidence.Set{}}
		for file, data := range o.raw {
			o.tables[file] = must(run.Decode(store.Files{file: data}))
		}
		o.results = sync.OnceValues(func() (*result.Set, error) { return analyze.Analyze(must(o.input()), nil) })
		all[string(name)], o.from = o, o
	}
	return all
})

func shippedRuns() []string { return slices.Sorted(maps.Keys(originals())) }

// open starts from a shipped run.
func open(t *testing.T, name string) *draft {
	d := originals()[name].clone()
	d.t = t
	return d
}

// invent starts from nothing, with the product acme on the engine box, whose sources are whole.
func invent(t *testing.T) *draft {
	run := &study.Run{
		Name: "invented", AsOf: day("2026-05-21"), Rules: method.DefaultRules(), Sensitivity: method.DefaultSensitivity(), Checks: method.AllChecks(),
		Scope: study.Scope{
			Engines:  []study.EngineInfo{{Name: "box", Title: "Box", Class: method.MicroVM, Language: "Rust"}},
			Subjects: []study.SubjectInfo{{Name: "acme", Engine: "box", Product: true, PinPolicy: study.Pinned}},
		},
	}
	return (&draft{t: t, run: run, raw: store.Files{}}).collected("coverage.csv",
		"advisories,box,service,complete,unknown,2026-05-21", "releases,box,o/box,complete,unknown,2026-05-21", "pin,acme,o/acme,complete,unknown,2026-05-21")
}

func day(text string) cell.Date { return must(cell.ParseDate(text)) }

// ago returns the date so many days before the as-of date of an invented run.
func ago(days int) string { return day("2026-05-21").AddDays(-days).String() }

func (d *draft) withBase() *draft {
	d.base = open(d.t, string(d.run.Base))
	return d
}

func (d *draft) clone() *draft {
	run := *d.run
	run.Subjects = slices.Clone(run.Subjects)
	return &draft{d.t, &run, maps.Clone(d.raw), d.base, d.from}
}

// replace changes every occurrence, of which there must be one.
func (d *draft) replace(file, old, replacement string) *draft {
	d.t.Helper()
	if !bytes.Contains(d.raw[file], []byte(old)) {
		d.t.Fatalf("%s does not hold %q", file, old)
	}
	d.raw[file] = bytes.ReplaceAll(d.raw[file], []byte(old), []byte(replacement))
	return d
}

func (d *draft) add(file string, lines ...string) *draft {
	for _, t := range new(evidence.Set).Tables() {
		if t.File() == file && d.raw[file] == nil {
			d.raw[file] = cell.Format([][]string{t.Header()})
		}
	}
	d.raw[file] = append(slices.Clone(d.raw[file]), strings.Join(lines, "\n")+"\n"...)
	return d
}

// collected adds rows, given without their origin.
func (d *draft) collected(file string, lines ...string) *draft {
	for _, line := range lines {
		d.add(file, line+",collected,a test,2026-05-21,,")
	}
	return d
}

// rewrite edits a file as a person would who means it, and so puts its tallies right too.
func (d *draft) rewrite(file string, edit func(rows [][]string) [][]string) *draft {
	delete(d.raw, evidence.TalliesFile)
	return d.tamper(file, edit)
}

func (d *draft) tamper(file string, edit func(rows [][]string) [][]string) *draft {
	if rows := must(csv.NewReader(bytes.NewReader(d.raw[file])).ReadAll()); len(rows) > 0 {
		d.raw[file] = cell.Format(append(rows[:1:1], edit(rows[1:])...))
	}
	return d
}

// drop removes the rows that have a cell with this value.
func (d *draft) drop(file, value string) *draft { return d.rewrite(file, without(value)) }

func without(value string) func([][]string) [][]string {
	return func(rows [][]string) [][]string {
		return slices.DeleteFunc(rows, func(row []string) bool { return slices.Contains(row, value) })
	}
}

// tallied gives the run the tallies that a collector would leave.
func (d *draft) tallied() *draft {
	rows := must(d.input()).Rows
	rows.Retally(rows.Lengths(), d.run.AsOf)
	d.raw[evidence.TalliesFile] = must(cell.Encode(rows.Tallies))
	return d
}

func (d *draft) input() (analyze.Input, error) {
	in, o := analyze.Input{Run: d.run, Rows: &evidence.Set{}}, d.from
	for _, t := range in.Rows.Tables() {
		switch data, ok := d.raw[t.File()]; {
		case !ok:
		case o != nil && o.tables[t.File()] != nil && bytes.Equal(data, o.raw[t.File()]):
			in.Rows.Add(o.tables[t.File()])
		default:
			if err := t.Decode(path.Join("data", string(d.run.Name), "raw", t.File()), data); err != nil {
				return in, err
			}
		}
	}
	return in, nil
}

func (d *draft) equals(other *draft) bool {
	return d.base == other.base && reflect.DeepEqual(d.run, other.run) && maps.EqualFunc(d.raw, other.raw, bytes.Equal)
}

func (d *draft) analyze() (*result.Set, error) {
	if d.from != nil && d.equals(&d.from.draft) {
		return d.from.results()
	}
	in, err := d.input()
	if err != nil {
		return nil, err
	}
	if d.base == nil {
		return analyze.Analyze(in, nil)
	}
	return analyze.Analyze(in, new(must(d.base.input())))
}

// results also holds every fact to its declaration, so that each test tries that on other evidence.
func (d *draft) results() *result.Set {
	d.t.Helper()
	results, err := d.analyze()
	if err != nil {
		d.t.Fatal(err)
	}
	for _, fact := range results.Facts {
		declared, _ := method.Declared(fact.Key)
		switch word := fact.Value.Word(); {
		case word != "" && !declared.May(word), word == "" && declared.Kind != "" && fact.Value.Kind() != declared.Kind:
			d.t.Errorf("%s is the %s %q, which %s does not declare", fact.Key, fact.Value.Kind(), fact.Value, declared.Key)
		case !fact.Value.Known() && fact.Reason == "":
			d.t.Errorf("%s is inconclusive without a reason", fact.Key)
		}
	}
	return results
}

// want checks lines of the form "key value", "key value mark", or "key value -" for a value without marks.
func want(t *testing.T, results *result.Set, lines ...string) {
	t.Helper()
	for _, line := range lines {
		words := strings.Fields(line)
		fact, ok := results.Fact(words[0])
		switch {
		case !ok:
			t.Errorf("there is no fact %s", words[0])
		case fact.Value.String() != words[1], len(words) > 2 && !fact.Marks().Has(result.Mark(words[2])) && (words[2] != "-" || fact.Marks() != nil):
			t.Errorf("got %s %s %s (%s), want %s", fact.Key, fact.Value, fact.Marks(), fact.Reason, line)
		}
	}
}

// fact returns a fact that must exist.
func fact(t *testing.T, results *result.Set, key string) *result.Fact {
	t.Helper()
	f, ok := results.Fact(key)
	if !ok {
		t.Fatalf("there is no fact %s", key)
	}
	return f
}
