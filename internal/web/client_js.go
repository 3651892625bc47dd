package web

import (
	"context"
	"errors"
	"net/netip"
	"net/url"
	"strings"
	"syscall/js"
)

// page is the address of the page or worker, and empty outside a browser.
func page() *url.URL {
	if location := js.Global().Get("location"); location.Truthy() {
		if u, err := url.Parse(location.Get("href").String()); err == nil {
			return u
		}
	}
	return new(url.URL)
}

func resolve(raw string) (*url.URL, error) { return page().Parse(raw) }

// Check returns a refusal if secrets must not be sent to u. A page that came
// over plain HTTP may talk to its own host, which could read them anyway.
func (c Client) Check(u *url.URL) error {
	host := strings.ToLower(u.Hostname())
	addr, _ := netip.ParseAddr(host)
	own := page()
	if c.Insecure || u.Scheme == "https" || nearby(addr) || host == "localhost" ||
		own.Scheme == "http" && own.Hostname() == host {
		return nil
	}
	return unproven(host)
}

// Post sends a form to u and returns the form that answers it.
func (c Client) Post(ctx context.Context, u *url.URL, form url.Values) (url.Values, error) {
	if err := c.Check(u); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	abort := js.Global().Get("AbortController").New()
	defer context.AfterFunc(ctx, func() { abort.Call("abort") })()

	reply, err := Await(ctx, js.Global().Call("fetch", u.String(), map[string]any{
		"method": "POST", "body": encode(form), "redirect": "error", "signal": abort.Get("signal"),
	}))
	if err != nil {
		return nil, errors.New("cannot reach " + u.Host + ": " + err.Error())
	}
	body, err := Await(ctx, reply.Call("text"))
	if err != nil {
		return nil, err
	}
	return parseReply(u, reply.Get("status").Int(), body.String())
}
