package markdown

import (
	"html"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"sandpaper/render/doc"
)

// escaper writes a pipe as an entity, which means the same in and out of a
// table. GitHub looks for formulas after it has removed backslashes, so only an
// element of its own keeps a dollar sign from opening one.
var escaper = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", `*`, `\*`, `_`, `\_`, `[`, `\[`, `]`, `\]`, `~`, `\~`, `#`, `\#`, `{`, `\{`,
	`<`, `&lt;`, `>`, `&gt;`, `&`, `&amp;`, `|`, `&#124;`, `$`, `<span>$</span>`,
)

var (
	// GitHub makes links of bare addresses, and pictures of :names:.
	autolink = regexp.MustCompile(`(?i):\b|:[/+\\-]|@|www\.`)
	// What would open a list or underline a heading at the start of a line.
	blockStart = regexp.MustCompile(`^(?:[-+=]|\d{1,9}[.)](?: |$))`)
)

func escape(s string) string {
	s = escaper.Replace(doc.OneLine(s))
	if !strings.ContainsAny(s, ":@") && !strings.Contains(strings.ToLower(s), "www.") {
		return s
	}
	return autolink.ReplaceAllStringFunc(s, func(m string) string { return m[:1] + "<span></span>" + m[1:] })
}

func paragraph(text doc.Text) string {
	s := strings.TrimSpace(inline(text))
	if start := blockStart.FindString(s); start != "" {
		at := len(strings.TrimSuffix(start, " ")) - 1
		return s[:at] + `\` + s[at:]
	}
	return s
}

func inline(text doc.Text) string {
	spans := text.Merged()
	var b strings.Builder
	for i, span := range spans {
		linked := span.URL != "" || span.Target != ""
		spell := escape
		if span.Style&doc.Code != 0 {
			spell = code
		}
		s := emphasize(spell(span.Text), span.Style, linked || apart(spans, i))
		switch {
		case span.Style&doc.LineBreak != 0:
			s = "<br>"
		case span.Style&doc.Raised != 0 && linked:
			s = "[^" + span.Text + "]"
		case span.Style&doc.Raised != 0:
			s = "<sup>" + s + "</sup>"
		case span.URL != "":
			s = "[" + s + "](" + destination(span.URL) + ")"
		case span.Target != "":
			s = "[" + s + "](#" + destination(span.Target) + ")"
		case span.Style == 0 && i+1 < len(spans) && strings.HasSuffix(s, "!"):
			s = strings.TrimSuffix(s, "!") + `\!` // before a link it would make an image
		}
		b.WriteString(s)
	}
	return b.String()
}

// apart reports whether plain space or punctuation lies on both sides of a
// span. Only there are asterisks sure to be read as emphasis.
func apart(spans doc.Text, i int) bool {
	separates := func(neighbour doc.Span, r rune) bool {
		return neighbour.Style == 0 && (r == ' ' || strings.ContainsRune(`.,:;()`, r))
	}
	if i > 0 {
		if r, _ := utf8.DecodeLastRuneInString(spans[i-1].Text); !separates(spans[i-1], r) {
			return false
		}
	}
	if i+1 < len(spans) {
		r, _ := utf8.DecodeRuneInString(spans[i+1].Text)
		return separates(spans[i+1], r)
	}
	return true
}

func emphasize(s string, style doc.Style, asterisks bool) string {
	asterisks = asterisks && s == strings.TrimFunc(s, unicode.IsSpace)
	wrap := func(marks, element string) {
		if asterisks {
			s = marks + s + marks
		} else {
			s = "<" + element + ">" + s + "</" + element + ">"
		}
	}
	if style&doc.Italic != 0 {
		wrap("*", "em")
	}
	if style&doc.Bold != 0 {
		wrap("**", "strong")
	}
	return s
}

func code(s string) string {
	s = doc.OneLine(s)
	if strings.Contains(s, `\|`) { // a code span in a table has no way to spell this
		return "<code>" + escape(s) + "</code>"
	}
	fence := backticks(s, 1)
	if strings.Trim(s, "` ") != s && strings.Trim(s, " ") != "" {
		s = " " + s + " "
	}
	return fence + s + fence
}

// backticks returns a run of them that is longer than any in s.
func backticks(s string, least int) string {
	run := 0
	for _, r := range s {
		if run++; r != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// destination percent-encodes what would end a link or an attribute, and keeps the rest from reading as entities.
func destination(url string) string {
	if url = doc.PercentEncode(url, "()<>\\\"`|$"); html.UnescapeString(url) != url {
		return strings.ReplaceAll(url, "&", "&amp;")
	}
	return url
}
