package figure

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"sandpaper/render/doc"
)

// SVG returns the drawing as one element that can be a file or stand inside
// HTML. It has a white ground and no style sheet, and draws its own glyphs, so
// that it looks the same everywhere. Gonum's vgsvg is not used because it can
// only embed whole fonts, and gives a picture no title.
func SVG(d doc.Drawing) ([]byte, error) {
	if d.Draw == nil || d.Width <= 0 || d.Height <= 0 {
		return nil, fmt.Errorf("figure %q has nothing to draw", d.Name)
	}
	title := d.Name
	if f, ok := lookup(d.Name); ok {
		title = f.title
	}
	const border = 6 // of white, which keeps labels off a dark page
	width, height := number(d.Width+2*border), number(d.Height+2*border)
	c := &svgCanvas{glyphs: outlines{prefix: d.Name + "-", known: map[glyph]outline{}}, svgState: svgState{
		pen:    1,
		paint:  color.NRGBA{A: 0xff},
		matrix: matrix{a: 1, d: -1, e: border, f: d.Height.Points() + border},
	}}
	fmt.Fprintf(&c.out, `<svg xmlns="http://www.w3.org/2000/svg" role="img" width="%spt" height="%spt" viewBox="0 0 %[1]s %[2]s">`+"\n", width, height)
	fmt.Fprintf(&c.out, "<title>%s</title>\n<rect width=\"%s\" height=\"%s\" fill=\"#fff\"/>\n", escape(title), width, height)
	d.Draw(c)
	if c.err != nil {
		return nil, fmt.Errorf("figure %q: %w", d.Name, c.err)
	}
	fmt.Fprintf(&c.out, "<defs>\n%s</defs>\n</svg>\n", &c.glyphs.defs)
	return c.out.Bytes(), nil
}

// matrix takes (x, y) to (ax + cy + e, bx + dy + f).
type matrix struct{ a, b, c, d, e, f float64 }

// after returns the map that applies n and then m.
func (m matrix) after(n matrix) matrix {
	return matrix{
		m.a*n.a + m.c*n.b, m.b*n.a + m.d*n.b,
		m.a*n.c + m.c*n.d, m.b*n.c + m.d*n.d,
		m.a*n.e + m.c*n.f + m.e, m.b*n.e + m.d*n.f + m.f,
	}
}

func (m matrix) apply(p vg.Point) (x, y string) {
	moved := m.after(matrix{e: p.X.Points(), f: p.Y.Points()})
	return number(moved.e), number(moved.f)
}

type svgState struct {
	matrix matrix
	paint  color.NRGBA
	pen    vg.Length
	dashes []vg.Length
}

// svgCanvas is a vg.Canvas that writes every point in page coordinates.
type svgCanvas struct {
	svgState
	saved  []svgState
	glyphs outlines
	out    bytes.Buffer
	err    error
}

func (c *svgCanvas) SetLineWidth(w vg.Length) { c.pen = w }

func (c *svgCanvas) SetLineDash(dashes []vg.Length, _ vg.Length) { c.dashes = dashes }

func (c *svgCanvas) SetColor(paint color.Color) {
	c.paint, _ = color.NRGBAModel.Convert(paint).(color.NRGBA)
}

func (c *svgCanvas) Rotate(angle float64) {
	sin, cos := math.Sincos(angle)
	c.matrix = c.matrix.after(matrix{a: cos, b: sin, c: -sin, d: cos})
}

func (c *svgCanvas) Translate(p vg.Point) {
	c.matrix = c.matrix.after(matrix{a: 1, d: 1, e: p.X.Points(), f: p.Y.Points()})
}

func (c *svgCanvas) Scale(x, y float64) { c.matrix = c.matrix.after(matrix{a: x, d: y}) }

func (c *svgCanvas) Push() { c.saved = append(c.saved, c.svgState) }

func (c *svgCanvas) Pop() {
	last := len(c.saved) - 1
	if last < 0 {
		c.err = errors.New("it restores a state that it never saved")
		return
	}
	c.svgState, c.saved = c.saved[last], c.saved[:last]
}

