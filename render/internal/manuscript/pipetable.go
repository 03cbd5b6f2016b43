package manuscript

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"

	"sandpaper/render/doc"
)

var (
	captionStart = lazily(`^(?:[Tt]able)?:\s+`)
	captionID    = lazily(`\s*\{#([^\s{}]*)\}\s*$`)
)

// pipeTable finds the caption of a table that the author typed. As in Pandoc, that
// is a paragraph before or after it that starts with "Table:". Without one it has no number.
func (b *builder) pipeTable(n *extast.Table) *float {
	f := &float{typed: n, tables: []doc.Table{{}}}
	for _, node := range []ast.Node{n.PreviousSibling(), n.NextSibling()} {
		if node == nil || node.Kind() != ast.KindParagraph || b.captions[node] {
			continue
		}
		caption := all(node)
		source := b.markdown[caption.from:caption.to]
		start := captionStart().Find(source)
		if start == nil {
			continue
		}
		name := "typed-" + strconv.Itoa(b.outline.tables+1)
		if m := captionID().FindSubmatch(source); m != nil {
			name, caption.to = b.id(string(m[1]), caption.to-1), caption.to-len(m[0])
		}
		caption.from += len(start)
		f.label, f.caption, f.tables[0].Name, b.captions[node] = "table:"+name, caption, name, true
		b.define(f.label, b.position(caption.from))
		break
	}
	return f
}

// fillTable sets the cells of a pipe table.
func (b *builder) fillTable(t *doc.Table, n *extast.Table) {
	for row := n.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []doc.Text
		for c := row.FirstChild(); c != nil; c = c.NextSibling() {
			cells = append(cells, b.inline(all(c), inCell))
		}
		if row == n.FirstChild() {
			for i, heading := range cells {
				if slices.ContainsFunc(heading, func(span doc.Span) bool { return span.URL != "" }) {
					b.refuse(offsetOf(row), "a table's heading cannot hold a link: move it to a cell or to the caption")
				}
				t.Columns = append(t.Columns, doc.Column{
					Heading: heading.String(), Numeric: n.Alignments[i] == extast.AlignRight, Centred: n.Alignments[i] == extast.AlignCenter,
				})
			}
			continue
		}
		t.Rows = append(t.Rows, cells)

		// goldmark drops the cells that are too many, adds those that are missing, and takes any line for a row.
		line, _, _ := bytes.Cut(b.markdown[offsetOf(row):], []byte("\n"))
		line = bytes.ReplaceAll(bytes.TrimSpace(line), []byte(`\|`), []byte("__"))
		inner := bytes.TrimSuffix(bytes.TrimPrefix(line, []byte("|")), []byte("|"))
		switch count := bytes.Count(inner, []byte("|")) + 1; {
		case !bytes.Contains(line, []byte("|")):
			b.refuse(offsetOf(row), "this line would be a row of the table above: put a blank line before it")
		case count > len(cells):
			b.refuse(offsetOf(row), `the row has %d cells and the heading %d: put \ before a | that is meant as text, in code too`, count, len(cells))
		case count < len(cells):
			b.refuse(offsetOf(row), "the row has only %d of the heading's %d cells: add a | for each that is empty", count, len(cells))
		}
	}
}
