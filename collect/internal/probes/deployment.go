package probes

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sandpaper/collect/guest"
	"sandpaper/collect/internal/sandbox"
	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
	"sandpaper/internal/method"
	"sandpaper/internal/study"
)

// A deployment is what stands for a subject. It is worked out once, from the first sandbox.
type deployment struct {
	sandbox.Description
	programs []evidence.Program
}

func (s *Session) survey(ctx context.Context, subject Subject, first running) *deployment {
	d := &deployment{}
	if describer, ok := first.box.(sandbox.Describer); ok {
		d.Description = describer.Describe(ctx)
	}
	d.Configuration = strings.Trim(subject.Setup.Configuration+"; "+d.Configuration, "; ")
	for _, program := range slices.Concat(subject.Setup.Programs, d.Programs) {
		d.add(filepath.Base(program.Path), program)
	}
	if first.engine.PID != 0 && !s.sharesKernel(subject, first) {
		path := fmt.Sprintf("/proc/%d/exe", first.engine.PID)
		if name, err := os.Readlink(path); err == nil { // another user's process keeps it to itself
			d.add(filepath.Base(name), study.Program{Path: path, Version: first.version})
		}
	}
	return d
}

// add passes over a file that cannot be read. One that is listed already can only gain a version.
func (d *deployment) add(name string, program study.Program) {
	file, err := os.Open(program.Path)
	if err != nil {
		return
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return
	}
	digest := fmt.Sprintf("sha256:%x", hash.Sum(nil))
	if i := slices.IndexFunc(d.programs, func(p evidence.Program) bool { return p.Digest == digest }); i >= 0 {
		d.programs[i].Version = cmp.Or(d.programs[i].Version, program.Version)
		return
	}
	d.programs = append(d.programs, evidence.Program{Name: name, Version: program.Version, Digest: digest})
}

// sharesKernel reports whether the workload's system calls go straight to the host's kernel.
func (s *Session) sharesKernel(subject Subject, r running) bool {
	return !subject.VirtualMachine && !r.remote && r.hello.Kernel == s.collector.Kernel
}

// describe records the deployment, which is the same in every replay.
func (r *replay) describe() {
	scope, setup := evidence.Scope{Subject: r.subject.Name, Axis: r.axis}, r.subject.Setup
	row := evidence.Deployment{Scope: scope, Form: setup.Deployment, Configuration: r.deployment.Configuration, Origin: r.origin("")}
	if said := os.Getenv(sandbox.EmulatedVariable); said != "" {
		row.Emulated = flag(sandbox.Emulated())
	}
	r.rows.Deployments = append(r.rows.Deployments, row)
	for _, part := range setup.Replaced {
		cells := evidence.Filter(part.Describes(), func(pattern string) bool { return len(method.Cells(r.axis, pattern)) > 0 })
		r.rows.Replaced = append(r.rows.Replaced, evidence.Replaced{Scope: scope, Part: part.Part, With: part.With, Cells: cells, Origin: r.origin("")})
	}
	for _, program := range r.deployment.programs {
		program.Scope, program.Origin = scope, r.origin("")
		r.rows.Programs = append(r.rows.Programs, program)
	}
}

func (r *replay) identify(user evidence.User, who guest.Hello) {
	r.rows.Identities = append(r.rows.Identities, evidence.Identity{
		Sample: r.sample, Axis: r.axis, User: user, UID: cell.Count(who.UID),
		Capabilities: fmt.Sprintf("0x%016x", who.Capabilities), Kernel: who.Kernel, Origin: r.origin(""),
	})
}
