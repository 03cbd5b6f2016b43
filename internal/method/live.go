package method

import "sandpaper/internal/cell"

// Form is how much of a product was measured.
type Form string

// The forms.
const (
	EngineAlone   Form = "engine"
	PartOfProduct Form = "partial" // its own code starts the engine, with parts replaced
	WholeProduct  Form = "product" // its own server or command line, whole
)

// Forms lists them, the most whole first.
var Forms = []Form{WholeProduct, PartOfProduct, EngineAlone}

// UnmarshalText accepts only the known words.
func (f *Form) UnmarshalText(text []byte) error { return cell.ParseWord(f, text, Forms...) }

// Prefixes of keys that copy another fact.
const (
	BesideKey      = "beside"      // as the second body of readings gives it
	SubstituteKey  = "substitute"  // as a replaced part gave it
	UncorrectedKey = "uncorrected" // as the study's own method gives it
)

// liveFacts say what was measured, when and where, and how a second body of readings compares.
func liveFacts() []Fact {
	return []Fact{
		verdict("subject.<subject>.deployment", words(Forms...)...),
		text("subject.<subject>.configuration", None),
		list("subject.<subject>.replaced|host"),
		flag("subject.<subject>.emulated|by_root"),
		date("subject.<subject>.measured_on"),
		text("replaced.<subject>.<text>.with"),
		list("replaced.<subject>.<text>.cells"),
		text("program.<subject>.<text>.version"),
		name("program.<subject>.<text>.digest"),

		name("live.run"),
		date("live.date"),
		list("live.hosts"),
		flag("live.emulated"),
		count("live.subjects|measured"),

		{Key: SubstituteKey + ".<key>"},
		{Key: UncorrectedKey + ".<key>"},
		{Key: BesideKey + ".<key>"},
		name("run.beside", None),
		count("contrast.<subject>.compared|differing|unexplained"),
		count("contrast.all.compared|differing|unexplained"),
		flag("contrast.<key>.agrees"),
		wording("contrast.<key>.reason"),
	}
}
