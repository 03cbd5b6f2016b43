package figure

import (
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"

	"sandpaper/internal/cell"
	"sandpaper/internal/method"
)

var (
	releaseMark  = filled(tick, slate)
	escapeMark   = filled(triangleDown, rust)
	otherCVEMark = hollow(circle, rust)
	pinMark      = filled(square, blue)
)

const (
	timelineTop   = 14.0
	timelineBelow = 44.0
	laneHeight    = 11.0
)

// calendar places days on the sheet.
type calendar struct {
	axis
	shown, window period
}

func (c calendar) at(day cell.Date) float64 { return c.x(day.Sub(c.shown.first)) }

func drawTimeline(s *sheet, in *input) {
	engines := histories(in)
	asOf, haveAsOf := in.fact("run.as_of").Value.Date()
	start, haveStart := in.fact("run.window_start").Value.Date()
	end, haveEnd := in.fact("run.window_end").Value.Date()
	if !slices.ContainsFunc(engines, (*history).eventful) || !haveAsOf || !haveStart || !haveEnd {
		s.nothing("This run has no dated releases, CVEs or pin changes to show.")
		return
	}
	// A little of the time before the window shows where it begins.
	shown := period{start.AddDays(-asOf.Sub(start) / 16), asOf}
	c := calendar{dayAxis(92, rightEdge-5, shown.first, shown.last), shown, period{start, end}}

	// Try the fullest form first: CVEs named on several lines, then only marked.
	var body *sheet
	for _, cveLanes := range []int{8, 3, 0} {
		body = &sheet{height: timelineTop}
		for _, h := range engines {
			body.engineLanes(c, h, cveLanes)
		}
		if body.height <= pageHeight-timelineBelow {
			break
		}
	}
	keys := []key{{releaseMark, "release"}, {escapeMark, "escape CVE"}, {otherCVEMark, "other CVE"}, {pinMark, "pin changed"}}
	if body.height > pageHeight-timelineBelow {
		body = &sheet{}
		body.engineLines(c, engines)
		keys = append(keys, key{query, "releases or CVEs only partly known"})
	}

	bottom := body.height + 1
	window := box{c.at(start), timelineTop - 2, c.at(end), bottom}
	s.shade(window, wash)
	s.grid(c.axis, window.top, bottom)
	s.arrow(window.centre(), 5, window.left, 5, solid(slate, 0.6))
	s.arrow(window.centre(), 5, window.right, 5, solid(slate, 0.6))
	s.plate(window.centre(), 5, "CVE window, "+start.String()+" to "+end.String(), noteType.centred(), white)
	s.strokes, s.err = append(s.strokes, body.strokes...), body.err
	s.axis(c.axis, bottom, "")
	s.legend(c.left-7, bottom+23, keys...)
}

// engineLanes adds an engine below what the sheet holds: a lane of releases,
// up to cveLanes of named CVEs, and a lane for each subject's pin.
func (s *sheet) engineLanes(c calendar, h *history, cveLanes int) {
	top := s.height
	s.shade(box{margin, top - 2, rightEdge, top + 11}, white)
	s.rule(top-2, ruleLine)
	summary := h.summary(c.window)
	s.text(margin, top+5, titleType.shorten(h.title, rightEdge-noteType.width(summary)-12), titleType)
	s.text(rightEdge, top+5, summary, noteType.flushRight())

	y := top + 18.5
	s.text(margin, y, "Releases", noteType)
	if h.releaseCount.known {
		s.line(c.left, y, c.right, y, hairline)
	} else {
		s.line(c.left, y, c.right, y, dashed(silver, 0.5))
	}
	for _, e := range c.shown.within(h.releases) {
		releaseMark(s, c.at(e.day), y, 3.5)
	}

	y += laneHeight
	s.text(margin, y, "CVEs", noteType)
	cves := c.shown.within(h.cves)
	if earlier := sort.Search(len(h.cves), func(i int) bool { return !h.cves[i].day.Before(c.shown.first) }); earlier > 0 {
		s.text(margin+22, y, "("+strconv.Itoa(earlier)+" earlier)", asideType)
	}
	tags, depth := c.namedCVEs(cves)
	if depth > cveLanes {
		tags, depth = c.clusteredCVEs(cves), 1
	}
	for _, t := range tags {
		laneY := y + float64(t.lane)*leading
		s.text(t.labelX(), laneY, t.label, t.style)
		t.symbol(s, t.x, laneY, 3)
	}
	y += float64(max(depth-1, 0)) * leading

	for _, p := range h.pins {
		y = s.pinLane(c, p, y+laneHeight)
	}
	s.reach(y + laneHeight - 1)
}

func isEscape(e event) bool { return strings.EqualFold(e.detail, string(method.Escape)) }

func cveMark(escape bool) symbol {
	if escape {
		return escapeMark
	}
	return otherCVEMark
}

