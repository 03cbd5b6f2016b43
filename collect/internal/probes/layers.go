package probes

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sandpaper/internal/evidence"
	"sandpaper/internal/method"
)

// A finding is whether a layer is on, and what showed it.
type finding struct {
	applied evidence.Application
	reading string

	state   string // equal for two processes that have the layer alike, however many threads each has
	limit   int    // of pids.max
	lenient bool   // it is not applied, though by the study's rule it would be
}

func found(applied bool, format string, args ...any) finding {
	if applied {
		return finding{applied: evidence.Applied, reading: fmt.Sprintf(format, args...)}
	}
	return finding{applied: evidence.NotApplied, reading: fmt.Sprintf(format, args...)}
}

func unread(why string) finding { return finding{applied: evidence.Unread, reading: why} }

// inspect reads one layer on every thread. It is applied only if it is on them
// all, but for seccomp on the leader: a VMM may filter just the workers that it
// starts, and the study counts that.
func (m machine) inspect(layer method.Layer, threads []thread) finding {
	if m.lacks(layer) {
		return finding{applied: evidence.HostLacks, reading: "the host does not have this layer"}
	}
	tally := map[string]int{}
	seen := map[evidence.Application]bool{}
	total, limit, lenient := 0, 0, true
	for i, t := range threads {
		f := layerReaders[layer](m, t)
		if i > 0 && f.applied == evidence.Unread && !exists(m.root, t.dir) {
			continue // it has exited
		}
		total++
		limit, lenient = max(limit, f.limit), lenient && (f.lenient || f.applied == evidence.Applied)
		tally[f.reading]++
		if excused := layer == method.Seccomp && i == 0 && len(threads) > 1; !excused {
			seen[f.applied] = true
		}
	}
	var readings []string
	states := slices.Sorted(maps.Keys(tally))
	for _, reading := range states {
		readings = append(readings, fmt.Sprintf("%s (%d of %d threads)", reading, tally[reading], total))
	}
	for _, verdict := range []evidence.Application{evidence.HostLacks, evidence.NotApplied, evidence.Unread, evidence.Applied} {
		if seen[verdict] {
			return finding{verdict, strings.Join(readings, "; "), strings.Join(states, "; "), limit, lenient}
		}
	}
	return unread("no thread was found")
}

// layerReaders has one for each layer of the method.
var layerReaders = map[method.Layer]func(machine, thread) finding{
	method.Seccomp:    machine.seccomp,
	method.AppArmor:   machine.appArmor,
	method.SELinux:    machine.seLinux,
	method.UserNS:     machine.userNamespace,
	method.CapDrop:    machine.capabilities,
	method.NoNewPrivs: machine.noNewPrivs,
	method.PidsMax:    machine.pidsMax,
}

func (m machine) seccomp(t thread) finding {
	if t.mode == method.SeccompFilter && m.self.mode == method.SeccompFilter && t.filters <= m.self.filters {
		return unread("a filter that may be inherited from the collector")
	}
	return found(t.mode != method.SeccompDisabled, "seccomp %s", t.mode)
}

func (m machine) noNewPrivs(t thread) finding {
	switch {
	case !t.noNewPrivs:
		return found(false, "NoNewPrivs 0")
	case m.self.noNewPrivs:
		return unread("NoNewPrivs 1, which may be inherited from the collector")
	}
	return found(true, "NoNewPrivs 1")
}

func (m machine) appArmor(t thread) finding {
	profile, err := readText(m.root, t.dir+"/attr/apparmor/current")
	if err != nil {
		profile, err = readText(m.root, t.dir+"/attr/current") // before Linux 5.8
	}
	if err != nil {
		return unread("the profile cannot be read")
	}
	return found(strings.HasSuffix(profile, "(enforce)") || strings.HasSuffix(profile, "(kill)"), "profile %s", profile)
}

func (m machine) seLinux(t thread) finding {
	context := strings.Split(m.text(t.dir+"/attr/current"), ":")
	if len(context) < 3 {
		return unread("the label cannot be read")
	}
	unconfined := []string{"unconfined_t", "unconfined_service_t", "spc_t", "kernel_t", "container_runtime_t", "initrc_t"}
	return found(!slices.Contains(unconfined, context[2]), "type %s", context[2])
}

// userNamespace follows the study: a namespace in which the host's root is still
// root does not count.
func (m machine) userNamespace(t thread) finding {
	ranges, err := readText(m.root, t.dir+"/uid_map")
	switch {
	case err != nil:
		return unread("the uid map cannot be read")
	case ranges == m.text(m.self.dir+"/uid_map"):
		return found(false, "the host's user namespace")
	}
	holdsRoot := t.uid == 0
	for line := range strings.Lines(ranges) {
		if fields := strings.Fields(line); len(fields) != 3 {
			return unread("the uid map is not understood")
		} else if fields[1] == "0" && t.held&capSetUID != 0 { // a service manager maps root even for a process that cannot become it
			holdsRoot = true
		}
	}
	if holdsRoot {
		return found(false, "a user namespace that holds the host's root")
	}
	return found(true, "a user namespace without the host's root")
}

// Capabilities, as bits. Each of capsOfRoot gives all the others back.
const (
	capSetUID  = 1 << 7
	capsOfRoot = 1<<16 | 1<<17 | 1<<21 // CAP_SYS_MODULE, CAP_SYS_RAWIO and CAP_SYS_ADMIN
)

// capabilities compares with the collector, since root itself may lack some. The
// study counts any smaller set; here it must also lack those that amount to root.
func (m machine) capabilities(t thread) finding {
	if !m.privileged() {
		return unread("the collector lacked root, so dropped capabilities cannot be told from never having had any")
	}
	fewer := m.self.held&^t.held != 0
	// In a user namespace of its own, capabilities are over that and not over the host.
	mighty := t.held&capsOfRoot != 0 && m.text(t.dir+"/uid_map") == m.text(m.self.dir+"/uid_map")
	f := found(fewer && !mighty, "capabilities %016x of the host's %016x", t.held, m.self.bounding)
	f.lenient = fewer
	return f
}

// pidsMax reads the lowest limit on a thread that is not also on the collector.
func (m machine) pidsMax(t thread) finding {
	limits, err := pidsLimits(m.root, m.text(t.dir+"/cgroup"))
	shared, sharedErr := pidsLimits(m.root, m.text(m.self.dir+"/cgroup"))
	for dir := range shared {
		delete(limits, dir)
	}
	switch err = cmp.Or(err, sharedErr); {
	case errors.Is(err, errNoPidsController):
		return finding{applied: evidence.HostLacks, reading: err.Error()}
	case err != nil:
		return unread(err.Error())
	case len(limits) == 0:
		return found(false, "no pids.max of its own")
	}
	limit := slices.Min(slices.Collect(maps.Values(limits)))
	return finding{applied: evidence.Applied, reading: fmt.Sprintf("pids.max %d", limit), limit: limit}
}
