package analyze

import (
	"cmp"
	"slices"
	"strings"

	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
	"sandpaper/internal/method"
)

func init() { judges(method.Surface, (*analysis).surface) }

// surface is axis 1: how much of the host kernel a guest can set in motion.
func (a *analysis) surface() {
	syscalls := a.table("syscalls", "subject", "workload", "light_distinct=Light, distinct", "light_total=Light, total",
		"heavy_distinct=Heavy, distinct", "heavy_total=Heavy, total", "target=Traced process")
	seccomp := a.table("seccomp", "subject", "leader=First thread", "threads", "threads_filtered=Filtered threads", "allowed=Syscalls allowed")
	guest := a.table("guest", "subject", "kernel=Kernel release", "kernel_kind=Whose", "dev_entries=Entries in /dev", "ioctls=ioctls answered", "primitives=Primitives reachable")
	sessions := a.sessionsOn(method.Surface)
	reach := a.table("reach", "subject", "uid=Default user", "capabilities=Its capabilities", "primitives=Reached by it",
		"ordinary_primitives=By an ordinary user", "host_primitives=In the host's kernel")
	companions := a.table("companions", "subject", "process", "threads", "threads_filtered=Filtered threads", "allowed=Syscalls allowed", "layers=Layers on")
	var retried []*session
	for _, s := range sessions {
		syscalls.add(a.traces(s)...)
		seccomp.add(a.filters(s)...)
		a.companions(s, companions)
		guest.add(append(a.guest(s), a.ioctls(s), a.primitives(s))...)
		uid, capabilities := a.defaultUser(s)
		reach.add(label(s.subject), uid, capabilities, a.get("surface", s.subject, "primitives"), a.ordinaryPrimitives(s), a.hostPrimitives(s))
		if !sample(s, s.rows.Retries).empty() {
			retried = append(retried, s)
		}
		f := a.fact(a.rule("surface-verdict", "Surface is a measurement, so it passes once it is taken. A subject that could not be started is skipped."), "surface", s.subject, "verdict")
		if f.from(origins(s.tried)...).is(s.verdict()); s.counts() {
			f.is(word(method.Pass))
		}
	}
	// Traces of different workloads do not compare, so their rows are kept apart.
	slices.SortStableFunc(syscalls.rows, func(x, y []*fact) int {
		return cmp.Or(falseFirst(!x[1].known(), !y[1].known()), cmp.Compare(y[1].Value.String(), x[1].Value.String()))
	})
	matrix(a, "primitives", sessions, "primitive", method.Primitives)
	matrix(a, "primitives-ordinary", retried, "ordinary", method.Primitives)

	counts := a.ofRanked("surface", "primitives")
	a.overall("surface.all.fewest_primitives", least, counts)
	a.overall("surface.all.most_primitives", greatest, counts)
	a.overall("surface.all.fewest_allowed", least, a.ofRanked("surface", "seccomp_allowed"))

	cells := evidence.Filter(ofAll(sessions, func(s *session) []*fact {
		return each(method.Primitives, func(p method.Primitive) *fact { return a.get("surface", s.subject, "primitive", p) })
	}), (*fact).known)
	a.fact(a.rule("primitive-cells", "The number of cells of the primitive matrix that are not inconclusive."), "surface.all.cells_known").using(cells...).is(number(len(cells)))
}

