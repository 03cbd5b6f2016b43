// Package tex writes a paper as LaTeX that pdflatex compiles on its own. Its
// fonts have the same metrics as the PDF edition's, so tables are fitted once.
package tex

import (
	_ "embed"
	"fmt"
	"path"
	"strconv"
	"strings"

	"sandpaper/render/doc"
	"sandpaper/render/internal/pdf"
	"sandpaper/render/internal/typeset"
)

// MainFile is the file to compile.
const MainFile = "paper.tex"

//go:embed preamble.tex
var preamble string

// Render returns MainFile and the files that it needs, by slash-separated path.
func Render(p *doc.Paper) (map[string][]byte, error) {
	if err := typeset.Check(p); err != nil {
		return nil, err
	}
	w := &writer{targets: targetsOf(p.Body), foreign: map[rune]bool{}, drawings: map[string]doc.Drawing{}, footnotes: map[string]doc.Footnote{}}
	for _, note := range p.Footnotes {
		w.footnotes[note.ID] = note
	}
	w.front(p)
	w.blocks(p.Body)

	files := map[string][]byte{}
	for name, drawing := range w.drawings {
		var err error
		if drawing.Bitmap != nil {
			files[name] = drawing.Bitmap.Data
		} else if files[name], err = pdf.Drawings(p.Date.Time(), drawing); err != nil {
			return nil, err
		}
	}
	metadata := w.metadata(p)
	declarations, glyphs := w.glyphs()
	if len(glyphs) > 0 {
		var err error
		if files[glyphsFile], err = pdf.Drawings(p.Date.Time(), glyphs...); err != nil {
			return nil, err
		}
	}
	files[MainFile] = []byte(preamble + declarations + metadata + "\n\\begin{document}\n\n" + w.out.String() + "\\end{document}\n")
	return files, nil
}

type writer struct {
	lastTable int // its number, which the parts of a split table share
	repeats   int // how often a number was used again

	out       strings.Builder
	targets   map[string]target
	foreign   map[rune]bool           // characters that LaTeX's fonts lack
	drawings  map[string]doc.Drawing  // by file
	footnotes map[string]doc.Footnote // by ID, until they are set
	appendix  bool
}

// line writes one line of source, folded to a width that is easy to read.
func (w *writer) line(format string, args ...any) {
	const width = 100
	column := 0
	for i, word := range strings.Split(fmt.Sprintf(format, args...), " ") {
		switch {
		case i == 0:
		case column+1+len(word) > width && word != "":
			w.out.WriteByte('\n')
			column = 0
		default:
			w.out.WriteByte(' ')
			column++
		}
		w.out.WriteString(word)
		column += len(word)
	}
	w.out.WriteByte('\n')
}

func (w *writer) metadata(p *doc.Paper) string {
	names := make([]string, len(p.Authors))
	for i, author := range p.Authors {
		names[i] = author.Name
	}
	return fmt.Sprintf("\n\\hypersetup{pdftitle={%s},\n  pdfauthor={%s}}\n", w.escape(p.Title), w.escape(strings.Join(names, ", ")))
}

func (w *writer) front(p *doc.Paper) {
	w.line(`{\centering\hrule height 1.6pt\vspace{4pt}`)
	w.line(`{\LARGE\bfseries %s\par}`, w.escape(p.Title))
	if p.Subtitle != "" {
		w.line(`{\large %s\par}`, w.escape(p.Subtitle))
	}
	w.line(`\vspace{10pt}\hrule\vspace{4pt}`)
	for _, author := range p.Authors {
		w.line(`{\large %s\par}`, w.escape(author.Name))
		if author.Affiliation != "" {
			w.line(`{\vspace{-\parskip}\small\itshape %s\par}`, w.escape(author.Affiliation))
		}
	}
	w.line(`%s\par}`+"\n", w.text(typeset.Dateline(p)))
	if len(p.Abstract) > 0 {
		w.environment("abstract", func() { w.blocks(p.Abstract) })
	}
	if len(p.Notice) > 0 {
		w.environment("frontnote", func() {
			w.line(`\rule{\linewidth}{0.4pt}` + "\n")
			w.blocks(p.Notice)
		})
	}
	w.line(`\contents` + "\n")
}

func (w *writer) environment(name string, content func()) {
	w.line(`\begin{%s}`, name)
	content()
	w.line(`\end{%s}`+"\n", name)
}

