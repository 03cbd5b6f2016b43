package evidence

import (
	"errors"

	"sandpaper/internal/cell"
	"sandpaper/internal/method"
)

// Load is how hard a workload drives the sandbox.
type Load string

// The loads.
const (
	Light Load = "light"
	Heavy Load = "heavy"
)

// UnmarshalText accepts only the known words.
func (l *Load) UnmarshalText(text []byte) error { return cell.ParseWord(l, text, Light, Heavy) }

// Trace counts the host syscalls that the engine made under one workload.
// The counts are unknown unless the workload succeeded; the note then says why.
type Trace struct {
	Sample
	Load     Load                   `csv:"load" row:"key"`
	Workload string                 `csv:"workload" row:"need,lower"` // "study" or "built-in": only equal workloads compare
	Target   string                 `csv:"target"`                    // the process that was traced
	Distinct cell.Maybe[cell.Count] `csv:"distinct"`
	Total    cell.Maybe[cell.Count] `csv:"total"`
	Syscalls cell.List              `csv:"syscalls"` // the distinct ones by name, where known
	Origin
}

// Validate refuses counts that cannot both be true.
func (t Trace) Validate() error {
	distinct, _ := t.Distinct.Get()
	if total, ok := t.Total.Get(); ok && distinct > total {
		return errors.New("distinct is greater than total: correct one of them")
	}
	return nil
}

// Threads is a group of the engine's host threads that are confined alike.
type Threads struct {
	Sample
	Group    string                 `csv:"group" row:"key,need"`
	Leader   cell.Flag              `csv:"leader"` // the group holds the main process's first thread
	Count    cell.Count             `csv:"count"`
	Mode     method.SeccompMode     `csv:"mode"`
	Allowed  cell.Maybe[cell.Count] `csv:"allowed"`  // syscalls that its filters may allow; unknown if unread or unfiltered
	Syscalls cell.List              `csv:"syscalls"` // the same by name, where known
	Origin
}

// Guest is what a sandbox shows of its kernel and devices.
type Guest struct {
	Sample
	Kernel        string                 `csv:"kernel"` // the release, as uname gives it
	DevEntries    cell.Maybe[cell.Count] `csv:"dev_entries"`
	Chardevs      cell.Maybe[cell.Count] `csv:"chardevs"`
	Sampled       cell.Maybe[cell.Count] `csv:"chardevs_sampled"`
	Opened        cell.Maybe[cell.Count] `csv:"chardevs_opened"`
	KVMAPIVersion cell.Maybe[cell.Count] `csv:"kvm_api_version"`
	KVMMmapSize   cell.Maybe[cell.Count] `csv:"kvm_mmap_size"`
	KVMVCPUs      cell.Maybe[cell.Count] `csv:"kvm_vcpus"`
	Origin
}

// Ioctl says whether any opened device answered a command with other than ENOTTY.
type Ioctl struct {
	Sample
	Command      method.Command        `csv:"command" row:"key"`
	Acknowledged cell.Maybe[cell.Flag] `csv:"acknowledged"`
	Origin
}

// Response is what happened to a call.
type Response string

// The responses.
const (
	Reached        Response = "reached"         // it succeeded, or the handler itself rejected the arguments
	Denied         Response = "denied"          // EPERM, EACCES, EROFS
	NotImplemented Response = "not-implemented" // ENOSYS
	Absent         Response = "absent"          // ENOENT, ENODEV
	Killed         Response = "killed"
	TimedOut       Response = "timed-out"
	Untried        Response = "unknown" // not tried, or no reply
)

// UnmarshalText accepts only the known words.
func (r *Response) UnmarshalText(text []byte) error {
	return cell.ParseWord(r, text, Reached, Denied, NotImplemented, Absent, Killed, TimedOut, Untried)
}

// Call is one primitive, tried in the sandbox and, as a control, on the host.
type Call struct {
	Sample
	Primitive    method.Primitive `csv:"primitive" row:"key"`
	Response     Response         `csv:"response"`
	Errno        string           `csv:"errno"`
	HostResponse Response         `csv:"host_response"`
	HostErrno    string           `csv:"host_errno"`
	Origin
}

// Route is how a primitive was asked for.
type Route string

// The routes.
const (
	Direct        Route = "direct"
	UserNamespace Route = "user-namespace" // from a new one, in which the caller has every capability
)

// UnmarshalText accepts only the known words.
func (r *Route) UnmarshalText(text []byte) error {
	return cell.ParseWord(r, text, Direct, UserNamespace)
}

// Retry is a primitive tried in a way that the study did not: as an ordinary
// user, or from a new user namespace after a refusal.
type Retry struct {
	Sample
	Primitive method.Primitive `csv:"primitive" row:"key"`
	User      User             `csv:"user" row:"key"`
	Route     Route            `csv:"route" row:"key"`
	Response  Response         `csv:"response"`
	Errno     string           `csv:"errno"`
	Origin
}

// Companion is a process of the engine that serves the guest beside the main one, such as a file server.
type Companion struct {
	Sample
	Role     string                 `csv:"role" row:"key,need"`
	Threads  cell.Count             `csv:"threads"`
	Filtered cell.Count             `csv:"threads_filtered"`
	Allowed  cell.Maybe[cell.Count] `csv:"allowed"` // syscalls that any of its filters may allow; unknown if unread or unfiltered
	Layers   cell.List              `csv:"layers"`  // those that are on by default
	Origin
}
