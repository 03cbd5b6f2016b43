package evidence

import "sandpaper/internal/cell"

// Shares holds the rows about each subject, or about each engine.
type Shares map[cell.Name]*Set

// Of returns the rows about a name, of which there may be none.
func (s Shares) Of(name cell.Name) *Set {
	if rows := s[name]; rows != nil {
		return rows
	}
	return &Set{}
}

// Share sorts the rows by what they are about, so that no question need read them all.
func (s *Set) Share() (subjects, engines Shares) {
	type owner struct{ subject, engine cell.Name }
	tables := s.Tables()
	owned := map[owner][][]int{} // table by table
	for i, t := range tables {
		for j, row := range t.all() {
			var o owner
			if o.subject, o.engine = about(row); owned[o] == nil {
				owned[o] = make([][]int, len(tables))
			}
			owned[o][i] = append(owned[o][i], j)
		}
	}
	delete(owned, owner{})
	subjects, engines = Shares{}, Shares{}
	for o, indexes := range owned {
		share := &Set{}
		for i, t := range share.Tables() {
			t.take(tables[i], indexes[i])
		}
		if o.subject != "" {
			subjects[o.subject] = share
		} else {
			engines[o.engine] = share
		}
	}
	return subjects, engines
}
