package method

import (
	"fmt"

	"sandpaper/internal/cell"
)

// Surface asks how much of the host's kernel a guest can set in motion.
const Surface AxisName = "surface"

var surface = Axis{
	Name: Surface, Noun: "attack surface", Live: true,
	Tables:    []string{"traces.csv", "threads.csv", "guests.csv", "ioctls.csv", "primitives.csv", "retries.csv", "companions.csv"},
	Batteries: []*Battery{PrimitiveChecks, IoctlChecks},
	Summary:   "guest",
	Facts: []Fact{
		verdict("surface.<subject>.verdict", Pass, Skipped),
		text("surface.<subject>.workload|target"),
		count("surface.<subject>.light|heavy.distinct").titled("%s: distinct syscalls, %s load"),
		count("surface.<subject>.light|heavy.total"),

		verdict("surface.<subject>.leader", words(SeccompModes...)...),
		verdict("surface.<subject>.filtered", AllThreads, SomeThreads, None).titled("%s: threads under a seccomp filter"),
		count("surface.<subject>.threads|threads_filtered"),
		count("surface.<subject>.seccomp_allowed", Unbounded).titled("%s: syscalls that its filters allow"),

		version("surface.<subject>.kernel"),
		verdict("surface.<subject>.kernel_kind", HostKernel, OwnKernel, SyntheticKernel),
		count("surface.<subject>.dev_entries|chardevs|chardevs_sampled|chardevs_opened|kvm_api_version|kvm_mmap_size|kvm_vcpus"),
		flag("surface.<subject>.ioctl.<ioctl>"),
		count("surface.<subject>.ioctls_acknowledged").titled("%s: ioctls answered"),
		verdict("surface.<subject>.primitive.<primitive>", Reachable, Blocked),
		count("surface.<subject>.primitives").titled("%s: primitives reachable"),

		count("surface.<subject>.study_primitives|ordinary_primitives|host_primitives|uid|capabilities"),
		verdict("surface.<subject>.ordinary.<primitive>", Reachable, Blocked),
		count("surface.<subject>.companion.<text>.threads|threads_filtered|seccomp_allowed", Unbounded),
		list("surface.<subject>.companion.<text>.layers"),

		count("surface.all.fewest_primitives|most_primitives|fewest_allowed|cells_known"),
	},
	Order: Ordering{
		By:      []string{"surface.<subject>.primitives"},
		Cutoffs: func(r Rules) (int, int) { return r.Surface.BestMax, r.Surface.WorstMin },
		Rule: func(r Rules) string {
			return fmt.Sprintf("At most %d reachable primitives is best, and %d or more is worst.", r.Surface.BestMax, r.Surface.WorstMin)
		},
	},
}

// What a primitive can be, how many threads are filtered, and whose kernel a guest has.
const (
	Reachable Word = "reachable"
	Blocked   Word = "blocked"

	AllThreads  Word = "all"
	SomeThreads Word = "some"

	HostKernel      Word = "host"
	OwnKernel       Word = "own"
	SyntheticKernel Word = "synthetic"
)

// SeccompMode is the Seccomp line of a thread's status.
type SeccompMode string

// The seccomp modes.
const (
	SeccompDisabled SeccompMode = "disabled"
	SeccompStrict   SeccompMode = "strict"
	SeccompFilter   SeccompMode = "filter"
)

// SeccompModes lists them by the kernel's numbers.
var SeccompModes = []SeccompMode{SeccompDisabled, SeccompStrict, SeccompFilter}

// UnmarshalText accepts only the known words.
func (m *SeccompMode) UnmarshalText(text []byte) error {
	return cell.ParseWord(m, text, SeccompModes...)
}

// PrimitiveChecks are the study's 14. Each title says what reaching it gives an attacker.
var PrimitiveChecks = &Battery{Name: "primitives", Noun: "primitives", Part: "<primitive>", Total: "surface.all.primitives", Checks: []Check{
	{Name: "bpf", Title: "loading programs into the kernel, past its verifier"},
	{Name: "io_uring_setup", Title: "asynchronous calls that a seccomp filter does not see"},
	{Name: "userfaultfd", Title: "pausing the kernel on a page fault, to win a race"},
	{Name: "unprivileged_userns_clone", Title: "root's capabilities in a new namespace, and the code behind them"},
	{Name: "keyctl_add_key", Title: "the kernel's keyrings, and objects of a chosen size on its heap"},
	{Name: "perf_event_open", Title: "performance counters, which can reveal kernel addresses"},
	{Name: "ptrace_traceme", Title: "tracing, and so control of another process"},
	{Name: "mount_tmpfs", Title: "mounting, and so the file systems' code"},
	{Name: "clone3", Title: "new namespaces, by flags that a seccomp filter cannot read"},
	{Name: "dev_kvm", Title: "nested virtualization, and so the hypervisor's interface"},
	{Name: "dev_fuse", Title: "a file system in user space, which can stall the kernel"},
	{Name: "dev_net_tun", Title: "packets of its own making, fed to the network stack"},
	{Name: "cgroup_v1_release_agent_w", Title: "a program that the kernel runs outside the sandbox"},
	{Name: "proc_sys_kernel_printk_w", Title: "changing the kernel's settings"},
}}

// IoctlChecks are the study's 10 requests.
var IoctlChecks = &Battery{Name: "ioctls", Noun: "ioctl commands", Part: "<ioctl>", Total: "surface.all.ioctls", Checks: []Check{
	{Name: "FIONREAD"}, {Name: "FIONBIO"}, {Name: "FIOCLEX"}, {Name: "FIONCLEX"}, {Name: "FIOQSIZE"},
	{Name: "TIOCGWINSZ"}, {Name: "TCGETS"}, {Name: "BLKGETSIZE"}, {Name: "BLKSSZGET"}, {Name: "_IOC_NULL"},
}}

type (
	// Primitive is a kernel facility that escapes and privilege escalations often start from.
	Primitive string
	// Command is an ioctl request.
	Command string
)

// WorkloadTarget is what a trace is of where no engine stands between the workload and the host's kernel.
const WorkloadTarget = "the workload's processes"

// The primitives that are judged apart.
const (
	Mounting  Primitive = "mount_tmpfs" // a new user namespace can unlock it
	NestedKVM Primitive = "dev_kvm"     // even a guest with its own kernel needs the host's help for it
)

// The names of the checks.
var (
	Primitives = namesOf[Primitive](PrimitiveChecks)
	Commands   = namesOf[Command](IoctlChecks)
)

// UnmarshalText accepts only the known words.
func (p *Primitive) UnmarshalText(text []byte) error { return cell.ParseWord(p, text, Primitives...) }

// UnmarshalText accepts only the known words.
func (c *Command) UnmarshalText(text []byte) error { return cell.ParseWord(c, text, Commands...) }
