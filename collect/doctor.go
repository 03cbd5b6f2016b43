package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"text/tabwriter"
	"time"

	"sandpaper/collect/internal/probes"
	"sandpaper/collect/internal/sandbox"
	"sandpaper/collect/internal/sandbox/registry"
	"sandpaper/internal/cell"
	"sandpaper/internal/plain"
	"sandpaper/internal/study"
)

const checkDeadline = 20 * time.Second

// Readiness says whether something can be used here, and if not, how to mend that.
type Readiness struct {
	Name    cell.Name `json:"name"`
	Ready   bool      `json:"ready"`
	Missing string    `json:"missing,omitempty"`
	Install string    `json:"install,omitempty"`
}

// SubjectReadiness adds whether the subject's driver has been run against the real thing.
type SubjectReadiness struct {
	Readiness
	Proven *bool `json:"proven"` // nil if there is no driver, or the commands are the user's

	twin string // the kind of driver that has met the product, where this one is for its API
}

// A Diagnosis says what can be measured on this host.
type Diagnosis struct {
	Host     []Readiness        `json:"host"`
	Subjects []SubjectReadiness `json:"subjects"`
	Lab      *LabReadiness      `json:"lab,omitempty"` // see [CheckLab]
}

func readiness(name cell.Name, err error) Readiness {
	r := Readiness{Name: name, Ready: err == nil, Missing: plain.Squeeze(probes.Reason(err))}
	if unusable, ok := errors.AsType[*sandbox.Unusable](err); ok {
		r.Install = unusable.Install
	}
	return r
}

// aids reports on what every measurement is the poorer without.
func aids() []Readiness {
	var strace, root error
	if _, err := exec.LookPath("strace"); err != nil {
		strace = &sandbox.Unusable{Reason: "strace is not installed, so syscalls are not counted", Install: "sudo apt-get install strace"}
	}
	if os.Geteuid() != 0 {
		root = errors.New("without root, seccomp filters cannot be read, and some traces and layers are inconclusive")
	}
	return []Readiness{readiness("strace", strace), readiness("root", root)}
}

// Doctor says which of the subjects could be measured here. It starts no sandbox.
// It asks a program that the study chooses for its version only if the user has named the subjects.
func Doctor(ctx context.Context, config *study.Config, names []cell.Name, named bool) (Diagnosis, error) {
	var subjects []probes.Subject
	for _, name := range names {
		described, _ := config.Subject(name)        // NewSubject reports one that is missing
		inert := described.Driver.Kind == "command" // checking it runs none of its commands
		subject, err := probes.NewSubject(config, name, named || inert, nil)
		if err != nil {
			return Diagnosis{}, err
		}
		subjects = append(subjects, subject)
	}
	_, probeErr := probes.FindProbe(ctx)
	d := Diagnosis{Host: append([]Readiness{readiness("sandprobe", probeErr)}, aids()...)}
	for _, subject := range subjects {
		r := SubjectReadiness{Readiness: readiness(subject.Name, cmp.Or(subject.Check(ctx, checkDeadline), probeErr))}
		if subject.Driver != nil && subject.Settings.Kind != "command" {
			r.Proven = new(false)
			*r.Proven, r.twin = registry.Proven(subject.Settings)
		}
		d.Subjects = append(d.Subjects, r)
	}
	return d, ctx.Err()
}

// Print writes the diagnosis as tables.
func (d Diagnosis) Print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "HOST\tREADY\tMISSING")
	for _, r := range d.Host {
		fmt.Fprintf(table, "%s\t%s\t%s\n", r.Name, cell.Flag(r.Ready), r.advice())
	}
	fmt.Fprintln(table, "\nSUBJECT\tREADY\tDRIVER MET THE REAL THING\tMISSING")
	for _, r := range d.Subjects {
		proven := "-"
		if r.Proven != nil {
			proven = cell.Flag(*r.Proven).String()
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", r.Name, cell.Flag(r.Ready), proven, r.advice())
	}
	for _, r := range d.Subjects {
		if r.twin != "" {
			fmt.Fprintf(table, "note: %s: its API driver has met only a stand-in; its local one, %s, has met the real thing\n", r.Name, r.twin)
		}
	}
	if d.Lab != nil {
		d.Lab.print(table)
	}
	return table.Flush()
}

// advice says what is missing, and how to install it.
func (r Readiness) advice() string {
	switch {
	case r.Ready:
		return "-"
	case r.Install == "":
		return r.Missing
	case strings.HasPrefix(r.Install, "https://"):
		return fmt.Sprintf("%s; download a release from %s", r.Missing, r.Install)
	}
	return fmt.Sprintf("%s; run: %s", r.Missing, r.Install)
}
