// Package sandpaper holds the shipped study, so that the program can write it
// out where there is no checkout. The programs are in cmd.
package sandpaper

import "embed"

// Study is the manuscript, the runs, their figures and the manual, as they were
// when the program was compiled.
//
//go:embed paper data figures docs
var Study embed.FS
