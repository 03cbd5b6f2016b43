package systemd

import (
	"os"
	"path/filepath"
	"testing"

	"sandpaper/dev/testkit"
	"sandpaper/internal/method"
)

func TestEveryLayerHasProperties(t *testing.T) {
	for _, layer := range method.Layers {
		if len(Properties([]method.Layer{layer})) == 0 {
			t.Errorf("%s has none", layer)
		}
	}
}

func TestOnlyTheLabsUnitsAreChanged(t *testing.T) {
	_, inLab := os.Stat(LabMark)
	if _, err := Open("product.service"); (err == nil) != (inLab == nil) {
		t.Errorf("the lab's mark gives %v, and Open %v", inLab, err)
	}
}

func TestADropInComesAndGoes(t *testing.T) {
	testkit.Need(t, "true")
	unit := &Unit{name: "product.service", dropIn: filepath.Join(t.TempDir(), "d", "sandpaper.conf"), control: "true"}
	err := unit.Configure(t.Context(), Properties([]method.Layer{method.NoNewPrivs, method.PidsMax}))
	if text, _ := os.ReadFile(unit.dropIn); err != nil || string(text) != "[Service]\nRestart=no\nNoNewPrivileges=yes\nTasksMax=1024\n" {
		t.Errorf("got %q, %v", text, err)
	}
	err = unit.Configure(t.Context(), nil)
	if _, gone := os.Stat(unit.dropIn); err != nil || gone == nil {
		t.Errorf("the drop-in is left: %v", err)
	}
}
