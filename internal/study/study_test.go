package study_test

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"sandpaper/internal/cell"
	"sandpaper/internal/method"
	"sandpaper/internal/study"
)

const config = `format = 1
default_run = "first"
[paper]
title = "Café"
[rules]
cve.window_months = 24
surface = { best_max = 7, worst_min = 12, tight_ceiling = 100 }
disclosure = {early_days = 30, late_days = 7}
qualify = { fail_escapes = 3, fail_leaks = 10, fail_layers = 3 }
replay = { count = 2, max_minutes = 60 }
[rules.pin]
current_days = 90
grace_days = 0
frozen_days = 365
[[engine]]
name = "box"
title = "Box"
class = "container"
language = "C"
[[engine]]
name = "jar"
title = "Jar"
class = "microvm"
language = "Go"
[[subject]]
name = "acme"
engine = "jar"
pin_policy = "pinned"
[[subject]]
name = "cloud"
engine = "jar"
pin_policy = "opaque"
assume = "acme"
`

func read(text string) (*study.Config, error) {
	return study.ReadConfig(fstest.MapFS{study.ConfigFile: {Data: []byte(text)}})
}

func edited(from, to string) string { return strings.Replace(config, from, to, 1) }

func TestConfigAsPeopleSaveIt(t *testing.T) {
	want, err := read(config)
	if err != nil || want.Paper.Title != "Café" || want.Rules.Pin.FrozenDays != 365 || want.Engines[1].Class != method.MicroVM {
		t.Fatalf("got %+v, %v", want, err)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(config)
	for manner, text := range map[string]string{
		"mark and CRLF": "\ufeff" + strings.ReplaceAll(config, "\n", "\r\n"),
		"UTF-16":        wide,
		"case":          strings.NewReplacer("microvm", "MicroVM", "first", "First", `e = "jar"`, `e = " JAR "`, "pinned", "Pinned", "class", "Class").Replace(config),
	} {
		if got, err := read(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", manner, got, err)
		}
	}
}

var refusals = map[string]string{
	"": ": has no format version",
	edited("format = 1", "format = 3\nnew = 1"):                                     ":1: has format 3, but this sandpaper reads only up to 2",
	"default_run = [1]\nformat = 3\n":                                               ":2: has format 3",
	"format = 3\ndefault_run = [1]\n":                                               ":1: has format 3",
	edited(`"first"`, `"../first"`):                                                 `:2: "../first" is not a name`,
	edited(`"Café"`, "“Café”"):                                                      ":4: has curly quotes",
	edited(`title = "Café"`, "title =\u00a0'Café'"):                                 ":4: has a no-break",
	edited(`"Café"`, `"C:\dir"`):                                                    `:4: .*put text that holds \ in single quotes`,
	edited(`"Café"`, "2026"):                                                        ":4: paper.title must be text, in quotes",
	edited("best_max = 7", "best_max = 12"):                                         ":7: rules.surface.best_max must be below worst_min",
	edited("grace_days = 0\n", ""):                                                  ":11: rules.pin.grace_days is missing",
	edited("= 365", "=-1"):                                                          ":14: rules.pin.frozen_days is -1",
	edited("365", `"365"`):                                                          ":14: rules.pin.frozen_days must be a whole number",
	edited("frozen_days", "frozen_day"):                                             `:14: unknown key rules.pin.frozen_day; did you mean "frozen_days"?`,
	config + "driver = { command.layers.x = ['y'], knd = 'z' }\n":                   `:34: unknown key subject.driver.knd; did you mean "kind"?`,
	"'paper.title' = 'x'\n" + config:                                                ":1: unknown key paper·title",
	edited("365\n", "365\nFrozen_Days = 9\n"):                                       ":15: Frozen_Days is already set on line 14",
	edited(`"microvm"`, `"microvn"`):                                                `:23: "microvn" is not a known value`,
	edited("language = \"Go\"\n", ""):                                               `:20: engine "jar" has no language`,
	edited(`"cloud"`, `"Acme"`):                                                     `:30: subject "acme" is declared twice`,
	edited(`"cloud"`, `"all"`):                                                      `:30: "all" is reserved`,
	edited(`engine = "jar"`, `engine = 'jaar'`):                                     `:27: subject "acme" runs on "jaar", which no [[engine]] declares; did you mean "jar"?`,
	edited(`"opaque"`, `"secret"`):                                                  `:32: "secret" is not a known value`,
	edited(`assume = "acme"`, `assume = "cloud"`):                                   `:33: subject "cloud" assumes "cloud"`,
	config + "[[git.fuzzing]]\nsignal = 'target'\npaths = ['a']\n[[git.fuzzing]]\n": ":37: git.fuzzing number 2 needs paths",
	edited(`"cloud"`, `"jar"`) + "[subject.pin]\nrepository = 'o/r'\n":              `:34: the pin of subject "jar" needs both`,
	config + "[[subject.pin.locator]]\npaths = [\n'a',\n'../b']\n":                  `:37: "../b" is not a path in a repository`,
}

func TestRefusalsNameLineAndCause(t *testing.T) {
	for text, want := range refusals {
		start, end, _ := strings.Cut(want, ".*")
		if _, err := read(text); !strings.HasPrefix(fmt.Sprint(err), study.ConfigFile+start) || !strings.Contains(err.Error(), end) {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	const mostAllocated = 200 << 20 // in all, not at once
	numbered := func(format string, n int) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format, i)
		}
		return text.String()
	}
	for _, c := range []struct{ tail, want string }{
		{strings.Repeat("#", 256<<10), "larger than the limit of 256 KiB"},
		{"a = " + strings.Repeat("[", 9000) + strings.Repeat("]", 9000), ":34: nests deeper than the limit of 32"},
		{"a = " + strings.Repeat("{a=", 9000) + "1" + strings.Repeat("}", 9000), ":34: nests deeper than the limit of 32"},
		{"a = " + strings.Repeat("[", 200_000), ":34: arrays and inline tables are nested more than"},
		{"[" + strings.Repeat("a.", 100_000) + "a]", ":34: nests deeper than the limit of 32"},
		{"a = [" + strings.Repeat("1,", 100_000) + "]", ":34: has more than the limit of 10000 keys and values"},
		{numbered("k%d=1\n", 20_000), "has more than the limit of 10000 keys and values"},
		{numbered("k%d=1\n", 9000), ":34: unknown key subject.k0"},
		{"[" + strings.Repeat("a", 100_000) + "]\n" + numbered("k%d=1\n", 9000), ":34: unknown key aaa"},
		{"a = '" + strings.Repeat("a", 20_000) + "'", ":34: has text longer than the limit of 16 KiB"},
		{numbered("[[git.notice]]\npattern = '%d"+strings.Repeat(`\pL`, 500)+"'\n", 15), "has patterns that expand past the limit"},
		{numbered("[[git.fuzzing]]\npattern = '%d"+strings.Repeat("a{999}", 100)+"'\n", 300), "has patterns that expand past the limit"},
		{numbered("[[subject]]\nname='s%d'\nengine='none'\n", 3000), `:36: subject "s0" runs on "none"`},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := read(config + c.tail)
		runtime.ReadMemStats(&after)
		message, used := fmt.Sprint(err), after.TotalAlloc-before.TotalAlloc
		if !strings.Contains(message, c.want) || len(message) > 4000 || used > mostAllocated {
			t.Errorf("got %.200s (%d bytes) after allocating %d MiB\nwant %s", message, len(message), used>>20, c.want)
		}
	}
}

