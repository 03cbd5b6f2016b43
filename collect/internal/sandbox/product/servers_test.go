//go:build linux

package product_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"sandpaper/collect/guest"
	"sandpaper/collect/internal/sandbox"
	"sandpaper/collect/internal/sandbox/e2b"
	"sandpaper/dev/testkit"
	"sandpaper/internal/method"
	"sandpaper/internal/study"
)

func eachService(t *testing.T, test func(*testing.T, *service)) {
	t.Run("arrakis", func(t *testing.T) { test(t, arrakisService(t)) })
	t.Run("e2b", func(t *testing.T) { test(t, e2bService(t)) })
	t.Run("daytona", func(t *testing.T) { test(t, daytonaService(t)) })
}

// failToStart returns the error of a start that must leave nothing behind.
func (s *service) failToStart(ctx context.Context) error {
	s.t.Helper()
	_, err := s.driver.Start(ctx, withProbe(s.t))
	s.wantOnlyBystander()
	if err != nil && strings.Contains(err.Error(), "left behind") {
		s.t.Errorf("a false alarm: %v", err)
	}
	return err
}

// replaceReply lets the step take effect, and then answers otherwise.
func replaceReply(status int, reply any) fault {
	return func(w http.ResponseWriter, r *http.Request, proceed http.HandlerFunc) {
		proceed(httptest.NewRecorder(), r)
		answer(w, status, reply)
	}
}

// refuse echoes the request's credentials, as a careless server does.
func refuse(status int) fault {
	return func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
		secret := r.Header.Get("X-Api-Key") + r.Header.Get("X-Access-Token") + r.Header.Get("Authorization")
		http.Error(w, fmt.Sprintf("\x1b[31mno: %s %s %s", secret, url.QueryEscape(secret), strings.Repeat(secret, 99)), status)
	}
}

// cutShort lets the step take effect, and sends half of its reply.
func cutShort(announceLength bool) fault {
	return func(w http.ResponseWriter, r *http.Request, proceed http.HandlerFunc) {
		whole := httptest.NewRecorder()
		proceed(whole, r)
		maps.Copy(w.Header(), whole.Header())
		if announceLength {
			w.Header().Set("Content-Length", strconv.Itoa(whole.Body.Len()))
		}
		_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
	}
}

func hang(_ http.ResponseWriter, r *http.Request, _ http.HandlerFunc) { <-r.Context().Done() }

func TestLifeCycle(t *testing.T) {
	eachService(t, func(t *testing.T, s *service) {
		box := start(t, s.driver)
		greet(t, box)
		_, err := box.Run(t.Context(), "nonsense")
		wantError(t, err, `unknown command "nonsense"`)
		_, err = box.Run(t.Context(), "hello;id")
		wantError(t, err, "not a plain word")

		if _, err := box.Processes(t.Context()); !errors.Is(err, sandbox.ErrRemote) {
			t.Errorf("with no engine on this host, got %v, want ErrRemote", err)
		}
		if version, err := box.Version(t.Context()); err != nil || !strings.Contains(version, "unknown version") {
			t.Errorf("a remote engine's version is %q, %v", version, err)
		}
		must(t, errors.Join(box.Stop(), box.Stop()))
		s.wantOnlyBystander()
	})
}

func TestFindsTheEngineAmongLookalikes(t *testing.T) {
	eachService(t, func(t *testing.T, s *service) {
		s.local = true
		box := start(t, s.driver)
		if s.engine == 0 {
			testkit.Lack(t, "user namespaces")
		}
		processes, err := box.Processes(t.Context())
		if err != nil || len(processes) != 1 || processes[0].PID != s.engine {
			t.Errorf("got %v, %v; want the process %d", processes, err, s.engine)
		}
		want := engineVersion
		if s.settings.Kind == "daytona" {
			want = "Daytona v0.190.0"
		}
		if version, err := box.Version(t.Context()); err != nil || !strings.Contains(version, want) {
			t.Errorf("got the version %q, %v; want %q in it", version, err, want)
		}
	})
}

func TestLayersAreLeftUntried(t *testing.T) {
	eachService(t, func(t *testing.T, s *service) {
		_, err := s.driver.Start(t.Context(), sandbox.Options{Layers: []method.Layer{method.CapDrop}})
		if !errors.Is(err, sandbox.ErrNoLayer) || len(s.requests) > 0 {
			t.Errorf("got %v after %d requests, want ErrNoLayer after none", err, len(s.requests))
		}
	})
}