func (c *svgCanvas) Fill(p vg.Path) {
	fmt.Fprintf(&c.out, "<path d=\"%s\"%s/>\n", c.pathData(p), c.colour("fill"))
}

func (c *svgCanvas) Stroke(p vg.Path) {
	if c.pen <= 0 {
		return
	}
	scale := vg.Length(math.Hypot(c.matrix.a, c.matrix.b))
	fmt.Fprintf(&c.out, `<path d="%s" fill="none"%s stroke-width="%s"`, c.pathData(p), c.colour("stroke"), number(c.pen*scale))
	if len(c.dashes) > 0 {
		lengths := make([]string, len(c.dashes))
		for i, length := range c.dashes {
			lengths[i] = number(length * scale)
		}
		fmt.Fprintf(&c.out, ` stroke-dasharray="%s"`, strings.Join(lengths, " "))
	}
	c.out.WriteString("/>\n")
}

// FillString draws the glyphs, and lays the text unseen over them, for those who search or copy it.
func (c *svgCanvas) FillString(face font.Face, origin vg.Point, text string) {
	x, y := c.matrix.apply(origin)
	scale := face.Font.Size.Points() / float64(face.Face.UnitsPerEm())
	m := c.matrix.after(matrix{a: scale, d: -scale}) // glyphs have their y downwards
	fine := func(v float64) string { return strconv.FormatFloat(snap(v*1e5)/1e5, 'g', 5, 64) }
	fmt.Fprintf(&c.out, `<g transform="matrix(%s %s %s %s %s %s)"%s>`, fine(m.a), fine(m.b), fine(m.c), fine(m.d), x, y, c.colour("fill"))
	width := 0
	for _, char := range text {
		o, err := c.glyphs.of(face.Face, char)
		if c.err = cmp.Or(c.err, err); o.use != "" {
			c.out.WriteString(o.use)
			c.out.Write(append(strconv.AppendInt(c.out.AvailableBuffer(), int64(width), 10), `"/>`...))
		}
		width += o.advance
	}
	c.out.WriteString("</g>\n")
	m = c.matrix.after(matrix{a: 1, d: -1})
	fmt.Fprintf(&c.out, `<text transform="matrix(%s %s %s %s %s %s)" font-size="%s" textLength="%s" fill="none" pointer-events="all">%s</text>`+"\n",
		number(m.a), number(m.b), number(m.c), number(m.d), x, y, number(face.Font.Size), number(float64(width)*scale), escape(text))
}

func (c *svgCanvas) DrawImage(vg.Rectangle, image.Image) {
	c.err = errors.New("it holds a bitmap, but figures are vectors")
}

func (c *svgCanvas) colour(attribute string) string {
	return fmt.Sprintf(` %s="#%02x%02x%02x"`, attribute, c.paint.R, c.paint.G, c.paint.B)
}

func (c *svgCanvas) pathData(p vg.Path) string {
	var d strings.Builder
	var lastX, lastY string
	for _, part := range p {
		x, y := c.matrix.apply(part.Pos)
		switch {
		case part.Type == vg.MoveComp:
			d.WriteString("M" + x + " " + y)
		case part.Type == vg.LineComp && y == lastY:
			d.WriteString("H" + x)
		case part.Type == vg.LineComp && x == lastX:
			d.WriteString("V" + y)
		case part.Type == vg.LineComp:
			d.WriteString("L" + x + " " + y)
		case part.Type == vg.CurveComp && len(part.Control) == 2:
			x1, y1 := c.matrix.apply(part.Control[0])
			x2, y2 := c.matrix.apply(part.Control[1])
			d.WriteString("C" + strings.Join([]string{x1, y1, x2, y2, x, y}, " "))
		case part.Type == vg.CloseComp:
			d.WriteString("Z")
			x, y = "", ""
		default:
			c.err = errors.New("it holds an arc or a quadratic curve: draw it with cubic curves")
		}
		lastX, lastY = x, y
	}
	return d.String()
}

func number[N ~float64](n N) string { return strconv.FormatFloat(snap(float64(n)), 'f', -1, 64) }

func escape(text string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(text)) // a Builder never fails
	return b.String()
}
