package result

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Ref points at lines First to Last of a raw file, or at run.toml as a whole.
type Ref struct {
	File        string // relative to the run's folder: "raw/leaks.csv", "run.toml", "../base/raw/pins.csv"
	First, Last int    // 0 for a whole file
}

func (r Ref) String() string {
	switch r.First {
	case 0:
		return r.File
	case r.Last:
		return fmt.Sprintf("%s:%d", r.File, r.First)
	}
	return fmt.Sprintf("%s:%d-%d", r.File, r.First, r.Last)
}

// Refs is a set of raw rows.
type Refs []Ref

// Merged returns the same rows, sorted, in as few ranges as possible.
func (refs Refs) Merged() Refs {
	var merged Refs
	for _, r := range slices.SortedFunc(slices.Values(refs), func(a, b Ref) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.First, b.First))
	}) {
		if n := len(merged) - 1; n >= 0 && merged[n].File == r.File && r.First <= merged[n].Last+1 {
			merged[n].Last = max(merged[n].Last, r.Last)
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

func (refs Refs) String() string {
	words := make([]string, len(refs))
	for i, r := range refs {
		words[i] = r.String()
	}
	return strings.Join(words, " ")
}

// MarshalText writes "file:first-last", with spaces between.
func (refs Refs) MarshalText() ([]byte, error) { return []byte(refs.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (refs *Refs) UnmarshalText(text []byte) error {
	*refs = nil
	for word := range strings.FieldsSeq(string(text)) {
		file, lines, hasLines := strings.Cut(word, ":")
		ref := Ref{File: file}
		if hasLines {
			first, last, _ := strings.Cut(lines, "-")
			ref.First, _ = strconv.Atoi(first)
			ref.Last, _ = strconv.Atoi(cmp.Or(last, first))
			if ref.First < 1 || ref.Last < ref.First {
				return fmt.Errorf("%q does not name lines of a file", word)
			}
		}
		*refs = append(*refs, ref)
	}
	return nil
}
