package result

const (
	// VocabularyKey names the fact that lists every value a fact of kind Word can have.
	VocabularyKey = "run.vocabulary"
	// Unprinted is the heading of a column that only figures and scripts need.
	Unprinted = "(not printed)"
)
