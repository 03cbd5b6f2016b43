package arxiv

import (
	"fmt"
	"strings"

	"sandpaper/internal/result"
	"sandpaper/internal/store"
)

// changesSinceBase says in a sentence or two how the run's facts differ from its base's.
func changesSinceBase(run *store.Run) (string, error) {
	base, err := run.OpenBase()
	if base == nil {
		return "", err
	}
	before, err := base.Results()
	if err != nil {
		return "", err
	}
	after, err := run.Results()
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Evidence as of %s. Since run %s (as of %s): %s.", run.AsOf, base.Name, base.AsOf, describeChanges(before, after)), nil
}

// describeChanges counts facts, and names the first few verdicts that moved.
func describeChanges(before, after *result.Set) string {
	const mostNamed = 3
	var changed, added int
	var verdicts []string
	for _, fact := range after.Facts {
		switch old, _ := before.Fact(fact.Key); {
		case old == nil:
			added++
		case old.Value != fact.Value:
			changed++
			if strings.HasSuffix(fact.Key, ".verdict") {
				verdicts = append(verdicts, fmt.Sprintf("%s from %s to %s", strings.TrimSuffix(fact.Key, ".verdict"), old.Value, fact.Value))
			}
		}
	}
	dropped := len(before.Facts) + added - len(after.Facts)
	text := fmt.Sprintf("%s changed, %d added, %d dropped; %s changed", count(changed, "fact"), added, dropped, count(len(verdicts), "verdict"))
	if len(verdicts) > mostNamed {
		verdicts = append(verdicts[:mostNamed], "and others")
	}
	if len(verdicts) > 0 {
		text += " (" + strings.Join(verdicts, ", ") + ")"
	}
	return text
}
