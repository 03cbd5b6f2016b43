package figure

import "sandpaper/internal/method"

func drawLeakMatrix(s *sheet, in *input) {
	probes, header := in.rows("leak-matrix"), in.columns("leak-matrix")
	if len(probes) == 0 || len(header) < 2 {
		s.nothing("This run has no leak readings.")
		return
	}
	const totalRoom, below = 28, 20
	subjects := header[1:]
	headRoom := smallType.widest(texts(probes, "probe"), 80)
	top := headRoom + 7
	r := fitRows(len(subjects), pageHeight-top-below, 13)
	nameType := rowType(r.pitch).bold()
	nameRoom := nameType.widest(subjects, 100)
	left := nameRoom + 8
	columns := fitRows(len(probes), rightEdge-totalRoom-left, 16)

	for j, probe := range probes[:columns.shown] {
		s.textUp(columns.middle(left, j), top-5, smallType.shorten(probe.text("probe"), headRoom), smallType)
	}
	if columns.omitted > 0 {
		s.textUp(columns.middle(left, columns.shown), top-5, asideType.shorten(andMore(columns.omitted), headRoom), asideType)
	}
	s.text(rightEdge, top-8, "Leaks", headType.flushRight())
	s.rule(top-2, ruleLine)
	for i, subject := range subjects[:r.shown] {
		y := r.middle(top, i)
		s.text(margin, y, nameType.shorten(subject, nameRoom), nameType)
		for j, probe := range probes[:columns.shown] {
			x := left + columns.pitch*float64(j)
			s.reading(box{x, y - r.pitch/2, x + columns.pitch, y + r.pitch/2}.inset(0.5, 0.4), probe.cell(subject).Value.Word())
		}
		s.figureCell(rightEdge, y, totalRoom-2, in.find("leaks", "subject", subject).amount("leaks"))
	}
	s.omissions(r, margin, top)
	bottom := top + r.height() + 2
	s.rule(bottom, ruleLine)

	sample := func(word method.Word) symbol {
		return func(s *sheet, x, y, _ float64) { s.reading(box{x - 6, y - 4.5, x + 6, y + 4.5}, word) }
	}
	s.legend(left, bottom+11,
		key{sample(method.Leak), "leak: shows the host’s value"}, key{sample(method.Virtualized), "virtualized"},
		key{sample(method.Unreadable), "unreadable"}, key{sample(method.Inconclusive), inconclusive})
}

func (s *sheet) reading(tile box, word method.Word) {
	x, y := tile.centre(), tile.middle()
	switch word {
	case method.Leak:
		s.shade(tile, rust)
		cross(white)(s, x, y, 2.9)
	case method.Virtualized:
		s.shade(tile, paleBlue)
		filled(speck, blue)(s, x, y, 0)
	case method.Unreadable:
		s.shade(tile, mist)
		filled(dash, slate)(s, x, y, 2.8)
	default:
		s.stroke(tile.inset(0.25, 0.25).outline(), dashed(silver, 0.5))
		query(s, x, y, 0)
	}
}
