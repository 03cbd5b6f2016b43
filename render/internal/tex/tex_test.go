package tex_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sandpaper/dev/papertest"
	"sandpaper/render/doc"
	"sandpaper/render/internal/pdf"
	"sandpaper/render/internal/tex"
)

func compile(t *testing.T, p *doc.Paper) []byte {
	t.Helper()
	files, err := tex.Render(p)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for name, data := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return papertest.Compile(t, dir)
}

func TestTextComesOutAsTyped(t *testing.T) {
	t.Parallel()
	p := papertest.Paper()
	p.Authors = nil
	table := doc.Table{Number: 1, ID: "odd_id %", Caption: papertest.Plain("Marks."), Columns: []doc.Column{{Heading: "[Text]"}}}
	for _, text := range papertest.Awkward {
		p.Authors = append(p.Authors, doc.Author{Name: text})
		p.Body = append(p.Body,
			doc.Heading{Level: 3, Text: papertest.Plain(text)},
			doc.List{Items: [][]doc.Block{{doc.Paragraph{Text: doc.Text{{Text: text, Style: doc.Bold | doc.Italic}}}}}},
			doc.Paragraph{Text: doc.Text{{Text: text, Style: doc.Code, URL: "https://example.org/" + text}}},
			doc.Listing{Text: text})
		table.Rows = append(table.Rows, []doc.Text{papertest.Plain(text)})
	}
	p.Body = append(p.Body, table)
	out := compile(t, p)
	papertest.CheckFonts(t, out)
	got := papertest.Text(t, out)
	for _, text := range papertest.Awkward {
		if n := strings.Count(got, text); n != 6 {
			t.Errorf("%q comes out %d times, want 6, in:\n%s", text, n, got)
		}
	}
}

func TestHeadingsKeepTheirLinks(t *testing.T) {
	t.Parallel()
	const address = "https://example.org/a_%20b?c&d#"
	out := compile(t, papertest.Paper(
		doc.Heading{Level: 1, Number: "1", ID: "first", Text: doc.Text{{Text: "A] "}, {Text: "link", URL: address + "numbered"}}},
		doc.Paragraph{Text: papertest.Plain("Text.")},
		doc.Heading{Level: 2, ID: "second", Text: doc.Text{{Text: "Link", URL: address + "starred"}, {Text: " after 1", Target: "first"}}},
		doc.Paragraph{Text: papertest.Plain("Text.")}))
	links := papertest.Poppler(t, out, "pdfinfo", "-url", "FILE")
	if strings.Count(links, address+"numbered") != 1 || strings.Count(links, address+"starred") != 1 {
		t.Errorf("the links are:\n%s", links)
	}
}

func TestRowsTallerThanAPage(t *testing.T) {
	t.Parallel()
	papertest.CheckTallTable(t, compile(t, papertest.Paper(papertest.TallTable())))
}

func TestNumberedAsThePDF(t *testing.T) {
	t.Parallel()
	p := papertest.NewWriter(1).Long(4)
	ours, err := pdf.Render(p)
	if err != nil {
		t.Fatal(err)
	}
	theirs := compile(t, p)
	papertest.CheckMargins(t, theirs, 1)
	labels := func(pdf []byte) []string {
		label := regexp.MustCompile(`(Table|Figure) \d+: \w+|Table \d+ \[1\]|[\dA.]+ \w+ heading`)
		return slices.Compact(slices.Sorted(slices.Values(label.FindAllString(papertest.Text(t, pdf), -1))))
	}
	if got, want := labels(theirs), labels(ours); len(want) < 25 || !slices.Equal(got, want) {
		t.Errorf("LaTeX gives\n%q\nand the PDF\n%q", got, want)
	}
}

func TestPartsOfATableShareItsNumber(t *testing.T) {
	t.Parallel()
	p := papertest.Paper()
	var want []string
	for i, part := range []struct{ number, rows int }{{1, 1}, {1, 1}, {1, 90}, {2, 90}, {2, 1}, {3, 1}} {
		name := "Part" + string(rune('A'+i))
		p.Body = append(p.Body, doc.Table{
			Number: part.number, ID: name, Caption: papertest.Plain(name), Columns: []doc.Column{{Heading: "Text"}},
			Rows: slices.Repeat([][]doc.Text{{papertest.Plain("cell")}}, part.rows),
		})
		want = append(want, fmt.Sprintf("Table %d: %s", part.number, name))
	}
	if got := regexp.MustCompile(`Table \d+: \w+`).FindAllString(papertest.Text(t, compile(t, p)), -1); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
