package study

// Driver says how to start a subject's sandbox.
type Driver struct {
	Kind string `toml:"kind"`
}
