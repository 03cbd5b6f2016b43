// Package registry turns a subject of study.toml into its driver.
package registry

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"sandpaper/collect/internal/sandbox"
	"sandpaper/collect/internal/sandbox/arrakis"
	"sandpaper/collect/internal/sandbox/bwrap"
	"sandpaper/collect/internal/sandbox/command"
	"sandpaper/collect/internal/sandbox/container"
	"sandpaper/collect/internal/sandbox/daytona"
	"sandpaper/collect/internal/sandbox/e2b"
	"sandpaper/collect/internal/sandbox/microsandbox"
	"sandpaper/collect/internal/sandbox/microvm"
	"sandpaper/collect/internal/sandbox/oci"
	"sandpaper/collect/internal/sandbox/product"
	"sandpaper/internal/fault"
	"sandpaper/internal/study"
)

// A kind is one way to start a sandbox.
type kind struct {
	build    func(study.Driver) (sandbox.Driver, error)
	settings string // the keys that it reads
	bare     bool   // it starts an engine with none of a product's code
	// twin is set for a driver of an API that has met only a stand-in. It is the kind that has met the product behind that API.
	twin string
}

var kinds = map[string]kind{
	"host":             {build: func(study.Driver) (sandbox.Driver, error) { return sandbox.Host{}, nil }, bare: true},
	"oci":              {build: oci.New, settings: "runtime", bare: true},
	"bwrap":            {build: bwrap.New, settings: "program", bare: true},
	"qemu":             {build: microvm.NewQEMU, settings: "program kernel accelerator", bare: true},
	"firecracker":      {build: microvm.NewFirecracker, settings: "program kernel", bare: true},
	"cloud-hypervisor": {build: microvm.NewCloudHypervisor, settings: "program kernel", bare: true},
	"podman":           {build: container.NewPodman, settings: "program runtime", bare: true},
	"docker":           {build: container.NewDocker, settings: "program runtime endpoint"},
	"arrakis":          {build: arrakis.New, settings: "endpoint"},
	"e2b":              {build: e2b.New, settings: "endpoint sandbox_endpoint key_env image", twin: "e2b-orchestrator"},
	"e2b-orchestrator": {build: e2b.NewOrchestrator, settings: "endpoint sandbox_endpoint image"},
	"daytona":          {build: daytona.New, settings: "endpoint sandbox_endpoint key_env image", twin: "daytona-runner"},
	"daytona-runner":   {build: daytona.NewRunner, settings: "endpoint key_env image runtime"},
	"microsandbox":     {build: microsandbox.New, settings: "program image"},
	"command":          {build: command.New, settings: "command key_env"},
}

// New returns a subject's driver, and has no effect on the host. A subject with
// no driver is [*sandbox.Unusable]; any other error is a fault in study.toml.
func New(subject study.Subject) (sandbox.Driver, error) {
	if reflect.ValueOf(subject.Driver).IsZero() {
		return nil, &sandbox.Unusable{Reason: "study.toml gives it no driver"}
	}
	driver, err := build(subject.Driver)
	if err != nil {
		return nil, fault.At(study.ConfigFile, 0, "subject %s: %v", subject.Name, err)
	}
	return driver, nil
}

// Check says what is wrong with a driver's settings.
func Check(d study.Driver) error {
	_, err := build(d)
	return err
}

func build(d study.Driver) (sandbox.Driver, error) {
	k, known := kinds[d.Kind]
	if !known {
		names := slices.Sorted(maps.Keys(kinds))
		return nil, fmt.Errorf("unknown driver kind %q%s", d.Kind, cmp.Or(fault.Hint(d.Kind, names), ": choose one of "+strings.Join(names, ", ")))
	}
	driver, err := k.build(d)
	return driver, cmp.Or(err, refuseUnread(d))
}

// refuseUnread keeps a setting from being ignored, which would measure something
// other than what the study describes.
func refuseUnread(d study.Driver) error {
	value := reflect.ValueOf(d)
	for _, field := range reflect.VisibleFields(value.Type()) {
		key := field.Tag.Get("toml")
		if key != "" && key != "kind" && !value.FieldByIndex(field.Index).IsZero() && !slices.Contains(strings.Fields(kinds[d.Kind].settings), key) {
			return fmt.Errorf("the %s driver does not read %s: remove it", d.Kind, key)
		}
	}
	return nil
}

// IsElsewhere reports whether a driver would reach beyond this host.
func IsElsewhere(d study.Driver) bool {
	return d.Command.Remote || slices.ContainsFunc([]string{d.Endpoint, d.SandboxEndpoint}, func(setting string) bool {
		address, err := product.Address("endpoint", setting)
		if err != nil || strings.HasPrefix(address, "unix:") {
			return false
		}
		endpoint, err := url.Parse(address)
		if err != nil { // a placeholder in the host's name, say
			return true
		}
		return !product.IsLoopback(endpoint.Hostname())
	})
}

// IsBare reports whether a driver starts an engine with none of a product's code.
func IsBare(d study.Driver) bool { return kinds[d.Kind].bare }

// Proven reports whether a driver has been run against the real engine or product, and
// not only against a stand-in. For one of an API, it names the kind that has met the product.
func Proven(d study.Driver) (proven bool, twin string) {
	twin = kinds[d.Kind].twin
	return twin == "" && (d.Kind != "oci" || slices.Contains(oci.Known, filepath.Base(d.Runtime))), twin
}

// NeedsConsent reports whether a driver's settings choose a program to run on this
// host, or another host to send a key to. They may be a stranger's.
func NeedsConsent(d study.Driver) bool {
	literal := func(setting string) string {
		if strings.HasPrefix(setting, "$") { // the user's own environment chooses
			return ""
		}
		return setting
	}
	server := study.Server{Endpoint: literal(d.Endpoint), SandboxEndpoint: literal(d.SandboxEndpoint)}
	ownRuntime := d.Kind != "docker" && d.Runtime != "" && !slices.Contains(oci.Known, d.Runtime)
	return d.Kind == "command" || d.Program != "" || ownRuntime || IsElsewhere(study.Driver{Server: server})
}
