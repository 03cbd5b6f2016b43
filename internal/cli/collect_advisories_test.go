package cli_test

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"sandpaper/internal/study"
)

func init() {
	// advisory-services DIR FILE answers each request with the file of DIR at its path.
	// FILE replaces study.toml from [services] on, with the server's address for SERVICES.
	scriptCommands["advisory-services"] = func(ts *testscript.TestScript, _ bool, args []string) {
		replies := os.DirFS(ts.MkAbs(args[0]))
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			reply, err := fs.ReadFile(replies, strings.TrimPrefix(r.URL.Path, "/"))
			if err != nil {
				w.Header().Set("Retry-After", "0")
				w.WriteHeader(http.StatusServiceUnavailable)
			}
			_, _ = w.Write(reply)
		}))
		ts.Defer(server.Close)
		ts.Setenv("NVD_API_URL", server.URL) // so that a key is sent, which shortens the pauses between requests
		rules, _, found := strings.Cut(ts.ReadFile(study.ConfigFile), "[services]")
		if !found {
			ts.Fatalf("%s has no [services]", study.ConfigFile)
		}
		config := rules + strings.ReplaceAll(ts.ReadFile(args[1]), "SERVICES", server.URL)
		ts.Check(os.WriteFile(ts.MkAbs(study.ConfigFile), []byte(config), 0o666))
	}
}
