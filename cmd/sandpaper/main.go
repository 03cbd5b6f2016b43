// Sandpaper regenerates a security study of AI code sandboxes from its evidence.
// Run "sandpaper --help" for the commands.
package main

import (
	"os"

	"sandpaper/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr)) }
