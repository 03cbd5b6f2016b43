package figure

func drawLeakMatrix(s *sheet, in *input) {
	probes, subjects := in.rows("leak-matrix"), in.columns("leak-matrix")
	if len(probes) == 0 || len(subjects) < 2 {
		s.nothing("This run has no leak readings.")
		return
	}
	m := leakMatrix{probes: probes, subjects: subjects[1:]}
	for _, subject := range m.subjects {
		m.totals = append(m.totals, in.find("leaks", "subject", subject).amount("leaks"))
	}
	// Level headings read best, but only a few subjects leave room for them.
	const tableRoom = 350
	var bottom float64
	if width := max(headType.widest(m.subjects, pageWidth)+4, 44); width*float64(len(m.subjects)) <= tableRoom {
		bottom = m.drawByProbe(s, min(tableRoom/float64(len(m.subjects)), max(width, 70)))
	} else {
		bottom = m.drawBySubject(s)
	}
	var keys []key
	for _, k := range [][2]string{{"leak", "leak: the host’s value"}, {"virtualized", "virtualized"}, {"unreadable", "unreadable"}, {inconclusive, inconclusive}} {
		keys = append(keys, key{func(s *sheet, x, y, _ float64) { s.reading(box{x - 7, y - 4.5, x + 7, y + 4.5}, k[0]) }, k[1]})
	}
	s.reach(s.legend(84, bottom+11, keys...) + 6)
}

type leakMatrix struct {
	probes   []row
	subjects []string
	totals   []amount
}

const leakLegendRoom = 18

// drawByProbe gives each probe a row. It returns the bottom of the table.
func (m leakMatrix) drawByProbe(s *sheet, width float64) float64 {
	const top, totalRoom = 16, 16
	r := fitRows(len(m.probes), pageHeight-top-totalRoom-leakLegendRoom, 10.5)
	nameRoom := smallType.widest(texts(m.probes, "probe"), 106)
	all := nameRoom + 8 + width*float64(len(m.subjects))
	start := (pageWidth - all) / 2
	left, bottom := start+nameRoom+8, top+r.height()+2
	s.text(start, 6, "Probe", headType)
	s.text(start, bottom+7.5, "Leaks", headType)
	for _, y := range []float64{top - 2, bottom} {
		s.line(start, y, start+all, y, ruleLine)
	}
	for i, probe := range m.probes[:r.shown] {
		s.text(start, r.middle(top, i), smallType.shorten(probe.text("probe"), nameRoom), smallType)
	}
	for j, subject := range m.subjects {
		x := left + width*float64(j)
		s.text(x+width/2, 6, subject, headType.centred())
		for i, probe := range m.probes[:r.shown] {
			y := top + r.pitch*float64(i)
			s.reading(box{x, y, x + width, y + r.pitch}.inset(1, 0.5), probe.text(subject))
		}
		total := headType
		if !m.totals[j].known {
			total = asideType
		}
		s.text(x+width/2, bottom+7.5, total.shorten(m.totals[j].text, width-1), total.centred())
	}
	s.omissions(r, start, top)
	return bottom + totalRoom - 2
}

// drawBySubject gives each subject a row. It returns the bottom of the table.
func (m leakMatrix) drawBySubject(s *sheet) float64 {
	const totalRoom = 27
	headRoom := smallType.widest(texts(m.probes, "probe"), 80)
	top := headRoom + 7
	r := fitRows(len(m.subjects), pageHeight-top-2-leakLegendRoom, 13)
	nameType := rowType(r.pitch).bold()
	nameRoom := nameType.widest(m.subjects, 100)
	left := nameRoom + 8
	columns := fitRows(len(m.probes), rightEdge-totalRoom-left, 16)
	for j, probe := range m.probes[:columns.shown] {
		s.textUp(columns.middle(left, j), top-5, smallType.shorten(probe.text("probe"), headRoom), smallType)
	}
	if columns.omitted > 0 {
		s.textUp(columns.middle(left, columns.shown), top-5, asideType.shorten(andMore(columns.omitted), headRoom), asideType)
	}
	s.text(rightEdge, top-8, "Leaks", headType.flushRight())
	s.rule(top-2, ruleLine)
	for i, subject := range m.subjects[:r.shown] {
		y := r.middle(top, i)
		s.text(margin, y, nameType.shorten(subject, nameRoom), nameType)
		for j, probe := range m.probes[:columns.shown] {
			x := left + columns.pitch*float64(j)
			s.reading(box{x, y - r.pitch/2, x + columns.pitch, y + r.pitch/2}.inset(0.5, 0.4), probe.text(subject))
		}
		s.figureCell(rightEdge, y, totalRoom-2, m.totals[i])
	}
	s.omissions(r, margin, top)
	s.rule(top+r.height()+2, ruleLine)
	return top + r.height() + 2
}

func (s *sheet) reading(tile box, word string) {
	x, y := tile.centre(), tile.middle()
	switch word {
	case "leak":
		s.shade(tile, rust)
		cross(white)(s, x, y, 2.9)
	case "virtualized":
		s.shade(tile, paleBlue)
		filled(speck, blue)(s, x, y, 0)
	case "unreadable":
		s.shade(tile, mist)
		filled(dash, slate)(s, x, y, 2.8)
	default:
		s.stroke(tile.inset(0.25, 0.25).outline(), dashed(silver, 0.5))
		query(s, x, y, 0)
	}
}
