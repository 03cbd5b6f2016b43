package manuscript

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"sandpaper/internal/fault"
	"sandpaper/internal/render/doc"
	page "sandpaper/internal/render/typeset"
	"sandpaper/internal/result"
)

const (
	// maxSubjectColumns is lowered by one for a table that would not fit the page.
	maxSubjectColumns = 8
	// lineRoom is about how many characters of a table fit across a page.
	lineRoom = 105
	// finding is set in bold, as it is the rare cell of a large matrix.
	finding result.Value = "leak"
)

// A sign stands for a verdict that a reader scans for.
type sign struct {
	word   result.Value
	symbol string
}

var signs = []sign{{"best", "▲"}, {"middle", "◆"}, {"worst", "▼"}, {"unmeasured", "—"}, {"fails", "✗"}}

// legendMarks are in the order in which a table's note explains them.
var legendMarks = append([]result.Mark{result.LowerBound, result.Approximate}, result.Footnoted...)

var cellPrefixes = map[result.Mark]string{
	result.LowerBound:  result.LowerBound.Sign() + "\u00a0",
	result.Approximate: result.Approximate.Sign() + "\u00a0",
}

// checkCells records the facts that a table shows, and refuses characters that no font has.
func (e *expander) checkCells(table *result.Table, placed label) error {
	for _, column := range table.Columns {
		if err := undrawable(column.Heading); err != nil {
			return fault.At(e.tableFile(table.Name), 1, "%w", err)
		}
	}
	for i, row := range table.Rows {
		// A label has no rows of its own, but comes from those of the facts beside it.
		var neighbour *result.Fact
		if at := slices.IndexFunc(row, func(c result.Cell) bool { return c.Fact != nil }); at >= 0 {
			neighbour = row[at].Fact
		}
		for _, c := range row {
			var err error
			if blamed := cmp.Or(c.Fact, neighbour); blamed != nil {
				err = e.checkGlyphs(string(c.Value), blamed)
			} else if err = undrawable(oneLine(string(c.Value))); err != nil {
				err = fault.At(e.tableFile(table.Name), i+2, "%w", err)
			}
			if err == nil && c.Fact != nil {
				err = e.use(c.Fact.Key, Cell, placed.String())
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// layOut fills a copy of whole for each part of a table.
func layOut(whole doc.Table, table *result.Table, subjects []string) []doc.Table {
	tables := layOutParts(whole, split(table, subjects, maxSubjectColumns))
	narrower := split(table, subjects, maxSubjectColumns-1)
	if len(narrower) > len(tables) && slices.ContainsFunc(tables, func(t doc.Table) bool { return len(page.FitTable(t).Panels) > 1 }) {
		return layOutParts(whole, narrower)
	}
	return tables
}

func layOutParts(whole doc.Table, parts []*result.Table) []doc.Table {
	tables := make([]doc.Table, len(parts))
	for i, part := range parts {
		t := whole
		if i > 0 {
			t.ID = fmt.Sprintf("%s.%d", whole.ID, i+1)
			t.Caption = doc.Text{{Text: fmt.Sprintf("Continued: part %d of %d.", i+1, len(parts))}}
		}
		setter := cellSetter{withWords: true}
		if setter.fill(&t, part); setter.usedSigns != nil && width(t) > lineRoom {
			setter = cellSetter{}
			setter.fill(&t, part)
		}
		t.Note = setter.note(part.Evidence())
		tables[i] = t
	}
	return tables
}

// split shares the subjects' columns evenly among parts that each repeat the other columns.
func split(table *result.Table, subjects []string, most int) []*result.Table {
	var ofSubjects []int
	for i, column := range table.Columns {
		if i > 0 && slices.Contains(subjects, column.Name) {
			ofSubjects = append(ofSubjects, i)
		}
	}
	n := len(ofSubjects)
	parts := make([]*result.Table, max(1, (n+most-1)/most))
	for p := range parts {
		own := ofSubjects[p*n/len(parts) : (p+1)*n/len(parts)]
		part := &result.Table{Name: table.Name, Rows: make([][]result.Cell, len(table.Rows))}
		for i, column := range table.Columns {
			if column.Heading == result.Unprinted || slices.Contains(ofSubjects, i) && !slices.Contains(own, i) {
				continue
			}
			part.Columns = append(part.Columns, column)
			for j, row := range table.Rows {
				part.Rows[j] = append(part.Rows[j], row[i])
			}
		}
		parts[p] = part
	}
	return parts
}

// width counts the characters across a table in which only spaces break lines.
func width(t doc.Table) int {
	const gap = 2
	total := 0
	for i, column := range t.Columns {
		words := strings.Split(column.Heading, " ")
		for _, row := range t.Rows {
			words = append(words, strings.Split(row[i].String(), " ")...)
		}
		widest := 0
		for _, word := range words {
			widest = max(widest, utf8.RuneCountInString(word))
		}
		total += widest + gap
	}
	return total
}

// A cellSetter spells cells, and remembers the symbols that it will have to explain.
type cellSetter struct {
	withWords bool // beside their signs
	usedSigns []sign
	usedMarks []result.Mark
}

func (s *cellSetter) fill(t *doc.Table, from *result.Table) {
	t.Columns = make([]doc.Column, len(from.Columns))
	for i, column := range from.Columns {
		t.Columns[i] = doc.Column{Heading: cmp.Or(column.Heading, column.Name), Numeric: i > 0 && isNumeric(from, i)}
	}
	t.Rows = make([][]doc.Text, len(from.Rows))
	for column := range from.Columns {
		digits := digitsToGroup(from, column)
		for i, row := range from.Rows {
			t.Rows[i] = append(t.Rows[i], s.text(row[column], digits))
		}
	}
}

// digitsToGroup gives all the thousands in a column a comma if one number has it, so that digits line up.
func digitsToGroup(table *result.Table, column int) int {
	for _, row := range table.Rows {
		if fact := row[column].Fact; fact != nil && isNumber(fact) && strings.Contains(spell(fact), ",") {
			return groupedDigits - 1
		}
	}
	return groupedDigits
}

// isNumeric allows words such as "inconclusive" among the numbers, but no dates, versions or text.
func isNumeric(table *result.Table, column int) bool {
	numbers := false
	for _, row := range table.Rows {
		switch fact := row[column].Fact; {
		case fact == nil:
		case isNumber(fact):
			numbers = true
		case fact.Kind != result.Word:
			return false
		}
	}
	return numbers
}

func (s *cellSetter) text(c result.Cell, digitsToGroup int) doc.Text {
	if c.Fact == nil {
		return doc.Text{{Text: oneLine(string(c.Value))}}
	}
	spelling := oneLine(spellGrouped(c.Fact, digitsToGroup))
	if i := slices.IndexFunc(signs, func(s sign) bool { return s.word == c.Value }); i >= 0 && c.Fact.Kind == result.Word {
		s.usedSigns = append(s.usedSigns, signs[i])
		if spelling = signs[i].symbol; s.withWords {
			spelling += "\u00a0" + string(c.Value)
		}
	}
	span := spanOf(c.Fact, spelling, cellPrefixes)
	if c.Value == finding && c.Fact.Kind == result.Word {
		span.Style |= doc.Bold
	}
	if c.Fact.Mark == result.Unmarked || !c.Value.Known() {
		return doc.Text{span}
	}
	s.usedMarks = append(s.usedMarks, c.Fact.Mark)
	if span.Text != spelling { // the mark stands in front
		return doc.Text{span}
	}
	return doc.Text{span, {Text: c.Fact.Mark.Sign()}}
}

func (s *cellSetter) note(evidence result.Bases) doc.Text {
	var sentences, legend []string
	for _, sign := range signs {
		if !s.withWords && slices.Contains(s.usedSigns, sign) {
			legend = append(legend, sign.symbol+"\u00a0"+string(sign.word))
		}
	}
	if legend != nil {
		sentences = append(sentences, strings.Join(legend, ", ")+".")
	}
	for _, mark := range legendMarks {
		if slices.Contains(s.usedMarks, mark) {
			meaning := mark.Meaning()
			sentences = append(sentences, mark.Sign()+"\u00a0"+strings.ToUpper(meaning[:1])+meaning[1:]+".")
		}
	}
	if len(evidence) > 0 {
		sentences = append(sentences, "Evidence: "+evidence.String()+".")
	}
	if sentences == nil {
		return nil
	}
	return doc.Text{{Text: strings.Join(sentences, " ")}}
}
