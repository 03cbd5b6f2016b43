package advisories

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-cleanhttp"
	"github.com/hashicorp/go-retryablehttp"
	"golang.org/x/time/rate"
)

const (
	maxReplyBytes = 64 << 20 // twice the cap that OSV states
	maxPages      = 100      // for one query; an engine's records fill a few
	maxRedirects  = 5
	// maxWait is the longest that a rate limit is sat out. Past it the user is
	// better served by a message, and the cache keeps what was done.
	maxWait = 5 * time.Minute
	// maxFailures is how many requests in a row may fail before the service
	// is asked no more.
	maxFailures = 3
)

var (
	errNoSuchRecord = errors.New("no such record")
	errTooLarge     = fmt.Errorf("the reply is larger than %d MiB", maxReplyBytes>>20)
)

// A dialect is what sets one service's HTTP apart from the others'.
type dialect struct {
	header      http.Header // sent with every request
	tokenEnv    string      // the variable that may hold a token
	tokenHeader string
	tokenPrefix string
	// noSuchRecord is the word that tells a 404 for a record from one for a wrong base URL.
	noSuchRecord string
	// pause returns the time to leave between requests.
	pause func(hasToken bool) time.Duration
	// throttled reports whether a reply says to slow down, and for how long if
	// its headers do not.
	throttled func(resp *http.Response, body []byte) (time.Duration, bool)
}

// A reply is the part of a 200 response that is used, and cached.
type reply struct {
	Body []byte `json:"body"`
	Link string `json:"link,omitempty"`
}

// A client asks one service, one request at a time.
type client struct {
	dialect
	base     *url.URL
	token    string
	cache    *cache
	patience patience
	pace     *rate.Limiter
	http     *http.Client
	notify   func(format string, args ...any)

	failures int
	down     error // why the service is asked no more
}

// patience says how long a client keeps trying.
type patience struct {
	timeout time.Duration // for one attempt, the body included
	retries int
	// second is the unit of every wait. Tests shorten it.
	second time.Duration
}

func (p patience) scale(d time.Duration) time.Duration {
	return time.Duration(d.Seconds() * float64(p.second))
}

func newClient(d dialect, base *url.URL, token string, p patience, cache *cache, notify func(string, ...any)) *client {
	if token != "" && !confidential(base) {
		notify("%s is not sent to %s, which does not use https", d.tokenEnv, base.Host)
		token = ""
	}
	c := &client{dialect: d, base: base, token: token, cache: cache, patience: p, notify: notify, pace: rate.NewLimiter(rate.Inf, 1)}
	if d.pause != nil {
		c.pace.SetLimit(rate.Every(p.scale(d.pause(token != ""))))
	}
	c.http = cleanhttp.DefaultPooledClient()
	c.http.Timeout = p.timeout
	c.http.CheckRedirect = func(req *http.Request, via []*http.Request) error {
		if len(via) > maxRedirects {
			return http.ErrUseLastResponse
		}
		req.Header.Del(d.tokenHeader)
		return nil
	}
	return c
}

// confidential reports whether what is sent to u is hidden from the network.
func confidential(u *url.URL) bool {
	return u.Scheme == "https" || u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
}

// address returns the URL of a path below the service's base.
func (c *client) address(query url.Values, path ...string) string {
	u := c.base.JoinPath(path...)
	u.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	return u.String()
}

func (c *client) endless() error {
	return fmt.Errorf("%s: the answer goes on past %d pages", c.base, maxPages)
}

// ask sends a GET, or a POST if there is a body, and hands the reply to read.
// Only a reply that read accepts is cached, so a bad one is asked for again.
func (c *client) ask(ctx context.Context, address string, body []byte, read func(reply) error) error {
	if cached, ok := c.cache.load(address, body); ok && read(cached) == nil {
		return nil
	}
	if c.down != nil {
		return c.down
	}
	fresh, err := c.send(ctx, address, body)
	if err != nil {
		return err
	}
	if err := read(fresh); err != nil {
		return fmt.Errorf("%s: %w", address, err)
	}
	if err := c.cache.save(address, body, fresh); err != nil {
		c.notify("a reply was not cached: %v", err)
	}
	return nil
}

// A refusal is a response other than 200.
type refusal struct {
	error
	again     bool          // asking again may help
	wait      time.Duration // how long the service wants first, if it said
	throttled bool
}

func (r *refusal) Unwrap() error { return r.error }

func (c *client) send(ctx context.Context, address string, body []byte) (reply, error) {
	req, err := c.request(ctx, address, body)
	if err != nil {
		return reply{}, err
	}
	var (
		answer reply
		last   error
	)
	req.SetResponseHandler(func(resp *http.Response) (err error) {
		answer, err = c.receive(resp)
		return err
	})
	retrier := retryablehttp.Client{
		HTTPClient: c.http,
		RetryMax:   c.patience.retries,
		RequestLogHook: func(retryablehttp.Logger, *http.Request, int) {
			_ = c.pace.Wait(ctx) // a cancelled context fails the request itself
		},
		CheckRetry: func(ctx context.Context, _ *http.Response, err error) (bool, error) {
			last = err
			return err != nil && ctx.Err() == nil && worthRetrying(err), ctx.Err()
		},
		Backoff: func(_, _ time.Duration, attempt int, _ *http.Response) time.Duration {
			wait := min(time.Second<<attempt, time.Minute)
			if refused, ok := errors.AsType[*refusal](last); ok {
				wait = max(wait, refused.wait)
			}
			c.notify("%s: %v; trying again in %v", c.base.Host, c.plain(last), wait)
			return c.patience.scale(wait)
		},
	}
	resp, err := retrier.Do(req)
	if err == nil {
		c.failures = 0
		return answer, resp.Body.Close()
	}
	if ctx.Err() != nil {
		return reply{}, ctx.Err()
	}
	return reply{}, c.giveUp(address, last)
}

