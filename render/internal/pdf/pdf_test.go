package pdf_test

import (
	"bytes"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"sandpaper/dev/papertest"
	"sandpaper/internal/fault"
	"sandpaper/render/doc"
	"sandpaper/render/internal/pdf"
)

func render(t testing.TB, p *doc.Paper) []byte {
	t.Helper()
	out, err := pdf.Render(p)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestLongPaper(t *testing.T) {
	out := render(t, papertest.NewWriter(1).Long(12))
	papertest.CheckMargins(t, out, 0.1)
	papertest.CheckFonts(t, out)
	if images := papertest.Poppler(t, out, "pdfimages", "-list", "FILE"); strings.Count(images, "\n") != 2 {
		t.Errorf("the figures are not all vectors:\n%s", images)
	}
	if text := papertest.Text(t, out); !strings.Contains(text, "lag ≈ ∞ ✗") || !strings.Contains(text, "Data: sample.csv") {
		t.Error("a figure's label, or the name of its CSV, cannot be found")
	}
}

func TestLinksLeadToTheirTargets(t *testing.T) {
	out := render(t, papertest.NewWriter(2).Long(3))
	xml := papertest.Poppler(t, out, "pdftohtml", "-xml", "-stdout", "-i", "FILE")
	text := papertest.Poppler(t, out, "pdftotext", "-raw", "FILE", "-")
	pageText := func(number string) string {
		page, _ := strconv.Atoi(number)
		return strings.ReplaceAll(strings.Split(text, "\f")[page-1], " ", "")
	}
	links := regexp.MustCompile(`#(\d+)">\s*(Table \d+)`).FindAllStringSubmatch(xml, -1)
	bookmarks := regexp.MustCompile(`<item page="(\d+)">([^<]+)`).FindAllStringSubmatch(xml, -1)
	if len(links) < 5 || len(bookmarks) != 12 {
		t.Fatalf("found %d links to tables and %d bookmarks", len(links), len(bookmarks))
	}
	for _, link := range links {
		if !strings.Contains(pageText(link[1]), strings.ReplaceAll(link[2], " ", "")+":") {
			t.Errorf("%s is not on page %s", link[2], link[1])
		}
	}
	for i, bookmark := range bookmarks {
		if !strings.Contains(pageText(bookmark[1]), strings.ReplaceAll(bookmark[2], " ", "")) {
			t.Errorf("%s is not on page %s", bookmark[2], bookmark[1])
		}
		if entry := bookmark[2] + " " + bookmark[1] + "\n"; i > 0 && !strings.Contains(entry, "Subsection") && !strings.Contains(text, entry) {
			t.Errorf("the contents lack %q", entry)
		}
	}
	if !strings.Contains(papertest.Poppler(t, out, "pdfinfo", "-url", "FILE"), "https://example.org/a_b?c=1&d=%20#e") {
		t.Error("the reference's URL is not a link")
	}
}

func TestTextIsSearchableInEveryStyle(t *testing.T) {
	p := papertest.Paper()
	const styles = 8
	for _, text := range papertest.Awkward {
		for style := range doc.Style(styles) {
			p.Body = append(p.Body, doc.Paragraph{Text: doc.Text{{Text: text, Style: style}}})
		}
	}
	got := papertest.Text(t, render(t, p))
	for _, text := range papertest.Awkward {
		if n := strings.Count(got, text); n != styles {
			t.Errorf("%q is found %d times, want %d", text, n, styles)
		}
	}
}

// Extracted text proves nothing about the glyphs, which are cut from the fonts separately.
func TestSymbolsAreDrawn(t *testing.T) {
	pictures := map[string]rune{}
	for _, r := range " ▲◆▼✗−≥é" {
		out, err := pdf.Drawings(time.Unix(0, 0), label(string(r)))
		if err != nil {
			t.Fatal(err)
		}
		picture := papertest.Poppler(t, out, "pdftoppm", "-gray", "FILE")
		if other, seen := pictures[picture]; seen {
			t.Errorf("%q looks just like %q", r, other)
		}
		pictures[picture] = r
	}
}

func label(text string) doc.Drawing {
	return doc.Drawing{Name: "label", Width: 30, Height: 30, Draw: func(c vg.Canvas) {
		c.FillString(font.Face{Font: font.Font{Variant: "Sans", Size: 12}}, vg.Point{X: 9, Y: 9}, text)
	}}
}

func TestRowsTallerThanAPage(t *testing.T) {
	papertest.CheckTallTable(t, render(t, papertest.Paper(papertest.TallTable())))
}

func TestUndrawableCharactersAreLocated(t *testing.T) {
	note := papertest.Plain("— ≥ ✗ ◆ 🔴")
	for where, block := range map[string]doc.Block{
		"paper/a.md:7":           doc.Paragraph{Text: note, From: doc.Position{File: "paper/a.md", Line: 7}},
		"Table 3 (t.csv), row 1": doc.Table{Number: 3, Source: "t.csv", Columns: []doc.Column{{}}, Rows: [][]doc.Text{{note}}},
		"the figure label":       doc.Figure{Drawing: label(note.String())},
	} {
		_, err := pdf.Render(papertest.Paper(block))
		if _, bad := errors.AsType[*fault.Input](err); !bad || !strings.HasPrefix(err.Error(), where+": ") || !strings.Contains(err.Error(), "U+1F534") {
			t.Errorf("got %v, want an error that names U+1F534 and %s", err, where)
		}
	}
}

func TestBrokenPapersAreRefused(t *testing.T) {
	notANumber := func(c vg.Canvas) { c.Translate(vg.Point{X: vg.Length(math.NaN())}) }
	for want, block := range map[string]doc.Block{
		"not in the paper": doc.Paragraph{Text: doc.Text{{Text: "there", Target: "nowhere"}}},
		"NaN":              doc.Figure{Drawing: doc.Drawing{Width: 9, Height: 9, Draw: notANumber}},
		"an arc":           doc.Figure{Drawing: doc.Drawing{Width: 9, Height: 9, Draw: func(c vg.Canvas) { c.Fill(vg.Path{{Type: vg.ArcComp}}) }}},
		"is empty":         doc.Figure{},
	} {
		if _, err := pdf.Render(papertest.Paper(block)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestSameBytesEveryTime(t *testing.T) {
	w := papertest.NewWriter(3)
	p := papertest.Paper(w.Figure(90), w.Figure(90), w.Figure(90), w.Figure(90), w.Table(3, 2))
	defer func(zone *time.Location) { time.Local = zone }(time.Local)
	want := render(t, p)
	for i := range 30 {
		time.Local = time.FixedZone("", (i-15)*3000)
		if !bytes.Equal(render(t, p), want) {
			t.Fatalf("build %d differs", i)
		}
	}
}

// A machine that fuses multiply and add computes coordinates that differ in the last bit.
func TestLastBitsDoNotShow(t *testing.T) {
	shifted := func(x float64) []byte {
		out, _ := pdf.Drawings(time.Unix(0, 0), doc.Drawing{Width: 9, Height: 9, Draw: func(c vg.Canvas) { c.Translate(vg.Point{X: vg.Length(x)}) }})
		return out
	}
	const onAHalf = 2.0625
	if below := shifted(math.Nextafter(onAHalf, 0)); len(below) == 0 || !bytes.Equal(below, shifted(math.Nextafter(onAHalf, 9))) {
		t.Error("the last bit of a coordinate changes the PDF")
	}
}

func BenchmarkRender(b *testing.B) {
	for name, sections := range map[string]int{"usual": 12, "tenfold": 120} {
		p := papertest.NewWriter(1).Long(sections)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				render(b, p)
			}
		})
	}
}
