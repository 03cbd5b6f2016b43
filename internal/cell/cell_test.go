package cell_test

import (
	"encoding"
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"sandpaper/internal/cell"
)

type value interface {
	encoding.TextUnmarshaler
	fmt.Stringer
}

var kinds = map[string]func() value{
	"count":   func() value { return new(cell.Count) },
	"score":   func() value { return new(cell.Score) },
	"date":    func() value { return new(cell.Date) },
	"instant": func() value { return new(cell.Instant) },
	"flag":    func() value { return new(cell.Flag) },
	"name":    func() value { return new(cell.Name) },
	"hash":    func() value { return new(cell.Hash) },
	"list":    func() value { return new(cell.List) },
	"maybe":   func() value { return new(cell.Maybe[cell.Count]) },
}

var readable = []struct {
	kind, want string
	spellings  []string
}{
	{"count", "10", []string{"010", "+10", "10.0", "10,00", "1.0E+01"}},
	{"count", "8", []string{"08", "8E+00", "8.000E+00"}},
	{"count", "3500", []string{"3 500", "3\u00a0500", "3'500", "3.500E+03", "3,500E+03"}},
	{"count", "1234567", []string{"1,234,567", "1.234.567"}},
	{"score", "9.1", []string{"9,1", "9.10", "9.100", "9.1E+00"}},
	{"score", "10.0", []string{"10", "1.00E+01"}},
	{"date", "2026-05-21", []string{
		"2026-5-21", "2026/05/21", "20260521", "21/05/2026", "5/21/2026", "21.05.2026", "5/21/2026 0:00", "21 May 2026", "21-may-26",
		"May 21, 2026", "2026-05-21T23:30:00", "2026-05-21T23:30:00.123Z", "2026-05-20T23:30:00-02:00", "2026-05-21 00:00:00",
	}},
	{"date", "2026-04-04", []string{"04/04/2026"}},
	{"instant", "2026-05-03T10:20:00Z", []string{
		"2026-05-03 10:20", "2026-05-03T10:20:00+0000", "2026-05-03T15:50:00+05:30", "2026-05-03 12:20:00 +0200", "2026-05-03 10:20:00 UTC",
	}},
	{"flag", "yes", []string{"Yes", "TRUE"}},
	{"flag", "no", []string{"NO", "False"}},
	{"name", "box-2", []string{"Box-2"}},
	{"hash", "024f74a", []string{"024F74A"}},
	{"hash", "1234e56", nil},
	{"list", "read write", []string{"read, write", "read;write", " read\u00a0\twrite"}},
	{"maybe", "unknown", []string{"Unknown"}},
	{"maybe", "0", []string{"0.0"}},
}

func TestSpellingsOfOneValue(t *testing.T) {
	for _, c := range readable {
		for _, text := range append(c.spellings, c.want) {
			v := kinds[c.kind]()
			if err := v.UnmarshalText([]byte(text)); err != nil || v.String() != c.want {
				t.Errorf("%s %q = %s, %v; want %s", c.kind, text, v, err, c.want)
			}
		}
	}
}

