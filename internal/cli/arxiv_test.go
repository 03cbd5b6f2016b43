package cli_test

import (
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	// onlysandpaper takes every other program off the PATH, which testscript starts with its own folder.
	scriptCommands["onlysandpaper"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		ts.Setenv("PATH", filepath.SplitList(ts.Getenv("PATH"))[0])
	}
}
