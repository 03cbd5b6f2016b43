package command

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"sandpaper/internal/method"
	"sandpaper/internal/study"
)

// The placeholders. The first two stand for text within an argument, the others
// for any number of whole arguments.
const (
	nameMark   = "{name}"
	probeMark  = "{probe}"
	argsMark   = "{args}"
	layersMark = "{layers}"
)

// placeholder leaves alone the shell's ${name} and a Go template's {{name}}.
var placeholder = regexp.MustCompile(`[${]?\{[a-z]+\}`)

type step struct {
	key  string
	line []string
}

func steps(c study.Command) []step {
	all := []step{
		{"create", c.Create}, {"upload", c.Upload}, {"serve", c.Serve}, {"run", c.Run},
		{"destroy", c.Destroy}, {"version", c.Version}, {"pid", c.PID},
	}
	return slices.DeleteFunc(all, func(s step) bool { return len(s.line) == 0 })
}

func validate(c study.Command) error {
	resident, created := len(c.Serve) > 0, len(c.Create) > 0
	var errs []error
	for _, rule := range []struct {
		broken  bool
		message string
	}{
		{count(resident, len(c.Run) > 0) != 1, "give either serve or run"},
		{len(c.Run) > 0 && !slices.Contains(c.Run, argsMark), `run needs the argument "{args}"`},
		{created && len(c.Destroy) == 0, "create needs a destroy"},
		{created && !mentions(c.Create, nameMark), "create must call the sandbox {name}"},
		{len(c.Destroy) > 0 && !mentions(c.Destroy, nameMark), "destroy must name its one sandbox with {name}"},
		{len(c.Version) == 0, "give version, a command that prints the engine's version"},
		{count(c.Process != "", len(c.PID) > 0, c.Remote) != 1, "give exactly one of process, pid and remote"},
		{c.Process != "" && !resident, "process goes with serve; with run, give pid"},
		{c.Apart && len(c.PID) == 0, "apart goes with pid"},
		{len(c.Layers) > 0 && !slices.Contains(c.Create, layersMark) && !slices.Contains(c.Serve, layersMark), `layers needs the argument "{layers}" in create or serve`},
	} {
		if rule.broken {
			errs = append(errs, errors.New(rule.message))
		}
	}
	for _, s := range steps(c) {
		errs = append(errs, s.validate())
	}
	for _, layer := range slices.Sorted(maps.Keys(c.Layers)) {
		if !slices.Contains(method.Layers, method.Layer(layer)) {
			errs = append(errs, fmt.Errorf("unknown layer %q: use one of %v", layer, method.Layers))
		}
	}
	return errors.Join(errs...)
}

func (s step) validate() error {
	if s.line[0] == "" || s.line[0] == argsMark || s.line[0] == layersMark {
		return fmt.Errorf("%s must start with a program", s.key)
	}
	for _, arg := range s.line {
		for _, mark := range placeholder.FindAllString(arg, -1) {
			switch {
			case mark == nameMark, mark == probeMark, isForeign(mark):
			case mark != argsMark && mark != layersMark:
				return fmt.Errorf("%s has the unknown placeholder %s: use {name}, {probe}, {args} or {layers}", s.key, mark)
			case arg != mark:
				return fmt.Errorf("in %s, %s must be an argument by itself", s.key, mark)
			case mark == argsMark && s.key != "run":
				return fmt.Errorf("%s has {args}, which belongs in run", s.key)
			}
		}
	}
	return nil
}

func isForeign(mark string) bool { return mark[0] == '$' || mark[1] == '{' }

func mentions(line []string, mark string) bool {
	return slices.ContainsFunc(line, func(arg string) bool {
		return slices.Contains(placeholder.FindAllString(arg, -1), mark)
	})
}

func count(conditions ...bool) int {
	return len(slices.DeleteFunc(conditions, func(holds bool) bool { return !holds }))
}

// values are what the placeholders stand for. Only layers, which is the user's
// own text, can hold a character that means something to a shell.
type values struct {
	name, probe string
	layers      []string
}

func (v values) expand(line []string, args ...string) []string {
	var argv []string
	for _, arg := range line {
		switch arg {
		case argsMark:
			argv = append(argv, args...)
		case layersMark:
			argv = append(argv, v.layers...)
		default:
			argv = append(argv, placeholder.ReplaceAllStringFunc(arg, v.text))
		}
	}
	return argv
}

func (v values) text(mark string) string {
	switch mark {
	case nameMark:
		return v.name
	case probeMark:
		return v.probe
	}
	return mark
}
