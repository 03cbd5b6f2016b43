package probes

import (
	"os"
	"path/filepath"
	"testing"

	"sandpaper/internal/study"
)

func TestAProgramListedTwiceKeepsTheFirstVersionGiven(t *testing.T) {
	path := filepath.Join(t.TempDir(), "runsc")
	if err := os.WriteFile(path, []byte("a program"), 0o600); err != nil {
		t.Fatal(err)
	}
	var d deployment
	for _, version := range []string{"", "20260511.0", "another"} {
		d.add("runsc", study.Program{Path: path, Version: version})
	}
	if len(d.programs) != 1 || d.programs[0].Version != "20260511.0" {
		t.Errorf("got %+v, want one program at 20260511.0", d.programs)
	}
}
