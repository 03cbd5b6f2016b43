// Package progress reports long work: as live lines on a terminal, and as plain
// lines elsewhere. It uses no colour, and under NO_COLOR no escape code at all.
package progress

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

// Reporter shows the state of tasks that may run in parallel.
type Reporter struct {
	mu   sync.Mutex
	out  io.Writer
	live *mpb.Progress // nil unless on a terminal
	open []*Task
}

// New reports to out. Call Close before writing to out in any other way.
func New(out io.Writer) *Reporter {
	r := &Reporter{out: out}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" && os.Getenv("NO_COLOR") == "" {
		r.live = mpb.New(mpb.WithOutput(out))
	}
	return r
}

// Printf writes a line that stays.
func (r *Reporter) Printf(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	out := r.out
	if r.live != nil {
		out = r.live
	}
	fmt.Fprintf(out, format+"\n", args...)
}

// Close ends the live display. Later lines are plain.
func (r *Reporter) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.live == nil {
		return
	}
	for _, task := range r.open {
		task.bar.Abort(true)
	}
	r.live.Wait()
	r.live = nil
}

// Task is one piece of work.
type Task struct {
	reporter *Reporter
	name     string
	step     atomic.Pointer[string]
	bar      *mpb.Bar
}

// Start shows that a task has begun.
func (r *Reporter) Start(name string) *Task {
	t := &Task{reporter: r, name: name}
	t.step.Store(new("starting"))
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.live != nil {
		t.bar = r.live.New(0, mpb.NopStyle(), mpb.PrependDecorators(
			decor.Spinner(nil),
			decor.Any(func(decor.Statistics) string { return " " + name + ": " + *t.step.Load() }),
		))
		r.open = append(r.open, t)
	}
	return t
}

// Step says what the task is doing now.
func (t *Task) Step(format string, args ...any) {
	step := fmt.Sprintf(format, args...)
	if t.step.Store(&step); t.bar == nil {
		t.reporter.Printf("%s: %s", t.name, step)
	}
}

// Done says how the task ended, in a line that stays.
func (t *Task) Done(format string, args ...any) {
	if t.bar != nil {
		t.bar.Abort(true)
	}
	t.reporter.Printf("%s: %s", t.name, fmt.Sprintf(format, args...))
}
