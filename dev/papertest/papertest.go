// Package papertest makes up papers for the tests of the paged editions, and
// reads PDFs back with poppler.
package papertest

import (
	"fmt"
	"image/color"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/font/liberation"
	"gonum.org/v1/plot/vg"

	"sandpaper/internal/cell"
	"sandpaper/render/doc"
)

// Plain returns text without styles.
func Plain(text string) doc.Text { return doc.Text{{Text: text}} }

// Paper returns a paper with the given body.
func Paper(body ...doc.Block) *doc.Paper {
	return &doc.Paper{
		Title:    "A Paper Made Up for Tests",
		Subtitle: "With Nothing to Say",
		Authors:  []doc.Author{{Name: "Test Author", Affiliation: "Example Institute"}},
		Run:      "sample",
		Date:     cell.DateOf(time.Date(2026, time.May, 21, 0, 0, 0, 0, time.UTC)),
		Notice:   []doc.Block{doc.Paragraph{Text: Plain("This notice credits nobody.")}},
		Abstract: []doc.Block{doc.Paragraph{Text: Plain("The abstract is short.")}},
		Body:     body,
	}
}

var vocabulary = strings.Fields(`the a of in is and that no each with from for not by it sandbox kernel isolation
	evidence measurement vulnerability configuration inconclusive engine release upstream operator boundary
	reachable namespace virtualization host guest product advisory disclosure default hardening user-space`)

// Writer makes up text, tables and figures from a seed.
type Writer struct {
	*rand.Rand
	tables, figures int
}

// NewWriter returns a writer that always writes the same for one seed.
func NewWriter(seed uint64) *Writer { return &Writer{Rand: rand.New(rand.NewPCG(seed, 0))} }

// Words returns n words, a few of them styled.
func (w *Writer) Words(n int) doc.Text {
	var text doc.Text
	for i := range n {
		span := doc.Span{Text: vocabulary[w.IntN(len(vocabulary))]}
		switch w.IntN(60) {
		case 0:
			span.Style = doc.Bold
		case 1:
			span.Style = doc.Italic
		case 2:
			span = doc.Span{Text: "/proc/sys/kernel/unprivileged_userns_clone", Style: doc.Code}
		}
		if i > 0 {
			text = append(text, doc.Span{Text: " "})
		}
		text = append(text, span)
	}
	return text
}

// Table returns a table with a column of names, then numbers, then a column of prose.
func (w *Writer) Table(rows, numbers int) doc.Table {
	w.tables++
	t := doc.Table{
		Number: w.tables, ID: fmt.Sprint("table-", w.tables), Caption: w.Words(4 + w.IntN(25)),
		Columns: []doc.Column{{Heading: "Subject"}}, Note: Plain("▲ best, ◆ middle, ▼ worst."), Source: "data/sample/tables/sample.csv",
	}
	for c := range numbers {
		t.Columns = append(t.Columns, doc.Column{Heading: fmt.Sprint("Reading ", c+1), Numeric: true})
	}
	t.Columns = append(t.Columns, doc.Column{Heading: "Remark"})
	wordiest := 1 + w.IntN(16)
	for r := range rows {
		row := []doc.Text{Plain(fmt.Sprint("row", r+1))}
		for range numbers {
			row = append(row, Plain(fmt.Sprint(w.IntN(500))))
		}
		t.Rows = append(t.Rows, append(row, w.Words(1+w.IntN(wordiest))))
	}
	return t
}

// Figure returns a figure that uses every kind of path, a turned label and a fallback glyph.
func (w *Writer) Figure(height vg.Length) doc.Figure {
	w.figures++
	name := fmt.Sprint("figure-", w.figures)
	face := font.NewCache(liberation.Collection()).Lookup(font.Font{Typeface: "Liberation", Variant: "Sans"}, 9)
	draw := func(c vg.Canvas) {
		c.SetColor(color.NRGBA{R: 40, G: 90, B: 160, A: 255})
		c.Fill(vg.Rectangle{Min: vg.Point{X: 200, Y: height / 3}, Max: vg.Point{X: 268, Y: height * 2 / 3}}.Path())
		var curve vg.Path
		curve.Move(vg.Point{X: 30, Y: 1})
		curve.Line(vg.Point{X: 234, Y: height / 2})
		curve.CubeTo(vg.Point{X: 300}, vg.Point{X: 400}, vg.Point{X: 467, Y: height - 1})
		c.SetColor(color.Black)
		c.SetLineDash([]vg.Length{3, 2}, 0)
		c.Stroke(curve)
		c.Push()
		c.Rotate(math.Pi / 2)
		c.FillString(face, vg.Point{X: 4, Y: -12}, "upright")
		c.Pop()
		c.FillString(face, vg.Point{X: 60, Y: 6}, "lag ≈ ∞ ✗")
	}
	return doc.Figure{
		Number: w.figures, ID: name, Caption: w.Words(4 + w.IntN(40)), Sources: []string{"data/sample/tables/sample.csv"},
		Drawing: doc.Drawing{Name: name, Width: 468, Height: height, Draw: draw},
	}
}