func (w *writer) blocks(blocks []doc.Block) {
	pinned := false // the block before was a heading, which a float must not leave alone
	for i, block := range blocks {
		switch b := block.(type) {
		case doc.Heading:
			if i+1 < len(blocks) && isFloat(blocks[i+1]) {
				w.line(`\FloatBarrier\Needspace{14\baselineskip}`)
			}
			w.heading(b)
		case doc.Paragraph:
			w.line("%s\n", w.text(b.Text))
		case doc.List:
			w.list(b)
		case doc.Quotation:
			w.environment("quoted", func() { w.blocks(b.Blocks) })
		case doc.Listing:
			w.listing(b)
		case doc.Table:
			w.table(b, pinned)
		case doc.Figure:
			w.figure(b, pinned)
		case doc.Bibliography:
			w.bibliography(b)
		}
		_, pinned = block.(doc.Heading)
	}
}

func isFloat(block doc.Block) bool {
	switch block.(type) {
	case doc.Table, doc.Figure:
		return true
	}
	return false
}

func placement(pinned bool) string {
	if pinned {
		return "H"
	}
	return "!htbp"
}

func (w *writer) heading(h doc.Heading) {
	command := strings.Repeat("sub", min(max(h.Level, 1), 3)-1) + "section"
	entry, text := w.text(unlinked(h.Text)), w.text(h.Text) // an entry of the contents is itself a link
	if h.Level == 1 {
		w.line(`\FloatBarrier`) // nothing drifts into a later section
	}
	if h.Number == "" {
		w.line(`\%s*{%s}\addcontentsline{toc}{%[1]s}{%[3]s}%s`+"\n", command, text, entry, label(h.ID))
		return
	}
	if _, err := strconv.Atoi(h.Number); err != nil && h.Level == 1 && !w.appendix {
		w.appendix = true
		w.line(`\appendix`)
	}
	if entry != text {
		command += "[{" + entry + "}]"
	}
	w.line(`\%s{%s}%s`+"\n", command, text, label(h.ID))
}

func (w *writer) list(list doc.List) {
	if len(list.Items) == 0 {
		return
	}
	name := "itemize"
	if list.Ordered {
		name = "enumerate"
	}
	w.environment(name, func() {
		for _, item := range list.Items {
			w.out.WriteString(`\item `)
			w.blocks(item)
		}
	})
}

func (w *writer) listing(l doc.Listing) {
	fixed := strings.NewReplacer("\t", "\u00a0\u00a0\u00a0\u00a0", " ", "\u00a0")
	w.environment("listing", func() {
		for line := range strings.SplitSeq(strings.TrimRight(l.Text, "\n"), "\n") {
			w.line(`\strut{}%s\par`, w.words(doc.Span{Text: fixed.Replace(line), Style: doc.Code}))
		}
	})
}

func (w *writer) figure(f doc.Figure, pinned bool) {
	file := path.Join("figures", f.Drawing.Name+".pdf")
	if b := f.Drawing.Bitmap; b != nil {
		file = fmt.Sprintf("figures/picture-%d.%s", f.Number, b.Format) // arXiv might not take the author's name for it
	}
	w.drawings[file] = f.Drawing
	picture := typeset.FitFigure(f)
	w.line(`\begin{figure}[%s]`, placement(pinned))
	w.line(`\centering`)
	w.line(`\includegraphics[width=%s,height=%s]{%s}`, big(picture.Width), big(picture.Height), file)
	w.line(`\caption{%s}%s`, w.text(f.Caption), label(f.ID))
	if note := typeset.Sourced(f.Note, f.Sources...); len(note) > 0 {
		w.line(`\vspace{-4pt}\note[\centering]{\linewidth}{%s}`, w.text(note))
	}
	w.line(`\end{figure}` + "\n")
}

func (w *writer) bibliography(b doc.Bibliography) {
	if len(b.Entries) == 0 {
		return
	}
	w.line(`\begin{thebibliography}{%d}`, len(b.Entries))
	for _, entry := range b.Entries {
		w.line(`\bibitem{%s} %s`, key(entry.ID), w.text(entry.Text))
	}
	w.line(`\end{thebibliography}` + "\n")
}

// big writes a length in TeX's big points, which are the PDF's points. It
// rounds down, so that what fitted still fits.
func big(l typeset.Length) string { return decimal(l) + "bp" }

func decimal(l typeset.Length) string {
	return strconv.FormatFloat(float64(l*10/typeset.Point)/10, 'f', -1, 64)
}
