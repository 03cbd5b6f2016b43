package compare

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"sandpaper/internal/cell"
	"sandpaper/internal/cli/page"
	"sandpaper/internal/method"
	"sandpaper/internal/result"
)

// Print writes the subjects side by side, then the grounds of each answer, then the fixes that each named release lacks.
func (r *Report) Print(out io.Writer) error {
	p := page.New(out)
	p.Line("Run %s, as of %s", r.Run, r.AsOf)
	titles := []string{""}
	for _, s := range r.Subjects {
		if titles = append(titles, s.Title()); s.Release != "" {
			p.Line("%s", s.running(r.AsOf))
		}
	}
	p.Row()
	p.Row(titles...)
	var marks result.Marks
	for i, q := range method.Questions {
		row := []string{q.Title()}
		for _, s := range r.Subjects {
			row, marks = append(row, s.Answers[i].signed()), marks.With(s.Answers[i].Mark...)
		}
		p.Row(row...)
	}

	for i, q := range method.Questions {
		p.Line("\n%s", q.Title())
		for _, s := range r.Subjects {
			a := s.Answers[i]
			p.Row("  "+s.Title(), a.signed(), a.dated(), a.grounds())
			if q == method.OnPatching && s.Release == "" && len(s.Lacks) > 0 {
				ids := make([]string, len(s.Lacks))
				for i, fix := range s.Lacks {
					ids[i] = fix.ID
				}
				p.Row("", "", "", "its pin lacks the fix of "+strings.Join(ids, ", "))
			}
		}
	}
	for _, s := range r.Subjects {
		if s.Release == "" {
			continue
		}
		p.Line("\n%s", s.lacking())
		for _, fix := range s.Lacks {
			p.Line("  %s\t%s\tscore %s\tfirst fixed in %s\tdays since: %s", fix.ID, fix.Class, fix.Score, fix.FixedIn, fix.Days)
		}
	}
	p.Row()
	for _, mark := range marks {
		p.Row(mark.Sign() + " " + mark.Meaning())
	}
	p.Line("Dates are those of the evidence. To trace an answer: sandpaper explain %s --run %s", r.Subjects[0].Answers[0].Key, r.Run)
	return p.Flush()
}

func (a Answer) signed() string { return a.Verdict.String() + a.Mark.Signs() }

func (a Answer) dated() string {
	if a.Oldest != a.Newest {
		return a.Oldest + " to " + a.Newest
	}
	return cmp.Or(a.Oldest, "undated")
}

func (a Answer) grounds() string {
	if a.steady {
		return a.Reason + "; no change in one count alters it"
	}
	if a.Margin == "" {
		return a.Reason
	}
	return fmt.Sprintf("%s; margin: %s → %s", a.Reason, a.Margin, a.Then)
}

// running names the engine, since a product may have had a version of the same number.
func (s Subject) running(asOf cell.Date) string {
	text := fmt.Sprintf("%s is taken to run the engine %s at its release %s", s.Title(), s.Engine, s.Release)
	if age, known := s.engineAge.Int(); known {
		text += ", of " + asOf.AddDays(-age).String()
	}
	return text
}

func (s Subject) lacking() string {
	text := fmt.Sprintf("Fixes of %s in the window that %s lacks: ", s.Engine, s.Title())
	switch {
	case s.LacksNote == "" && len(s.Lacks) == 0:
		text += "none"
	case s.LacksNote == "":
		text += fmt.Sprint(len(s.Lacks))
	case len(s.Lacks) == 0:
		text += "not known (" + s.LacksNote + ")"
	default:
		text += fmt.Sprintf("at least %d (%s)", len(s.Lacks), s.LacksNote)
	}
	return text + ". The release changes only the answer on patching, which then goes by these fixes and not by a pin's age."
}
