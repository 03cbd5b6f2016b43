package gitdir

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"sandpaper/dev/gittest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, dir string) *Repo {
	t.Helper()
	repo, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(repo.Close)
	return repo
}

// edited has versions of a file that are alike enough for git to store as deltas.
func edited(t testing.TB) *gittest.Repo {
	editing.Lock()
	defer editing.Unlock()
	if len(editedFiles) == 0 { // not a Once, which would leave it empty for all after a test that skips
		dir := os.DirFS(edit(gittest.New(t, t.TempDir())).Dir)
		must(0, fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				editedFiles[name] = &fstest.MapFile{Data: must(fs.ReadFile(dir, name))}
			}
			return err
		}))
	}
	dir := t.TempDir()
	must(0, os.CopyFS(dir, editedFiles))
	return gittest.New(t, dir)
}

var (
	editing     sync.Mutex
	editedFiles = fstest.MapFS{}
)

func edit(git *gittest.Repo) *gittest.Repo {
	var text strings.Builder
	for i := range 6 {
		for line := range 100 {
			fmt.Fprintf(&text, "line %d of part %d\n", line*line, i)
		}
		git.Commit(fmt.Sprint("part ", i), "a/b/text", text.String())
	}
	return git.Then("tag", "--annotate", "--message=one", "v1")
}

// litter writes files, given as path and content in turn, into git's own folder.
func litter(git *gittest.Repo, files ...string) (dir string) {
	for file := range slices.Chunk(files, 2) {
		path := filepath.Join(git.Dir, ".git", file[0])
		must(0, errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(file[1]), 0o600)))
	}
	return git.Dir
}

func TestEveryLayoutReadsAsGitDoes(t *testing.T) {
	for name, arrange := range map[string]func(git *gittest.Repo, spare string) (dir string){
		"loose":         func(git *gittest.Repo, _ string) string { return git.Dir },
		"offset deltas": func(git *gittest.Repo, _ string) string { return git.Then("gc", "--quiet").Dir },
		"named deltas": func(git *gittest.Repo, _ string) string {
			return git.Then("-c", "repack.useDeltaBaseOffset=false", "repack", "-adfq").Dir
		},
		"bare without config": func(git *gittest.Repo, spare string) string {
			must(0, os.Remove(filepath.Join(git.Clone(spare, "--bare").Dir, "config")))
			return spare
		},
		"borrowed objects": func(git *gittest.Repo, spare string) string {
			git.Then("repack", "-adq").Then("clone", "--quiet", "--shared", ".", spare)
			return spare
		},
		"linked work tree": func(git *gittest.Repo, spare string) string {
			git.Then("config", "extensions.worktreeConfig", "true").Then("worktree", "add", "--quiet", "-b", "side", spare)
			return spare
		},
		"leftovers of interrupted commands": func(git *gittest.Repo, _ string) string {
			git.Git("repack", "-adq")
			return litter(git, "refs/heads/main.lock", "", "refs/tags/v2.lock", "0", "refs/heads/empty", "", "refs/.DS_Store", "x", "packed-refs.lock", "",
				"objects/pack/pack-1.pack", "PACK", "objects/pack/pack-2.idx", "", "objects/pack/3.idx", "short", "objects/pack/3.pack", "", "objects/pack/tmp_pack_a", "P",
				"objects/"+git.Git("rev-parse", "main~3")[:2]+"/tmp_obj_a", "x", "shallow", "")
		},
		"packs of maintenance": func(git *gittest.Repo, _ string) string {
			return git.Then("maintenance", "run", "--task=loose-objects").Then("prune-packed").Then("multi-pack-index", "write").Then("commit-graph", "write").Dir
		},
		"old index": func(git *gittest.Repo, _ string) string {
			return git.Then("-c", "pack.indexVersion=1", "repack", "-adq").Dir
		},
		"large offsets": func(git *gittest.Repo, _ string) string {
			pack := must(filepath.Glob(filepath.Join(git.Then("repack", "-adq").Dir, ".git/objects/pack/*.pack")))[0]
			must(0, os.Remove(strings.TrimSuffix(pack, "pack")+"idx"))
			return git.Then("index-pack", "--index-version=2,64", pack).Dir
		},
		"borrowed at second hand, by relative paths": func(git *gittest.Repo, spare string) string {
			git.Then("clone", "--quiet", "--shared", "--bare", ".", spare+"/a").Git("clone", "--quiet", "--shared", "--bare", spare+"/a", spare+"/b")
			must(0, os.WriteFile(spare+"/b/objects/info/alternates", []byte("# ours\n/gone\n../../a/objects\n"), 0o600))
			return spare + "/b"
		},
		"a cut on a side branch": func(git *gittest.Repo, spare string) string {
			other := gittest.New(t, spare)
			other.Commit("one")
			other.Commit("two")
			return git.Then("fetch", "--quiet", "--depth=1", "file://"+spare, "main:side").Dir
		},
		"HEAD on a branch that was never made": func(git *gittest.Repo, spare string) string {
			return git.Clone(spare, "--bare").Then("symbolic-ref", "HEAD", "refs/heads/master").Dir
		},
		"SHA-256": func(git *gittest.Repo, _ string) string {
			must(0, os.RemoveAll(filepath.Join(git.Dir, ".git")))
			return edit(git.Then("init", "--quiet", "--initial-branch=main", "--object-format=sha256")).Then("-c", "repack.useDeltaBaseOffset=false", "gc", "--quiet").Dir
		},
		"clone on an old commit": func(git *gittest.Repo, spare string) string {
			return git.Clone(spare).Then("checkout", "--quiet", "HEAD~2").Dir
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			git := edited(t)
			repo := open(t, arrange(git, filepath.Join(t.TempDir(), "ü copy")))
			line := must(repo.FirstParents(must(repo.Head())))
			var hashes []string
			for _, commit := range line {
				hashes = append(hashes, commit.Hash.String())
				file := must(repo.Finder([]string{"**/text"}, nil).Find(commit.Tree))[0]
				if got := string(must(repo.Read(file))); got != git.Git("show", commit.Hash.String()+":"+file.Path)+"\n" {
					t.Errorf("%s at %s differs from git's", file.Path, commit.Hash)
				}
			}
			if diff := cmp.Diff(strings.Fields(git.Git("rev-list", "--reverse", "main")), hashes); diff != "" {
				t.Error(diff)
			}
			if tags := must(repo.Tags(func(string) bool { return true })); len(tags) != 1 || tags[0].Commit.Hash != line[5].Hash || !tags[0].Time.Equal(line[5].Time) {
				t.Errorf("the tags are %v", tags)
			}
			if got := must(repo.Resolve(hashes[2][:7])).Hash.String(); got != hashes[2] {
				t.Errorf("the prefix of %s resolves to %s", hashes[2], got)
			}
			for _, prefix := range []string{line[0].Tree.String(), line[0].Tree.String()[:9], "0000000", "main"} {
				if _, err := repo.Resolve(prefix); !errors.Is(err, ErrUnknown) {
					t.Errorf("%s is no commit, but resolving it gives %v", prefix, err)
				}
			}
		})
	}
}