func (c *client) request(ctx context.Context, address string, body []byte) (*retryablehttp.Request, error) {
	req, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", "sandpaper")
	req.Header.Set("Accept", "application/json")
	for name := range c.header {
		req.Header.Set(name, c.header.Get(name))
	}
	if c.token != "" {
		req.Header.Set(c.tokenHeader, c.tokenPrefix+c.token)
	}
	if body == nil {
		return req, nil
	}
	req.Method = http.MethodPost
	req.Header.Set("Content-Type", "application/json")
	return req, req.SetBody(body)
}

func (c *client) receive(resp *http.Response) (reply, error) {
	if resp.ContentLength > maxReplyBytes {
		return reply{}, &refusal{error: errTooLarge}
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes+1))
	switch {
	case err != nil:
		return reply{}, err
	case len(body) > maxReplyBytes:
		return reply{}, &refusal{error: errTooLarge}
	case resp.StatusCode == http.StatusOK:
		return reply{Body: body, Link: strings.Join(resp.Header.Values("Link"), ", ")}, nil
	}
	return reply{}, c.refuse(resp, body)
}

// refuse explains a response by its status. The service's own words are left
// out, since the explanation is stored and they could echo the token.
func (c *client) refuse(resp *http.Response, body []byte) *refusal {
	code := resp.StatusCode
	r := &refusal{error: fmt.Errorf("%d %s", code, http.StatusText(code)), throttled: code == http.StatusTooManyRequests}
	if c.throttled != nil {
		if wait, ok := c.throttled(resp, body); ok {
			r.wait, r.throttled = wait, true
		}
	}
	if wait, ok := statedWait(resp.Header); ok {
		r.wait = wait
	}
	r.again = (r.throttled || code == http.StatusRequestTimeout || code >= http.StatusInternalServerError) && r.wait <= maxWait

	badToken := code == http.StatusUnauthorized || code == http.StatusNotFound && resp.Header.Get("Message") != ""
	switch {
	case r.throttled && c.token == "" && c.tokenEnv != "":
		r.error = fmt.Errorf("%w: over the rate limit, which a token in %s raises", r.error, c.tokenEnv)
	case r.throttled:
		r.error = fmt.Errorf("%w: over the rate limit", r.error)
	case badToken && c.token != "":
		r.error = fmt.Errorf("%w: check the token in %s", r.error, c.tokenEnv)
	case code == http.StatusNotFound && c.noSuchRecord != "" && bytes.Contains(body, []byte(c.noSuchRecord)):
		r.error = errNoSuchRecord
	}
	return r
}

// statedWait reads how long a response's headers say to wait.
func statedWait(h http.Header) (time.Duration, bool) {
	now, err := http.ParseTime(h.Get("Date")) // the service's clock, in case ours is off
	if err != nil {
		now = time.Now()
	}
	if seconds, err := strconv.ParseUint(h.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if then, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		return then.Sub(now), true
	}
	if epoch, err := strconv.ParseInt(h.Get("X-RateLimit-Reset"), 10, 40); err == nil && h.Get("X-RateLimit-Remaining") == "0" {
		return time.Unix(epoch+1, 0).Sub(now), true
	}
	if seconds, err := strconv.ParseUint(h.Get("RateLimit-Reset"), 10, 32); err == nil && h.Get("RateLimit-Remaining") == "0" {
		return time.Duration(seconds) * time.Second, true
	}
	return 0, false
}

func worthRetrying(err error) bool {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.again
	}
	lookup, ok := errors.AsType[*net.DNSError](err)
	return !ok || !lookup.IsNotFound
}

// giveUp words the failure of a request, and notes whether the service is worth another.
func (c *client) giveUp(address string, cause error) error {
	err := fmt.Errorf("%s: %w", address, c.plain(cause))
	refused, answered := errors.AsType[*refusal](cause)
	switch {
	case errors.Is(cause, errNoSuchRecord):
		c.failures = 0
	case answered:
		c.failures++
	}
	if answered && refused.wait > maxWait {
		c.notify("%s asks for a wait of %v: collect again then, and it goes on from here", c.base.Host, refused.wait.Round(time.Minute))
	}
	if !answered || refused.throttled || c.failures >= maxFailures {
		c.down = fmt.Errorf("%s: %w", c.base, c.plain(cause))
		return c.down
	}
	return err
}

// plain words a network error without the ports and timings that differ from run to run.
func (c *client) plain(err error) error {
	if slow, ok := errors.AsType[net.Error](err); ok && slow.Timeout() {
		return fmt.Errorf("no whole reply within %v", c.patience.timeout)
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return fmt.Errorf("unreachable: cannot resolve %s", lookup.Name)
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("unreachable: %w", op.Err)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the reply broke off")
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		return request.Err
	}
	return err
}
