package manuscript

import (
	"cmp"
	"slices"
	"strings"

	"sandpaper/internal/method"
	"sandpaper/internal/result"
	"sandpaper/render/doc"
)

// finding is set in bold, as it is the rare cell of a large matrix.
const finding = method.Leak

// A sign stands for a verdict that a reader scans for.
type sign struct {
	word   method.Word
	symbol string
}

var signs = []sign{{method.Best, "▲"}, {method.Middle, "◆"}, {method.Worst, "▼"}, {method.Unmeasured, "—"}, {method.Fails, "✗"}}

// A cellSetter spells cells, and remembers the symbols that it will have to explain.
type cellSetter struct {
	withWords   bool // beside their signs
	withReasons bool // after the verdicts that have one
	asTyped     bool // the cells are an author's, not the method's words
	usedSigns   []sign
	usedMarks   result.Marks
}

func (s *cellSetter) fill(t *doc.Table, from *result.Table) {
	s.asTyped = isOwn(from.Name)
	t.Columns, t.Rows = make([]doc.Column, len(from.Columns)), make([][]doc.Text, len(from.Rows))
	for i, column := range from.Columns {
		numeric, digits := survey(from, i)
		t.Columns[i] = doc.Column{Heading: cmp.Or(column.Heading, column.Name), Numeric: i > 0 && numeric}
		for j, row := range from.Rows {
			t.Rows[j] = append(slices.Grow(t.Rows[j], len(row)-i), s.text(row[i], digits))
		}
	}
}

// survey reports whether a column is one of numbers, among which may stand words such as "inconclusive",
// but no dates, versions or text. If one number has a comma, all the thousands get one, so that digits line up.
func survey(table *result.Table, column int) (numeric bool, digitsToGroup int) {
	numbers, others, digitsToGroup := false, false, groupedDigits
	for _, row := range table.Rows {
		switch fact := row[column].Fact; {
		case fact == nil:
		case isNumber(fact):
			if numbers = true; strings.Contains(spell(fact), ",") {
				digitsToGroup = groupedDigits - 1
			}
		case fact.Value.Kind() != method.Verdict:
			others = true
		}
	}
	return numbers && !others, digitsToGroup
}

func (s *cellSetter) text(c result.Cell, digitsToGroup int) doc.Text {
	if c.Fact == nil {
		if s.asTyped {
			return doc.Text{{Text: oneLine(c.Value.String())}}
		}
		return doc.Text{{Text: oneLine(method.Word(c.Value.String()).Phrase())}}
	}
	if s.asTyped && !c.Value.Known() { // an empty remark is no inconclusive finding
		return doc.Text{{Text: "–", Fact: c.Fact.Key}}
	}
	spelling := oneLine(spellGrouped(c.Fact, digitsToGroup))
	if items := c.Value.Items(); len(items) > 1 {
		spelling = oneLine(strings.Join(items, ", "))
	}
	if i := slices.IndexFunc(signs, func(s sign) bool { return c.Value.Is(s.word) }); i >= 0 {
		s.usedSigns = append(s.usedSigns, signs[i])
		if spelling = signs[i].symbol; s.withWords {
			spelling += "\u00a0" + c.Value.String()
		}
	}
	span := spanOf(c.Fact, spelling, func(m result.Mark) string { return m.Sign() + "\u00a0" })
	if c.Value.Is(finding) {
		span.Style |= doc.Bold
	}
	marks, text := c.Fact.Marks(), doc.Text{span}
	if s.usedMarks = append(s.usedMarks, marks...); marks.Trailing() != nil {
		text = append(text, doc.Span{Text: marks.Trailing().Signs()})
	}
	if reason := reasonIn(c); s.withReasons && reason != "" {
		text[0].Style |= doc.Bold
		text = append(text, doc.Span{Text: " ", Style: doc.LineBreak}, doc.Span{Text: oneLine(reason), Fact: c.Fact.Key})
	}
	return text
}

func reasonIn(c result.Cell) string {
	if c.Fact == nil || c.Value.Kind() != method.Verdict {
		return ""
	}
	return c.Fact.Reason
}

func (s *cellSetter) note(evidence result.Bases) doc.Text {
	var legend []string
	for _, sign := range signs {
		if !s.withWords && slices.Contains(s.usedSigns, sign) {
			legend = append(legend, sign.symbol+"\u00a0"+string(sign.word))
		}
	}
	for _, mark := range s.usedMarks.With() { // each once, in their order
		legend = append(legend, mark.Sign()+"\u00a0"+mark.Label())
	}
	if legend == nil {
		return evidenceLine(evidence)
	}
	return doc.Text{{Text: strings.TrimSpace(strings.Join(legend, "; ") + ". " + evidenceLine(evidence).String())}}
}
