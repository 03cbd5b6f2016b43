// Package manuscript turns the Markdown files of paper/ and one run's results
// into a doc.Paper. docs/manuscript.md describes the language.
//
// A manuscript goes through four steps:
//
//  1. Each file is compiled as a text/template, and checked without being run (script.go, check.go).
//  2. An expander runs the templates, which write Markdown (expand.go). What an
//     action prints stands in it only as a token, so evidence cannot be mistaken for markup.
//  3. The Markdown is parsed, and its sections, tables and figures are numbered (outline.go).
//  4. A builder turns it into blocks, and fills in the tokens (tree.go).
//
// No step stops at a mistake. Each notes it and goes on, so that one build reports them all.
//
// A new action is a method of the expander that actions.go lists. If it takes a key, check.go lists it too.
package manuscript

import (
	"cmp"
	"crypto/sha256"
	"io/fs"
	"slices"

	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
	"sandpaper/internal/method"
	"sandpaper/internal/result"
	"sandpaper/internal/study"
	"sandpaper/render/doc"
)

// Source is all that a paper is made from. The keys of its maps are paths from
// the run's folder, as in a [result.Ref].
type Source struct {
	// Files is the study's root, of which only paper/ is read. Take it from an
	// os.Root, so that no link leads out of it.
	Files fs.FS
	Title study.Paper
	Names method.Names // of the study's subjects and engines, to tell a slip in a key

	Run     string
	Date    cell.Date // the run's as-of date
	Results *result.Set
	Digests map[string][sha256.Size]byte // of run.toml and the raw files
	Cited   map[string]evidence.File     // the files that facts rest on
}

// A composition is what the files of a manuscript share.
type composition struct {
	Source
	mistakes
	draw func(figure string, results *result.Set) (doc.Drawing, error)

	paper   *doc.Paper
	inserts []insert
	works   works
	labels  map[string]label
	outline outline

	sourceRows [][]doc.Text // for {{sources}}
}

// Compose builds the paper. Its error holds a *fault.Input for each mistake.
// If there is none, claims that do not hold are a *fault.Unmet.
func Compose(source Source, draw func(figure string, results *result.Set) (doc.Drawing, error)) (*doc.Paper, error) {
	c := &composition{Source: source, draw: draw, labels: map[string]label{}}
	c.paper = c.titlePage()
	files, err := c.readFiles()
	if err != nil {
		return nil, err
	}
	c.readWorks()

	e := &expander{composition: c, charted: map[string]bool{}, usedInSection: map[doc.Use]bool{}}
	e.compile(files)
	parser := newParser()
	builders := make([]*builder, len(files))
	for i, file := range files {
		builders[i] = c.parse(parser, e.expand(file))
	}
	broken := e.brokenClaims()
	c.partial = c.partial || broken != nil
	for _, b := range builders {
		b.number()
	}
	parts := map[part]*[]doc.Block{notice: &c.paper.Notice, abstract: &c.paper.Abstract, body: &c.paper.Body}
	for _, b := range builders {
		*parts[b.part()] = append(*parts[b.part()], b.build()...)
	}
	c.listWorks()
	if err := cmp.Or(c.err(), broken); err != nil {
		return nil, err
	}
	c.listSources()
	c.paper.Uses, c.paper.Typed, c.paper.Files = usesIn(builders, e.useCount), distinct(c.paper.Typed), distinct(c.paper.Files)
	return c.paper, nil
}

func (c *composition) titlePage() *doc.Paper {
	text := func(s string) string {
		if err := undrawable(oneLine(s)); err != nil {
			c.refuseAt(doc.Position{File: study.ConfigFile}, "title or authors: %w", err)
		}
		return oneLine(s)
	}
	paper := &doc.Paper{Title: text(c.Title.Title), Subtitle: text(c.Title.Subtitle), Run: c.Run, Date: c.Date}
	for _, author := range c.Title.Authors {
		paper.Authors = append(paper.Authors, doc.Author{Name: text(author.Name), Affiliation: text(author.Affiliation)})
	}
	return paper
}

// distinct drops the repeats that loops make, and keeps the order.
func distinct[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}
