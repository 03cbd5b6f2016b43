package cli

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// invocation finds the arguments of each call in an example, up to the shell's next operator.
var invocation = regexp.MustCompile(`sandpaper ([^\n|&)>#]*)`)

func TestEveryCommandHasHelpWithAnExample(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		var stdout, stderr bytes.Buffer
		status := Main(append(strings.Fields(cmd.CommandPath())[1:], "--help"), &stdout, &stderr)
		if status != exitDone || stderr.Len() > 0 || cmd.Short == "" || cmd.Long == "" || !strings.Contains(stdout.String(), "\nExamples:\n") {
			t.Errorf("%s --help: status %d\n%s%s", cmd.CommandPath(), status, &stdout, &stderr)
		}
		shown := false
		for _, call := range invocation.FindAllStringSubmatch(cmd.Example, -1) {
			called, args, err := newRoot(&app{}).Find(strings.Fields(call[1]))
			if err == nil {
				err = called.ParseFlags(args)
			}
			if err != nil {
				t.Errorf("the example %q: %v", call[0], err)
			}
			shown = shown || strings.HasPrefix(called.CommandPath(), cmd.CommandPath())
		}
		if !shown {
			t.Errorf("no example of %s calls it", cmd.CommandPath())
		}
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(newRoot(&app{}))
}
