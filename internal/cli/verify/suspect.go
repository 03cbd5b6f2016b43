package verify

import (
	"crypto/sha256"
	"fmt"
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sandpaper/collect"
	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
	"sandpaper/internal/store"
	"sandpaper/internal/study"
)

const byteOrderMark = "\ufeff"

type digest = [sha256.Size]byte

// A suspect is run.toml or a raw file, whose bytes do not have the recorded digest.
type suspect struct {
	run      *store.Run
	name     string // from the study's root
	data     []byte
	recorded digest
	table    *evidence.Table // nil unless it is a known raw table
}

func newSuspect(run *store.Run, name string, data []byte, recorded digest) *suspect {
	s := &suspect{run: run, name: name, data: data, recorded: recorded}
	for _, t := range new(evidence.Set).Tables() {
		if name == path.Join(run.RawDir(), t.File()) {
			s.table = t
		}
	}
	return s
}

// examine says what happened to the file. If it was only saved again, it also returns the recorded bytes.
func (s *suspect) examine() (original []byte, findings []Finding) {
	original, ok := s.original()
	if !ok {
		return nil, []Finding{s.onlyDigest()}
	}
	var remark string
	if store.IsOwn(s.name) {
		findings = s.compareOwn(original)
	} else if s.table == nil {
		if !slices.Equal(s.canonical(original), s.canonical(s.data)) {
			findings = compareText(s.name, original, s.data, "was recorded")
		}
	} else {
		findings, remark = s.compareRows(original)
	}
	if findings != nil {
		return nil, findings
	}
	return original, []Finding{finding(Resaved, s.name, 0, "was only saved again: its content is as recorded%s", remark)}
}

func (s *suspect) compareRows(original []byte) (findings []Finding, remark string) {
	want, err := s.grid(original)
	if err != nil {
		return []Finding{s.onlyDigest()}, ""
	}
	got, err := s.grid(s.data)
	if err != nil {
		return []Finding{unreadable(s.name, err)}, ""
	}
	findings, reordered := comparison{file: s.name, authority: "was recorded"}.rows(want, got)
	if reordered {
		remark = ", in another order"
	}
	if whole, err := cell.ReadGrid(s.name, s.data, want.Header); err == nil {
		if extra := whole.Extra(want.Header); extra != nil {
			remark += ", beside columns that are not read: " + strings.Join(extra, ", ")
		}
	}
	return findings, remark
}

func (s *suspect) compareOwn(original []byte) []Finding {
	want, err := evidence.ReadOwn(s.name, original, s.run.AsOf)
	if err != nil {
		return []Finding{s.onlyDigest()}
	}
	got, err := evidence.ReadOwn(s.name, s.data, s.run.AsOf)
	if err != nil {
		return []Finding{unreadable(s.name, err)}
	}
	if slices.Equal(want.Headings, got.Headings) {
		// The paper sets the rows in the author's order, so that is content too.
		if findings, reordered := (comparison{file: s.name, authority: "was recorded"}).rows(want.Grid(), got.Grid()); !reordered {
			return findings
		}
	}
	return compareText(s.name, original, s.data, "was recorded")
}

// original looks for the recorded bytes: in the file's own content, in git, and in the other runs.
func (s *suspect) original() ([]byte, bool) {
	const mostCommits = 200 // that are looked through
	own := slices.Values([][]byte{s.data, s.canonical(s.data)})
	committed := collect.CommittedVersions(filepath.Join(s.run.Study.Dir, filepath.FromSlash(s.name)), mostCommits)
	for _, copies := range []iter.Seq[[]byte]{own, committed, s.copiesInOtherRuns} {
		for data := range copies {
			// The digest may have been recorded in a checkout with other line ends.
			text, _ := cell.Text(s.name, data)
			crlf := strings.ReplaceAll(text, "\n", "\r\n")
			for _, form := range []string{string(data), text, crlf, byteOrderMark + text, byteOrderMark + crlf} {
				if sha256.Sum256([]byte(form)) == s.recorded {
					return []byte(form), true
				}
			}
		}
	}
	return nil, false
}

// onlyDigest reports a change of which nothing more is known.
func (s *suspect) onlyDigest() Finding {
	want, got := fmt.Sprintf("%x", s.recorded), fmt.Sprintf("%x", sha256.Sum256(s.data))
	f := finding(Changed, s.name, 0, "was changed: its SHA-256 is %.12s…, but %.12s… is recorded; only the digest is recorded, and no copy that has it was found, so the earlier cells cannot be named", got, want)
	f.Expected, f.Found = want, got
	return f
}

// canonical returns data as the program would write it, or as it is if it cannot be read.
func (s *suspect) canonical(data []byte) []byte {
	var (
		encoded []byte
		err     error
	)
	if s.name == s.run.File() {
		var info *study.Run
		if info, err = study.ReadRun(store.Files{s.name: data}.FS(), s.name, s.run.Name); err == nil {
			encoded, err = info.Encode()
		}
	} else if store.IsOwn(s.name) {
		var own *evidence.OwnTable
		if own, err = evidence.ReadOwn(s.name, data, s.run.AsOf); err == nil {
			rows := [][]string{own.Headings}
			for _, row := range own.Rows {
				rows = append(rows, row.Cells)
			}
			encoded = cell.Format(rows)
		}
	} else if s.table != nil {
		if err = s.table.Decode(s.name, data); err == nil {
			encoded, err = s.table.Encode()
		}
	}
	if err != nil || encoded == nil {
		return data
	}
	return encoded
}

// grid returns the rows of data in canonical columns and spelling, on the lines where they stand.
func (s *suspect) grid(data []byte) (*cell.Grid, error) {
	header := s.table.Header()
	written, err := cell.ReadGrid(s.name, data, header)
	if err != nil {
		return nil, err
	}
	grid, err := cell.ReadGrid(s.name, s.canonical(data), header)
	if err != nil {
		return nil, err
	}
	for i := range grid.Records {
		grid.Records[i].Line = written.Records[i].Line
	}
	return project(grid, header), nil
}

// copiesInOtherRuns yields the file of the same name in each other run,
// as this run would have inherited it or handed it down.
func (s *suspect) copiesInOtherRuns(yield func([]byte) bool) {
	runs, _ := s.run.Study.Runs() // without them, less can be said
	for _, other := range runs {
		name := path.Join(path.Dir(s.run.Dir()), string(other), strings.TrimPrefix(s.name, s.run.Dir()))
		data, err := cell.ReadBytes(s.run.Study.FS, name)
		if other == s.run.Name || err != nil {
			continue
		}
		if !yield(s.asOwn(data, string(other))) {
			return
		}
	}
}

// asOwn rewrites another run's marks of inheritance as they would stand in this run.
func (s *suspect) asOwn(data []byte, other string) []byte {
	if s.table == nil {
		return data
	}
	grid, err := s.grid(data)
	if err != nil {
		return data
	}
	mark := slices.Index(grid.Header, "inherited_from")
	records := [][]string{grid.Header}
	for _, record := range grid.Records {
		switch record.Cells[mark] {
		case "":
			record.Cells[mark] = other
		case string(s.run.Name):
			record.Cells[mark] = ""
		}
		records = append(records, record.Cells)
	}
	return cell.Format(records)
}
