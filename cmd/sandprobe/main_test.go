package main

import (
	"strings"
	"testing"
)

func TestWantsHelp(t *testing.T) {
	for args, want := range map[string]bool{"--help": true, "-h": true, "help": true, "init --help": true, "hello": false, "": false} {
		if got := wantsHelp(strings.Fields(args)); got != want {
			t.Errorf("%q: got %v", args, got)
		}
	}
}
