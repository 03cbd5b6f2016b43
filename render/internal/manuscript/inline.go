package manuscript

import (
	"bytes"
	"html"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"golang.org/x/text/unicode/norm"

	"sandpaper/render/doc"
)

// A setting is the kind of block that inline text stands in.
type setting int

const (
	inProse setting = iota
	inFootnote
	inHeading
	inCaption
	inCell
)

// A stretch is the inline nodes below a parent, as far as they lie between two offsets.
type stretch struct {
	parent   ast.Node
	from, to int
}

// all returns the whole text of a block.
func all(block ast.Node) stretch {
	lines := block.Lines()
	if lines.Len() == 0 {
		return stretch{}
	}
	return stretch{block, lines.At(0).Start, lines.At(lines.Len() - 1).Stop}
}

// A piece is a span, and whether the author typed it as prose.
type piece struct {
	doc.Span
	prose bool
}

// An inliner flattens the inline nodes of one block.
type inliner struct {
	*builder
	stretch
	setting setting
	pieces  []piece
	prose   []byte // the stretch as it was typed, with all else masked
}

func (b *builder) inline(s stretch, setting setting) doc.Text {
	if s.from >= s.to {
		return nil
	}
	in := inliner{builder: b, stretch: s, setting: setting, prose: bytes.Repeat([]byte(masked), s.to-s.from)}
	in.children(s.parent, doc.Span{}, 0)
	b.refuseSlips(bytes.TrimRight(in.prose, masked), s.from)
	return typeset(in.pieces)
}

func (in *inliner) children(parent ast.Node, format doc.Span, depth int) {
	if depth > maxNesting {
		in.refuse(offsetOf(parent), "emphasis is nested more than %d deep", maxNesting)
		return
	}
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		inner := format
		switch n := node.(type) {
		case *ast.Text:
			node = in.textRun(n, format)
		case *ast.CodeSpan:
			inner.Style |= doc.Code
			if first := in.markdown[offsetOf(n):]; texQuotes().Match(first[:min(len(first), in.to-offsetOf(n))]) {
				in.refuse(offsetOf(n), `TeX's quotation marks would be set as code: write "these"`)
			}
			in.children(n, inner, depth+1)
		case *ast.Emphasis:
			if n.Level == 1 {
				inner.Style |= doc.Italic
			} else {
				inner.Style |= doc.Bold
			}
			in.children(n, inner, depth+1)
		case *ast.Link:
			in.children(n, in.link(n, unescape(string(n.Destination)), format), depth+1)
		case *ast.AutoLink:
			address := string(n.URL(in.markdown))
			if n.AutoLinkType == ast.AutoLinkEmail {
				address = "mailto:" + address
			}
			inner = in.link(n, address, format)
			inner.Text = in.plain(string(n.Label(in.markdown)), offsetOf(n))
			in.pieces = append(in.pieces, piece{Span: inner})
		case *extast.FootnoteLink:
			in.markFootnote(n)
		case *citationNode:
			in.inserted(in.citationOf(n), offsetOf(n), format)
		default:
			in.unsupported(n)
		}
	}
}

var texQuotes = lazily("\\A``[^`]*''[^`]*\\s``\\S")

// textRun adds a text node and those that continue it, as the parser cuts words
// wherever markup might have begun. It returns the last node that it used.
func (in *inliner) textRun(n *ast.Text, format doc.Span) ast.Node {
	start, stop := n.Segment.Start, n.Segment.Stop
	for {
		next, ok := n.NextSibling().(*ast.Text)
		if !ok || next.Segment.Start != stop || n.SoftLineBreak() || n.HardLineBreak() {
			break
		}
		n, stop = next, next.Segment.Stop
	}
	start = min(max(start, in.from), in.to)
	stop = max(min(stop, in.to), start)
	source, done := in.markdown[start:stop], 0
	if format.Style&doc.Code == 0 {
		copy(in.prose[start-in.from:], source)
	}
	for _, m := range token().FindAllIndex(source, -1) {
		in.typed(string(source[done:m[0]]), start+done, format)
		in.inserted(in.insertAt(source[m[0]:m[1]]), start+m[0], format)
		done = m[1]
	}
	in.typed(string(source[done:]), start+done, format)
	if n.SoftLineBreak() || n.HardLineBreak() {
		in.endLine(stop, n.HardLineBreak(), format)
	}
	return n
}

