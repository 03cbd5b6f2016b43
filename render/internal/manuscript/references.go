package manuscript

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"sandpaper/internal/cell"
	"sandpaper/internal/fault"
	"sandpaper/render/doc"
	"sandpaper/render/internal/bibtex"
)

const (
	referencesFile = folder + "/references.csv"
	bibtexFile     = folder + "/references.bib"
)

// A work is a row of references.csv, or an entry of references.bib.
type work struct {
	ID      string `csv:"id" row:"key,need,lower"`
	Authors string `csv:"authors"`
	Title   string `csv:"title" row:"need"`
	Venue   string `csv:"venue"`
	Year    string `csv:"year"`
	URL     string `csv:"url"`

	// fault is reported only if the work is cited: an exported library holds much that is not.
	fault error `csv:"-"`
}

// pastedTeX marks a cell that was copied from BibTeX.
var pastedTeX = lazily(`[\\{]`)

// Validate is called for each row of the CSV, whose reader adds the line to what it returns.
func (w *work) Validate() (err error) {
	if pastedTeX().MatchString(w.Authors) && strings.Contains(w.Authors, " and ") {
		if w.Authors, err = bibtex.Names(w.Authors); err != nil {
			return fmt.Errorf("column authors: %w", err)
		}
	}
	for _, text := range []*string{&w.Authors, &w.Title, &w.Venue} {
		if typed := *text; pastedTeX().MatchString(typed) {
			if *text, err = bibtex.Text(typed); err != nil {
				return fmt.Errorf("%q: %w", typed, err)
			}
		}
	}
	return w.check()
}

func (w *work) check() error {
	if w.URL != "" && !isWebAddress(w.URL) {
		return fmt.Errorf("url: %q is not a web address: start it with https://", w.URL)
	}
	return undrawable(oneLine(w.text().String()))
}

func (w *work) text() doc.Text {
	var text doc.Text
	sentence := func(s string, style doc.Style) {
		if s = typesetProse(oneLine(s), ' ', ' '); s == "" {
			return
		}
		stop := ". "
		if strings.ContainsAny(s[len(s)-1:], ".?!") {
			stop = " "
		}
		text = appendSpan(appendSpan(text, doc.Span{Text: s, Style: style}), doc.Span{Text: stop})
	}
	sentence(w.Authors, 0)
	sentence(w.Title, doc.Italic)
	sentence(commas(w.Venue, strings.TrimSuffix(w.Year, ".0")), 0) // a program that saves tables may write 2024.0
	if w.URL == "" {
		return trimEnd(text)
	}
	return append(text, doc.Span{Text: w.URL, URL: encoded(w.URL)})
}

// commas joins the parts that are not empty.
func commas(parts ...string) string {
	return strings.Join(distinct(slices.DeleteFunc(parts, func(part string) bool { return part == "" })), ", ")
}

// readWorks allows a manuscript that cites nothing to have no file of references.
func (c *composition) readWorks() {
	c.works = works{byID: map[string]work{}, numbers: map[string]int{}}
	for _, source := range []struct {
		file string
		read func(text string) error
	}{{referencesFile, c.readCSV}, {bibtexFile, c.readBibTeX}} {
		text, err := cell.ReadText(c.Files, source.file)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err == nil {
			err = source.read(text)
		}
		c.paper.Files = append(c.paper.Files, source.file)
		c.record(doc.Position{File: source.file}, err)
		c.works.partial = c.works.partial || err != nil
	}
}

func (c *composition) readCSV(text string) error {
	rows, err := cell.Decode[work](referencesFile, []byte(text))
	for _, row := range rows {
		c.works.byID[row.ID] = row
	}
	return err
}

func (c *composition) readBibTeX(text string) error {
	entries, broken := bibtex.Parse(bibtexFile, text)
	for _, err := range broken {
		c.record(doc.Position{File: bibtexFile}, err)
		c.works.partial = true
	}
	byKey := map[string]bibtex.Entry{}
	for _, entry := range entries {
		byKey[strings.ToLower(entry.Key)] = entry
	}
	for _, entry := range entries {
		w := workOf(entry, byKey[strings.ToLower(entry.Fields["crossref"].TeX)])
		if other, taken := c.works.byID[w.ID]; taken && other != w {
			w.fault = fault.At(bibtexFile, entry.Line, "the key %s also names another work, here or in %s: rename one", entry.Key, referencesFile)
		}
		c.works.byID[w.ID] = w
	}
	return nil
}

// workOf takes from an entry what a reference prints. parent is the entry that its crossref names, if any.
func workOf(entry, parent bibtex.Entry) work {
	w := work{ID: strings.ToLower(entry.Key)}
	read := func(decode func(string) (string, error), names ...string) string {
		for _, name := range names {
			if field := cmp.Or(entry.Fields[name], parent.Fields[name]); strings.TrimSpace(field.TeX) != "" {
				text, err := decode(field.TeX)
				if err != nil && w.fault == nil {
					w.fault = fault.At(bibtexFile, field.Line, "%s of %s: %w", name, entry.Key, err)
				}
				return text
			}
		}
		return ""
	}
	text := func(names ...string) string { return read(bibtex.Text, names...) }
	address := func(name string) string {
		return read(func(tex string) (string, error) { return bibtex.Verbatim(tex), nil }, name)
	}

	w.Authors, w.Title = read(bibtex.Names, "author", "editor"), text("title")
	if subtitle := text("subtitle"); subtitle != "" {
		w.Title += ": " + subtitle
	}
	w.Year, _, _ = strings.Cut(text("year", "date"), "-")
	venue := text("journal", "journaltitle", "booktitle", "school", "institution", "howpublished", "publisher", "organization")
	if _, typedAs := entry.Fields["booktitle"]; !typedAs && parent.Key != "" {
		venue, _ = bibtex.Text(cmp.Or(parent.Fields["booktitle"].TeX, parent.Fields["title"].TeX, venue))
	}
	if w.URL = address("url"); isWebAddress(venue) {
		w.URL, venue = cmp.Or(w.URL, venue), ""
	}
	if doi := address("doi"); w.URL == "" && doi != "" {
		if w.URL = doi; !isWebAddress(doi) {
			w.URL = "https://doi.org/" + strings.NewReplacer("#", "%23", "?", "%3F").Replace(doi)
		}
	}
	if eprint := address("eprint"); eprint != "" && strings.EqualFold(text("archiveprefix", "eprinttype"), "arxiv") {
		venue, w.URL = cmp.Or(venue, "arXiv:"+eprint), cmp.Or(w.URL, "https://arxiv.org/abs/"+eprint)
	}
	issue := text("volume")
	if number := text("number"); number != "" && issue != "" {
		issue += "(" + number + ")"
	} else if number != "" {
		issue = number
	}
	pages := text("pages")
	if pages != "" {
		pages = "pp.\u00a0" + pageRange().ReplaceAllString(pages, "–")
	}
	w.Venue = commas(strings.TrimSpace(venue+" "+issue), pages)
	if w.Venue == "" { // a manager fills this field with its own bookkeeping, but a bare entry may have nothing else
		if w.Venue = text("note"); isWebAddress(w.Venue) {
			w.URL, w.Venue = cmp.Or(w.URL, w.Venue), ""
		}
	}

	if w.fault == nil && w.Title == "" {
		w.fault = fault.At(bibtexFile, entry.Line, "the entry %s has no title: add one", entry.Key)
	} else if err := w.check(); w.fault == nil && err != nil {
		w.fault = fault.At(bibtexFile, entry.Line, "the entry %s: %w", entry.Key, err)
	}
	return w
}

var pageRange = lazily(`\s*-+\s*`)
