// Package pdf writes the typeset paper, and single figures, as PDF. It is the
// only package that imports gofpdf, which is no longer maintained.
package pdf

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/jung-kurt/gofpdf"

	"sandpaper/render/doc"
	"sandpaper/render/internal/typeset"
)

// Render returns the paper as a PDF. The same paper always gives the same bytes.
func Render(p *doc.Paper) ([]byte, error) {
	pages, err := typeset.Pages(p)
	if err != nil {
		return nil, err
	}
	f := newFile(p.Date.Time())
	f.describe(p)
	links := f.destinations(pages)
	for _, page := range pages {
		f.addPage(typeset.PageWidth, typeset.PageHeight)
		page.Walk(func(placed typeset.Placed) { f.draw(placed, links) })
	}
	return f.bytes()
}

// Drawings returns a PDF with each drawing on a page of its own size.
func Drawings(date time.Time, drawings ...doc.Drawing) ([]byte, error) {
	f := newFile(date)
	for _, d := range drawings {
		picture := typeset.Picture{Drawing: d, Width: length(d.Width.Points()), Height: length(d.Height.Points())}
		f.addPage(picture.Width, picture.Height)
		f.picture(0, 0, picture)
	}
	return f.bytes()
}

func (f *file) describe(p *doc.Paper) {
	names := make([]string, len(p.Authors))
	for i, author := range p.Authors {
		names[i] = author.Name
	}
	f.pdf.SetTitle(p.Title, true)
	if p.Subtitle != "" {
		f.pdf.SetSubject(p.Subtitle, true)
	}
	if len(names) > 0 {
		f.pdf.SetAuthor(strings.Join(names, ", "), true)
	}
}

// destinations makes a link for every anchor, so that a page can point ahead.
func (f *file) destinations(pages []*typeset.Box) map[string]int {
	links := map[string]int{}
	for i, page := range pages {
		page.Walk(func(p typeset.Placed) {
			if anchor, ok := p.Mark.(typeset.Anchor); ok && anchor.ID != "" {
				links[anchor.ID] = f.pdf.AddLink()
				f.pdf.SetLink(links[anchor.ID], points(p.Y-headroom), i+1)
			}
		})
	}
	return links
}

// headroom is shown above the place that a link leads to.
const headroom = 8 * typeset.Point

const (
	black    = "0 g\n"
	linkBlue = "0.05 0.2 0.5 rg\n"
)

func (f *file) draw(p typeset.Placed, links map[string]int) {
	switch mark := p.Mark.(type) {
	case typeset.Run:
		if mark.URL == "" && mark.Target == "" {
			f.text(p.X, f.height-p.Y, mark)
			return
		}
		f.raw(linkBlue)
		f.text(p.X, f.height-p.Y, mark)
		f.raw(black)
		f.link(p.X, p.Y, mark, links)
	case typeset.Rule:
		f.op("re f", p.X, f.height-p.Y-mark.Height, mark.Width, mark.Height)
	case typeset.Picture:
		if mark.Drawing.Bitmap != nil {
			f.bitmap(p.X, p.Y, mark)
		} else {
			f.picture(p.X, f.height-p.Y-mark.Height, mark)
		}
	case typeset.Anchor:
		if mark.Title != "" {
			f.bookmark(mark, p.Y-headroom)
		}
	}
}

func (f *file) link(x, baseline typeset.Length, run typeset.Run, links map[string]int) {
	left, top, width, height := points(x), points(baseline-run.Size*4/5), points(run.Width), points(run.Size)
	if run.URL != "" {
		f.then(func() { f.pdf.LinkString(left, top, width, height, doc.PercentEncode(run.URL, "")) })
	} else if link, ok := links[run.Target]; ok {
		f.then(func() { f.pdf.Link(left, top, width, height, link) })
	} else {
		f.fail(fmt.Errorf("%q links to %q, which is not in the paper", run.Text, run.Target))
	}
}

func (f *file) bookmark(anchor typeset.Anchor, y typeset.Length) {
	// gofpdf corrupts an outline that skips a level, and takes the title's
	// encoding from the current font.
	f.outline = min(anchor.Level, f.outline+1)
	f.use(defaultLook)
	level := f.outline - 1
	f.then(func() { f.pdf.Bookmark(anchor.Title, level, points(y)) })
}

// points gives gofpdf a multiple of a quarter point. Its sums of those are
// exact, so they print alike whether or not the machine fuses multiply and add.
func points(l typeset.Length) float64 { return float64(l*4/typeset.Point) / 4 }

// length rounds in two steps. The first swallows the last-bit differences
// between machines, which would otherwise tip a value that lies on a half.
func length(points float64) typeset.Length {
	return typeset.Length(math.Round(math.Round(points*1e7) / 1e4))
}

func size(width, height typeset.Length) gofpdf.SizeType {
	return gofpdf.SizeType{Wd: float64(width) / float64(typeset.Point), Ht: float64(height) / float64(typeset.Point)}
}
