// Package sandpaper holds the shipped study, so that the program can write it
// out where there is no checkout. The programs are in cmd.
package sandpaper

import "embed"

// Study is the manuscript, the runs, their figures, the manual and the credits, as
// they were when the program was compiled.
//
//go:embed paper data figures docs NOTICE
var Study embed.FS
