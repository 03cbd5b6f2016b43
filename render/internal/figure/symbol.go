package figure

import (
	"image/color"

	"gonum.org/v1/plot/vg"

	"sandpaper/internal/method"
)

// symbol draws a mark of radius r about a point. Marks are paths, so they need no font.
type symbol func(s *sheet, x, y, r float64)

type shape func(x, y, r float64) vg.Path

func triangleUp(x, y, r float64) vg.Path {
	return polygon(at(x, y-r), at(x+r*1.1, y+r*0.9), at(x-r*1.1, y+r*0.9))
}

func triangleDown(x, y, r float64) vg.Path { return triangleUp(x, y, -r) }

func diamond(x, y, r float64) vg.Path {
	r *= 1.1
	return polygon(at(x, y-r), at(x+r, y), at(x, y+r), at(x-r, y))
}

func square(x, y, r float64) vg.Path {
	r *= 0.8
	return box{x - r, y - r, x + r, y + r}.outline()
}

func dash(x, y, r float64) vg.Path { return box{x - r, y - 0.6, x + r, y + 0.6}.outline() }

func upright(x, y, r float64) vg.Path { return box{x - 0.8, y - r*1.4, x + 0.8, y + r*1.4}.outline() }

func tick(x, y, r float64) vg.Path { return box{x - 0.35, y - r, x + 0.35, y + r}.outline() }

func bar(x, y, r float64) vg.Path { return box{x - 1.8*r, y - r, x + 1.8*r, y + r}.outline() }

func speck(x, y, _ float64) vg.Path { return square(x, y, 1.1) }

func circle(x, y, r float64) vg.Path {
	r *= 0.9
	k := r * 0.5523 // the handle that makes a cubic curve a quarter circle
	var p vg.Path
	p.Move(at(x+r, y))
	p.CubeTo(at(x+r, y+k), at(x+k, y+r), at(x, y+r))
	p.CubeTo(at(x-k, y+r), at(x-r, y+k), at(x-r, y))
	p.CubeTo(at(x-r, y-k), at(x-k, y-r), at(x, y-r))
	p.CubeTo(at(x+k, y-r), at(x+r, y-k), at(x+r, y))
	p.Close()
	return p
}

func filled(outline shape, paint color.NRGBA) symbol {
	return func(s *sheet, x, y, r float64) { s.fill(outline(x, y, r), paint) }
}

func hollow(outline shape, paint color.NRGBA) symbol {
	return func(s *sheet, x, y, r float64) {
		p := outline(x, y, r-0.3)
		s.fill(p, white)
		s.stroke(p, solid(paint, 0.9))
	}
}

func cross(paint color.NRGBA) symbol {
	return func(s *sheet, x, y, r float64) {
		r *= 0.75
		s.line(x-r, y-r, x+r, y+r, solid(paint, 1.2))
		s.line(x-r, y+r, x+r, y-r, solid(paint, 1.2))
	}
}

// query marks what is inconclusive, in every figure.
func query(s *sheet, x, y, _ float64) { s.text(x, y, "?", smallType.bold().in(slate).centred()) }

func hatched(s *sheet, x, y, r float64) {
	s.hatch(box{x - 1.8*r, y - r, x + 1.8*r, y + r})
	s.stroke(bar(x, y, r), hairline)
}

func endless(s *sheet, x, y, r float64) { s.arrow(x-2.2*r, y, x+2*r, y, dashed(rust, 0.9)) }

// key is one entry of a legend.
type key struct {
	symbol symbol
	label  string
}

// legend sets keys in a line at y, and in further lines as needed. It returns
// the middle of the last line.
func (s *sheet) legend(left, y float64, keys ...key) float64 {
	const symbolRoom, gap = 17, 11
	x := left
	for _, k := range keys {
		width := symbolRoom + noteType.width(k.label)
		if x > left && x+width > rightEdge {
			x, y = left, y+leading+2
		}
		k.symbol(s, x+7, y, 3.2)
		s.text(x+symbolRoom, y, k.label, noteType)
		x += width + gap
	}
	return y
}

// standing is how a place in an ordering, or a verdict, is shown.
type standing struct {
	symbol symbol
	ground color.NRGBA
	word   typeStyle
}

var (
	high     = standing{filled(triangleUp, blue), paleBlue, smallType}
	between  = standing{hollow(diamond, slate), wash, smallType}
	low      = standing{filled(triangleDown, rust), paleRust, smallType}
	unseen   = standing{filled(dash, slate), white, asideType}
	doubtful = standing{query, white, asideType}
)

func standingOf(word string) standing {
	switch method.Word(word) {
	case method.Best, method.Current:
		return high
	case method.Middle, method.Moderate:
		return between
	case method.Worst, method.Frozen:
		return low
	case method.Unmeasured, method.Opaque:
		return unseen
	default:
		return doubtful
	}
}

// verdict sets a word after its symbol, from x rightwards.
func (s *sheet) verdict(x, y, room float64, word, sign string) {
	st := standingOf(word)
	st.symbol(s, x+3.5, y, 3)
	s.text(x+10.5, y, st.word.shorten(word+sign, room-10.5), st.word)
}