func (in *inliner) endLine(offset int, forced bool, format doc.Span) {
	// The next line starts after any indent and any marks of a quotation.
	rest := in.markdown[offset:in.to]
	_, next, _ := bytes.Cut(rest, []byte("\n"))
	copy(in.prose[offset-in.from:], bytes.Repeat([]byte("\n"), len(rest)-len(bytes.TrimLeft(next, "> \t"))))

	switch format.Text = " "; {
	case forced && (in.setting == inProse || in.setting == inFootnote):
		in.pieces = append(in.pieces, piece{Span: doc.Span{Text: " ", Style: doc.LineBreak}})
	case forced && rest[0] == '\\':
		in.refuse(offset, "a heading or a caption cannot hold a line break: remove the backslash")
	default:
		in.pieces = append(in.pieces, piece{format, true})
	}
}

// A word in which a backslash stands before a letter is a path or a pattern, and keeps them all.
var escapeOrEntity = lazily(`(?:[^\s\\]|\\[[:punct:]])*\\[[:alnum:]]\S*|\\[[:punct:]]|&#?\w{1,32};`)

// unescaping passes on in turn what stands as it is, and each character that an escape spells.
func unescaping(s string, add func(part string, asItIs bool)) {
	done := 0
	if strings.ContainsAny(s, `\&`) {
		for _, m := range escapeOrEntity().FindAllStringIndex(s, -1) {
			match := s[m[0]:m[1]]
			decoded := html.UnescapeString(match)
			switch {
			case match[0] == '\\' && len(match) == 2 && !isAlphanumeric(rune(match[1])):
				decoded = match[1:]
			case strings.Contains(match, `\`) || len(decoded) > 1 && strings.HasSuffix(decoded, ";"): // &notes; is not &not;es;
				continue
			case decoded == tokenStart:
				decoded = tokenEnd // refused like any other character without a glyph, but opens no token
			}
			add(s[done:m[0]], true)
			add(decoded, false)
			done = m[1]
		}
	}
	add(s[done:], true)
}

func unescape(s string) string {
	var b strings.Builder
	unescaping(s, func(part string, _ bool) { b.WriteString(part) })
	return b.String()
}

// typed adds text that stands in the source.
func (in *inliner) typed(s string, offset int, format doc.Span) {
	add := func(s string, prose bool) {
		format.Text = in.drawable(oneLine(s), offset)
		in.pieces = append(in.pieces, piece{format, prose})
	}
	if format.Style&doc.Code != 0 {
		add(s, false)
		return
	}
	unescaping(s, add)
	in.noteNumerals(unescape(s), offset)
}

func (in *inliner) noteNumerals(s string, offset int) {
	if in.setting == inHeading {
		return
	}
	for _, numeral := range numerals(s) {
		in.paper.Typed = append(in.paper.Typed, doc.Literal{Text: numeral, At: in.position(offset)})
	}
}

func (in *inliner) inserted(what insert, offset int, format doc.Span) {
	switch what.(type) {
	case *float:
		if in.setting == inCaption {
			return
		}
	case captionEnd: // where it is out of place, so is its float
		return
	}
	_, typed := what.(constant)
	for _, span := range in.resolve(what, offset) {
		if typed && span.Fact == "" && format.Style&doc.Code == 0 {
			in.noteNumerals(span.Text, offset)
		}
		span.Style |= format.Style
		if span.Target == "" && span.URL == "" {
			span.Target, span.URL = format.Target, format.URL
		}
		in.pieces = append(in.pieces, piece{Span: span})
	}
}

// resolve returns the text that an insert stands for.
func (b *builder) resolve(what insert, offset int) doc.Text {
	var text doc.Text
	switch v := what.(type) {
	case printed:
		text = slices.Clone(doc.Text(v))
	case constant:
		text = slices.Clone(doc.Text(v))
	case citation:
		text = b.numberCitation(v, b.position(offset))
	case crossReference:
		target := b.target(string(v), offset)
		text = doc.Text{{Text: target.name, Target: target.id}}
	default:
		b.refuse(offset, "a table, figure or bibliography cannot stand inside other text: give it lines of its own")
	}
	for i := range text {
		text[i].Text = b.drawable(oneLine(text[i].Text), offset)
	}
	return text
}

// plain fills in the tokens of text that has no styles: code, a printed address or an id.
func (b *builder) plain(source string, offset int) string {
	filled := b.filled(source, offset)
	b.drawable(oneLine(filled), offset)
	return norm.NFC.String(filled)
}

func (b *builder) filled(source string, offset int) string {
	return token().ReplaceAllStringFunc(source, func(m string) string { return b.resolve(b.insertAt([]byte(m)), offset).String() })
}
