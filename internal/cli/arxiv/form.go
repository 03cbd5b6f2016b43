package arxiv

import (
	"regexp"
	"strings"

	"sandpaper/internal/plain"
	"sandpaper/render/doc"
)

// The limits of the form, in characters. Of the title and the comments, arXiv's
// newer checks allow more than its older form does, and these suit both.
const (
	titleLimit    = 240
	abstractLimit = 1920
	commentsLimit = 400
)

// Form is the text for the fields of arXiv's submission form.
type Form struct {
	Title, Authors, Abstract, Comments string
	Abridged                           bool // the paper's abstract is over the limit
}

type field struct{ name, text string }

func (f Form) fields() []field {
	return []field{{"Title", f.Title}, {"Authors", f.Authors}, {"Abstract", f.Abstract}, {"Comments", f.Comments}}
}

// String returns each field below its name, ready to be pasted.
func (f Form) String() string {
	var parts []string
	for _, field := range f.fields() {
		parts = append(parts, field.name+":\n"+field.text+"\n")
	}
	return strings.Join(parts, "\n")
}

// newForm leaves out the page count if it is zero, which stands for unknown.
// It takes the first wording of the changes that fits.
func newForm(p *doc.Paper, pages int, changes []string) Form {
	title := p.Title
	if p.Subtitle != "" {
		separator := ": "
		if strings.Contains(title, ":") {
			separator = ". "
		}
		title += separator + p.Subtitle
	}
	authors := make([]string, len(p.Authors))
	for i, author := range p.Authors {
		authors[i] = author.String()
	}
	f := Form{Title: toASCII(title), Authors: toASCII(strings.Join(authors, ", "))}
	// On the form, an indented line starts a paragraph.
	f.Abstract, f.Abridged = abridge(strings.Join(paragraphs(p.Abstract), "\n  "))

	comments := size(p, pages) + ". Raw and derived data are in the ancillary files."
	if f.Abridged {
		comments += " Abstract abridged."
	}
	f.Comments = comments
	for _, wording := range changes {
		if f.Comments = toASCII(comments + " " + wording); len(f.Comments) <= commentsLimit {
			break
		}
	}
	return f
}

func paragraphs(blocks []doc.Block) []string {
	var texts []string
	for _, block := range blocks {
		switch b := block.(type) {
		case doc.Paragraph:
			texts = append(texts, toASCII(b.Text.String()))
		case doc.Quotation:
			texts = append(texts, paragraphs(b.Blocks)...)
		case doc.Listing:
			texts = append(texts, toASCII(b.Text))
		case doc.List:
			for _, item := range b.Items {
				texts = append(texts, paragraphs(item)...)
			}
		}
	}
	return texts
}

var sentenceEnd = regexp.MustCompile(`([.?!]["')]?)\s+[A-Z]`)

// abridge drops whole sentences from the end until the abstract is within the limit.
func abridge(abstract string) (text string, abridged bool) {
	if len(abstract) <= abstractLimit {
		return abstract, false
	}
	text = abstract
	for _, match := range sentenceEnd.FindAllStringSubmatchIndex(abstract, -1) {
		if end := match[3]; end <= abstractLimit {
			text, abridged = abstract[:end], true
		}
	}
	return text, abridged
}

func size(p *doc.Paper, pages int) string {
	figures, tables := 0, 0
	for _, block := range p.Body {
		switch b := block.(type) {
		case doc.Figure:
			figures++
		case doc.Table:
			tables = max(tables, b.Number) // the parts of a split table count once
		}
	}
	text := plain.Count(figures, "figure") + ", " + plain.Count(tables, "table")
	if pages > 0 {
		text = plain.Count(pages, "page") + ", " + text
	}
	return text
}
