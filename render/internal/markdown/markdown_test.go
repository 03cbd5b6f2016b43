package markdown_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"sandpaper/render/doc"
	"sandpaper/render/internal/markdown"
)

func plain(s string) doc.Text { return doc.Text{{Text: s}} }

func TestLayout(t *testing.T) {
	item := func(s string) []doc.Block { return []doc.Block{doc.Paragraph{Text: plain(s)}} }
	got := markdown.Render(&doc.Paper{
		Title: "Title", Subtitle: "Sub", Run: "r", Authors: []doc.Author{{Name: "Author", Affiliation: "Place"}},
		Notice: slices.Concat(item("One."), item("Two.")), Abstract: item("It costs $5 or $6."),
		Body: []doc.Block{
			doc.Heading{Level: 1, Number: "1", ID: "section-a", Text: plain("First")},
			doc.Paragraph{Text: doc.Text{{Text: "See "}, {Text: "Table 1", Target: "table-t"}, {Text: ", "}, {Text: "now", Style: doc.Bold}, {Text: "."}}},
			doc.List{Ordered: true, Items: [][]doc.Block{append(item("a"), doc.List{Items: [][]doc.Block{item("b")}}), item("c")}},
			doc.Listing{Text: "```\ncode"},
			doc.Table{
				Number: 1, ID: "table-t", Caption: plain("Cap."), Note: plain("Note."), Source: "data/r/tables/t.csv",
				Columns: []doc.Column{{Heading: "Name"}, {Heading: "N", Numeric: true}},
				Rows:    [][]doc.Text{{{{Text: "a|b", Style: doc.Code}}, plain("−3")}},
			},
			doc.Figure{Number: 1, ID: "figure-f", Caption: plain("Cap."), Drawing: doc.Drawing{Name: "f"}, Sources: []string{"data/r/tables/t.csv"}},
			doc.Bibliography{Entries: []doc.Reference{{Number: 1, ID: "reference-1", Text: doc.Text{{Text: "Work", URL: "https://[::1]/a_(b)?c&amp;d"}}}}},
		},
	})
	want := strings.ReplaceAll(`# Title

**Sub**

Author (Place)

Evidence as of 1970-01-01

> One.
>
> Two.

## Abstract

It costs <span>$</span>5 or <span>$</span>6.

## Contents

- [1 First](#section-a)

## <a id="section-a"></a>1 First

See [Table 1](#table-t), **now**.

1. a

   - b
2. c

''''
'''
code
''''

<a id="table-t"></a>**Table 1.** Cap.

| Name | N |
| :-- | --: |
| 'a\|b' | −3 |

<sub>Note. Data: ['t.csv'](../../data/r/tables/t.csv)</sub>

<a id="figure-f"></a>![Figure 1](../../figures/r/f.svg)

**Figure 1.** Cap.

<sub>Data: ['t.csv'](../../data/r/tables/t.csv)</sub>

1. <a id="reference-1"></a>[Work](https://[::1]/a_%28b%29?c&amp;amp;d)
`, "'", "`")
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Error(diff)
	}
}

var markup = []string{
	"a", "b c", " ", "*", "**", "_", "`", "``", "|", `\`, "<script>", "<", "&amp;", "[", "](x)", "!", "~~", "#", "$", "=1+1", "-", "+", "1.", "1)",
	">", "(", ")", ".", ":", "https://example.org", "www.example.org", "a@example.org", "\n", "---", "===", "“",
}

// A glyph is a character as a reader sees it.
type glyph struct {
	Char   string
	Style  doc.Style
	Linked bool
}

func glyphsOf(s string, style doc.Style, linked bool) (glyphs []glyph) {
	for _, r := range strings.Join(strings.Fields(s), "") {
		glyphs = append(glyphs, glyph{string(r), style, linked})
	}
	return glyphs
}

func shown(t *testing.T, node *html.Node, style doc.Style, linked bool) (glyphs []glyph) {
	for child := range node.ChildNodes() {
		styles := map[string]doc.Style{"strong": doc.Bold, "em": doc.Italic, "code": doc.Code, "a": 0, "span": 0}
		if child.Type == html.TextNode {
			glyphs = append(glyphs, glyphsOf(child.Data, style, linked)...)
		} else if more, ok := styles[child.Data]; ok {
			glyphs = append(glyphs, shown(t, child, style|more, linked || child.Data == "a")...)
		} else {
			t.Fatalf("text became the element %s", child.Data)
		}
	}
	return glyphs
}

// Whatever a span holds, a GitHub-flavoured parser gives back the same characters in the same styles.
func TestTextStaysText(t *testing.T) {
	gfm := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	span := rapid.Custom(func(t *rapid.T) doc.Span {
		s := doc.Span{
			Text:   strings.Join(rapid.SliceOfN(rapid.SampledFrom(markup), 1, 4).Draw(t, "text"), ""),
			Style:  rapid.SampledFrom([]doc.Style{0, 0, 0, doc.Bold, doc.Italic, doc.Code, doc.Bold | doc.Italic, doc.Bold | doc.Code}).Draw(t, "style"),
			Target: rapid.SampledFrom([]string{"", "", "", "x"}).Draw(t, "target"),
		}
		if s.Style&doc.Code != 0 { // goldmark, unlike GitHub, reads a backtick as part of an e-mail address
			s.Text = strings.ReplaceAll(s.Text, "@", "")
		}
		return s
	})
	const seeds = 1000
	for seed := range seeds {
		text := doc.Text(rapid.SliceOfN(span, 1, 4).Example(seed))
		var want []glyph
		for _, s := range text {
			want = append(want, glyphsOf(s.Text, s.Style, s.Target != "")...)
		}
		if want == nil {
			continue
		}
		for element, block := range map[string]doc.Block{
			"p":  doc.Paragraph{Text: text},
			"td": doc.Table{Columns: []doc.Column{{Heading: "H"}}, Rows: [][]doc.Text{{text}}},
		} {
			source := markdown.Render(&doc.Paper{Title: "T", Run: "r", Body: []doc.Block{block}})
			var page bytes.Buffer
			if err := gfm.Convert(source, &page); err != nil {
				t.Fatal(err)
			}
			root, _ := html.Parse(&page)
			var got []glyph
			for node := range root.Descendants() {
				if node.Type == html.ElementNode && node.Data == element {
					got = shown(t, node, 0, false)
				}
			}
			if !slices.Equal(want, got) {
				t.Fatalf("%s\n%s", source, cmp.Diff(want, got))
			}
		}
	}
}