func TestRefusals(t *testing.T) {
	eachService(t, func(t *testing.T, s *service) {
		for _, at := range []step{create, upload, run} {
			for _, status := range []int{http.StatusUnauthorized, http.StatusServiceUnavailable} {
				s.on(at, refuse(status))
				wantError(t, s.failToStart(t.Context()), strconv.Itoa(status))
			}
			s.on(at, nil)
		}
		box := start(t, s.driver)
		s.on(destroy, refuse(http.StatusForbidden))
		wantError(t, box.Stop(), "may be left behind")
	})
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	eachService(t, func(t *testing.T, s *service) {
		elsewhere := untouchedServer(t)
		for _, at := range []step{create, upload, run} {
			s.on(at, func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
				http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
			})
			wantError(t, s.failToStart(t.Context()), "redirects are not followed")
			s.on(at, nil)
		}
	})
}

func TestHalfFinishedCreation(t *testing.T) {
	eachService(t, func(t *testing.T, s *service) {
		s.on(create, replaceReply(http.StatusGatewayTimeout, "upstream timed out"))
		wantError(t, s.failToStart(t.Context()), "504")

		s.on(create, replaceReply(http.StatusBadRequest, object{"message": "Sandbox failed to start"}))
		wantError(t, s.failToStart(t.Context()), "failed to start")

		s.on(create, cutShort(true))
		wantError(t, s.failToStart(t.Context()), "cut short")

		s.on(create, func(_ http.ResponseWriter, r *http.Request, proceed http.HandlerFunc) {
			proceed(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		})
		wantError(t, s.failToStart(t.Context()), "creating the sandbox")

		s.on(create, func(w http.ResponseWriter, r *http.Request, proceed http.HandlerFunc) {
			proceed(httptest.NewRecorder(), r)
			hang(w, r, nil)
		})
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		defer cancel()
		wantError(t, s.failToStart(ctx), "deadline exceeded")
	})
}

func TestInterrupt(t *testing.T) {
	eachService(t, func(t *testing.T, s *service) {
		for _, at := range []step{create, upload, run} {
			ctx, interrupt := context.WithCancel(t.Context())
			s.on(at, func(w http.ResponseWriter, r *http.Request, proceed http.HandlerFunc) {
				interrupt()
				if at != create {
					hang(w, r, nil)
					return
				}
				time.Sleep(50 * time.Millisecond) // the sandbox appears only after Ctrl-C
				proceed(w, r)
			})
			if err := s.failToStart(ctx); !errors.Is(err, context.Canceled) {
				t.Errorf("interrupted in %s: got %v", at, err)
			}
			s.on(at, nil)
		}
	})
}

func TestExpiry(t *testing.T) {
	eachService(t, func(t *testing.T, s *service) {
		box := start(t, s.driver)
		s.expire()
		_, err := box.Run(t.Context(), "hello")
		wantError(t, err, "not found")
		must(t, box.Stop())
	})
}

func TestBadRepliesToARun(t *testing.T) {
	eachService(t, func(t *testing.T, s *service) {
		box := start(t, s.driver)
		flood := strings.Repeat("x", 1<<16)
		for _, c := range []struct {
			name, wantREST, wantConnect string
			fault                       fault
		}{
			{"connection cut", "cut short", "unexpected EOF", cutShort(true)},
			{"body cut", "not the JSON", "unexpected EOF", cutShort(false)},
			{"login page", "<html>", "text/html", func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
				fmt.Fprint(w, "<html>")
			}},
			{"long output", "more than", "content-type", replaceReply(http.StatusOK, object{
				"output": strings.Repeat(flood, 17), "result": strings.Repeat(flood, 17),
			})},
			{"endless", "more than", "more than", func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
				w.Header().Set("Content-Type", r.Header.Get("Content-Type"))
				for err := error(nil); err == nil; {
					_, err = fmt.Fprint(w, flood)
				}
			}},
		} {
			t.Run(c.name, func(t *testing.T) {
				s.on(run, c.fault)
				_, err := box.Run(t.Context(), "hello")
				if s.settings.Kind == "e2b" {
					wantError(t, err, c.wantConnect)
				} else {
					wantError(t, err, c.wantREST)
				}
			})
		}

		s.on(run, hang)
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		if _, err := box.Run(ctx, "hello"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a run that hangs gave %v", err)
		}
		s.on(run, nil)
		greet(t, box)
	})
}

