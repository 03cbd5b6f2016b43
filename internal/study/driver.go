package study

// Driver says how to start a subject's sandbox. Each kind reads only some of the
// settings, and refuses the others; docs/drivers.md lists them.
type Driver struct {
	Kind        string `toml:"kind"`
	Program     string `toml:"program"`     // the engine's or client's name or path, where it is not the usual one
	Runtime     string `toml:"runtime"`     // an OCI runtime
	Kernel      string `toml:"kernel"`      // the path of a microVM's kernel
	Accelerator string `toml:"accelerator"` // how a microVM's instructions are run
	Image       string `toml:"image"`       // what a product makes its sandbox from

	Server
	Command Command `toml:"command"`
}
