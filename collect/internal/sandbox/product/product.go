// Package product holds what the drivers of whole products share: a sandbox's
// life cycle, an HTTP client that keeps a key to one server, and the search for
// an engine's process.
//
// Everything that a driver returns passes through [Driver.Start]'s sandbox, which is
// the one place where keys are taken out of errors and output.
package product

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"sandpaper/collect/guest"
	"sandpaper/collect/internal/sandbox"
	"sandpaper/internal/method"
	"sandpaper/internal/plain"
)

// GuestProbe is where the probe is put inside a sandbox.
const GuestProbe = "/tmp/sandprobe"

const (
	// A creation that is cut off can leave a sandbox whose id nobody knows, so
	// after Ctrl-C it has this long to finish.
	createGrace    = 30 * time.Second
	destroyTimeout = 90 * time.Second
)

// An Instance is one sandbox of a product, from before it exists.
type Instance interface {
	// Create asks the product for the sandbox, and does no more. Once the product has
	// agreed, its error must wrap nothing, or it may be taken for a refusal.
	Create(ctx context.Context) error

	// Install waits until the sandbox is ready, and puts the probe into it.
	Install(ctx context.Context, probePath string) error

	// Destroy is called once, even if Create failed, unless its request was turned
	// away. A sandbox that does not exist is no error.
	Destroy(ctx context.Context) error

	// These are as in [sandbox.Sandbox].
	Run(ctx context.Context, args ...string) ([]byte, error)
	Processes(ctx context.Context) ([]sandbox.Process, error)
	Version(ctx context.Context) (string, error)
}

// A Hardener is an [Instance] that has a say over its engine's process.
type Hardener interface {
	// Harden is called before Create. Its error wraps [sandbox.ErrNoLayer].
	Harden(layers []method.Layer) error
	// Means says how it asks for them, for the record.
	Means() string
}

// An Identity is what belongs to one sandbox.
type Identity struct {
	// Name is one that no other sandbox has. It is what shows a sandbox to be
	// this program's own when the reply to its creation was lost.
	Name  string
	Probe string // its path on the host; empty in a check
	Keys
}

// A Driver returns an instance that does not exist yet, and adds the keys that it
// will use. It finds every mistake in the settings, and contacts no server.
type Driver func(context.Context, *Identity) (Instance, error)

func (prepare Driver) guard(ctx context.Context, probe string) (g *guarded, err error) {
	g = &guarded{Identity: Identity{Name: "sandpaper-" + strings.ToLower(rand.Text()[:16]), Probe: probe}}
	g.instance, err = prepare(ctx, &g.Identity)
	return g, err
}

// Check implements [sandbox.Driver].
func (prepare Driver) Check(ctx context.Context) error {
	_, err := prepare.guard(ctx, "")
	return err
}

// Start creates an instance and checks that the probe answers in it.
// If any step fails, the instance is destroyed.
func (prepare Driver) Start(ctx context.Context, options sandbox.Options) (sandbox.Sandbox, error) {
	box, err := prepare.guard(ctx, options.Probe)
	if err == nil && len(options.Layers) > 0 {
		err = fmt.Errorf("%w: the product has no option for %s", sandbox.ErrNoLayer, options.Layers[0])
		if instance, ok := box.instance.(Hardener); ok {
			err = instance.Harden(options.Layers)
		}
	}
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	if err := box.start(ctx); err != nil {
		return nil, errors.Join(box.hideIn(err), box.Stop())
	}
	return box, nil
}

type guarded struct {
	Identity
	instance Instance
	mayExist bool
	stopErr  error
}

func (g *guarded) start(ctx context.Context) error {
	if err := g.create(ctx); err != nil {
		return err
	}
	if err := g.instance.Install(ctx, g.Probe); err != nil {
		return fmt.Errorf("installing the probe: %w", err)
	}
	output, err := g.Run(ctx, "hello")
	if err != nil {
		return err
	}
	return guest.Decode(output, new(guest.Hello))
}

func (g *guarded) create(ctx context.Context) error {
	patient, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(ctx, func() {
		if errors.Is(ctx.Err(), context.Canceled) {
			_ = sandbox.Pause(patient, createGrace) // it ends early when Create returns
		}
		giveUp()
	})()

	err := g.instance.Create(patient)
	g.mayExist = mayExist(err)
	switch {
	case err == nil:
		return ctx.Err()
	case patient.Err() != nil:
		return fmt.Errorf("creating the sandbox: %w; if %s appears later, remove it", ctx.Err(), g.Name)
	default:
		return fmt.Errorf("creating the sandbox: %w", errors.Join(err, ctx.Err()))
	}
}

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func (g *guarded) Run(ctx context.Context, args ...string) ([]byte, error) {
	for _, arg := range args {
		if !plainWord.MatchString(arg) { // some products run commands only through a shell
			return nil, fmt.Errorf("the probe's argument %q is not a plain word", arg)
		}
	}
	output, err := g.instance.Run(ctx, args...)
	switch {
	case err != nil:
		return nil, g.hideIn(fmt.Errorf("running the probe: %w", err))
	case len(output) > sandbox.MaxOutput:
		return nil, sandbox.ErrTooMuchOutput
	}
	return g.withoutKeys(output)
}

// withoutKeys keeps only the probe's reply, whose checksum would not survive censoring.
func (g *guarded) withoutKeys(output []byte) ([]byte, error) {
	var reply json.RawMessage
	if guest.Decode(output, &reply) != nil {
		return []byte(g.hide(string(output))), nil // the caller will quote it
	}
	if g.wholeIn(string(reply)) {
		return nil, errors.New("the probe's reply holds a key, so it was discarded: keep the key out of the sandbox")
	}
	var framed bytes.Buffer
	err := guest.Write(&framed, reply)
	return framed.Bytes(), err
}

func (g *guarded) Processes(ctx context.Context) ([]sandbox.Process, error) {
	processes, err := g.instance.Processes(ctx)
	return processes, g.hideIn(err)
}

func (g *guarded) Version(ctx context.Context) (string, error) {
	version, err := g.instance.Version(ctx)
	return Excerpt(g.hide(version)), g.hideIn(err)
}

func (g *guarded) Describe(context.Context) (description sandbox.Description) {
	if instance, ok := g.instance.(Hardener); ok {
		description.Means = instance.Means()
	}
	return description
}

func (g *guarded) Stop() error {
	if g.mayExist {
		g.mayExist = false
		ctx, cancel := context.WithTimeout(context.Background(), destroyTimeout)
		defer cancel()
		if err := g.instance.Destroy(ctx); err != nil {
			g.stopErr = g.hideIn(fmt.Errorf("the sandbox %s may be left behind: %w", g.Name, err))
		}
	}
	return g.stopErr
}

const excerptSize = 400

// Excerpt makes the start of foreign text into one printable line.
func Excerpt(text string) string {
	if len(text) > excerptSize {
		text = text[:excerptSize] + "..."
	}
	return plain.Squeeze(text)
}