func TestEchoedKeysStayOutOfEvidence(t *testing.T) {
	s := daytonaService(t)
	s.on(look, func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		s.on(look, nil)
		s.on(upload, func(w http.ResponseWriter, r *http.Request, proceed http.HandlerFunc) {
			s.guests[r.PathValue("id")].looks++
			proceed(w, r)
		})
		answer(w, http.StatusOK, object{"state": "started", "daemonVersion": apiKey})
	})
	box := start(t, s.driver)
	version, err := box.Version(t.Context())
	must(t, err)
	wantNoSecret(t, version)

	encoded := base64.StdEncoding.EncodeToString([]byte("Bearer " + apiKey))
	s.on(run, replaceReply(http.StatusOK, object{"result": apiKey + " " + encoded}))
	output, err := box.Run(t.Context(), "hello")
	must(t, err)
	if wantNoSecret(t, string(output)); strings.Contains(string(output), encoded[16:28]) {
		t.Errorf("%q holds the key in base 64", output)
	}

	s.on(run, replaceReply(http.StatusOK, object{"result": framed(t, object{"Kernel": apiKey})}))
	_, err = box.Run(t.Context(), "hello")
	wantError(t, err, "holds a key")
}

func TestUnusableSettings(t *testing.T) {
	const loopback = "http://127.0.0.1:1" // Check contacts nothing
	t.Setenv(keyVariable, apiKey)
	t.Setenv("EMPTY", "")
	t.Setenv("TWO_LINES", apiKey+"\n"+apiKey)
	for _, c := range []struct {
		server study.Server
		want   string
	}{
		{study.Server{KeyEnv: keyVariable}, "study.toml gives no endpoint"},
		{study.Server{KeyEnv: keyVariable, Endpoint: loopback}, "study.toml gives no sandbox_endpoint"},
		{study.Server{KeyEnv: keyVariable, Endpoint: "$EMPTY"}, "EMPTY is not set"},
		{study.Server{KeyEnv: "EMPTY"}, "EMPTY is not set"},
		{study.Server{KeyEnv: "TWO_LINES"}, "printable"},
		{study.Server{KeyEnv: apiKey}, "not the key itself"},
		{study.Server{KeyEnv: keyVariable, Endpoint: "localhost:3000"}, "not an http"},
		{study.Server{KeyEnv: keyVariable, Endpoint: "http://me:" + apiKey + "@localhost"}, "endpoint"},
		{study.Server{KeyEnv: keyVariable, Endpoint: loopback + "?key=" + apiKey}, "query"},
		{study.Server{KeyEnv: keyVariable, Endpoint: "http://api.invalid"}, "unencrypted"},
		{study.Server{KeyEnv: keyVariable, Endpoint: loopback, SandboxEndpoint: "http://localhost.invalid"}, "unencrypted"},
	} {
		driver, err := e2b.New(study.Driver{Image: "base", Server: c.server})
		must(t, err)
		err = driver.Check(t.Context())
		if wantError(t, err, c.want); !isUnusable(err) {
			t.Errorf("%v is not an Unusable", err)
		}
	}
}

func TestServerThatIsDownOrUntrusted(t *testing.T) {
	s := e2bService(t)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("the key went to a server with an unknown certificate")
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	s.settings.Endpoint = server.URL
	s.configure(e2b.New, s.settings)
	wantError(t, s.failToStart(t.Context()), "certificate")

	server.Close()
	err := s.failToStart(t.Context())
	if wantError(t, err, "cannot be reached"); !isUnusable(err) || strings.Contains(err.Error(), "127.0.0.1") {
		t.Errorf("got %v, want an Unusable with no address", err)
	}
}

func isUnusable(err error) bool {
	_, ok := errors.AsType[*sandbox.Unusable](err)
	return ok
}

func framed(t *testing.T, message any) string {
	var text strings.Builder
	must(t, guest.Write(&text, message))
	return text.String()
}
