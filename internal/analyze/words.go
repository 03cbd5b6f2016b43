package analyze

import "sandpaper/internal/result"

// The study's verdicts, besides result.Inconclusive, which is neither pass nor fail.
const (
	pass    result.Value = "pass"
	fail    result.Value = "fail"
	partial result.Value = "partial"
	skipped result.Value = "skipped"
)

// What a primitive, a filter and a guest's kernel can be.
const (
	reachable result.Value = "reachable"
	blocked   result.Value = "blocked"

	allThreads  result.Value = "all"
	someThreads result.Value = "some"

	hostKernel      result.Value = "host"
	ownKernel       result.Value = "own"
	syntheticKernel result.Value = "synthetic"
)

// The disclosure models.
const (
	coordinated    result.Value = "coordinated"
	silentFixFirst result.Value = "silent-fix-first"
	uncoordinated  result.Value = "uncoordinated"
	mixed          result.Value = "mixed"
)

// What a pin, and its exposure to a flaw, can be.
const (
	current  result.Value = "current"
	moderate result.Value = "moderate"
	frozen   result.Value = "frozen"
	rolling  result.Value = "rolling"

	fixed      result.Value = "fixed"
	unaffected result.Value = "unaffected"
)

// Places in an ordering.
const (
	best       result.Value = "best"
	middle     result.Value = "middle"
	worst      result.Value = "worst"
	unmeasured result.Value = "unmeasured"
	measured   result.Value = "measured"
)

// Answers to an operator's question.
const (
	qualifies result.Value = "qualifies"
	caveats   result.Value = "caveats"
	fails     result.Value = "fails"
)

const (
	yes result.Value = "yes"
	no  result.Value = "no"
)
