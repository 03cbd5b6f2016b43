package figure

import "sandpaper/internal/method"

func drawStackPatch(s *sheet, in *input) {
	pins := in.rows("pins")
	if len(pins) == 0 {
		s.nothing("This run has no pins.")
		return
	}
	c := scatter{
		highest: len(in.rows("layers")),
		xTitle:  "Hardening layers that an operator cannot add (fewer is better)",
		yTitle:  "Pin verdict",
	}
	for _, verdict := range []string{string(method.Current), string(method.Moderate), string(method.Frozen), opaque, inconclusive} {
		c.bands = append(c.bands, band{name: verdict, title: verdict, symbol: standingOf(verdict).symbol})
	}
	for _, pin := range pins {
		name, verdict := pin.text("subject"), pin.text("verdict")
		p := point{label: name, count: in.find("stacking", "subject", name).amount("foreclosed"), symbol: filled(circle, blue)}
		if p.count.known && !p.count.exact {
			p.label += " (" + p.count.text + ")"
		}
		p.label += pin.sign("verdict")
		c.add(verdict, p)
	}
	c.dropIfEmpty(opaque, inconclusive)
	s.scatter(c)
}
