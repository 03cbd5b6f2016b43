package study

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"sandpaper/internal/cell"
	"sandpaper/internal/fault"
	"sandpaper/internal/method"
)

// A Setup says how one subject is deployed on this host. It is no part of the
// study, which is the same on every host.
type Setup struct {
	Deployment    method.Form   `toml:"deployment"`
	Configuration string        `toml:"configuration"`
	Driver        *Driver       `toml:"driver"` // in place of the study's
	Programs      []Program     `toml:"program"`
	Replaced      []Replacement `toml:"replaced"`

	Unit   string                    `toml:"unit"`   // the service by which layers are tried that the driver cannot ask for
	Layers map[method.Layer][]string `toml:"layers"` // its properties for a layer, in place of the usual ones
}

// A Program is a file whose digest is recorded.
type Program struct {
	Path    string `toml:"path"`
	Version string `toml:"version"`
}

// A Replacement is a part of the product for which something else stands in.
type Replacement struct {
	Part  cell.Name `toml:"part"`
	With  string    `toml:"with"`
	Cells []string  `toml:"cells"` // beside those of [method.Parts]
}

// Describes returns the patterns of the cells that describe the substitute.
func (r Replacement) Describes() []string { return slices.Concat(method.Parts[r.Part], r.Cells) }

var (
	unitName = regexp.MustCompile(`^\w[\w@.-]*\.service$`)
	property = regexp.MustCompile(`^[A-Za-z]+=.*$`)
)

// ReadSetup reads and checks a setup file. Only the caller knows which drivers there are.
func ReadSetup(path string, checkDriver func(Driver) error) (*Setup, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("--setup: %w", err)
	}
	s := &Setup{}
	file, err := decode(path, data, s, new(format)) // it is not stored, and so states no format
	if err != nil {
		return nil, err
	}
	file.require(s.Deployment != "", "deployment", "deployment is missing: write one of %s", cell.Join(method.Forms, ", "))
	file.require(s.Unit == "" || unitName.MatchString(s.Unit), "unit", "unit: %q is not a service's name: write it as NAME.service", s.Unit)
	if s.Driver != nil {
		err := checkDriver(*s.Driver)
		file.require(err == nil, "driver", "%w", err)
	}
	for _, layer := range slices.Sorted(maps.Keys(s.Layers)) {
		key, properties := below("layers", string(layer)), s.Layers[layer]
		file.require(slices.Contains(method.Layers, layer), key, "layers: there is no layer %q%s", layer, fault.Hint(string(layer), method.Layers))
		file.require(len(properties) > 0 && !slices.ContainsFunc(properties, func(p string) bool { return !property.MatchString(p) }),
			key, `layers: %s: write each property as "Key=value"`, layer)
	}
	for i := range s.Programs {
		s.Programs[i].find(file, fmt.Sprint("program.", i, ".path"))
	}
	for i, r := range s.Replaced {
		key := fmt.Sprint("replaced.", i, ".part")
		file.require(slices.IndexFunc(s.Replaced, func(other Replacement) bool { return other.Part == r.Part }) == i, key, "replaced: the part %s is given twice: keep one", r.Part)
		r.validate(file, key)
	}
	return s, file.complaints()
}

func (p *Program) find(file *source, key string) {
	advice := "correct its path"
	p.Path = os.Expand(p.Path, func(variable string) string {
		if os.Getenv(variable) == "" {
			advice = "set " + variable
		}
		return os.Getenv(variable)
	})
	info, err := os.Stat(p.Path)
	file.require(err == nil && info.Mode().IsRegular(), key, "program: %s is no file: %s", filepath.Clean(p.Path), advice)
}

func (r Replacement) validate(file *source, key string) {
	_, known := method.Parts[r.Part]
	file.require(r.Part != "" && r.With != "", key, "replaced: name the part, and say with what it was replaced")
	file.require(known || r.Cells != nil, key, "replaced: list the cells that depend on %s, or name one of %v", r.Part, slices.Sorted(maps.Keys(method.Parts)))
	for part := range method.Parts { // a misspelt part would lose its cells, and pass the substitute's readings off as the product's
		file.require(levenshtein.ComputeDistance(string(r.Part), string(part)) != 1, key, "replaced: there is no part %s; did you mean %q?", r.Part, part)
	}
	for _, pattern := range r.Cells {
		axis, _, _ := strings.Cut(pattern, ".")
		file.require(slices.ContainsFunc(method.LiveAxes, func(axis method.AxisName) bool { return len(method.Cells(axis, pattern)) > 0 }),
			key, "replaced: %q is no cell%s", pattern,
			cmp.Or(fault.Hint(pattern, method.Cells(method.AxisName(axis), "*")), ": write one such as leak.probe.machine-id or surface.primitive.*"))
	}
}
