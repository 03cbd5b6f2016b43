package fault_test

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"

	"sandpaper/internal/fault"
)

func TestAtNamesThePlaceAndKeepsTheCause(t *testing.T) {
	for line, want := range map[int]string{0: "a.csv: file does not exist", 7: "a.csv:7: file does not exist"} {
		if err := fault.At("a.csv", line, "%w", fs.ErrNotExist); err.Error() != want || !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestHintIsOnlyForNearMisses(t *testing.T) {
	known := []string{"releases", "replays"}
	for word, want := range map[string]string{
		"relases": `; did you mean "releases"?`, "REPLAYS": `; did you mean "replays"?`, "pins": "", "": "", strings.Repeat("r", 1<<20): "",
	} {
		if got := fault.Hint(word, known); got != want {
			t.Errorf("%.20q: got %q, want %q", word, got, want)
		}
	}
}

// Cause knows an escape only by its wording, which a release of Go may change.
func TestCauseKnowsAnEscape(t *testing.T) {
	root, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	if _, err := root.Open("../x"); !errors.Is(fault.Cause(err), fault.ErrLink) {
		t.Errorf("got %v", fault.Cause(err))
	}
}
