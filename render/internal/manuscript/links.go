package manuscript

import (
	"net/url"
	"strings"

	"github.com/yuin/goldmark/ast"
	"golang.org/x/text/unicode/norm"

	"sandpaper/render/doc"
)

func (in *inliner) link(node ast.Node, destination string, span doc.Span) doc.Span {
	offset := offsetOf(node)
	address := in.filled(destination, offset)
	if strings.Contains(address, tokenEnd) { // it may stand for another character; see [unescaping]
		in.drawable(tokenEnd, offset)
	}
	if id, ok := strings.CutPrefix(address, "#"); ok {
		span.Target = in.target("section:"+norm.NFC.String(id), offset).id
	} else if span.URL = encoded(address); !isWebAddress(address) && !strings.HasPrefix(address, "mailto:") {
		in.refuse(offset, "%q cannot be followed from a PDF: link to an https:// address or to a section's #id", address)
	}
	return span
}

var percentSign = lazily(`%([[:xdigit:]]{2})?`)

// encoded spells an address so that the readers of all editions take it to the same place.
func encoded(address string) string {
	address = percentSign().ReplaceAllStringFunc(address, func(escape string) string {
		if escape == "%" {
			return "%25"
		}
		return escape
	})
	if page, fragment, found := strings.Cut(address, "#"); found {
		address = page + "#" + strings.ReplaceAll(fragment, "#", "%23")
	}
	return doc.PercentEncode(address, "\\\"<>^`{|}")
}

func isWebAddress(address string) bool {
	u, err := url.Parse(encoded(address))
	return err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.Host != ""
}
