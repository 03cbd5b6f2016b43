package evidence

import (
	"sandpaper/internal/cell"
	"sandpaper/internal/method"
)

// Condition is something that must hold before layers can be judged.
type Condition string

// The study's two pre-checks.
const (
	HostCapabilities Condition = "host-capabilities"
	WorkloadBaseline Condition = "workload-baseline"
)

// UnmarshalText accepts only the known words.
func (c *Condition) UnmarshalText(text []byte) error {
	return cell.ParseWord(c, text, HostCapabilities, WorkloadBaseline)
}

// Precheck says whether a condition held.
type Precheck struct {
	Sample
	Check  Condition             `csv:"check" row:"key"`
	Passed cell.Maybe[cell.Flag] `csv:"passed"`
	Origin
}

// Application says whether a layer is on.
type Application string

// The applications.
const (
	Applied    = Application(method.Yes)
	NotApplied = Application(method.No)
	HostLacks  = Application(method.HostLacks)
	Unread     = Application(cell.Unknown)
)

// UnmarshalText accepts only the known words.
func (a *Application) UnmarshalText(text []byte) error {
	return cell.ParseWord(a, text, Applied, NotApplied, HostLacks, Unread)
}

// Posture is one layer of an engine's host process, as it runs by default.
type Posture struct {
	Sample
	Layer   method.Layer `csv:"layer" row:"key"`
	Applied Application  `csv:"applied"`
	Reading string       `csv:"reading"` // what /proc or the cgroup showed
	Origin
}

// Effort is the rung inferred from a product's source or documents.
type Effort struct {
	Subject cell.Name    `csv:"subject" row:"key"`
	Layer   method.Layer `csv:"layer" row:"key"`
	Effort  method.Rung  `csv:"effort"`
	Origin
}

// Outcome is what came of really turning a layer on.
type Outcome string

// The outcomes.
const (
	Works     = Outcome(method.Works)        // /proc shows it where it did not by default, and the workload ran
	Breaks    = Outcome(method.EngineBlocks) // the engine or the workload failed under it
	Ignored   = Outcome(method.Ignored)      // the engine accepted it, and /proc does not show it
	Lacking   = Outcome(method.Skipped)      // the host lacks it, whatever the engine said; or it is on anyway, and nothing changed
	Undecided = Outcome(method.Inconclusive)
)

// UnmarshalText accepts only the known words.
func (o *Outcome) UnmarshalText(text []byte) error {
	return cell.ParseWord(o, text, Works, Breaks, Ignored, Lacking, Undecided)
}

// Trial is one start of the engine with a layer on. A driver that has no way
// to ask for the layer leaves no row.
type Trial struct {
	Sample
	Layer   method.Layer `csv:"layer" row:"key"`
	Outcome Outcome      `csv:"outcome"`
	Reading string       `csv:"reading"`
	Origin
}

// TrialStep says how a trial's layer was asked for, and how far the trial got.
type TrialStep struct {
	Sample
	Layer       method.Layer          `csv:"layer" row:"key"`
	Means       string                `csv:"means"`
	Changed     cell.Maybe[cell.Flag] `csv:"engine_got_it"` // the engine's process has the layer, and reads otherwise than by default
	WorkloadRan cell.Maybe[cell.Flag] `csv:"workload_ran"`
	Origin
}