func TestTheDefaultBranchIsNotWhatIsCheckedOut(t *testing.T) {
	origin := edited(t).Then("branch", "old", "main~2")
	clone := origin.Clone(filepath.Join(t.TempDir(), "clone")).Then("switch", "--quiet", "old").Then("branch", "--force", "main", "main~1")
	for _, step := range []struct {
		command string
		want    string
	}{
		{"status", "main false origin/main"},
		{"remote rename origin upstream", "main false upstream/main"},
		{"remote set-head upstream --delete", "main true upstream/main"},
		{"remote remove upstream", "main true main"},
		{"branch --move main other", "old true old"},
		{"branch -D other", "old false old"},
	} {
		clone.Git(strings.Fields(step.command)...)
		got, want := must(open(t, clone.Dir).Branch()), strings.Fields(step.want)
		if got.Name != want[0] || fmt.Sprint(got.Guessed) != want[1] || got.tip.String() != clone.Git("rev-parse", want[2]) {
			t.Errorf("after git %s: got %v, want %s", step.command, got, step.want)
		}
	}
}

func TestABrokenReleaseTagIsNotPassedOver(t *testing.T) {
	if _, err := open(t, litter(edited(t), "refs/tags/v2", "")).Tags(func(string) bool { return true }); !strings.Contains(fmt.Sprint(err), "tag v2 is broken") {
		t.Error(err)
	}
}

func TestDamageIsNoticed(t *testing.T) {
	git := edited(t).Then("gc", "--quiet")
	pack := must(filepath.Glob(filepath.Join(git.Dir, ".git/objects/pack/*.pack")))[0]
	data := must(os.ReadFile(pack))
	data[40] ^= 1 // in the newest commit, which git stores first
	must(0, errors.Join(os.Remove(pack), os.WriteFile(pack, data, 0o600)))
	if _, err := open(t, git.Dir).Head(); !errors.Is(err, ErrPartial) {
		t.Errorf("a flipped bit: %v", err)
	}
}

