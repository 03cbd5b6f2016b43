package probes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/elastic/go-seccomp-bpf/arch"

	"sandpaper/collect/guest"
	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
	"sandpaper/internal/method"
)

// syscallNumbers is how many numbers are put to a filter. The last is far above
// any that Linux has assigned, so it shows what the filter does by default.
const syscallNumbers = 1024

// A ceiling is the most that a thread's filters let through.
type ceiling struct {
	syscalls cell.List // sorted
	denyList bool      // calls that no rule names are allowed
	problem  string    // why the filters could not be read
}

// ceilingOf evaluates filters that are stacked, so that each must allow a call.
func ceilingOf(programs [][]byte, abi *arch.Info) (ceiling, error) {
	var refused [syscallNumbers]bool
	for _, program := range programs {
		f, err := parseFilter(program)
		for number := uint32(0); number < syscallNumbers && err == nil; number++ {
			if !refused[number] {
				var allowed bool
				allowed, err = f.mayAllow(uint32(abi.ID), number)
				refused[number] = !allowed
			}
		}
		if err != nil {
			return ceiling{}, err
		}
	}

	c := ceiling{denyList: !refused[syscallNumbers-1]}
	for number, out := range refused {
		if name, named := abi.SyscallNumbers[number]; !out && (named || !c.denyList) {
			c.syscalls = append(c.syscalls, cmp.Or(name, fmt.Sprintf("syscall_%d", number)))
		}
	}
	slices.Sort(c.syscalls)
	return c, nil
}

// ceilings reads the filters of the threads that have any. A thread that has
// exited meanwhile gets no entry.
func (s *Session) ceilings(ctx context.Context, threads []thread) map[int]ceiling {
	found := map[int]ceiling{}
	args := []string{"filters"}
	for _, t := range threads {
		if t.mode == method.SeccompFilter {
			args = append(args, strconv.Itoa(t.id))
		} else {
			found[t.id] = ceiling{}
		}
	}
	var filters guest.Filters
	abi, err := arch.GetInfo("")
	if err = errors.Join(err, s.ask(ctx, s.control, &filters, args...)); err != nil {
		for _, t := range threads {
			if t.mode == method.SeccompFilter {
				found[t.id] = ceiling{problem: err.Error()}
			}
		}
		return found
	}
	evaluated := map[string]ceiling{}
	for _, t := range filters.Threads {
		key := fmt.Sprint(t.Errno, t.Programs)
		if _, done := evaluated[key]; !done {
			evaluated[key] = evaluate(t, filters.Programs, abi)
		}
		if t.Errno != "ESRCH" {
			found[t.TID] = evaluated[key]
		}
	}
	return found
}

func evaluate(t guest.ThreadFilters, all [][]byte, abi *arch.Info) ceiling {
	if t.Errno != "" {
		return ceiling{problem: fmt.Sprintf("the filters cannot be read (%s): that needs root, with no filter or tracer of its own", t.Errno)}
	}
	var programs [][]byte
	for _, i := range t.Programs {
		programs = append(programs, all[i])
	}
	c, err := ceilingOf(programs, abi)
	if err != nil {
		return ceiling{problem: err.Error()}
	}
	return c
}

// groupThreads makes one row of the threads that are confined alike. The leader comes first.
func groupThreads(role string, threads []thread, ceilings map[int]ceiling) []evidence.Threads {
	var groups []evidence.Threads
	for i, t := range threads {
		c, alive := ceilings[t.id]
		if !alive {
			continue
		}
		row := evidence.Threads{Leader: i == 0, Count: 1, Mode: t.mode, Syscalls: c.syscalls}
		row.Note = c.problem
		if t.mode == method.SeccompFilter && c.problem == "" {
			row.Allowed = count(len(c.syscalls))
		}
		if c.denyList {
			row.Note = "a deny-list: it also allows syscalls newer than those named"
		}
		alike := slices.IndexFunc(groups, func(g evidence.Threads) bool {
			return g.Mode == row.Mode && g.Note == row.Note && slices.Equal(g.Syscalls, row.Syscalls)
		})
		if alike >= 0 {
			groups[alike].Count++
			continue
		}
		row.Group = strings.TrimSpace(fmt.Sprintf("%s %d", role, len(groups)+1))
		groups = append(groups, row)
	}
	return groups
}
