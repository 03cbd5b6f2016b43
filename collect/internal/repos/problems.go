package repos

import (
	"fmt"
	"slices"
	"strings"

	"sandpaper/internal/fault"
	"sandpaper/internal/plain"
)

// A problem is one thing to mend, however many questions it touches.
type problem struct {
	text      string
	questions []string
	kept      []string // how far the earlier answers reach that stand in
}

type problems []*problem

func (ps *problems) add(q question, text, keptThrough string) {
	i := slices.IndexFunc(*ps, func(p *problem) bool { return p.text == text })
	if i < 0 {
		i, *ps = len(*ps), append(*ps, &problem{text: text})
	}
	p := (*ps)[i]
	p.questions = append(p.questions, fmt.Sprintf("%s %s", q.name, q.topic))
	if keptThrough != "" && !slices.Contains(p.kept, keptThrough) {
		p.kept = append(p.kept, keptThrough)
	}
}

func (ps problems) err() error {
	if ps == nil {
		return nil
	}
	var lines strings.Builder
	for _, p := range ps {
		fmt.Fprintf(&lines, "\n  %s: %s", strings.Join(p.questions, ", "), plain.Line(p.text))
		if p.kept != nil {
			fmt.Fprintf(&lines, "; the evidence collected earlier, through %s, is kept", strings.Join(p.kept, " and "))
		}
	}
	return fault.Unmetf("the collection is incomplete:%s", lines.String())
}
