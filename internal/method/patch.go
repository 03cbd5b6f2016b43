package method

// Patching asks how soon a fix is released, and how soon a product takes it.
const Patching AxisName = "patch"

var patching = Axis{
	Name: Patching, Noun: "patching",
	Tables:  []string{"releases.csv", "fixes.csv", "ranges.csv", "pins.csv", "ancestry.csv", "next-pins.csv", "packages.csv"},
	Summary: "pins", Fallback: "pin-history",
	Facts: []Fact{
		version("pin.<subject>.version", Rolling, Opaque).titled("%s: pin"),
		date("pin.<subject>.since", unpinned...).titled("%s: pin last changed"),
		days("pin.<subject>.age_days", unpinned...).titled("%s: pin age (days)"),
		version("pin.<subject>.engine_version", unpinned...).titled("%s: engine release under the pin"),
		days("pin.<subject>.engine_age_days", unpinned...).titled("%s: engine age (days)"),
		count("pin.<subject>.releases_behind", unpinned...).titled("%s: releases behind"),
		days("pin.<subject>.longest_exposure", append(unpinned, None)...),
		list("pin.<subject>.lacks"),
		verdict("pin.<subject>.verdict", pinVerdicts...).titled("%s: pin verdict"),
		days("exposure.<subject>.<advisory>.days", Fixed, Unaffected).titled("%s: exposure to %s (days)"),
		days("pin.all.oldest|longest_exposure"),

		date("pin.<subject>.removed|last_since"),
		version("pin.<subject>.last_version|last_engine_version"),
		days("pin.<subject>.shortest_interval|longest_interval"),
		date("pin.<subject>.change.<n>.date"),
		version("pin.<subject>.change.<n>.value"),
		{Key: "diff.pin.<subject>.held_from|held_until", Kind: Date, Role: Bookkeeping},
		{Key: "diff.pin.<subject>.held_engine_version", Kind: Version, Role: Bookkeeping},

		days("history.<subject>.exposed_days|clear_days|unjudged_days", unpinned...),
		count("history.<subject>.verdict_changes", unpinned...),
		date("history.<subject>.stretch.<n>.from|through"),
		version("history.<subject>.stretch.<n>.pin"),
		verdict("history.<subject>.stretch.<n>.verdict", Current, Moderate, Frozen),
		verdict("history.<subject>.stretch.<n>.state", Exposed, Clear),
		list("history.<subject>.stretch.<n>.lacks"),
		days("history.all.days|most_exposed_days"),
		date("adoption.<subject>.<advisory>.date", Open, Unaffected),
		days("adoption.<subject>.<advisory>.days", Open, Unaffected),

		count("releases.<engine>.window").titled("%s: releases in the window"),
		date("release.<engine>.<text>.date"),
		version("lag.<advisory>.release").titled("%s: first fixed release"),
		date("lag.<advisory>.released"),
		days("lag.<advisory>.days").titled("%s: upstream lag (days)"),
		days("lag.<advisory>.days_by_tag"),
		days("lag.all.longest"),
		verdict("disclosure.<engine>.model", Coordinated, SilentFixFirst, Uncoordinated, Mixed, NotApplicable).titled("%s: disclosure model"),
		text("disclosure.<engine>.thresholds", Same),
		days("disclosure.<engine>.longest_lead"),
		list("disclosure.<engine>.coordinated|silent-fix-first|uncoordinated.ids"),
		count("disclosure.<engine>.coordinated|silent-fix-first|uncoordinated.n"),
		days("disclosure.<engine>.coordinated|silent-fix-first|uncoordinated.min|p50|p95|max"),

		verdict("distro.<engine>.<text>.<advisory>.status", WontFix, Open, Fixed),
		verdict("distro.<engine>.<text>.<advisory>.exposure", Unbounded, Open, Fixed),
		count("distro.all.wont_fix"),
	},
	Order: Ordering{
		By:     []string{"pin.<subject>.verdict"},
		Places: map[Word]Word{Current: Best, Moderate: Middle, Frozen: Worst, Opaque: Worst},
		Rule:   says("A current pin is best, a moderate one in the middle, and a frozen or opaque one worst."),
	},
}

// What a pin can be, how a product comes by it, what it can be to one flaw, and what a product can be on one day.
const (
	Current  Word = "current"
	Moderate Word = "moderate"
	Frozen   Word = "frozen"

	Pinned    Word = "pinned"
	Rolling   Word = "rolling"
	Installed Word = "installed"

	Fixed      Word = "fixed"
	Unaffected Word = "unaffected"
	Open       Word = "open"
	WontFix    Word = "wont-fix"

	Exposed Word = "exposed"
	Clear   Word = "clear"
)

// The disclosure models.
const (
	Coordinated    Word = "coordinated"
	SilentFixFirst Word = "silent-fix-first"
	Uncoordinated  Word = "uncoordinated"
	Mixed          Word = "mixed"
)

var (
	pinVerdicts = []Word{Current, Moderate, Frozen, Opaque}
	// unpinned is what stands for a reading of the pin of a rolling product, and of a service that does not publish it.
	unpinned = []Word{NotApplicable, Opaque}
)