func (c calendar) namedCVEs(cves []event) (tags []tag, depth int) {
	var l lanes
	for _, e := range cves {
		t := tag{x: c.at(e.day), symbol: cveMark(isEscape(e)), label: smallType.shorten(e.name, 100), style: smallType}
		t.place(&l, span{c.left, rightEdge})
		tags = append(tags, t)
	}
	return tags, len(l)
}

// clusteredCVEs puts CVEs on one line. Those that would hide one another become
// one mark, at the last of them, with their number on its left.
func (c calendar) clusteredCVEs(cves []event) (tags []tag) {
	for rest := len(cves); rest > 0; {
		t := tag{x: c.at(cves[rest-1].day), style: smallType.flushRight()}
		escape := false
		for n := 1; rest > 0 && c.at(cves[rest-1].day) > t.labelX()-t.style.width(t.label)-3; n++ {
			rest--
			escape = escape || isEscape(cves[rest])
			if n > 1 {
				t.label = "×" + strconv.Itoa(n)
			}
		}
		t.symbol = cveMark(escape)
		tags = append(tags, t)
	}
	return tags
}

// pinLane draws one subject's pin at y, and returns the y of its last line.
func (s *sheet) pinLane(c calendar, p pinHistory, y float64) float64 {
	s.text(margin, y, smallType.shorten(p.subject, c.left-8-smallType.width(" pin"))+" pin", smallType)
	var held []event // the pins in force at some time on the axis
	for _, e := range p.changes {
		switch {
		case e.day.After(c.shown.last):
		case e.day.Before(c.shown.first):
			held = []event{e}
		default:
			held = append(held, e)
		}
	}
	if len(held) == 0 {
		why := "dates not known"
		switch {
		case p.version == rolling:
			why = "rolling: follows the releases"
		case p.version == opaque:
			why = "opaque: the pin is not public"
		case stated(p.version):
			why = asideType.shorten(p.version, 110) + ": " + why
		}
		if p.version != rolling {
			s.hatch(box{c.left, y - 3.5, c.right, y + 3.5})
		}
		s.plate((c.left+c.right)/2, y, why, asideType.centred(), wash)
		return y
	}
	x := func(e event) float64 { return max(c.at(e.day), c.left) }
	last, onward := x(held[len(held)-1]), solid(blue, 1.2)
	if p.version == inconclusive { // nothing shows that the last known pin still holds
		onward = dashed(blue, 0.6)
	}
	s.line(x(held[0]), y, last, y, solid(blue, 1.2))
	s.line(last, y, c.right, y, onward)
	for _, e := range held {
		if e.day.Before(c.shown.first) {
			s.arrow(c.left+5, y, c.left-3, y, solid(blue, 1.2))
		} else {
			pinMark(s, x(e), y, 2.8)
		}
	}
	// Label from the newest back, since the pin in force matters most.
	const drop, gap = 8, 2
	limit := rightEdge
	for i, e := range slices.Backward(held) {
		style := smallType.in(blue)
		label := style.shorten(pinLabel(e.detail), 110)
		anchor, left := x(e)+gap, x(e)
		if snap(anchor+style.width(label)) > snap(limit) {
			if i < len(held)-1 {
				continue
			}
			style, anchor = style.flushRight(), x(e)-gap
			left = anchor - style.width(label)
		}
		if !e.day.Before(c.shown.first) {
			s.line(x(e), y, x(e), y+drop+2.5, solid(blue, 0.4))
		}
		s.text(anchor, y+drop, label, style)
		limit = left - 4
	}
	y += drop
	return y
}

// pinLabel names a pin that is a repository's address by its branch.
func pinLabel(value string) string {
	if !strings.Contains(value, "://") {
		return value
	}
	if _, branch, named := strings.Cut(value, ".git@"); named {
		return "branch " + path.Base(branch)
	}
	return "a default branch"
}

// engineLines gives each engine one line, for a run too large for lanes.
func (s *sheet) engineLines(c calendar, engines []*history) {
	r := fitRows(len(engines), pageHeight-timelineTop-timelineBelow, 24)
	for i, h := range engines[:r.shown] {
		y := r.middle(timelineTop, i)
		upper, lower := y-r.pitch*0.12, y+r.pitch*0.36
		s.text(margin, y, rowType(r.pitch).shorten(h.title, c.left-32), rowType(r.pitch))
		if !h.releaseCount.known || !h.cveCount.known || len(c.window.within(h.cves)) < h.cveCount.n {
			query(s, c.left-27, y, 0)
		}
		s.line(c.left, lower, c.right, lower, hairline)
		for _, e := range c.shown.within(h.releases) {
			releaseMark(s, c.at(e.day), lower, r.pitch*0.12)
		}
		for _, p := range h.pins {
			for _, e := range c.shown.within(p.changes) {
				pinMark(s, c.at(e.day), lower, r.radius()*0.6)
			}
		}
		for _, t := range c.clusteredCVEs(c.shown.within(h.cves)) {
			s.text(t.labelX(), upper, t.label, t.style)
			t.symbol(s, t.x, upper, r.radius()*0.8)
		}
	}
	s.omissions(r, margin, timelineTop)
	s.reach(timelineTop + r.height())
}