func (a *analysis) traces(s *session) []*fact {
	traced := a.rule("trace", "What strace saw of the engine's host processes in the first replay. A trace counts only if its workload succeeded in every replay.")
	traces := sample(s, s.rows.Traces)
	workload := traces.agreed(a.fact(traced, "surface", s.subject, "workload"), func(rows []evidence.Trace) answer {
		return text(cell.Join(distinct(each(rows, func(t evidence.Trace) string { return t.Workload })), "+"))
	})
	row := []*fact{label(s.subject), workload}
	for _, load := range []evidence.Load{evidence.Light, evidence.Heavy} {
		loaded := traces.where(func(t evidence.Trace) bool { return t.Load == load })
		row = append(row,
			loaded.first(a.fact(traced, "surface", s.subject, load, "distinct"), func(rows []evidence.Trace) answer {
				return maybe(rows[0].Distinct, number, rows[0].Note)
			}),
			loaded.first(a.fact(traced, "surface", s.subject, load, "total"), func(rows []evidence.Trace) answer {
				return maybe(rows[0].Total, number, rows[0].Note)
			}))
	}
	a.withhold(s, method.SyscallsCell, row[2:]...)
	return append(row, traces.first(a.fact(traced, "surface", s.subject, "target"), func(rows []evidence.Trace) answer {
		return text(slices.Max(each(rows, func(t evidence.Trace) string { return t.Target })))
	}))
}

func (a *analysis) filters(s *session) []*fact {
	counted := a.rule("threads", "The engine's host threads in the first replay. A thread is filtered if its seccomp mode is not disabled; the replays must agree on whether all, some or none are.")
	ceiling := a.rule("seccomp-ceiling", "The syscalls that the filter of any filtered thread may allow. With no filtered thread it is unbounded.")
	threads := sample(s, s.rows.Threads)
	share := threads.agreed(a.fact(counted, "surface", s.subject, "filtered"), func(groups []evidence.Threads) answer {
		switch countThreads(filtered(groups)) {
		case 0:
			return word(method.None)
		case countThreads(groups):
			return word(method.AllThreads)
		}
		return word(method.SomeThreads)
	})
	row := []*fact{
		label(s.subject),
		threads.where(func(t evidence.Threads) bool { return bool(t.Leader) }).agreed(a.fact(counted, "surface", s.subject, "leader"),
			func(groups []evidence.Threads) answer {
				return word(slices.Min(each(groups, func(t evidence.Threads) method.SeccompMode { return t.Mode })))
			}),
		threads.first(a.fact(counted, "surface", s.subject, "threads"), func(groups []evidence.Threads) answer { return number(countThreads(groups)) }),
		threads.first(a.fact(counted, "surface", s.subject, "threads_filtered"), func(groups []evidence.Threads) answer { return number(countThreads(filtered(groups))) }),
		threads.agreed(a.fact(ceiling, "surface", s.subject, "seccomp_allowed"), allowedSyscalls),
	}
	a.withhold(s, method.SeccompCell, append(row[1:], share)...)
	return row
}

// companions describes the engine's other processes.
func (a *analysis) companions(s *session, t *table) {
	r := a.rule("companion", "A process of the engine, beside the main one, that takes requests from the guest, as it was in the first replay.")
	all := sample(s, s.rows.Companions)
	for _, role := range distinct(each(slices.Concat(all.replays...), func(c evidence.Companion) string { return c.Role })) {
		state := func(field string, read func(evidence.Companion) answer) *fact {
			return all.where(func(c evidence.Companion) bool { return c.Role == role }).
				first(a.fact(r, "surface", s.subject, "companion", strings.ToLower(role), field), func(rows []evidence.Companion) answer { return read(rows[0]) })
		}
		row := []*fact{
			label(s.subject), label(role),
			state("threads", func(c evidence.Companion) answer { return number(c.Threads) }),
			state("threads_filtered", func(c evidence.Companion) answer { return number(c.Filtered) }),
			state("seccomp_allowed", func(c evidence.Companion) answer {
				if c.Filtered == 0 {
					return word(method.Unbounded)
				}
				return maybe(c.Allowed, number, c.Note)
			}),
			state("layers", func(c evidence.Companion) answer { return names(c.Layers) }),
		}
		a.withhold(s, method.SeccompCell, row[3:]...)
		t.add(row...)
	}
}

func filtered(groups []evidence.Threads) []evidence.Threads {
	return evidence.Filter(groups, func(t evidence.Threads) bool { return t.Mode != method.SeccompDisabled && t.Count > 0 })
}

func countThreads(groups []evidence.Threads) (n cell.Count) {
	for _, group := range groups {
		n += group.Count
	}
	return n
}

