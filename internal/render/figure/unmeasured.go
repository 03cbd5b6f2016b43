package figure

func drawUnmeasured(s *sheet, in *input) {
	signals := in.rows("signals")
	if len(signals) == 0 {
		s.nothing("This run has no engine to place.")
		return
	}
	c := scatter{
		highest: 4,
		xTitle:  "CVEs disclosed in the window",
		yTitle:  "Upstream fuzzing",
		bands: []band{
			{name: "1", title: "Tier 1", remark: "continuous and public"},
			{name: "2", title: "Tier 2", remark: "harnesses in the tree"},
			{name: "3", title: "Tier 3", remark: "no fuzzer found", reserve: true},
			{name: inconclusive, title: "Tier inconclusive"},
		},
		backdrop: func(b band, area box, a axis) {
			if !b.reserve {
				return
			}
			corner := area
			corner.right = min(a.left+(a.left-area.left), (a.x(0)+a.x(1))/2)
			s.shade(corner, paleRust)
			s.hatch(corner)
			s.stroke(corner.outline(), solid(rust, 0.7))
			y := area.top + 9
			s.arrow(corner.right+13, y, corner.right+1, y, solid(rust, 0.7))
			s.plate(corner.right+16, y, "No CVE and no fuzzer: unmeasured, not safe", smallType.bold().in(rust), wash)
		},
	}
	titles := engineTitles(in)
	for _, r := range signals {
		engine := r.text("engine")
		p := point{titles.of(engine), r.amount("cves"), filled(circle, blue)}
		if p.count.known {
			p.label += " (" + p.count.text + ")"
		}
		switch residual := r.text("residual"); {
		case residual == unmeasured:
			p.label, p.symbol = p.label+": unmeasured", hollow(circle, rust)
		case residual == inconclusive && p.count.known:
			p.label, p.symbol = p.label+": inconclusive", hollow(circle, slate)
		}
		c.add(r.text("tier"), p)
	}
	c.dropIfEmpty(inconclusive)
	s.scatter(c)
}

// titles holds the printed name of each engine.
type titles map[string]string

func engineTitles(in *input) titles {
	t := titles{}
	for _, r := range in.rows("subjects") {
		t[r.text("engine")] = r.text("engine_title")
	}
	return t
}

func (t titles) of(engine string) string {
	if title := t[engine]; stated(title) {
		return title
	}
	return engine
}
