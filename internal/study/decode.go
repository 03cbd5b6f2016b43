package study

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"sandpaper/internal/csvfile"
	"sandpaper/internal/fault"
)

// format is the newest version of study.toml and of a run's folder.
const format = 1

// source is a decoded file, kept so that later complaints can name a line.
type source struct{ name, text string }

// at blames the first line that holds needle outside a comment, or else the whole file.
func (s source) at(needle, format string, args ...any) error {
	n := 0
	for line := range strings.Lines(s.text) {
		n++
		if code, _, _ := strings.Cut(line, "#"); needle != "" && strings.Contains(code, needle) {
			return fault.At(s.name, n, format, args...)
		}
	}
	return fault.At(s.name, 0, format, args...)
}

func decode[T Config | Run](fsys fs.FS, name string, into *T) (source, error) {
	text, err := csvfile.ReadText(fsys, name)
	if err != nil {
		return source{}, err
	}
	file := source{name, text}

	// The version comes first: a newer file would otherwise fail on its new keys.
	var version struct {
		Format int `toml:"format"`
	}
	switch err := toml.Unmarshal([]byte(text), &version); {
	case err != nil:
		return file, file.explain(err)
	case version.Format < 1:
		return file, file.at("format", "has no format version: start it with format = %d", format)
	case version.Format > format:
		return file, file.at("format", "has format %d, but this sandpaper reads only up to %d: install a newer release", version.Format, format)
	}
	return file, file.explain(toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(into))
}

func (s source) explain(err error) error {
	if err == nil {
		return nil
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var errs []error
		for _, e := range unknown.Errors {
			line, _ := e.Position()
			errs = append(errs, fault.At(s.name, line, "unknown key %s: check its spelling, and the table that it is under", strings.Join(e.Key(), ".")))
		}
		return errors.Join(errs...)
	}
	line, message := 0, strings.TrimPrefix(err.Error(), "toml: ")
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = located.Position()
		if lines := strings.Split(s.text, "\n"); line > 0 && line <= len(lines) && strings.ContainsAny(lines[line-1], "“”‘’") {
			message += `: replace the curly quotes with "`
		}
	}
	return fault.At(s.name, line, "%s", message)
}