func allowedSyscalls(groups []evidence.Threads) answer {
	groups = filtered(groups)
	if len(groups) == 0 {
		return word(method.Unbounded).because("no thread is filtered")
	}
	var union []string
	for _, group := range groups {
		n, read := group.Allowed.Get()
		switch {
		case !read:
			return unknown("%s", cmp.Or(group.Note, "a filter could not be read"))
		case len(groups) == 1:
			return number(n)
		case len(group.Syscalls) != int(n):
			return unknown("the filters differ, and are not listed by name")
		}
		union = append(union, group.Syscalls...)
	}
	return number(len(distinct(union)))
}

func (a *analysis) guest(s *session) []*fact {
	seen := a.rule("guest", "As read inside the sandbox, and the same in every replay.")
	whose := a.rule("kernel-kind", "A guest's kernel is synthetic under a userspace kernel, and its own in a microVM. Otherwise it is the host's if the two releases are equal.")
	guests := sample(s, s.rows.Guests)
	count := func(name string, field func(evidence.Guest) cell.Maybe[cell.Count]) *fact {
		f := guests.agreed(a.fact(seen, "surface", s.subject, name), func(rows []evidence.Guest) answer { return maybe(field(rows[0]), number, "not read") })
		a.withhold(s, method.DevicesCell, f)
		return f
	}
	count("chardevs_sampled", func(g evidence.Guest) cell.Maybe[cell.Count] { return g.Sampled })
	count("chardevs_opened", func(g evidence.Guest) cell.Maybe[cell.Count] { return g.Opened })
	count("chardevs", func(g evidence.Guest) cell.Maybe[cell.Count] { return g.Chardevs })
	count("kvm_api_version", func(g evidence.Guest) cell.Maybe[cell.Count] { return g.KVMAPIVersion })
	count("kvm_mmap_size", func(g evidence.Guest) cell.Maybe[cell.Count] { return g.KVMMmapSize })
	count("kvm_vcpus", func(g evidence.Guest) cell.Maybe[cell.Count] { return g.KVMVCPUs })

	kernel := guests.agreed(a.fact(seen, "surface", s.subject, "kernel"), func(rows []evidence.Guest) answer { return tag(rows[0].Kernel) })
	kind := a.fact(whose, "surface", s.subject, "kernel_kind").using(kernel).is(kernel.lack())
	if kernel.known() {
		hosts := a.hostOf(s)
		switch class := a.engine(s.info.Engine).Class; {
		case class == method.UserspaceKernel:
			kind.is(word(method.SyntheticKernel))
		case class == method.MicroVM:
			kind.is(word(method.OwnKernel))
		case len(hosts) == 1 && hosts[0].Kernel == kernel.Value.String():
			kind.from(hosts[0].Origin).is(word(method.HostKernel))
		default:
			kind.is(unknown("a container shares its host's kernel, but this is not the release of the recorded host"))
		}
	}
	a.withhold(s, method.KernelCell, kernel)
	return []*fact{label(s.subject), kernel, kind, count("dev_entries", func(g evidence.Guest) cell.Maybe[cell.Count] { return g.DevEntries })}
}

func (a *analysis) ioctls(s *session) *fact {
	r := a.rule("ioctls", "A command is acknowledged if any device that the guest opened answered it with other than ENOTTY.")
	total := a.fact(r, "surface", s.subject, "ioctls_acknowledged")
	ioctls := sample(s, s.rows.Ioctls)
	cells := checks(a, method.IoctlChecks, func(command method.Command) *fact {
		return ioctls.where(func(i evidence.Ioctl) bool { return i.Command == command }).check(a.fact(r, "surface", s.subject, "ioctl", command),
			func(i evidence.Ioctl) answer { return maybe(i.Acknowledged, flag, i.Note) })
	})
	a.orReportedCount(total.counts(cells, method.Yes), s, method.IoctlChecks)
	a.withhold(s, method.DevicesCell, append(cells, total)...)
	return total
}
