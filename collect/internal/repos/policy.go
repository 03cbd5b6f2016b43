package repos

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"sandpaper/collect/internal/gitdir"
	"sandpaper/internal/evidence"
	"sandpaper/internal/plain"
)

// filter is one kind of thread in a policy for seccompiler.
type filter struct {
	Otherwise action                     `json:"default_action"`
	Action    action                     `json:"filter_action"`
	Rules     []struct{ Syscall string } `json:"filter"`
}

// action is written as a word, or as an object whose one key is the word: {"errno": 1}.
type action string

func (a *action) UnmarshalJSON(data []byte) error {
	var withNumber map[action]int
	if json.Unmarshal(data, &withNumber) != nil {
		return json.Unmarshal(data, (*string)(a))
	}
	for word := range withNumber {
		*a = word
	}
	return nil
}

// policy records the seccomp policy in the source of the engine that a pin stands for.
func (r *resolver) policy(pin evidence.Pin) {
	path, a := r.engine.Repository.Seccomp, r.answer
	if path == "" || pin.Value == "" {
		return
	}
	home, commit, err := r.pinnedCommit(pin)
	var filters map[string]filter
	if err == nil {
		filters, err = r.readPolicy(home, commit, path)
	}
	if err != nil {
		a.rows.Policies = []evidence.Policy{{Subject: a.name, Pin: pin.Value, Origin: a.source.origin(a.source.tip, "", err.Error())}}
		a.gaps = append(a.gaps, gap{"the seccomp policy is unknown: " + err.Error(), true, func(other *evidence.Set) bool {
			return slices.ContainsFunc(other.Policies, func(p evidence.Policy) bool { return p.Pin == pin.Value && p.Thread != "" })
		}})
		return
	}
	for _, thread := range slices.Sorted(maps.Keys(filters)) {
		f := filters[thread]
		row := evidence.Policy{Subject: a.name, Pin: pin.Value, Thread: plain.Line(thread), Action: plain.Line(string(f.Action)), Otherwise: plain.Line(string(f.Otherwise))}
		for _, rule := range f.Rules {
			row.Syscalls = append(row.Syscalls, plain.Line(rule.Syscall))
		}
		slices.Sort(row.Syscalls)
		row.Syscalls = slices.Compact(row.Syscalls)
		row.Origin = evidence.Origin{Provenance: evidence.Collected, Source: cite(home, commit, path), Observed: a.source.through}
		a.rows.Policies = append(a.rows.Policies, row)
	}
}

// pinnedCommit returns the commit that a pin names or, if it names a release, that release's.
func (r *resolver) pinnedCommit(pin evidence.Pin) (home string, _ *gitdir.Commit, _ error) {
	if found := r.known[pin.Value]; found.commit != nil {
		return found.home, found.commit, nil
	}
	if pin.Kind == evidence.PinVersion {
		h, err := r.histories[r.engine.Name]()
		if err != nil {
			return "", nil, fmt.Errorf("%s: %w", r.engine.Repository.Name, err)
		}
		if i := slices.IndexFunc(h.releases, func(tag gitdir.Tag) bool { return tag.Name == pin.EngineVersion }); i >= 0 {
			return h.name, h.releases[i].Commit, nil
		}
	}
	return "", nil, errors.New("the pin leads to no one commit of the engine")
}

func (r *resolver) readPolicy(home string, commit *gitdir.Commit, path string) (map[string]filter, error) {
	repo, err := r.sources.open(home)
	if err != nil {
		return nil, err
	}
	file, ok, err := repo.File(commit.Tree, path)
	if err != nil {
		return nil, err
	} else if !ok {
		return nil, fmt.Errorf("there is no file %s", cite(home, commit, path))
	}
	content, err := repo.Read(file)
	if err != nil {
		return nil, err
	}
	var filters map[string]filter
	ok = json.Unmarshal(content, &filters) == nil && len(filters) > 0
	for thread, f := range filters {
		ok = ok && thread != "" && f.Action != "" && f.Otherwise != ""
	}
	if !ok {
		return nil, fmt.Errorf("%s is not a policy for seccompiler", cite(home, commit, path))
	}
	return filters, nil
}
