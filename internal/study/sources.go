package study

// Git says where repositories are cloned from.
type Git struct {
	BaseURL string `toml:"base_url"`
}

// Repository is where an engine is developed.
type Repository struct {
	Name string `toml:"name"` // owner/name
}

// PinSource is where a product names its engine's version.
type PinSource struct {
	Repository string `toml:"repository"` // owner/name
}