func TestLargeFileIsRefused(t *testing.T) {
	git := gittest.New(t, t.TempDir())
	git.Commit("large", "large", strings.Repeat("x", maxObjectSize+1))
	for _, state := range []string{"loose", "packed"} {
		repo := open(t, git.Dir)
		if _, err := repo.Read(must(repo.Finder([]string{"*"}, nil).Find(must(repo.Head()).Tree))[0]); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%s: %v", state, err)
		}
		git.Git("gc", "--quiet")
	}
}

func TestAncestryAgreesWithGitWhateverTheDates(t *testing.T) {
	git, random := gittest.New(t, t.TempDir()), rand.New(rand.NewPCG(1, 2))
	hashes := []string{git.Commit("root")}
	for i := range 25 {
		args := []string{"commit-tree", "HEAD^{tree}", "-m", fmt.Sprint(i)}
		for range 1 + random.IntN(2) {
			args = append(args, "-p", hashes[random.IntN(len(hashes))])
		}
		hashes = append(hashes, git.On(fmt.Sprintf("2024-01-%02d", 1+random.IntN(28))).Git(args...))
	}
	repo, graph := open(t, git.Dir), NewGraph()
	commits := map[string]*Commit{}
	for _, hash := range slices.Backward(hashes) {
		commits[hash] = must(repo.Resolve(hash))
		must(0, graph.Add(repo, commits[hash]))
	}
	for _, hash := range hashes {
		ancestors := git.Git("rev-list", hash)
		for _, other := range hashes {
			want := strings.Contains(ancestors, other)
			if graph.Ancestors(commits[hash]).Has(commits[other]) != want || graph.Having(commits[other]).Has(commits[hash]) != want {
				t.Errorf("git says %v to whether %.7s descends from %.7s", want, hash, other)
			}
		}
	}
}

func TestGlobsAgreeWithGit(t *testing.T) {
	git := gittest.New(t, t.TempDir())
	var files []string
	for _, path := range []string{"a.go", "a/a.go", "a/b/a.go", "a/b/c.rs", "b/a/b/d.rs", "c.rs/e", "x[1].go"} {
		files = append(files, path, "text")
	}
	git.Commit("files", files...)
	repo := open(t, git.Dir)
	for _, glob := range []string{"*.go", "**/*.go", "a/**", "**/b/*.rs", "a/**/a.go", "**/**/a.go", "*/*", "**/*.rs", Quote("x[1].go")} {
		var got []string
		for _, file := range must(repo.Finder([]string{glob}, nil).Find(must(repo.Head()).Tree)) {
			if got = append(got, file.Path); !Compile([]string{glob}).Match(file.Path) {
				t.Errorf("%s finds %s, but does not match it", glob, file.Path)
			}
		}
		if diff := cmp.Diff(strings.Fields(git.Git("ls-files", ":(glob)"+glob)), got); diff != "" {
			t.Errorf("%s: %s", glob, diff)
		}
	}
}

func TestVersionsAreThoseOfWhatIsCheckedOut(t *testing.T) {
	git := edited(t).Then("switch", "--quiet", "--create", "side", "main~3")
	git.Commit("another file", "b", "text")
	shallow := git.Clone(filepath.Join(t.TempDir(), "shallow"), "--depth=1")
	for dir, want := range map[string]int{git.Dir: 3, shallow.Dir: 1, t.TempDir(): 0} {
		got := slices.Collect(Versions(filepath.Join(dir, "a", "b", "text"), 200))
		if len(got) != want || want > 0 && string(got[0]) != git.Git("show", "side:a/b/text")+"\n" {
			t.Errorf("got %d versions, want %d with that of HEAD first", len(got), want)
		}
	}
}

