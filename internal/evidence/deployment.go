package evidence

import (
	"fmt"
	"slices"

	"sandpaper/internal/cell"
	"sandpaper/internal/method"
)

// Deployment says what stood for a subject while one axis was measured.
type Deployment struct {
	Scope
	Form          method.Form           `csv:"deployment"`
	Configuration string                `csv:"configuration"` // how it departs from the defaults
	Emulated      cell.Maybe[cell.Flag] `csv:"emulated"`      // the host's processor was
	Origin
}

// Replaced is a part of a product for which something else stood in.
type Replaced struct {
	Scope
	Part  cell.Name `csv:"part" row:"key"`
	With  string    `csv:"with" row:"need"`
	Cells cell.List `csv:"cells"` // those of the axis that describe the substitute; see [method.Cells]
	Origin
}

// Validate refuses a misspelt cell, which would credit the substitute's reading to the product.
func (r Replaced) Validate() error {
	for _, pattern := range r.Cells {
		if len(method.Cells(r.Axis, pattern)) == 0 {
			return fmt.Errorf("column cells: %q is no cell of the axis %s: correct it", pattern, r.Axis)
		}
	}
	return nil
}

// Covers reports whether a cell describes the substitute.
func (r Replaced) Covers(name string) bool {
	return slices.ContainsFunc(r.Cells, func(pattern string) bool { return method.IsCell(name, r.Axis, pattern) })
}

// Program is a file that the deployment ran.
type Program struct {
	Scope
	Name    string `csv:"program" row:"key,need"`
	Version string `csv:"version"`
	Digest  string `csv:"digest" row:"key,need"` // "sha256:" and the file's
	Origin
}

// User is on whose behalf a reading was taken.
type User string

// The users.
const (
	DefaultUser  User = "default"   // the one that the sandbox gives a workload
	OrdinaryUser User = "ordinary"  // one in the sandbox with neither root nor capabilities
	Collector    User = "collector" // the one on the host who started the sandbox
)

// UnmarshalText accepts only the known words.
func (u *User) UnmarshalText(text []byte) error {
	return cell.ParseWord(u, text, DefaultUser, OrdinaryUser, Collector)
}

// Identity is the privilege and the kernel with which one user took part in a replay.
type Identity struct {
	Sample
	Axis         method.AxisName `csv:"axis" row:"key"`
	User         User            `csv:"user" row:"key"`
	UID          cell.Count      `csv:"uid"`
	Capabilities string          `csv:"capabilities" row:"lower"` // the effective mask, from 0x
	Kernel       string          `csv:"kernel"`
	Origin
}
