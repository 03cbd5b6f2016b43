package study

import (
	"fmt"
	"io/fs"
	"reflect"

	"github.com/pelletier/go-toml/v2"

	"sandpaper/internal/cell"
	"sandpaper/internal/method"
)

// Run is run.toml: all that analysis needs besides raw rows.
type Run struct {
	Name        cell.Name          `toml:"-"` // its folder's
	Format      int                `toml:"format"`
	AsOf        cell.Date          `toml:"as_of"`
	Base        cell.Name          `toml:"base,omitempty"`
	Rules       method.Rules       `toml:"rules"`
	Sensitivity method.Sensitivity `toml:"sensitivity"`
	Checks      method.Checks      `toml:"checks"`
	Scope

	BaseLine int `toml:"-"` // where the file names the base
}

// ReadRun reads the run.toml at path.
func ReadRun(fsys fs.FS, path string, name cell.Name) (*Run, error) {
	r := &Run{Name: name, Rules: unsetRules()}
	file, err := read(fsys, path, r, &r.Format)
	if err != nil {
		return nil, err
	}
	r.BaseLine = file.line("base")
	file.require(r.AsOf != cell.Date{}, "as_of", "as_of is missing: add the run's date as YYYY-MM-DD")
	completeRules(&r.Rules, file)
	completeSensitivity(&r.Sensitivity, file)
	r.completeChecks(file)
	r.validate(file)
	return r, file.complaints()
}

// Encode returns the text of run.toml.
func (r *Run) Encode() ([]byte, error) {
	const preamble = "# A copy of the study's %s from when this run began.\n# Later changes to study.toml do not reach it.\n\n%s"
	// A stored run keeps the bytes of its format, which its digest is of.
	if r.Format == 1 && reflect.DeepEqual(r.Checks, firstChecks) && reflect.DeepEqual(r.Sensitivity, method.DefaultSensitivity()) {
		data, err := toml.Marshal(firstFormat{r.Format, r.AsOf, r.Base, r.Rules, r.Scope})
		return fmt.Appendf(nil, preamble, "rules and subjects", data), err
	}
	data, err := toml.Marshal(r)
	return fmt.Appendf(nil, preamble, "rules, checks and subjects", data), err
}

type firstFormat struct {
	Format int          `toml:"format"`
	AsOf   cell.Date    `toml:"as_of"`
	Base   cell.Name    `toml:"base,omitempty"`
	Rules  method.Rules `toml:"rules"`
	Scope
}

// Window returns the first and last day of the CVE window.
func (r *Run) Window() (first, last cell.Date) {
	return method.Window(r.AsOf, r.Rules.CVE.WindowMonths)
}
