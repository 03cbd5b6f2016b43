package cell

import (
	"encoding"
	"fmt"
	"strings"
)

// Unknown is how a cell says that its value is not known. An empty cell is an
// error instead, since it may be a value that was deleted by mistake.
const Unknown = "unknown"

// Maybe is a value that may be unknown. The zero value is unknown.
// A pointer to T must implement encoding.TextUnmarshaler.
type Maybe[T fmt.Stringer] struct {
	value T
	known bool
}

// Known wraps a value that is known.
func Known[T fmt.Stringer](value T) Maybe[T] { return Maybe[T]{value, true} }

// Get returns the value, and whether there is one.
func (m Maybe[T]) Get() (T, bool) { return m.value, m.known }

// Known reports whether there is a value.
func (m Maybe[T]) Known() bool { return m.known }

func (m Maybe[T]) String() string {
	if !m.known {
		return Unknown
	}
	return m.value.String()
}

// MarshalText writes the value or "unknown".
func (m Maybe[T]) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads the value or "unknown".
func (m *Maybe[T]) UnmarshalText(text []byte) error {
	*m = Maybe[T]{}
	if strings.EqualFold(string(text), Unknown) {
		return nil
	}
	parser, ok := any(&m.value).(encoding.TextUnmarshaler)
	if !ok {
		return fmt.Errorf("%T cannot be read from text", m.value)
	}
	if err := parser.UnmarshalText(text); err != nil {
		return fmt.Errorf("%w, or %q", err, Unknown)
	}
	m.known = true
	return nil
}
