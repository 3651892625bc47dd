//go:build !js

package web

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/entrain/entrain/transport"
)

// NotAllowed is in the reason of every refusal by CheckOrigin.
const NotAllowed = "are not among this server's allowed origins"

// CheckOrigin returns a refusal if r comes from a page that is neither of the
// server's own host nor allowed. A pattern is in the syntax of [path.Match] and
// is held against the page's host, or its scheme and host if it has a scheme.
func CheckOrigin(r *http.Request, patterns []string) error {
	origin := strings.ToLower(r.Header.Get("Origin"))
	scheme, host, _ := strings.Cut(origin, "://")
	matches := func(pattern string) bool {
		name := host
		if strings.Contains(pattern, "://") {
			name = origin
		}
		ok, _ := path.Match(strings.ToLower(strings.TrimSuffix(pattern, "/")), name)
		return ok
	}
	asked := strings.ToLower(r.Host)
	own := host == asked || host+UsualPort(scheme) == asked // a proxy may spell the port out
	if origin == "" || host != "" && own || slices.ContainsFunc(patterns, matches) {
		return nil
	}
	return Refusal(fmt.Sprintf("pages from %.300s %s: %s", origin, NotAllowed, mendOrigin(host, asked)))
}

// UsualPort returns the end of a host that a browser leaves out of an origin with a scheme.
func UsualPort(scheme string) string {
	return map[string]string{"http": ":80", "https": ":443"}[scheme]
}

// mendOrigin says which setting lets a page of one host in, given the Host header that its request came with.
// It does not quote that header, in which a proxy may have put an internal address.
func mendOrigin(page, asked string) string {
	const passHost = "must pass the Host header unchanged (in nginx, proxy_set_header Host $http_host)"
	if strings.HasPrefix(page, asked+":") {
		return "the Host header has no port, so a proxy in front " + passHost + ", or else add the page to -origins"
	}
	return "add the page to -origins, or if it is the server's own, a proxy in front " + passHost
}

// ShareReply lets any page read the reply, even one that CheckOrigin turns away, which learns only why.
func ShareReply(w http.ResponseWriter) { w.Header().Set("Access-Control-Allow-Origin", "*") }

// Remote is the address that r came from.
func Remote(r *http.Request) netip.AddrPort {
	from, _ := netip.ParseAddrPort(r.RemoteAddr)
	return netip.AddrPortFrom(from.Addr().Unmap(), from.Port())
}

// Forwarded returns the address of r's client. Each proxy appends its own peer to X-Forwarded-For,
// so the list is believed from the right for as long as it was written by one that isProxy accepts.
func Forwarded(r *http.Request, isProxy func(netip.Addr) bool) netip.AddrPort {
	from := Remote(r)
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		next, ok := parseHop(strings.TrimSpace(hop))
		if !ok || !isProxy(from.Addr()) {
			break
		}
		from = netip.AddrPortFrom(next.Unmap(), 0)
	}
	return from
}

func parseHop(hop string) (netip.Addr, bool) {
	if withPort, err := netip.ParseAddrPort(hop); err == nil {
		return withPort.Addr(), true
	}
	a, err := netip.ParseAddr(hop)
	return a, err == nil
}

// ReadForm reads what [Client.Post] sent, within MaxBody and Timeout.
func ReadForm(w http.ResponseWriter, r *http.Request) (url.Values, error) {
	if r.Method != http.MethodPost {
		return nil, Refusal("this address takes a POST from a game client")
	}
	// A writer that has no deadlines leaves the limit to its server.
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(Timeout))
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBody))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, Refusal("the request is too large")
	} else if err != nil {
		return nil, err
	}
	_ = control.SetReadDeadline(time.Time{})
	form, err := url.ParseQuery(string(body))
	if err != nil {
		return nil, Refusal("the request is malformed")
	}
	if form.Get(versionField) != version {
		return nil, Refusal("the client and the server are different versions of the game")
	}
	return form, nil
}

// Reply answers a request with a form, or with err if that is not nil.
func Reply(w http.ResponseWriter, form url.Values, err error) {
	status, body := http.StatusOK, encode(form)
	if refused, ok := errors.AsType[*transport.RefusedError](err); ok {
		status, body = http.StatusForbidden, refusalPrefix+refused.Reason
	} else if err != nil {
		status, body = http.StatusServiceUnavailable, "try again shortly"
	}
	h := w.Header()
	h.Set("Content-Type", "text/plain; charset=utf-8")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body) // the client has gone
}

// IsPortTaken reports whether listening failed because the address is in use.
func IsPortTaken(err error) bool {
	const onWindows = syscall.Errno(10048) // WSAEADDRINUSE, which EADDRINUSE does not match
	return errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, onWindows)
}