var unreadable = []struct {
	kind, cause string
	texts       []string
}{
	{"count", "not a whole number", []string{"", "3.9", "0x10", "1_000", "NaN", "#DIV/0!", "about 5", "1.5E+00", "99999999999999999999"}},
	{"count", "ambiguous", []string{"1,234", "1.234", "1.000"}},
	{"count", "rounded", []string{"3.5E+03", "1.23457E+11"}},
	{"count", "negative", []string{"-1", "−1"}},
	{"maybe", `or "unknown"`, []string{"", "n/a"}},
	{"score", "not a CVSS score", []string{"", "10.1", "9.15", "-1", "91", "1E+01"}},
	{"score", "turned into a date", []string{"09. Jan", "9-Jan", "09.01.2026"}},
	{"date", "write 2026-04-03 or 2026-03-04", []string{"03/04/2026", "3.4.2026"}},
	{"date", "two digits", []string{"21/05/26", "26-05-21"}},
	{"date", "day number", []string{"46163"}},
	{"date", "not a date", []string{"", "2026-02-30", "31/31/2026", "1899-12-30", "0001-01-01T00:00:00Z", "2026-05"}},
	{"instant", "not a time", []string{"2026-05-03", "2026-05-03 10:20:00 EST"}},
	{"flag", "yes or no", []string{"", "1", "maybe"}},
	{"name", "not a name", []string{"", "..", "a/b", `a\b`, "-a", "a b", strings.Repeat("a", 65)}},
	{"hash", "turned into a number", []string{"1.234E+59", "1,23E+39", "123456", "1234567.00"}},
	{"hash", "not a commit hash", []string{"", "abc", "v1.2.3"}},
}

func TestRefusalsNameTheCause(t *testing.T) {
	for _, c := range unreadable {
		for _, text := range c.texts {
			if err := kinds[c.kind]().UnmarshalText([]byte(text)); err == nil || !strings.Contains(err.Error(), c.cause) {
				t.Errorf("%s %q: got %v, want an error with %q", c.kind, text, err, c.cause)
			}
		}
	}
}

func TestCheckVersion(t *testing.T) {
	for cause, texts := range map[string][]string{
		"":              {"", "0", "30.1", "1.1.12", "20.10.12", "v1.0.0-rc93", "20240325.0", "2024.01.15", "1234e56", "Docker-CE 29.x", "release/1.2"},
		"into a date":   {"01.01.2012", "01.02.08", "1/2/2008", "30. Jan", "30-Jan", "Jan-30"},
		"into a number": {"30,1", "20,240,325.0", "2.02E+07"},
	} {
		for _, text := range texts {
			if err := cell.CheckVersion(text); (err == nil) != (cause == "") || !strings.Contains(fmt.Sprint(err), cause) {
				t.Errorf("%q: got %v, want %q", text, err, cause)
			}
		}
	}
}

func TestAddMonthsStaysInTheMonth(t *testing.T) {
	for _, c := range []struct {
		from   string
		months int
		want   string
	}{{"2026-05-20", -24, "2024-05-20"}, {"2024-02-29", -24, "2022-02-28"}, {"2024-01-31", 1, "2024-02-29"}, {"2026-03-31", -1, "2026-02-28"}} {
		if from, _ := cell.ParseDate(c.from); from.AddMonths(c.months).String() != c.want {
			t.Errorf("%s %+d months = %s, want %s", c.from, c.months, from.AddMonths(c.months), c.want)
		}
	}
}

func TestADateIsReadRightOrRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		day := cell.Date{}.AddDays(rapid.IntRange(0, 35_000).Draw(t, "day"))
		layout := rapid.SampledFrom([]string{time.DateOnly, "02/01/2006", "1/2/2006", "02.01.2006", "01/02/06", "06-01-02", "2-Jan-06", "20060102"}).Draw(t, "layout")
		if got, err := cell.ParseDate(day.Time().Format(layout)); err == nil && got != day {
			t.Fatalf("%s was read as %s", day, got)
		}
	})
}

// FuzzCells checks that whatever a cell reads as, it writes and reads as again.
func FuzzCells(f *testing.F) {
	for _, c := range readable {
		for _, text := range c.spellings {
			f.Add(text)
		}
	}
	for _, c := range unreadable {
		for _, text := range c.texts {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		_ = cell.CheckVersion(text)
		for kind, fresh := range kinds {
			first, second := fresh(), fresh()
			if first.UnmarshalText([]byte(text)) != nil {
				continue
			}
			if err := second.UnmarshalText([]byte(first.String())); err != nil || second.String() != first.String() {
				t.Errorf("%s %q is written as %q, which reads as %q, %v", kind, text, first, second, err)
			}
		}
	})
}
