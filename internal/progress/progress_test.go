package progress_test

import (
	"strings"
	"testing"

	"sandpaper/internal/progress"
)

func report(r *progress.Reporter) {
	task := r.Start("box")
	r.Start("never finished")
	task.Step("fetching %d%%", 50)
	task.Done("%d releases", 3)
	r.Close()
	r.Printf("afterwards")
}

func TestPlainLinesOffATerminal(t *testing.T) {
	var out strings.Builder
	report(progress.New(&out))
	if want := "box: fetching 50%\nbox: 3 releases\nafterwards\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}
