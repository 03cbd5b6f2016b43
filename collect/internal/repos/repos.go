// Package repos records what git repositories show on a run's as-of date:
// releases, fixes, pins, signs of fuzzing, and what else study.toml asks of their source.
//
// Each question is answered on its own, so a repository that
// fails costs only the answers that need it. Rows never depend on the clock or
// on where a copy is kept: the same sources give the same bytes.
package repos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"sandpaper/internal/cell"
	"sandpaper/internal/evidence"
	"sandpaper/internal/fault"
	"sandpaper/internal/method"
	"sandpaper/internal/plain"
	"sandpaper/internal/progress"
	"sandpaper/internal/store"
	"sandpaper/internal/study"
)

// Options say where the repositories are read.
type Options struct {
	// Mirror holds local copies. If it is empty, they are fetched into Cache.
	Mirror string
	// CurrentThrough vouches that the mirror lacks nothing up to that day.
	CurrentThrough cell.Maybe[cell.Date]
	// Cache defaults to a folder in the user's cache.
	Cache string
}

// Summary counts what a collection found.
type Summary struct{ Releases, Fixes, Pins, Signs int }

// collector holds what the questions of one collection share.
type collector struct {
	git         study.Git
	asOf        cell.Date
	windowStart cell.Date
	sources     *sources
	progress    *progress.Reporter
	// histories reads an engine's history once, for its releases and for the pins that name its commits.
	histories map[cell.Name]func() (*history, error)
}

func newCollector(run *store.Run, s *sources) *collector {
	first, _ := method.Window(s.asOf, run.Rules.CVE.WindowMonths)
	return &collector{run.Study.Config.Git, s.asOf, first, s, s.progress, map[cell.Name]func() (*history, error){}}
}

// end is the first instant that the run does not see.
func (c *collector) end() time.Time { return c.asOf.AddDays(1).Time() }

// question is one topic about one engine or subject.
type question struct {
	topic      evidence.Topic
	name       cell.Name
	repository string
	ask        func(*source, *answer) error
}

// Collect records in run what the repositories show. If some questions stay
// open it still stores the other answers, and returns a fault.Unmet.
func Collect(ctx context.Context, run *store.Run, options Options, report *progress.Reporter) (Summary, error) {
	labels, err := readLabels(run.Study)
	if err != nil {
		return Summary{}, err
	}
	config := run.Study.Config
	sources, err := newSources(ctx, options, config.Git.BaseURL, run.AsOf, report)
	if err != nil {
		return Summary{}, err
	}
	defer sources.close()
	c := newCollector(run, sources)

	var (
		summary Summary
		found   problems
	)
	err = run.Update(func(rows *evidence.Set) error {
		claim(rows.Fixes, labels.hasFix)
		labels.storeFuzzing(rows, run.EngineNames())
		questions, err := c.questions(run, rows, labels.fixes)
		if err != nil {
			return err
		}
		answers := make([]*answer, len(questions))
		c.inTurn(len(questions), func(i int) string { return questions[i].repository }, func(i int) { answers[i] = c.answer(questions[i]) })
		for _, a := range answers {
			summary.add(&a.rows)
			if err := a.store(rows, sources, &found); err != nil {
				return err
			}
		}
		groupByName(rows)
		return ctx.Err()
	})
	return summary, cmp.Or(err, found.err())
}

