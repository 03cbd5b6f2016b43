// Package plain sets text for a terminal.
package plain

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// width is where prose is wrapped.
const width = 100

// Line puts text on one line, and disarms the characters that could steer a terminal.
func Line(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case !unicode.IsGraphic(r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Squeeze puts foreign text on one line, with one space for each run of spaces and unprintable characters.
func Squeeze(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "?"), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
}

// Clip cuts text that is longer than so many bytes, and shows that it did.
func Clip(text string, most int) string {
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "…"
	}
	return text
}

// Wrap breaks prose into lines that fit after an indent.
func Wrap(text string, indent int) []string {
	var lines []string
	for word := range strings.FieldsSeq(Line(text)) {
		if last := len(lines) - 1; last >= 0 && indent+utf8.RuneCountInString(lines[last]+word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// Count returns "1 fact" or "2 facts".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Marked returns a value, with its mark in brackets if it has one.
func Marked(value, mark string) string {
	if mark == "" {
		return value
	}
	return value + " (" + mark + ")"
}
