package pdf

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"strconv"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"sandpaper/render/internal/fonts"
	"sandpaper/render/internal/typeset"
)

// picture draws a figure as vectors, clipped to its box, whose lower left corner is (x, y).
func (f *file) picture(x, y typeset.Length, p typeset.Picture) {
	if p.Drawing.Draw == nil || p.Width <= 0 || p.Height <= 0 {
		f.fail(fmt.Errorf("the figure %s is empty", p.Drawing.Name))
		return
	}
	c := &canvas{file: f, name: p.Drawing.Name}
	c.Push()
	f.op("re W n", x, y, p.Width, p.Height)
	scale := float64(p.Width) / float64(length(p.Drawing.Width.Points()))
	c.transform(scale, 0, 0, scale, x, y)
	f.raw("0 J 0 j\n") // butt caps and mitred joins, as in SVG
	vg.Initialize(c)
	p.Drawing.Draw(c)
	for len(c.saved) > 0 {
		c.Pop()
	}
}

// canvas is a vg.Canvas on the current page. It draws lines and cubic curves, in opaque colours.
type canvas struct {
	file      *file
	name      string
	lineWidth vg.Length
	saved     []vg.Length // line widths
}

func (c *canvas) length(l vg.Length) typeset.Length {
	const farthest = 1e6 // points; also false for NaN
	if !(math.Abs(l.Points()) < farthest) {
		c.file.fail(fmt.Errorf("the figure %s has a coordinate of %v", c.name, l.Points()))
		return 0
	}
	return length(l.Points())
}

func (c *canvas) op(operator string, points ...vg.Point) {
	for _, p := range points {
		c.file.number(c.length(p.X))
		c.file.number(c.length(p.Y))
	}
	c.file.op(operator)
}

func (c *canvas) SetLineWidth(width vg.Length) {
	c.lineWidth = width
	c.file.op("w", c.length(max(width, 0)))
}

func (c *canvas) SetLineDash(pattern []vg.Length, _ vg.Length) {
	c.file.raw("[")
	for _, dash := range pattern {
		c.file.number(c.length(dash))
	}
	c.file.raw("]")
	c.file.op("d", 0)
}

func (c *canvas) SetColor(ink color.Color) {
	rgb := color.NRGBAModel.Convert(ink).(color.NRGBA)
	part := func(v uint8) typeset.Length { return (typeset.Length(v)*1000 + math.MaxUint8/2) / math.MaxUint8 }
	c.file.op("rg", part(rgb.R), part(rgb.G), part(rgb.B))
	c.file.op("RG", part(rgb.R), part(rgb.G), part(rgb.B))
}

func (c *canvas) transform(xx, xy, yx, yy float64, x, y typeset.Length) {
	for _, factor := range [...]float64{xx, xy, yx, yy} {
		millionths := c.length(vg.Length(factor * 1000))
		c.file.raw(strconv.FormatFloat(float64(millionths)/1e6, 'f', -1, 64) + " ")
	}
	c.file.op("cm", x, y)
}

func (c *canvas) Rotate(radians float64) {
	sin, cos := math.Sincos(radians)
	c.transform(cos, sin, -sin, cos, 0, 0)
}

func (c *canvas) Translate(p vg.Point) { c.transform(1, 0, 0, 1, c.length(p.X), c.length(p.Y)) }

func (c *canvas) Scale(x, y float64) { c.transform(x, 0, 0, y, 0, 0) }

func (c *canvas) Push() {
	c.saved = append(c.saved, c.lineWidth)
	c.file.op("q")
}

func (c *canvas) Pop() {
	if len(c.saved) == 0 {
		c.file.fail(fmt.Errorf("the figure %s restores a state that it did not save", c.name))
		return
	}
	c.lineWidth, c.saved = c.saved[len(c.saved)-1], c.saved[:len(c.saved)-1]
	c.file.op("Q")
	c.file.font = typeset.Look{}
}

func (c *canvas) Stroke(path vg.Path) {
	if c.lineWidth > 0 {
		c.paint(path, "S")
	}
}

func (c *canvas) Fill(path vg.Path) { c.paint(path, "f") }

func (c *canvas) paint(path vg.Path, operator string) {
	if len(path) == 0 {
		return
	}
	for _, part := range path {
		switch {
		case part.Type == vg.MoveComp:
			c.op("m", part.Pos)
		case part.Type == vg.LineComp:
			c.op("l", part.Pos)
		case part.Type == vg.CurveComp && len(part.Control) == 2:
			c.op("c", part.Control[0], part.Control[1], part.Pos)
		case part.Type == vg.CloseComp:
			c.op("h")
		default:
			c.file.fail(fmt.Errorf("the figure %s holds an arc or a quadratic curve: draw it with cubic curves", c.name))
		}
	}
	c.op(operator)
}

func (c *canvas) FillString(face font.Face, at vg.Point, text string) {
	if r, missing := fonts.Missing(text); missing {
		c.file.fail(typeset.Undrawable("the figure "+c.name, r))
		return
	}
	family := fonts.Serif
	if face.Font.Variant == "Sans" {
		family = fonts.Sans
	}
	look := typeset.Look{
		Face: family.Face(face.Font.Weight >= xfont.WeightSemiBold, face.Font.Style != xfont.StyleNormal),
		Size: c.length(face.Font.Size),
	}
	if look.Size <= 0 {
		return
	}
	x, y := c.length(at.X), c.length(at.Y)
	for _, run := range look.Runs(text) {
		c.file.text(x, y, run)
		x += run.Width
	}
}

func (c *canvas) DrawImage(vg.Rectangle, image.Image) {
	c.file.fail(fmt.Errorf("the figure %s holds a bitmap; figures must be vectors", c.name))
}
