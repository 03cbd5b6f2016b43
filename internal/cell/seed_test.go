package cell_test

import "flag"

// A fixed seed makes every run alike; -rapid.seed=0 draws a new one.
func init() { _ = flag.Set("rapid.seed", "8") }
