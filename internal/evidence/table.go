package evidence

import (
	"cmp"
	"iter"
	"reflect"
	"sort"
	"strings"

	"sandpaper/internal/cell"
	"sandpaper/internal/method"
)

// Table is one file's rows, whatever their type. It works by reflection, since
// a generic type would be compiled again for each table.
type Table struct {
	*layout
	rows reflect.Value // a slice in a Set
}

// layout is what [Set] and the method declare of a table.
type layout struct {
	file            string
	isList          bool
	topic           Topic
	axis            method.AxisName // that alone reads it, if one does
	field           int
	subject, engine []int // the index of a row's field of that name, if it has one
}

// layoutByRow is keyed by the type of a pointer to a row.
var layouts, layoutByRow = func() (all []*layout, byRow map[reflect.Type]*layout) {
	byRow = map[reflect.Type]*layout{}
	for field := range reflect.TypeFor[Set]().Fields() {
		if file, isList := strings.CutSuffix(field.Tag.Get("file"), ",list"); file != "" {
			row := field.Type.Elem()
			subject, _ := row.FieldByName("Subject")
			engine, _ := row.FieldByName("Engine")
			l := &layout{file, isList, Topic(field.Tag.Get("topic")), method.AxisReading(file), field.Index[0], subject.Index, engine.Index}
			all, byRow[reflect.PointerTo(row)] = append(all, l), l
		}
	}
	return all, byRow
}()

// rowPointer points at a row of any table.
type rowPointer interface {
	Row
	origin() *Origin
}

// about returns the subject or else the engine that a row of a set names, if it names either.
func about(row Row) (subject, engine cell.Name) {
	name := func(index []int) cell.Name {
		return cell.Name(reflect.ValueOf(row).Elem().FieldByIndex(index).String())
	}
	if either, ok := row.(interface {
		about() (subject, engine cell.Name)
	}); ok { // one column holds both kinds of name
		return either.about()
	}
	switch l := layoutByRow[reflect.TypeOf(row)]; {
	case l.subject != nil:
		return name(l.subject), ""
	case l.engine != nil:
		return "", name(l.engine)
	}
	return "", ""
}

// Topic returns the one on which a collector fills the table, if one does.
func (t *Table) Topic() Topic { return t.topic }

// Group keeps the rows about one name together, the run's own first, and otherwise leaves them in their order.
func (t *Table) Group() {
	sort.SliceStable(t.rows.Interface(), func(i, j int) bool {
		a, b := t.row(i), t.row(j)
		return cmp.Or(cmp.Compare(cmp.Or(about(a)), cmp.Or(about(b))), cmp.Compare(a.origin().InheritedFrom, b.origin().InheritedFrom)) < 0
	})
}

// File returns the table's name in raw/.
func (t *Table) File() string { return t.file }

// Header returns the names of its columns.
func (t *Table) Header() []string { return cell.Header(t.rows.Type().Elem()) }

// Len returns the number of its rows.
func (t *Table) Len() int { return t.rows.Len() }

// Encode returns the canonical file.
func (t *Table) Encode() ([]byte, error) { return cell.Encode(t.rows.Interface()) }

// Cells yields each row's origin, and its cells in their canonical spelling.
func (t *Table) Cells() iter.Seq2[*Origin, []string] {
	return func(yield func(*Origin, []string) bool) {
		cells, _ := cell.Canonical(t.rows.Interface()) // every row type can be written
		for i, row := range t.all() {
			if !yield(row.origin(), cells[i]) {
				return
			}
		}
	}
}

// Decode replaces the rows with those of data, which was read from path.
func (t *Table) Decode(path string, data []byte) error {
	t.rows.SetZero()
	err := cell.Edited.Decode(path, data, t.rows.Addr().Interface())
	if err != nil {
		t.rows.SetZero()
	}
	return err
}

func (t *Table) row(i int) rowPointer { return t.rows.Index(i).Addr().Interface().(rowPointer) }

// all yields each row with its index.
func (t *Table) all() iter.Seq2[int, rowPointer] {
	return func(yield func(int, rowPointer) bool) {
		for i := range t.rows.Len() {
			if !yield(i, t.row(i)) {
				return
			}
		}
	}
}

// find returns the indexes of the rows that are wanted.
func (t *Table) find(wanted func(Row) bool) (found []int) {
	for i, row := range t.all() {
		if wanted(row) {
			found = append(found, i)
		}
	}
	return found
}

// take appends copies of some rows of another table of its type.
func (t *Table) take(other *Table, indexes []int) {
	n := t.rows.Len()
	t.rows.Grow(len(indexes))
	t.rows.SetLen(n + len(indexes))
	for i, from := range indexes {
		t.rows.Index(n + i).Set(other.rows.Index(from))
	}
}

func (t *Table) drop(unwanted func(Row) bool) {
	kept := 0
	for i, row := range t.all() {
		if !unwanted(row) {
			t.rows.Index(kept).Set(t.rows.Index(i))
			kept++
		}
	}
	t.rows.SetLen(kept)
}

// add appends the rows of another table, but for those whose key is taken. It returns the rows that stood in their way.
func (t *Table) add(other *Table) (standing []Origin) {
	if other.Len() == 0 {
		return nil
	}
	taken := map[string]Origin{}
	for i, row := range t.all() {
		taken[cell.Key(t.rows.Index(i))] = row.Where()
	}
	free := other.find(func(row Row) bool {
		if len(taken) == 0 {
			return true
		}
		origin, found := taken[cell.Key(reflect.ValueOf(row).Elem())]
		if found {
			standing = append(standing, origin)
		}
		return !found
	})
	t.take(other, free)
	return standing
}
