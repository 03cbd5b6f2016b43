package gitdir

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// ErrUnknown is a commit or tag that was asked for by name, and that the copy does not have.
var ErrUnknown = errors.New("is not in the copy")

// Commit is what the collector needs of a commit.
type Commit struct {
	Hash    Hash
	Tree    Hash
	Parents []Hash
	Time    time.Time // the committer's
	Message string

	author object.Signature
}

// Commit reads one commit.
func (r *Repo) Commit(hash Hash) (*Commit, error) {
	var c object.Commit
	if err := r.decode(plumbing.CommitObject, hash, c.Decode); err != nil {
		return nil, err
	}
	return &Commit{hash, c.TreeHash, c.ParentHashes, c.Committer.When, c.Message, c.Author}, nil
}

// Resolve finds the commit whose hash starts with prefix, whether or not a ref leads to it.
func (r *Repo) Resolve(prefix string) (*Commit, error) {
	wholeBytes, err := hex.DecodeString(prefix[:len(prefix)&^1])
	if err != nil || len(wholeBytes) == 0 {
		return nil, fmt.Errorf("commit %q %w", prefix, ErrUnknown)
	}
	r.mu.Lock()
	hashes, err := r.storage.HashesWithPrefix(wholeBytes)
	r.mu.Unlock()
	if err != nil {
		return nil, withoutPath(err)
	}
	var found *Commit
	for _, hash := range hashes {
		if !hasPrefix(hash, strings.ToLower(prefix)) {
			continue
		}
		commit, err := r.Commit(hash)
		switch {
		case errors.Is(err, ErrPartial): // an object of another kind
		case err != nil:
			return nil, err
		case found != nil && found.Hash != hash:
			return nil, fmt.Errorf("a single commit %s %w, which has several", prefix, ErrUnknown)
		default:
			found = commit
		}
	}
	if found == nil {
		return nil, fmt.Errorf("commit %s %w", prefix, ErrUnknown)
	}
	return found, nil
}

// At returns the first commit along the default branch's first parents that is
// older than end, or nil if the branch is younger than that.
func (r *Repo) At(end time.Time) (*Commit, error) {
	commit, err := r.Head()
	for err == nil && commit != nil && !commit.Time.Before(end) {
		commit, err = r.firstParent(commit)
	}
	return commit, err
}

// FirstParents returns tip and its first parents, oldest first.
func (r *Repo) FirstParents(tip *Commit) ([]*Commit, error) {
	var line []*Commit
	for commit := tip; commit != nil; {
		line = append(line, commit)
		var err error
		if commit, err = r.firstParent(commit); err != nil {
			return nil, err
		}
	}
	slices.Reverse(line)
	return line, nil
}

func (r *Repo) firstParent(c *Commit) (*Commit, error) {
	if len(c.Parents) == 0 {
		return nil, nil
	}
	return r.Commit(c.Parents[0])
}
