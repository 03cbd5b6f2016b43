package figure

import "slices"

// scatter plots a count against a category. Each category is a band that grows
// until its labels fit, and counts that are not known stand apart from the axis.
type scatter struct {
	bands   []band
	highest int // the least that the axis must reach
	xTitle  string
	yTitle  string
	// backdrop draws behind the points of a band. It may be nil.
	backdrop func(b band, area box, a axis)
}

type band struct {
	name   string // the category, as its table spells it
	title  string
	remark string
	symbol symbol // before the title; may be nil
	points []point
	// reserve keeps a first line free for the backdrop's own words.
	reserve bool
}

type point struct {
	label  string
	count  amount
	symbol symbol
}

// add puts a point in the named band, or else in the last one.
func (c *scatter) add(name string, p point) {
	i := slices.IndexFunc(c.bands, func(b band) bool { return b.name == name })
	if i < 0 {
		i = len(c.bands) - 1
	}
	c.bands[i].points = append(c.bands[i].points, p)
	c.highest = max(c.highest, p.count.n)
}

// dropIfEmpty removes the named bands, unless they hold a point.
func (c *scatter) dropIfEmpty(names ...string) {
	c.bands = slices.DeleteFunc(c.bands, func(b band) bool { return len(b.points) == 0 && slices.Contains(names, b.name) })
}

func (s *sheet) scatter(c scatter) {
	const left, top, below, padding, asideWidth = 104.0, 15.0, 26.0, 6.0, 104.0
	area, aside := span{left, rightEdge}, span{}
	for _, b := range c.bands {
		if slices.ContainsFunc(b.points, func(p point) bool { return !p.count.known }) {
			aside = span{rightEdge - asideWidth, rightEdge}
			area.right = aside.left - 8
		}
	}
	a := countAxis(area.left+16, area.right-16, c.highest)

	tags, depths, total := c.place(a, area, aside, bodyType)
	room := pageHeight - top - below - float64(len(c.bands))*(2*padding+3)
	if float64(total)*11 > room {
		tags, depths, total = c.place(a, area, aside, smallType)
	}
	r := fitRows(total, room, 13)
	for spare := int(room / r.pitch); r.omitted > 0 && total > spare; total-- {
		depths[slices.Index(depths, slices.Max(depths))]--
	}

	s.text(margin, 6, c.yTitle, headType)
	y := top
	for i, b := range c.bands {
		frame := box{area.left, y, area.right, y + float64(depths[i])*r.pitch + 2*padding}
		s.shade(frame, wash)
		s.grid(a, frame.top, frame.bottom)
		if aside != (span{}) {
			s.stroke(box{aside.left, frame.top, aside.right, frame.bottom}.outline(), dashed(silver, 0.5))
		}
		if c.backdrop != nil {
			c.backdrop(b, frame, a)
		}
		s.bandTitle(b, frame.middle())
		s.bandTags(tags[i], frame, r, depths[i], b.reserve)
		y = frame.bottom + 3
	}
	s.axis(a, y, c.xTitle)
	if aside != (span{}) {
		s.text((aside.left+aside.right)/2, y+8, "count inconclusive", asideType.centred())
	}
}

// place gives each point a lane. It returns the tags and the depth in lanes of
// each band, and the sum of the depths.
func (c *scatter) place(a axis, area, aside span, style typeStyle) (tags [][]tag, depths []int, total int) {
	for _, b := range c.bands {
		var l lanes
		if b.reserve {
			l.place(area)
		}
		var placed []tag
		for _, p := range b.points {
			t, bounds := tag{aside.left + 9, query, p.label, style, 0}, aside
			if p.count.known {
				t.x, t.symbol, bounds = a.x(max(p.count.n, 0)), p.symbol, area
				t.label = style.shorten(t.label, 170)
			}
			t.place(&l, span{bounds.left + 3, bounds.right - 3})
			placed = append(placed, t)
		}
		depth := max(len(l), 2)
		tags, depths, total = append(tags, placed), append(depths, depth), total+depth
	}
	return tags, depths, total
}

func (s *sheet) bandTitle(b band, y float64) {
	x := margin
	if b.remark != "" {
		y -= 5
	}
	if b.symbol != nil {
		b.symbol(s, x+3.5, y, 3.2)
		x += 11
	}
	s.text(x, y, b.title, bodyType)
	s.text(x, y+10, b.remark, noteType)
}

// bandTags centres the lanes in their frame. Lanes past depth are left out.
func (s *sheet) bandTags(tags []tag, frame box, r rows, depth int, reserved bool) {
	used := 0
	for _, t := range tags {
		used = max(used, t.lane+1)
	}
	r.shown, r.omitted = used, 0
	if used > depth {
		r.shown, used = depth-1, depth
	}
	if reserved {
		used = depth
	}
	top := frame.middle() - float64(used)*r.pitch/2
	for _, t := range tags {
		if t.lane >= r.shown {
			r.omitted++
			continue
		}
		y, ground := r.middle(top, t.lane), wash
		if t.x > frame.right {
			ground = white
		}
		s.plate(t.labelX(), y, t.label, t.style, ground)
		t.symbol(s, t.x, y, r.radius())
	}
	s.omissions(r, frame.left+4, top)
}
