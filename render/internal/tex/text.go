package tex

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"sandpaper/render/doc"
	"sandpaper/render/internal/typeset"
)

// target is something that text can refer to.
type target struct {
	number string
	cited  bool
}

func targetsOf(body []doc.Block) map[string]target {
	targets := map[string]target{}
	for _, block := range body {
		switch b := block.(type) {
		case doc.Heading:
			targets[b.ID] = target{number: b.Number}
		case doc.Table:
			targets[b.ID] = target{number: fmt.Sprint(b.Number)}
		case doc.Figure:
			targets[b.ID] = target{number: fmt.Sprint(b.Number)}
		case doc.Bibliography:
			for _, entry := range b.Entries {
				targets[entry.ID] = target{fmt.Sprint(entry.Number), true}
			}
		}
	}
	return targets
}

func (w *writer) text(text doc.Text) string {
	var b strings.Builder
	for _, span := range text.Merged() {
		b.WriteString(w.span(span))
	}
	source := strings.ReplaceAll(b.String(), ` [\cite{`, `~[\cite{`)
	if start := strings.TrimLeft(source, " "); strings.HasPrefix(start, "[") || strings.HasPrefix(start, "*") {
		return "{}" + start // or a preceding \\ or \item would take it for an argument
	}
	return source
}

func unlinked(text doc.Text) doc.Text {
	spans := make(doc.Text, len(text))
	for i, span := range text {
		spans[i] = doc.Span{Text: span.Text, Style: span.Style}
	}
	return spans
}

var styleCommands = []struct {
	style   doc.Style
	command string
}{{doc.Code, `\texttt`}, {doc.Italic, `\textit`}, {doc.Bold, `\textbf`}}

func (w *writer) span(span doc.Span) string {
	switch {
	case span.Style&doc.LineBreak != 0:
		return `\leavevmode\newline{}`
	case span.Style&doc.Raised != 0:
		return w.footnote(span)
	}
	source := w.words(span)
	if span.Target != "" {
		source = w.reference(source, span.Target)
	}
	for _, s := range styleCommands {
		if span.Style&s.style != 0 {
			source = s.command + "{" + source + "}"
		}
	}
	if span.URL != "" {
		source = `\href{` + address(span.URL) + `}{` + source + `}`
	}
	return source
}

// footnote sets a note at its first mark.
func (w *writer) footnote(mark doc.Span) string {
	note, unset := w.footnotes[mark.Target]
	switch {
	case mark.Target == "":
		return `\textsuperscript{` + w.escape(mark.Text) + `}`
	case !unset:
		return `\textsuperscript{\ref{` + key(mark.Target) + `}}`
	}
	delete(w.footnotes, note.ID)
	return `\footnote{` + label(note.ID) + strings.Join(w.texts(note.Paragraphs), `\par{}`) + `}`
}

// reference leaves the number to LaTeX, so that it stays right if the source is edited.
func (w *writer) reference(source, id string) string {
	t := w.targets[id]
	at := strings.LastIndex(source, t.number)
	switch numbered := t.number != "" && at >= 0; {
	case t.cited && numbered:
		return source[:at] + `\cite{` + key(id) + `}` + source[at+len(t.number):]
	case t.cited:
		return `\hyperlink{cite.` + key(id) + `}{` + source + `}`
	case numbered && strings.HasSuffix(source, t.number):
		source = source[:at] + `\ref*{` + key(id) + `}`
	}
	return `\hyperref[` + key(id) + `]{` + source + `}`
}

// words escapes a span's text, and marks where its long words may be divided.
func (w *writer) words(span doc.Span) string {
	const hashPart = 6 // letters between the marks in a hash
	words := strings.Split(doc.OneLine(span.Text), " ")
	for i, word := range words {
		var b strings.Builder
		start := 0
		for _, at := range typeset.Breaks(word, span) {
			before := word[at.Offset-1]
			knownToTeX := before == '-' && span.Style&doc.Code == 0
			if knownToTeX || at.Anywhere() && at.Offset-start < hashPart {
				continue
			}
			b.WriteString(w.escape(word[start:at.Offset]) + `\brk{}`)
			start = at.Offset
		}
		words[i] = b.String() + w.escape(word[start:])
	}
	return strings.Join(words, " ")
}

var escapes = map[rune]string{
	'#': `\#`, '$': `\$`, '%': `\%`, '&': `\&`, '_': `\_`, '{': `\{`, '}': `\}`,
	'\\': `\textbackslash{}`, '~': `\textasciitilde{}`, '^': `\textasciicircum{}`,
	'\'': `\textquotesingle{}`, '`': `\textasciigrave{}`,
	'\u00a0': "~", '\t': " ", '\n': " ",
}

func (w *writer) escape(text string) string {
	var b strings.Builder
	for _, r := range norm.NFC.String(text) {
		if escaped, ok := escapes[r]; ok {
			b.WriteString(escaped)
			continue
		}
		if !native(r) {
			w.foreign[r] = true
		}
		b.WriteRune(r)
	}
	return b.String()
}

var addressEscapes = strings.NewReplacer("%", `\%`, "#", `\#`, "&", `\&`)

// address writes a URL so that it survives inside another command's argument.
func address(url string) string {
	return addressEscapes.Replace(doc.PercentEncode(url, `\{}^$"`))
}

func label(id string) string {
	if id == "" {
		return ""
	}
	return `\label{` + key(id) + `}`
}

// key spells an ID in the characters that \label and \cite accept.
func key(id string) string {
	var b strings.Builder
	for _, c := range []byte(id) {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte("-:.", c) >= 0 {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "+%02x", c)
		}
	}
	return b.String()
}
