package html

import "sandpaper/internal/csvfile"

// Link returns the public page that shows the source of one of the file's rows, if there is one.
func (f RawFile) Link(record csvfile.Record) string { return link(f.Grid.Header, record.Cells) }
