package figure

import (
	"fmt"
	"slices"
	"strings"

	"sandpaper/internal/cell"
	"sandpaper/internal/method"
	"sandpaper/internal/result"
)

// Words that stand in a cell where a number or a name would.
const (
	inconclusive = string(method.Inconclusive)
	opaque       = string(method.Opaque)
	unbounded    = string(method.Unbounded)
	unmeasured   = string(method.Unmeasured)
	rolling      = string(method.Rolling)
)

// largestAmount keeps the arithmetic of axes far from overflow.
const largestAmount = 1_000_000_000

// input reads results for one figure. It keeps the first error, so that drawing
// code need not check each cell.
type input struct {
	results *result.Set
	signed  result.Marks
	grouped map[[2]string]map[string][]row
	err     error
}

func newInput(results *result.Set) *input {
	return &input{results: results, grouped: map[[2]string]map[string][]row{}}
}

func (in *input) failf(format string, args ...any) {
	if in.err == nil {
		in.err = fmt.Errorf(format, args...)
	}
}

func (in *input) table(name string) *result.Table {
	t, ok := in.results.Table(name)
	if !ok {
		in.failf("the run has no table %s: run `sandpaper analyze`", name)
		return &result.Table{Name: name}
	}
	return t
}

func (in *input) columns(table string) []string {
	var names []string
	for _, c := range in.table(table).Columns {
		names = append(names, c.Name)
	}
	return names
}

func (in *input) rows(table string) []row {
	t := in.table(table)
	all := make([]row, len(t.Rows))
	for i := range all {
		all[i] = row{in, t, i}
	}
	return all
}

// rowsBy groups a table's rows by their text in a column.
func (in *input) rowsBy(table, column string) map[string][]row {
	at := [2]string{table, column}
	if in.grouped[at] == nil {
		in.grouped[at] = map[string][]row{}
		for _, r := range in.rows(table) {
			in.grouped[at][r.text(column)] = append(in.grouped[at][r.text(column)], r)
		}
	}
	return in.grouped[at]
}

// find returns the first row that has value in column, or else a row in which
// every cell is inconclusive.
func (in *input) find(table, column, value string) row {
	if rows := in.rowsBy(table, column)[value]; rows != nil {
		return rows[0]
	}
	return row{in: in}
}

// fact returns a fact as a cell; one that the run lacks is inconclusive.
func (in *input) fact(key string) result.Cell {
	if f, ok := in.results.Fact(key); ok {
		return result.Cell{Value: f.Value, Fact: f}
	}
	return result.Cell{}
}

func (in *input) factAmount(key string) amount { return in.amount(in.fact(key)) }

// sign returns what to print after the cell's value, and notes that it needs a footnote.
func (in *input) sign(c result.Cell) string {
	if c.Fact == nil {
		return ""
	}
	marks := c.Fact.Marks().Trailing()
	in.signed = in.signed.With(marks...)
	return marks.Signs()
}

func (in *input) footnotes() []string {
	var notes []string
	for _, mark := range in.signed {
		notes = append(notes, mark.Sign()+" "+mark.Meaning()+".")
	}
	return notes
}

// amount is a whole number, or the word that a cell has in place of one.
type amount struct {
	n     int
	known bool
	exact bool   // known, and bears no mark
	text  string // as printed
}

func (in *input) amount(c result.Cell) amount {
	text := c.Value.String()
	n, ok := c.Value.Int()
	if !ok {
		if c.Value.Kind() != method.Verdict {
			in.failf("%q is not a whole number: run `sandpaper analyze`", text)
		}
		return amount{text: text}
	}
	if n < -largestAmount || n > largestAmount {
		in.failf("%d is too large to draw: correct the raw rows behind it", n)
		return amount{text: text}
	}
	marked := in.marked(c)
	return amount{n: n, known: true, exact: marked == withMinus(text), text: marked}
}

// marked returns a number between the signs of its marks.
func (in *input) marked(c result.Cell) string {
	text := withMinus(c.Value.String()) + in.sign(c)
	if c.Fact == nil {
		return text
	}
	return strings.TrimSpace(c.Fact.Marks().Leading().Signs() + " " + text)
}

// stated reports whether text is a value rather than a word for the lack of one.
func stated(text string) bool {
	return !slices.Contains([]method.Word{"", method.Inconclusive, method.Opaque, method.None, method.NotApplicable}, method.Word(text))
}

type row struct {
	in    *input
	table *result.Table // nil for a row that the table lacks
	index int
}

func (r row) cell(column string) result.Cell {
	if r.table == nil {
		return result.Cell{}
	}
	if !slices.ContainsFunc(r.table.Columns, func(c result.Column) bool { return c.Name == column }) {
		r.in.failf("table %s has no column %s: run `sandpaper analyze`", r.table.Name, column)
	}
	return r.table.Cell(r.index, column)
}

func (r row) text(column string) string { return oneLine(r.cell(column).Value.String()) }

func (r row) amount(column string) amount { return r.in.amount(r.cell(column)) }

func (r row) sign(column string) string { return r.in.sign(r.cell(column)) }

func (r row) date(column string) (cell.Date, bool) {
	value := r.cell(column).Value
	day, ok := value.Date()
	if !ok && stated(value.String()) {
		r.in.failf("%q is not a date: run `sandpaper analyze`", value)
	}
	return day, ok
}

func texts(rows []row, column string) []string {
	all := make([]string, len(rows))
	for i, r := range rows {
		all[i] = r.text(column)
	}
	return all
}
