package manuscript

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template"

	"sandpaper/internal/fault"
	"sandpaper/internal/method"
	"sandpaper/internal/result"
	"sandpaper/render/doc"
)

var actionNames = slices.Sorted(maps.Keys(new(expander).actions()))

// actions is the manuscript's language.
func (e *expander) actions() template.FuncMap {
	return template.FuncMap{
		"fact":    e.spelt(spell),
		"words":   e.spelt(spellOut),
		"count":   e.count,
		"value":   e.value,
		"note":    e.note,
		"literal": func(text string) printed { return printed{{Text: text}} },
		"url":     e.url,

		"holds":     e.holds,
		"claim":     e.claim,
		"not":       e.not,
		"undecided": func() decided { return decided(e.undecided) },
		"every":     e.forAll(result.True),
		"none":      e.forAll(result.False),

		"rows":   e.rows,
		"items":  e.items,
		"which":  e.which,
		"has":    e.has,
		"list":   list,
		"listof": e.listOf,
		"plural": plural,

		"table":        e.table,
		"figure":       e.figure,
		"chart":        e.chart,
		"digests":      e.digests,
		"sources":      e.sources,
		"shown":        e.shown,
		"ref":          e.ref,
		"cite":         e.cite,
		"bibliography": e.bibliography,

		// The built-in functions that can make a string grow without end.
		"print":    func(args ...any) (string, error) { return e.bounded(fmt.Sprint(args...)) },
		"println":  func(args ...any) (string, error) { return e.bounded(fmt.Sprintln(args...)) },
		"printf":   e.printf,
		"html":     needless,
		"js":       needless,
		"urlquery": needless,
	}
}

func (e *expander) url() printed {
	if e.Title.URL == "" {
		return nil
	}
	return printed{{Text: e.Title.URL, URL: encoded(e.Title.URL)}}
}

// fill replaces each * of the patterns with the next argument, or else the last.
func fill(args []any, patterns ...string) ([]string, error) {
	filled, next := make([]string, len(patterns)), 0
	for i, pattern := range patterns {
		if filled[i] = pattern; !strings.Contains(pattern, "*") {
			continue
		}
		parts := strings.Split(pattern, "*")
		for j := 1; j < len(parts); j, next = j+1, next+1 {
			if len(args) == 0 {
				return nil, fmt.Errorf("nothing fills the * in %q: add an argument, such as the dot", pattern)
			}
			switch arg := args[min(next, len(args)-1)].(type) {
			case string, int, printed:
				parts[j] = fmt.Sprint(arg) + parts[j]
			case nil:
				return nil, fmt.Errorf("nothing fills the * in %q: the dot has a value only inside range and with", pattern)
			default:
				return nil, fmt.Errorf("%v cannot fill the * in %q: give one name", arg, pattern)
			}
		}
		filled[i] = strings.Join(parts, "")
	}
	if next < len(args) {
		return nil, fmt.Errorf("%q has more arguments than *s: remove %v", strings.Join(patterns, " "), args[next])
	}
	return filled, nil
}

// lookUp takes a fact that the run lacks for inconclusive, once it has noted the mistake.
func (e *expander) lookUp(key string, role doc.Role) (*result.Fact, error) {
	fact, ok := e.Results.Fact(key)
	if !ok {
		if e.partial = true; !e.knownAt(e.at) && len(e.found) <= maxReported { // a hint is slow to find
			e.recordAction(fmt.Errorf("run %s has no fact %q%s", e.Run, key, e.hintAt(key)))
		}
		return &result.Fact{Key: key}, nil
	}
	if role == doc.Condition {
		e.consulted.facts = append(e.consulted.facts, fact)
	}
	return fact, e.use(key, role, "")
}

func (e *expander) hintAt(key string) string {
	hint := fault.Hint(key, e.Results.Keys())
	if rest, own := strings.CutPrefix(key, "own."); own && hint == "" {
		name, _, _ := strings.Cut(rest, ".")
		if _, has := e.Results.Table("own/" + name); !has {
			return fmt.Sprintf(`: copy your table to data/%s/raw/own/, or put this text under {{if shown "own/%s"}}`, e.Run, name)
		}
	}
	return hint
}

func (e *expander) find(pattern string, args []any, role doc.Role) (*result.Fact, error) {
	keys, err := fill(args, pattern)
	if err != nil {
		return nil, err
	}
	fact, err := e.lookUp(keys[0], role)
	if err != nil || role != doc.Printed {
		return fact, err
	}
	return fact, e.checkGlyphs(fact.Value.String(), fact)
}

func (s Source) inRun(name string) string { return path.Join("data", s.Run, name) }

// spelt returns an action that prints a fact in a spelling.
func (e *expander) spelt(spelling func(*result.Fact) string) func(string, ...any) (printed, error) {
	return func(pattern string, args ...any) (printed, error) {
		fact, err := e.find(pattern, args, doc.Printed)
		if err != nil {
			return nil, err
		}
		return printed{inSentence(fact, spelling(fact))}, nil
	}
}

func (e *expander) count(pattern string, args ...any) (printed, error) {
	nouns := len(args) - 2
	if nouns < 0 {
		return nil, errors.New(`count ends with the singular and the plural: {{count "key" "leak" "leaks"}}`)
	}
	fact, err := e.find(pattern, args[:nouns], doc.Printed)
	if err != nil {
		return nil, err
	}
	amount, noun := inSentence(fact, spell(fact)), args[nouns+1]
	switch n, _ := fact.Value.Int(); {
	case n == 1, n == -1:
		noun = args[nouns]
	case !fact.Value.Known(), fact.Value.Is(method.Opaque): // "inconclusive leaks" would say that there are some
		amount.Text = "an unknown number of"
	}
	return printed{amount, {Text: " " + fmt.Sprint(noun)}}, nil
}

func (e *expander) value(pattern string, args ...any) (string, error) {
	fact, err := e.find(pattern, args, doc.Condition)
	if err != nil {
		return "", err
	}
	e.consulted.inexact = e.consulted.inexact || isBound(fact)
	return bare(fact), nil
}

func (e *expander) note(pattern string, args ...any) (printed, error) {
	fact, err := e.find(pattern, args, doc.Printed)
	if err != nil || fact.Reason == "" {
		return nil, err
	}
	return printed{{Text: fact.Reason, Fact: fact.Key}}, e.checkGlyphs(fact.Reason, fact)
}

func (e *expander) resultTable(name string) (*result.Table, error) {
	table, ok := e.Results.Table(name)
	if !ok {
		var names []string
		for _, t := range e.Results.Tables {
			names = append(names, t.Name)
		}
		return nil, fmt.Errorf("run %s has no table %q%s", e.Run, name, fault.Hint(name, names))
	}
	return table, nil
}

func needless(...any) (string, error) {
	return "", errors.New("what an action prints is always literal text: remove the escaping")
}

var wideVerb = lazily(`%[^a-zA-Z%]*(?:\d{4}|[*\[])`)

func (e *expander) printf(format string, args ...any) (string, error) {
	if verb := wideVerb().FindString(format); verb != "" {
		return "", fmt.Errorf("printf cannot take %q: use plain verbs such as %%s", verb)
	}
	return e.bounded(fmt.Sprintf(format, args...))
}

func (e *expander) bounded(s string) (string, error) {
	if len(s) > maxParagraphBytes {
		return "", fmt.Errorf("this builds a string of more than %d bytes", maxParagraphBytes)
	}
	return s, e.grow(len(s))
}
