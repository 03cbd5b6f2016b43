package study

import (
	"errors"
	"io/fs"
	"reflect"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"sandpaper/internal/cell"
	"sandpaper/internal/fault"
)

// format is the newest version of study.toml and of a run's folder.
const format = 2

// read decodes a file of the study.
func read(fsys fs.FS, name string, into any, version *int) (*source, error) {
	data, err := cell.ReadBytes(fsys, name)
	if err != nil {
		return nil, err
	}
	return decode(name, data, into, version)
}

// decode fills a struct, of which version is the field for its format.
func decode(name string, data []byte, into any, version *int) (*source, error) {
	if len(data) > maxFileSize {
		return nil, fault.At(name, 0, "is larger than the limit of %d KiB: check that it is the right file", maxFileSize>>10)
	}
	text, err := cell.Text(name, data)
	if err != nil {
		return nil, err
	}
	if strings.Contains(strings.ToLower(text), "as_of") { // the pattern is slow
		text = bareDate.ReplaceAllString(text, `$1"$2"`)
	}
	file, err := index(name, text)
	if err != nil {
		return file, err
	}

	if err = toml.Unmarshal([]byte(text), into); err != nil {
		_ = toml.Unmarshal([]byte(text), &struct{ Format *int }{version}) // the decoder may have stopped short of it
	}
	switch {
	case *version > format: // before all else, since a newer file may differ in any way
		return nil, fault.At(name, file.line("format"), "has format %d, but this sandpaper reads only up to %d: install a newer release", *version, format)
	case err != nil:
		return nil, file.explain(err)
	case *version < 1:
		return nil, fault.At(name, file.line("format"), "has no format version: start it with format = %d", format)
	}
	file.unknownKeys(reflect.TypeOf(into))
	file.parseWords(reflect.ValueOf(into).Elem(), "")
	return file, file.complaints()
}

// bareDate is a date in TOML's own form, which the decoder gives only to its own types.
var bareDate = regexp.MustCompile(`(?mi)^([ \t]*as_of[ \t]*=[ \t]*)(\d[\w:./+-]*)`)

// explain puts an error of the decoder in the words of someone who edits the file.
func (s *source) explain(err error) error {
	message := strings.TrimPrefix(err.Error(), "toml: ")
	located, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fault.At(s.name, 0, "%s", message)
	}
	line, column := located.Position()
	rest := strings.Split(s.text+"\n", "\n")[line-1]
	rest = rest[min(column-1, len(rest)):]
	switch m := mismatch.FindStringSubmatch(message); {
	case m != nil:
		message = strings.Join(located.Key(), ".") + " must be " + wanted(m[1])
	case curlyQuote.MatchString(rest):
		message = `has curly quotes: replace them with "`
	case oddSpace.MatchString(rest):
		message = "has a no-break or other unusual space: replace it with a plain one"
	case strings.Contains(message, "escape"):
		message += `: put text that holds \ in single quotes`
	}
	return fault.At(s.name, line, "%s", message)
}

var (
	mismatch   = regexp.MustCompile(`^cannot decode TOML .* (\S+)$`) // ends with the Go type
	curlyQuote = regexp.MustCompile(`^[“”„‘’]`)
	oddSpace   = regexp.MustCompile(`^[\x{a0}\x{2000}-\x{200b}\x{202f}\x{3000}]`)
)

func wanted(goType string) string {
	switch {
	case goType == "int":
		return "a whole number, without quotes or a point"
	case goType == "bool":
		return "true or false, without quotes"
	case strings.HasSuffix(goType, "study.Author"):
		return `a list in this form: authors = [{ name = "Given Family" }, { name = "Other Author" }]`
	case strings.HasPrefix(goType, "[]"):
		return "a list, in [ ]"
	case goType == "string" || strings.HasPrefix(goType, "cell."):
		return "text, in quotes"
	}
	return "of another type: see docs/study.md"
}
