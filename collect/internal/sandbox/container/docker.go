package container

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sandpaper/collect/internal/sandbox"
	"sandpaper/collect/internal/sandbox/local"
	"sandpaper/internal/method"
	"sandpaper/internal/study"
)

// EndpointVariable names the daemon where the study does not. It is not
// DOCKER_HOST, so that no daemon is used unless it was chosen for this purpose.
const EndpointVariable = "SANDPAPER_DOCKER_HOST"

// NewDocker returns a driver that starts containers with the daemon's defaults.
// The endpoint is unix:// and the socket's path, or $NAME.
func NewDocker(settings study.Driver) (sandbox.Driver, error) {
	return local.Driver(func(ctx context.Context) (local.Engine, error) { return connect(ctx, settings) }), nil
}

type docker struct {
	frontEnd
	daemon  daemonInfo
	runtime string // as the daemon names it
	release string // the runtime's
}

// daemonInfo is the part of "docker info" that is used.
type daemonInfo struct {
	ServerVersion  string
	ServerErrors   []string
	DefaultRuntime string
	Runtimes       map[string]struct {
		Path        string
		RuntimeArgs []string
	}
	SecurityOptions []string
}

func connect(ctx context.Context, d study.Driver) (local.Engine, error) {
	program, err := local.Find(cmp.Or(d.Program, "docker"), local.Apt("docker.io"))
	if err != nil {
		return nil, err
	}
	endpoint, variable := cmp.Or(d.Endpoint, "$"+EndpointVariable), EndpointVariable
	if name, indirect := strings.CutPrefix(endpoint, "$"); indirect {
		endpoint, variable = os.Getenv(name), name
	}
	if !strings.HasPrefix(endpoint, "unix:///") {
		return nil, &sandbox.Unusable{
			Reason:  "no Docker daemon is chosen: give its socket as unix:///PATH",
			Install: "export " + variable + "=unix:///PATH/docker.sock",
		}
	}
	// With no configuration, the user's proxies and plug-ins stay out of the sandbox.
	client := program.With("--config", "/nonexistent", "--host", endpoint)
	daemon, err := ask(ctx, client)
	if err != nil {
		detail := strings.ReplaceAll(err.Error(), strings.TrimPrefix(endpoint, "unix://"), "SOCKET")
		return nil, cmp.Or(ctx.Err(), error(&sandbox.Unusable{Reason: "the Docker daemon does not answer", Detail: detail}))
	}
	name := cmp.Or(d.Runtime, daemon.DefaultRuntime)
	runtime, registered := daemon.Runtimes[name]
	if !registered {
		unusable := &sandbox.Unusable{Reason: fmt.Sprintf("the Docker daemon has no runtime %q", name)}
		if name == "runsc" {
			unusable.Install = local.Apt("runsc") + " && sudo runsc install && sudo systemctl reload docker"
		}
		return nil, unusable
	}
	release := runtimeVersion(ctx, client, name, runtime.Path)
	return docker{frontEnd{
		Client:  client,
		Version: "docker " + daemon.ServerVersion + ", " + strings.TrimSpace(name+" "+release),
		Flags:   []string{"--runtime=" + name},
		Daemon:  true,
	}, daemon, name, release}, nil
}

func ask(ctx context.Context, client local.Program) (daemonInfo, error) {
	output, err := client.Output(ctx, "info", "--format={{json .}}")
	if err != nil {
		return daemonInfo{}, err
	}
	var daemon daemonInfo
	if err := json.Unmarshal([]byte(output), &daemon); err != nil {
		return daemonInfo{}, err
	}
	if daemon.ServerVersion == "" { // older clients exit 0 all the same
		return daemonInfo{}, errors.New(cmp.Or(strings.Join(daemon.ServerErrors, "; "), "it gives no version"))
	}
	return daemon, nil
}

// runtimeVersion may return nothing. A bare name is for the daemon's PATH, not for
// this program's, so only the daemon can say which program it is.
func runtimeVersion(ctx context.Context, client local.Program, name, path string) string {
	if filepath.IsAbs(path) {
		version, _ := local.Program{path}.Version(ctx)
		return version
	}
	var components []struct{ Name, Version string }
	output, _ := client.Output(ctx, "version", "--format={{json .Server.Components}}")
	_ = json.Unmarshal([]byte(output), &components)
	for _, component := range components {
		if component.Name == name {
			return component.Version
		}
	}
	return ""
}

func (d docker) Describe(ctx context.Context) sandbox.Description {
	description := sandbox.Description{Configuration: "the daemon's defaults", Means: "an option of docker create"}
	runtime := d.daemon.Runtimes[d.runtime]
	if len(runtime.RuntimeArgs) > 0 {
		description.Configuration += ", and its runtime's flags " + strings.Join(runtime.RuntimeArgs, " ")
	}
	if _, err := d.Client.Output(ctx, "network", "inspect", "bridge"); err != nil {
		description.Configuration += "; it has no default network"
	}
	if filepath.IsAbs(runtime.Path) {
		description.Programs = []study.Program{{Path: runtime.Path, Version: d.release}}
	}
	return description
}

func (d docker) Prepare(ctx context.Context, site *local.Site, options sandbox.Options) (local.Launch, error) {
	remaps := slices.Contains(d.daemon.SecurityOptions, "name=userns") || slices.Contains(d.daemon.SecurityOptions, "name=rootless")
	if slices.Contains(options.Layers, method.UserNS) && !remaps {
		return local.Launch{}, local.NoLayer(method.UserNS, "only the daemon can turn it on, with --userns-remap")
	}
	return d.prepare(ctx, site, options)
}