func TestRunReadsBack(t *testing.T) {
	c, _ := read(config)
	day, _ := cell.ParseDate("2026-05-21")
	run, err := c.NewRun("second", day, "first", []cell.Name{"cloud"})
	if err != nil || fmt.Sprint(run.SubjectNames(), run.EngineNames()) != "[acme cloud] [jar]" {
		t.Fatalf("got %+v, %v", run, err)
	}
	if first, last := run.Window(); fmt.Sprint(first, last) != "2024-05-20 2026-05-20" {
		t.Errorf("the window is %s to %s", first, last)
	}
	data, _ := run.Encode()
	run.BaseLine = 6
	for asOf, refusal := range map[string]string{
		"as_of = '2026-05-21'": "", "as_of = 2026-05-21": "", "as_of = '21 May 2026'": "",
		"as_of = '03/04/2026'": `run.toml:5: "03/04/2026" is ambiguous`, "as_of = 46163": `run.toml:5: "46163" looks like`, "": "run.toml: as_of is missing",
	} {
		text := strings.Replace(string(data), "as_of = '2026-05-21'", asOf, 1)
		got, err := study.ReadRun(fstest.MapFS{"run.toml": {Data: []byte(text)}}, "run.toml", "second")
		if refusal == "" && !reflect.DeepEqual(got, run) || !strings.HasPrefix(fmt.Sprint(err), refusal) {
			t.Errorf("%s: got %+v, %v", asOf, got, err)
		}
	}
}

func FuzzConfig(f *testing.F) {
	f.Add(config)
	for text := range refusals {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := read(text); err != nil && !strings.HasPrefix(err.Error(), study.ConfigFile+":") {
			t.Errorf("the error names no file: %v", err)
		}
	})
}