// inTurn does some jobs, those on one repository one after another, and a few repositories
// at a time. That bounds memory, of which reading needs some and fetching much.
func (c *collector) inTurn(jobs int, repository func(job int) string, do func(job int)) {
	const mostAtOnce = 3
	var names []string
	for job := range jobs {
		if name := repository(job); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	var group errgroup.Group
	group.SetLimit(mostAtOnce)
	for _, name := range names {
		group.Go(func() error {
			for job := range jobs {
				if repository(job) == name {
					do(job)
				}
			}
			if repo, err := c.sources.open(name); err == nil {
				repo.Forget()
			}
			return nil
		})
	}
	_ = group.Wait() // each job keeps its own error
}

func (s *Summary) add(rows *evidence.Set) {
	s.Releases += len(rows.Releases)
	s.Fixes += len(rows.Fixes)
	s.Pins += len(rows.Pins)
	for _, row := range rows.Fuzzing {
		if present, _ := row.Present.Get(); present && row.Signal != evidence.Proof {
			s.Signs++
		}
	}
}

func (c *collector) questions(run *store.Run, rows *evidence.Set, labels []fixLabel) ([]question, error) {
	var questions []question
	for _, name := range run.EngineNames() {
		engine, err := run.Study.Config.Engine(name)
		if err != nil {
			return nil, err
		}
		repository := engine.Repository.Name
		if repository == "" {
			c.progress.Printf("%s: passed over, since %s names no repository for it", name, study.ConfigFile)
			continue
		}
		for _, label := range passedOver(name, rows, labels) {
			c.progress.Printf("note: %s:%d: passed over, since the run has no advisory %s for %s", fixLabelsFile, label.Line, label.ID, name)
		}
		flaws := flawsOf(name, rows, labels)
		for i := range flaws {
			flaws[i].outside = flaws[i].isOutside(run.Window())
		}
		c.histories[name] = sync.OnceValues(func() (*history, error) { return c.readHistory(engine, flaws) })
		questions = append(questions,
			question{evidence.OnReleases, name, repository, c.releases},
			question{evidence.OnFuzzing, name, repository, func(s *source, a *answer) error { return c.fuzzing(s, a, engine) }})
		if c.git.FuzzerWords != nil {
			questions = append(questions, question{evidence.OnCredits, name, repository, c.credits})
		}
		if c.git.Notices != nil {
			questions = append(questions, question{evidence.OnUpkeep, name, repository, func(s *source, a *answer) error { return c.upkeep(s, a, evidence.OfEngine) }})
		}
		if c.git.OSSFuzz != "" {
			questions = append(questions, question{evidence.OnOSSFuzz, name, c.git.OSSFuzz, func(s *source, a *answer) error {
				return c.membership(s, a, engine)
			}})
		}
	}
	for _, info := range run.Subjects {
		if info.PinPolicy != study.Pinned {
			continue
		}
		subject, err := run.Study.Config.Subject(info.Name)
		if err != nil {
			return nil, err
		}
		engine, err := run.Study.Config.Engine(info.Engine)
		if err != nil {
			return nil, err
		}
		if subject.Pin.Repository == "" {
			return nil, fault.At(study.ConfigFile, 0, "subject %q is pinned, but does not say where: add [subject.pin], or choose another pin_policy", info.Name)
		}
		questions = append(questions, question{evidence.OnPin, info.Name, subject.Pin.Repository, func(s *source, a *answer) error {
			return c.pins(s, a, subject.Pin, engine)
		}})
		if c.git.Notices != nil || subject.Pin.GuestKernel != nil || engine.Repository.Components != nil {
			questions = append(questions, question{evidence.OnSource, info.Name, subject.Pin.Repository, func(s *source, a *answer) error {
				return c.product(s, a, subject.Pin, engine)
			}})
		}
	}
	return questions, nil
}

func (c *collector) answer(q question) *answer {
	a := &answer{question: q}
	task := c.progress.Start(fmt.Sprintf("%s %s", q.name, q.topic))
	if a.source, a.err = c.sources.dated(q.repository); a.err == nil {
		a.err = q.ask(a.source, a)
	}
	switch {
	case errors.Is(a.err, context.Canceled):
		task.Done("interrupted")
	case a.err != nil:
		task.Done("failed")
	default:
		task.Done("read %s through %s, on the branch %s", q.repository, a.source.through, plain.Line(a.source.branch.Name))
	}
	if a.err != nil {
		a.rows, a.gaps = evidence.Set{}, nil
	}
	return a
}
