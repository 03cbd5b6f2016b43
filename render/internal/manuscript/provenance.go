package manuscript

import (
	"strings"

	"sandpaper/internal/result"
	"sandpaper/render/doc"
)

// evidenceLine says what a table or a figure rests on, and of which date. It
// leaves to {{sources}} the names of runs, which mean nothing to an outsider.
func evidenceLine(evidence result.Bases) doc.Text {
	if len(evidence) == 0 {
		return nil
	}
	return doc.Text{{Text: "Evidence: " + strings.ReplaceAll(evidence.Unnamed().String(), " from "+result.SomeRun, "") + "."}}
}

// sources places a table that is filled in last, once all others have their numbers.
func (e *expander) sources() (string, error) {
	table := doc.Table{
		Name: "sources",
		Caption: doc.Text{
			{Text: "What each table and figure rests on. The files are in "}, {Text: e.inRun("tables/"), Style: doc.Code}, {Text: "."},
		},
		Columns: []doc.Column{{Heading: "Shown in"}, {Heading: "Evidence"}, {Heading: "Files"}},
	}
	var used result.Marks
	for i := range e.Results.Facts {
		if marks := e.Results.Facts[i].Marks(); marks != nil {
			used = used.With(marks...)
		}
	}
	for _, mark := range used {
		table.Note = appendSpan(table.Note, doc.Span{Text: mark.Sign() + "\u00a0marks a value that is " + mark.Meaning() + ". "})
	}
	table.Note = trimEnd(table.Note)
	return "", e.placeWhole(table)
}

func (c *composition) addSource(shown label, evidence result.Bases, files ...string) {
	if len(evidence) == 0 {
		return
	}
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = doc.ShortName(file)
	}
	c.sourceRows = append(c.sourceRows, []doc.Text{
		{{Text: shown.name, Target: shown.id}}, {{Text: evidence.String()}}, {{Text: strings.Join(names, ", "), Style: doc.Code}},
	})
}

func (c *composition) listSources() {
	for i, block := range c.paper.Body {
		if table, ok := block.(doc.Table); ok && table.ID == anchor("table:sources") && table.Rows == nil {
			table.Rows = c.sourceRows
			c.paper.Body[i] = table
		}
	}
}
