// Package doc is the finished paper as a tree: facts filled in, everything
// numbered, and no markup left in any string. Every edition renders this tree.
package doc

import (
	"fmt"
	"strings"

	"gonum.org/v1/plot/vg"

	"sandpaper/internal/cell"
)

// Paper is one run's manuscript, ready to be set.
type Paper struct {
	Title    string
	Subtitle string
	Authors  []Author
	Run      string
	Date     cell.Date // the run's as-of date; editions never read the clock
	Notice   []Block   // the credit on the first page
	Abstract []Block
	Body     []Block // sections, the bibliography, then appendices

	Footnotes []Footnote // in the order of their first marks

	Files []string  // those of paper/ that it was made from, relative to the study's root
	Uses  []Use     // in reading order
	Typed []Literal // results that no fact stands behind
}

// Contents returns the headings down to a level.
func (p *Paper) Contents(level int) (headings []Heading) {
	for _, block := range p.Body {
		if h, ok := block.(Heading); ok && h.Level <= level {
			headings = append(headings, h)
		}
	}
	return headings
}

// Author is one name on the title page.
type Author struct {
	Name        string
	Affiliation string
}

// String returns the name, and the affiliation in brackets if there is one.
func (a Author) String() string {
	if a.Affiliation == "" {
		return a.Name
	}
	return a.Name + " (" + a.Affiliation + ")"
}

// Position is a place in a source file, relative to the study's root.
type Position struct {
	File string
	Line int
}

// Style is a set of text styles.
type Style uint8

// The styles that a span can combine.
const (
	Bold Style = 1 << iota
	Italic
	Code
	Raised    // with a Target, it is the mark of a footnote
	LineBreak // of a space, at which the line ends
)

// Span is a stretch of literal text in one style.
type Span struct {
	Text   string
	Style  Style
	URL    string // links out of the paper
	Target string // links to the ID of a heading, table, figure, footnote or reference
	Fact   string // the key of the fact that Text prints
}

// Text is a run of spans.
type Text []Span

// String returns the text without styles, links or the marks of footnotes.
func (t Text) String() string {
	if len(t) == 1 && t[0].Style&Raised == 0 { // as most cells are
		return t[0].Text
	}
	var b strings.Builder
	for _, span := range t {
		if span.Style&Raised == 0 {
			b.WriteString(span.Text)
		}
	}
	return b.String()
}

// Merged joins the neighbours that differ only in the fact that they print, and drops what is empty.
func (t Text) Merged() Text {
	spans := make(Text, 0, len(t))
	for _, span := range t {
		switch last := len(spans) - 1; {
		case span.Text == "":
		case last >= 0 && spans[last].Style == span.Style && spans[last].URL == span.URL && spans[last].Target == span.Target:
			spans[last].Text += span.Text
		default:
			spans = append(spans, span)
		}
	}
	return spans
}

var whiteSpace = strings.NewReplacer("\n", " ", "\r", " ", "\t", " ")

// OneLine puts a space for each tab and each end of a line.
func OneLine(s string) string { return whiteSpace.Replace(strings.ReplaceAll(s, "\r\n", " ")) }

// PercentEncode leaves only visible ASCII in an address, and none of the characters in unsafe.
func PercentEncode(url, unsafe string) string {
	var b strings.Builder
	for _, c := range []byte(url) {
		if c <= ' ' || c > '~' || strings.IndexByte(unsafe, c) >= 0 {
			fmt.Fprintf(&b, "%%%02X", c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}

// Block is a Heading, Paragraph, List, Quotation, Listing, Table, Figure or Bibliography.
type Block interface{ block() }

// Heading opens a section.
type Heading struct {
	Level  int    // 1 to 3
	Number string // "4.2", "A", or empty
	ID     string
	Text   Text
}

// String returns the number and the words of the heading.
func (h Heading) String() string { return strings.TrimSpace(h.Number + " " + h.Text.String()) }

// Paragraph is running text.
type Paragraph struct {
	Text Text
	From Position
}

// List is a bulleted or numbered list.
type List struct {
	Ordered bool
	Items   [][]Block
}

// Quotation is set off from the text around it.
type Quotation struct {
	Blocks []Block
}

// Footnote is set at the foot of the page that first marks it.
type Footnote struct {
	Number     int
	ID         string
	Paragraphs []Text
}

// Listing is preformatted text.
type Listing struct {
	Text string
}

// Table is a table of results, or one that the author typed. One with too many
// columns for a page is given as several in a row, which share their Number.
type Table struct {
	Number  int    // 0 if it has no caption, and so stays where it stands
	Name    string // as the manuscript calls it
	ID      string
	Caption Text
	Columns []Column
	Rows    [][]Text
	Note    Text   // set below the table: what its marks mean, and the evidence it rests on
	Source  string // the CSV behind it, relative to the study's root
}

// ShortName is how the line below a table or a figure names a file behind it.
func ShortName(source string) string {
	if _, name, isTable := strings.Cut(source, "/tables/"); isTable {
		return name
	}
	return source
}

// Column heads one column of a table.
type Column struct {
	Heading string
	Numeric bool // aligned on the right
	Centred bool
}

// Figure is a numbered drawing, or an author's picture.
type Figure struct {
	Number  int
	ID      string
	Caption Text
	Drawing Drawing
	Note    Text     // set below the caption: the evidence that it rests on
	Sources []string // the CSVs behind it, relative to the study's root
}

// Drawing is a vector picture that can be drawn on any canvas, or else a bitmap.
type Drawing struct {
	Name          string // the SVG is figures/<run>/<Name>.svg
	Width, Height vg.Length
	Tables        []string        // the result tables that it shows
	Draw          func(vg.Canvas) // with lines, cubic curves and text, in opaque colours and unshifted dashes
	Bitmap        *Bitmap         // in place of Draw
}

// The formats of a Bitmap, as package image names them.
const (
	PNG  = "png"
	JPEG = "jpeg"
)

// Bitmap is upright and opaque, with eight bits to a colour.
type Bitmap struct {
	File          string // that it was read from, relative to the study's root
	Format        string
	Data          []byte
	Width, Height int // in pixels
}

// Bibliography lists the cited works.
type Bibliography struct {
	Entries []Reference
}

// Reference is one cited work.
type Reference struct {
	Number int
	ID     string
	Text   Text
}

func (Heading) block()      {}
func (Paragraph) block()    {}
func (List) block()         {}
func (Quotation) block()    {}
func (Listing) block()      {}
func (Table) block()        {}
func (Figure) block()       {}
func (Bibliography) block() {}