// Long returns a paper with every kind of block. Twelve sections are about the size of the study.
func (w *Writer) Long(sections int) *doc.Paper {
	p := Paper()
	p.Abstract = []doc.Block{doc.Paragraph{Text: w.Words(200)}}
	add := func(blocks ...doc.Block) { p.Body = append(p.Body, blocks...) }
	paragraph := func(most int) doc.Block { return doc.Paragraph{Text: w.Words(most/4 + w.IntN(most*3/4))} }
	for s := 1; s <= sections; s++ {
		add(doc.Heading{Level: 1, Number: fmt.Sprint(s), ID: fmt.Sprint("section-", s), Text: Plain("Section heading")}, paragraph(160))
		if s%6 != 0 {
			add(w.Figure(vg.Length(100 + w.IntN(350))))
		}
		for sub := 1; sub <= 2; sub++ {
			table := w.Table(2+w.IntN(4)*w.IntN(10), w.IntN(7))
			mention := doc.Text{{Text: " See "}, {Text: fmt.Sprint("Table\u00a0", table.Number), Target: table.ID}, {Text: " "}, {Text: "[1]", Target: "work"}, {Text: "."}}
			add(doc.Heading{Level: 2, Number: fmt.Sprint(s, ".", sub), ID: fmt.Sprint("section-", s, "-", sub), Text: Plain("Subsection heading")},
				doc.Paragraph{Text: append(w.Words(100), mention...)}, table, paragraph(200))
		}
		add(doc.List{Ordered: s%2 == 0, Items: [][]doc.Block{{paragraph(40)}, {paragraph(40)}}})
	}
	add(doc.Listing{Text: "make paper    # the whole study\n\n\tmake verify\n"},
		doc.Heading{Level: 1, ID: "references", Text: Plain("References")},
		doc.Bibliography{Entries: []doc.Reference{{Number: 1, ID: "work", Text: append(w.Words(30),
			doc.Span{Text: " "}, doc.Span{Text: "https://example.org/a_b?c=1&d=%20#e", URL: "https://example.org/a_b?c=1&d=%20#e"})}}},
		doc.Heading{Level: 1, Number: "A", ID: "appendix", Text: Plain("Appendix heading")}, w.Table(70, 24))
	return p
}

// Awkward is the text that typesetters most often get wrong.
var Awkward = []string{
	`_ % & # $ \ { } ~ ^`, `\input{x} a--b <<c>> ,,d "e" 'f' ` + "`g` !` ?` | office", "[first]", "*star", "^^41 (a)) ((b)",
	"José Müller-Dvořák, Łukasz Erdős, Nguyễn, Жуков", "▲ ◆ ▼ ✗ − ≥ — ≈ → ∞ × § …",
}

// LongURL is wider than any column.
const LongURL = "https://example.org/a/very/long/path/to/something_or_other/0123456789abcdef0123456789abcdef01234567?query=a%20b&more=~c#part"

// TallTable has 80 rows of three columns. Row 40 has two cells of 400 numbered
// words, each taller than a page, and LongURL.
func TallTable() doc.Table {
	t := doc.Table{Number: 1, ID: "tall", Caption: Plain("Tall."), Columns: []doc.Column{{Heading: "Name"}, {Heading: "Left"}, {Heading: "Right"}}}
	for r := 1; r <= 80; r++ {
		row := []doc.Text{Plain(fmt.Sprint("name", r)), Plain(fmt.Sprint("left", r)), Plain(fmt.Sprint("right", r))}
		if r == 40 {
			for i := range 400 {
				row[1] = append(row[1], doc.Span{Text: fmt.Sprint(" alphabetical", i)})
				row[2] = append(row[2], doc.Span{Text: fmt.Sprint(" numerical", i)})
			}
			row[2] = append(row[2], doc.Span{Text: " "}, doc.Span{Text: LongURL, URL: LongURL})
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}
