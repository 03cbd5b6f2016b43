package method

import "sandpaper/internal/cell"

// Class is how an engine isolates its guest.
type Class string

// The classes.
const (
	MicroVM         Class = "microvm"
	UserspaceKernel Class = "userspace-kernel"
	Container       Class = "container"
)

// Classes lists them.
var Classes = []Class{MicroVM, UserspaceKernel, Container}

// UnmarshalText accepts only the known words.
func (c *Class) UnmarshalText(text []byte) error { return cell.ParseWord(c, text, Classes...) }

// VocabularyKey names the fact that lists every word that a fact may say.
const VocabularyKey = "run.vocabulary"

// runFacts are the facts about a run itself: what it declares, and the state of its evidence.
func runFacts() []Fact {
	const provenances = "transcribed|collected|measured|model_labelled|labelled"
	facts := append(cast(Bookkeeping,
		name("run.name|base", None),
		date("run.as_of|window_start|window_end"),
		count("run.subjects|engines|classes"),
		flag("run.products_only|default_rules"),
		Fact{Key: VocabularyKey, Kind: List, Wording: true},
		Fact{Key: "run.axes", Kind: List, Wording: true},
		wording("axis.<axis>.noun"),
		Fact{Key: "evidence.<axis>", Kind: Text, Words: []Word{None}, Wording: true},
		flag("evidence.<axis>.inherited|transcribed|measured"),
		flag("evidence.cve.stored"),
		count("rows."+provenances),
		count("rows.inherited."+provenances),
		Fact{Key: "diff.<key>.base"},
		name("diff.<key>.shown_by"),
		wording("diff.<key>.reason"),
		date("diff.base.as_of"),
		flag("diff.base.transcribed"),
		count("diff.all.changed|gained|lost|qualifications"),
		list("diff.all.rules"),
	),
		Fact{Key: "own.<text>"}, // an author's table, its row and its column
		text("engine.<engine>.title|language"),
		verdict("engine.<engine>.class", words(Classes...)...),
		name("subject.<subject>.engine", None),
		text("subject.<subject>.assume|engine_title|language|version", None),
		verdict("subject.<subject>.class", append(words(Classes...), None)...),
		verdict("subject.<subject>.pin_policy", Pinned, Rolling, Opaque, Installed, None),
		count("stated.<text>"),

		version("host.<host>.kernel"),
		text("host.<host>.distribution|cgroups"),
		list("host.<host>.security_modules"),
		flag("host.<host>.bare_metal"),
		verdict("replay.<subject>.<axis>.verdict", Pass, Fail, Skipped),
		count("replay.<subject>.<axis>.replays|compared|differing"),
		wording("replay.<subject>.<axis>.reason"),
		text("replay.readings.<key>"),
		count("replay.all.differing"),

		wording("gap.<text>.shortfall|consequence"),
	)
	for t := range new(Rules).All() {
		facts = append(facts, count("rules."+t.Key))
	}
	for _, battery := range Batteries() {
		facts = append(facts, count(battery.Total), wording(battery.Part[1:len(battery.Part)-1]+"."+battery.Part+".title"))
	}
	return append(facts, liveFacts()...)
}