func TestFetchFollowsTheServer(t *testing.T) {
	root, cache := t.TempDir(), filepath.Join(t.TempDir(), "copy.git")
	git := gittest.New(t, filepath.Join(root, "origin"))
	url := gittest.Serve(t, root).URL + "/origin"
	for _, step := range []struct {
		name   string
		change func()
	}{
		{"clone", func() {
			git.Commit("one", "file", "1")
			git.Then("tag", "v1").Then("tag", "--annotate", "--message=two", "v2").Then("branch", "old")
		}},
		{"nothing new", func() {}},
		{"new commit and tag", func() { git.Git("tag", "v3", git.Commit("two", "file", "2")) }},
		{"after a kill", func() {
			must(0, errors.Join(os.Truncate(filepath.Join(cache, "refs/tags/v3"), 0), os.Truncate(filepath.Join(cache, "HEAD"), 0)))
		}},
		{"rewritten and pruned", func() {
			git.Then("commit", "--quiet", "--amend", "--message=again").Then("tag", "--force", "v2").Then("tag", "--delete", "v1").Then("branch", "-D", "old")
		}},
		{"a new branch", func() { git.Git("branch", "topic") }},
		{"the branch becomes a folder", func() { git.Git("branch", "--move", "topic", "topic/one") }},
		{"new default branch", func() { git.Then("branch", "--move", "trunk").Commit("three") }},
	} {
		step.change()
		if err := Fetch(t.Context(), url, cache); err != nil {
			t.Fatalf("%s: %v", step.name, err)
		}
		if diff := cmp.Diff(git.Git("show-ref", "--head"), git.Git("--git-dir", cache, "show-ref", "--head")); diff != "" {
			t.Errorf("%s: %s", step.name, diff)
		}
		git.Git("--git-dir", cache, "fsck", "--no-dangling")
	}
}

func TestFetchGivesUpOnASilentServer(t *testing.T) {
	defer func(usual time.Duration) { longestSilence = usual }(longestSilence)
	longestSilence = 100 * time.Millisecond
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer server.Close()
	if err := Fetch(t.Context(), server.URL+"/x", filepath.Join(t.TempDir(), "x")); err == nil || !strings.Contains(err.Error(), "timeout") {
		t.Errorf("got %v", err)
	}
}

func FuzzPack(f *testing.F) {
	git := edited(f).Then("gc", "--quiet")
	name := strings.TrimSuffix(must(filepath.Glob(filepath.Join(git.Dir, ".git/objects/pack/*.pack")))[0], ".pack")
	listing := must(os.ReadFile(name + ".idx"))
	f.Add(must(os.ReadFile(name+".pack")), listing)
	f.Add([]byte("PACK\x00\x00\x00\x02\x00\x00\x00\x01\x60\x00x\x9c\x03\x00\x00\x00\x00\x01"), listing) // a delta of itself
	f.Fuzz(func(t *testing.T, data, listing []byte) {
		x, err := newIndex(bytes.NewReader(listing), int64(len(listing)), sha1Size)
		if err != nil {
			return
		}
		p := &pack{index: x, file: pages{file: bytes.NewReader(data)}, buffer: bufio.NewReader(nil), recent: map[int64]content{}}
		for first := range 256 {
			for hash := range x.startingWith(byte(first)) {
				offset, _ := x.find(hash)
				if c, err := p.read(offset, 0); err == nil && (len(c.data) > maxObjectSize || c.kind.IsDelta()) {
					t.Errorf("read %d bytes of kind %s", len(c.data), c.kind)
				}
			}
		}
	})
}

func FuzzCommit(f *testing.F) {
	f.Add("tree 4b825dc6\nparent 1\nauthor a <a> 1 +0000\ncommitter c <c> 2 -0130\ngpgsig x\n parent 2\n\nsubject\n\nparent 3\n")
	f.Add("committer <")
	f.Fuzz(func(t *testing.T, text string) {
		c := parseCommit(Hash{}, text)
		header, _, _ := strings.Cut(text, "\n\n")
		if !strings.HasSuffix(text, c.Message) || len(c.Parents) > strings.Count("\n"+header, "\nparent") {
			t.Errorf("got %+v", c)
		}
	})
}

// The tables in testdata were written by git 2.56, in blocks of 256 bytes; the last deletes a tag. Beside them is what git show-ref --head printed.
func TestRefTablesReadAsGitDoes(t *testing.T) {
	repo := &Repo{hashSize: sha1Size}
	must(0, repo.readRefs("testdata", "testdata"))
	var got []string
	for _, name := range slices.Sorted(maps.Keys(repo.refs)) {
		_, hash := repo.follow(name)
		got = append(got, hash.String(), name)
	}
	if diff := cmp.Diff(strings.Fields(string(must(os.ReadFile("testdata/reftable.txt")))), got); diff != "" {
		t.Error(diff)
	}
}

func FuzzRefTable(f *testing.F) {
	for _, name := range must(filepath.Glob("testdata/reftable/*.ref")) {
		f.Add(must(os.ReadFile(name)))
	}
	f.Fuzz(func(t *testing.T, table []byte) {
		repo := &Repo{hashSize: sha1Size, refs: map[string]ref{}}
		if err := repo.readRefTable(table); err != nil && !errors.Is(err, ErrPartial) || len(repo.refs) > len(table) {
			t.Errorf("%d refs, %v", len(repo.refs), err)
		}
	})
}
