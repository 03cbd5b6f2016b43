package method

import "cmp"

// A Word is a verdict, or what stands where a number would.
type Word string

// Words that stand where a number or a name would.
const (
	Inconclusive  Word = "inconclusive" // the evidence cannot support a value; any fact may say it
	Unbounded     Word = "unbounded"
	Opaque        Word = "opaque"
	None          Word = "none"
	NotApplicable Word = "n/a"
)

// Words that several axes use. Inconclusive is neither pass nor fail.
const (
	Yes Word = "yes"
	No  Word = "no"

	Pass    Word = "pass"
	Fail    Word = "fail"
	Partial Word = "partial"
	Skipped Word = "skipped"
)

// The places in an ordering.
const (
	Best   Word = "best"
	Middle Word = "middle"
	Worst  Word = "worst"
)

// Phrase returns the word as a paper prints it for people.
func (w Word) Phrase() string { return cmp.Or(phrases[w], string(w)) }

var phrases = map[Word]string{
	Word(Trivial): "add by a setting", Word(Policy): "add by a policy", Word(Redeploy): "add by redeploying",
	Word(NotExposed): "not exposed", Word(EngineBlocks): "breaks the engine", HostLacks: "host lacks it",
	Word(HostLeak): "host leak", Word(HostDoS): "host denial of service", Word(PeerDoS): "peer denial of service", Word(InternalEsc): "escalation in the guest",
	Word(ByFuzzer): "by a fuzzer", Word(Externally): "from outside", Word(Internally): "by the project", Word(InUse): "in use",
	Word(Credited): "finder named, method not", Word(Unstated): "not stated",
	NoNotice: "no notice", SilentFixFirst: "silent fix first", WontFix: "will not fix", Word(MicroVM): "microVM", Word(UserspaceKernel): "userspace kernel",
}

func words[W ~string](list ...W) []Word {
	converted := make([]Word, len(list))
	for i, w := range list {
		converted[i] = Word(w)
	}
	return converted
}
