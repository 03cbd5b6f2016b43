package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// Environment returns what any program needs of this process's environment, and
// the named variables. The rest could hold keys, or point a client at a daemon that nobody chose.
func Environment(variables ...string) []string {
	env := []string{"LC_ALL=C"}
	for _, name := range append([]string{"PATH", "HOME", "USER", "XDG_RUNTIME_DIR"}, variables...) {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// Exec runs a program, with no shell, and returns its standard output. Ctrl-C
// does not reach it; the end of the context kills it and its children.
func Exec(ctx context.Context, env []string, argv ...string) ([]byte, error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	stdout, stderr := &capped{abort: abort}, &capped{abort: abort}
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = env, stdout, stderr
	cmd.WaitDelay = time.Second // a sandbox that was started in the background keeps the pipes open
	cmd.Cancel = func() error { return killGroup(cmd) }
	ownGroup(cmd, false)

	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s: %w", filepath.Base(argv[0]), context.Cause(ctx))
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		var words tail
		_, _ = words.Write(stderr.text)
		if len(stderr.text) == 0 {
			_, _ = words.Write(stdout.text)
		}
		return nil, words.quote(filepath.Base(argv[0]), err)
	}
	return stdout.text, nil
}

// capped collects output, and aborts the command that writes too much.
type capped struct {
	text  []byte
	abort context.CancelCauseFunc
}

func (c *capped) Write(p []byte) (int, error) {
	if len(c.text)+len(p) > MaxOutput {
		c.abort(ErrTooMuchOutput)
		return 0, ErrTooMuchOutput
	}
	c.text = append(c.text, p...)
	return len(p), nil
}
